"""A mission as a QGroundControl plan, or as a Mission Planner waypoint list."""

import json

from spanperch_firmware_bridge.framing import mavlink
from spanperch_firmware_bridge.missions.mission import Mission
from spanperch_firmware_bridge.missions.site import Coordinates

FIRMWARES = {"ardupilot": mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, "px4": mavlink.MAV_AUTOPILOT_PX4}
_ABOVE_HOME = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT


def plan_text(mission: Mission, firmware: str) -> str:
    """Keep-out zones become exclusion fences."""
    items = [
        {
            "type": "SimpleItem",
            "doJumpId": number,
            "autoContinue": True,
            "command": item.command,
            "frame": _ABOVE_HOME,
            "params": [*item.parameters, *item.place, item.height_m],
            "Altitude": item.height_m,
            "AltitudeMode": 1,
            "AMSLAltAboveTerrain": None,
        }
        for number, item in enumerate(mission.items, 1)
    ]
    fences = [{"version": 1, "inclusion": False, "polygon": z} for z in mission.site.keep_out]
    plan = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "Spanperch",
        "mission": {
            "version": 2,
            "firmwareType": FIRMWARES[firmware],
            "vehicleType": mavlink.MAV_TYPE_QUADROTOR,
            "cruiseSpeed": 3,
            "hoverSpeed": 3,
            "plannedHomePosition": [*mission.site.launch, 0],
            "items": items,
        },
        "geoFence": {"version": 2, "circles": [], "polygons": fences},
        "rallyPoints": {"version": 2, "points": []},
    }
    return json.dumps(plan, indent=2) + "\n"


def waypoints_text(mission: Mission) -> str:
    """QGC WPL 110, whose first row is home."""
    home = (1, mavlink.MAV_FRAME_GLOBAL, mavlink.MAV_CMD_NAV_WAYPOINT, 0, 0, 0, 0)
    rows: list[tuple[tuple[float, ...], Coordinates, float]] = [(home, mission.site.launch, 0.0)]
    rows += [
        ((0, _ABOVE_HOME, i.command, *i.parameters), i.place, i.height_m) for i in mission.items
    ]
    lines = (
        "\t".join(map(str, (number, *head, f"{place[0]:.8f}", f"{place[1]:.8f}", height_m, 1)))
        for number, (head, place, height_m) in enumerate(rows)
    )
    return "\n".join(("QGC WPL 110", *lines, ""))
