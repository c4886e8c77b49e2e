"""The girder paper's measures, and the values that it gives for them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

TOLERANCE_M = 0.5
Spread = tuple[float, float]  # the mean over seeds, and its standard deviation

# Tables 2 and 3, by spacing. R² and MAE are only drawn there, but for what its text says of R².
PUBLISHED: dict[str, dict[float, dict[str, Spread]]] = {
    "location": {
        spacing_m: dict(zip(("p90", "p95", "within_pct", "field_case"), row, strict=True))
        for spacing_m, *row in (
            (2.0, (2.00, 0.43), (2.22, 0.49), (75.0, 14.4), (5.046, 0.130)),
            (1.0, (1.64, 0.22), (1.98, 0.08), (77.8, 4.8), (5.092, 0.054)),
            (0.5, (1.93, 0.08), (2.21, 0.13), (69.4, 12.7), (4.983, 0.163)),
            (0.3, (1.96, 0.25), (2.15, 0.25), (75.0, 8.3), (5.037, 0.061)),
            (0.1, (1.84, 0.09), (2.16, 0.15), (80.5, 4.8), (5.233, 0.138)),
        )
    },
    "severity": {
        2.0: {"field_case": (14.40, 0.69)},
        1.0: {"field_case": (14.02, 0.39)},
        0.5: {"field_case": (14.57, 0.27)},
        0.3: {"field_case": (13.58, 0.64)},
        0.1: {"field_case": (14.00, 0.97)},
    },
}
PUBLISHED_R2 = {"location": "0.83 to 0.88", "severity": "0.98 on average"}


@dataclass(frozen=True)
class Scores:
    """Of the cases that were answered, but for `within_pct`, where no answer is a miss."""

    answered: int
    r2: float
    mae: float
    p90: float
    p95: float
    within_pct: float
    field_case: float


def score(truths: Sequence[float], estimates: Sequence[float], field_case: float) -> Scores:
    """An estimate of NaN is no answer."""
    answered = np.isfinite(estimates)
    if not answered.any():
        return Scores(0, math.nan, math.nan, math.nan, math.nan, 0.0, field_case)
    true = np.array(truths)[answered]
    errors = np.abs(np.array(estimates)[answered] - true)
    p90, p95 = np.percentile(errors, (90, 95)).tolist()
    return Scores(
        len(errors),
        float(1 - np.mean(errors**2) / true.var()) if true.var() else math.nan,
        float(errors.mean()),
        p90,
        p95,
        100 * int((errors <= TOLERANCE_M).sum()) / len(truths),
        field_case,
    )
