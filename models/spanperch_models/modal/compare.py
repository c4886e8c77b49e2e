"""A visit's modes against its baseline's, for any bridge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.change import CurvatureChange, ModalChange, ModeChange
from spanperch_core.recording import Recording
from spanperch_models.baseline import require_like_origin
from spanperch_models.modal.identify import identify_modes
from spanperch_models.modal.results import ModalAnalysis, Mode, Point, mac
from spanperch_models.season import Season

FLAG_SDS = 3.5
# What a healthy bridge's frequencies do between two records on one day: load, amplitude, clocks.
_WANDER_SD = 0.003
# What re-mounted sensors do to a shape that peaks at 1: gain, tilt and position.
_REMOUNT_SD = 0.015
_CURVATURE_FLAG_SDS = 4.0
_REACH_BY_SHAPE, _REACH_BY_FREQUENCY = 0.35, 0.12
_MIN_SHAPE_POINTS = 3
_MIN_MAC, _SURE_MAC = 0.6, 0.9
_UNNOTED = Season()


@dataclass(frozen=True, eq=False)
class Comparison:
    """One recording in a history, against its baseline."""

    recording: Recording
    change: ModalChange

    @property
    def temperature_c(self) -> float | None:
        return self.recording.temperature_c


def modes_of(
    recording: Recording, progress: Callable[[float], None] = lambda share: None
) -> ModalAnalysis:
    """`identify_modes`, once for each recording: one baseline serves many visits."""
    return recording.derive("modes", lambda: identify_modes(recording, progress=progress))


def compare_recordings(recording: Recording, baseline: Recording) -> ModalChange:
    """Poor data gives fewer matched modes, or none, and a summary that says so."""
    require_like_origin(recording, baseline)
    return compare_modes(
        modes_of(recording), modes_of(baseline), Season.between(baseline, recording)
    )


def in_date_order(recordings: Sequence[Recording]) -> Sequence[Recording]:
    """As given, unless every one has a date."""
    if not all(recording.recorded_at for recording in recordings):
        return recordings
    return sorted(recordings, key=lambda r: r.recorded_at.timestamp() if r.recorded_at else 0)


def history_of(
    recordings: Sequence[Recording],
    baseline: Recording | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Comparison]:
    """The baseline, or else the first, leads."""
    recordings = in_date_order(recordings)
    recordings = [baseline, *recordings] if baseline else recordings
    visits = []
    for recording in recordings:
        visits.append(Comparison(recording, compare_recordings(recording, recordings[0])))
        progress(len(visits) / len(recordings))
    return visits


def compare_modes(
    visit: ModalAnalysis, baseline: ModalAnalysis, season: Season = _UNNOTED
) -> ModalChange:
    shared = [point for point in baseline.points if point in visit.points]
    now, then = _Shapes(visit, shared), _Shapes(baseline, shared)
    pairs = _matched(now, then)
    new = [mode for mode in visit.modes if mode not in pairs.values()]
    lost = [mode for mode in baseline.modes if mode not in pairs]
    changes = []
    for old in sorted(pairs, key=lambda mode: mode.frequency_hz):
        mode = pairs[old]
        likeness = _shared_mac(now.of(mode), then.of(old))
        shift = mode.frequency_hz / old.frequency_hz - 1
        # Peaks of unlike width are not quite the same peak, as where two modes merge in one.
        unlike = (mode.damping_ratio - old.damping_ratio) / 2
        measured = np.hypot(mode.frequency_sd_hz, old.frequency_sd_hz) / old.frequency_hz
        sd = float(np.linalg.norm([measured, unlike, _WANDER_SD]))
        others = [m for m in (*visit.modes, *baseline.modes) if m not in (mode, old)]
        sure = likeness is not None and likeness > _SURE_MAC
        ambiguous = abs(shift) > FLAG_SDS * sd and (
            _within(new + lost, mode, old, 0.5 if sure else 4)
            or (not sure and _within(others, mode, old, 1))
        )
        changes.append(
            ModeChange(
                old.frequency_hz,
                mode.frequency_hz,
                100 * shift,
                100 * sd,
                flagged=abs(shift) > FLAG_SDS * sd and not ambiguous,
                mac=likeness,
                curvature=_curvature_change(shared, now.of(mode), then.of(old)),
                ambiguous=ambiguous,
            )
        )
    return ModalChange(
        tuple(changes),
        tuple(mode.frequency_hz for mode in lost),
        tuple(mode.frequency_hz for mode in new),
        _summary(changes, visit, baseline),
        _cautions(changes, season),
    )


class _Shapes:
    """An analysis's shapes at the points that both visits measured."""

    def __init__(self, analysis: ModalAnalysis, shared: list[Point]) -> None:
        self.modes = analysis.modes
        self._places = [analysis.points.index(point) for point in shared]

    def of(self, mode: Mode) -> Floats:
        """[2, point]: the shape, and its standard deviation."""
        return np.array([mode.shape[self._places], mode.shape_sd[self._places]])


