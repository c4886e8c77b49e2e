"""Fit the surveys, set aside a perch or a mode that plainly disagrees, and doubt a poor fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from spanperch_core.crack import compliance_of
from spanperch_core.finding import PassFault
from spanperch_core.girder_evidence import NetworkEstimate
from spanperch_models.girder.hypothesis import FIRST_CRACK
from spanperch_models.girder.search import MAX_CRACKS, SearchResult, search
from spanperch_models.girder.survey import Survey
from spanperch_models.girder.thresholds import THRESHOLDS
from spanperch_models.signals.channel_checks import fault


@dataclass(frozen=True, eq=False)
class CheckedFit:
    """With any `doubts`, the fit supports no verdict."""

    result: SearchResult
    faults: list[PassFault]
    doubts: list[str]


def fit_and_check(surveys: Sequence[Survey], estimate: NetworkEstimate) -> CheckedFit:
    """The search starts from the networks' `estimate`."""
    place = estimate.location_m / surveys[0].girder.span_m
    guess = place, compliance_of(max(estimate.severity_pct, 5.0))
    surveys, faults = list(surveys), []
    for attempt in range(THRESHOLDS.most_set_aside + 1):
        result = search(surveys, guess)
        if attempt == THRESHOLDS.most_set_aside:
            break
        if order := _misnumbered_order(result):
            surveys = [survey.up_to(order - 1) for survey in surveys]
        elif len(surveys[0].orders) >= THRESHOLDS.ample_modes and (
            found := _outlying_perch(result)
        ):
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
        elif found := _faint_outlier(result):
            visit, mode = found
            surveys[visit] = surveys[visit].with_modes(
                np.arange(len(surveys[visit].orders)) != mode
            )
        elif _has_frequency_outlier(result) and surveys[0].orders[-1] > THRESHOLDS.ample_modes:
            surveys = [survey.up_to(surveys[0].orders[-1] - 1) for survey in surveys]
        else:
            break
    doubts = _doubts(result)
    # If setting perches aside did not help, they were not what is wrong.
    return CheckedFit(result, [] if doubts else faults, doubts)


def _misnumbered_order(result: SearchResult) -> int | None:
    """A severe crack can hide a high mode, so that the next takes its number. The fit then spends
    every crack that it has on that mode's shape, and sound perches look like outliers."""
    if len(result.best.cells) < MAX_CRACKS or result.misfit <= THRESHOLDS.reduced_chi_square:
        return None
    worst = int(result.residuals(0).mode_costs.argmax())
    orders = result.problem.likelihoods[0].survey.orders
    return int(orders[worst]) if worst >= THRESHOLDS.ample_modes else None


def _outlying_perch(result: SearchResult) -> tuple[int, int] | None:
    """The worse visit comes first, since its misfit spreads to the other."""
    residuals = [result.residuals(visit) for visit in range(len(result.problem.likelihoods))]
    for visit, left in sorted(enumerate(residuals), key=lambda each: -each[1].perch_costs.max()):
        survey = result.problem.likelihoods[visit].survey
        counts = np.bincount(survey.row_perches, np.isfinite(survey.shape_sds).sum(axis=1))
        costs = left.perch_costs * result.model_error.noise_factor**2
        excess = (costs - counts) / np.sqrt(2 * counts + 4)
        if excess.max() > max(
            THRESHOLDS.perch_sds, THRESHOLDS.perch_over_median * np.median(excess)
        ):
            # A bad sensor spreads its misfit over its pass, so try each suspect's absence.
            suspects = np.argsort(-excess)[:4].tolist()
            return visit, min(suspects, key=partial(result.misfit_without, visit))
        offsets_m = np.abs(left.offsets_m)
        usual_m = max(np.median(offsets_m), survey.position_sds_m.max())
        if offsets_m.max() > max(THRESHOLDS.perch_offset_m, THRESHOLDS.offset_over_usual * usual_m):
            return visit, int(offsets_m.argmax())
    return None


def _faint_outlier(result: SearchResult) -> tuple[int, int] | None:
    """The visit and the mode whose frequency fits worst, if that mode was barely seen."""
    scores = [np.abs(each) for each in result.problem.frequency_scores(result.best)]
    visit = int(np.argmax([each.max() for each in scores]))
    survey, mode = result.problem.likelihoods[visit].survey, int(scores[visit].argmax())
    is_faint = mode > 0 and survey.frequency_sds[mode] > THRESHOLDS.faint_mode_sd
    can_be_spared = len(survey.orders) > THRESHOLDS.ample_modes
    return (visit, mode) if is_faint and can_be_spared and _has_frequency_outlier(result) else None


def _has_frequency_outlier(result: SearchResult) -> bool:
    scores = np.concatenate(result.problem.frequency_scores(result.best))
    return bool(np.abs(scores).max() * result.model_error.noise_factor > THRESHOLDS.frequency_sds)


def _doubts(result: SearchResult) -> list[str]:
    best = result.best
    means, sds = best.prior(result.problem.girder)
    largest_prior_score = np.abs((best.values - means) / sds)[:FIRST_CRACK].max()
    if (
        result.misfit > THRESHOLDS.reduced_chi_square
        or _has_frequency_outlier(result)
        or _outlying_perch(result)
    ):
        return [
            "No simply supported beam with up to three cracks explains these passes. "
            "Check the positions, the span and the perches; if they are right, this bridge "
            "is outside the model, and only its modes can be tracked."
        ]
    if largest_prior_score > THRESHOLDS.prior_sds:
        return [
            "The span fits only with a stiffness or supports far from the usual for these "
            "drawings. Check the bridge's description and its bearings."
        ]
    return []
