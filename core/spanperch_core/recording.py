"""A recording in memory: passes of channels, with the samples as the sensors gave them."""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast, get_args

import numpy as np
from numpy.typing import NDArray

from spanperch_core.arrays import Flags, Integers
from spanperch_core.bridge import Bridge
from spanperch_core.errors import InputError, require_between
from spanperch_core.location import Location
from spanperch_core.structure import Excitation
from spanperch_core.vehicle import ExpectedCrossing, Vehicle

SAMPLE_RATE_HZ = 5000.0
REAL_YEARS = range(1971, 3000)  # a clock that was never set starts in year 1, 1904 or 1970
type Attributes = Mapping[str, str | float | int | bool]


@dataclass(frozen=True, eq=False)
class Channel:
    """One sensor in one pass.

    `samples` is [n] along the measured direction, or [n, 3] in sensor axes with gravity. `gaps`
    holds half-open ranges of samples that are filler. The `_sd_` fields are standard deviations.
    """

    name: str
    samples: NDArray[Any]
    rate_hz: float
    start_s: float = 0.0
    scale_m_s2: float = 1.0
    position_m: float | None = None
    point: str | None = None
    axis: tuple[float, ...] | None = None
    gaps: Integers = field(default_factory=lambda: np.empty((0, 2), np.int64))
    position_sd_m: float | None = None
    clock_sd_s: float | None = None
    attributes: Attributes = field(default_factory=dict)
    offset_m: float | None = None

    def __post_init__(self) -> None:
        shape = self.samples.shape
        if self.samples.dtype.kind not in "iuf" or not shape or shape[1:] not in ((), (3,)):
            raise InputError(
                f"samples must be numbers shaped [n] or [n, 3], not {self.samples.dtype} {shape}"
            )
        require_between("rate_hz", self.rate_hz, 1e-3, 1e7)
        require_between("start_s", self.start_s, -1e11, 1e11)
        require_between("the size of scale_m_s2", abs(self.scale_m_s2), 1e-15, 1e9)
        for name, value_m in (("position_m", self.position_m), ("offset_m", self.offset_m)):
            require_between(name, value_m or 0, -1e5, 1e5)
        if self.position_sd_m is not None:
            require_between("position_sd_m", self.position_sd_m, 0, 1e5)
        if self.clock_sd_s is not None:
            require_between("clock_sd_s", self.clock_sd_s, 0, np.inf)
        if self.axis is not None and not (
            len(self.axis) == 3 and 0.5 < np.linalg.norm(self.axis) < 2
        ):
            raise InputError(f"axis must be a unit vector of three numbers, not {self.axis}")
        if self.gaps.shape[1:] != (2,) or (np.diff(self.gaps) < 0).any() or (self.gaps < 0).any():
            raise InputError("gaps must be [k, 2] ranges of samples, each from low to high")

    @property
    def location(self) -> Location:
        return Location(self.position_m, self.offset_m, self.point)

    def moved_to(self, location: Location) -> Channel:
        return replace(
            self, position_m=location.along_m, offset_m=location.across_m, point=location.name
        )

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s

    def is_filler(self, first: int = 0, stop: int | None = None) -> Flags:
        """Which of samples[first:stop] lie in a gap."""
        count = len(self.samples[first:stop])
        filler = np.zeros(count, np.bool_)
        ranges = np.clip(self.gaps - first, 0, count)
        for low, high in ranges[ranges[:, 1] > ranges[:, 0]]:
            filler[low:high] = True
        return filler


