"""A simulated sensor for trying an installation on the bench: gravity, a tone and noise."""

import time

import numpy as np

from spanperch_core.structure import GRAVITY_M_S2
from spanperch_firmware_bridge.sensors.resampled import Batch

TONE_HZ = 14.0
TONE_M_S2 = 0.2
_NOISE_M_S2 = 0.085  # 75 µg/√Hz at this rate


class ToneSensor:
    simulated = True
    claimed_rate_hz = 26_667.0
    range_m_s2 = 4 * GRAVITY_M_S2
    latency_sd_s = 0.0

    def __init__(self) -> None:
        self._started_ns = time.monotonic_ns()
        self._next = 0
        self._rng = np.random.default_rng()

    def read(self) -> list[Batch]:
        first = self._next
        self._next = int((time.monotonic_ns() - self._started_ns) / 1e9 * self.claimed_rate_hz)
        if self._next == first:
            return []
        times_s = np.arange(first, self._next) / self.claimed_rate_hz
        values_m_s2 = self._rng.normal(0, _NOISE_M_S2, (len(times_s), 3))
        values_m_s2[:, 2] += GRAVITY_M_S2 + TONE_M_S2 * np.sin(2 * np.pi * TONE_HZ * times_s)
        return [Batch(first, values_m_s2, self._started_ns + round(times_s[-1] * 1e9))]

    def close(self) -> None:
        pass
