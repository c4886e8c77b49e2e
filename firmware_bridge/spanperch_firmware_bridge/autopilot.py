"""The agent's wire to its own autopilot: battery, readiness, the gripper and hold."""

import math
import time
from typing import Any

from spanperch_core.location import Location
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.framing import Frame, Sender, heartbeat, mavlink, payload_of
from spanperch_firmware_bridge.sources import CraftState
from spanperch_firmware_bridge.wire import AGENT_COMPONENT, Order, Outcome

LOWEST_BATTERY_PCT = 20
_TELEMETRY = (mavlink.MAVLINK_MSG_ID_SYS_STATUS, mavlink.MAVLINK_MSG_ID_EXTENDED_SYS_STATE)
_TELEMETRY_EVERY_US = 200_000
_STALE_S = 3.0
_RETRY_S = 0.5
_TRIES = 8
_GRIPPER_MOVES_S = 5.0
# PX4's answers to a repeat of the order that its gripper is obeying, and to the one it dropped.
_GRIPPER_BUSY = (mavlink.MAV_RESULT_TEMPORARILY_REJECTED, 6)  # 6 is MAV_RESULT_CANCELLED
# GNSS and the compass are left out: under a deck they are expected to fail.
_NEEDED_TO_FLY = (
    mavlink.MAV_SYS_STATUS_SENSOR_3D_GYRO
    | mavlink.MAV_SYS_STATUS_SENSOR_3D_ACCEL
    | mavlink.MAV_SYS_STATUS_SENSOR_MOTOR_OUTPUTS
    | mavlink.MAV_SYS_STATUS_SENSOR_RC_RECEIVER
    | mavlink.MAV_SYS_STATUS_SENSOR_BATTERY
)
_HOLD_MODES = {mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA: (5, 0), mavlink.MAV_AUTOPILOT_PX4: (4, 3)}


def is_autopilot_heartbeat(frame: Frame) -> bool:
    return (frame.message_id, frame.component_id) == (
        mavlink.MAVLINK_MSG_ID_HEARTBEAT,
        mavlink.MAV_COMP_ID_AUTOPILOT1,
    )


def is_armed(heartbeat: Any) -> bool:
    return bool(heartbeat.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)


