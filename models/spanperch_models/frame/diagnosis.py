"""A frame's finding. The CNN guesses, the fit decides, and the scrutiny can veto the verdict."""

import math
from dataclasses import astuple, replace
from typing import TYPE_CHECKING

import numpy as np

from spanperch_core.bridge import Frame
from spanperch_core.change import OverallChange
from spanperch_core.finding import CnnEstimate, Finding, PassFault, PierFinding, Verdict
from spanperch_core.piers import (
    MAX_PIERS,
    PAPER_FRAME,
    PIER_STATES,
    likeliest_scenario,
    state_names,
)
from spanperch_core.recording import Recording
from spanperch_models.frame import wording
from spanperch_models.frame.fit import Fit, fit_frame, fitted_band_hz, reconsidered
from spanperch_models.frame.posterior import Posterior, by_pier, weigh_states
from spanperch_models.frame.scrutiny import Scrutiny, scrutinise
from spanperch_models.frame.stretches import Stretch, stretches_of

if TYPE_CHECKING:
    from spanperch_models.frame.cnn import PierCnn

type _Trained = tuple[PierCnn, str] | None  # this bridge's own network, and its version
MAX_STRETCHES = 16
_LEAST_BAND_RATIO = 5.0  # of the highest frequency fitted to the lowest
_DAMAGED_ODDS = math.log(10)
_SWAP_ODDS = math.log(10)
_INTACT_CHANCE = 0.95
_VETOED_DISPERSION = 100.0  # a model that is known to be wrong has no right to be sure
_REPORTED_MODES = 4
_SHIFT_SD_PCT = 0.5  # an assumed error, added to the modes' own scatter
_LEAST_RESIDUE = 0.03  # a mode with less barely shows at the tops


def diagnose_frame(
    blank: Finding,
    frame: Frame,
    recording: Recording,
    baseline: Recording | None = None,
    trained: _Trained = None,
) -> Finding:
    finding = _graded(blank, frame, recording, trained)
    # A damaged pier lowers the frequencies too, and has been reported as what it is.
    if baseline is None or finding.verdict == "damaged" or not finding.frequencies_hz:
        return finding
    earlier_hz = _graded(blank, frame, baseline, trained).frequencies_hz
    if len(earlier_hz) != len(finding.frequencies_hz):
        return finding
    shifts_pct = 100 * (np.divide(finding.frequencies_hz, earlier_hz) - 1)
    shift_pct, sd_pct = float(shifts_pct.mean()), math.hypot(shifts_pct.std(), _SHIFT_SD_PCT)
    return replace(finding, overall_change=OverallChange(round(shift_pct, 2), round(sd_pct, 2)))


def _graded(blank: Finding, frame: Frame, recording: Recording, trained: _Trained) -> Finding:
    blank = replace(blank, damage=None, not_examined=wording.NOT_EXAMINED)
    if len(frame.pier_heights_m) > MAX_PIERS:
        return replace(blank, reasons=(wording.too_many_piers(MAX_PIERS),))
    prepared = [stretches_of(one_pass, frame) for one_pass in recording.passes]
    faults = [fault for _, found in prepared for fault in found]
    stretches = [stretch for found, _ in prepared for stretch in found]
    lowest_hz, highest_hz = fitted_band_hz(frame)
    notes = []
    in_band = [
        s for s in stretches if min(s.highest_hz, highest_hz) > _LEAST_BAND_RATIO * lowest_hz
    ]
    if not in_band:
        cause = wording.TOO_STIFF if stretches else wording.NOTHING_USABLE
        return _with_faults(replace(blank, reasons=(cause,)), faults)
    if len(in_band) > MAX_STRETCHES:
        notes.append(wording.only_some_stretches(MAX_STRETCHES, len(in_band)))
    stretches = sorted(in_band, key=lambda stretch: -stretch.duration_s)[:MAX_STRETCHES]
    blank, guess = _with_cnn(blank, frame, stretches, trained)
    if not (trained or is_like(frame, PAPER_FRAME)):
        notes.append(wording.NO_CNN)

    fit = fit_frame(frame, stretches, guess)
    scrutiny = scrutinise(fit)
    if sound := _without_culprits(stretches, scrutiny):
        faults += wording.faults_of(scrutiny, frame)
        stretches, fit = sound, fit_frame(frame, sound, guess)
        scrutiny = scrutinise(fit)
    if not (scrutiny.spoilt or scrutiny.unshaken) and (better := reconsidered(frame, fit)) != fit:
        fit, scrutiny = better, scrutinise(better)
    faults += wording.faults_of(scrutiny, frame)
    if {stretch.pass_name for stretch in stretches} <= set(scrutiny.unshaken):
        return _with_faults(replace(blank, reasons=(wording.UNSHAKEN, *notes)), faults)

    veto = wording.veto(scrutiny)
    if not veto and _fits_better_swapped(frame, stretches, fit, scrutiny):
        veto = wording.SWAPPED
    posterior = weigh_states(frame, fit, scrutiny.dispersion * (_VETOED_DISPERSION if veto else 1))
    piers = tuple(
        PierFinding(
            PIER_STATES[chances.argmax()],
            round(float(chances.max()), 4),
            tuple(chances.round(4).tolist()),
        )
        for chances in posterior.by_pier
    )
    measured = {int(row) for stretch in stretches for row in stretch.rows}
    unseen = [pier + 1 for pier in range(len(piers)) if pier not in measured]
    verdict = "inconclusive" if veto else _verdict(posterior, unseen)
    reasons = [veto] if veto else wording.about(verdict, piers, posterior, unseen)
    finding = replace(
        blank,
        verdict=verdict,
        reasons=(*reasons, *notes),
        piers=piers,
        scenario=likeliest_scenario(posterior.evidence),
        frequencies_hz=() if veto else _swaying_frequencies_hz(fit),
    )
    return _with_faults(finding, faults)


