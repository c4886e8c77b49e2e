"""From a visit to a deck, to its finding: pass checks, modes, the fit, and then the verdict."""

from dataclasses import replace

from spanperch_core.deck import Deck
from spanperch_core.deck_evidence import DeckEvidence
from spanperch_core.finding import Finding, PassFault
from spanperch_core.journal_recovery import SET_ASIDE
from spanperch_core.recording import Recording
from spanperch_models.deck import reasons
from spanperch_models.deck.judgement import Judgement
from spanperch_models.deck.misdescription import misdescription
from spanperch_models.deck.model import model_of
from spanperch_models.deck.pass_checks import sensor_faults
from spanperch_models.deck.prediction import beside_prediction, predicted_modes
from spanperch_models.deck.search import search
from spanperch_models.deck.survey import Survey
from spanperch_models.deck.thresholds import THRESHOLDS
from spanperch_models.method import Progress
from spanperch_models.modal.compare import modes_of
from spanperch_models.modal.results import ModalAnalysis
from spanperch_models.overall_change import judged_alone


def diagnose_deck(
    blank: Finding, deck: Deck, recording: Recording, baseline: Recording | None, progress: Progress
) -> Finding:
    done = 0.0 if baseline else 0.5  # a comparison has already found both visits' modes
    analysis, faults = _examined(recording, lambda share: progress(done * share))
    earlier = _examined(baseline, lambda _: progress(done))[0] if baseline else None
    finding = replace(blank, pass_faults=faults)
    finding = diagnose_modes(
        finding, deck, analysis, earlier, lambda s: progress(done + (1 - done) * s)
    )
    return replace(finding, reasons=(*finding.reasons, *(each.message for each in faults)))


def get_ready(deck: Deck, baseline: Recording | None) -> None:
    predicted_modes(deck)
    model_of(deck)
    if baseline:
        _examined(baseline, lambda _: None)


def diagnose_modes(
    blank: Finding,
    deck: Deck,
    analysis: ModalAnalysis,
    baseline: ModalAnalysis | None,
    progress: Progress = lambda share: None,
) -> Finding:
    evidence = DeckEvidence(beside_prediction(deck, analysis))
    finding = replace(
        blank,
        evidence=evidence,
        frequencies_hz=tuple(round(mode.frequency_hz, 4) for mode in analysis.modes),
        not_examined=reasons.NOT_EXAMINED + (reasons.NEEDS_A_BASELINE,) * (baseline is None),
    )
    surveys = [Survey.of(analysis)]
    if objection := _objection(deck, surveys[0]):
        return replace(finding, reasons=(objection,))
    if baseline and not _objection(deck, earlier := Survey.of(baseline)):
        surveys.append(earlier)
    model = model_of(deck)
    judgement = Judgement(search(model, surveys, progress))
    if judgement.blames_something_else:
        # Severe damage can pass for a parked truck until it is in the model itself.
        rival = Judgement(search(model, surveys, lambda _: progress(1.0), only_damage=True))
        if rival.log_evidence > judgement.log_evidence + THRESHOLDS.decisive_log_odds:
            judgement = rival
    judged = judgement.applied_to(finding, evidence)
    is_checked = judged.verdict == "damaged" or judgement.is_contrived
    if is_checked and (slip := misdescription(judgement, lambda _: progress(1.0))):
        return replace(finding, reasons=(slip,))
    if baseline and len(surveys) == 1:
        return judged_alone(
            judged, "The baseline shows too few modes, so this visit was judged alone."
        )
    return judged


def _examined(
    recording: Recording, progress: Progress
) -> tuple[ModalAnalysis, tuple[PassFault, ...]]:
    def examine() -> tuple[ModalAnalysis, tuple[PassFault, ...]]:
        wanted = [one for one in recording.passes if SET_ASIDE not in one.attributes]
        faults = tuple(each for one in wanted for each in sensor_faults(one))
        if not faults and len(wanted) == len(recording.passes):
            return modes_of(recording, progress), ()
        faulty = {(each.pass_name, each.sensor) for each in faults}
        passes = (
            replace(
                one, channels=tuple(c for c in one.channels if (one.name, c.name) not in faulty)
            )
            for one in wanted
        )
        return modes_of(replace(recording, passes=tuple(passes)), progress), faults

    return recording.derive("deck's modes", examine)


def _objection(deck: Deck, survey: Survey) -> str | None:
    if len(survey.places) < THRESHOLDS.least_perches:
        return (
            f"Only {len(survey.places)} perches have a position and an offset. Locating damage on "
            f"a deck takes {THRESHOLDS.least_perches} or more."
        )
    if len(survey.modes) < THRESHOLDS.least_modes:
        return f"Too few modes stand out from the noise to locate damage. {reasons.TOO_LITTLE}"
    if outside := [
        at
        for at in survey.places
        if not (-1 < at[0] < deck.length_m + 1 and 0 <= at[1] <= deck.width_m)
    ]:
        return (
            f"The perch at {outside[0][0]:g} m, {outside[0][1]:g} m across is off the deck as it "
            "is described. Correct the perch or the description."
        )
    return None
