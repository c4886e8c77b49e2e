"""A frame and its finding. A pier's state is given by its colour, its hatching and its words."""

from itertools import accumulate
from typing import TYPE_CHECKING, cast

import numpy as np
from PySide6.QtCore import QRectF

from spanperch.kinds.frame.wording import UNDECIDED, pier_chance, pier_states
from spanperch.views.drawing.canvas import (
    CENTRE,
    Canvas,
    Pixel,
    Scale,
    draw_ruler,
    span_scale,
    text_width,
)
from spanperch.views.drawing.scene import Scene, draw_abutment_names, draw_drone, draw_perch
from spanperch.views.kinds.drawing import Drawing
from spanperch.views.theme import series_of
from spanperch_core.frame import Frame
from spanperch_core.piers import PIER_STATES
from spanperch_core.vehicle import Vehicle
from spanperch_models.modal.results import Mode, Point

if TYPE_CHECKING:
    from spanperch.kinds.frame.simulation import FrameSimulation

_SWAY_PIXELS = 22
_PIER_WIDTH = 18
_DECK_DEPTH = 12
_TALLEST_PIER = 190


class FrameDrawing(Drawing):
    bridge: Frame

    height = 250

    def elevation(self, canvas: Canvas, rect: QRectF, scene: Scene) -> None:
        _draw_frame(canvas, rect, scene, self.bridge)

    def caption(self, vehicle: Vehicle) -> str:
        return "A frame needs no test vehicle: the ground shakes it."

    def mode_shape(
        self, canvas: Canvas, rect: QRectF, mode: Mode, points: tuple[Point, ...], swing: float
    ) -> None:
        if any(point.location in self.bridge.named_perches for point in points):
            _draw_sway(
                canvas, rect, self.bridge, dict(zip(points, swing * mode.shape, strict=True))
            )
        else:
            super().mode_shape(canvas, rect, mode, points, swing)


def _draw_frame(canvas: Canvas, rect: QRectF, scene: Scene, frame: Frame) -> None:
    theme = canvas.theme
    along = span_scale(rect, 0, sum(frame.spans_m))
    piers = pier_states(scene.finding) if scene.finding else []
    planted = cast("FrameSimulation", scene.planted).states if scene.planted else ()
    above, below = 46 if piers else 26, 30 if planted else 12
    spare = rect.height() - above - _DECK_DEPTH - below - 24
    tallest = min(spare, _TALLEST_PIER)
    top = rect.top() + above + (spare - tallest) / 2
    soffit = top + _DECK_DEPTH
    ruler_y = soffit + tallest + below
    room = along.pixels * min(frame.spans_m[1:-1] or frame.spans_m) / along.high - 6
    places: dict[object, Pixel] = {}
    for index, (x_m, height_m) in enumerate(
        zip(accumulate(frame.spans_m), frame.pier_heights_m, strict=False)
    ):
        x, height = along(x_m), tallest * height_m / max(frame.pier_heights_m)
        shaft = QRectF(x - _PIER_WIDTH / 2, soffit, _PIER_WIDTH, height)
        canvas.box(shaft, theme.concrete, theme.muted)
        canvas.box(QRectF(x - 22, shaft.bottom(), 44, 6), theme.muted)
        name = f"Pier {index + 1}"
        if index < len(piers):
            pier, state = piers[index]
            _draw_state(canvas, shaft, name, state, pier_chance(pier), room)
        else:
            name = name if text_width(name, 11) < room else str(index + 1)
            canvas.text(x, top - 11, name, CENTRE, theme.muted, 11, room=room)
        if index < len(planted):
            words, colour = f"Planted: {planted[index]}", theme.series_colour(3)
            canvas.text(x, shaft.bottom() + 17, words, CENTRE, colour, 12, True, room)
        places[f"pier{index + 1}-top"] = (shaft.right(), soffit + 9)
        places[f"pier{index + 1}-base"] = (shaft.right(), shaft.bottom() - 12)
    canvas.box(
        QRectF(along.start - 8, top, along.pixels + 16, _DECK_DEPTH), theme.concrete, theme.muted
    )
    for x in (along.start, along.end):
        canvas.dot(x, soffit + 5, 5, theme.muted)
        canvas.box(QRectF(x - 18, soffit + 10, 36, 16), theme.grid, theme.muted)
    end_span = along.pixels * min(frame.spans_m[0], frame.spans_m[-1]) / along.high
    draw_abutment_names(canvas, rect, frame, soffit + 38 if piers else top - 11, end_span + 36)
    draw_ruler(canvas, along, ruler_y)
    for point in scene.points:
        if point.name in places:
            draw_perch(canvas, *places[point.name], point in scene.measured)
    for index, (name, point) in enumerate(scene.sensors.items()):
        if point.name in places:
            x, y = places[point.name]
            canvas.line([(x, y), (x + 20, y)], theme.series_colour(series_of(name, index)), 2)
            draw_drone(canvas, x + 30, y - 8, name, index, 52)


def _draw_state(
    canvas: Canvas, shaft: QRectF, name: str, state: str, chance: str, room: float
) -> None:
    theme, decided = canvas.theme, state in PIER_STATES
    colours = {"intact": theme.good, "moderate": theme.danger, "severe": theme.danger}
    colour, chance = colours.get(state, theme.warning), "" if state == UNDECIDED else chance
    if decided:
        canvas.box(shaft, colour if state == "severe" else theme.wash(colour, 0.25))
    if state in ("minor", "moderate"):
        canvas.hatch(shaft, colour, 7)
    if state == "moderate":
        canvas.hatch(shaft, colour, 7, mirrored=True)
    canvas.box(shaft, None, colour, width=2, dashed=not decided)
    x, y = shaft.center().x(), shaft.top() - _DECK_DEPTH - 12
    words = f"{name}: {state}"
    fits = text_width(words, 13, True) < room
    canvas.text(x, y - 18, words if fits else state, CENTRE, colour, 13, True, room)
    canvas.text(x, y, chance, CENTRE, theme.muted, 12, room=room)


def _draw_sway(canvas: Canvas, rect: QRectF, frame: Frame, sway: dict[Point, float]) -> None:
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
