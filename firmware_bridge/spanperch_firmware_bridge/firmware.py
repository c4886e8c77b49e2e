"""What an autopilot's heartbeat says: which firmware it runs, and who is flying."""

from enum import Enum, auto
from typing import Any

from spanperch_firmware_bridge.framing import Frame, mavlink

FIRMWARES = {"ardupilot": mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, "px4": mavlink.MAV_AUTOPILOT_PX4}
type Mode = tuple[int, int]  # as DO_SET_MODE takes it; ArduCopter has no sub-modes
HOLD_MODES: dict[str, Mode] = {"ardupilot": (5, 0), "px4": (4, 3)}
MISSION_MODES: dict[str, Mode] = {"ardupilot": (3, 0), "px4": (4, 4)}

_ARDUPILOT_LAND = 9
_ARDUPILOT_RETURNS = (6, 21, 27)  # RTL, SmartRTL, Auto RTL
_ARDUPILOT_AUTONOMOUS = (3, 4, 7, 17, 20, 23)  # Auto, Guided, Circle, Brake, Guided NoGPS, Follow
_ARDUPILOT_NEEDS_NO_POSITION = (0, 1, 2, 13, 22)  # Stabilize, Acro, AltHold, Sport, FlowHold
_PX4_AUTO, _PX4_OFFBOARD = 4, 6
_PX4_RETURN, _PX4_LANDINGS = 5, (6, 9, 20)


class Control(Enum):
    DISARMED = auto()
    PILOT = auto()
    AUTONOMOUS = auto()
    RETURNING = auto()
    FAILSAFE = auto()  # or landing, which a failsafe that has cleared leaves it doing


def is_autopilot_heartbeat(frame: Frame) -> bool:
    return (frame.message_id, frame.component_id) == (
        mavlink.MAVLINK_MSG_ID_HEARTBEAT,
        mavlink.MAV_COMP_ID_AUTOPILOT1,
    )


def firmware_of(heartbeat: Any) -> str | None:
    return next((name for name, kind in FIRMWARES.items() if kind == heartbeat.autopilot), None)


def mode_of(heartbeat: Any) -> Mode:
    custom = int(heartbeat.custom_mode)
    return (
        (custom, 0) if firmware_of(heartbeat) == "ardupilot" else (custom >> 16 & 255, custom >> 24)
    )


def control_of(heartbeat: Any) -> Control:
    if not heartbeat.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED:
        return Control.DISARMED
    main, sub = mode_of(heartbeat)
    is_well = heartbeat.system_status == mavlink.MAV_STATE_ACTIVE
    if firmware_of(heartbeat) == "ardupilot":
        # With no position, as under any deck, it says CRITICAL. The pilot can still fly it.
        is_critical = heartbeat.system_status == mavlink.MAV_STATE_CRITICAL
        is_well |= is_critical and main in _ARDUPILOT_NEEDS_NO_POSITION
        lands, returns = main == _ARDUPILOT_LAND, main in _ARDUPILOT_RETURNS
        is_autonomous = main in _ARDUPILOT_AUTONOMOUS
    else:
        lands, returns = (main == _PX4_AUTO and sub in x for x in (_PX4_LANDINGS, [_PX4_RETURN]))
        is_autonomous = main in (_PX4_AUTO, _PX4_OFFBOARD)
    if lands or not is_well:
        return Control.FAILSAFE
    return Control.RETURNING if returns else Control.AUTONOMOUS if is_autonomous else Control.PILOT
