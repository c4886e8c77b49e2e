"""Perches at a frame's pier tops and bases. A top is read against the bases recorded with it."""

from dataclasses import replace
from itertools import accumulate, batched

from spanperch_core.errors import require_between
from spanperch_core.frame import Frame
from spanperch_core.plan import AIRFRAME, MAX_DRONES, Airframe, Plan, schedule

RECORD_S = 60.0
SHORTEST_RECORD_S = 5.0


def plan_frame(
    frame: Frame, drones: int, record_s: float = RECORD_S, airframe: Airframe = AIRFRAME
) -> Plan:
    """Each pier's base and top together, for as many piers at a time as drones and time allow."""
    require_between("the number of drones", drones, 2, MAX_DRONES)
    longest_record_s = airframe.max_perch_s - 3 * airframe.hop_s
    require_between("the length of a record", record_s, SHORTEST_RECORD_S, longest_record_s, "s")
    wanted = min(drones // 2, len(frame.pier_heights_m))
    for pairs in range(wanted, 0, -1):
        plan = _in_pairs(frame, pairs, record_s, airframe)
        if plan.longest_perch_s <= airframe.max_perch_s:
            break
    warnings = []
    if plan.longest_perch_s > airframe.max_perch_s:
        warnings.append(
            f"A perch lasts over {airframe.max_perch_s / 60:g} minutes: shorten the records."
        )
    if 2 * pairs < drones:
        why = "they work in pairs, one pair to a pier"
        if pairs < wanted:
            why = f"with more, a perch would last over {airframe.max_perch_s / 60:g} minutes"
        warnings.append(f"Only {2 * pairs} of the {drones} drones are used: {why}.")
    return replace(plan, warnings=tuple(warnings))


def _in_pairs(frame: Frame, pairs: int, record_s: float, airframe: Airframe) -> Plan:
    count, points = len(frame.pier_heights_m), frame.named_perches
    order = [points[end + pier] for pier in range(count) for end in (count, 0)]
    layouts = [dict(enumerate(some, 1)) for some in batched(order, 2 * pairs, strict=False)]
    # A drone flies from top to top or from base to base, so it covers the distance along the deck.
    along_m = dict(zip(points, 2 * list(accumulate(frame.spans_m[:-1])), strict=True))
    plan = schedule(
        frame.length_m, layouts, record_s, airframe, lambda a, b: abs(along_m[a] - along_m[b])
    )
    return replace(plan, record_s=record_s)
