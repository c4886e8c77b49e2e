"""A `SampleSource` that plays the channels it is handed, and is silent between them."""

import time
from collections import deque

import numpy as np

from spanperch_core.recording import SAMPLE_RATE_HZ, Channel
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_firmware_bridge.sources import Counts, Run, SampleSource
from spanperch_firmware_bridge.wire import BLOCK_SAMPLES

_IDEAL_SCALE_M_S2 = 2 * GRAVITY_M_S2 / 32768


class ScriptedSensor(SampleSource):
    """`like` is any of its channels. One with no sensor behind it is rounded to 16 bits at ±2 g."""

    simulated = True
    ended = False
    sensor_rate_hz = SAMPLE_RATE_HZ
    sampling_sd_s = 0.0

    def __init__(self, like: Channel, speed: float) -> None:
        self.scale_m_s2 = like.scale_m_s2 if like.samples.ndim == 2 else _IDEAL_SCALE_M_S2
        self.next_sample = 0
        self._speed = speed
        self._playing: deque[tuple[float, Run]] = deque()
        self._given = 0

    def play(self, first: int, channel: Channel) -> None:
        counts: Counts = channel.samples
        if counts.ndim == 1:
            counts = np.zeros((len(counts), 3), np.int16)
            upwards = (channel.samples * channel.scale_m_s2 + GRAVITY_M_S2) / self.scale_m_s2
            counts[:, 2] = np.clip(np.rint(upwards), -32768, 32767)
        # The agent sends whole blocks. What fills the last one lies outside the pass.
        counts = np.pad(counts, ((0, -len(counts) % BLOCK_SAMPLES), (0, 0)), "edge")
        self.next_sample = first + len(counts)
        self._playing.append((time.monotonic(), Run(first, counts)))

    def read(self) -> list[Run]:
        if not self._playing:
            return []
        began_at, (first, counts) = self._playing[0]
        due = round((time.monotonic() - began_at) * self._speed * SAMPLE_RATE_HZ)
        run = Run(first + self._given, counts[self._given : due])
        self._given = due
        if due >= len(counts):
            self._playing.popleft()
            self._given = 0
        return [run]
