"""The agent's wire to its own autopilot: battery, readiness, parameters, the gripper and hold."""

import math
import time
from typing import Any

from spanperch_core.location import Location
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.firmware import HOLD_MODES, Control, control_of, firmware_of, mode_of
from spanperch_firmware_bridge.framing import Sender, heartbeat, mavlink, payload_of
from spanperch_firmware_bridge.preflight import Survey
from spanperch_firmware_bridge.sources import CraftState
from spanperch_firmware_bridge.wire import AGENT_COMPONENT, Order, Outcome

LOWEST_BATTERY_PCT = 20
_HEARTBEAT, _PARAMETER = mavlink.MAVLINK_MSG_ID_HEARTBEAT, mavlink.MAVLINK_MSG_ID_PARAM_VALUE
_TELEMETRY = (mavlink.MAVLINK_MSG_ID_SYS_STATUS, mavlink.MAVLINK_MSG_ID_EXTENDED_SYS_STATE)
_TELEMETRY_EVERY_US = 200_000
_STALE_S = 3.0
_SURVEY_EVERY_S = 5.0
_RETRY_S = 0.5
_TRIES = 8
_GRIPPER_MOVES_S = 5.0
_SEEN_OPEN_S = 1.5
# PX4's answers to a repeat of the order that its gripper is obeying, and to the one it dropped.
_GRIPPER_BUSY = (mavlink.MAV_RESULT_TEMPORARILY_REJECTED, 6)  # 6 is MAV_RESULT_CANCELLED
_GRAB = (mavlink.MAV_CMD_DO_GRIPPER, 0, mavlink.GRIPPER_ACTION_GRAB)
_LET_GO = (mavlink.MAV_CMD_DO_GRIPPER, 0, mavlink.GRIPPER_ACTION_RELEASE)
_GRIPPER_MOVES = {
    Order.PERCH: [_GRAB],
    Order.RELEASE: [_LET_GO],
    Order.TRY_GRIPPER: [_LET_GO, _GRAB],
}
_CUSTOM_MODE = mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED | mavlink.MAV_MODE_FLAG_SAFETY_ARMED
# GNSS and the compass are left out: under a deck they are expected to fail.
_NEEDED_TO_FLY = (
    mavlink.MAV_SYS_STATUS_SENSOR_3D_GYRO
    | mavlink.MAV_SYS_STATUS_SENSOR_3D_ACCEL
    | mavlink.MAV_SYS_STATUS_SENSOR_MOTOR_OUTPUTS
    | mavlink.MAV_SYS_STATUS_SENSOR_RC_RECEIVER
    | mavlink.MAV_SYS_STATUS_SENSOR_BATTERY
)
_NOT_TO_HOLD = {
    Control.DISARMED: Outcome.DONE,
    Control.PILOT: Outcome.FLOWN_BY_HAND,
    Control.FAILSAFE: Outcome.ON_FAILSAFE,
}


