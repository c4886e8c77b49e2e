"""The detection limit that a plan would give, from a rehearsal in the simulator."""

from collections.abc import Sequence

import numpy as np

from spanperch_core.errors import InputError
from spanperch_core.girder import Girder
from spanperch_core.girder_evidence import AlongSpan
from spanperch_core.location import Configuration
from spanperch_core.vehicle import Vehicle
from spanperch_models.girder.limit import detection_limit
from spanperch_models.girder.pass_checks import examine_visit
from spanperch_models.girder.search import search
from spanperch_models.girder.survey import survey_modes
from spanperch_models.girder.thresholds import THRESHOLDS
from spanperch_sim.conditions import ASBUILT, Conditions
from spanperch_sim.inspection import simulate_inspection

_REHEARSALS = 3


def forecast_limit(
    girder: Girder,
    configurations: Sequence[Configuration],
    vehicle: Vehicle,
    conditions: Conditions = ASBUILT,
    with_baseline: bool = False,
) -> AlongSpan:
    """For a first visit, or for new damage on a second one like it. A median of a few bridges."""
    limits = []
    for seed in range(_REHEARSALS):
        recording = simulate_inspection(girder, (), configurations, vehicle, conditions, seed)
        passages, _ = examine_visit(recording.passes, girder, vehicle)
        if (
            passages
            and len((survey := survey_modes(passages, girder, vehicle)).orders)
            > THRESHOLDS.least_modes
        ):
            limits.append(detection_limit(search([survey] * (1 + with_baseline)), with_baseline))
    if not limits:
        raise InputError(
            "this vehicle would not shake the span enough to rule out a crack; use a heavier one"
        )
    values = np.median([limit.values for limit in limits], axis=0)
    return AlongSpan(limits[0].positions_m, tuple(values.tolist()))
