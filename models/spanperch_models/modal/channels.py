"""Which of a pass's channels can show a mode, and the points that they measure."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from spanperch_core.recording import Channel, Pass
from spanperch_models.modal.results import Point
from spanperch_models.signals.alignment import stopped_early

_MAX_FILLER_SHARE = 0.5
_MIN_FRESH_SHARE = 0.85
_SAME_PERCH_M = 0.15  # a drone that takes over a reference on a deck lands about this near


def usable_channels(one_pass: Pass, notes: list[str]) -> dict[Channel, float]:
    """Each with the rate at which it really samples. The others are named in `notes`."""
    rates_hz = {c: rate_hz for c in one_pass.channels if (rate_hz := _fresh_rate_hz(c))}
    for channel in stopped_early(list(rates_hz)):
        del rates_hz[channel]
    if unusable := [channel.name for channel in one_pass.channels if channel not in rates_hz]:
        notes.append(
            f"pass {one_pass.name}: {', '.join(unusable)} left out (dead, or mostly missing)"
        )
    return rates_hz


def _fresh_rate_hz(channel: Channel) -> float:
    """A logger that polls faster than its sensor repeats samples, and every peak with them.

    Zero for a channel that is dead, or mostly gaps.
    """
    count = len(channel.samples)
    filler = np.diff(np.minimum(channel.gaps, count)).sum()
    if count < 2 or filler > _MAX_FILLER_SHARE * count:
        return 0.0
    starts = range(0, count - 1, max(2048, count // 16))
    fresh = 0.0
    for first in starts:
        steps = np.diff(channel.samples[first : first + 2049], axis=0)
        fresh = max(fresh, float(steps.reshape(len(steps), -1).any(axis=1).mean()))
        if fresh >= _MIN_FRESH_SHARE:
            return channel.rate_hz
    return channel.rate_hz * fresh


def points_of(one_pass: Pass, channels: list[Channel]) -> tuple[Point, ...]:
    """Drones move between passes, so a point is known by its location wherever it has one."""
    names = {c: str(c.location) if c.location else c.name for c in one_pass.channels}
    uses = Counter(names.values())
    return tuple(
        Point(names[c] if uses[names[c]] == 1 else f"{names[c]} {c.name}", c.location)
        for c in channels
    )


def distinct_points(
    passes: Iterable[tuple[Point, ...]],
) -> tuple[tuple[Point, ...], dict[Point, int]]:
    """In order along the bridge, and the index among them of every pass's points."""
    same: dict[Point, Point] = {}
    for points in passes:
        known = [each for each in dict.fromkeys(same.values()) if each not in points]
        for point in (each for each in points if each not in same):
            near = (k for k in known if k.location.distance_m(point.location) < _SAME_PERCH_M)
            same[point] = point if point.location.across_m is None else next(near, point)
            known = [each for each in known if each != same[point]]

    def order(point: Point) -> tuple[float, float]:
        along_m = np.inf if point.position_m is None else point.position_m
        return along_m, point.location.across_m or 0.0

    ordered = sorted(dict.fromkeys(same.values()), key=order)
    index = {point: number for number, point in enumerate(ordered)}
    return tuple(ordered), {point: index[kept] for point, kept in same.items()}
