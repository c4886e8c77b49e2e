"""One simply supported beam, as its drawings describe it."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from spanperch_core.errors import InputError, require_between
from spanperch_core.location import Location
from spanperch_core.structure import MAX_SPAN_M, Excitation, Structure, require_section
from spanperch_core.vehicle import ExpectedCrossing, Vehicle


@dataclass(frozen=True)
class Girder(Structure):
    """One span. `identity` is the owner's name or number for it, the same on each visit."""

    kind: ClassVar[str] = "girder"
    excitation: ClassVar[Excitation] = "vehicle"
    takes_load_test: ClassVar[bool] = True

    span_m: float
    depth_m: float
    area_m2: float
    inertia_m4: float
    modulus_pa: float
    density_kg_m3: float
    identity: str = ""
    first_abutment: str = ""
    second_abutment: str = ""
    girder_count: int = 1
    skew_deg: float = 0.0
    continuous: bool = False

    def __post_init__(self) -> None:
        require_between("the span", self.span_m, 0.5, MAX_SPAN_M, "m")
        require_between("the depth", self.depth_m, 0.005, self.span_m, "m")
        require_section("the", self.area_m2, self.inertia_m4, self.modulus_pa)
        require_between("the density", self.density_kg_m3, 100, 1e5, "kg/m³")
        require_between("the number of girders", self.girder_count, 1, 100)
        require_between("the skew", self.skew_deg, -80, 80, "degrees")

    @classmethod
    def rectangular(
        cls,
        span_m: float,
        width_m: float,
        depth_m: float,
        modulus_pa: float = 30e9,
        density_kg_m3: float = 2549.0,
    ) -> Self:
        require_between("the width", width_m, 0.005, 100, "m")
        area_m2 = width_m * depth_m
        return cls(span_m, depth_m, area_m2, area_m2 * depth_m**2 / 12, modulus_pa, density_kg_m3)

    @classmethod
    def fields_from(cls, attributes: dict[str, Any]) -> dict[str, Any]:
        if not {"span_m", "width_m", "depth_m"} <= attributes.keys():
            return attributes
        section = cls.rectangular(*(attributes[name] for name in ("span_m", "width_m", "depth_m")))
        return {"area_m2": section.area_m2, "inertia_m4": section.inertia_m4} | attributes

    @property
    def attributes(self) -> dict[str, Any]:
        values = super().attributes
        if self.width_m:
            del values["area_m2"], values["inertia_m4"]
            values["width_m"] = self.width_m
        return values

    @property
    def length_m(self) -> float:
        return self.span_m

    def require_perch(self, location: Location) -> None:
        if location.name or location.along_m is None:
            raise InputError(f"on a girder, a position must be a distance, not {str(location)!r}")
        require_between("the position", location.along_m, 0, self.span_m, "m")

    def expected_crossing(self, vehicle: Vehicle | None) -> ExpectedCrossing | None:
        if vehicle is None:
            return None
        return ExpectedCrossing(vehicle.crossing_s(self.span_m), self.first_frequency_hz)

    @property
    def width_m(self) -> float | None:
        """The width of a rectangular section; None for any other shape."""
        is_rectangle = math.isclose(self.inertia_m4, self.area_m2 * self.depth_m**2 / 12)
        return round(self.area_m2 / self.depth_m, 12) if is_rectangle else None

    @property
    def mass_kg_m(self) -> float:
        return self.area_m2 * self.density_kg_m3

    @property
    def rigidity_n_m2(self) -> float:
        return self.modulus_pa * self.inertia_m4

    @property
    def shear_length_m2(self) -> float:
        """EI / κGA as for a solid section, with ν = 0.2 and κ = 5/6. A thin web has more."""
        return 2.88 * self.inertia_m4 / self.area_m2

    @property
    def first_frequency_hz(self) -> float:
        """Of the simply supported Euler-Bernoulli beam."""
        return math.pi / (2 * self.span_m**2) * math.sqrt(self.rigidity_n_m2 / self.mass_kg_m)

    @property
    def is_skewed(self) -> bool:
        """By more than a beam's model can ignore."""
        return abs(self.skew_deg) > 10

    @property
    def outside_beam_model(self) -> tuple[str, ...]:
        """What sets this deck apart from a simple beam. If anything, only modes are tracked."""
        features = (
            (self.girder_count > 1, f"has {self.girder_count} girders"),
            (self.is_skewed, f"is skewed by {abs(self.skew_deg):g}°"),
            (self.continuous, "is continuous over a support"),
            (self.span_m < 7 * self.depth_m, "is too deep for its span"),
            # A section is at least as wide as its area over its depth.
            (self.span_m * self.depth_m < 4 * self.area_m2, "is too wide for its span"),
        )
        return tuple(words for present, words in features if present)


PAPER_GIRDER = Girder.rectangular(span_m=10.0, width_m=0.3, depth_m=0.9)
