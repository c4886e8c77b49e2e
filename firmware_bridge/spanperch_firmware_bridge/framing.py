"""MAVLink 1 and 2 frames out of a byte stream, and MAVLink 2 frames into one.

pymavlink supplies the message definitions, but not the parser: after one lost byte its own skips
tens of frames. This one steps a single byte past any start marker that leads to no valid frame.
"""

import re
import struct
from typing import Any, NamedTuple

from fastcrc.crc16 import mcrf4xx
from pymavlink.dialects.v20 import ardupilotmega

mavlink: Any = ardupilotmega

SIGNATURE_BYTES = 13
_V2_MARKER = 0xFD
_V1_HEADER = struct.Struct("<BBBBBB")
_V2_HEADER = struct.Struct("<BBBBBBBHB")
_SIGNED = 0x01
_MARKERS = re.compile(b"[\xfd\xfe]")
_CRC_EXTRA = {number: bytes([kind.crc_extra]) for number, kind in mavlink.mavlink_map.items()}
_PAYLOAD_BYTES = {number: kind.unpacker.size for number, kind in mavlink.mavlink_map.items()}
_CODEC = mavlink.MAVLink(None)


class Frame(NamedTuple):
    """One frame with a good checksum. Whether its signature is good is another matter."""

    system_id: int
    component_id: int
    message_id: int
    payload: bytes
    has_signature: bool
    raw: bytes

    def decode(self) -> Any:
        """As a pymavlink message."""
        return _CODEC.decode(bytearray(self.raw))


class FrameParser:
    """Holds back less than one frame between calls. Frames of unknown messages are skipped."""

    def __init__(self) -> None:
        self._held = b""

    def push(self, data: bytes) -> list[Frame]:
        data = self._held + data
        frames = []
        at, size = 0, len(data)
        # One loop with no helpers, because every sample passes through it.
        while at < size and (marker := _MARKERS.search(data, at)):
            at = marker.start()
            header = _V2_HEADER if data[at] == _V2_MARKER else _V1_HEADER
            if (start := at + header.size) > size:
                break
            if header is _V2_HEADER:
                _, length, flags, _, _, system, component, low, high = header.unpack_from(data, at)
                message_id = low | high << 16
                plausible = flags <= _SIGNED and message_id in _CRC_EXTRA
            else:
                _, length, _, system, component, message_id = header.unpack_from(data, at)
                flags, plausible = 0, 0 < length <= _PAYLOAD_BYTES.get(message_id, 0)
            end = start + length
            stop = end + 2 + flags * SIGNATURE_BYTES
            if plausible and stop > size:
                break
            if plausible and _checksum(data[at + 1 : end], message_id) == data[end : end + 2]:
                payload, raw = data[start:end], data[at:stop]
                frames.append(Frame(system, component, message_id, payload, flags > 0, raw))
                at = stop
            else:
                at += 1
        else:
            at = size
        self._held = data[at:]
        return frames


def _checksum(after_marker: bytes, message_id: int) -> bytes:
    return mcrf4xx(after_marker + _CRC_EXTRA[message_id]).to_bytes(2, "little")


class Sender:
    """One component's identity and sequence numbers."""

    def __init__(self, system_id: int, component_id: int) -> None:
        self.system_id = system_id
        self.component_id = component_id
        self._sequence = 0

    def frame(self, message_id: int, payload: bytes, to_be_signed: bool = False) -> bytes:
        payload = payload.rstrip(b"\0") or b"\0"
        identity = (self._sequence, self.system_id, self.component_id)
        self._sequence = (self._sequence + 1) % 256
        header = _V2_HEADER.pack(
            _V2_MARKER,
            len(payload),
            to_be_signed,
            0,
            *identity,
            message_id % 65536,
            message_id >> 16,
        )
        return header + payload + _checksum(header[1:] + payload, message_id)


def heartbeat(kind: int, state: int = mavlink.MAV_STATE_ACTIVE) -> tuple[int, bytes]:
    """Of a component that is not an autopilot. `kind` is a MAV_TYPE."""
    return payload_of(
        mavlink.MAVLink_heartbeat_message(kind, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, state, 3)
    )


def payload_of(message: Any) -> tuple[int, bytes]:
    """The id and payload of a pymavlink message."""
    return message.id, message.pack(mavlink.MAVLink(None))[_V2_HEADER.size : -2]
