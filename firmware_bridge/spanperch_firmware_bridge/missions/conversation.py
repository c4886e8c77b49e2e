"""The station's side of a conversation with one autopilot. Calls block, and retry."""

import time
from collections.abc import Collection, Iterator
from typing import Any

from spanperch_core.errors import InputError
from spanperch_firmware_bridge import preflight
from spanperch_firmware_bridge.autopilot import command_long
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.firmware import firmware_of, is_autopilot_heartbeat
from spanperch_firmware_bridge.framing import Sender, heartbeat, mavlink, payload_of
from spanperch_firmware_bridge.missions.site import Coordinates
from spanperch_firmware_bridge.wire import STATION_COMPONENT, STATION_SYSTEM

TRIES = 6
ANSWER_S = 1.5
_PARAMETER_S = 0.04
_HEARTBEAT_S = 1.2


class Conversation:
    """`firmware` is needed only if the heartbeat names neither ArduPilot nor PX4."""

    def __init__(
        self, endpoint: Endpoint, system_id: int, firmware: str | None = None, wait_s: float = 10.0
    ) -> None:
        self.target = (system_id, mavlink.MAV_COMP_ID_AUTOPILOT1)
        self.name = f"drone {system_id}"
        self.heartbeats: dict[int, Any] = {}
        self._endpoint = endpoint
        self._sender = Sender(STATION_SYSTEM, STATION_COMPONENT)
        give_up_at = time.monotonic() + wait_s
        while system_id not in self.heartbeats:
            if time.monotonic() > give_up_at:
                raise InputError(f"{endpoint.links[0].name}: {self.name}'s autopilot was not heard")
            endpoint.broadcast(self._sender, heartbeat(mavlink.MAV_TYPE_GCS))
            endpoint.flush()
            # A whole period, so that every other autopilot on the link is heard too.
            list(self.listen((), _HEARTBEAT_S))
        found = firmware_of(self.heartbeats[system_id]) or firmware
        if found is None:
            raise InputError(
                f"{self.name} runs neither ArduPilot nor PX4; say which with --firmware"
            )
        self.firmware = found

    def send(self, message: Any) -> None:
        self._endpoint.broadcast(self._sender, payload_of(message))
        self._endpoint.flush()

    def listen(self, kinds: Collection[str], seconds: float) -> Iterator[Any]:
        """This autopilot's messages of these kinds, unless they are meant for another station."""
        stop_at = time.monotonic() + seconds
        while (left_s := stop_at - time.monotonic()) > 0:
            self._endpoint.wait(min(left_s, 0.1))
            for frame, _, _ in self._endpoint.receive():
                if is_autopilot_heartbeat(frame):
                    self.heartbeats[frame.system_id] = frame.decode()
                elif (frame.system_id, frame.component_id) == self.target:
                    message = frame.decode()
                    ours = getattr(message, "target_system", 0) in (0, STATION_SYSTEM)
                    if ours and message.get_type() in kinds:
                        message.wire_payload = frame.payload
                        yield message

    def hazards(self) -> list[str]:
        survey = preflight.Survey(self.firmware, self.target[0])
        while not survey.done:
            for request in survey.requests():
                self.send(request)
            for answer in self.listen(["PARAM_VALUE"], _PARAMETER_S):
                survey.note(answer, answer.wire_payload)
        return survey.hazards()

    def origin(self) -> tuple[Coordinates, float] | None:
        """Where it first had a position, and its altitude there. Arming does not move this."""
        asked = (mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_GPS_GLOBAL_ORIGIN)
        for _ in range(TRIES):
            self.send(command_long(self.target[0], *asked))
            for answer in self.listen(["GPS_GLOBAL_ORIGIN"], preflight.ROUND_S):
                return (answer.latitude / 1e7, answer.longitude / 1e7), answer.altitude / 1e3
        return None
