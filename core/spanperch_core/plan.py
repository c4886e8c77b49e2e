"""The leapfrog: one drone holds while the others advance, and the vehicle crosses each time."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from spanperch_core.bridge import MAX_SPAN_M, Vehicle
from spanperch_core.errors import InputError, require_between

MAX_PERCH_S = 300.0
MAX_POINTS = 2000
MAX_DRONES = 254
type Configuration = Mapping[int, float]  # drone to position in metres


@dataclass(frozen=True)
class Airframe:
    """Planning assumptions for one drone. None has been measured in flight."""

    clearance_m: float = 0.5
    hop_s: float = 20.0  # letting go, lining up and perching again
    cruise_m_s: float = 3.0
    flight_power_w: float = 200.0
    perched_power_w: float = 10.0
    battery_wh: float = 60.0
    reserve: float = 0.3


@dataclass(frozen=True)
class Move:
    """A flight before crossing number `configuration` (from 0). None is the ground."""

    configuration: int
    drone: int
    from_m: float | None
    to_m: float | None
    start_s: float
    duration_s: float


@dataclass(frozen=True)
class Perch:
    drone: int
    position_m: float
    duration_s: float


@dataclass(frozen=True)
class Battery:
    drone: int
    energy_wh: float
    packs: int


@dataclass(frozen=True)
class Plan:
    """`alternative` covers the same points with the drones kept apart, where this plan does not."""

    span_m: float
    spacing_m: float
    points_m: tuple[float, ...]
    configurations: tuple[Configuration, ...]
    moves: tuple[Move, ...]
    perches: tuple[Perch, ...]
    batteries: tuple[Battery, ...]
    duration_s: float
    warnings: tuple[str, ...] = ()
    alternative: Plan | None = None

    @property
    def crossings(self) -> int:
        return len(self.configurations)


_AIRFRAME = Airframe()
_VEHICLE = Vehicle()
_CROSSING_OVERHEAD_S = 25.0  # calling the driver, the run-up and the ring-down


def pass_duration_s(span_m: float, vehicle: Vehicle) -> float:
    return _CROSSING_OVERHEAD_S + vehicle.crossing_s(span_m)


def plan_leapfrog(
    span_m: float,
    spacing_m: float,
    drones: int = 3,
    vehicle: Vehicle = _VEHICLE,
    airframe: Airframe = _AIRFRAME,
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
    blank = Plan(span_m, spacing_m, points, (), (), (), (), 0.0)
    plan = within_perch_limit(blank, drones, 0.0, vehicle, airframe)
    if plan is None:
        raise InputError(
            f"no drone can hold through two crossings in {MAX_PERCH_S:g} s; "
            "use a faster vehicle or a smaller spacing"
        )
    if spacing_m >= airframe.clearance_m or len(points) == 1:
        return plan
    apart = within_perch_limit(blank, drones, airframe.clearance_m, vehicle, airframe)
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


def within_perch_limit(
    blank: Plan, drones: int, clearance_m: float, vehicle: Vehicle, airframe: Airframe
) -> Plan | None:
    """Drones move one at a time, so a large fleet would keep the first one waiting too long."""
    wanted = max(2, min(drones, len(blank.points_m)))
    crossing_s = pass_duration_s(blank.span_m, vehicle)
    for used in range(min(wanted, int(MAX_PERCH_S / airframe.hop_s) + 1), 1, -1):
        configurations = tuple(_leapfrog(blank.points_m, used, clearance_m))
        if {x for each in configurations for x in each.values()} != set(blank.points_m):
            return None
        plan = scheduled(replace(blank, configurations=configurations), crossing_s, airframe)
        if max(perch.duration_s for perch in plan.perches) <= MAX_PERCH_S:
            spares = (
                f"Only {used} of the {drones} drones are used: with more, a perch would last "
                f"over {MAX_PERCH_S / 60:g} minutes. Keep the rest as spares."
            )
            return replace(plan, warnings=(spares,) if used < wanted else ())
    return None


def _leapfrog(
    points: tuple[float, ...], drones: int, clearance_m: float
) -> Iterator[Configuration]:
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


def scheduled(plan: Plan, crossing_s: float, airframe: Airframe) -> Plan:
    """Add the moves, perches and batteries that its configurations need."""
    moves: list[Move] = []
    perches: list[Perch] = []
    perched_at_s: dict[int, float] = {}
    now_s = 0.0
    before: Configuration = {}
    for index, after in enumerate((*plan.configurations, {})):
        for drone in [*(drone for drone in before if drone not in after), *after]:
            from_m, to_m = before.get(drone), after.get(drone)
            if from_m == to_m:
                continue
            if from_m is not None:
                perches.append(Perch(drone, from_m, now_s - perched_at_s[drone]))
            # A drone waits on the ground below its first and last perches.
            distance_m = 0.0 if from_m is None or to_m is None else abs(to_m - from_m)
            duration_s = airframe.hop_s + distance_m / airframe.cruise_m_s
            moves.append(Move(index, drone, from_m, to_m, now_s, duration_s))
            now_s = perched_at_s[drone] = now_s + duration_s
        now_s += crossing_s if after else 0.0
        before = after
    batteries = []
    for drone in sorted(perched_at_s):
        flight_s = sum(move.duration_s for move in moves if move.drone == drone)
        perched_s = sum(perch.duration_s for perch in perches if perch.drone == drone)
        used_wh = (flight_s * airframe.flight_power_w + perched_s * airframe.perched_power_w) / 3600
        needed_wh = used_wh / (1 - airframe.reserve)
        batteries.append(Battery(drone, needed_wh, math.ceil(needed_wh / airframe.battery_wh)))
    return replace(
        plan,
        moves=tuple(moves),
        perches=tuple(perches),
        batteries=tuple(batteries),
        duration_s=now_s,
    )
