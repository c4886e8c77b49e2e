"""A girder's section and its deck from above, which make a slip in the description easy to see."""

import math

from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, LEFT, Canvas, Figure
from spanperch_core.girder import Girder


def section_and_plan(girder: Girder) -> Figure:
    def draw(canvas: Canvas, rect: QRectF) -> None:
        split = rect.width() * 0.36
        _draw_section(canvas, rect.adjusted(10, 6, split - rect.width(), -6), girder)
        _draw_plan(canvas, rect.adjusted(split + 10, 6, -10, -6), girder)

    return draw


def _draw_section(canvas: Canvas, rect: QRectF, girder: Girder) -> None:
    """To scale. Another shape than a rectangle is shown as the dashed one of equal area."""
    theme, unit = canvas.theme, canvas.units.section
    width_m = girder.width_m or girder.area_m2 / girder.depth_m
    scale = min((rect.width() - 130) / width_m, min(rect.height() - 46, 130) / girder.depth_m)
    box = QRectF(0, 0, max(width_m * scale, 2), max(girder.depth_m * scale, 2))
    box.moveCenter(rect.center())
    canvas.box(box, theme.concrete, theme.muted, dashed=girder.width_m is None)
    canvas.text(rect.center().x(), rect.top() + 8, "Section", CENTRE, theme.muted, 12, True)
    canvas.text(box.right() + 7, box.center().y(), unit.text(girder.depth_m), LEFT, theme.muted)
    below = unit.text(width_m) if girder.width_m else canvas.units.area.text(girder.area_m2)
    canvas.text(box.center().x(), box.bottom() + 12, below, CENTRE, theme.muted)


def _draw_plan(canvas: Canvas, rect: QRectF, girder: Girder) -> None:
    theme, middle = canvas.theme, rect.center().y()
    half = min(rect.height() / 2 - 26, 10 + 8 * girder.girder_count, 42)
    lean = max(min(half * math.tan(math.radians(girder.skew_deg)), 60), -60)
    left, right = rect.left() + 24 + abs(lean), rect.right() - 44 - abs(lean)

    def across(x: float, share: float) -> tuple[float, float]:
        return x + share * lean, middle - share * half

    corners = [across(left, 1), across(right, 1), across(right, -1), across(left, -1)]
    canvas.polygon(corners, theme.grid, theme.line)
    for index in range(girder.girder_count):
        share = (2 * index + 1) / girder.girder_count - 1
        canvas.line([across(left, share), across(right, share)], theme.accent, 3)
        if girder.continuous:
            canvas.line([across(right, share), across(right + 38, share)], theme.accent, 2, True)
    for x in (left, right):
        canvas.line([across(x, 1.15), across(x, -1.15)], theme.text, 2.5)
    title = "From above: girders and supports"
    canvas.text((left + right) / 2, rect.top() + 8, title, CENTRE, theme.muted, 12, True)
