"""Whittle fits of Lorentzians and a smooth floor to the spectrum around a peak."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from spanperch_core.arrays import Complexes, Floats
from spanperch_models.modal.segments import OctaveBand

_CELLS = 48
_REACH_WIDTHS = 12
_MIN_REACH_BINS = 32
_ITERATIONS = 25
_RAMP = np.linspace(0, 1, _CELLS)
FLOORS = np.array([(1 - _RAMP) ** 4, (1 - _RAMP) ** 1.5, np.ones(_CELLS), _RAMP**1.5, _RAMP**4])


@dataclass(frozen=True, eq=False)
class LocalSpectrum:
    """The power along one shape around a frequency, in cells of `counts` bins each."""

    power: Floats
    counts: Floats
    edges_hz: Floats
    duration_s: float

    @classmethod
    def of(cls, band: OctaveBand, shape: Complexes, centre_hz: float, half_width_hz: float) -> Self:
        centre = (centre_hz - band.low_hz) * band.duration_s
        reach = max(_MIN_REACH_BINS, _REACH_WIDTHS * half_width_hz * band.duration_s)
        high = min(band.spectrum.shape[1], centre + reach + 1)
        low = max(0.0, min(centre - reach, high - _MIN_REACH_BINS))
        edges = (low + (high - low) * np.arange(_CELLS + 1) / _CELLS).astype(int)
        bins = np.abs(band.along(shape, slice(edges[0], edges[-1]))) ** 2
        sums = np.cumulative_sum(bins, dtype=float, include_initial=True)[edges - edges[0]]
        counts = (edges[1:] - edges[:-1]).astype(float)
        power = (sums[1:] - sums[:-1]) / np.maximum(counts, 1)
        typical = float(np.sort(bins)[len(bins) // 2] + 1e-12 * bins.max()) + 1e-300
        edges_hz = band.low_hz + (edges - 0.5) / band.duration_s
        return cls(power / typical, counts * band.steady_share, edges_hz, band.duration_s)

    def lorentzians(self, centres_hz: Floats, half_widths_hz: Floats) -> Floats:
        """[peak, form, cell]. The excitation's slope is unknown, so a peak may lean either way.

        Its skirts may also be cut short, by a filter or by modes that one force drives together.
        """
        centre_hz = centres_hz[:, None]
        width_hz = apparent_width_hz(half_widths_hz, self.duration_s)[:, None]
        area = np.diff(np.arctan((self.edges_hz - centre_hz) / width_hz)) * width_hz
        ratio = (self.edges_hz[1:] + self.edges_hz[:-1]) / 2 / centre_hz
        displacement = area / np.maximum(np.diff(self.edges_hz), 1e-300) * (2 / (1 + ratio)) ** 2
        return np.stack([displacement, displacement * ratio**4, displacement**2], axis=1)


def apparent_width_hz(half_widths_hz: Floats, duration_s: float) -> Floats:
    """No peak looks narrower than the record's length allows."""
    return np.hypot(half_widths_hz, 0.25 / duration_s)


def fit_lorentzians(
    power: Floats, counts: Floats, lorentzians: Floats
) -> tuple[Floats, Floats, Floats]:
    """Many non-negative fits at once, of `lorentzians` [fit, peak, form, cell] and the floors.

    Gives each peak's part of the model [fit, peak, cell], the whole model, and its log-likelihood.
    """
    fits, count, forms = lorentzians.shape[:3]
    floors = np.broadcast_to(FLOORS, (fits, *FLOORS.shape))
    bases = np.concatenate([lorentzians.reshape(fits, -1, _CELLS), floors], axis=1)
    weighted = bases * counts[:, None]
    amounts = (weighted @ power[..., None])[..., 0] / ((weighted * bases).sum(axis=2) + 1e-12)
    amounts = np.minimum(amounts, power.max(axis=1, keepdims=True)) / 4
    amounts[:, forms * count :] = 0.2
    pulled = weighted * power[:, None]
    for _ in range(_ITERATIONS):
        inverse = 1 / (np.vecmat(amounts, bases) + 1e-12)
        amounts *= np.matvec(pulled, inverse**2) / (np.matvec(weighted, inverse) + 1e-300)
    model = (amounts[:, None] @ bases)[:, 0] + 1e-12
    parts = (amounts[:, : forms * count].reshape(fits, count, forms, 1) * lorentzians).sum(axis=2)
    return parts, model, -(counts * (np.log(model) + power / model)).sum(axis=1)
