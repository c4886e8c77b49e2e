"""Where a drone is perched, how that is known, and how well."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from spanperch_core.bridge import Bridge, require_perch
from spanperch_core.errors import InputError, require_between
from spanperch_core.location import Location
from spanperch_core.structure import MAX_SPAN_M

# One standard deviation, by how the position was found. These are assumptions, not measurements.
POSITION_SD_M = {"plan": 0.05, "drone": 0.05, "operator": 0.05, "tape": 0.01, "laser": 0.005}
NOSE_ALONG_THE_BRIDGE = (1.0, 0.0, 0.0)


@dataclass(frozen=True)
class Placement:
    """`axis` is the measured direction in sensor axes, where that is not upwards."""

    location: Location = field(default_factory=Location)
    axis: tuple[float, ...] | None = None
    position_sd_m: float | None = None
    source: str = "plan"


def usual_axis(bridge: Bridge | None) -> tuple[float, ...] | None:
    """What a drone measures along until its perch is confirmed. None is the vertical."""
    return NOSE_ALONG_THE_BRIDGE if bridge and bridge.sways else None


def placement_at(
    location: Location,
    bridge: Bridge | None,
    source: str,
    axis: tuple[float, ...] = NOSE_ALONG_THE_BRIDGE,
) -> Placement:
    """Refuses a location that is not on the bridge."""
    if source not in POSITION_SD_M:
        raise InputError(f"a position's source must be one of {', '.join(POSITION_SD_M)}")
    require_perch(bridge, location)
    if location.along_m is not None:
        require_between("a position", location.along_m, 0, MAX_SPAN_M, "m")
        return Placement(location, position_sd_m=POSITION_SD_M[source], source=source)
    if len(axis) != 3 or not abs(sum(part**2 for part in axis) - 1) < 0.05:
        raise InputError(f"the axis must be a unit vector of three numbers, not {axis}")
    return Placement(
        location, bridge.measured_axis(location, axis) if bridge else axis, source=source
    )


def parse_placements(texts: Iterable[str], bridge: Bridge | None) -> dict[str, Placement]:
    """From words such as 1=2.5 or 1=pier1-top."""
    placements = {}
    for text in texts:
        sensor, _, where = text.partition("=")
        if not re.fullmatch(r"[1-9]\d*(-\d+)?", sensor) or sensor in placements:
            raise InputError(f"{text!r} must be DRONE=PLACE, once for each drone, such as 1=2.5")
        placements[sensor] = placement_at(Location.parse(where), bridge, "operator")
    return placements
