"""Timed passes over a structure's named points, joined by a reference in each direction."""

from dataclasses import replace
from itertools import batched

from spanperch_core.errors import require_between
from spanperch_core.location import Location
from spanperch_core.plan import AIRFRAME, MAX_DRONES, Airframe, Plan, schedule, spares_warning
from spanperch_core.points import Points

RECORD_S = 120.0
_OFF_THE_NODES = 0.37  # of the length: no low mode of one even span is still here


def plan_points(
    structure: Points, drones: int, record_s: float = RECORD_S, airframe: Airframe = AIRFRAME
) -> Plan:
    require_between("the number of drones", drones, 2, MAX_DRONES)
    require_between("the length of a record", record_s, 10, 3600, "s")
    wanted = min(drones, len(structure.named_perches))
    plans = (
        _plan(structure, used, hands_on, record_s, airframe)
        for used in range(wanted, min(2, wanted) - 1, -1)
        for hands_on in (False, True)
    )
    for plan in plans:
        if plan.longest_perch_s <= airframe.max_perch_s:
            warnings = spares_warning(len(plan.batteries), wanted, drones, airframe)
            return replace(plan, warnings=warnings)
    minutes = airframe.max_perch_s / 60
    return replace(
        plan, warnings=(f"A perch lasts over {minutes:g} minutes: shorten the records.",)
    )


def _plan(
    structure: Points, drones: int, hands_on: bool, record_s: float, airframe: Airframe
) -> Plan:
    """If it `hands_on`, the drones change roles at each pass, so that none stays for two."""
    along_m = structure.along_m
    points = sorted(along_m, key=along_m.__getitem__)
    references = _references(structure, points)[: drones - 1] if drones < len(points) else []
    others = [at for at in points if at not in references]
    layouts = [
        {
            1 + (slot + index * hands_on) % drones: at
            for slot, at in reversed(list(enumerate((*references, *some_others))))
        }
        for index, some_others in enumerate(batched(others, drones - len(references), strict=False))
    ]
    plan = schedule(
        structure.length_m, layouts, record_s, airframe, lambda a, b: abs(along_m[a] - along_m[b])
    )
    return replace(plan, record_s=record_s)


def _references(structure: Points, points: list[Location]) -> list[Location]:
    """One in each direction that has points, the vertical first."""
    along_m, aim_m = structure.along_m, _OFF_THE_NODES * structure.length_m
    directions = ([at for at in points if structure.is_lateral(at) == x] for x in (False, True))
    return [min(some, key=lambda at: abs(along_m[at] - aim_m)) for some in directions if some]
