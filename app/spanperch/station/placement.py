"""Where a drone is perched, how that is known, and how well."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from spanperch_core.bridge import MAX_SPAN_M, Bridge, Frame, Girder
from spanperch_core.errors import InputError, require_between

type Place = float | str  # metres along a girder, or a frame's point such as "pier1-top"
# One standard deviation, by how the position was found. These are assumptions, not measurements.
POSITION_SD_M = {"plan": 0.05, "drone": 0.05, "operator": 0.05, "tape": 0.01, "laser": 0.005}
NOSE_ALONG_THE_BRIDGE = (1.0, 0.0, 0.0)


@dataclass(frozen=True)
class Placement:
    """`axis` points to the far abutment, in sensor axes. Only a frame's points have one."""

    position_m: float | None = None
    point: str | None = None
    axis: tuple[float, ...] | None = None
    position_sd_m: float | None = None
    source: str = "plan"


def placement_at(
    place: Place,
    bridge: Bridge | None,
    source: str,
    axis: tuple[float, ...] = NOSE_ALONG_THE_BRIDGE,
) -> Placement:
    """Refuses a place that is not on the bridge."""
    if source not in POSITION_SD_M:
        raise InputError(f"a position's source must be one of {', '.join(POSITION_SD_M)}")
    if not isinstance(place, str):
        if isinstance(bridge, Frame):
            raise InputError("on a frame, a drone perches at a point such as pier1-top")
        require_between("a position", place, 0, bridge.span_m if bridge else MAX_SPAN_M, "m")
        return Placement(float(place), position_sd_m=POSITION_SD_M[source], source=source)
    pier = re.fullmatch(r"pier([1-9]\d?)-(top|base)", place)
    if (
        not pier
        or isinstance(bridge, Girder)
        or (bridge and int(pier[1]) > len(bridge.pier_heights_m))
    ):
        raise InputError(f"{place!r} is not metres along a girder, or a frame's pier top or base")
    if len(axis) != 3 or not abs(sum(part**2 for part in axis) - 1) < 0.05:
        raise InputError(f"the axis must be a unit vector of three numbers, not {axis}")
    return Placement(point=place, axis=axis, source=source)


def parse_placements(texts: Iterable[str], bridge: Bridge | None) -> dict[str, Placement]:
    """From words such as 1=2.5 or 1=pier1-top."""
    placements = {}
    for text in texts:
        sensor, _, where = text.partition("=")
        if not re.fullmatch(r"[1-9]\d*(-\d+)?", sensor) or sensor in placements:
            raise InputError(f"{text!r} must be DRONE=PLACE, once for each drone, such as 1=2.5")
        place: Place = float(where) if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", where) else where
        placements[sensor] = placement_at(place, bridge, "operator")
    return placements
