"""Slips in a deck's description that could pass for damage."""

from collections.abc import Sequence
from dataclasses import replace

from spanperch_core.arrays import Floats
from spanperch_core.deck import MAX_SKEW_DEG, SPAN_RANGE_M, Deck
from spanperch_models.deck import reasons
from spanperch_models.deck.judgement import Judgement
from spanperch_models.deck.model import DeckModel
from spanperch_models.deck.search import search
from spanperch_models.deck.survey import Survey
from spanperch_models.deck.thresholds import THRESHOLDS
from spanperch_models.method import Progress

_STEPS_AFRESH, _STEPS_FROM_NEAR = 4, 2


def misdescription(judgement: Judgement, progress: Progress) -> str | None:
    """Damage is named only if no simple slip explains the modes far better."""
    fit = judgement.result.rivals.fit
    model, surveys, deck = fit.model, fit.surveys, fit.model.deck

    def refit(
        model: DeckModel, surveys: Sequence[Survey], start: Floats | None = None
    ) -> Judgement:
        steps = _STEPS_AFRESH if start is None else _STEPS_FROM_NEAR
        return Judgement(search(model, surveys, progress, steps, start=start))

    def is_better(rival: Judgement) -> bool:
        margin = rival.log_evidence - judgement.log_evidence
        return margin > THRESHOLDS.decisive_log_odds and not rival.doubt

    # Only skew, or a baseline, can tell left from right.
    start = judgement.result.values if len(surveys) > 1 and not judgement.is_contrived else None
    mirrored = [surveys[0].mirrored(deck.width_m), *surveys[1:]]
    if (deck.skew_deg or len(surveys) > 1) and is_better(refit(model, mirrored, start)):
        return reasons.MIRRORED
    if not judgement.relies_on_the_drawings:
        return None
    for sign in (-1, 1):
        skew_deg = deck.skew_deg + sign * THRESHOLDS.wrong_skew_deg
        skew_deg = max(min(skew_deg, MAX_SKEW_DEG), -MAX_SKEW_DEG)
        if abs(skew_deg - deck.skew_deg) > 10 and is_better(
            refit(DeckModel(replace(deck, skew_deg=skew_deg)), surveys)
        ):
            return reasons.other_skew(skew_deg)
    # The fit is sharp in the span, so it is followed in small steps for as long as it gains.
    for sign in (1, -1):
        best = judgement
        for change in THRESHOLDS.wrong_spans:
            if not (other := _stretched(deck, 1 + sign * change)):
                break
            if (rival := refit(DeckModel(other), surveys)).log_evidence <= best.log_evidence:
                break
            best = rival
        if is_better(best):
            return reasons.other_spans(best.result.rivals.fit.model.deck)
    return None


def _stretched(deck: Deck, factor: float) -> Deck | None:
    spans_m = tuple(factor * each for each in deck.spans_m)
    if min(spans_m) < SPAN_RANGE_M[0] or max(spans_m) > SPAN_RANGE_M[1]:
        return None
    diaphragms_m = tuple(factor * min(each, deck.length_m) for each in deck.diaphragm_positions_m)
    return replace(deck, spans_m=spans_m, diaphragm_positions_m=diaphragms_m)
