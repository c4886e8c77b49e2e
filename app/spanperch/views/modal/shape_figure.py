"""One mode's shape on the bridge, at one instant of its swing."""

import numpy as np
from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, Canvas, Figure
from spanperch.views.kinds.drawing import drawing_of
from spanperch_core.bridge import Bridge
from spanperch_models.modal.results import Mode, Point


def shape_figure(
    mode: Mode, points: tuple[Point, ...], bridge: Bridge | None, swing: float
) -> Figure:
    """`swing` runs from -1 to 1."""

    def draw(canvas: Canvas, rect: QRectF) -> None:
        if np.isfinite(mode.shape).sum() < 2:
            words = "A shape needs two sensors on one clock."
            canvas.text(rect.center().x(), rect.center().y(), words, CENTRE, canvas.theme.muted)
        else:
            drawing_of(bridge).mode_shape(canvas, rect, mode, points, swing)

    return draw
