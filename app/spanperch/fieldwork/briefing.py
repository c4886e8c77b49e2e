"""A plan in the crew's words."""

from spanperch.units import Units, minutes_text
from spanperch.wording import abutment_names, place_text
from spanperch_core.bridge import Bridge
from spanperch_core.location import Layout, Location
from spanperch_core.plan import Plan

OPTION_HEADINGS = ("Spacing", "Perches", "Passes", "Time", "Batteries", "Detection limit")


def option_cells(plan: Plan, forecast: str, units: Units) -> tuple[str, ...]:
    return (
        units.length.text(plan.spacing_m or 0),
        str(len(plan.locations)),
        str(plan.crossings),
        f"{plan.duration_s / 60:.0f} min",
        str(_packs(plan)),
        forecast,
    )


def plan_facts(plan: Plan) -> list[tuple[str, str]]:
    passes = str(plan.crossings) + (f" of {plan.record_s:g} s" if plan.record_s else "")
    return [
        ("Perches", str(len(plan.locations))),
        ("Passes", passes),
        ("Time on site", f"about {plan.duration_s / 60:.0f} min"),
        (
            "Longest perch",
            f"{minutes_text(plan.longest_perch_s)} of {minutes_text(plan.max_perch_s)} allowed",
        ),
        ("Batteries", f"{_packs(plan)} for {len(plan.batteries)} drones"),
    ]


def crew_orders(plan: Plan, index: int, units: Units, bridge: Bridge | None = None) -> list[str]:
    """What each drone, and then the driver, does for pass `index`. After the last, all land."""
    stages: list[Layout] = [{}, *plan.layouts, {}]
    before, after = stages[index : index + 2]
    moving = [move.drone for move in plan.moves if move.configuration == index]
    orders = []
    for drone in dict.fromkeys((*moving, *after)):
        start, end = (
            place_text(each.get(drone, Location()), units, bridge) for each in (before, after)
        )
        if drone not in after:
            orders.append(f"Drone {drone} lands.")
        elif drone not in before:
            orders.append(f"Drone {drone} perches at {end}.")
        elif drone in moving and start == end:
            orders.append(f"Drone {drone} lets go and perches again at {end}.")
        elif drone in moving:
            orders.append(f"Drone {drone} moves from {start} to {end}.")
        else:
            orders.append(f"Drone {drone} holds at {end}.")
    if after and before == after and not moving:
        orders = ["Every drone holds its perch."]
    for lane_m in plan.lanes_m[index : index + 1]:
        orders.append(f"The truck crosses {units.length.text(lane_m)} from the left edge.")
    for speed_m_s in plan.speeds_m_s[index : index + 1]:
        lane_m = next(iter(plan.lanes_m[index:]), 0.0)
        start = abutment_names(bridge)[bridge is not None and bridge.direction_in(lane_m) < 0]
        orders.append(f"It comes from {start} at a steady {units.speed.text(speed_m_s)}.")
    return orders


def _packs(plan: Plan) -> int:
    return sum(battery.packs for battery in plan.batteries)
