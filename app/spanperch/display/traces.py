"""A feed's recent past, reduced to what a screen can show: envelopes and a spectrum."""

import math
import time
from collections import deque
from functools import lru_cache

import numpy as np

from spanperch.display.replay import ReplayFeed
from spanperch.display.tla_map import entry_s
from spanperch.station.feed import Chunk, Feed
from spanperch_core.arrays import Floats
from spanperch_core.recording import Channel, Pass
from spanperch_core.tla import DEFAULT_CUTOFF_HZ, LiveTla

_MOST_LAG_S = 0.3
_SPECTRUM_BANDS = 240
_MAX_SPECTRUM_SAMPLES = 1 << 15
_taper = lru_cache(maxsize=4)(np.hanning)


class Envelope:
    """The least and greatest value in each bin of samples, so that no spike is lost."""

    def __init__(self, start_s: float, rate_hz: float, window_s: float, bins: int) -> None:
        self._bin_samples = max(1, math.ceil(window_s * rate_hz / bins))
        self._bin_s = self._bin_samples / rate_hz
        self._kept = 2 * (math.ceil((window_s + _MOST_LAG_S) / self._bin_s) + 1)
        self._start_s = start_s
        self._finished = 0
        self._pending: Floats = np.empty(0)
        self.values: Floats = np.empty(0)

    def push(self, values: Floats) -> None:
        joined = np.concatenate([self._pending, values])
        count = len(joined) // self._bin_samples
        self._pending = joined[count * self._bin_samples :]
        if count:
            bins = joined[: count * self._bin_samples].reshape(count, -1)
            low, high = bins.min(axis=1), bins.max(axis=1)
            # Keeping the extremes in the order they came draws a slope as a line, not a saw.
            rising = bins[:, 0] <= bins[:, -1]
            pairs = np.where(rising, (low, high), (high, low)).T.ravel()
            self.values = np.concatenate([self.values, pairs])[-self._kept :]
            self._finished += count

    def times_s(self) -> Floats:
        steps = np.arange(2 * self._finished - len(self.values), 2 * self._finished)
        return self._start_s + (steps // 2 if self._bin_samples == 1 else steps / 2) * self._bin_s


class Trace:
    """One sensor since its last restart."""

    def __init__(self, first: Chunk, window_s: float, bins: int, cutoff_hz: float | None) -> None:
        self.rate_hz = rate_hz = first.rate_hz
        self.location = first.location
        self.end_s = first.start_s
        self.acceleration = Envelope(first.start_s, rate_hz, window_s, bins)
        self.tla = Envelope(first.start_s + 1 / rate_hz, rate_hz, window_s, bins)
        self._filter = LiveTla(rate_hz, cutoff_hz)
        self._wanted = math.ceil(1.1 * window_s * rate_hz)
        self._held = 0
        self.recent: deque[Chunk] = deque()

    def push(self, chunk: Chunk) -> None:
        if not len(samples := chunk.acceleration_m_s2):
            return
        self.acceleration.push(samples)
        self.tla.push(self._filter.push(samples))
        self.end_s = chunk.end_s
        self.recent.append(chunk)
        self._held += len(samples)
        while self._held - len(self.recent[0].acceleration_m_s2) >= self._wanted:
            self._held -= len(self.recent.popleft().acceleration_m_s2)

    def history(self) -> Chunk:
        """All that is kept, as one chunk."""
        samples = np.concatenate([np.empty(0), *(c.acceleration_m_s2 for c in self.recent)])
        return Chunk("", self.end_s - len(samples) / self.rate_hz, self.rate_hz, samples)

    def spectrum(self, low_hz: float, high_hz: float) -> tuple[Floats, Floats]:
        """Frequencies, and the greatest amplitude (m/s²) in each band of a logarithmic axis."""
        samples = self.history().acceleration_m_s2[-min(self._wanted, _MAX_SPECTRUM_SAMPLES) :]
        samples[np.isnan(samples)] = 0
        if len(samples) < 16:
            return np.empty(0), np.empty(0)
        taper = _taper(len(samples))
        size = 1 << (len(samples) - 1).bit_length()
        amplitude = 2 * np.abs(np.fft.rfft((samples - samples.mean()) * taper, size)) / taper.sum()
        bins = np.unique(np.geomspace(low_hz, high_hz, _SPECTRUM_BANDS) * size // self.rate_hz)
        edges = bins[(bins > 0) & (bins < len(amplitude))].astype(int)
        centres_hz = (edges[:-1] + edges[1:] - 1) / 2 * self.rate_hz / size
        return centres_hz, np.maximum.reduceat(amplitude, edges)[:-1]


class LiveTraces:
    """Every sensor of a feed. `cutoff_hz` is the TLA's band limit, or None for the exact form."""

    def __init__(self, feed: Feed, window_s: float = 5.0) -> None:
        self.feed = feed
        self.window_s = window_s
        self.cutoff_hz: float | None = DEFAULT_CUTOFF_HZ
        self.sensors: tuple[str, ...] = ()
        self.now_s = 0.0
        self._glided_at = time.monotonic()
        self.by_sensor: dict[str, Trace] = {}

    @property
    def end_s(self) -> float:
        return max((trace.end_s for trace in self.by_sensor.values()), default=0.0)

    def pull(self) -> bool:
        """Take what is new. False if there is nothing to redraw."""
        chunks = self.feed.read()
        before, self.sensors = self.sensors, self.feed.sensors()
        if isinstance(self.feed, ReplayFeed):
            self.window_s = self.feed.window_s
        for chunk in chunks:
            if chunk.restart or chunk.sensor not in self.by_sensor:
                self.by_sensor[chunk.sensor] = self._start(chunk)
            self.by_sensor[chunk.sensor].push(chunk)
        for gone in self.by_sensor.keys() - set(self.sensors):
            del self.by_sensor[gone]
        return bool(chunks) or before != self.sensors

    def glide(self) -> None:
        """Live samples come in bursts. `now_s` runs evenly, just behind them."""
        earlier_at, self._glided_at = self._glided_at, time.monotonic()
        earlier_s, end_s = self.now_s, self.end_s
        pace = 0.5 + (end_s - earlier_s) / _MOST_LAG_S
        paced_s = earlier_s + (self._glided_at - earlier_at) * pace
        self.now_s = min(max(paced_s, end_s - _MOST_LAG_S), end_s)

    def entry_s(self, after_s: float) -> float | None:
        """When a vehicle came onto the deck, if one has since then."""
        channels = []
        for sensor, trace in self.by_sensor.items():
            kept = trace.history()
            gaps = np.flatnonzero(np.isnan(kept.acceleration_m_s2))
            last_gap = int(gaps.max(initial=-1))
            first = max(round((after_s - kept.start_s) * kept.rate_hz), last_gap + 1)
            start_s = kept.start_s + first / kept.rate_hz
            channels.append(Channel(sensor, kept.acceleration_m_s2[first:], kept.rate_hz, start_s))
        found_s = entry_s(Pass("", tuple(channels)))
        return None if found_s is None else found_s + min(each.start_s for each in channels)

    def set_cutoff(self, cutoff_hz: float | None) -> None:
        self.cutoff_hz = cutoff_hz
        for sensor, old in self.by_sensor.items():
            history = old.history()
            new = self.by_sensor[sensor] = self._start(history)
            new.location = old.location
            new.push(history)

    def _start(self, first: Chunk) -> Trace:
        bins = 600 if len(self.sensors) <= 8 else 300
        return Trace(first, self.window_s, bins, self.cutoff_hz)
