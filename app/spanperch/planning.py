"""A bridge folder's plan: choosing it, repeating it, and comparing spacings."""

import contextlib
from dataclasses import replace
from functools import lru_cache

from spanperch.opening import corrected_recording
from spanperch.records.folder import BridgeFolder, PlanChoice
from spanperch.wording import capability
from spanperch_core.bridge import Girder, Vehicle
from spanperch_core.errors import InputError
from spanperch_core.finding import Finding
from spanperch_core.frame_plan import RECORD_S, FramePlan, plan_frame
from spanperch_core.plan import (
    Airframe,
    Plan,
    pass_duration_s,
    plan_leapfrog,
    scheduled,
    within_perch_limit,
)

_DIVISIONS = (5, 8, 10, 20)
_CLOSER_REACH = 0.15  # of the span, either side of a crack


def plan_for(folder: BridgeFolder, choice: PlanChoice | None = None) -> Plan | FramePlan:
    """The folder's own plan, unless another choice is given."""
    choice, bridge = choice or folder.description.plan, folder.bridge
    if isinstance(bridge, Girder):
        return _girder_plan(folder, bridge, choice)
    return plan_frame(
        bridge, choice.drones, RECORD_S if choice.record_s is None else choice.record_s
    )


def repeat_last_visit(folder: BridgeFolder) -> BridgeFolder:
    """Restores its perches, vehicle and speed."""
    if not (visits := folder.visits()):
        raise InputError(f"{folder.path}: has no visit to repeat")
    last = corrected_recording(visits[-1], every_pass=True)
    drones = max(2, *(len(one.channels) for one in last.passes))
    if isinstance(folder.bridge, Girder):
        spacing_m = _repeated(folder, folder.bridge, visits[-1].name).spacing_m
        choice = PlanChoice(spacing_m, drones, repeats=visits[-1].name)
    else:
        longest_s = max(channel.duration_s for one in last.passes for channel in one.channels)
        choice = PlanChoice(drones=drones, record_s=round(longest_s))
    plan_for(folder, choice)
    return folder.planned_as(choice, last.vehicle or folder.vehicle)


def closer_passes(folder: BridgeFolder, finding: Finding) -> PlanChoice:
    """The whole span again, at half the spacing around the worst crack and its mirror image.

    Perches around the crack alone would not tie down the beam, and give a vaguer answer.
    """
    bridge, choice = folder.bridge, folder.description.plan
    if not finding.cracks or not isinstance(bridge, Girder):
        raise InputError(f"{finding.file}: found no crack to look at more closely")
    crack = finding.cracks[0]
    places_m = [crack.location_m, *(end for interval in crack.location_90_m for end in interval)]
    reach_m = _CLOSER_REACH * bridge.span_m
    closer_m = (max(min(places_m) - reach_m, 0), min(max(places_m) + reach_m, bridge.span_m))
    spacing_m = min(choice.spacing_m or bridge.span_m, bridge.span_m / 10)
    return PlanChoice(spacing_m, choice.drones, closer_m=closer_m)


def spacing_options(folder: BridgeFolder, choice: PlanChoice) -> list[Plan]:
    """The chosen plan among those of some usual spacings, widest first. None for a frame."""
    girder = folder.bridge
    if not isinstance(girder, Girder):
        return []
    chosen = _girder_plan(folder, girder, choice)
    plans = {}
    for divisions in _DIVISIONS:
        spacing_m = round(girder.span_m / divisions, 3)
        with contextlib.suppress(InputError):  # too wide for the stretch being looked at
            plans[spacing_m] = _girder_plan(
                folder, girder, replace(choice, spacing_m=spacing_m, repeats=None)
            )
    plans[round(chosen.spacing_m, 3)] = chosen
    return [plans[spacing_m] for spacing_m in sorted(plans, reverse=True)]


def forecast_text(folder: BridgeFolder, plan: Plan) -> str:
    """The detection limit to expect; of new damage, where there is a baseline. Takes seconds."""
    girder = folder.bridge
    if not isinstance(girder, Girder) or not capability(girder)[0]:
        return "Modes only: damage cannot be located"
    perches = tuple(tuple(each.items()) for each in plan.configurations)
    return _forecast(girder, perches, folder.vehicle, folder.baseline is not None)


def _girder_plan(folder: BridgeFolder, girder: Girder, choice: PlanChoice) -> Plan:
    if choice.repeats:
        return _repeated(folder, girder, choice.repeats)
    spacing_m = girder.span_m / 10 if choice.spacing_m is None else choice.spacing_m
    plan = plan_leapfrog(
        girder.span_m, spacing_m, choice.drones, folder.vehicle, between_m=choice.between_m
    )
    if choice.closer_m:
        closer = plan_leapfrog(girder.span_m, spacing_m / 2, between_m=choice.closer_m)
        blank = replace(
            plan, points_m=tuple(sorted({*plan.points_m, *closer.points_m})), alternative=None
        )
        airframe = Airframe()
        if both := within_perch_limit(
            blank, choice.drones, airframe.clearance_m, folder.vehicle, airframe
        ):
            return both
        raise InputError("closer perches would not keep the drones apart; choose a wider spacing")
    return plan.alternative if choice.keep_apart and plan.alternative else plan


@lru_cache(maxsize=64)
def _forecast(
    girder: Girder,
    perches: tuple[tuple[tuple[int, float], ...], ...],
    vehicle: Vehicle,
    with_baseline: bool,
) -> str:
    from spanperch_models.girder.forecast import forecast_limit
    from spanperch_models.girder.limit import worst_limit_pct

    try:
        limit = forecast_limit(
            girder, list(map(dict, perches)), vehicle, with_baseline=with_baseline
        )
    except InputError as error:
        return f"None: {error}"
    which = "new damage" if with_baseline else "a first visit"
    return f"{min(limit.values):.0f} to {worst_limit_pct(limit):.0f}%, for {which}"


def _repeated(folder: BridgeFolder, girder: Girder, name: str) -> Plan:
    configurations: list[dict[int, float]] = []
    for one in corrected_recording(folder.visit(name), every_pass=True).passes:
        placed = {c.name: c.position_m for c in one.channels if c.position_m is not None}
        numbered = all(sensor.isdecimal() for sensor in placed)
        perches = {int(s) if numbered else k: x for k, (s, x) in enumerate(placed.items(), 1)}
        if perches and [perches] != configurations[-1:]:
            configurations.append(perches)
    points_m = sorted({x for each in configurations for x in each.values()})
    if len(points_m) < 2 or points_m[0] < 0 or points_m[-1] > girder.span_m:
        raise InputError(f"{folder.visit(name)}: has no perches on this span to repeat")
    spacing_m = (points_m[-1] - points_m[0]) / (len(points_m) - 1)
    blank = Plan(girder.span_m, spacing_m, tuple(points_m), tuple(configurations), (), (), (), 0.0)
    crossing_s = pass_duration_s(girder.span_m, folder.vehicle)
    return scheduled(blank, crossing_s, Airframe())
