"""Band-limited interpolation of a stream of samples, at any instants.

A sensor's true rate is known only by measuring it, and it drifts, so a fixed ratio will not do.
The kernel is a Kaiser-windowed sinc. It is flat up to 0.4 of the lower of the two rates, and
80 dB down from 0.5 of it, so nothing folds back. It is symmetric, so it delays nothing.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spanperch_core.arrays import Floats
from spanperch_core.errors import require_between

_PASS, _STOP = 0.4, 0.5
_ATTENUATION_DB = 85.0
_PHASES_PER_PERIOD = 8192  # of the lower rate
_POSITIONS_AT_ONCE = 512


class Resampler:
    """Positions count input samples, from 0 at the first one pushed."""

    def __init__(self, input_rate_hz: float, output_rate_hz: float) -> None:
        require_between("the sensor's rate", input_rate_hz, 10, 40 * output_rate_hz, "Hz")
        band = min(1.0, output_rate_hz / input_rate_hz)
        # Kaiser's design formulas.
        taps = (_ATTENUATION_DB - 8) / (2.285 * 2 * math.pi * (_STOP - _PASS) * band)
        beta = 0.1102 * (_ATTENUATION_DB - 8.7)
        self.reach = math.ceil(taps / 2) + 1
        fractions = np.linspace(0, 1, math.ceil(_PHASES_PER_PERIOD * band) + 1)
        offsets = np.arange(1 - self.reach, self.reach + 1) - fractions[:, None]
        window = np.i0(beta * np.sqrt(np.maximum(1 - (offsets / self.reach) ** 2, 0)))
        kernels = np.sinc((_PASS + _STOP) * band * offsets) * window
        self._kernels = (kernels / kernels.sum(axis=1, keepdims=True)).astype(np.float32)
        self._held: Floats | None = None
        self._first = 0

    @property
    def span(self) -> tuple[int, int]:
        """The lowest and highest positions that have all their neighbours."""
        held = 0 if self._held is None else len(self._held)
        return self._first + self.reach - 1, self._first + held - self.reach - 1

    def push(self, values: Floats) -> None:
        """[n, axes]."""
        values = values.astype(np.float32)
        self._held = values if self._held is None else np.concatenate([self._held, values])

    def take(self, positions: Floats) -> Floats:
        """[len(positions), axes], at rising positions within `span`. Forgets what came before."""
        assert self._held is not None
        whole = np.floor(positions).astype(np.int64)
        phases = np.rint((positions - whole) * (len(self._kernels) - 1)).astype(np.int64)
        starts = whole - self.span[0]
        windows = sliding_window_view(self._held, 2 * self.reach, axis=0)
        blocks: list[Floats] = []
        for first in range(0, len(whole), _POSITIONS_AT_ONCE):
            part = slice(first, first + _POSITIONS_AT_ONCE)
            samples: Floats = windows[starts[part]]
            kernels: Floats = self._kernels[phases[part]]
            blocks.append(np.matvec(samples, kernels))
        values: Floats = np.concatenate(blocks)
        self._held = self._held[starts[-1] :]
        self._first += int(starts[-1])
        return values
