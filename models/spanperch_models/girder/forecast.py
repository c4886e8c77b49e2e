"""The detection limit that a plan would give, from a rehearsal in the simulator."""

import math
from dataclasses import dataclass, replace

import numpy as np

from spanperch_core.errors import InputError
from spanperch_core.girder import Girder
from spanperch_core.girder_evidence import AlongSpan
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.plan import Plan
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_core.vehicle import Vehicle
from spanperch_models.girder.limit import detection_limit
from spanperch_models.girder.pass_checks import examine_visit
from spanperch_models.girder.search import fit_as_sound
from spanperch_models.girder.survey import survey_modes
from spanperch_models.girder.thresholds import THRESHOLDS
from spanperch_models.method import Progress
from spanperch_sim.conditions import ASBUILT, FIELD, Conditions
from spanperch_sim.inspection import simulate_inspection

_REHEARSALS = 3
_SAMPLES_A_CYCLE = 400  # of the first mode: more hold only noise, and slow a long span's rehearsal
MOST_PERCHES = 20


@dataclass(frozen=True)
class Forecast:
    """Limits on a first visit, and for new damage on a second one like it."""

    first_visit: AlongSpan
    new_damage: AlongSpan


def forecast_limits(
    girder: Girder, plan: Plan, vehicle: Vehicle, progress: Progress = lambda share: None
) -> tuple[Forecast, Forecast]:
    """For a span that behaves as drawn, and for one with shear and flexible bearings.

    A plan with over `MOST_PERCHES` is rehearsed with fewer, and will do at least as well.
    """
    configurations, points_m = plan.configurations, plan.points_m
    if (every := math.ceil(len(points_m) / MOST_PERCHES)) > 1:
        ends_m = points_m[0], points_m[-1]
        spacing_m = every * (ends_m[1] - ends_m[0]) / (len(points_m) - 1)
        drones = min(max(len(plan.batteries), 2), MOST_PERCHES)
        configurations = plan_leapfrog(
            girder.span_m, spacing_m, drones, between_m=ends_m
        ).configurations
    limits: dict[Conditions, list[list[AlongSpan]]] = {FIELD: [], ASBUILT: []}
    rate_hz = min(_SAMPLES_A_CYCLE * girder.first_frequency_hz, SAMPLE_RATE_HZ)
    rehearsals = [(FIELD, 0), *((ASBUILT, seed) for seed in range(_REHEARSALS))]
    for done, (conditions, seed) in enumerate(rehearsals):
        progress(done / len(rehearsals))
        slower = replace(conditions, rate_hz=rate_hz)
        recording = simulate_inspection(girder, (), configurations, vehicle, slower, seed)
        passages, _ = examine_visit(recording.passes, girder, vehicle)
        survey = survey_modes(passages, girder, vehicle) if passages else None
        if survey and len(survey.orders) > THRESHOLDS.least_modes:
            limits[conditions].append(
                [detection_limit(fit_as_sound([survey] * n), n > 1) for n in (1, 2)]
            )
    if not limits[ASBUILT]:
        raise InputError(
            "this vehicle would not shake the span enough to rule out a crack; use a heavier one"
        )
    return _median(limits[FIELD] or limits[ASBUILT]), _median(limits[ASBUILT])


def _median(rehearsals: list[list[AlongSpan]]) -> Forecast:
    medians = np.median([[limit.values for limit in each] for each in rehearsals], axis=0)
    return Forecast(*(AlongSpan(rehearsals[0][0].positions_m, tuple(m)) for m in medians.tolist()))
