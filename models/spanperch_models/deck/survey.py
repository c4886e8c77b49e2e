"""One visit's sure modes, as the deck's fit takes them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from spanperch_core.arrays import Floats, Integers
from spanperch_models.modal.results import ModalAnalysis

_MOST_MODES = 16
_MOST_PERCHES = 120  # the fit's time grows as their cube, so more are thinned evenly
_FEWEST_POINTS = 5
_SHARED_SHARE = 0.92


@dataclass(frozen=True, eq=False)
class Observation:
    """One mode. `points` index the survey's places, and `eigenvalue_sd` is a share."""

    eigenvalue: float
    eigenvalue_sd: float
    points: Integers
    shape: Floats
    covariance: Floats

    @property
    def frequency_hz(self) -> float:
        return float(self.eigenvalue**0.5 / (2 * np.pi))


@dataclass(frozen=True, eq=False)
class Survey:
    """`places` is [perch, metres along and across]."""

    places: Floats
    modes: tuple[Observation, ...]

    @classmethod
    def of(cls, analysis: ModalAnalysis) -> Self:
        where = [(each.location.along_m, each.location.across_m) for each in analysis.points]
        places = np.array(where, float).reshape(-1, 2)
        kept = np.flatnonzero(np.isfinite(places).all(axis=1))
        kept = kept[thinned(places[kept])]
        # Most of the best-known frequency's error is the hour's temperature, which all modes share.
        sds = [mode.frequency_sd_hz / mode.frequency_hz for mode in analysis.modes]
        modes, shared_sd = [], _SHARED_SHARE * min(sds, default=0)
        for mode, sd in zip(analysis.modes[:_MOST_MODES], sds, strict=False):
            points: Integers = np.flatnonzero(np.isfinite(mode.shape))
            shape, covariance = mode.shape[points], np.diag(mode.shape_sd[points] ** 2)
            if measured := mode.measurement:
                points, shape, covariance = measured.points, measured.shape, measured.covariance
            used = np.isin(points, kept)
            if used.sum() >= _FEWEST_POINTS:
                modes.append(
                    Observation(
                        (2 * np.pi * mode.frequency_hz) ** 2,
                        2 * (sd**2 - shared_sd**2) ** 0.5,
                        np.searchsorted(kept, points[used]),
                        shape[used],
                        covariance[np.ix_(used, used)],
                    )
                )
        return cls(places[kept], tuple(modes))

    def mirrored(self, width_m: float) -> Self:
        """As if its offsets had been counted from the other edge."""
        return replace(self, places=self.places * (1, -1) + (0, width_m))


def thinned(places: Floats) -> Integers:
    """The indices of as many as the fit takes, spread evenly along each line."""
    steps = np.linspace(0, len(places) - 1, min(len(places), _MOST_PERCHES)).round().astype(int)
    return np.sort(np.lexsort(places.T)[steps])
