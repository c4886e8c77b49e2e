"""A deck: a slab, perhaps on girders, skewed and continuous, as its drawings describe it."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, ClassVar

from spanperch_core.errors import InputError, require_between
from spanperch_core.location import Location
from spanperch_core.structure import Excitation, Structure, require_section
from spanperch_core.vehicle import ExpectedCrossing, Vehicle

MAX_SPANS, MAX_GIRDERS, MAX_SKEW_DEG = 5, 24, 45.0
SPAN_RANGE_M, WIDTH_RANGE_M = (4.0, 80.0), (2.0, 40.0)
LANE_WIDTH_M = 3.6
_SLAB_LINES = 4
_FIRST_FREQUENCY_HZ_M = 90.0  # a rule of thumb, over the longest span
_ON_A_LINE_M = 0.3
KERB_M = 0.4  # taken by each barrier
_SUPPORT_REACH_M = 0.5  # a girder's end reaches past its bearing


@dataclass(frozen=True)
class Deck(Structure):
    """Offsets are from the left edge. With no girders it is a slab, and with no bearings that
    slab bears along its whole width. The `girder_` fields are of one bare girder."""

    kind: ClassVar[str] = "deck"
    excitation: ClassVar[Excitation] = "ambient"
    takes_load_test: ClassVar[bool] = True
    has_width: ClassVar[bool] = True
    resurfacing_pct: ClassVar[float] = 7.0
    own_scatter: ClassVar[float] = 3.0
    usual_drones: ClassVar[int] = 6
    whole: ClassVar[str] = "deck"

    spans_m: tuple[float, ...]
    width_m: float
    slab_depth_m: float
    slab_modulus_pa: float
    slab_density_kg_m3: float
    skew_deg: float = 0.0
    surfacing_kg_m2: float = 0.0
    barrier_kg_m: float = 0.0  # on each edge
    girder_offsets_m: tuple[float, ...] = ()
    girder_depth_m: float = 0.0
    girder_centroid_m: float = 0.0  # below the slab's underside
    girder_area_m2: float = 0.0
    girder_inertia_m4: float = 0.0
    girder_torsion_m4: float = 0.0
    girder_modulus_pa: float = 0.0
    girder_density_kg_m3: float = 0.0
    diaphragm_positions_m: tuple[float, ...] = ()
    diaphragm_rigidity_n_m2: float = 0.0
    bearing_offsets_m: tuple[float, ...] = ()
    identity: str = ""
    first_abutment: str = ""
    second_abutment: str = ""

    def __post_init__(self) -> None:
        require_between("the number of a deck's spans", len(self.spans_m), 1, MAX_SPANS)
        for span_m in self.spans_m:
            require_between("a deck's span", span_m, *SPAN_RANGE_M, "m")
        require_between("the deck's width", self.width_m, *WIDTH_RANGE_M, "m")
        require_between("the deck's skew", self.skew_deg, -MAX_SKEW_DEG, MAX_SKEW_DEG, "degrees")
        require_between("the slab's depth", self.slab_depth_m, 0.08, 2, "m")
        require_between("the slab's modulus", self.slab_modulus_pa, 1e9, 1e12, "Pa")
        require_between("the slab's density", self.slab_density_kg_m3, 100, 1e5, "kg/m³")
        require_between("the surfacing", self.surfacing_kg_m2, 0, 3000, "kg/m²")
        require_between("a barrier's mass", self.barrier_kg_m, 0, 5000, "kg/m")
        require_between("a diaphragm's rigidity", self.diaphragm_rigidity_n_m2, 0, 1e12, "N·m²")
        for position_m in self.diaphragm_positions_m:
            require_between("a diaphragm's position", position_m, 0, self.length_m + 0.01, "m")
        require_between("the number of diaphragms", len(self.diaphragm_positions_m), 0, 100)
        self._require_across("girder", self.girder_offsets_m)
        self._require_across("bearing", self.bearing_offsets_m)
        if self.girder_offsets_m:
            depth_m = self.girder_depth_m
            require_between("the girders' depth", depth_m, 0.1, 6, "m")
            require_between(
                "the depth of a girder's centroid", self.girder_centroid_m, 0, depth_m, "m"
            )
            require_section(
                "the girders'", self.girder_area_m2, self.girder_inertia_m4, self.girder_modulus_pa
            )
            require_between("the girders' torsion constant", self.girder_torsion_m4, 0, 100, "m⁴")
            require_between("the girders' density", self.girder_density_kg_m3, 100, 1e5, "kg/m³")

    @property
    def length_m(self) -> float:
        return sum(self.spans_m)

    @property
    def supports_m(self) -> tuple[float, ...]:
        return tuple(accumulate(self.spans_m, initial=0.0))

    @property
    def lean(self) -> float:
        return math.tan(math.radians(self.skew_deg))

    @property
    def lines_m(self) -> tuple[float, ...]:
        """The girders, or the middles of a slab's four strips."""
        strips = (self.width_m * (k + 0.5) / _SLAB_LINES for k in range(_SLAB_LINES))
        return self.girder_offsets_m or tuple(round(each, 3) for each in strips)

    @property
    def line_word(self) -> str:
        return "girder" if self.girder_offsets_m else "strip"

    @property
    def lanes_m(self) -> tuple[float, ...]:
        """The centres of the outermost lanes, the right-hand one first. A narrow deck has one."""
        margin_m = KERB_M + LANE_WIDTH_M / 2
        if self.width_m < 2 * margin_m + 1:
            return (self.width_m / 2,)
        return round(self.width_m - margin_m, 2), round(margin_m, 2)

    @property
    def eccentricity_m(self) -> float:
        """Of a girder's centroid, below the slab's middle."""
        return self.slab_depth_m / 2 + self.girder_centroid_m

    def direction_in(self, lane_m: float) -> int:
        """Driving on the right."""
        return 1 if lane_m >= self.width_m / 2 else -1

    def span_of(self, along_m: float) -> int:
        """From 1."""
        return min(max(bisect_right(self.supports_m, along_m), 1), len(self.spans_m))

    def line_of(self, across_m: float) -> int:
        """The nearest girder or strip, from 1."""
        return 1 + min(range(len(self.lines_m)), key=lambda k: abs(self.lines_m[k] - across_m))

    def describe(self, location: Location) -> str:
        if location.across_m is None:
            return ""
        line = self.line_of(location.across_m)
        is_on_it = abs(self.lines_m[line - 1] - location.across_m) < _ON_A_LINE_M
        return f"{self.line_word} {line}" if is_on_it else ""

    def require_perch(self, location: Location) -> None:
        if location.along_m is None or location.across_m is None:
            raise InputError(
                "on a deck, a perch needs its position and its offset from the left edge, "
                f"such as 4.5:2, not {location}"
            )
        reach_m = _SUPPORT_REACH_M
        if not (-reach_m <= location.along_m <= self.length_m + reach_m) or not (
            0 <= location.across_m <= self.width_m
        ):
            raise InputError(
                f"the perch at {location} is off the deck, which is {self.length_m:g} m long "
                f"and {self.width_m:g} m wide"
            )

    def crossing_s(self, vehicle: Vehicle) -> float:
        return vehicle.crossing_s(self.length_m + abs(self.lean) * vehicle.track_m)

    def expected_crossing(self, vehicle: Vehicle | None) -> ExpectedCrossing | None:
        frequency_hz = min(_FIRST_FREQUENCY_HZ_M / max(self.spans_m), 7.0)
        return ExpectedCrossing(self.crossing_s(vehicle), frequency_hz) if vehicle else None

    def carried(self, location: Location, corrected: Any) -> Location:
        """A perch on a girder stays on it."""
        lines_m = getattr(corrected, "girder_offsets_m", ())
        if location.across_m in self.girder_offsets_m and len(lines_m) == len(self.lines_m):
            return replace(location, across_m=lines_m[self.lines_m.index(location.across_m)])
        return location

    def _require_across(self, what: str, offsets_m: tuple[float, ...]) -> None:
        if offsets_m:
            require_between(
                f"the number of {what}s across the deck", len(offsets_m), 2, MAX_GIRDERS
            )
        for offset_m in offsets_m:
            require_between(f"a {what}'s offset", offset_m, 0, self.width_m, "m")
        if any(right - left < 0.2 for left, right in pairwise(offsets_m)):
            raise InputError(f"the {what}s' offsets must rise from left to right, by 0.2 m or more")
