"""A girder's finding: pass checks, modes, the networks, the physics fit, and then the verdict."""

from dataclasses import replace

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.change import OverallChange
from spanperch_core.finding import Damage, Finding, PassFault
from spanperch_core.girder import Girder
from spanperch_core.girder_evidence import AlongSpan, FittedMode, GirderEvidence
from spanperch_core.journal_recovery import SET_ASIDE
from spanperch_core.recording import Recording
from spanperch_models.girder import beam, wording
from spanperch_models.girder.fit import visit_features
from spanperch_models.girder.limit import (
    NEEDS_A_BASELINE,
    NOT_EXAMINED,
    detection_limit,
    worst_limit_pct,
)
from spanperch_models.girder.networks import bundled_networks
from spanperch_models.girder.numbering import plausible_beams
from spanperch_models.girder.pass_checks import examine_visit
from spanperch_models.girder.posterior import CrackPosterior
from spanperch_models.girder.residual_checks import fit_and_check
from spanperch_models.girder.search import SearchResult
from spanperch_models.girder.survey import Survey, survey_modes
from spanperch_models.girder.thresholds import THRESHOLDS
from spanperch_models.method import Trained
from spanperch_models.overall_change import judged_alone


def diagnose_girder(
    blank: Finding,
    girder: Girder,
    recording: Recording,
    baseline: Recording | None,
    trained: Trained,
) -> Finding:
    survey, faults = survey_visit(recording, girder)
    not_examined = NOT_EXAMINED if baseline else (*NOT_EXAMINED, NEEDS_A_BASELINE)
    finding = replace(
        blank, evidence=GirderEvidence(), pass_faults=tuple(faults), not_examined=not_examined
    )
    if survey is None:
        return _with_reasons(finding, ["No pass can be used."])
    networks, version = trained or bundled_networks()
    estimate = networks.estimate(survey)
    finding = replace(
        finding,
        evidence=GirderEvidence(estimate),
        frequencies_hz=tuple(survey.frequencies_hz.round(4).tolist()),
        model_versions={**blank.model_versions, "wavenet": version},
    )
    if objection := objection_to(survey):
        return _with_reasons(finding, [objection])
    surveys, why_alone = [survey], ""
    earlier = survey_visit(baseline, girder)[0] if baseline else None
    if baseline:
        if earlier and not objection_to(earlier):
            surveys.append(earlier)
        else:
            why_alone = "The baseline's passes cannot be used, so this visit was judged alone."
    checked = fit_and_check(surveys, estimate)
    if checked.doubts and len(surveys) > 1:
        checked = fit_and_check([survey], estimate)
        why_alone = "No one beam fits both this visit and the baseline, so it was judged alone."
    evidence = GirderEvidence(estimate, modes=_fitted_modes(checked.result))
    finding = replace(finding, evidence=evidence, pass_faults=(*faults, *checked.faults))
    if checked.doubts:
        finding = replace(finding, reasons=tuple(checked.doubts))
    else:
        finding = _judged(finding, evidence, checked.result)
        if earlier and not (finding.overall_change or finding.damage):
            finding = replace(finding, overall_change=_least_shift(survey, earlier))
    finding = judged_alone(finding, why_alone) if why_alone else finding
    return _with_reasons(finding, [*finding.reasons])


def get_ready(girder: Girder, baseline: Recording | None) -> None:
    bundled_networks()
    plausible_beams(girder)
    if baseline:
        survey_visit(baseline, girder)


def _least_shift(survey: Survey, earlier: Survey) -> OverallChange:
    """Of the modes that both have, where no one fit covers the two visits."""
    _, ours, theirs = np.intersect1d(survey.orders, earlier.orders, return_indices=True)
    shifts = survey.frequencies_hz[ours] / earlier.frequencies_hz[theirs] - 1
    sds = np.hypot(survey.frequency_sds[ours], earlier.frequency_sds[theirs])
    least = np.abs(shifts).argmin()
    return OverallChange(round(100 * float(shifts[least]), 2), round(100 * float(sds[least]), 2))


def survey_visit(recording: Recording, girder: Girder) -> tuple[Survey | None, list[PassFault]]:
    return recording.derive(("survey", girder), lambda: _surveyed(recording, girder))


def _surveyed(recording: Recording, girder: Girder) -> tuple[Survey | None, list[PassFault]]:
    wanted = [one for one in recording.passes if SET_ASIDE not in one.attributes]
    passages, faults = examine_visit(wanted, girder, recording.vehicle)
    return survey_modes(passages, girder, recording.vehicle) if passages else None, faults


