"""The method for one simply supported beam under a test vehicle."""

from collections.abc import Sequence
from dataclasses import dataclass

from spanperch_core.finding import Finding, PassFault
from spanperch_core.girder import Girder
from spanperch_core.recording import Pass, Recording
from spanperch_core.vehicle import Vehicle
from spanperch_models.girder.pass_checks import examine_pass
from spanperch_models.method import Method, Progress, Trained
from spanperch_models.signals.channel_checks import channel_faults


@dataclass(frozen=True)
class GirderMethod(Method):
    girder: Girder

    def objection(self, recording: Recording) -> str | None:
        if features := self.girder.outside_beam_model:
            return (
                f"This deck {' and '.join(features)}, so it is not one simple beam, and damage "
                "cannot be located on it. Its modes can be tracked from visit to visit."
            )
        if recording.is_ambient:
            return (
                "No test vehicle crossed, so damage cannot be located, but modes can be tracked. "
                "If one did, check the bridge's description, or import with --excitation vehicle."
            )
        return None

    def check_pass(self, one_pass: Pass, vehicle: Vehicle | None) -> Sequence[PassFault]:
        if self.girder.outside_beam_model:
            return channel_faults(one_pass)
        return examine_pass(one_pass, self.girder, vehicle)[1]

    def get_ready(self, baseline: Recording | None) -> None:
        from spanperch_models.girder.diagnosis import get_ready  # loads torch

        if not self.girder.outside_beam_model:
            get_ready(self.girder, baseline)

    def diagnose(
        self,
        blank: Finding,
        recording: Recording,
        baseline: Recording | None,
        trained: Trained,
        progress: Progress,
    ) -> Finding:
        from spanperch_models.girder.diagnosis import diagnose_girder  # loads torch

        return diagnose_girder(blank, self.girder, recording, baseline, trained)
