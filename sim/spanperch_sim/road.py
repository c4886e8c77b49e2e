"""An ISO 8608 road: a random profile whose spectrum is G(n) = G(n_0) (n / n_0)^-2."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.fft import irfft, next_fast_len, rfftfreq

from spanperch_core.arrays import Floats

CLASS_A_M3 = 16e-6  # each class after A is four times rougher
_REFERENCE_CYCLES_M = 0.1
_BAND_CYCLES_M = (0.011, 25.0)
_STEP_M = 0.004
_APPROACH_M = 120.0


@dataclass(frozen=True, eq=False)
class Road:
    """Heights as a tyre feels them, every `_STEP_M` along a profile that repeats."""

    heights_m: Floats

    @classmethod
    def draw(
        cls,
        span_m: float,
        roughness_m3: float,
        footprint_m: float,
        rng: np.random.Generator,
        joint_step_m: float = 0.0,
    ) -> Self:
        """`joint_step_m` raises the deck above its approaches."""
        count = next_fast_len(int((span_m + _APPROACH_M) / _STEP_M), real=True)
        cycles = rfftfreq(count, _STEP_M)
        band = (cycles >= _BAND_CYCLES_M[0]) & (cycles <= _BAND_CYCLES_M[1])
        waves = cycles[band]
        density = roughness_m3 * (waves / _REFERENCE_CYCLES_M) ** -2
        random = np.sqrt(density * cycles[1] / 2) * np.exp(2j * np.pi * rng.random(len(waves)))
        deck = -np.expm1(-2j * np.pi * waves * span_m) / (2j * np.pi * waves) * cycles[1]
        spectrum = np.zeros(len(cycles), np.complex128)
        spectrum[band] = (random + joint_step_m * deck) * np.sinc(waves * footprint_m)
        return cls(irfft(spectrum * count, count))

    def at(self, positions_m: Floats) -> Floats:
        index, share = np.divmod(positions_m / _STEP_M, 1)
        low = self.heights_m.take(index.astype(np.intp), mode="wrap")
        high = self.heights_m.take(index.astype(np.intp) + 1, mode="wrap")
        heights: Floats = low + share * (high - low)
        return heights


SMOOTH_ROAD = Road(np.zeros(1))
