"""What the owner's records say of a bridge, apart from its structure."""

from dataclasses import dataclass
from datetime import date

from spanperch_core.errors import InputError, require_between

CAPTIONS = {
    "structure_number": "Structure number",
    "route": "Route",
    "owner": "Owner",
    "location": "Location",
    "agency": "Agency, to head reports",
}


@dataclass(frozen=True)
class Register:
    """`coordinates` are WGS 84 latitude and longitude. `due` holds until a visit is made."""

    structure_number: str = ""
    route: str = ""
    owner: str = ""
    location: str = ""
    agency: str = ""
    coordinates: tuple[float, float] | None = None
    due: date | None = None

    def __post_init__(self) -> None:
        if self.coordinates:
            require_between("the latitude", self.coordinates[0], -90, 90, "degrees")
            require_between("the longitude", self.coordinates[1], -180, 180, "degrees")


def typed_coordinates(text: str) -> tuple[float, float]:
    try:
        latitude, longitude = map(float, text.replace(",", " ").replace("−", "-").split())
    except ValueError:
        raise InputError(
            f"{text!r} is not a latitude and longitude, such as 47.3977, 8.5456"
        ) from None
    return latitude, longitude
