"""A frame's finding. The CNN guesses, the fit decides, and the residual checks can veto it."""

import math
from dataclasses import astuple, replace
from typing import cast

import numpy as np

from spanperch_core.change import CrackHistory, OverallChange
from spanperch_core.finding import Finding, PassFault, Verdict
from spanperch_core.frame import PAPER_FRAME, Frame
from spanperch_core.frame_evidence import CnnEstimate, FrameEvidence, PierFinding
from spanperch_core.piers import MAX_PIERS, PIER_STATES, likeliest_scenario, state_names
from spanperch_core.recording import Recording
from spanperch_models.frame import wording
from spanperch_models.frame.fit import Fit, best_of_restarts, fit_frame, fitted_band_hz
from spanperch_models.frame.posterior import PierPosterior, by_pier, weigh_states
from spanperch_models.frame.residual_checks import ResidualChecks, check_residuals
from spanperch_models.frame.segments import Segment, segments_of
from spanperch_models.frame.thresholds import THRESHOLDS
from spanperch_models.method import Trained

MAX_SEGMENTS = 16
_LEAST_BAND_RATIO = 5.0  # of the highest frequency fitted to the lowest
_REPORTED_MODES = 4
_SHIFT_SD_PCT = 0.5  # an assumed error, added to the modes' own scatter
_LEAST_RESIDUE = 0.03  # a mode with less barely shows at the tops


def diagnose_frame(
    blank: Finding,
    frame: Frame,
    recording: Recording,
    baseline: Recording | None = None,
    trained: Trained = None,
) -> Finding:
    finding = _graded(blank, frame, recording, trained)
    if baseline is None or not finding.frequencies_hz:
        return finding
    earlier = baseline.derive(("grades", frame), lambda: _graded(blank, frame, baseline, None))
    # A damaged pier lowers the frequencies too, and has been reported as what it is.
    if finding.verdict == "damaged":
        return finding if earlier.verdict == "inconclusive" else _dated(finding, earlier)
    if len(earlier.frequencies_hz) != len(finding.frequencies_hz):
        return finding
    shifts_pct = 100 * (np.divide(finding.frequencies_hz, earlier.frequencies_hz) - 1)
    shift_pct, sd_pct = float(shifts_pct.mean()), math.hypot(shifts_pct.std(), _SHIFT_SD_PCT)
    return replace(finding, overall_change=OverallChange(round(shift_pct, 2), round(sd_pct, 2)))


def _dated(finding: Finding, earlier: Finding) -> Finding:
    now, then = (cast(FrameEvidence, each.evidence) for each in (finding, earlier))
    pairs = zip(now.piers or (), then.piers or (), strict=True)
    piers = tuple(replace(pier, since_baseline=_history(pier, before)) for pier, before in pairs)
    return replace(finding, evidence=replace(now, piers=piers))


def _history(pier: PierFinding, before: PierFinding) -> CrackHistory | None:
    if not pier.is_damaged:
        return None
    if PIER_STATES.index(pier.state) <= PIER_STATES.index(before.state):
        return "unchanged"
    if not before.is_settled:
        return None
    return "grown" if before.is_damaged else "new"


def _graded(blank: Finding, frame: Frame, recording: Recording, trained: Trained) -> Finding:
    blank = replace(blank, evidence=FrameEvidence(), not_examined=wording.NOT_EXAMINED)
    if len(frame.pier_heights_m) > MAX_PIERS:
        return replace(blank, reasons=(wording.too_many_piers(MAX_PIERS),))
    prepared = [segments_of(one_pass, frame) for one_pass in recording.passes]
    faults = [fault for _, found in prepared for fault in found]
    segments = [segment for found, _ in prepared for segment in found]
    lowest_hz, highest_hz = fitted_band_hz(frame)
    notes = []
    in_band = [s for s in segments if min(s.highest_hz, highest_hz) > _LEAST_BAND_RATIO * lowest_hz]
    if not in_band:
        cause = wording.TOO_STIFF if segments else wording.NOTHING_USABLE
        return _with_faults(replace(blank, reasons=(cause,)), faults)
    if len(in_band) > MAX_SEGMENTS:
        notes.append(wording.only_some_segments(MAX_SEGMENTS, len(in_band)))
    segments = sorted(in_band, key=lambda segment: -segment.duration_s)[:MAX_SEGMENTS]
    cnn, version = _cnn_estimate(frame, segments, trained)
    guess = [PIER_STATES.index(state) for state in cnn.piers] if cnn else []
    if cnn:
        versions = {**blank.model_versions, "pier cnn": version}
        blank = replace(blank, evidence=FrameEvidence(cnn=cnn), model_versions=versions)
    if not (trained or is_like(frame, PAPER_FRAME)):
        notes.append(wording.NO_CNN)

    fit = fit_frame(frame, segments, guess)
    checks = check_residuals(fit)
    if sound := _without_faulty_sensors(segments, checks):
        faults += wording.faults_of(checks, frame)
        segments, fit = sound, fit_frame(frame, sound, guess)
        checks = check_residuals(fit)
    if not (checks.spoilt or checks.unshaken) and (better := best_of_restarts(frame, fit)) != fit:
        fit, checks = better, check_residuals(better)
    faults += wording.faults_of(checks, frame)
    if {segment.pass_name for segment in segments} <= set(checks.unshaken):
        return _with_faults(replace(blank, reasons=(wording.UNSHAKEN, *notes)), faults)

    veto = wording.veto(checks)
    if not veto and _fits_better_swapped(frame, segments, fit, checks):
        veto = wording.SWAPPED
    posterior = weigh_states(
        frame, fit, checks.dispersion * (THRESHOLDS.vetoed_dispersion if veto else 1)
    )
    piers = tuple(
        PierFinding(
            PIER_STATES[chances.argmax()],
            round(float(chances.max()), 4),
            tuple(chances.round(4).tolist()),
        )
        for chances in posterior.by_pier
    )
    measured = {int(row) for segment in segments for row in segment.rows}
    unseen = [pier + 1 for pier in range(len(piers)) if pier not in measured]
    verdict = "inconclusive" if veto else _verdict(posterior, unseen)
    reasons = [veto] if veto else wording.about(verdict, piers, posterior, unseen)
    finding = replace(
        blank,
        verdict=verdict,
        reasons=(*reasons, *notes),
        evidence=FrameEvidence(piers, cnn, likeliest_scenario(posterior.evidence)),
        frequencies_hz=() if veto else _swaying_frequencies_hz(fit),
    )
    return _with_faults(finding, faults)


