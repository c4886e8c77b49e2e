"""What every kind of structure has, and the limits that they share."""

from typing import Any, ClassVar, Literal

from spanperch_core.errors import require_between
from spanperch_core.location import Location
from spanperch_core.vehicle import ExpectedCrossing, Vehicle

GRAVITY_M_S2 = 9.80665
MAX_SPAN_M = 2000.0

type Excitation = Literal["vehicle", "ambient", "ground"]


class Structure:
    """A kind overrides what differs. `excitation` is what shakes it, where no vehicle is named."""

    kind: ClassVar[str]
    excitation: ClassVar[Excitation]
    sways: ClassVar[bool] = False  # its sensors measure along the bridge, and not upwards
    has_width: ClassVar[bool] = False  # its perches have offsets, and vehicles keep to lanes
    resurfacing_pct: ClassVar[float] = 0.0  # how far new surfacing might lower its frequencies
    own_scatter: ClassVar[float] = 1.0  # how far a season moves its modes apart, to a beam's 1
    takes_vehicle: ClassVar[bool] = True  # a test vehicle may be what shakes it
    takes_load_test: ClassVar[bool] = False
    is_modelled: ClassVar[bool] = True  # or else it is neither simulated nor diagnosed
    not_structural: ClassVar[tuple[str, ...]] = ()  # fields that may change between visits
    usual_drones: ClassVar[int] = 3
    whole: ClassVar[str] = "span"  # as in "the whole span"

    @classmethod
    def fields_from(cls, attributes: dict[str, Any]) -> dict[str, Any]:
        """Its dataclass's fields, from the attributes of a recording's /bridge."""
        return attributes

    @property
    def noun(self) -> str:
        """Its kind, in a sentence."""
        return self.kind

    @property
    def attributes(self) -> dict[str, Any]:
        values = {name: int(v) if isinstance(v, bool) else v for name, v in vars(self).items()}
        return {"kind": self.kind, **values}

    @property
    def named_perches(self) -> tuple[Location, ...]:
        """If it has any, a drone perches nowhere else."""
        return ()

    def measured_axis(
        self, location: Location, along: tuple[float, ...]
    ) -> tuple[float, ...] | None:
        """At a named perch, given the sensor's axis that points `along` it. None is upwards."""
        return along

    def direction_in(self, lane_m: float) -> int:
        """1 where traffic in that lane comes from the first abutment, and otherwise -1."""
        return 1

    def describe(self, location: Location) -> str:
        """The member that it is on, where there are several."""
        return ""

    @property
    def lean(self) -> float:
        """How far a support lies further ahead for each metre to the right."""
        return 0.0

    def carried(self, location: Location, corrected: Any) -> Location:
        """Where a perch on it is, on a corrected description of it."""
        return location

    def expected_crossing(self, vehicle: Vehicle | None) -> ExpectedCrossing | None:
        """None unless each pass is one crossing, followed by a free decay."""
        return None


def require_section(whose: str, area_m2: float, inertia_m4: float, modulus_pa: float) -> None:
    require_between(f"{whose} section area", area_m2, 1e-5, 1e3, "m²")
    require_between(f"{whose} second moment of area", inertia_m4, 1e-11, 1e5, "m⁴")
    require_between(f"{whose} modulus", modulus_pa, 1e8, 1e12, "Pa")
