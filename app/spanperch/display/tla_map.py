"""A visit's TLA by position and time, with its crossings lined up on the vehicle's entry."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.recording import Pass, Recording
from spanperch_core.tla import DEFAULT_CUTOFF_HZ, tla
from spanperch_core.vertical import measured_acceleration

_TIME_BINS = 60
_BLOCK_S = 0.01
_MAX_PASS_SAMPLES = 5_000_000


@dataclass(frozen=True, eq=False)
class TlaMap:
    span_m: float
    positions_m: Floats
    start_s: float
    end_s: float
    cutoff_hz: float
    rms_m_s4: Floats  # [position, time]


def entry_s(one_pass: Pass) -> float | None:
    """When the deck began to shake, from the start of the pass. Good enough to draw, not to fit."""
    channels = [channel for channel in one_pass.channels if len(channel.samples)]
    if not 0 < sum(len(channel.samples) for channel in channels) <= _MAX_PASS_SAMPLES:
        return None
    origin_s = min(channel.start_s for channel in one_pass.channels)
    onsets_s = []
    for channel in channels:
        block = math.ceil(_BLOCK_S * channel.rate_hz)
        values = measured_acceleration(channel)
        values = values[: len(values) // block * block].reshape(-1, block)
        # About the opening level: the mean of a whole crossing is not quite the level at rest.
        power = np.mean((values - np.nan_to_num(values[:5]).sum() / (5 * block)) ** 2, axis=1)
        if len(known := power[~np.isnan(power)]) < 20:
            continue
        quiet, peak = np.median(known[:10]), known.max()
        if peak > 30 * quiet:
            first = np.argmax(power > max(5 * quiet, 1e-5 * peak))
            onsets_s.append(channel.start_s - origin_s + first * block / channel.rate_hz)
    return float(np.median(onsets_s)) if onsets_s else None


def tla_map(recording: Recording) -> TlaMap | None:
    """None unless a vehicle was seen crossing sensors at known positions on a girder."""
    if not (recording.bridge and recording.expected_crossing):
        return None
    span_m, crossing_s = recording.bridge.length_m, recording.expected_crossing.duration_s
    edges_s = np.linspace(-0.1 * crossing_s, 1.6 * crossing_s, _TIME_BINS + 1)
    sums: dict[float, Floats] = defaultdict(lambda: np.zeros((2, _TIME_BINS)))
    for one_pass in recording.passes:
        if (entered_s := entry_s(one_pass)) is None:
            continue
        zero_s = min(channel.start_s for channel in one_pass.channels) + entered_s
        for channel in one_pass.channels:
            if channel.position_m is None or not 0 <= channel.position_m <= span_m:
                continue
            values = tla(measured_acceleration(channel), channel.rate_hz, DEFAULT_CUTOFF_HZ)
            times_s = channel.start_s - zero_s + np.arange(1, len(values) + 1) / channel.rate_hz
            known = ~np.isnan(values)
            for index, weights in enumerate((values[known] ** 2, None)):
                sums[channel.position_m][index] += np.histogram(
                    times_s[known], edges_s, weights=weights
                )[0]
    if not sums:
        return None
    positions_m = sorted(sums)
    rms = np.sqrt([sums[x][0] / np.maximum(sums[x][1], 1) for x in positions_m])
    return TlaMap(span_m, np.array(positions_m), edges_s[0], edges_s[-1], DEFAULT_CUTOFF_HZ, rms)
