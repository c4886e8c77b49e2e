"""Timed passes over named points."""

from typing import cast

from spanperch.kinds.planner import Planner
from spanperch.records.folder import PlanChoice
from spanperch_core.plan import Plan
from spanperch_core.points import Points
from spanperch_core.points_plan import RECORD_S, plan_points


class PointsPlanner(Planner):
    settings = ("record_s",)

    def plan(self, choice: PlanChoice) -> Plan:
        structure = cast(Points, self.folder.bridge)
        return plan_points(structure, choice.drones, self.usual(choice)[1], choice.airframe)

    def usual(self, choice: PlanChoice) -> tuple[float, float]:
        return super().usual(choice)[0], RECORD_S if choice.record_s is None else choice.record_s