class AutopilotCraft:
    """A `Craft`. It reads only telemetry and acknowledgements from this link, never commands."""

    def __init__(self, endpoint: Endpoint, system_id: int) -> None:
        self._endpoint = endpoint
        self._sender = Sender(system_id, AGENT_COMPONENT)
        self._latest: dict[int, tuple[float, Any]] = {}
        self._command: tuple[float, ...] = ()
        self._outcome = Outcome.DONE
        self._tries = 0
        self._retry_at = self._ask_at = 0.0

    def state(self) -> CraftState:
        self._listen()
        beat = self._fresh(mavlink.MAVLINK_MSG_ID_HEARTBEAT)
        health, flight = map(self._fresh, _TELEMETRY)
        if time.monotonic() > self._ask_at:
            self._ask_at = time.monotonic() + 1
            # On USB, PX4 may say nothing until it has heard a heartbeat.
            self._endpoint.broadcast(self._sender, heartbeat(mavlink.MAV_TYPE_ONBOARD_CONTROLLER))
            self._endpoint.flush()
            for message_id in _TELEMETRY if health is None or flight is None else ():
                self._send(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, message_id, _TELEMETRY_EVERY_US)
        if beat is None or health is None:
            return CraftState(has_autopilot=True)
        ailing = health.onboard_control_sensors_enabled & ~health.onboard_control_sensors_health
        ready = (
            is_armed(beat)
            and beat.system_status == mavlink.MAV_STATE_ACTIVE
            # Armed with its motors idling, it would still fall.
            and flight is not None
            and flight.landed_state == mavlink.MAV_LANDED_STATE_IN_AIR
            and health.battery_remaining >= LOWEST_BATTERY_PCT
            and not ailing & _NEEDED_TO_FLY
        )
        return CraftState(
            True, ready, health.battery_remaining if health.battery_remaining >= 0 else None
        )

    def begin(self, order: Order, perch: Location) -> None:
        beat = self._fresh(mavlink.MAVLINK_MSG_ID_HEARTBEAT)
        self._outcome, self._tries, self._retry_at = Outcome.PENDING, 0, 0.0
        if order != Order.HOLD:
            grab = order == Order.PERCH
            action = mavlink.GRIPPER_ACTION_GRAB if grab else mavlink.GRIPPER_ACTION_RELEASE
            self._command = (mavlink.MAV_CMD_DO_GRIPPER, 0, action)
        elif beat is None:
            self._outcome = Outcome.AUTOPILOT_SILENT
        elif not is_armed(beat):
            self._outcome = Outcome.DONE
        elif mode := _HOLD_MODES.get(beat.autopilot):
            custom = mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED | mavlink.MAV_MODE_FLAG_SAFETY_ARMED
            self._command = (mavlink.MAV_CMD_DO_SET_MODE, custom, *mode)
        else:
            self._outcome = Outcome.UNSUPPORTED

    def outcome(self) -> Outcome:
        ready = self.state().ready_to_fly
        if self._outcome == Outcome.PENDING and time.monotonic() >= self._retry_at:
            releasing = self._command[::2] == (
                mavlink.MAV_CMD_DO_GRIPPER,
                mavlink.GRIPPER_ACTION_RELEASE,
            )
            if releasing and not ready:
                self._outcome = Outcome.NOT_READY_TO_FLY
            elif self._tries == _TRIES:
                self._outcome = Outcome.AUTOPILOT_SILENT
            else:
                self._send(*self._command, repeats=self._tries)
                self._tries, self._retry_at = self._tries + 1, time.monotonic() + _RETRY_S
        return self._outcome

    def _fresh(self, message_id: int) -> Any:
        heard_at, message = self._latest.get(message_id, (-math.inf, None))
        return message if time.monotonic() - heard_at < _STALE_S else None

    def _listen(self) -> None:
        own = (self._sender.system_id, mavlink.MAV_COMP_ID_AUTOPILOT1)
        for frame, _, _ in self._endpoint.receive():
            if (frame.system_id, frame.component_id) != own:
                continue
            if is_autopilot_heartbeat(frame) or frame.message_id in _TELEMETRY:
                self._latest[frame.message_id] = (time.monotonic(), frame.decode())
            elif frame.message_id == mavlink.MAVLINK_MSG_ID_COMMAND_ACK:
                self._note_answer(frame.decode())

    def _note_answer(self, answer: Any) -> None:
        if (
            self._outcome != Outcome.PENDING
            or not self._tries
            or answer.command != self._command[0]
            or answer.target_system not in (0, self._sender.system_id)
            or answer.target_component not in (0, AGENT_COMPONENT)
            or (answer.command == mavlink.MAV_CMD_DO_GRIPPER and answer.result in _GRIPPER_BUSY)
        ):
            return
        if answer.result == mavlink.MAV_RESULT_IN_PROGRESS:
            self._retry_at = time.monotonic() + _GRIPPER_MOVES_S
        else:
            accepted = answer.result == mavlink.MAV_RESULT_ACCEPTED
            self._outcome = Outcome.DONE if accepted else Outcome.AUTOPILOT_REFUSED

    def _send(self, command: float, *parameters: float, repeats: int = 0) -> None:
        target = (self._sender.system_id, mavlink.MAV_COMP_ID_AUTOPILOT1)
        padded = (*parameters, *[0] * (7 - len(parameters)))
        message = mavlink.MAVLink_command_long_message(*target, command, repeats, *padded)
        self._endpoint.broadcast(self._sender, payload_of(message))
        self._endpoint.flush()
