"""Which of a pass's channels can show a mode, and the points that they measure."""

from collections import Counter

import numpy as np

from spanperch_core.recording import Channel, Pass
from spanperch_models.modal.results import Point
from spanperch_models.signals.alignment import stopped_early

_MAX_FILLER_SHARE = 0.5
_MIN_FRESH_SHARE = 0.85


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
    steps = [np.diff(channel.samples[first : first + 2049], axis=0) for first in starts]
    fresh = max(float(step.reshape(len(step), -1).any(axis=1).mean()) for step in steps)
    return channel.rate_hz * (fresh if fresh < _MIN_FRESH_SHARE else 1)


def points_of(one_pass: Pass, channels: list[Channel]) -> tuple[Point, ...]:
    """Drones move between passes, so a point is known by its location wherever it has one."""
    names = {c: str(c.location) if c.location else c.name for c in one_pass.channels}
    uses = Counter(names.values())
    return tuple(
        Point(names[c] if uses[names[c]] == 1 else f"{names[c]} {c.name}", c.location)
        for c in channels
    )
