"""Random girders, plans and vehicles, for training and for measuring accuracy."""

import numpy as np

from spanperch_core.girder import Girder
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.location import Configuration
from spanperch_core.vehicle import Vehicle

SPANS_M = (6.0, 40.0)
SLENDERNESS = (11.0, 18.0)  # span over depth
TWO_AXLES = Vehicle((5000.0, 5000.0), (0.0, 4.0))


def draw_girder(rng: np.random.Generator) -> Girder:
    span_m = round(rng.uniform(*SPANS_M), 1)
    depth_m = span_m / rng.uniform(*SLENDERNESS)
    return Girder.rectangular(span_m, max(0.3, depth_m / 3), depth_m, rng.uniform(27e9, 38e9))


def draw_configurations(
    span_m: float, rng: np.random.Generator, most_drones: int = 4
) -> tuple[Configuration, ...]:
    """A leapfrog at a spacing from a fifth to a twentieth of the span."""
    spacing_m = span_m / (5 * 4 ** rng.random())
    return plan_leapfrog(span_m, spacing_m, int(rng.integers(2, most_drones + 1))).configurations
