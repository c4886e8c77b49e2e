"""A frame's timed passes, with the drones in pairs."""

from dataclasses import replace
from typing import Any, cast

from spanperch.kinds.planner import Planner
from spanperch.records.folder import PlanChoice
from spanperch_core.frame import Frame
from spanperch_core.frame_plan import RECORD_S, plan_frame
from spanperch_core.plan import Plan
from spanperch_core.recording import Recording
from spanperch_models.finetune.subject import FrameSubject, Subject


class FramePlanner(Planner):
    settings = ("record_s",)

    def plan(self, choice: PlanChoice) -> Plan:
        record_s = RECORD_S if choice.record_s is None else choice.record_s
        return plan_frame(cast(Frame, self.folder.bridge), choice.drones, record_s, choice.airframe)

    def repeating(self, visit: Recording, choice: PlanChoice) -> PlanChoice:
        longest_s = max(channel.duration_s for one in visit.passes for channel in one.channels)
        return replace(choice, record_s=round(longest_s))

    def training_subject(self, plan: Plan) -> Subject:
        frame, names = cast(Frame, self.folder.bridge), cast(Any, plan.configurations)
        return FrameSubject(frame, names, plan.record_s or RECORD_S)
