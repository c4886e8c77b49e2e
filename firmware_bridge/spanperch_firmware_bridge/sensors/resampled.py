"""Measure a sensor's true rate against the agent's clock, and resample it to 5 kHz."""

import math
import time
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_core.resample import Resampler
from spanperch_firmware_bridge.sources import Run, SampleSource
from spanperch_firmware_bridge.wire import SAMPLE_NS

_BUCKET_S = 0.25
_BUCKETS = 80
_WARM_UP_BUCKETS = 8
_RESTARTED_BEYOND_S = 1.0
_BRIDGED_S = 0.001
_SILENT_S = 3.0
_RATE_TOLERANCE = 0.1
_LARGEST_SLEW = 0.002
_COUNTS = np.iinfo(np.int16)


class Batch(NamedTuple):
    """`first` counts the sensor's own samples. The last one was taken no later than `by_ns`."""

    first: int
    values_m_s2: Floats  # [n, 3]
    by_ns: int

    @property
    def last(self) -> int:
        return self.first + len(self.values_m_s2) - 1


class Sensor(Protocol):
    """`latency_sd_s` is the doubt about the shortest delay between a sample and its `by_ns`."""

    simulated: bool
    claimed_rate_hz: float
    range_m_s2: float
    latency_sd_s: float

    def read(self) -> list[Batch]: ...

    def close(self) -> None: ...


class _SampleTimes:
    """A line through the least delayed batch of each quarter second, over the last 20 s."""

    def __init__(self, batch: Batch, rate_hz: float) -> None:
        self.rate_hz = rate_hz
        self.scatter_s = 0.0
        self._origin = (batch.last, batch.by_ns)
        self._offset_s = 0.0
        self._promptest: dict[int, tuple[int, float]] = {}

    @property
    def measured(self) -> bool:
        return len(self._promptest) > _WARM_UP_BUCKETS

    def lateness_s(self, index: int, time_ns: int) -> float:
        return (self.index_at(time_ns) - index) / self.rate_hz

    def index_at(self, time_ns: int) -> float:
        return self._origin[0] + ((time_ns - self._origin[1]) / 1e9 - self._offset_s) * self.rate_hz

    def time_ns(self, index: int) -> int:
        since_s = (index - self._origin[0]) / self.rate_hz + self._offset_s
        return self._origin[1] + round(since_s * 1e9)

    def note(self, index: int, by_ns: int) -> None:
        point = (index - self._origin[0], (by_ns - self._origin[1]) / 1e9)
        bucket = int(point[1] / _BUCKET_S)
        if bucket not in self._promptest:
            self._fit()
        rival = self._promptest.get(bucket, point)
        self._promptest[bucket] = min(point, rival, key=lambda p: p[1] - p[0] / self.rate_hz)
        if len(self._promptest) > _BUCKETS:
            del self._promptest[min(self._promptest)]

    def _fit(self) -> None:
        if len(self._promptest) < 3:
            return
        indices, times_s = np.array(list(self._promptest.values())).T
        period_s, offset_s = np.polyfit(indices, times_s, 1)
        # Delays are one-sided: fit again without the points that a busy computer made late.
        late_s = times_s - offset_s - period_s * indices
        prompt = late_s <= np.quantile(late_s, 0.6)
        period_s, offset_s = np.polyfit(indices[prompt], times_s[prompt], 1)
        if period_s > 0:
            self.rate_hz, self._offset_s = 1 / period_s, offset_s
            self.scatter_s = float(np.std((times_s - offset_s - period_s * indices)[prompt]))


