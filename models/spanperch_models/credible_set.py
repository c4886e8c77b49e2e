"""Where a posterior holds most of its probability."""

import numpy as np

from spanperch_core.arrays import Floats, Integers
from spanperch_models.signals.alignment import runs


def highest_density_runs(mass: Floats, share: float = 0.9) -> Integers:
    """The fewest cells that hold this share of the mass, as half-open ranges."""
    order = np.argsort(-mass)
    inside = np.zeros(len(mass), np.bool_)
    inside[order[: np.searchsorted(mass[order].cumsum(), share * mass.sum()) + 1]] = True
    return runs(inside)
