"""A mode's shape along one line of sensors."""

import numpy as np
from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, Canvas, Scale, draw_ruler, span_scale
from spanperch_models.modal.results import Mode, Point


def draw_line_shape(
    canvas: Canvas,
    rect: QRectF,
    mode: Mode,
    points: tuple[Point, ...],
    span_m: float | None,
    swing: float,
) -> None:
    theme = canvas.theme
    places = np.array([point.position_m for point in points], float)
    placed = bool(np.isfinite(places).all() and np.ptp(places) > 0)
    if not placed:
        places = np.arange(len(points)) + 0.5
    end = len(points) if not placed else max(places.max(), span_m or 0)
    along = span_scale(rect, min(0, places.min()), end)
    up = Scale(-1.15, 1.15, rect.bottom() - 34, rect.top() + 6)
    canvas.line([(along.start, up(0)), (along.end, up(0))], theme.concrete, 7)
    if placed:
        draw_ruler(canvas, along, rect.bottom() - 26)
        if span_m:
            for x in (along(0), along(span_m)):
                canvas.polygon(
                    [(x, up(0) + 3), (x - 8, up(0) + 17), (x + 8, up(0) + 17)], theme.muted
                )
        # Straight lines, broken at unknown points: nothing between the sensors was measured.
        for index in np.flatnonzero(np.isfinite(np.diff(mode.shape))):
            ends = [(along(places[i]), up(swing * mode.shape[i])) for i in (index, index + 1)]
            canvas.line(ends, theme.accent, 2.5)
    for point, place, value, sd in zip(points, places, mode.shape, mode.shape_sd, strict=True):
        x = along(place)
        if not placed:
            room = along.pixels / len(points) - 6
            canvas.text(x, rect.bottom() - 14, point.name, CENTRE, theme.muted, 11, room=room)
        if np.isnan(value):
            canvas.text(x, up(0) - 14, "?", CENTRE, theme.muted)
            continue
        if not placed:
            canvas.line([(x, up(0)), (x, up(swing * value))], theme.accent, 2.5)
        bar = np.clip(swing * (value + np.array([-2, 2]) * sd), -1.15, 1.15)
        canvas.line([(x, up(y)) for y in bar], theme.text)
        canvas.dot(x, up(swing * value), 4 if len(points) < 40 else 2, theme.surface, theme.text)
