"""Which of a visit's modes is which of its baseline's, and how far each has moved."""

from dataclasses import dataclass, replace

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.change import MOVED_SDS, CurvatureChange, ModeChange
from spanperch_models.modal.results import ModalAnalysis, Mode, Point, mac

# What a healthy bridge's frequencies do between two records on one day: load, amplitude, clocks.
_WANDER_SD = 0.003
# What re-mounted sensors do to a shape that peaks at 1: gain, tilt and position.
_REMOUNT_SD = 0.015
_CURVATURE_FLAG_SDS = 4.0
_REACH_BY_SHAPE, _REACH_BY_FREQUENCY = 0.35, 0.12
_MIN_SHAPE_POINTS = 3
_MIN_MAC, _SURE_MAC = 0.6, 0.9
_LEAST_COMMON_SHIFT, _MOST_COMMON_SHIFT, _IN_STEP = 0.05, 0.6, 0.02


@dataclass(frozen=True, eq=False)
class Pair:
    old: Mode
    new: Mode
    change: ModeChange


def paired_modes(visit: ModalAnalysis, baseline: ModalAnalysis) -> list[Pair]:
    """In the baseline's order. None is flagged yet."""
    shared = [point for point in baseline.points if point in visit.points]
    now, then = _Shapes(visit, shared), _Shapes(baseline, shared)
    matches = _matched(now, then)
    unmatched = [mode for mode in visit.modes if mode not in matches.values()]
    unmatched += [mode for mode in baseline.modes if mode not in matches]
    pairs = []
    for old, mode in ((old, matches[old]) for old in baseline.modes if old in matches):
        likeness = _shared_mac(now.of(mode), then.of(old))
        shift = mode.frequency_hz / old.frequency_hz - 1
        # Peaks of unlike width are not quite the same peak, as where two modes merge in one.
        unlike = (mode.damping_ratio - old.damping_ratio) / 2
        measured = np.hypot(mode.frequency_sd_hz, old.frequency_sd_hz) / old.frequency_hz
        sd = float(np.linalg.norm([measured, unlike, _WANDER_SD]))
        others = [m for m in (*visit.modes, *baseline.modes) if m not in (mode, old)]
        sure = likeness is not None and likeness > _SURE_MAC
        has_rival = _within(unmatched, mode, old, 0.5 if sure else 4) or (
            not sure and _within(others, mode, old, 1)
        )
        change = ModeChange(
            old.frequency_hz,
            mode.frequency_hz,
            100 * shift,
            100 * sd,
            flagged=False,
            mac=likeness,
            curvature=_curvature_change(shared, now.of(mode), then.of(old)),
            ambiguous=abs(shift) > MOVED_SDS * sd and has_rival and not old.name,
        )
        pairs.append(Pair(old, mode, change))
    return _sure_if_in_step(pairs)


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
    if named := {mode.name: mode for mode in now.modes if mode.name}:
        return {old: named[old.name] for old in then.modes if old.name in named}
    candidates = [
        (old, mode, shift, likeness)
        for old in then.modes
        for mode in now.modes
        if abs(shift := np.log(mode.frequency_hz / old.frequency_hz)) < _MOST_COMMON_SHIFT
        if (likeness := _shared_mac(now.of(mode), then.of(old))) is None or likeness > _MIN_MAC
    ]
    common = _common_shift([each[:3] for each in candidates], len(then.modes))
    options = [
        (abs(shift - common) + 0.2 * (1 - (likeness or _SURE_MAC)), old, mode)
        for old, mode, shift, likeness in candidates
        if abs(shift - common)
        < (_REACH_BY_SHAPE if (likeness or 0) > _SURE_MAC else _REACH_BY_FREQUENCY)
    ]
    pairs: dict[Mode, Mode] = {}
    for _, old, mode in sorted(options, key=lambda option: option[0]):
        if old not in pairs and mode not in pairs.values():
            pairs[old] = mode
    return pairs


def _common_shift(candidates: list[tuple[Mode, Mode, float]], count: int) -> float:
    """Where all modes have moved far together, each one's nearest neighbour is the wrong one."""

    def in_step(common: float) -> int:
        near = [each for each in candidates if abs(each[2] - common) < _IN_STEP]
        return min(len({old for old, _, _ in near}), len({mode for _, mode, _ in near}))

    shifts = [shift for _, _, shift in candidates]
    usual = max((in_step(s) for s in shifts if abs(s) <= _LEAST_COMMON_SHIFT / 2), default=0)
    far = max((s for s in shifts if abs(s) > _LEAST_COMMON_SHIFT), key=in_step, default=None)
    return far if far and in_step(far) >= max(usual + 2, count / 2) else 0.0


def _sure_if_in_step(pairs: list[Pair]) -> list[Pair]:
    """A pair is not in doubt if it has moved just as most of the others have."""
    shifts = np.log([pair.new.frequency_hz / pair.old.frequency_hz for pair in pairs])
    if len(pairs) < 3 or abs(common := np.median(shifts)) < _LEAST_COMMON_SHIFT:
        return pairs
    in_step = np.abs(shifts - common) < _IN_STEP
    return [
        replace(pair, change=replace(pair.change, ambiguous=False))
        if is_in_step and in_step.mean() > 2 / 3
        else pair
        for pair, is_in_step in zip(pairs, in_step, strict=True)
    ]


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
