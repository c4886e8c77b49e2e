"""Fit the surveys, set aside a perch or a mode that plainly disagrees, and doubt a poor fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from spanperch_core.crack import compliance_of
from spanperch_core.finding import NetworkEstimate, PassFault
from spanperch_models.channel_checks import fault
from spanperch_models.girder.hypothesis import FIRST_CRACK
from spanperch_models.girder.search import Outcome, search
from spanperch_models.girder.survey import Survey

LEAST_MODES = 2
# With fewer modes, a faulty perch cannot be told from a deck that is outside the model.
_AMPLE_MODES = 4
_MOST_SET_ASIDE = 3
_WORST_MISFIT = 2.5
_WORST_SCORE = 4.5  # standard deviations


@dataclass(frozen=True, eq=False)
class Scrutiny:
    """With any `doubts`, the fit supports no verdict."""

    outcome: Outcome
    faults: list[PassFault]
    doubts: list[str]


def scrutinise(surveys: Sequence[Survey], estimate: NetworkEstimate) -> Scrutiny:
    """The search starts from the networks' `estimate`."""
    place = estimate.location_m / surveys[0].girder.span_m
    guess = place, compliance_of(max(estimate.severity_pct, 5.0))
    surveys, faults = list(surveys), []
    for attempt in range(_MOST_SET_ASIDE + 1):
        outcome = search(surveys, guess)
        if attempt == _MOST_SET_ASIDE:
            break
        if len(surveys[0].orders) >= _AMPLE_MODES and (found := _odd_perch(outcome)):
            visit, perch = found
            survey = surveys[visit]
            rows = survey.row_perches == perch
            words = (
                f"does not move like the span at {survey.positions_m[perch]:g} m; "
                "check its position, and that its perch is firm"
            )
            if visit == 0:
                names = [survey.row_names[row] for row in rows.nonzero()[0]]
                faults += [fault(name, sensor, "position", words) for name, sensor in names]
            surveys[visit] = survey.without_rows(rows)
        elif _is_off_pitch(outcome) and surveys[0].orders[-1] > _AMPLE_MODES:
            surveys = [survey.up_to(surveys[0].orders[-1] - 1) for survey in surveys]
        else:
            break
    doubts = _doubts(outcome)
    # If setting perches aside did not help, they were not what is wrong.
    return Scrutiny(outcome, [] if doubts else faults, doubts)


def _odd_perch(outcome: Outcome) -> tuple[int, int] | None:
    for visit, likelihood in enumerate(outcome.problem.likelihoods):
        survey, left = likelihood.survey, outcome.leftovers(visit)
        counts = np.bincount(survey.row_perches, np.isfinite(survey.shape_sds).sum(axis=1))
        costs = left.perch_costs * outcome.allowance.noise_factor**2
        excess = (costs - counts) / np.sqrt(2 * counts + 4)
        if excess.max() > max(10, 4 * np.median(excess)):
            # A bad sensor spreads its misfit over its pass, so try each suspect's absence.
            suspects = np.argsort(-excess)[:4].tolist()
            return visit, min(suspects, key=partial(outcome.misfit_without, visit))
        offsets_m = np.abs(left.offsets_m)
        usual_m = max(np.median(offsets_m), survey.position_sds_m.max())
        if offsets_m.max() > max(0.25, 8 * usual_m):
            return visit, int(offsets_m.argmax())
    return None


def _is_off_pitch(outcome: Outcome) -> bool:
    scores = np.concatenate(outcome.problem.frequency_scores(outcome.best))
    return bool(np.abs(scores).max() * outcome.allowance.noise_factor > _WORST_SCORE)


def _doubts(outcome: Outcome) -> list[str]:
    best = outcome.best
    means, sds = best.prior(outcome.problem.girder)
    strangeness = np.abs((best.values - means) / sds)[:FIRST_CRACK].max()
    if outcome.misfit > _WORST_MISFIT or _is_off_pitch(outcome) or _odd_perch(outcome):
        return [
            "No simply supported beam with up to three cracks explains these passes. "
            "Check the positions, the span and the perches; if they are right, this bridge "
            "is outside the model, and only its modes can be tracked."
        ]
    if strangeness > 3.5:
        return [
            "The span fits only with a stiffness or supports far from the usual for these "
            "drawings. Check the bridge's description and its bearings."
        ]
    return []
