"""The method for a deck, under traffic or a test truck."""

from collections.abc import Sequence
from dataclasses import dataclass

from spanperch_core.deck import Deck
from spanperch_core.finding import Finding, PassFault
from spanperch_core.recording import Pass, Recording
from spanperch_core.vehicle import Vehicle
from spanperch_models.deck.pass_checks import heavy_vehicles, pass_faults
from spanperch_models.method import Method, Progress, Trained


@dataclass(frozen=True)
class DeckMethod(Method):
    deck: Deck

    def objection(self, recording: Recording) -> str | None:
        return None

    def check_pass(self, one_pass: Pass, vehicle: Vehicle | None) -> Sequence[PassFault]:
        return pass_faults(one_pass)

    def heavy_vehicles(self, so_far: Pass) -> int:
        return heavy_vehicles(so_far)

    def get_ready(self, baseline: Recording | None) -> None:
        from spanperch_models.deck.diagnosis import get_ready

        get_ready(self.deck, baseline)

    def diagnose(
        self,
        blank: Finding,
        recording: Recording,
        baseline: Recording | None,
        trained: Trained,
        progress: Progress,
    ) -> Finding:
        from spanperch_models.deck.diagnosis import diagnose_deck  # loads the sparse solvers

        return diagnose_deck(blank, self.deck, recording, baseline, progress)
