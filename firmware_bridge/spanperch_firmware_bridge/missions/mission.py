"""One mission for each move of a plan, so that one drone flies at a time.

GNSS fails under a deck, so a mission begins and ends outside its edge and the pilot flies the last
metres. No mission lands, or works the gripper.
"""

from dataclasses import dataclass

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError
from spanperch_core.location import Location
from spanperch_core.plan import Move, Plan
from spanperch_firmware_bridge.framing import mavlink
from spanperch_firmware_bridge.missions.airspace import Airspace
from spanperch_firmware_bridge.missions.site import MARGIN_M, Coordinates, Site

LOWEST_HEIGHT_M = 2.0  # above the launch point


@dataclass(frozen=True)
class Item:
    """`height_m` is above the launch point."""

    command: int
    place: Coordinates
    height_m: float
    heading_deg: float

    @property
    def parameters(self) -> tuple[float, float, float, float]:
        return (0.0, 0.0, 0.0, self.heading_deg)


@dataclass(frozen=True)
class Mission:
    """`number` is its turn, from 1."""

    number: int
    move: Move
    items: tuple[Item, ...]
    site: Site

    @property
    def summary(self) -> str:
        start, end = (at or "the launch point" for at in (self.move.origin, self.move.destination))
        return f"drone {self.move.drone} from {start} to {end}"


def plan_missions(plan: Plan, site: Site, lean: float = 0.0) -> list[Mission]:
    """`lean` is the tangent of the deck's skew."""
    if abs(site.length_m - plan.span_m) > max(2.0, 0.05 * plan.span_m):
        raise InputError(
            f"the abutments are {site.length_m:.1f} m apart, but the span is {plan.span_m:g} m"
        )
    airspace = Airspace(site)
    heading_deg = round(site.heading_deg, 1)
    launch = site.local_m(site.launch)
    launch_height_m = max(site.height_m, LOWEST_HEIGHT_M)
    if not airspace.is_free(launch):
        raise InputError(
            f"the launch point must be on the {site.side} of the bridge, and {MARGIN_M:g} m clear "
            "of the deck's line and of every keep-out zone"
        )

    def hold_point(perch: Location | None) -> Floats:
        """Level with the perch, so that the pilot flies in square to the deck."""
        if perch is None or (position_m := perch.along_m) is None:
            return launch
        along_m = position_m * site.length_m / plan.span_m
        if perch.across_m is not None:
            along_m += lean * (perch.across_m - site.deck_width_m / 2)
        point = np.array([along_m, site.deck_width_m / 2 + site.standoff_m])
        if not airspace.is_free(point):
            raise InputError(
                f"the hold point for {position_m:g} m is in or beside a keep-out zone; "
                "change the side or the standoff"
            )
        return point

    def item(command: int, point: Floats, height_m: float) -> Item:
        return Item(command, site.coordinates(point), height_m, heading_deg)

    missions = []
    for number, move in enumerate(plan.moves, 1):
        start, end = hold_point(move.origin), hold_point(move.destination)
        if (turns := airspace.path(start, end)) is None:
            raise InputError(f"the keep-out zones leave no path for move {number}")
        # Hold points may lie below a launch point on the bank. Go to and from it above the bank.
        transit_m = launch_height_m if None in (move.from_m, move.to_m) else site.height_m
        end_m = launch_height_m if move.to_m is None else site.height_m
        first = mavlink.MAV_CMD_NAV_TAKEOFF if move.from_m is None else mavlink.MAV_CMD_NAV_WAYPOINT
        passed = [*turns, end] if transit_m != end_m else turns
        items = (
            item(first, start, transit_m),
            *(item(mavlink.MAV_CMD_NAV_WAYPOINT, point, transit_m) for point in passed),
            item(mavlink.MAV_CMD_NAV_LOITER_UNLIM, end, end_m),
        )
        missions.append(Mission(number, move, items, site))
    return missions
