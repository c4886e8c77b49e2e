"""What a load test gives. Plain values. Deflections are downward, and intervals hold 90%."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from spanperch_core.arrays import Floats
from spanperch_core.location import Location

Z_90 = 1.645  # a normal distribution's 90% interval, in standard deviations


@dataclass(frozen=True)
class Estimate:
    """`change` is since the last test, for today's truck."""

    value: float
    low: float
    high: float
    change: Estimate | None = None

    @classmethod
    def normal(cls, value: float, sd: float) -> Self:
        return cls(float(value), float(value - Z_90 * sd), float(value + Z_90 * sd))

    @property
    def sd(self) -> float:
        return (self.high - self.low) / (2 * Z_90)

    def since(self, earlier: Estimate | None, factor: float = 1.0) -> Estimate:
        if earlier is None:
            return self
        sd = math.hypot(self.sd, factor * earlier.sd)
        change = Estimate.normal(self.value - factor * earlier.value, sd)
        return Estimate(self.value, self.low, self.high, change)


@dataclass(frozen=True)
class Lane:
    """Peak static deflections at `perches`, and the share of the truck that each girder takes.

    Both are empty where the runs cannot support them, and `refusal` then says why.
    """

    offset_m: float | None
    perches: tuple[Location, ...]
    calculated_mm: tuple[float, ...]
    deflections_mm: tuple[Estimate, ...] = ()
    shares: tuple[Estimate, ...] = ()
    refusal: str = ""


@dataclass(frozen=True, eq=False)
class Traces:
    """[perch, time], from the moment that the truck enters."""

    perches: tuple[Location, ...]
    times_s: Floats
    measured_mm: Floats
    static_mm: Floats


@dataclass(frozen=True)
class Run:
    """`set_aside` says why it was not used."""

    pass_name: str
    lane_offset_m: float | None
    speed_m_s: float | None = None
    dynamic_allowance: Estimate | None = None
    set_aside: str = ""
    traces: Traces | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Allowance:
    """The mean and the greatest dynamic allowance of the runs that were ordered at one speed."""

    speed_m_s: float
    runs: int
    mean: Estimate
    greatest: Estimate


@dataclass(frozen=True)
class Distribution:
    """The most of one truck that a girder takes, with no multiple presence factor."""

    girder: int
    one_lane: Estimate
    two_lanes: Estimate | None = None
    aashto_one_lane: float | None = None
    aashto_two_lanes: float | None = None


@dataclass(frozen=True)
class LoadTest:
    """Ratios are measured over calculated. `warnings` point out a girder, and `notes` the rest."""

    file: str
    lanes: tuple[Lane, ...]
    runs: tuple[Run, ...]
    distribution: tuple[Distribution, ...] = ()
    allowances: tuple[Allowance, ...] = ()
    deflection_ratio: Estimate | None = None
    stiffness_ratio: Estimate | None = None
    frequency_hz: Estimate | None = None
    frequency_ratio: Estimate | None = None
    odd_girders: tuple[int, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    truck_kg: float = 0.0
    recorded_at: datetime | None = None
    simulated: bool = False
    previous: str | None = None

    def to_json(self) -> dict[str, Any]:
        """An estimate `x` is written as `x`, `x_90`, and where known `x_change` and its own."""
        lanes = [
            {
                "lane_offset_m": lane.offset_m,
                "positions_m": [at.along_m for at in lane.perches],
                "offsets_m": [at.across_m for at in lane.perches],
                **_columns("deflection_mm", lane.deflections_mm),
                "calculated_mm": [round(each, 4) for each in lane.calculated_mm],
                **_columns("share", lane.shares),
                "refusal": lane.refusal or None,
            }
            for lane in self.lanes
        ]
        when = self.recorded_at and self.recorded_at.isoformat()
        tables = {
            n: list(map(_flat, getattr(self, n))) for n in ("runs", "distribution", "allowances")
        }
        return _flat(self) | {"lanes": lanes, **tables, "recorded_at": when}


def _flat(record: Any) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in vars(record).items():
        if isinstance(value, Estimate):
            values |= {key: each[0] for key, each in _columns(name, (value,)).items()}
        elif name != "traces":
            values[name] = value
    return values


def _columns(name: str, estimates: tuple[Estimate, ...]) -> dict[str, Any]:
    columns = {
        name: [round(each.value, 4) for each in estimates],
        f"{name}_90": [[round(each.low, 4), round(each.high, 4)] for each in estimates],
    }
    changes = tuple(each.change for each in estimates if each.change)
    return columns | (_columns(f"{name}_change", changes) if changes else {})