class AutopilotCraft:
    """A `Craft`. It reads only telemetry, parameters and acknowledgements, never commands."""

    def __init__(self, endpoint: Endpoint, system_id: int) -> None:
        self._endpoint = endpoint
        self._sender = Sender(system_id, AGENT_COMPONENT)
        self._latest: dict[int, tuple[float, Any]] = {}
        self._order = Order.HOLD
        self._commands: list[tuple[float, ...]] = []
        self._outcome = Outcome.DONE
        self._tries = 0
        self._retry_at = self._ask_at = self._survey_at = 0.0
        self._survey: Survey | None = None
        self._hazards: tuple[str, ...] | None = None
        self._signs = False

    def state(self) -> CraftState:
        self._listen()
        beat = self._fresh(_HEARTBEAT)
        health, flight = map(self._fresh, _TELEMETRY)
        if time.monotonic() > self._ask_at:
            self._ask_at = time.monotonic() + 1
            # On USB, PX4 may say nothing until it has heard a heartbeat.
            self._endpoint.broadcast(self._sender, heartbeat(mavlink.MAV_TYPE_ONBOARD_CONTROLLER))
            for message_id in _TELEMETRY if health is None or flight is None else ():
                self._send(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, message_id, _TELEMETRY_EVERY_US)
        self._read_parameters(beat)
        self._endpoint.flush()
        if beat is None or health is None:
            return CraftState(has_autopilot=True, hazards=self._hazards)
        ailing = health.onboard_control_sensors_enabled & ~health.onboard_control_sensors_health
        ready = (
            control_of(beat) in (Control.PILOT, Control.AUTONOMOUS)
            # Armed with its motors idling, it would still fall.
            and flight is not None
            and flight.landed_state == mavlink.MAV_LANDED_STATE_IN_AIR
            and health.battery_remaining >= LOWEST_BATTERY_PCT
            and not ailing & _NEEDED_TO_FLY
            # One that talks may yet be deaf to us, as with another key.
            and self._fresh(_PARAMETER, 3 * _SURVEY_EVERY_S) is not None
        )
        battery_pct = health.battery_remaining if health.battery_remaining >= 0 else None
        return CraftState(True, ready, battery_pct, self._hazards, self._signs)

    def begin(self, order: Order, perch: Location) -> None:
        self._order, self._outcome, self._tries, self._retry_at = order, Outcome.PENDING, 0, 0.0
        beat = self._fresh(_HEARTBEAT)
        if not (firmware := firmware_of(beat) if beat else None):
            self._outcome = Outcome.UNSUPPORTED if beat else Outcome.AUTOPILOT_SILENT
            return
        hold = (mavlink.MAV_CMD_DO_SET_MODE, _CUSTOM_MODE, *HOLD_MODES[firmware])
        self._commands = [hold] if order == Order.HOLD else [*_GRIPPER_MOVES[order]]

    def outcome(self) -> Outcome:
        state = self.state()
        if self._outcome == Outcome.PENDING and time.monotonic() >= self._retry_at:
            # Asked before each try, since the pilot or a failsafe may have taken over.
            if (settled := self._settled(state)) is not None:
                self._outcome = settled
            else:
                self._send(*self._commands[0], repeats=self._tries)
                self._tries, self._retry_at = self._tries + 1, time.monotonic() + _RETRY_S
                self._endpoint.flush()
        return self._outcome

    def _settled(self, state: CraftState) -> Outcome | None:
        """None if the command is to be sent now."""
        if self._tries == _TRIES or (beat := self._fresh(_HEARTBEAT)) is None:
            return Outcome.AUTOPILOT_SILENT
        match self._order:
            case Order.RELEASE if not state.ready_to_fly:
                return Outcome.NOT_READY_TO_FLY
            case Order.PERCH if state.hazards != ():
                return Outcome.UNSAFE if state.hazards else Outcome.PENDING
            case Order.TRY_GRIPPER if control_of(beat) != Control.DISARMED:
                return Outcome.NOT_ON_THE_BENCH
            case Order.HOLD if self._tries and mode_of(beat) == self._commands[0][2:]:
                return Outcome.DONE
            case Order.HOLD:
                return _NOT_TO_HOLD.get(control_of(beat))
        return None

    def _read_parameters(self, beat: Any) -> None:
        """Again and again, since they can be changed at any time."""
        if beat is None:
            self._survey, self._survey_at, self._hazards = None, 0.0, None
        elif not (firmware := firmware_of(beat)):
            self._hazards = ("its autopilot runs neither ArduPilot nor PX4",)
        elif self._survey is None:
            if time.monotonic() > self._survey_at:
                self._survey = Survey(firmware, self._sender.system_id)
        elif self._survey.done:
            self._hazards, self._survey = tuple(self._survey.hazards()), None
            self._survey_at = time.monotonic() + _SURVEY_EVERY_S
        else:
            for request in self._survey.requests():
                self._endpoint.broadcast(self._sender, payload_of(request))

    def _fresh(self, message_id: int, within_s: float = _STALE_S) -> Any:
        heard_at, message = self._latest.get(message_id, (-math.inf, None))
        return message if time.monotonic() - heard_at < within_s else None

    def _listen(self) -> None:
        own = (self._sender.system_id, mavlink.MAV_COMP_ID_AUTOPILOT1)
        for frame, _, verified in self._endpoint.receive():
            if (frame.system_id, frame.component_id) != own:
                continue
            if frame.message_id in (_HEARTBEAT, _PARAMETER, *_TELEMETRY):
                self._latest[frame.message_id] = (time.monotonic(), frame.decode())
                self._signs = verified
            if frame.message_id == _PARAMETER and self._survey:
                self._survey.note(frame.decode(), frame.payload)
            elif frame.message_id == mavlink.MAVLINK_MSG_ID_COMMAND_ACK:
                self._note_answer(frame.decode())

    def _note_answer(self, answer: Any) -> None:
        if (
            self._outcome != Outcome.PENDING
            or not self._tries
            or answer.command != self._commands[0][0]
            or answer.target_system not in (0, self._sender.system_id)
            or answer.target_component not in (0, AGENT_COMPONENT)
            or (answer.command == mavlink.MAV_CMD_DO_GRIPPER and answer.result in _GRIPPER_BUSY)
        ):
            return
        if answer.result == mavlink.MAV_RESULT_IN_PROGRESS:
            self._retry_at = time.monotonic() + _GRIPPER_MOVES_S
        elif answer.result != mavlink.MAV_RESULT_ACCEPTED:
            self._outcome = Outcome.AUTOPILOT_REFUSED
        elif later := self._commands[1:]:
            self._commands, self._tries, self._retry_at = later, 0, time.monotonic() + _SEEN_OPEN_S
        else:
            self._outcome = Outcome.DONE

    def _send(self, command: float, *parameters: float, repeats: int = 0) -> None:
        message = command_long(self._sender.system_id, command, *parameters, repeats=repeats)
        self._endpoint.broadcast(self._sender, payload_of(message))


def command_long(system_id: int, command: float, *parameters: float, repeats: int = 0) -> Any:
    padded = (*parameters, *[0] * (7 - len(parameters)))
    target = (system_id, mavlink.MAV_COMP_ID_AUTOPILOT1)
    return mavlink.MAVLink_command_long_message(*target, command, repeats, *padded)
