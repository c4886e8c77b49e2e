"""A plan for any structure: where the drones perch in each pass, and what that takes."""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any

from spanperch_core.errors import require_between
from spanperch_core.location import Layout, Location, Place, configurations_of

MAX_PERCH_S = 300.0
MAX_DRONES = 254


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
    max_perch_s: float = MAX_PERCH_S

    def __post_init__(self) -> None:
        require_between("the longest perch", self.max_perch_s / 60, 1, 600, "minutes")


@dataclass(frozen=True)
class Move:
    """A flight before pass number `configuration` (from 0). None is the ground."""

    configuration: int
    drone: int
    origin: Location | None
    destination: Location | None
    start_s: float
    duration_s: float

    @property
    def from_m(self) -> float | None:
        return self.origin.along_m if self.origin else None

    @property
    def to_m(self) -> float | None:
        return self.destination.along_m if self.destination else None

    def to_json(self) -> dict[str, Any]:
        values = dict(vars(self))
        for end, at in (("from", values.pop("origin")), ("to", values.pop("destination"))):
            at = at or Location()
            values |= {
                f"{end}_m": at.along_m,
                f"{end}_offset_m": at.across_m,
                f"{end}_point": at.name,
            }
        return values


@dataclass(frozen=True)
class Perch:
    drone: int
    location: Location
    duration_s: float

    @property
    def position_m(self) -> float | None:
        return self.location.along_m


@dataclass(frozen=True)
class Battery:
    drone: int
    energy_wh: float
    packs: int


@dataclass(frozen=True)
class Plan:
    """Passes last `record_s`, or else one crossing each. `span_m` is the structure's length.

    `alternative` covers the same points with the drones kept apart, where this plan does not.
    `lanes_m` has the offset of the vehicle's centre line in each pass, where there is a choice.
    Only a load test has `speeds_m_s`, one for each pass.
    """

    span_m: float
    layouts: tuple[Layout, ...]
    moves: tuple[Move, ...]
    perches: tuple[Perch, ...]
    batteries: tuple[Battery, ...]
    duration_s: float
    spacing_m: float | None = None
    record_s: float | None = None
    warnings: tuple[str, ...] = ()
    alternative: Plan | None = None
    lanes_m: tuple[float, ...] = ()
    max_perch_s: float = MAX_PERCH_S
    speeds_m_s: tuple[float, ...] = ()

    @property
    def configurations(self) -> tuple[dict[int, Place], ...]:
        return configurations_of(self.layouts)

    @property
    def crossings(self) -> int:
        return len(self.layouts)

    @property
    def locations(self) -> set[Location]:
        return {perch.location for perch in self.perches}

    @property
    def points_m(self) -> tuple[float, ...]:
        return tuple(sorted({at.along_m for at in self.locations if at.along_m is not None}))

    @property
    def longest_perch_s(self) -> float:
        return max(perch.duration_s for perch in self.perches)

    def to_json(self) -> dict[str, Any]:
        plain = "span_m spacing_m record_s points_m configurations crossings duration_s"
        return {
            **{
                name: getattr(self, name)
                for name in (*plain.split(), "longest_perch_s", "lanes_m", "speeds_m_s", "warnings")
            },
            "moves": [move.to_json() for move in self.moves],
            "perches": [
                {
                    "drone": p.drone,
                    "position_m": p.position_m,
                    "offset_m": p.location.across_m,
                    "duration_s": p.duration_s,
                }
                for p in self.perches
            ],
            "batteries": list(map(vars, self.batteries)),
            "alternative": self.alternative and self.alternative.to_json(),
        }


AIRFRAME = Airframe()


def schedule(
    span_m: float,
    layouts: Sequence[Layout],
    pass_s: float,
    airframe: Airframe = AIRFRAME,
    distance_m: Callable[[Location, Location], float] = Location.distance_m,
    rests: Container[int] = (),
) -> Plan:
    """The moves, perches and batteries that these layouts need. One drone flies at a time.

    Before the passes in `rests`, a drone that stays lets go and perches again.
    """
    moves: list[Move] = []
    perches: list[Perch] = []
    perched_at_s: dict[int, float] = {}
    now_s = 0.0
    before: Layout = {}
    for index, after in enumerate((*layouts, {})):
        for drone in [*(drone for drone in before if drone not in after), *after]:
            origin, destination = before.get(drone), after.get(drone)
            if origin == destination and index not in rests:
                continue
            if origin:
                perches.append(Perch(drone, origin, now_s - perched_at_s[drone]))
            # A drone waits on the ground below its first and last perches.
            flown_m = distance_m(origin, destination) if origin and destination else 0.0
            duration_s = airframe.hop_s + flown_m / airframe.cruise_m_s
            moves.append(Move(index, drone, origin, destination, now_s, duration_s))
            now_s = perched_at_s[drone] = now_s + duration_s
        now_s += pass_s if after else 0.0
        before = after
    batteries = []
    for drone in sorted(perched_at_s):
        flight_s = sum(move.duration_s for move in moves if move.drone == drone)
        perched_s = sum(perch.duration_s for perch in perches if perch.drone == drone)
        used_wh = (flight_s * airframe.flight_power_w + perched_s * airframe.perched_power_w) / 3600
        needed_wh = used_wh / (1 - airframe.reserve)
        batteries.append(Battery(drone, needed_wh, math.ceil(needed_wh / airframe.battery_wh)))
    return Plan(
        span_m,
        tuple(layouts),
        tuple(moves),
        tuple(perches),
        tuple(batteries),
        now_s,
        max_perch_s=airframe.max_perch_s,
    )


def spares_warning(used: int, wanted: int, drones: int, airframe: Airframe) -> tuple[str, ...]:
    words = (
        f"Only {used} of the {drones} drones are used: with more, a perch would last "
        f"over {airframe.max_perch_s / 60:g} minutes. Keep the rest as spares."
    )
    return (words,) if used < wanted else ()
