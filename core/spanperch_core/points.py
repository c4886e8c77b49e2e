"""Any other structure, such as a truss, an arch or a footbridge: named points and no model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

from spanperch_core.errors import InputError, require_between
from spanperch_core.location import Location
from spanperch_core.structure import MAX_SPAN_M, Excitation, Structure

MAX_POINTS = 200
_LONGEST_NAME = 40


@dataclass(frozen=True)
class Points(Structure):
    """`names` has a line for each point. `lateral` is 1 where it is measured across the bridge,
    and 0 where upwards."""

    kind: ClassVar[str] = "points"
    excitation: ClassVar[Excitation] = "ambient"
    whole: ClassVar[str] = "structure"
    takes_vehicle: ClassVar[bool] = False
    is_modelled: ClassVar[bool] = False
    not_structural: ClassVar[tuple[str, ...]] = ("footbridge",)

    length_m: float
    names: str
    positions_m: tuple[float, ...]
    lateral: tuple[float, ...]
    identity: str = ""
    first_abutment: str = ""
    second_abutment: str = ""
    footbridge: bool = False  # its vibration then has a comfort class

    def __post_init__(self) -> None:
        require_between("the structure's length", self.length_m, 1, MAX_SPAN_M, "m")
        names = self.names.splitlines()
        require_between("the number of points", len(names), 1, MAX_POINTS)
        if not len(names) == len(self.positions_m) == len(self.lateral):
            raise InputError("each point needs a name, a position and a direction")
        for name, position_m in zip(names, self.positions_m, strict=True):
            if not (0 < len(name) <= _LONGEST_NAME and Location.parse(name).name):
                raise InputError(
                    f"{name!r}: a point's name is 1 to {_LONGEST_NAME} letters, and not a number"
                )
            if names.count(name) > 1:
                raise InputError(f"two points are named {name!r}; give each direction its own name")
            require_between(f"the position of {name}", position_m, 0, self.length_m, "m")

    @classmethod
    def of(cls, length_m: float, points: Iterable[tuple[str, float, bool]]) -> Self:
        """From each point's name, its position, and whether it is lateral."""
        listed = list(points)
        return cls(
            length_m,
            "\n".join(name for name, _, _ in listed),
            tuple(position_m for _, position_m, _ in listed),
            tuple(float(is_lateral) for _, _, is_lateral in listed),
        )

    @property
    def noun(self) -> str:
        return "footbridge" if self.footbridge else "listed structure"

    @property
    def named_perches(self) -> tuple[Location, ...]:
        return tuple(Location(name=name) for name in self.names.splitlines())

    @property
    def along_m(self) -> dict[Location, float]:
        return dict(zip(self.named_perches, self.positions_m, strict=True))

    def is_lateral(self, location: Location) -> bool:
        return bool(self.lateral[self.named_perches.index(Location(name=location.name))])

    def measured_axis(
        self, location: Location, along: tuple[float, ...]
    ) -> tuple[float, ...] | None:
        # A drone's z axis is near the vertical, so this is `along` turned a quarter about it.
        return (-along[1], along[0], along[2]) if self.is_lateral(location) else None

    def require_perch(self, location: Location) -> None:
        if Location(name=location.name) not in self.named_perches:
            names = ", ".join(self.names.splitlines())
            raise InputError(f"the point must be one of {names}, not {location}")


EXAMPLE_POINTS = Points.of(
    40.0,
    [
        ("Quarter", 10.0, False),
        ("Third", 13.5, False),
        ("Middle", 20.0, False),
        ("Middle, sideways", 20.0, True),
        ("Three quarters", 30.0, False),
    ],
)
