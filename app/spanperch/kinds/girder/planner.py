"""A beam's leapfrog: choosing it, repeating it, and comparing spacings."""

from dataclasses import replace
from typing import Any, cast

from spanperch.kinds.planner import Planner, recorded_layouts
from spanperch.records.folder import PlanChoice
from spanperch_core.errors import InputError
from spanperch_core.finding import Finding
from spanperch_core.girder import Girder
from spanperch_core.leapfrog import leapfrog_over, pass_duration_s, plan_leapfrog
from spanperch_core.plan import Airframe, Plan, schedule
from spanperch_core.recording import Recording
from spanperch_models.finetune.subject import GirderSubject, Subject

_DIVISIONS = (5, 8, 10, 20)
_CLOSER_REACH = 0.15  # of the span, either side of a crack


class GirderPlanner(Planner):
    settings = ("spacing_m", "between_m")
    has_missions = True
    limit_words = "the least loss found in the middle 70%, as drawn or on soft bearings"

    @property
    def _span_m(self) -> float:
        return self.folder.bridge.length_m

    def plan(self, choice: PlanChoice) -> Plan:
        if choice.repeats:
            return self._repeated(choice.repeats, choice.airframe)
        span_m, vehicle, airframe = self._span_m, self.folder.vehicle, choice.airframe
        spacing_m = span_m / 10 if choice.spacing_m is None else choice.spacing_m
        plan = plan_leapfrog(span_m, spacing_m, choice.drones, vehicle, airframe, choice.between_m)
        if not choice.closer_m:
            return plan.alternative if choice.keep_apart and plan.alternative else plan
        closer = plan_leapfrog(span_m, spacing_m / 2, between_m=choice.closer_m)
        points_m = tuple(sorted({*plan.points_m, *closer.points_m}))
        if both := leapfrog_over(
            points_m, span_m, spacing_m, choice.drones, airframe.clearance_m, vehicle, airframe
        ):
            return both
        raise InputError("closer perches would not keep the drones apart; choose a wider spacing")

    def repeating(self, visit: Recording, choice: PlanChoice) -> PlanChoice:
        assert visit.path is not None
        name = visit.path.name
        return replace(
            choice, spacing_m=self._repeated(name, choice.airframe).spacing_m, repeats=name
        )

    def training_subject(self, plan: Plan) -> Subject:
        girder, metres = cast(Girder, self.folder.bridge), cast(Any, plan.configurations)
        return GirderSubject(girder, self.folder.vehicle, metres)

    def closer(self, finding: Finding) -> PlanChoice:
        """The whole span again, at half the spacing around the worst crack and its mirror image.

        Perches around the crack alone would not tie down the beam, and give a vaguer answer.
        """
        if not finding.cracks:
            return super().closer(finding)
        crack, span_m, choice = finding.cracks[0], self._span_m, self.folder.description.plan
        places_m = [crack.location_m, *(end for ends in crack.location_90_m for end in ends)]
        reach_m = _CLOSER_REACH * span_m
        closer_m = (max(min(places_m) - reach_m, 0), min(max(places_m) + reach_m, span_m))
        spacing_m = min(choice.spacing_m or span_m, span_m / 10)
        return PlanChoice(
            spacing_m, choice.drones, closer_m=closer_m, max_perch_s=choice.max_perch_s
        )

    def options(self, choice: PlanChoice) -> list[Plan]:
        return self._among(choice, (self._span_m / each for each in _DIVISIONS), 3)

    def forecast(self, plan: Plan) -> str:
        from spanperch_models.girder.forecast import forecast_limits
        from spanperch_models.girder.limit import worst_limit_pct

        girder, again = cast(Girder, self.folder.bridge), self.folder.baseline is not None
        if girder.outside_beam_model:
            return super().forecast(plan)
        try:
            forecasts = forecast_limits(girder, plan, self.folder.vehicle)
        except InputError as error:
            return f"None: {error}"
        which = "new damage" if again else "a first visit"
        low, high = sorted(
            worst_limit_pct(f.new_damage if again else f.first_visit) for f in forecasts
        )
        return f"{low:.0f} to {high:.0f}%, for {which}"

    def _repeated(self, name: str, airframe: Airframe) -> Plan:
        span_m, layouts = self._span_m, recorded_layouts(self.folder, name)
        plan = schedule(span_m, layouts, pass_duration_s(span_m, self.folder.vehicle), airframe)
        points_m = plan.points_m
        if len(points_m) < 2 or points_m[0] < 0 or points_m[-1] > span_m:
            raise InputError(f"{self.folder.visit(name)}: has no perches on this span to repeat")
        return replace(plan, spacing_m=(points_m[-1] - points_m[0]) / (len(points_m) - 1))
