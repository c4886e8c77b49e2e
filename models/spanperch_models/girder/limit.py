"""The smallest loss of bending stiffness that a visit would have found, along the span."""

from dataclasses import replace

import numpy as np

from spanperch_core.crack import severity_pct_of
from spanperch_core.girder_evidence import AlongSpan
from spanperch_models.girder.hypothesis import Drift
from spanperch_models.girder.search import SearchResult
from spanperch_models.girder.thresholds import THRESHOLDS

NOT_EXAMINED = (
    "Shear cracks, and anything within about a beam depth of the supports",
    "Bearings, abutments, piers, foundations and scour",
    "Corrosion, loss of prestress and fatigue cracks that have not yet lowered the stiffness",
    "Cracks that stay closed under the test vehicle",
    "The deck, joints, parapets, drainage, and any member that carried no sensor",
)
NEEDS_A_BASELINE = "An even loss of stiffness along the whole span, which needs a baseline"
_PLACES = np.linspace(0.025, 0.975, 39)


def detection_limit(result: SearchResult, new_since_baseline: bool = False) -> AlongSpan:
    """It allows for the most change between visits, and for the cracks already found."""
    fitted = replace(result.best, drift=Drift.EVERYTHING)
    _, sds = result.problem.added_crack(fitted, _PLACES, old=not new_since_baseline)
    if new_since_baseline:
        sds = np.minimum(sds, result.problem.added_crack(fitted, _PLACES, old=True)[1])
    limits_pct = np.clip(
        np.ceil(severity_pct_of(THRESHOLDS.detectable_sds * sds)), THRESHOLDS.least_limit_pct, 100
    )
    positions_m = (_PLACES * result.problem.girder.span_m).round(3)
    return AlongSpan(tuple(positions_m.tolist()), tuple(limits_pct.tolist()))


def worst_limit_pct(limit: AlongSpan) -> float:
    """Over the middle 70% of the span."""
    return float(np.max(limit.values, where=np.abs(_PLACES - 0.5) < 0.351, initial=0))
