"""A load test's deflected cross-sections, and one run's deflections in time. Down is down."""

import numpy as np
from PySide6.QtCore import QRectF

from spanperch.report.load_test import lane_name
from spanperch.views.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas, Figure, Scale, round_ticks
from spanperch_core.bridge import Bridge
from spanperch_core.deck import Deck
from spanperch_core.load_test import Lane, LoadTest, Traces
from spanperch_core.location import Location

SECTION_KEY = (
    "Dots are the peak static deflections, with their 90% intervals. The dashed line is calculated "
    "from the drawings. A deck is seen from the first abutment."
)
TRACE_KEY = "Deflections as the truck crosses. Dashed lines are their static part."
_LEFT, _TOP, _FOOT, _TRUCK = 58, 48, 22, (26, 44)


def cross_sections(test: LoadTest, bridge: Bridge, track_m: float) -> Figure:
    """Side by side, on one scale. One beam is shown along its length."""
    deck = bridge if isinstance(bridge, Deck) else None
    values_mm = [0.0, *(v for lane in test.lanes for v in lane.calculated_mm)]
    values_mm += [v for lane in test.lanes for x in lane.deflections_mm for v in (x.low, x.high)]

    def draw(canvas: Canvas, rect: QRectF) -> None:
        theme, width = canvas.theme, (rect.width() - _LEFT) / len(test.lanes)
        down = _deflection_axis(canvas, rect, values_mm, _TOP)
        for index, lane in enumerate(test.lanes):
            left = rect.left() + _LEFT + index * width
            across = Scale(
                0, deck.width_m if deck else bridge.length_m, left + 8, left + width - 16
            )
            title = lane_name(lane.offset_m, canvas.units)
            canvas.text(left + width / 2, rect.top() + 10, title, CENTRE, bold=True, room=width)
            canvas.line([(across.start, down(0)), (across.end, down(0))], theme.concrete, 5)
            if lane.offset_m is not None:
                sides = [across(lane.offset_m + side * track_m / 2) for side in (-1, 1)]
                top, bottom = (down(0) - _TOP + each for each in _TRUCK)
                canvas.box(
                    QRectF(sides[0], top, sides[1] - sides[0], bottom - top - 6),
                    theme.grid,
                    theme.muted,
                    3,
                )
                for x in sides:
                    canvas.box(QRectF(x - 3, bottom - 9, 6, 10), theme.muted, radius=2)
            _draw_lane(canvas, lane, deck, test.odd_girders, across, down)

    return draw


def _draw_lane(
    canvas: Canvas, lane: Lane, deck: Deck | None, odd: tuple[int, ...], across: Scale, down: Scale
) -> None:
    theme, perches = canvas.theme, lane.perches
    station_m = perches[lane.calculated_mm.index(max(lane.calculated_mm))].along_m or 0
    near = [k for k, at in enumerate(perches) if not deck or abs((at.along_m or 0) - station_m) < 1]
    xs = {k: across((perches[k].across_m if deck else perches[k].along_m) or 0) for k in near}
    near.sort(key=xs.__getitem__)
    start, end = ([] if deck else [(x, down(0))] for x in (across.start, across.end))
    drawn = [(xs[k], down(lane.calculated_mm[k])) for k in near]
    canvas.line([*start, *drawn, *end], theme.muted, 1.3, dashed=True)
    for k in near:
        canvas.text(
            xs[k], down.end + 12, _short_name(canvas, perches[k], deck), CENTRE, theme.muted, 11
        )
    if not lane.deflections_mm:
        middle = (across.start + across.end) / 2
        canvas.text(middle, down(0) + 24, "Not measured", CENTRE, theme.warning, 13, True)
        return
    measured = [(xs[k], down(lane.deflections_mm[k].value)) for k in near]
    canvas.line([*start, *measured, *end], theme.accent, 2)
    for k, (x, y) in zip(near, measured, strict=True):
        is_odd = deck and deck.line_of(perches[k].across_m or 0) in odd
        colour, each = theme.danger if is_odd else theme.accent, lane.deflections_mm[k]
        canvas.line([(x, down(each.low)), (x, down(each.high))], colour, 2)
        canvas.dot(x, y, 5.5 if is_odd else 3.5, colour)
        if is_odd:
            canvas.text(x, down(each.high) + 14, "▲ inspect", CENTRE, colour, 11, True)


def deflection_traces(traces: Traces, bridge: Bridge) -> Figure:
    deck = bridge if isinstance(bridge, Deck) else None

    def draw(canvas: Canvas, rect: QRectF) -> None:
        theme, times_s = canvas.theme, traces.times_s
        down = _deflection_axis(canvas, rect, np.quantile(traces.measured_mm, [0, 1]).tolist(), 8)
        along = Scale(times_s[0], times_s[-1], rect.left() + _LEFT, rect.right() - 70)
        for tick in round_ticks(along.low, along.high, along.pixels / 60):
            canvas.text(along(tick), down.end + 12, f"{tick:g} s", CENTRE, theme.muted, 11)
        for index, at in enumerate(traces.perches):
            colour, xs = theme.series_colour(index), list(map(along, times_s))
            canvas.line(zip(xs, map(down, traces.static_mm[index]), strict=True), colour, 1, True)
            canvas.line(zip(xs, map(down, traces.measured_mm[index]), strict=True), colour, 1.6)
            y = down.start + 8 + index * min(15, down.pixels / len(traces.perches))
            canvas.text(along.end + 10, y, _short_name(canvas, at, deck), LEFT, colour, 11, True)

    return draw


def _short_name(canvas: Canvas, at: Location, deck: Deck | None) -> str:
    if deck:
        return f"{deck.line_word[0].upper()}{deck.line_of(at.across_m or 0)}"
    return canvas.units.length.text(at.along_m or 0)


def _deflection_axis(canvas: Canvas, rect: QRectF, values_mm: list[float], top: float) -> Scale:
    unit, theme = canvas.units.deflection, canvas.theme
    down = Scale(min(values_mm), 1.05 * max(values_mm), rect.top() + top, rect.bottom() - _FOOT)
    for tick in round_ticks(unit.of(down.low / 1e3), unit.of(down.high / 1e3), down.pixels / 28):
        y = down(1e3 * unit.to_si(tick))
        canvas.line([(rect.left() + _LEFT, y), (rect.right() - 8, y)], theme.grid)
        canvas.text(rect.left() + _LEFT - 5, y, f"{tick:g} {unit.symbol}", RIGHT, theme.muted, 11)
    return down
