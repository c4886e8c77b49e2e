"""The method for a rigid frame's piers under ground motion."""

from collections.abc import Sequence
from dataclasses import dataclass

from spanperch_core.finding import Finding, PassFault
from spanperch_core.frame import Frame
from spanperch_core.recording import Pass, Recording
from spanperch_core.vehicle import Vehicle
from spanperch_models.frame.diagnosis import diagnose_frame
from spanperch_models.frame.segments import segments_of
from spanperch_models.method import Method, Progress, Trained


@dataclass(frozen=True)
class FrameMethod(Method):
    frame: Frame

    def objection(self, recording: Recording) -> str | None:
        return None

    def check_pass(self, one_pass: Pass, vehicle: Vehicle | None) -> Sequence[PassFault]:
        return segments_of(one_pass, self.frame)[1]

    def diagnose(
        self,
        blank: Finding,
        recording: Recording,
        baseline: Recording | None,
        trained: Trained,
        progress: Progress,
    ) -> Finding:
        return diagnose_frame(blank, self.frame, recording, baseline, trained)
