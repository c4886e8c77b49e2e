"""A mission as a QGroundControl plan, or as a Mission Planner waypoint list."""

import json

from spanperch_firmware_bridge.firmware import FIRMWARES
from spanperch_firmware_bridge.framing import mavlink
from spanperch_firmware_bridge.missions.mission import Mission
from spanperch_firmware_bridge.missions.site import Coordinates

_ABOVE_SEA = mavlink.MAV_FRAME_GLOBAL


def plan_text(mission: Mission, firmware: str) -> str:
    """It has no fence, with which ArduCopter would not arm on a perch, where it has no position."""
    items = [
        {
            "type": "SimpleItem",
            "doJumpId": number,
            "autoContinue": True,
            "command": item.command,
            "frame": _ABOVE_SEA,
            "params": [*item.parameters, *item.place, mission.site.altitude_m(item.height_m)],
            "Altitude": mission.site.altitude_m(item.height_m),
            "AltitudeMode": 2,
            "AMSLAltAboveTerrain": None,
        }
        for number, item in enumerate(mission.items, 1)
    ]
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
            "plannedHomePosition": [*mission.site.launch, mission.site.altitude_m(0)],
            "items": items,
        },
        "geoFence": {"version": 2, "circles": [], "polygons": []},
        "rallyPoints": {"version": 2, "points": []},
    }
    return json.dumps(plan, indent=2) + "\n"


def waypoints_text(mission: Mission) -> str:
    """QGC WPL 110, whose first row is home."""
    home = (1, _ABOVE_SEA, mavlink.MAV_CMD_NAV_WAYPOINT, 0, 0, 0, 0)
    rows: list[tuple[tuple[float, ...], Coordinates, float]] = [(home, mission.site.launch, 0.0)]
    rows += [
        ((0, _ABOVE_SEA, i.command, *i.parameters), i.place, i.height_m) for i in mission.items
    ]
    lines = (
        "\t".join(
            map(str, (k, *head, f"{lat:.8f}", f"{lon:.8f}", mission.site.altitude_m(up_m), 1))
        )
        for k, (head, (lat, lon), up_m) in enumerate(rows)
    )
    return "\n".join(("QGC WPL 110", *lines, ""))