def _with_cnn(
    finding: Finding, frame: Frame, stretches: list[Stretch], trained: _Trained
) -> tuple[Finding, list[int]]:
    """The finding with the CNN's estimate, and that estimate as indices of states."""
    if not (trained or is_like(frame, PAPER_FRAME)):
        return finding, []
    from spanperch_models.frame.cnn import bundled_cnn

    network, version = trained or bundled_cnn()
    if (joint := network.joint(stretches)) is None:
        return finding, []
    guess = by_pier(joint).argmax(axis=1).tolist()
    estimate = CnnEstimate(state_names(guess), likeliest_scenario(joint))
    versions = {**finding.model_versions, "pier cnn": version}
    return replace(finding, cnn=estimate, model_versions=versions), guess


def is_like(frame: Frame, other: Frame) -> bool:
    """Whether every dimension and material is the same to 1%."""
    ours, theirs = (
        np.hstack([value for value in astuple(each) if not isinstance(value, str)])
        for each in (frame, other)
    )
    return len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=0.01)


def _without_culprits(stretches: list[Stretch], scrutiny: Scrutiny) -> list[Stretch]:
    """The stretches worth a second fit. None if nothing is at fault, or too much is."""
    sound = []
    for stretch in stretches:
        spoilt = {each.sensor for each in scrutiny.spoilt if each.pass_name == stretch.pass_name}
        rest = stretch.without(spoilt)
        trusted = stretch.pass_name not in scrutiny.unshaken and len(rest.sensors) > len(spoilt)
        if trusted and rest.has_top_and_base:
            sound.append(rest)
    return sound if scrutiny.spoilt or scrutiny.unshaken else []


def _fits_better_swapped(
    frame: Frame, stretches: list[Stretch], fit: Fit, scrutiny: Scrutiny
) -> bool:
    """In a short record, the fit can explain two swapped tops away by misdescribing the frame."""
    for first, second in scrutiny.alike_tops:
        rows = np.arange(len(fit.modes.residues))
        rows[first], rows[second] = second, first
        other = fit_frame(frame, [replace(each, rows=rows[each.rows]) for each in stretches])
        if other.posterior.log_evidence > fit.posterior.log_evidence + _SWAP_ODDS:
            return True
    return False


def _verdict(posterior: Posterior, unseen: list[int]) -> Verdict:
    if posterior.damage_odds > _DAMAGED_ODDS and posterior.by_pier[:, 0].min() < 0.5:
        return "damaged"
    doubted = unseen or posterior.piers_misdescribed > 0.5
    return "intact" if posterior.all_intact >= _INTACT_CHANCE and not doubted else "inconclusive"


def _swaying_frequencies_hz(fit: Fit) -> tuple[float, ...]:
    shown = np.abs(fit.modes.residues).max(axis=0) > _LEAST_RESIDUE
    shown &= fit.modes.frequencies_hz < max(each.at_hz[-1] for each in fit.spectra)
    return tuple(fit.modes.frequencies_hz[shown][:_REPORTED_MODES].round(3).tolist())


def _with_faults(finding: Finding, faults: list[PassFault]) -> Finding:
    distinct = tuple({(each.pass_name, each.sensor, each.kind): each for each in faults}.values())
    messages = (fault.message for fault in distinct)
    return replace(finding, reasons=(*finding.reasons, *messages), pass_faults=distinct)
