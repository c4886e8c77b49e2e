"""A frame's timed passes, with the drones in pairs."""

from typing import Any, cast

from spanperch.kinds.planner import Planner
from spanperch.records.folder import PlanChoice
from spanperch_core.frame import Frame
from spanperch_core.frame_plan import RECORD_S, plan_frame
from spanperch_core.plan import Plan
from spanperch_models.finetune.subject import FrameSubject, Subject


class FramePlanner(Planner):
    settings = ("record_s",)

    def plan(self, choice: PlanChoice) -> Plan:
        record_s = RECORD_S if choice.record_s is None else choice.record_s
        return plan_frame(cast(Frame, self.folder.bridge), choice.drones, record_s, choice.airframe)

    def training_subject(self, plan: Plan) -> Subject:
        frame, names = cast(Frame, self.folder.bridge), cast(Any, plan.configurations)
        return FrameSubject(frame, names, plan.record_s or RECORD_S)
