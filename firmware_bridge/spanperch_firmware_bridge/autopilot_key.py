"""Give an autopilot the pairing key, so that it obeys nobody else."""

import time

from spanperch_core.errors import InputError
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.firmware import Control, control_of, is_autopilot_heartbeat
from spanperch_firmware_bridge.framing import Sender, heartbeat, mavlink, payload_of
from spanperch_firmware_bridge.links import SerialLink
from spanperch_firmware_bridge.signing import timestamp_now
from spanperch_firmware_bridge.wire import STATION_COMPONENT, STATION_SYSTEM

_SLOWEST_CABLE_BYTES_S = 40_000
WAIT_S = 6.0


def give_key(link: str, key: bytes) -> int:
    """Its system id, once it signs with the key. The key travels in clear, so only by cable."""
    sender, heard = Sender(STATION_SYSTEM, STATION_COMPONENT), False
    with Endpoint([link], key) as endpoint:
        [port] = endpoint.links
        if not isinstance(port, SerialLink) or port.bytes_per_s < _SLOWEST_CABLE_BYTES_S:
            raise InputError(
                f"{link}: this may lead to a radio, where anyone could read the key; use the "
                "autopilot's USB port, such as /dev/ttyACM0"
            )
        give_up_at = time.monotonic() + WAIT_S
        while time.monotonic() < give_up_at:
            endpoint.broadcast(sender, heartbeat(mavlink.MAV_TYPE_GCS))
            endpoint.flush()
            time.sleep(0.2)
            for frame, _, verified in endpoint.receive():
                if not is_autopilot_heartbeat(frame):
                    continue
                if verified:
                    return frame.system_id
                if control_of(frame.decode()) != Control.DISARMED:
                    raise InputError(f"{link}: disarm the drone first")
                target, heard = (frame.system_id, frame.component_id), True
                setup = mavlink.MAVLink_setup_signing_message(*target, key, timestamp_now())
                endpoint.broadcast(sender, payload_of(setup))
    why = "did not take the key; it may hold another, or lack signing" if heard else "was not heard"
    raise InputError(f"{link}: the autopilot {why}")