def _shared_mac(now: Floats, then: Floats) -> float | None:
    both = np.isfinite(now[0] + then[0])
    return mac(now[0, both], then[0, both]) if both.sum() >= _MIN_SHAPE_POINTS else None


def _matched(now: _Shapes, then: _Shapes) -> dict[Mode, Mode]:
    """Baseline mode to visit mode, likeliest first. A like shape lets a mode have moved further."""
    options = []
    for old in then.modes:
        for mode in now.modes:
            shift = abs(np.log(mode.frequency_hz / old.frequency_hz))
            if shift > _REACH_BY_SHAPE:
                continue
            likeness = _shared_mac(now.of(mode), then.of(old))
            reach = _REACH_BY_SHAPE if (likeness or 0) > _SURE_MAC else _REACH_BY_FREQUENCY
            if shift < reach and (likeness is None or likeness > _MIN_MAC):
                options.append((shift + 0.2 * (1 - (likeness or _SURE_MAC)), old, mode))
    pairs: dict[Mode, Mode] = {}
    for _, old, mode in sorted(options, key=lambda option: option[0]):
        if old not in pairs and mode not in pairs.values():
            pairs[old] = mode
    return pairs


def _within(others: list[Mode], mode: Mode, old: Mode, shifts: float) -> bool:
    """Whether another mode lies between the pair, or within so many of their distance from it."""
    middle_hz = (mode.frequency_hz + old.frequency_hz) / 2
    reach_hz = (shifts + 0.5) * abs(mode.frequency_hz - old.frequency_hz)
    return any(abs(other.frequency_hz - middle_hz) < reach_hz for other in others)


def _curvature_change(points: list[Point], now: Floats, then: Floats) -> CurvatureChange | None:
    """By second differences, which need one line of sensors."""
    positions_m = np.array([point.position_m for point in points], float)
    both = np.isfinite(positions_m + now[0] + then[0])
    x, now, then = positions_m[both], now[:, both], then[:, both]
    if len(x) < _MIN_SHAPE_POINTS or not (np.diff(x) > 0).all() or not now[0] @ then[0]:
        return None
    now = now * (then[0] @ now[0]) / (now[0] @ now[0])
    variance = now[1] ** 2 + then[1] ** 2 + 2 * _REMOUNT_SD**2
    slopes = np.diff(np.eye(len(x)), axis=0) / np.diff(x)[:, None]
    curvature = np.diff(slopes, axis=0) / ((x[2:] - x[:-2]) / 2)[:, None]
    change = np.abs(curvature @ now[0]) - np.abs(curvature @ then[0])
    sd = np.sqrt(curvature**2 @ variance)
    # A loss of stiffness bends the shape more.
    peak = int(np.argmax(change / sd))
    peak_m = float(x[1 + peak]) if change[peak] > _CURVATURE_FLAG_SDS * sd[peak] else None
    return CurvatureChange(
        tuple(x[1:-1].tolist()), tuple(change.tolist()), tuple(sd.tolist()), peak_m
    )


def _summary(changes: list[ModeChange], visit: ModalAnalysis, baseline: ModalAnalysis) -> str:
    if not changes:
        empty = [n for n, a in (("this visit", visit), ("the baseline", baseline)) if not a.modes]
        if empty:
            return f"No comparison is possible: no mode was found in {' or '.join(empty)}."
        return "No mode matches the baseline's: this is another bridge, or it has changed greatly."
    if moved := [change for change in changes if change.flagged]:
        shifts = ", ".join(f"{c.baseline_hz:.4g} Hz by {c.shift_pct:+.1f}%" for c in moved)
        return f"{len(moved)} of {len(changes)} matched modes have moved: {shifts}."
    if any(change.ambiguous for change in changes):
        return f"None of the {len(changes)} matched modes is flagged, but not all pairs are sure."
    finest_pct = FLAG_SDS * min(change.shift_sd_pct for change in changes)
    return (
        f"None of the {len(changes)} matched modes is flagged; "
        f"a shift under {finest_pct:.1f}% would not have been."
    )


def _cautions(changes: list[ModeChange], season: Season) -> tuple[str, ...]:
    notes = []
    if unsure := [f"{change.baseline_hz:.4g}" for change in changes if change.ambiguous]:
        notes.append(
            f"The modes at {', '.join(unsure)} Hz either moved or were paired with a neighbour; "
            "more sensors at the same positions would tell."
        )
    if moved := [change for change in changes if change.flagged]:
        notes.append(_about_temperature(moved, season))
    return tuple(notes)


def _about_temperature(moved: list[ModeChange], season: Season) -> str:
    """Temperature is offered as the cause only where its size and sign fit every shift."""
    low, high = season.thermal_pct
    reach = f"shifts of {low:+.1f} to {high:+.1f}%"
    if all(low - 2 * m.shift_sd_pct <= m.shift_pct <= high + 2 * m.shift_sd_pct for m in moved):
        return f"Temperature, {season.words}, can give {reach}. That does not rule out damage."
    return f"Temperature does not explain this: {season.words}, it gives only {reach}."
