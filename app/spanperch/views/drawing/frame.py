"""The elevation of a frame. A pier's state is given by its colour, its hatching and its words."""

from itertools import accumulate

from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, Canvas, Point, draw_ruler, span_scale, text_width
from spanperch.views.drawing.scene import Scene, draw_abutment_names, draw_drone, draw_perch
from spanperch.views.theme import series_of
from spanperch.wording import UNDECIDED, pier_chance, pier_state
from spanperch_core.bridge import Frame
from spanperch_core.piers import PIER_STATES

_PIER_WIDTH = 18
_DECK_DEPTH = 12
_TALLEST_PIER = 190


def draw_frame(canvas: Canvas, rect: QRectF, scene: Scene, frame: Frame) -> None:
    theme = canvas.theme
    along = span_scale(rect, 0, sum(frame.spans_m))
    piers = scene.finding.piers if scene.finding else None
    above, below = 46 if piers else 26, 30 if scene.planted_piers else 12
    spare = rect.height() - above - _DECK_DEPTH - below - 24
    tallest = min(spare, _TALLEST_PIER)
    top = rect.top() + above + (spare - tallest) / 2
    soffit = top + _DECK_DEPTH
    ruler_y = soffit + tallest + below
    room = along.pixels * min(frame.spans_m[1:-1] or frame.spans_m) / along.high - 6
    places: dict[object, Point] = {}
    for index, (x_m, height_m) in enumerate(
        zip(accumulate(frame.spans_m), frame.pier_heights_m, strict=False)
    ):
        x, height = along(x_m), tallest * height_m / max(frame.pier_heights_m)
        shaft = QRectF(x - _PIER_WIDTH / 2, soffit, _PIER_WIDTH, height)
        canvas.box(shaft, theme.concrete, theme.muted)
        canvas.box(QRectF(x - 22, shaft.bottom(), 44, 6), theme.muted)
        name = f"Pier {index + 1}"
        if scene.finding and piers and index < len(piers):
            state = pier_state(scene.finding, piers[index])
            _draw_state(canvas, shaft, name, state, pier_chance(piers[index]), room)
        else:
            name = name if text_width(name, 11) < room else str(index + 1)
            canvas.text(x, top - 11, name, CENTRE, theme.muted, 11, room=room)
        if index < len(scene.planted_piers):
            words, colour = f"Planted: {scene.planted_piers[index]}", theme.series_colour(3)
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
        if point in places:
            draw_perch(canvas, *places[point], point in scene.measured)
    for index, (name, point) in enumerate(scene.sensors.items()):
        if point in places:
            x, y = places[point]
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
