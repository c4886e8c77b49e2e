"""Perches at a frame's pier tops and bases. A top is read against the bases recorded with it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate

from spanperch_core.bridge import Frame
from spanperch_core.errors import require_between
from spanperch_core.piers import pier_points
from spanperch_core.plan import MAX_DRONES, MAX_PERCH_S, Airframe, Battery, Plan, scheduled

type FrameConfiguration = Mapping[int, str]  # drone to a point such as "pier1-top"
RECORD_S = 60.0
SHORTEST_RECORD_S = 5.0
_AIRFRAME = Airframe()


@dataclass(frozen=True)
class PointMove:
    """A flight before recording number `configuration` (from 0). None is the ground."""

    configuration: int
    drone: int
    from_point: str | None
    to_point: str | None
    start_s: float
    duration_s: float


@dataclass(frozen=True)
class FramePlan:
    configurations: tuple[FrameConfiguration, ...]
    record_s: float
    moves: tuple[PointMove, ...]
    longest_perch_s: float
    batteries: tuple[Battery, ...]
    duration_s: float
    warnings: tuple[str, ...] = ()

    @property
    def crossings(self) -> int:
        """The number of passes, under the name that a girder's plan gives it."""
        return len(self.configurations)


def plan_frame(
    frame: Frame, drones: int, record_s: float = RECORD_S, airframe: Airframe = _AIRFRAME
) -> FramePlan:
    """Each pier's base and top together, for as many piers at a time as drones and time allow."""
    require_between("the number of drones", drones, 2, MAX_DRONES)
    longest_record_s = MAX_PERCH_S - 3 * airframe.hop_s
    require_between("the length of a record", record_s, SHORTEST_RECORD_S, longest_record_s, "s")
    wanted = min(drones // 2, len(frame.pier_heights_m))
    for pairs in range(wanted, 0, -1):
        plan = _in_pairs(frame, pairs, record_s, airframe)
        if plan.longest_perch_s <= MAX_PERCH_S:
            break
    warnings = []
    if plan.longest_perch_s > MAX_PERCH_S:
        warnings.append(f"A perch lasts over {MAX_PERCH_S / 60:g} minutes: shorten the records.")
    if 2 * pairs < drones:
        why = "they work in pairs, one pair to a pier"
        if pairs < wanted:
            why = f"with more, a perch would last over {MAX_PERCH_S / 60:g} minutes"
        warnings.append(f"Only {2 * pairs} of the {drones} drones are used: {why}.")
    return replace(plan, warnings=tuple(warnings))


def _in_pairs(frame: Frame, pairs: int, record_s: float, airframe: Airframe) -> FramePlan:
    count, points = len(frame.pier_heights_m), pier_points(frame)
    order = [points[end + pier] for pier in range(count) for end in (count, 0)]
    configurations = tuple(
        dict(enumerate(order[first : first + 2 * pairs], 1))
        for first in range(0, len(order), 2 * pairs)
    )
    # A drone flies from top to top or from base to base, so it covers the distance along the deck.
    along_m = dict(zip(points, 2 * list(accumulate(frame.spans_m[:-1])), strict=True))
    in_metres = tuple({drone: along_m[at] for drone, at in each.items()} for each in configurations)
    blank = Plan(sum(frame.spans_m), 0.0, (), in_metres, (), (), (), 0.0)
    timed = scheduled(blank, record_s, airframe)
    grounded: FrameConfiguration = {}
    stages = (grounded, *configurations, grounded)
    moves = tuple(
        PointMove(
            move.configuration,
            move.drone,
            stages[move.configuration].get(move.drone),
            stages[move.configuration + 1].get(move.drone),
            move.start_s,
            move.duration_s,
        )
        for move in timed.moves
    )
    longest_s = max(perch.duration_s for perch in timed.perches)
    return FramePlan(configurations, record_s, moves, longest_s, timed.batteries, timed.duration_s)
