"""From a visit to a deck, to its finding."""

from dataclasses import replace

from spanperch_core.deck import Deck
from spanperch_core.deck_evidence import DeckEvidence
from spanperch_core.finding import Finding
from spanperch_core.recording import Recording
from spanperch_models.deck.prediction import beside_prediction
from spanperch_models.modal.compare import modes_of


def diagnose_deck(
    blank: Finding, deck: Deck, recording: Recording, baseline: Recording | None
) -> Finding:
    modes = beside_prediction(deck, modes_of(recording))
    return replace(
        blank,
        reasons=("Only this deck's modes are found.",),
        evidence=DeckEvidence(modes),
        frequencies_hz=tuple(round(mode.frequency_hz, 4) for mode in modes),
    )