@dataclass(frozen=True, eq=False)
class Pass:
    """One crossing, or one stretch of recording, with one configuration on one clock."""

    name: str
    channels: tuple[Channel, ...]
    direction: int = 1
    attributes: Attributes = field(default_factory=dict)
    excitation: Excitation | None = None
    temperature_c: float | None = None
    lane_offset_m: float | None = None  # of the test vehicle's centre line, on a deck
    speed_m_s: float | None = None  # as ordered for this run of a load test

    def __post_init__(self) -> None:
        if self.speed_m_s is not None:
            require_between("speed_m_s", self.speed_m_s, 0.5, 100, "m/s")
        if self.direction not in (1, -1):
            raise InputError(f"direction must be 1 or -1, not {self.direction}")

    @classmethod
    def stored_as(
        cls, name: str, channels: tuple[Channel, ...], direction: int, stored: Attributes
    ) -> Self:
        others = dict(stored)
        stated, noted = others.pop("excitation", None), others.pop("temperature_c", None)
        excitation = next((each for each in get_args(Excitation.__value__) if each == stated), None)
        orders = [others.pop(key, None) for key in ("lane_offset_m", "speed_m_s")]
        lane_m, speed_m_s = (None if each is None else float(each) for each in orders)
        facts = excitation, _temperature_c(noted), lane_m, speed_m_s
        return cls(name, channels, direction, others, *facts)

    @property
    def stored_attributes(self) -> Attributes:
        names = ("excitation", "temperature_c", "lane_offset_m", "speed_m_s")
        facts = {name: getattr(self, name) for name in names}
        return {**self.attributes, **{k: v for k, v in facts.items() if v is not None}}

    @property
    def is_ambient(self) -> bool:
        """Traffic, wind or footsteps shook it, and not the test vehicle."""
        return self.excitation == "ambient"


@dataclass(frozen=True, eq=False)
class Recording:
    """One visit. `lacks` names the attributes missing from a partly described bridge or vehicle."""

    passes: tuple[Pass, ...]
    bridge: Bridge | None = None
    vehicle: Vehicle | None = None
    recorded_at: datetime | None = None
    simulated: bool = False
    attributes: Attributes = field(default_factory=dict)
    path: Path | None = None
    lacks: tuple[str, ...] = ()
    # What analyses have worked out from it, by name, since one baseline serves many visits.
    derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def derive[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self.derived:
            self.derived[key] = compute()
        return cast(Value, self.derived[key])

    @cached_property
    def pass_digests(self) -> tuple[str, ...]:
        """Of each pass's samples: what makes it this recording, whatever its name or attributes."""
        digests = []
        for one_pass in self.passes:
            digest = hashlib.sha256(one_pass.name.encode())
            for channel in sorted(one_pass.channels, key=lambda channel: channel.name):
                digest.update(channel.name.encode())
                digest.update(np.ascontiguousarray(channel.samples))
            digests.append(digest.hexdigest()[:16])
        return tuple(digests)

    @property
    def is_ambient(self) -> bool:
        return bool(self.passes) and all(one.is_ambient for one in self.passes)

    @property
    def is_load_test(self) -> bool:
        """It says so, or a truck crosses a deck again and again with no drone moving."""
        if any(one.speed_m_s for one in self.passes):
            return True
        layouts = {frozenset(c.location for c in one.channels) for one in self.passes}
        has_lanes = all(one.lane_offset_m is not None for one in self.passes)
        return has_lanes and len(layouts) == 1 and len(self.passes) > 2

    @property
    def temperature_c(self) -> float | None:
        """As noted for the whole visit, or else the mean of its passes'."""
        noted = _temperature_c(self.attributes.get("temperature_c"))
        each = [one.temperature_c for one in self.passes if one.temperature_c is not None]
        return sum(each) / len(each) if noted is None and each else noted

    @property
    def expected_crossing(self) -> ExpectedCrossing | None:
        """Of one beam. A deck's passes are cut by what they hold, and not by the vehicle's time."""
        bridge = self.bridge
        return bridge.expected_crossing(self.vehicle) if bridge and not bridge.has_width else None

    @property
    def label(self) -> str:
        """What to call it in a message."""
        return str(self.path) if self.path else "the recording"


def pass_name(index: int) -> str:
    """The name of the pass at a zero-based index."""
    return f"{index + 1:03d}"


def _temperature_c(noted: object) -> float | None:
    return float(noted) if isinstance(noted, int | float) and -100 < noted < 100 else None
