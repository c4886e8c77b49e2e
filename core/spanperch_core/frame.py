"""A rigid frame on piers, as its drawings describe it."""

import re
from dataclasses import dataclass
from typing import ClassVar

from spanperch_core.errors import InputError, require_between
from spanperch_core.location import Location
from spanperch_core.structure import MAX_SPAN_M, Excitation, Structure, require_section


@dataclass(frozen=True)
class Frame(Structure):
    """A continuous deck, rigid with its piers."""

    kind: ClassVar[str] = "frame"
    excitation: ClassVar[Excitation] = "ground"
    takes_vehicle: ClassVar[bool] = False
    sways: ClassVar[bool] = True
    whole: ClassVar[str] = "frame"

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
        require_section(
            "the girder's", self.girder_area_m2, self.girder_inertia_m4, self.girder_modulus_pa
        )
        require_section("the pier's", self.pier_area_m2, self.pier_inertia_m4, self.pier_modulus_pa)

    @property
    def length_m(self) -> float:
        return sum(self.spans_m)

    @property
    def named_perches(self) -> tuple[Location, ...]:
        return tuple(Location(name=point) for point in pier_points(self))

    def require_perch(self, location: Location) -> None:
        if location.name not in (points := pier_points(self)):
            raise InputError(
                f"on a frame, the point must be one of {', '.join(points)}, not {location}"
            )


# The paper's drawing is not available, so the dimensions are our own.
PAPER_FRAME = Frame(
    spans_m=(45.0, 80.0, 80.0, 80.0, 45.0),
    pier_heights_m=(28.0, 42.0, 46.0, 32.0),
    density_kg_m3=2549.0,
    girder_area_m2=10.0,
    girder_inertia_m4=25.0,
    girder_modulus_pa=34.5e9,
    pier_area_m2=9.36,
    pier_inertia_m4=11.17,
    pier_modulus_pa=32.5e9,
)


def pier_points(frame: Frame) -> tuple[str, ...]:
    """Every top, then every base. Models of the frame give their outputs in this order."""
    numbers = range(1, len(frame.pier_heights_m) + 1)
    return tuple(f"pier{number}-{end}" for end in ("top", "base") for number in numbers)


def point_words(point: str) -> str:
    return re.sub(r"pier(\d+)-(\w+)", r"the \2 of pier \1", point)
