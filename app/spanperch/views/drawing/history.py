"""Each mode over time and against temperature, with the band that was expected."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas, Figure, Scale, round_ticks
from spanperch_models.expectation import MOST_MODES
from spanperch_models.modal.history import JudgedVisit

KEY = (
    "A bar holds 95% of what the earlier visits led one to expect at that temperature. A red dot "
    "has changed, and a ring is a reference."
)
_LEFT, _GAP, _AXIS = 64, 28, 22
_TIME_SHARE = 0.62
_SAME_MODE = 0.15  # after a repair, a mode continues the row of the nearest within this


@dataclass(frozen=True)
class _Dot:
    time: float
    visit: JudgedVisit
    frequency_hz: float
    band_hz: tuple[float, ...]
    flagged: bool


def history_figure(visits: Sequence[JudgedVisit], most_modes: int = MOST_MODES) -> Figure:
    """Modes that changed are shown first, and then the lowest."""
    is_dated = all(visit.record.recorded_at for visit in visits)
    times = [
        when.timestamp() if is_dated and (when := visit.record.recorded_at) else index
        for index, visit in enumerate(visits)
    ]
    tracks = _tracks(visits, times)
    shown = sorted(tracks, key=lambda hz: (not any(dot.flagged for dot in tracks[hz]), hz))
    shown = sorted(shown[:most_modes])
    noted_c = [c for visit in visits if (c := visit.record.temperature_c) is not None]

    def draw(canvas: Canvas, rect: QRectF) -> None:
        muted, degrees = canvas.theme.muted, canvas.units.temperature
        left, right = rect.left() + _LEFT, rect.right() - 8
        split = left + _TIME_SHARE * (right - left) if noted_c else right
        over_time = _padded(times, left, split)
        warmth = _padded([degrees.of(c) for c in noted_c or [0]], split + _GAP, right)
        height = (rect.height() - _AXIS) / max(len(shown), 1)
        for index, hz in enumerate(shown):
            top, dots = rect.top() + index * height, tracks[hz]
            ends_hz = [each for dot in dots for each in (dot.frequency_hz, *dot.band_hz)]
            up = _padded([*ends_hz, 0.99 * hz, 1.01 * hz], top + height - 6, top + 2)
            for tick in round_ticks(up.low, up.high, max(up.pixels / 22, 2)):
                canvas.text(left - 6, up(tick), f"{tick:.4g} Hz", RIGHT, muted, 11)
            _draw_panel(canvas, over_time, up, [(dot.time, dot) for dot in dots])
            if noted_c:
                noted = ((dot.visit.record.temperature_c, dot) for dot in dots)
                _draw_panel(
                    canvas, warmth, up, [(degrees.of(c), d) for c, d in noted if c is not None]
                )
        y, free = rect.bottom() - 9, -1e9
        for time, visit in zip(times, visits, strict=True):
            if (x := over_time(time)) > free:
                when = visit.record.recorded_at
                words = f"{when.astimezone():%Y-%m-%d}" if when else visit.record.name
                canvas.text(min(x, split - 30), y, words, CENTRE, muted, 11, room=84)
                free = x + 110
        for tick in round_ticks(warmth.low, warmth.high, warmth.pixels / 60) if noted_c else ():
            x = min(warmth(tick), right - 12)
            canvas.text(x, y, degrees.text(degrees.to_si(tick)), CENTRE, muted, 11)
        if not shown:
            canvas.text(left, rect.center().y(), "No mode was found.", LEFT, muted)

    return draw


def _tracks(visits: Sequence[JudgedVisit], times: Sequence[float]) -> dict[float, list[_Dot]]:
    tracks: dict[float, list[_Dot]] = {}
    for time, visit in zip(times, visits, strict=True):
        modes = [mode for mode in visit.change.modes if not mode.ambiguous][:MOST_MODES]
        own_hz = {mode.frequency_hz for mode in visit.reference.analysis.modes}
        free = tracks.keys() - own_hz - {mode.baseline_hz for mode in modes}
        for mode in modes:
            hz = mode.baseline_hz
            if hz not in tracks:
                nearest = min(free, key=lambda other: abs(other - mode.baseline_hz), default=0)
                is_same = abs(nearest / hz - 1) < _SAME_MODE
                tracks[hz] = tracks.pop(nearest) if is_same else []
                free &= tracks.keys()
            band_hz = tuple(hz * (1 + each / 100) for each in mode.expected_pct or ())
            tracks[hz].append(_Dot(time, visit, mode.frequency_hz, band_hz, mode.flagged))
    return tracks


def _padded(values: Sequence[float], start: float, end: float) -> Scale:
    margin = 0.06 * (max(values) - min(values)) or 1
    return Scale(min(values) - margin, max(values) + margin, start, end)


def _draw_panel(canvas: Canvas, across: Scale, up: Scale, dots: list[tuple[float, _Dot]]) -> None:
    theme = canvas.theme
    canvas.box(QRectF(across.start, up.end, across.pixels, up.pixels), None, theme.grid)
    for value, dot in dots:
        canvas.line([(across(value), up(hz)) for hz in dot.band_hz], theme.grid, 6)
    for value, dot in dots:
        colour = theme.danger if dot.flagged else theme.accent
        fill = theme.surface if dot.visit.status == "baseline" else colour
        canvas.dot(across(value), up(dot.frequency_hz), 4.5 if dot.flagged else 3, fill, colour)
