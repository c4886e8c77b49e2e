"""From a frame's passes to unbroken stretches at 100 Hz, with each pass's sensors on one clock."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import fft

from spanperch_core.arrays import Flags, Floats, Integers
from spanperch_core.bridge import Frame
from spanperch_core.finding import PassFault
from spanperch_core.frame_plan import SHORTEST_RECORD_S
from spanperch_core.piers import FRAME_RATE_HZ, pier_points
from spanperch_core.recording import Channel, Pass
from spanperch_core.vertical import measured_acceleration, resting_level, up_direction
from spanperch_models.channel_checks import clipped_samples, disqualifying_fault, fault

_HIGHEST_HZ = 0.49 * FRAME_RATE_HZ
_FLAT_SHARE = 0.4  # of another rate, below which a sensor's own filter is taken to do nothing
_OVERSAMPLING = 20
_BRIDGED_GAP_S = 0.01  # a straight line across it keeps most of what lies under 50 Hz
_MOST_ZEROED = 0.02
_MOST_CLIPPED = 0.01
_MOST_AXIS_TILT_DEG = 20.0
_LOWEST_RATE_HZ = 20.0
_LONGEST_S = 3600.0


@dataclass(frozen=True, eq=False)
class Stretch:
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


def stretches_of(one_pass: Pass, frame: Frame) -> tuple[list[Stretch], list[PassFault]]:
    """What can be used of a pass, and why the rest cannot."""
    points = pier_points(frame)
    channels, faults = [], []
    for channel in one_pass.channels:
        if why := _objection(channel, points):
            faults.append(fault(one_pass.name, channel.name, *why))
        else:
            channels.append(channel)
    # One sensor that stopped early must not cut the others short.
    longest_s = max((channel.duration_s for channel in channels), default=0.0)
    for channel in [each for each in channels if each.duration_s < longest_s / 2]:
        faults.append(fault(one_pass.name, channel.name, "gap", "recorded under half of the pass"))
        channels.remove(channel)
    rows = np.array([points.index(channel.point) for channel in channels], int)
    is_base = rows >= len(frame.pier_heights_m)
    if is_base.all() or not is_base.any():
        words = "it needs a working sensor at a pier's top and another at a base, together"
        return [], [*faults, fault(one_pass.name, None, "unpaired", words)]
    start_s = max(channel.start_s for channel in channels)
    shared_s = min(min(channel.end_s for channel in channels) - start_s, _LONGEST_S)
    count = int(shared_s * FRAME_RATE_HZ + 1e-6)
    stretches = []
    if count >= SHORTEST_RECORD_S * FRAME_RATE_HZ:
        motions = np.array([_on_the_clock(channel, start_s, count) for channel in channels])
        whole = Stretch(
            one_pass.name,
            tuple(channel.name for channel in channels),
            rows,
            is_base,
            motions,
            _highest_hz([channel.rate_hz for channel in channels]),
            max(channel.clock_sd_s or 0.0 for channel in channels),
        )
        stretches = [replace(whole, motions=part) for part in _unbroken(motions)]
    if not stretches:
        words = f"its sensors share no unbroken {SHORTEST_RECORD_S:g} s"
        faults.append(fault(one_pass.name, None, "short", words))
    return stretches, faults


def decimated(values: Floats, rate_hz: float, times_s: Floats) -> Floats:
    """What lies under 50 Hz in the values, at the given times after their first.

    Cutting the spectrum lets nothing fold back and delays nothing, at any ratio of rates.
    """
    padded = fft.next_fast_len(len(values), real=True)
    period_s = padded / rate_hz
    spectrum = fft.rfft(values, padded, norm="forward")[: int(period_s * FRAME_RATE_HZ / 2) + 1]
    if 2 * (len(spectrum) - 1) == padded:
        spectrum[-1] /= 2  # the Nyquist bin becomes an ordinary one
    fine = fft.next_fast_len(int(period_s * FRAME_RATE_HZ * _OVERSAMPLING) + 1, real=True)
    smooth = fft.irfft(spectrum, fine, norm="forward")
    slow: Floats = np.interp(times_s * fine / period_s, np.arange(fine), smooth)
    return slow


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


def _on_the_clock(channel: Channel, start_s: float, count: int) -> Floats:
    """`count` samples at 100 Hz from `start_s`, NaN where too much is missing."""
    values = measured_acceleration(channel)
    places = np.arange(count) * channel.rate_hz / FRAME_RATE_HZ
    places += (start_s - channel.start_s) * channel.rate_hz
    if channel.rate_hz == FRAME_RATE_HZ and channel.start_s == start_s:
        return values[:count]
    lost = np.isnan(values)
    if lost.any():
        values[lost] = np.interp(np.flatnonzero(lost), np.flatnonzero(~lost), values[~lost])
        for first, stop in _runs(lost):
            lost[first:stop] = stop - first > _BRIDGED_GAP_S * channel.rate_hz
        values[lost] = 0
    slow = decimated(values, channel.rate_hz, places / channel.rate_hz)
    slow[lost[np.minimum(np.rint(places).astype(int), len(lost) - 1)]] = np.nan
    return slow


def _unbroken(motions: Floats) -> list[Floats]:
    """A few missing samples count as zeros. More than that break the record into stretches."""
    lost = np.isnan(motions)
    breaks = lost[lost.mean(axis=1) > _MOST_ZEROED].any(axis=0)
    return [
        np.nan_to_num(motions[:, first:stop])
        for first, stop in _runs(~breaks)
        if stop - first >= SHORTEST_RECORD_S * FRAME_RATE_HZ
    ]


def _runs(flags: Flags) -> Integers:
    """The half-open ranges over which the flags are set."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
