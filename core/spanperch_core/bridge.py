"""Bridges and test vehicles, as the drawings and the driver's orders describe them."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

from spanperch_core.errors import InputError, require_between

GRAVITY_M_S2 = 9.80665
MAX_SPAN_M = 2000.0


@dataclass(frozen=True)
class Girder:
    """One span. `identity` is the owner's name or number for it, the same on each visit."""

    kind: ClassVar[str] = "girder"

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
        _require_section("the", self.area_m2, self.inertia_m4, self.modulus_pa)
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
    def outside_beam_model(self) -> tuple[str, ...]:
        """What sets this deck apart from a simple beam. If anything, only modes are tracked."""
        features = (
            (self.girder_count > 1, f"has {self.girder_count} girders"),
            (abs(self.skew_deg) > 10, f"is skewed by {abs(self.skew_deg):g}°"),
            (self.continuous, "is continuous over a support"),
            (self.span_m < 7 * self.depth_m, "is too deep for its span"),
            # A section is at least as wide as its area over its depth.
            (self.span_m * self.depth_m < 4 * self.area_m2, "is too wide for its span"),
        )
        return tuple(words for present, words in features if present)


@dataclass(frozen=True)
class Frame:
    """A continuous deck, rigid with its piers."""

    kind: ClassVar[str] = "frame"

    spans_m: tuple[float, ...]
    pier_heights_m: tuple[float, ...]
    density_kg_m3: float
    girder_area_m2: float
    girder_inertia_m4: float
    girder_modulus_pa: float
    pier_area_m2: float
    pier_inertia_m4: float
    pier_modulus_pa: float
    identity: str = ""
    first_abutment: str = ""
    second_abutment: str = ""

    def __post_init__(self) -> None:
        require_between("the number of piers", len(self.pier_heights_m), 1, 32)
        if len(self.spans_m) != len(self.pier_heights_m) + 1:
            raise InputError(
                f"a frame with {len(self.pier_heights_m)} piers has "
                f"{len(self.pier_heights_m) + 1} spans, not {len(self.spans_m)}"
            )
        for span_m in self.spans_m:
            require_between("a span", span_m, 0.5, MAX_SPAN_M, "m")
        for height_m in self.pier_heights_m:
            require_between("a pier's height", height_m, 0.5, 500, "m")
        require_between("the density", self.density_kg_m3, 100, 1e5, "kg/m³")
        _require_section(
            "the girder's", self.girder_area_m2, self.girder_inertia_m4, self.girder_modulus_pa
        )
        _require_section(
            "the pier's", self.pier_area_m2, self.pier_inertia_m4, self.pier_modulus_pa
        )


type Bridge = Girder | Frame


@dataclass(frozen=True)
class Vehicle:
    """Offsets are measured back from the front axle."""

    axle_masses_kg: tuple[float, ...] = (5000.0,)
    axle_offsets_m: tuple[float, ...] = (0.0,)
    speed_m_s: float = 10.0

    def __post_init__(self) -> None:
        require_between("the number of axles", len(self.axle_masses_kg), 1, 16)
        if len(self.axle_offsets_m) != len(self.axle_masses_kg):
            raise InputError(
                f"the vehicle has {len(self.axle_masses_kg)} axle masses "
                f"but {len(self.axle_offsets_m)} axle offsets"
            )
        for mass_kg, offset_m in zip(self.axle_masses_kg, self.axle_offsets_m, strict=True):
            require_between("an axle's mass", mass_kg, 1, 1e5, "kg")
            require_between("an axle's offset", offset_m, 0, 60, "m")
        require_between("the vehicle's speed", self.speed_m_s, 0.5, 100, "m/s")

    def crossing_s(self, span_m: float) -> float:
        """From the first axle entering to the last one leaving."""
        return (span_m + max(self.axle_offsets_m)) / self.speed_m_s


def _require_section(whose: str, area_m2: float, inertia_m4: float, modulus_pa: float) -> None:
    require_between(f"{whose} section area", area_m2, 1e-5, 1e3, "m²")
    require_between(f"{whose} second moment of area", inertia_m4, 1e-11, 1e5, "m⁴")
    require_between(f"{whose} modulus", modulus_pa, 1e8, 1e12, "Pa")


PAPER_GIRDER = Girder.rectangular(span_m=10.0, width_m=0.3, depth_m=0.9)
