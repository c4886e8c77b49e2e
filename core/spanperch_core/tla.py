"""Temporal Laplacian of acceleration: (a[t-1] - 2 a[t] + a[t+1]) / dt², in m/s⁴.

The exact form is the girder paper's equation 3. It multiplies noise by the square of its
frequency, so on a real sensor it shows noise alone; the band-limited form low-passes first.
"""

from functools import lru_cache

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.errors import require_between

DEFAULT_CUTOFF_HZ = 150.0
_FILTER_ORDER = 6


class LiveTla:
    """TLA of one channel, fed in chunks of any size. `cutoff_hz=None` is exact.

    The k-th value returned, over all chunks, belongs to sample k + 1. NaN marks a gap.
    """

    def __init__(self, rate_hz: float, cutoff_hz: float | None = None) -> None:
        self._rate_hz = rate_hz
        self._tail: Floats = np.empty(0)
        self._low_pass = None if cutoff_hz is None else _LowPass(rate_hz, cutoff_hz)

    def push(self, acceleration_m_s2: Floats) -> Floats:
        if self._low_pass:
            acceleration_m_s2 = self._low_pass.push(acceleration_m_s2)
        joined = np.concatenate([self._tail, acceleration_m_s2])
        self._tail = joined[-2:]
        second: Floats = joined[:-2] - 2 * joined[1:-1] + joined[2:]
        return second * self._rate_hz**2


class _LowPass:
    """A causal Butterworth filter that starts at rest and holds its input through gaps."""

    def __init__(self, rate_hz: float, cutoff_hz: float) -> None:
        require_between("the TLA cutoff", cutoff_hz, rate_hz * 1e-5, np.inf, "Hz")
        self._sections = _butterworth(rate_hz, min(cutoff_hz, 0.4 * rate_hz))
        self._state = np.zeros((len(self._sections), 2))
        self._origin = np.nan
        self._held = 0.0

    def push(self, values: Floats) -> Floats:
        from scipy.signal import sosfilt

        present = ~np.isnan(values)
        if np.isnan(self._origin):
            if not present.any():
                return values
            self._origin = values[present][0]
        if not len(values):
            return values
        known = np.concatenate([[self._held], values[present] - self._origin])
        self._held = known[-1]
        filtered, self._state = sosfilt(self._sections, known[present.cumsum()], zi=self._state)
        return np.where(present, np.asarray(filtered, np.float64), np.nan)


@lru_cache
def _butterworth(rate_hz: float, cutoff_hz: float) -> Floats:
    """Designing it takes longer than filtering ten seconds."""
    from scipy.signal import butter

    sections: Floats = butter(_FILTER_ORDER, cutoff_hz, fs=rate_hz, output="sos")
    return sections


def tla(acceleration_m_s2: Floats, rate_hz: float, cutoff_hz: float | None = None) -> Floats:
    """TLA at samples 1 to n - 2 of a whole record."""
    return LiveTla(rate_hz, cutoff_hz).push(acceleration_m_s2)
