"""Look for parameters that would open the gripper or never close it, and drop a drone."""

from spanperch_firmware_bridge.missions.conversation import Conversation

_ARDUPILOT_BITS = {"FS_OPTIONS": (5, "on any failsafe"), "FLIGHT_OPTIONS": (2, "on loss of thrust")}
_ARDUPILOT_GRIPPER = ("GRIP_ENABLE", "GRIP_TYPE", "GRIP_GRAB", "GRIP_NEUTRAL")
_ARDUPILOT_SERVO = 1
_PX4_GRIPPER_FUNCTION = 430
_PX4_OUTPUTS = [(bank, number) for bank in ("MAIN", "AUX") for number in range(1, 17)]


def gripper_hazards(autopilot: Conversation) -> list[str]:
    """Each says what to change. A parameter that cannot be read is a hazard too."""
    return _ardupilot(autopilot) if autopilot.firmware == "ardupilot" else _px4(autopilot)


def _ardupilot(autopilot: Conversation) -> list[str]:
    values = autopilot.parameters([*_ARDUPILOT_BITS, *_ARDUPILOT_GRIPPER])
    enabled, kind, closed, neutral = map(values.get, _ARDUPILOT_GRIPPER)
    hazards = []
    if not (enabled and kind):  # with no type, it accepts an order to grab and does nothing
        hazards.append("it has no gripper; set GRIP_ENABLE and GRIP_TYPE, and restart it")
    elif kind == _ARDUPILOT_SERVO and (closed is None or neutral != closed):
        hazards.append("GRIP_NEUTRAL opens the gripper if it restarts; set it to GRIP_GRAB's value")
    for name, (bit, when) in _ARDUPILOT_BITS.items():
        if not abs(values.get(name, 2**32)) < 2**32:
            hazards.append(f"{name} could not be read, and its bit {bit} opens the gripper {when}")
        elif int(values[name]) >> bit & 1:
            safe = int(values[name]) & ~(1 << bit)
            hazards.append(f"{name} opens the gripper {when}; set it to {safe}")
    return hazards


def _px4(autopilot: Conversation) -> list[str]:
    """PX4 drives the gripper's output to its maximum to grab, or to its minimum if reversed."""
    functions = autopilot.parameters([f"PWM_{bank}_FUNC{number}" for bank, number in _PX4_OUTPUTS])
    grippers = [
        (bank, number)
        for bank, number in _PX4_OUTPUTS
        if functions.get(f"PWM_{bank}_FUNC{number}") == _PX4_GRIPPER_FUNCTION
    ]
    hazards = [] if grippers else ["no PWM output is set to Gripper, so it could not be checked"]
    for bank, number in grippers:
        names = {kind: f"PWM_{bank}_{kind}{number}" for kind in ("MIN", "MAX", "DIS", "FAIL")}
        names["REV"] = f"PWM_{bank}_REV"
        values = autopilot.parameters(names.values())
        if unread := sorted(set(names.values()) - values.keys()):
            hazards.append(f"{', '.join(unread)} could not be read")
            continue
        closed = values[names["MIN" if int(values[names["REV"]]) >> number - 1 & 1 else "MAX"]]
        for kind, when in (("FAIL", "on failsafe"), ("DIS", "when disarmed")):
            if values[names[kind]] != closed:
                hazards.append(f"{names[kind]} can open the gripper {when}; set it to {closed:g}")
    return hazards