def _cnn_estimate(
    frame: Frame, segments: list[Segment], trained: Trained
) -> tuple[CnnEstimate | None, str]:
    """With the network's version."""
    if not (trained or is_like(frame, PAPER_FRAME)):
        return None, ""
    from spanperch_models.frame.cnn import bundled_cnn

    network, version = trained or bundled_cnn()
    if (joint := network.joint(segments)) is None:
        return None, version
    states = state_names(by_pier(joint).argmax(axis=1).tolist())
    return CnnEstimate(states, likeliest_scenario(joint)), version


def is_like(frame: Frame, other: Frame) -> bool:
    """Whether every dimension and material is the same to 1%."""
    ours, theirs = (
        np.hstack([value for value in astuple(each) if not isinstance(value, str)])
        for each in (frame, other)
    )
    return len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=0.01)


def _without_faulty_sensors(segments: list[Segment], checks: ResidualChecks) -> list[Segment]:
    """The segments worth a second fit. None if nothing is at fault, or too much is."""
    sound = []
    for segment in segments:
        spoilt = {each.sensor for each in checks.spoilt if each.pass_name == segment.pass_name}
        rest = segment.without(spoilt)
        trusted = segment.pass_name not in checks.unshaken and len(rest.sensors) > len(spoilt)
        if trusted and rest.has_top_and_base:
            sound.append(rest)
    return sound if checks.spoilt or checks.unshaken else []


def _fits_better_swapped(
    frame: Frame, segments: list[Segment], fit: Fit, checks: ResidualChecks
) -> bool:
    """In a short record, the fit can explain two swapped tops away by misdescribing the frame."""
    for first, second in checks.alike_tops:
        rows = np.arange(len(fit.modes.residues))
        rows[first], rows[second] = second, first
        other = fit_frame(frame, [replace(each, rows=rows[each.rows]) for each in segments])
        if other.posterior.log_evidence > fit.posterior.log_evidence + math.log(
            THRESHOLDS.swap_odds
        ):
            return True
    return False


def _verdict(posterior: PierPosterior, unseen: list[int]) -> Verdict:
    if (
        posterior.damage_odds > math.log(THRESHOLDS.damage_odds)
        and posterior.by_pier[:, 0].min() < THRESHOLDS.damaged_pier
    ):
        return "damaged"
    doubted = unseen or posterior.piers_misdescribed > THRESHOLDS.misdescribed
    return (
        "intact"
        if posterior.all_intact >= THRESHOLDS.all_intact and not doubted
        else "inconclusive"
    )


def _swaying_frequencies_hz(fit: Fit) -> tuple[float, ...]:
    shown = np.abs(fit.modes.residues).max(axis=0) > _LEAST_RESIDUE
    shown &= fit.modes.frequencies_hz < max(each.at_hz[-1] for each in fit.spectra)
    return tuple(fit.modes.frequencies_hz[shown][:_REPORTED_MODES].round(3).tolist())


def _with_faults(finding: Finding, faults: list[PassFault]) -> Finding:
    distinct = tuple({(each.pass_name, each.sensor, each.kind): each for each in faults}.values())
    messages = (fault.message for fault in distinct)
    return replace(finding, reasons=(*finding.reasons, *messages), pass_faults=distinct)
