"""A triaxial MEMS accelerometer, from true vertical acceleration to counts."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spanperch_core.arrays import Floats
from spanperch_core.recording import SAMPLE_RATE_HZ, Channel
from spanperch_core.structure import GRAVITY_M_S2

_COUNTS = np.iinfo(np.int16)


@dataclass(frozen=True)
class SensorGrade:
    """A data sheet; the defaults follow the IIS3DWB's. `_sd` fields are standard deviations."""

    noise_ug_rt_hz: float = 75.0
    range_g: float = 4.0
    bandwidth_hz: float = 1800.0
    bias_sd_g: float = 0.02
    gain_sd: float = 0.01
    tilt_sd_deg: float = 3.0
    clock_sd_s: float = 1e-4
    clock_drift_sd: float = 2e-6
    drift_ug_rt_s: float = 0.0  # a random walk of the bias, which only a load test feels

    @property
    def scale_m_s2(self) -> float:
        return self.range_g * GRAVITY_M_S2 / -_COUNTS.min


DRIFTING = SensorGrade(drift_ug_rt_s=30.0)


@dataclass(frozen=True, eq=False)
class Accelerometer:
    """One device on one perch. `up` is the vertical, in sensor axes."""

    grade: SensorGrade
    gains: Floats
    bias_m_s2: Floats
    up: Floats
    clock_offset_s: float = 0.0
    clock_drift: float = 0.0

    @classmethod
    def draw(cls, grade: SensorGrade, rng: np.random.Generator) -> Self:
        gains = rng.normal(1, grade.gain_sd, 3)
        bias_m_s2 = rng.normal(0, grade.bias_sd_g * GRAVITY_M_S2, 3)
        return cls(grade, gains, bias_m_s2, np.array([0.0, 0.0, 1.0])).perched_again(rng)

    def perched_again(self, rng: np.random.Generator) -> Self:
        """The same device, with a new tilt and a new clock error."""
        lean = np.append(np.tan(np.radians(rng.normal(0, self.grade.tilt_sd_deg, 2))), 1)
        return replace(
            self,
            up=lean / np.linalg.norm(lean),
            clock_offset_s=rng.normal(0, self.grade.clock_sd_s),
            clock_drift=rng.normal(0, self.grade.clock_drift_sd),
        )

    def measure(
        self, vertical_m_s2: Floats, rng: np.random.Generator, rate_hz: float = SAMPLE_RATE_HZ
    ) -> NDArray[np.int16]:
        """[n, 3] counts, with gravity; times `grade.scale_m_s2` they are m/s²."""
        from scipy.ndimage import map_coordinates
        from scipy.signal import lfilter

        count = len(vertical_m_s2)
        instants = np.arange(count) * (1 + self.clock_drift) + self.clock_offset_s * rate_hz
        sampled = map_coordinates(vertical_m_s2, [instants], mode="nearest")
        noise_sd = self.grade.noise_ug_rt_hz * 1e-6 * GRAVITY_M_S2 * np.sqrt(rate_hz / 2)
        sensitivity = (self.gains * self.up)[:, None]
        moving = sensitivity * sampled + noise_sd * rng.standard_normal((3, count))
        if step_m_s2 := self.grade.drift_ug_rt_s * 1e-6 * GRAVITY_M_S2 / np.sqrt(rate_hz):
            moving += np.cumsum(rng.normal(0, step_m_s2, moving.shape), axis=1)
        if self.grade.bandwidth_hz < rate_hz / 2:
            moving = lfilter(*_low_pass(self.grade.bandwidth_hz, rate_hz), moving)
        reading = moving + sensitivity * GRAVITY_M_S2 + self.bias_m_s2[:, None]
        counts = np.clip(np.rint(reading / self.grade.scale_m_s2), _COUNTS.min, _COUNTS.max)
        return np.ascontiguousarray(counts.T, np.int16)


class DroneSensors:
    """Each drone keeps its device through a visit. With no `grade`, they read the truth."""

    def __init__(self, grade: SensorGrade | None, rng: np.random.Generator) -> None:
        self._grade, self._rng = grade, rng
        self._devices: dict[int, Accelerometer] = {}

    def perch(self, drone: int) -> None:
        if drone in self._devices:
            self._devices[drone] = self._devices[drone].perched_again(self._rng)
        elif self._grade:
            self._devices[drone] = Accelerometer.draw(self._grade, self._rng)

    def channel(self, drone: int, vertical_m_s2: Floats, rate_hz: float, start_s: float) -> Channel:
        if not self._grade:
            return Channel(str(drone), vertical_m_s2.astype(np.float32), rate_hz, start_s)
        counts = self._devices[drone].measure(vertical_m_s2, self._rng, rate_hz)
        return Channel(str(drone), counts, rate_hz, start_s, self._grade.scale_m_s2)


@lru_cache
def _low_pass(bandwidth_hz: float, rate_hz: float) -> tuple[Floats, Floats]:
    from scipy.signal import butter

    numerator, denominator = butter(2, bandwidth_hz, fs=rate_hz)
    return numerator, denominator
