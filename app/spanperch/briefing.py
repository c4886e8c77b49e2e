"""A plan in the crew's words."""

from collections.abc import Mapping

from spanperch.units import Units, minutes_text
from spanperch.wording import place_text
from spanperch_core.frame_plan import FramePlan
from spanperch_core.plan import MAX_PERCH_S, Plan

OPTION_HEADINGS = ("Spacing", "Perches", "Crossings", "Time", "Batteries", "Detection limit")


def option_cells(plan: Plan, forecast: str, units: Units) -> tuple[str, ...]:
    return (
        units.length.text(plan.spacing_m),
        str(len(plan.points_m)),
        str(plan.crossings),
        f"{plan.duration_s / 60:.0f} min",
        str(_packs(plan)),
        forecast,
    )


def plan_facts(plan: Plan | FramePlan) -> list[tuple[str, str]]:
    passes = str(len(plan.configurations))
    if isinstance(plan, FramePlan):
        longest_s, passes = plan.longest_perch_s, f"{passes} of {plan.record_s:g} s"
    else:
        longest_s = max(perch.duration_s for perch in plan.perches)
    return [
        ("Perches", str(len({place for each in plan.configurations for place in each.values()}))),
        ("Passes", passes),
        ("Time on site", f"about {plan.duration_s / 60:.0f} min"),
        ("Longest perch", f"{minutes_text(longest_s)} of {minutes_text(MAX_PERCH_S)} allowed"),
        ("Batteries", f"{_packs(plan)} for {len(plan.batteries)} drones"),
    ]


def crew_orders(plan: Plan | FramePlan, index: int, units: Units) -> list[str]:
    """What each drone does before pass `index`. One past the last pass, they all land."""
    stages: list[Mapping[int, float | str]] = [{}, *plan.configurations, {}]
    before, after = stages[index : index + 2]
    moving = [move.drone for move in plan.moves if move.configuration == index]
    orders = []
    for drone in dict.fromkeys((*moving, *after)):
        start, end = (place_text(each.get(drone), units) for each in (before, after))
        if drone not in after:
            orders.append(f"Drone {drone} lands.")
        elif drone not in before:
            orders.append(f"Drone {drone} perches at {end}.")
        elif drone in moving:
            orders.append(f"Drone {drone} moves from {start} to {end}.")
        else:
            orders.append(f"Drone {drone} holds at {end}.")
    return orders


def _packs(plan: Plan | FramePlan) -> int:
    return sum(battery.packs for battery in plan.batteries)
