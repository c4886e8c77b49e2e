"""Look for parameters that would drop a drone, strand it, or fly it up into the deck."""

import math
import struct
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from spanperch_firmware_bridge.framing import mavlink

ROUNDS, ROUND_S = 6, 0.5
_AT_ONCE = 10  # ArduPilot queues 20 requests, and drops the rest
_OUTPUTS = range(1, 17)
_ARDUPILOT_BITS = {"FS_OPTIONS": (5, "on any failsafe"), "FLIGHT_OPTIONS": (2, "on loss of thrust")}
_ARDUPILOT_GRIPPER = ("GRIP_ENABLE", "GRIP_TYPE", "GRIP_GRAB", "GRIP_NEUTRAL")
_ARDUPILOT_FENCE = ("FENCE_ENABLE", "FENCE_TYPE", "FENCE_ACTION")
_ARDUPILOT_SERVO, _ARDUPILOT_FUNCTION, _PX4_FUNCTION = 1, 28, 430
_FENCES_OF_POSITION = 0b110  # the circle and the polygons
_CLIMBS = "can fly it up into the deck, or let it fall,"


class _Failsafe(NamedTuple):
    """`safe` begins with the value to advise. Some releases and builds lack an `optional` one."""

    name: str
    when: str
    safe: tuple[int, ...]
    advised: str
    optional: bool = False
    harm: str = _CLIMBS


_FAILSAFES = {
    "ardupilot": (
        _Failsafe("FS_THR_ENABLE", "when the radio is lost", (3, 7), "Land"),
        _Failsafe("FS_GCS_ENABLE", "when the station is lost", (0, 5, 7), "Disabled"),
        _Failsafe("BATT_FS_LOW_ACT", "on a low battery", (0, 1, 7), "Warn only"),
        _Failsafe("BATT_FS_CRT_ACT", "on a flat battery", (1, 0, 7), "Land"),
        _Failsafe("FS_EKF_ACTION", "when GNSS is lost", (2,), "AltHold", harm="lands it or drifts"),
        _Failsafe("FS_DR_ENABLE", "when it is dead reckoning", (0, 1), "Disabled", True),
    ),
    "px4": (
        _Failsafe("NAV_RCL_ACT", "when the radio is lost", (3, 1), "Land"),
        _Failsafe("NAV_DLL_ACT", "when the station is lost", (0, 1, 3), "Disabled"),
        _Failsafe("COM_LOW_BAT_ACT", "on a low battery", (2, 0), "Land"),
        _Failsafe("COM_POS_LOW_ACT", "when GNSS is poor", (1, 0, 2, 5), "Warning", True),
        _Failsafe("COM_POSCTL_NAVL", "when GNSS is lost", (0,), "Altitude", True, "lands it"),
        _Failsafe("COM_WIND_MAX_ACT", "in a high wind", (1, 0, 2, 5), "Warning", True),
        _Failsafe("GF_ACTION", "at a fence", (2, 0, 1, 5), "Hold", True),
    ),
}