class ResampledSource(SampleSource):
    """It is silent for the two seconds that measuring the rate takes.

    Its 16 bits span the sensor's range. It bridges a loss of 1 ms, and leaves a longer one out.
    """

    ended = False

    def __init__(self, sensor: Sensor) -> None:
        self.simulated = sensor.simulated
        self.scale_m_s2 = sensor.range_m_s2 / -_COUNTS.min
        self.sensor_rate_hz = math.nan
        self.sampling_sd_s = sensor.latency_sd_s
        self._sensor = sensor
        self._times: _SampleTimes | None = None
        self._resampler: Resampler | None = None
        self._previous = Batch(0, np.empty((0, 3)), 0)
        self._stretch_first = 0
        self._holes: list[tuple[int, int]] = []  # the positions on each side of a long loss
        self._heard_at = time.monotonic()
        self._last: tuple[int, float] | None = None  # the last sample given, and its position
        self._lag_s = 0.0

    @property
    def fault(self) -> str:
        claimed_hz = self._sensor.claimed_rate_hz
        if time.monotonic() > self._heard_at + _SILENT_S:
            return "its sensor gives no samples; check its cable, or its trigger"
        if abs(self.sensor_rate_hz / claimed_hz - 1) > _RATE_TOLERANCE:
            return (
                f"its sensor runs at {float(f'{self.sensor_rate_hz:.2g}'):g} Hz, and claims "
                f"{claimed_hz:g}; check its trigger and its rate"
            )
        return ""

    def read(self) -> list[Run]:
        runs = []
        for batch in self._sensor.read():
            self._heard_at = time.monotonic()
            if self._times and self._has_restarted(self._times, batch):
                runs += self._resample()
                self._times = None
            self._accept(batch)
        return runs + self._resample()

    def _accept(self, batch: Batch) -> None:
        if self._times is None:
            if math.isnan(self.sensor_rate_hz):  # a stream keeps one scale once it has samples
                self.scale_m_s2 = self._sensor.range_m_s2 / -_COUNTS.min
            self._times, self._resampler = _SampleTimes(batch, self._sensor.claimed_rate_hz), None
        self._times.note(batch.last, batch.by_ns)
        if not self._times.measured:
            self._previous = batch
            return
        lost = batch.first - self._previous.last - 1
        if self._resampler is None or lost > _RESTARTED_BEYOND_S * self._times.rate_hz:
            self._resampler = Resampler(self._times.rate_hz, SAMPLE_RATE_HZ)
            self._stretch_first, self._last, self._holes = batch.first, None, []
        elif lost:
            # The filter runs on over a straight line, so that the neighbours are not lost too.
            ends = self._previous.values_m_s2[-1], batch.values_m_s2[0]
            self._resampler.push(np.linspace(*ends, lost + 2)[1:-1])
            if lost > max(_BRIDGED_S * self._times.rate_hz, 1):
                first = batch.first - self._stretch_first
                self._holes.append((first - lost - 1, first))
            else:
                self.interpolated += lost
        self._resampler.push(batch.values_m_s2)
        self._previous, self.sensor_rate_hz = batch, self._times.rate_hz
        doubts_s = (self._sensor.latency_sd_s, self._times.scatter_s, self._lag_s)
        self.sampling_sd_s = math.hypot(*doubts_s)

    def _has_restarted(self, times: _SampleTimes, batch: Batch) -> bool:
        lost = batch.first - self._previous.last - 1
        is_astray = abs(times.lateness_s(batch.last, batch.by_ns)) > _RESTARTED_BEYOND_S
        return lost < 0 or (lost > 0 and is_astray)

    def _resample(self) -> list[Run]:
        times, resampler = self._times, self._resampler
        if times is None or resampler is None:
            return []
        low, high = resampler.span
        step = times.rate_hz / SAMPLE_RATE_HZ
        if self._last is None:
            sample = times.time_ns(self._stretch_first + low) // SAMPLE_NS + 1
            position = times.index_at(sample * SAMPLE_NS) - self._stretch_first
        else:
            sample, position = self._last
        count = math.floor((high - position) / (step * (1 + _LARGEST_SLEW)))
        if count < 1:
            return []
        # Each new fit moves the line a little. Slewing towards it puts no step in the signal.
        behind = times.index_at(sample * SAMPLE_NS) - self._stretch_first - position
        slew = min(max(behind / times.rate_hz, -_LARGEST_SLEW), _LARGEST_SLEW)
        positions = position + step * (1 + slew) * np.arange(1, count + 1)
        self._last, self._lag_s = (sample + count, float(positions[-1])), behind / times.rate_hz
        counts = np.rint(resampler.take(positions) / self.scale_m_s2)
        held = np.clip(counts, _COUNTS.min, _COUNTS.max).astype(np.int16)
        edges = [0, *np.searchsorted(positions, np.ravel(self._holes)).tolist(), count]
        self._holes = [hole for hole in self._holes if hole[1] > positions[-1]]
        return [Run(sample + 1 + a, held[a:b]) for a, b in list(pairwise(edges))[::2] if b > a]
