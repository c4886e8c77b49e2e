"""When the vehicle was on the span.

In its band a free mode obeys z[k+1] = a z[k]. Whatever departs from that is the vehicle's doing.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from spanperch_core.arrays import Complexes, Floats
from spanperch_models.signals.traces import Band, Traces

_WINDOW = 7  # band samples in which to look for a free decay


def strongest_frequency(traces: Traces, low_hz: float, high_hz: float) -> float | None:
    """Each channel has one vote, so that a faulty one cannot choose. None if too short."""
    searched = (traces.frequencies_hz > low_hz) & (traces.frequencies_hz < high_hz)
    if traces.duration_s * low_hz < 5 or not searched.any():
        return None
    power = np.abs(traces.spectra[:, searched]) ** 2
    votes = (power / (power.sum(axis=1, keepdims=True) + 1e-300)).sum(axis=0)
    return float(traces.frequencies_hz[searched][votes.argmax()])


@dataclass(frozen=True, eq=False)
class Forcing:
    """How hard a mode is pushed between band samples, as a multiple of a quiet step's noise."""

    band: Band
    levels: Floats

    @classmethod
    def of(cls, band: Band) -> Self:
        usable = ~(band.spoilt[1:] | band.spoilt[:-1])
        if usable.sum() < 1.5 * _WINDOW:
            return cls(band, np.zeros(len(usable)))
        before, after = band.values[:, :-1] * usable, band.values[:, 1:] * usable
        ratio, quiet = _freest_decay(before, after)
        departures = (np.abs(after - ratio * before) ** 2).sum(axis=0)
        return cls(band, departures / max(quiet, np.quantile(departures[usable], 0.25), 1e-300))

    @property
    def clarity(self) -> float:
        return float(self.levels.max(initial=0))

    @property
    def is_clear(self) -> bool:
        return self.clarity > 300

    def interval_s(self, crossing_s: float | None) -> tuple[float, ...]:
        """From just before the first push to just after the last; empty if nothing pushed.

        A light vehicle on a heavy span shows only in the mean over a whole `crossing_s`.
        """
        steps = np.flatnonzero(self.levels > max(12, 0.002 * self.clarity))
        if crossing_s:
            if self.clarity == 0:
                return ()
            length = int(np.clip(round(crossing_s / self.band.step_s), 1, len(self.levels)))
            means = np.convolve(self.levels, np.ones(length) / length, "valid")
            if means.max() < 3.5:
                return ()
            steps = np.append(steps, [max(means.argmax() - 3, 0), means.argmax() + length - 1])
        return self.band.times_s[steps.min()], self.band.times_s[steps.max() + 1]


def _freest_decay(before: Complexes, after: Complexes) -> tuple[complex, float]:
    """The ratio a, and the mean square departure from it, where the record is nearest to free."""

    def windowed(products: Complexes) -> Complexes:
        return np.convolve(products.sum(axis=0), np.ones(_WINDOW), "valid")

    energy = windowed(before * before.conj()).real + 1e-300
    ratios = windowed(after * before.conj()) / energy
    departure = np.maximum(windowed(after * after.conj()).real - np.abs(ratios) ** 2 * energy, 0)
    # The band's own skirts leak a little, which must not pass for a perfect decay in silence.
    share = (departure + 1e-7 * energy.max()) / energy
    best = (share + 10 * ((np.abs(ratios) < 0.4) | (np.abs(ratios) > 1.02))).argmin()
    return ratios[best], departure[best] / _WINDOW
