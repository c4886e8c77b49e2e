"""The leapfrog: one drone holds while the others advance, and the vehicle crosses each time."""

import math
from collections.abc import Iterator
from dataclasses import replace

from spanperch_core.errors import InputError, require_between
from spanperch_core.location import layouts_of
from spanperch_core.plan import (
    AIRFRAME,
    MAX_DRONES,
    Airframe,
    Plan,
    schedule,
    spares_warning,
)
from spanperch_core.structure import MAX_SPAN_M
from spanperch_core.vehicle import Vehicle

MAX_POINTS = 2000
_VEHICLE = Vehicle()
CROSSING_OVERHEAD_S = 25.0  # calling the driver, the run-up and the ring-down


def pass_duration_s(span_m: float, vehicle: Vehicle) -> float:
    return CROSSING_OVERHEAD_S + vehicle.crossing_s(span_m)


def plan_leapfrog(
    span_m: float,
    spacing_m: float,
    drones: int = 3,
    vehicle: Vehicle = _VEHICLE,
    airframe: Airframe = AIRFRAME,
    between_m: tuple[float, float] | None = None,
) -> Plan:
    """Cover every multiple of the spacing on the span, or only those `between_m`."""
    require_between("the span", span_m, 0.5, MAX_SPAN_M, "m")
    require_between("the number of drones", drones, 2, MAX_DRONES)
    require_between("the clearance", airframe.clearance_m, 0, 100, "m")
    if not spacing_m > 0:
        raise InputError(f"the spacing must be more than zero, not {spacing_m:g}")
    if span_m / spacing_m > MAX_POINTS + 1:
        raise InputError(f"a spacing of {spacing_m:g} m gives more than {MAX_POINTS} points")
    low_m, high_m = between_m or (0, span_m)
    multiples = (round(k * spacing_m, 9) for k in range(1, math.ceil(span_m / spacing_m - 1e-9)))
    points = tuple(x for x in multiples if low_m <= x <= high_m)
    if not points:
        raise InputError(f"a spacing of {spacing_m:g} m leaves no point on the {span_m:g} m span")
    plan = leapfrog_over(points, span_m, spacing_m, drones, 0.0, vehicle, airframe)
    if plan is None:
        raise InputError(
            f"no drone can hold through two crossings in {airframe.max_perch_s:g} s; "
            "use a faster vehicle or a smaller spacing"
        )
    if spacing_m >= airframe.clearance_m or len(points) == 1:
        return plan
    apart = leapfrog_over(
        points, span_m, spacing_m, drones, airframe.clearance_m, vehicle, airframe
    )
    advice = (
        f"The alternative plan keeps them apart, in {apart.crossings} crossings."
        if apart
        else "No order of these points keeps them apart; choose a wider spacing."
    )
    warning = (
        f"The spacing of {spacing_m:g} m is under the drones' clearance "
        f"of {airframe.clearance_m:g} m. {advice}"
    )
    return replace(plan, warnings=(*plan.warnings, warning), alternative=apart)


def leapfrog_over(
    points_m: tuple[float, ...],
    span_m: float,
    spacing_m: float,
    drones: int,
    clearance_m: float,
    vehicle: Vehicle,
    airframe: Airframe,
) -> Plan | None:
    """With as many drones as the perch limit allows: each must wait for the others to move."""
    wanted = max(2, min(drones, len(points_m)))
    crossing_s = pass_duration_s(span_m, vehicle)
    for used in range(min(wanted, int(airframe.max_perch_s / airframe.hop_s) + 1), 1, -1):
        configurations = tuple(_leapfrog(points_m, used, clearance_m))
        if {x for each in configurations for x in each.values()} != set(points_m):
            return None
        plan = schedule(span_m, layouts_of(configurations), crossing_s, airframe)
        if plan.longest_perch_s <= airframe.max_perch_s:
            warnings = spares_warning(used, wanted, drones, airframe)
            return replace(plan, spacing_m=spacing_m, warnings=warnings)
    return None


def _leapfrog(
    points: tuple[float, ...], drones: int, clearance_m: float
) -> Iterator[dict[int, float]]:
    """The drone placed last holds; the others take the next points that are clear of the rest."""

    def clear(position: float, *others: float) -> bool:
        return all(abs(position - other) >= max(clearance_m - 1e-9, 1e-9) for other in others)

    waiting = list(points)
    queue = list(range(1, drones + 1))
    perched: dict[int, float] = {}
    while waiting:
        movers = queue[:-1] if perched else list(queue)
        before, moved = dict(perched), []
        for drone in movers:
            perched.pop(drone, None)
            target = next((x for x in waiting if clear(x, *perched.values())), None)
            if target is not None:
                waiting.remove(target)
                perched[drone] = target
                moved.append(drone)
        if not moved:
            # What is left is too near the held drone: hand the hold to a point further off.
            options = (x for x in points[::-1] if clear(x, waiting[0], *perched.values()))
            relay = next(options, None)
            if relay is None:
                return
            perched[movers[0]] = relay
            moved.append(movers[0])
        queue = [drone for drone in queue if drone not in moved] + moved
        if perched != before:
            yield dict(perched)
