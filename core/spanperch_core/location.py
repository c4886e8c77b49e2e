"""Where something is on a structure."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

# A location as people, files and JSON write it: metres along, metres along and across, or a name.
type Place = float | tuple[float, float] | str
type Configuration = Mapping[int, Place]  # drone to place
type Layout = Mapping[int, Location]  # the same, as locations


@dataclass(frozen=True)
class Location:
    """Metres from the first abutment and from the left edge, and a name. Any may be unknown."""

    along_m: float | None = None
    across_m: float | None = None
    name: str | None = None

    @classmethod
    def of(cls, place: Place | None) -> Self:
        if isinstance(place, str):
            return cls(name=place)
        return cls(*place) if isinstance(place, tuple | list) else cls(place)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Metres along such as 2.5, along and across such as 2.5:1, or else a name."""
        along, colon, across = text.partition(":")
        try:
            return cls(float(along), float(across) if colon else None)
        except ValueError:
            return cls(name=text)

    def __bool__(self) -> bool:
        return bool(self.name) or self.along_m is not None

    def __str__(self) -> str:
        if self.name or self.along_m is None:
            return self.name or "unknown"
        across = "" if self.across_m is None else f", {self.across_m:g} m across"
        return f"{self.along_m:g} m{across}"

    @property
    def place(self) -> Place:
        if self.name or self.along_m is None:
            return self.name or ""
        return self.along_m if self.across_m is None else (self.along_m, self.across_m)

    def distance_m(self, other: Location) -> float:
        """In plan. Infinite unless both have coordinates."""
        if self.along_m is None or other.along_m is None:
            return math.inf
        return math.hypot(
            self.along_m - other.along_m, (self.across_m or 0) - (other.across_m or 0)
        )


def layouts_of(configurations: Iterable[Configuration]) -> tuple[Layout, ...]:
    return tuple({d: Location.of(place) for d, place in each.items()} for each in configurations)


def configurations_of(layouts: Iterable[Layout]) -> tuple[dict[int, Place], ...]:
    return tuple({drone: at.place for drone, at in each.items()} for each in layouts)
