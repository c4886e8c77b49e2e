"""The Christides-Barr crack (the girder paper's equations 1 and 2).

1 / EI(x) = (1 + c exp(-|x - x_i| / decay)) / EI_0, with c = I_0 / I_r - 1 and decay = d / 4α.
Severity is 1 - I_r / I_0. The flexibilities of several cracks add.
"""

from dataclasses import dataclass

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError, require_between

ALPHA = 1.276


@dataclass(frozen=True)
class Crack:
    """With a `length_m`, it is a zone about its location that has lost so much evenly."""

    location_m: float
    severity_pct: float
    length_m: float = 0.0

    def __post_init__(self) -> None:
        require_between("a crack's severity", self.severity_pct, 0, 99, "%")
        require_between("a zone's length", self.length_m, 0, 2000, "m")

    def require_on(self, span_m: float) -> None:
        if not 0 < self.location_m < span_m:
            raise InputError(f"the crack at {self.location_m:g} m is off the {span_m:g} m span")


def compliance_of[Amount: (float, Floats)](severity_pct: Amount) -> Amount:
    return severity_pct / (100 - severity_pct)


def severity_pct_of[Amount: (float, Floats)](compliance: Amount) -> Amount:
    return 100 * compliance / (1 + compliance)


def decay_length(depth: float) -> float:
    return depth / (4 * ALPHA)


def spread_integral(distance: Floats, decay: float | Floats) -> Floats:
    """The integral of exp(-|s| / decay) from 0 to `distance`."""
    integral: Floats = -np.sign(distance) * decay * np.expm1(-np.abs(distance) / decay)
    return integral
