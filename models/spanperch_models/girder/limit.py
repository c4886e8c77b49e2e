"""The smallest loss of bending stiffness that a visit would have found, along the span."""

from dataclasses import replace

import numpy as np

from spanperch_core.crack import severity_pct_of
from spanperch_core.finding import AlongSpan
from spanperch_models.girder.hypothesis import Drift
from spanperch_models.girder.search import Outcome

NOT_EXAMINED = (
    "Shear cracks, and anything within about a beam depth of the supports",
    "Bearings, abutments, piers, foundations and scour",
    "Corrosion, loss of prestress and fatigue cracks that have not yet lowered the stiffness",
    "Cracks that stay closed under the test vehicle",
    "The deck, joints, parapets, drainage, and any member that carried no sensor",
)
NEEDS_A_BASELINE = "An even loss of stiffness along the whole span, which needs a baseline"
_PLACES = np.linspace(0.025, 0.975, 39)
# Standard deviations: about 4.5 to be sure of a crack, and the rest to reach that 9 times in 10.
_DETECTABLE = 6.5
_LEAST_PCT = 5.0


def detection_limit(outcome: Outcome, new_since_baseline: bool = False) -> AlongSpan:
    """It allows for the most change between visits, and for the cracks already found."""
    fitted = replace(outcome.best, drift=Drift.EVERYTHING)
    _, sds = outcome.problem.added_crack(fitted, _PLACES, old=not new_since_baseline)
    if new_since_baseline:
        sds = np.minimum(sds, outcome.problem.added_crack(fitted, _PLACES, old=True)[1])
    limits_pct = np.clip(np.ceil(severity_pct_of(_DETECTABLE * sds)), _LEAST_PCT, 100)
    positions_m = (_PLACES * outcome.problem.girder.span_m).round(3)
    return AlongSpan(tuple(positions_m.tolist()), tuple(limits_pct.tolist()))


def worst_limit_pct(limit: AlongSpan) -> float:
    """Over the middle 70% of the span."""
    return float(np.max(limit.values, where=np.abs(_PLACES - 0.5) < 0.351, initial=0))
