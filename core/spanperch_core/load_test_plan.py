"""A load test's runs: a perch on each girder where the longest span deflects most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched, product

from spanperch_core.bridge import Bridge
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError, require_between
from spanperch_core.leapfrog import pass_duration_s
from spanperch_core.location import Layout, Location
from spanperch_core.plan import AIRFRAME, MAX_DRONES, Airframe, Plan, schedule
from spanperch_core.vehicle import Vehicle

REST_S = 3.0  # recorded on each side of a run, to show the sensors' bias
_ALONG_A_BEAM = (0.5, 0.35, 0.65)
_END_SPAN = 0.45  # an end span of a continuous deck deflects most this far from its free end


@dataclass(frozen=True)
class Runs:
    """`count` is for each lane at each speed. Empty lanes or speeds are the usual ones."""

    count: int = 3
    speeds_m_s: tuple[float, ...] = ()
    lanes_m: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        require_between("the number of runs in a lane", self.count, 1, 10)
        require_between("the number of speeds", len(self.speeds_m_s), 0, 4)
        require_between("the number of lanes", len(self.lanes_m), 0, 5)
        for speed_m_s in self.speeds_m_s:
            require_between("a run's speed", speed_m_s, 0.5, 40, "m/s")


def plan_load_test(
    bridge: Bridge, vehicle: Vehicle, runs: Runs, drones: int, airframe: Airframe = AIRFRAME
) -> Plan:
    """With fewer drones than girders, the runs are made again for each group of girders."""
    if not bridge.takes_load_test:
        raise InputError(f"a load test needs a deck or a beam, not a {bridge.noun}")
    require_between("the number of drones", drones, 1, MAX_DRONES)
    perches = [Location(round(share * bridge.length_m, 2)) for share in _ALONG_A_BEAM[:drones]]
    lanes_m: Sequence[float | None] = [None]
    if isinstance(bridge, Deck):
        perches = [Location(_station_m(bridge), offset_m) for offset_m in bridge.lines_m]
        lanes_m, half_m = runs.lanes_m or bridge.lanes_m, vehicle.track_m / 2
        for lane_m in runs.lanes_m:
            require_between("a lane's offset", lane_m, half_m, bridge.width_m - half_m, "m")
    elif runs.lanes_m:
        raise InputError("one beam has no lanes")
    speeds_m_s = runs.speeds_m_s or (vehicle.speed_m_s,)
    pass_s = pass_duration_s(bridge.length_m, replace(vehicle, speed_m_s=min(speeds_m_s)))
    # The lanes alternate, so that the truck comes back in the other one.
    crossings = list(product(speeds_m_s, range(runs.count), lanes_m))
    for used in range(min(drones, len(perches)), 0, -1):
        groups = -(-len(perches) // used)
        layouts: list[Layout] = [
            dict(enumerate(perches[group::groups], 1)) for group in range(groups) for _ in crossings
        ]
        for held in range(len(crossings), 0, -1):
            rests = {some[0] for some in batched(range(len(layouts)), held, strict=False)}
            plan = schedule(bridge.length_m, layouts, pass_s, airframe, rests=rests)
            if plan.longest_perch_s <= airframe.max_perch_s:
                return replace(
                    plan,
                    lanes_m=tuple(lane for *_, lane in crossings * groups if lane is not None),
                    speeds_m_s=tuple(speed for speed, *_ in crossings * groups),
                )
    raise InputError(
        f"no drone can stay for one run within {airframe.max_perch_s:g} s; drive faster"
    )


def _station_m(deck: Deck) -> float:
    longest = deck.spans_m.index(max(deck.spans_m))
    share = 0.5 + (_END_SPAN - 0.5) * ((longest == 0) - (longest == len(deck.spans_m) - 1))
    return round(deck.supports_m[longest] + share * deck.spans_m[longest], 2)
