"""The station's side of a conversation with one autopilot. Calls block, and retry."""

import struct
import time
from collections.abc import Collection, Iterator
from typing import Any

from spanperch_core.errors import InputError
from spanperch_firmware_bridge.autopilot import is_autopilot_heartbeat
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.framing import Sender, heartbeat, mavlink, payload_of
from spanperch_firmware_bridge.missions.files import FIRMWARES
from spanperch_firmware_bridge.wire import STATION_COMPONENT, STATION_SYSTEM

TRIES = 6
ANSWER_S = 1.5
_PARAMETER_S = 0.5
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
        kind = self.heartbeats[system_id].autopilot
        found = next((name for name, number in FIRMWARES.items() if number == kind), firmware)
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

    def parameters(self, names: Collection[str]) -> dict[str, float]:
        """Those that it has. An autopilot says nothing about a name that it does not know."""
        values: dict[str, float] = {}
        for _ in range(TRIES):
            for name in set(names) - values.keys():
                request = (*self.target, name.encode(), -1)
                self.send(mavlink.MAVLink_param_request_read_message(*request))
            for answer in self.listen(["PARAM_VALUE"], _PARAMETER_S):
                if answer.param_id in names:
                    values[answer.param_id] = self._value(answer)
                if len(values) == len(names):
                    return values
        return values

    def _value(self, answer: Any) -> float:
        # ArduPilot converts an integer to a float. PX4 sends its bytes in the float's place.
        converts = self.heartbeats[self.target[0]].autopilot == FIRMWARES["ardupilot"]
        if converts or answer.param_type == mavlink.MAV_PARAM_TYPE_REAL32:
            return float(answer.param_value)
        return float(struct.unpack_from("<i", answer.wire_payload)[0])
