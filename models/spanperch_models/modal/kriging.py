"""A shape's faint points, steadied by their neighbours.

A Gaussian process over the structure, with the correlation lengths that the shape makes likeliest.
A point moves only within its own error, so one that was measured well stays as it is.
"""

from itertools import product

import numpy as np

from spanperch_core.arrays import Floats

_LENGTHS = (0.02, 0.07, 0.15, 0.3, 0.6)  # as shares of the extent, along and across
_FEWEST_POINTS, _MOST_POINTS = 12, 300
_ROUGHNESS = 0.02**2  # of the mean square: gains and perches are not smooth
_NEGLIGIBLE = 0.03**2


def kriged(places: Floats, shape: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """The shape and its variances. `places` is [point, along and across], NaN where unknown."""
    power = np.mean(shape**2)
    is_worthwhile = covariance.diagonal().mean() > _NEGLIGIBLE * power
    if (
        not (_FEWEST_POINTS <= len(shape) <= _MOST_POINTS and is_worthwhile)
        or np.isnan(places).any()
    ):
        return shape, covariance.diagonal()
    along, across = (np.abs(x[:, None] - x) / (np.ptp(x) or 1) for x in places.T)

    def prior(lengths: tuple[float, float]) -> Floats:
        apart = 5**0.5 * np.hypot(along / lengths[0], across / lengths[1])
        matern = (1 + apart + apart**2 / 3) * np.exp(-apart)
        return np.asarray(power * (1.5 * matern + _ROUGHNESS * np.eye(len(shape))))

    def surprise(kernel: Floats) -> float:
        total = kernel + covariance
        return float(shape @ np.linalg.solve(total, shape) + np.linalg.slogdet(total)[1])

    kernel = min(map(prior, product(_LENGTHS, _LENGTHS)), key=surprise)
    gain = np.linalg.solve(kernel + covariance, kernel).T
    return gain @ shape, np.abs(np.vecdot(gain, covariance))
