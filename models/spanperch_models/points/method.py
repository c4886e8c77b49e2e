"""With no model, a structure's modes are tracked, and nothing is located."""

from collections.abc import Sequence
from dataclasses import dataclass

from spanperch_core.finding import Finding, PassFault
from spanperch_core.points import Points
from spanperch_core.recording import Pass, Recording
from spanperch_core.vehicle import Vehicle
from spanperch_models.method import Method, Progress, Trained
from spanperch_models.modal.compare import modes_only
from spanperch_models.signals.channel_checks import channel_faults


@dataclass(frozen=True)
class PointsMethod(Method):
    structure: Points

    def objection(self, recording: Recording) -> None:
        return None

    def check_pass(self, one_pass: Pass, vehicle: Vehicle | None) -> Sequence[PassFault]:
        return tuple(channel_faults(one_pass))

    def diagnose(
        self,
        blank: Finding,
        recording: Recording,
        baseline: Recording | None,
        trained: Trained,
        progress: Progress,
    ) -> Finding:
        reason = "With no model of this structure, its modes are tracked and no damage is located."
        return modes_only(blank, recording, reason)