class Survey:
    """Reads one autopilot's parameters, and never waits: send `requests`, and `note` the answers.

    An autopilot says nothing about a name that it does not know, so each is asked `ROUNDS` times.
    """

    def __init__(self, firmware: str, system_id: int) -> None:
        self._firmware = firmware
        self._target = (system_id, mavlink.MAV_COMP_ID_AUTOPILOT1)
        self._values: dict[str, float] = {}
        self._asked: dict[str, tuple[int, float]] = {}

    @property
    def done(self) -> bool:
        return all(self._asked.get(name, (0, 0))[0] > ROUNDS for name in self._unread())

    def requests(self) -> list[Any]:
        now, due = time.monotonic(), list[str]()
        for name in self._unread():
            count, asked_at = self._asked.get(name, (0, -math.inf))
            if now > asked_at + ROUND_S and len(due) < _AT_ONCE:
                self._asked[name] = (count + 1, now)
                due += [name] * (count < ROUNDS)
        read = mavlink.MAVLink_param_request_read_message
        return [read(*self._target, name.encode(), -1) for name in due]

    def note(self, answer: Any, payload: bytes) -> None:
        # ArduPilot converts an integer to a float. PX4 sends its bytes in the float's place.
        converts = self._firmware == "ardupilot"
        is_float = converts or answer.param_type == mavlink.MAV_PARAM_TYPE_REAL32
        value = answer.param_value if is_float else struct.unpack_from("<i", payload)[0]
        if answer.param_id in self._asked and abs(value) < 2**32:
            self._values[answer.param_id] = value

    def hazards(self) -> list[str]:
        """Each says what to change. A parameter that cannot be read is a hazard too."""
        if not self._values:
            return ["its autopilot does not answer; check its wire, and that it has no other key"]
        gripper = self._ardupilot() if self._firmware == "ardupilot" else self._px4()
        return [*gripper, *self._failsafes()]

    def _unread(self) -> list[str]:
        names = [each.name for each in _FAILSAFES[self._firmware]]
        if self._firmware == "ardupilot":
            names += [*_ARDUPILOT_BITS, *_ARDUPILOT_GRIPPER, *_ARDUPILOT_FENCE]
            names += [f"SERVO{number}_FUNCTION" for number in _OUTPUTS]
        else:
            names += [f"PWM_{bank}_FUNC{k}" for bank in ("MAIN", "AUX") for k in _OUTPUTS]
            names += [name for _, output in self._px4_grippers() for name in output.values()]
        return [name for name in names if name not in self._values]

    def _failsafes(self) -> Iterator[str]:
        for name, when, safe, advised, optional, harm in _FAILSAFES[self._firmware]:
            if name not in self._values and not optional:
                yield f"{name} could not be read"
            elif self._values.get(name, safe[0]) not in safe:
                yield f"{name} {harm} {when}; set it to {safe[0]} ({advised})"

    def _ardupilot(self) -> Iterator[str]:
        values = self._values
        enabled, kind, closed, neutral = map(values.get, _ARDUPILOT_GRIPPER)
        # With no type, or no output, it accepts an order to grab and does nothing.
        if not (enabled and kind):
            yield "it has no gripper; set GRIP_ENABLE and GRIP_TYPE, and restart it"
        elif kind == _ARDUPILOT_SERVO and (closed is None or neutral != closed):
            yield "GRIP_NEUTRAL opens the gripper if it restarts; set it to GRIP_GRAB's value"
        if _ARDUPILOT_FUNCTION not in (values.get(f"SERVO{k}_FUNCTION") for k in _OUTPUTS):
            yield f"no output drives the gripper; set its SERVOn_FUNCTION to {_ARDUPILOT_FUNCTION}"
        for name, (bit, when) in _ARDUPILOT_BITS.items():
            if name not in values:
                yield f"{name} could not be read, and its bit {bit} opens the gripper {when}"
            elif (bits := int(values[name])) >> bit & 1:
                yield f"{name} opens the gripper {when}; set it to {bits & ~(1 << bit)}"
        fenced, fences, action = (int(values.get(name, 0)) for name in _ARDUPILOT_FENCE)
        if fenced and fences & _FENCES_OF_POSITION:
            yield "its fence stops it arming on a perch, with no position; set FENCE_ENABLE to 0"
        elif fenced and action not in (0, 2, 4):
            yield f"FENCE_ACTION {_CLIMBS} at the fence; set it to 4 (Brake or Land)"

    def _px4_grippers(self) -> Iterator[tuple[int, dict[str, str]]]:
        for bank in ("MAIN", "AUX"):
            for number in _OUTPUTS:
                if self._values.get(f"PWM_{bank}_FUNC{number}") == _PX4_FUNCTION:
                    names = {k: f"PWM_{bank}_{k}{number}" for k in ("MIN", "MAX", "DIS", "FAIL")}
                    yield number, names | {"REV": f"PWM_{bank}_REV"}

    def _px4(self) -> Iterator[str]:
        """PX4 drives the gripper's output to its maximum to grab, or to its minimum if reversed."""
        values, grippers = self._values, list(self._px4_grippers())
        if not grippers:
            yield "no PWM output is set to Gripper, so it could not be checked"
        for number, names in grippers:
            if unread := sorted(set(names.values()) - values.keys()):
                yield f"{', '.join(unread)} could not be read"
                continue
            closed = values[names["MIN" if int(values[names["REV"]]) >> number - 1 & 1 else "MAX"]]
            for kind, when in (("FAIL", "on failsafe"), ("DIS", "when disarmed")):
                if values[names[kind]] != closed:
                    yield f"{names[kind]} can open the gripper {when}; set it to {closed:g}"
