"""One mode's shape on the bridge, at one instant of its swing."""

import re

import numpy as np
from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, Canvas, Figure, Scale, draw_ruler, span_scale
from spanperch_core.bridge import Bridge, Frame, Girder
from spanperch_models.modal.results import Mode, Point

_PIER_POINT = re.compile(r"pier(\d+)-(top|base)")
_SWAY_PIXELS = 22


def shape_figure(
    mode: Mode, points: tuple[Point, ...], bridge: Bridge | None, swing: float
) -> Figure:
    """`swing` runs from -1 to 1."""

    def draw(canvas: Canvas, rect: QRectF) -> None:
        if np.isfinite(mode.shape).sum() < 2:
            words = "A shape needs two sensors on one clock."
            canvas.text(rect.center().x(), rect.center().y(), words, CENTRE, canvas.theme.muted)
        elif isinstance(bridge, Frame) and any(_PIER_POINT.fullmatch(p.name) for p in points):
            _draw_frame(canvas, rect, bridge, dict(zip(points, swing * mode.shape, strict=True)))
        else:
            _draw_deck(
                canvas, rect, mode, points, bridge if isinstance(bridge, Girder) else None, swing
            )

    return draw


def _draw_deck(
    canvas: Canvas,
    rect: QRectF,
    mode: Mode,
    points: tuple[Point, ...],
    girder: Girder | None,
    swing: float,
) -> None:
    theme = canvas.theme
    places = np.array([point.position_m for point in points], float)
    placed = bool(np.isfinite(places).all() and np.ptp(places) > 0)
    if not placed:
        places = np.arange(len(points)) + 0.5
    end = len(points) if not placed else max(places.max(), girder.span_m if girder else 0)
    along = span_scale(rect, min(0, places.min()), end)
    up = Scale(-1.15, 1.15, rect.bottom() - 34, rect.top() + 6)
    canvas.line([(along.start, up(0)), (along.end, up(0))], theme.concrete, 7)
    if placed:
        draw_ruler(canvas, along, rect.bottom() - 26)
        if girder:
            for x in (along(0), along(girder.span_m)):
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


def _draw_frame(canvas: Canvas, rect: QRectF, frame: Frame, sway: dict[Point, float]) -> None:
    theme = canvas.theme
    moved = {
        point.name: _SWAY_PIXELS * value for point, value in sway.items() if np.isfinite(value)
    }
    along = span_scale(rect, 0, sum(frame.spans_m))
    down = Scale(0, max(frame.pier_heights_m), rect.top() + 24, rect.bottom() - 44)
    canvas.line([(along.start, down(0)), (along.end, down(0))], theme.concrete, 7)
    tops = []
    for number, (x_m, height_m) in enumerate(
        zip(np.cumsum(frame.spans_m), frame.pier_heights_m, strict=False), 1
    ):
        x = along(x_m)
        canvas.line([(x, down(0)), (x, down(height_m))], theme.concrete, 7)
        levels = ((f"pier{number}-top", 0.0), (f"pier{number}-base", height_m))
        ends = [(x + moved[name], down(depth_m)) for name, depth_m in levels if name in moved]
        tops += [end for end in ends if end[1] == down(0)]
        canvas.line(ends, theme.accent, 2.5)
        for end in ends:
            canvas.dot(*end, 4, theme.surface, theme.text)
    canvas.line(tops, theme.accent, 2.5)
    draw_ruler(canvas, along, rect.bottom() - 26)
