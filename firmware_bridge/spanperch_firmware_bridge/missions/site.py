"""Where a bridge is, and where drones may fly beside it."""

import json
import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError, require_between
from spanperch_core.structure import MAX_SPAN_M

type Coordinates = tuple[float, float]  # WGS 84 latitude and longitude, in degrees
MAX_CORNERS = 64
MARGIN_M = 2.0  # kept from the deck and from each keep-out zone
_MAX_FILE_BYTES = 1 << 20
_FARTHEST_M = 3000.0
_RADIUS_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 6.69437999014e-3


@dataclass(frozen=True)
class Site:
    """The abutments are on the deck's centre line. `height_m` is above the launch point.

    `side` is left or right, looking from the first abutment to the second. Hold points lie
    `standoff_m` outside the deck's edge on that side. `launch_altitude_m` is above sea level.
    """

    first_abutment: Coordinates
    second_abutment: Coordinates
    launch: Coordinates
    deck_width_m: float
    height_m: float
    side: str
    standoff_m: float = 5.0
    keep_out: tuple[tuple[Coordinates, ...], ...] = ()
    launch_altitude_m: float | None = None

    def __post_init__(self) -> None:
        corners = [corner for zone in self.keep_out for corner in zone]
        if len(corners) > MAX_CORNERS or any(len(zone) < 3 for zone in self.keep_out):
            raise InputError(
                f"keep-out zones need 3 corners each, and {MAX_CORNERS} at most in all"
            )
        for place in (self.first_abutment, self.second_abutment, self.launch, *corners):
            require_between("a latitude", place[0], -85, 85, "degrees")
            require_between("a longitude", place[1], -180, 180, "degrees")
            distance_m = float(np.linalg.norm(self._east_north_m(place)))
            require_between(f"the distance to {place}", distance_m, 0, _FARTHEST_M, "m")
        require_between("the distance between the abutments", self.length_m, 0.5, MAX_SPAN_M, "m")
        require_between("the deck's width", self.deck_width_m, 0.1, 100, "m")
        require_between("the height", self.height_m, -120, 120, "m")
        require_between("the standoff", self.standoff_m, MARGIN_M + 0.5, 100, "m")
        require_between("the launch point's altitude", self.launch_altitude_m or 0, -430, 6000, "m")
        if self.side not in ("left", "right"):
            raise InputError(f"the side must be left or right, not {self.side!r}")

    @property
    def length_m(self) -> float:
        return float(np.linalg.norm(self._east_north_m(self.second_abutment)))

    @property
    def heading_deg(self) -> float:
        return math.degrees(math.atan2(*self._east_north_m(self.second_abutment))) % 360

    def altitude_m(self, height_m: float) -> float:
        """Missions fly by altitude, since arming on a perch moves the home that heights use."""
        if self.launch_altitude_m is None:
            raise InputError(
                "the site needs the launch point's altitude above sea level (launch_altitude_m), "
                "as a drone that stands there reports it"
            )
        return round(self.launch_altitude_m + height_m, 2)

    def local_m(self, place: Coordinates) -> Floats:
        """Along the bridge from the first abutment, and out from it on the approach side."""
        return np.asarray(self._axes() @ self._east_north_m(place))

    def coordinates(self, local_m: Floats) -> Coordinates:
        east_deg, north_deg = self._axes().T @ local_m / self._metres_per_degree()
        latitude, longitude = self.first_abutment
        return float(latitude + north_deg), float((longitude + east_deg + 180) % 360 - 180)

    def _axes(self) -> Floats:
        east, north = self._east_north_m(self.second_abutment) / self.length_m
        leftwards = 1 if self.side == "left" else -1
        return np.array([[east, north], [-north * leftwards, east * leftwards]])

    def _east_north_m(self, place: Coordinates) -> Floats:
        latitude, longitude = self.first_abutment
        degrees = np.array([(place[1] - longitude + 180) % 360 - 180, place[0] - latitude])
        return np.asarray(degrees * self._metres_per_degree())

    def _metres_per_degree(self) -> Floats:
        latitude = math.radians(self.first_abutment[0])
        squash = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
        radii = [math.cos(latitude) / squash**0.5, (1 - _ECCENTRICITY_SQUARED) / squash**1.5]
        return np.asarray(np.array(radii) * math.radians(_RADIUS_M))


def read_site(path: Path) -> Site:
    """From JSON with `Site`'s field names. Any other name is refused, as it may be misspelt."""
    try:
        with path.open("rb") as file:
            text = file.read(_MAX_FILE_BYTES + 1)
        if len(text) > _MAX_FILE_BYTES:
            raise InputError("too large for a site file")
        given = json.loads(text, object_pairs_hook=_once_each)
        if not isinstance(given, dict):
            raise InputError("a site is a JSON object")
        names = {field.name for field in fields(Site)}
        if unknown := given.keys() - names:
            raise InputError(f"{min(unknown)!r} is none of {', '.join(sorted(names))}")
        if missing := names - {"standoff_m", "keep_out", "launch_altitude_m"} - given.keys():
            raise InputError(f"lacks {', '.join(sorted(missing))}")
        return Site(**{name: _converted(name, value) for name, value in given.items()})
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise InputError("a name is given twice")
    return dict(pairs)


def _converted(name: str, value: Any) -> Any:
    try:
        if name == "keep_out":
            return tuple(tuple(map(_coordinates, zone)) for zone in value)
        if name == "side" or (name, value) == ("launch_altitude_m", None):
            return value
        return float(value) if name.endswith("_m") else _coordinates(value)
    except (TypeError, ValueError, OverflowError) as error:
        wanted = "a number" if name.endswith("_m") else "made of [latitude, longitude] pairs"
        raise InputError(f"{name} must be {wanted}") from error


def _coordinates(value: Any) -> Coordinates:
    latitude, longitude = value if isinstance(value, list) else []
    return float(latitude), float(longitude)