def objection_to(survey: Survey) -> str | None:
    if survey.stray_frequencies_hz or survey.first_mode_beats:
        listed = ", ".join(f"{hertz:.1f}" for hertz in survey.stray_frequencies_hz)
        where = f"at {listed} Hz" if listed else "close to its first mode"
        return (
            f"The span also rings {where}, which one simple beam would not. If the deck has "
            "several girders, skew or continuity, say so in its description and track its modes."
        )
    if len(survey.orders) < THRESHOLDS.least_modes:
        return (
            "Only the first bending mode stands out from the noise. "
            "Use a heavier or faster vehicle, or more passes."
        )
    return None


def _judged(finding: Finding, evidence: GirderEvidence, result: SearchResult) -> Finding:
    girder = result.problem.girder
    has_baseline = len(result.problem.likelihoods) > 1
    posterior = CrackPosterior(result.hypotheses, girder.span_m, girder.depth_m)
    at_least = posterior.at_least
    sure, suspected = (
        int((at_least[1:] > level).sum()) for level in (THRESHOLDS.damaged, THRESHOLDS.suspected)
    )
    if has_baseline and at_least[1] > THRESHOLDS.damaged_with_baseline:
        sure = max(sure, 1)
    limit = detection_limit(result)
    new_limit = detection_limit(result, new_since_baseline=True) if has_baseline else None
    finding = replace(
        finding,
        evidence=replace(
            evidence,
            crack_probability=posterior.crack_probability(),
            detection_limit_pct=limit,
            new_damage_limit_pct=new_limit,
        ),
        overall_change=posterior.overall_change() if has_baseline else None,
    )
    losses = posterior.damage(sure, has_baseline) if sure else []
    damage = [loss for loss in losses if not _could_be_a_bearing(loss, girder)]
    reasons = [sentence for crack in damage for sentence in wording.about_crack(crack)]
    reasons += [wording.about_support(loss) for loss in losses if loss not in damage]
    if suspected > sure:
        faintest = posterior.damage(sure + 1, has_baseline)[-1]
        reasons.append(wording.about_suspicion(faintest))
    if damage:
        return replace(finding, verdict="damaged", damage=tuple(damage), reasons=tuple(reasons))
    if reasons:
        return replace(finding, reasons=tuple(reasons))
    few_modes = len(result.problem.likelihoods[0].survey.orders) <= THRESHOLDS.least_modes
    if few_modes or np.median((new_limit or limit).values) > THRESHOLDS.useless_limit_pct:
        reason = (
            "No crack shows, but these passes could have missed even a severe one. "
            "Use a heavier or faster vehicle, or more passes."
        )
        return replace(finding, reasons=(reason,))
    new_limit_pct = worst_limit_pct(new_limit) if new_limit else None
    reason = wording.about_limit(worst_limit_pct(limit), new_limit_pct)
    return replace(finding, verdict="intact", reasons=(reason,))


def _could_be_a_bearing(loss: Damage, girder: Girder) -> bool:
    """A faint crack beside a support lowers the high modes just as a little give in it does."""
    from_support_m = min(loss.location_m, girder.span_m - loss.location_m)
    return (
        from_support_m < THRESHOLDS.near_support * girder.span_m
        and loss.severity_90_pct[0] < THRESHOLDS.faint_pct
    )


def _with_reasons(finding: Finding, reasons: list[str]) -> Finding:
    return replace(finding, reasons=(*reasons, *(each.message for each in finding.pass_faults)))


def _fitted_modes(result: SearchResult) -> tuple[FittedMode, ...]:
    survey = result.problem.likelihoods[0].survey
    features = visit_features(result.best, 0, result.problem.decay)
    places = np.linspace(0, 1, 61)
    curves = beam.polynomials(places) @ features[1:]
    measured = result.residuals(0).shapes
    rows_m = survey.positions_m[survey.row_perches]
    fitted_hz = result.fitted_frequencies_hz()
    modes = []
    for index, order in enumerate(survey.orders):
        peak = np.abs(curves[:, order - 1]).max()
        rows = [row for row in np.argsort(rows_m) if np.isfinite(measured[row, index])]
        mode = FittedMode(
            int(order),
            round(float(survey.frequencies_hz[index]), 4),
            round(float(survey.frequencies_hz[index] * survey.frequency_sds[index]), 5),
            round(float(survey.damping_ratios[index]), 4),
            round(float(fitted_hz[index]), 4),
            _along(rows_m[rows], measured[rows, index] / peak),
            _along(places * survey.girder.span_m, curves[:, order - 1] / peak),
        )
        modes.append(mode)
    return tuple(modes)


def _along(positions_m: Floats, values: Floats) -> AlongSpan:
    return AlongSpan(tuple(positions_m.round(3).tolist()), tuple(values.round(3).tolist()))
