"""A recording played back as a feed, so that it reaches the views as live samples do."""

import math
import mmap
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from spanperch.station.feed import Chunk
from spanperch_core.arrays import Floats
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.vertical import measured_direction, resting_level

MAX_SHOWN_CHANNELS = 32
_MAX_WINDOW_SAMPLES = 2_000_000  # over all channels: what one seek may read
_MIN_WINDOW_S = 0.02
_FIRST_WINDOW_S = 10.0


class _Track:
    """One channel being played. Its resting level is found once, not for each chunk."""

    def __init__(self, channel: Channel, origin_s: float) -> None:
        self.channel = channel
        self._start_s = channel.start_s - origin_s
        resting = resting_level(channel)
        self._weights: Floats = np.ones(1)
        if channel.samples.ndim == 2:
            self._weights = measured_direction(channel, resting)
        self._level = float(np.atleast_1d(resting) @ self._weights)
        self.forget_pages()

    def chunk(self, from_s: float, to_s: float, restart: bool) -> Chunk:
        channel = self.channel
        first, stop = self._index(from_s), self._index(to_s)
        samples = channel.samples[first:stop].reshape(stop - first, len(self._weights))
        along = samples @ (self._weights * channel.scale_m_s2) - self._level
        if len(channel.gaps):
            along[channel.is_filler(first, stop)] = np.nan
        start_s = self._start_s + first / channel.rate_hz
        return Chunk(channel.name, start_s, channel.rate_hz, along, restart, channel.location)

    def forget_pages(self) -> None:
        """Without this, scrubbing through a mapped file would leave all of it resident."""
        owner: Any = self.channel.samples
        while isinstance(owner, np.ndarray):
            owner = owner.base
        if isinstance(owner, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            owner.madvise(mmap.MADV_DONTNEED)

    def _index(self, time_s: float) -> int:
        index = round((time_s - self._start_s) * self.channel.rate_hz)
        return min(max(index, 0), len(self.channel.samples))


class ReplayFeed:
    """Times count from the start of the pass. `window_s` is the history sent after a seek."""

    def __init__(self, recording: Recording, clock: Callable[[], float] = time.monotonic) -> None:
        self.recording = recording
        self.playing = False
        self.speed = 1.0
        self._clock = clock
        self.select_pass(0)

    @property
    def simulated(self) -> bool:
        return self.recording.simulated

    @property
    def current(self) -> Pass:
        return self.recording.passes[self.pass_index]

    def sensors(self) -> tuple[str, ...]:
        return tuple(track.channel.name for track in self._tracks)

    def select_pass(self, index: int, first_channel: int = 0) -> None:
        """While paused, this shows the pass's first window; while playing, it starts the pass."""
        self.pass_index = index
        channels = self.current.channels
        origin_s = min((channel.start_s for channel in channels), default=0.0)
        self.duration_s = max((channel.end_s - origin_s for channel in channels), default=0.0)
        shown = channels[first_channel : first_channel + MAX_SHOWN_CHANNELS]
        self._tracks = [_Track(channel, origin_s) for channel in shown]
        self.time_s = 0.0
        self.zoom(self.duration_s if self.duration_s < 2 * _FIRST_WINDOW_S else _FIRST_WINDOW_S)
        self.seek(0.0 if self.playing else self.window_s)

    def zoom(self, window_s: float) -> None:
        rate_hz = sum(track.channel.rate_hz for track in self._tracks) or 1.0
        widest_s = min(self.duration_s, _MAX_WINDOW_SAMPLES / rate_hz)
        self.window_s = max(min(window_s, widest_s), _MIN_WINDOW_S)
        self.seek(self.time_s)

    def seek(self, time_s: float) -> None:
        self.time_s = min(max(time_s, 0.0), self.duration_s)
        self._sent_s = -math.inf
        self._anchor()

    def play(self) -> None:
        if self.time_s >= self.duration_s:
            self.seek(0.0)
        self.playing = True
        self._anchor()

    def pause(self) -> None:
        self.playing = False

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._anchor()

    def read(self) -> list[Chunk]:
        if self.playing:
            self._advance()
        if self.time_s == self._sent_s:
            return []
        restart = self.time_s - self._sent_s > self.window_s
        # A little more than the window, so that the TLA filter has settled where it is seen.
        from_s = self.time_s - 1.1 * self.window_s - 0.05 if restart else self._sent_s
        chunks = [track.chunk(from_s, self.time_s, restart) for track in self._tracks]
        if restart or self.time_s // _FIRST_WINDOW_S != self._sent_s // _FIRST_WINDOW_S:
            for track in self._tracks:
                track.forget_pages()
        self._sent_s = self.time_s
        return chunks

    def _anchor(self) -> None:
        """Playing is paced from here, so that late frames do not add up to a drift."""
        self._anchored = (self._clock(), self.time_s)

    def _advance(self) -> None:
        if self.time_s < self.duration_s:
            clock_s, time_s = self._anchored
            self.time_s = min(time_s + (self._clock() - clock_s) * self.speed, self.duration_s)
        elif self.pass_index + 1 < len(self.recording.passes):
            zoomed_s = self.window_s if self.window_s < self.duration_s else None
            self.select_pass(self.pass_index + 1)
            if zoomed_s:
                self.zoom(zoomed_s)
        else:
            self.pause()
