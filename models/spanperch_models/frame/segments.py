"""From a frame's passes to unbroken segments at 100 Hz, with each pass's sensors on one clock."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from spanperch_core.arrays import Flags, Floats, Integers
from spanperch_core.finding import PassFault
from spanperch_core.frame import Frame, pier_points
from spanperch_core.frame_plan import SHORTEST_RECORD_S
from spanperch_core.piers import FRAME_RATE_HZ
from spanperch_core.recording import Channel, Pass
from spanperch_core.vertical import resting_level, up_direction
from spanperch_models.signals.alignment import on_clock, runs, shared_time_s, stopped_early
from spanperch_models.signals.channel_checks import clipped_samples, disqualifying_fault, fault

_HIGHEST_HZ = 0.49 * FRAME_RATE_HZ
_FLAT_SHARE = 0.4  # of another rate, below which a sensor's own filter is taken to do nothing
_MOST_LOST = 0.02
_MOST_CLIPPED = 0.01
_MOST_AXIS_TILT_DEG = 20.0
_LOWEST_RATE_HZ = 20.0
_LONGEST_S = 3600.0


@dataclass(frozen=True, eq=False)
class Segment:
    """`rows` index `pier_points`, and `motions` is [sensor, sample], good up to `highest_hz`."""

    pass_name: str
    sensors: tuple[str, ...]
    rows: Integers
    is_base: Flags
    motions: Floats
    highest_hz: float = _HIGHEST_HZ
    clock_sd_s: float = 0.0

    @property
    def duration_s(self) -> float:
        return float(self.motions.shape[1] / FRAME_RATE_HZ)

    @property
    def has_top_and_base(self) -> bool:
        return bool(self.is_base.any() and not self.is_base.all())

    def without(self, sensors: Collection[str]) -> Self:
        kept = np.array([sensor not in sensors for sensor in self.sensors])
        return replace(
            self,
            sensors=tuple(sensor for sensor in self.sensors if sensor not in sensors),
            rows=self.rows[kept],
            is_base=self.is_base[kept],
            motions=self.motions[kept],
        )


def segments_of(one_pass: Pass, frame: Frame) -> tuple[list[Segment], list[PassFault]]:
    """What can be used of a pass, and why the rest cannot."""
    points = pier_points(frame)
    channels, faults = [], []
    for channel in one_pass.channels:
        if why := _objection(channel, points):
            faults.append(fault(one_pass.name, channel.name, *why))
        else:
            channels.append(channel)
    for channel in stopped_early(channels):
        faults.append(fault(one_pass.name, channel.name, "gap", "recorded under half of the pass"))
        channels.remove(channel)
    rows = np.array([points.index(channel.point) for channel in channels], int)
    is_base = rows >= len(frame.pier_heights_m)
    if is_base.all() or not is_base.any():
        words = "it needs a working sensor at a pier's top and another at a base, together"
        return [], [*faults, fault(one_pass.name, None, "unpaired", words)]
    start_s, shared_s = shared_time_s(channels)
    count = int(min(shared_s, _LONGEST_S) * FRAME_RATE_HZ + 1e-6)
    segments = []
    if count >= SHORTEST_RECORD_S * FRAME_RATE_HZ:
        aligned = (on_clock(channel, start_s, count, FRAME_RATE_HZ) for channel in channels)
        motions, lost = map(np.array, zip(*aligned, strict=True))
        whole = Segment(
            one_pass.name,
            tuple(channel.name for channel in channels),
            rows,
            is_base,
            motions,
            _highest_hz([channel.rate_hz for channel in channels]),
            max(channel.clock_sd_s or 0.0 for channel in channels),
        )
        segments = [replace(whole, motions=part) for part in _unbroken(motions, lost)]
    if not segments:
        words = f"its sensors share no unbroken {SHORTEST_RECORD_S:g} s"
        faults.append(fault(one_pass.name, None, "short", words))
    return segments, faults


def _objection(channel: Channel, points: tuple[str, ...]) -> tuple[str, str] | None:
    if channel.point not in points:
        return "position", "is not at a pier top or base of this frame"
    if channel.rate_hz < _LOWEST_RATE_HZ:
        return "rate", f"was sampled at under {_LOWEST_RATE_HZ:g} Hz"
    if why := disqualifying_fault(channel):
        return why
    if channel.samples.ndim == 2:
        if channel.axis is None:
            return "axis", "does not say which of its axes lies along the bridge"
        rise = up_direction(resting_level(channel)) @ up_direction(np.array(channel.axis))
        if abs(rise) > np.sin(np.radians(_MOST_AXIS_TILT_DEG)):
            return "axis", "has an axis that is not level, so it does not lie along the bridge"
    if clipped_samples(channel).mean() > _MOST_CLIPPED:
        return "clipping", "was driven past its range"
    return None


def _highest_hz(rates_hz: list[float]) -> float:
    """Sensors that all run at 100 Hz share one filter, which cancels between top and base."""
    if np.allclose(rates_hz, FRAME_RATE_HZ, rtol=0.01):
        return _HIGHEST_HZ
    return min(_HIGHEST_HZ, _FLAT_SHARE * min(rates_hz))


def _unbroken(motions: Floats, lost: Flags) -> list[Floats]:
    """A few lost samples are tolerated. More than that break the record into segments."""
    breaks = lost[lost.mean(axis=1) > _MOST_LOST].any(axis=0)
    return [
        motions[:, first:stop]
        for first, stop in runs(~breaks)
        if stop - first >= SHORTEST_RECORD_S * FRAME_RATE_HZ
    ]
