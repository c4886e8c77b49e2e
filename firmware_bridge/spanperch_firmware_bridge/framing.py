"""MAVLink 1 and 2 frames out of a byte stream, and MAVLink 2 frames into one.

pymavlink supplies the message definitions, but not the parser: after one lost byte its own skips
tens of frames. This one steps a single byte past any start marker that leads to no valid frame.
"""

import re
import struct
from dataclasses import dataclass
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega

mavlink: Any = ardupilotmega

SIGNATURE_BYTES = 13
_V2_MARKER = 0xFD
_V1_HEADER_BYTES = 6
_V2_HEADER = struct.Struct("<BBBBBBBHB")
_SIGNED = 0x01
_MARKERS = re.compile(b"[\xfd\xfe]")
_CRC_EXTRA = {number: bytes([kind.crc_extra]) for number, kind in mavlink.mavlink_map.items()}
_CODEC = mavlink.MAVLink(None)


@dataclass(frozen=True, slots=True)
class Frame:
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
        at = 0
        self._held = b""
        while marker := _MARKERS.search(data, at):
            at = marker.start()
            length = _claimed_length(data, at)
            if at + length > len(data):
                self._held = data[at:]
                break
            if length and (frame := _checked(data[at : at + length])):
                frames.append(frame)
                at += length
            else:
                at += 1
        return frames


def _claimed_length(data: bytes, at: int) -> int:
    """How many bytes are needed to judge the frame that starts here; 0 if none can."""
    if data[at] == _V2_MARKER:
        if len(data) - at < _V2_HEADER.size:
            return _V2_HEADER.size
        _, length, flags, _, _, _, _, low, high = _V2_HEADER.unpack_from(data, at)
        if flags & ~_SIGNED or low | high << 16 not in _CRC_EXTRA:
            return 0
        return int(_V2_HEADER.size + length + 2 + flags * SIGNATURE_BYTES)
    if len(data) - at < _V1_HEADER_BYTES:
        return _V1_HEADER_BYTES
    kind = mavlink.mavlink_map.get(data[at + 5])
    if kind is None or not 0 < data[at + 1] <= kind.unpacker.size:
        return 0
    return _V1_HEADER_BYTES + data[at + 1] + 2


def _checked(raw: bytes) -> Frame | None:
    if raw[0] == _V2_MARKER:
        _, _, flags, _, _, system_id, component_id, low, high = _V2_HEADER.unpack_from(raw)
        message_id, header_bytes = low | high << 16, _V2_HEADER.size
    else:
        system_id, component_id, message_id = raw[3:6]
        flags, header_bytes = 0, _V1_HEADER_BYTES
    end = header_bytes + raw[1]
    if _checksum(raw[:end], message_id) != raw[end : end + 2]:
        return None
    return Frame(system_id, component_id, message_id, raw[header_bytes:end], bool(flags), raw)


def _checksum(header_and_payload: bytes, message_id: int) -> bytes:
    crc: int = mavlink.x25crc(header_and_payload[1:] + _CRC_EXTRA[message_id]).crc
    return crc.to_bytes(2, "little")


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
        return header + payload + _checksum(header + payload, message_id)


def heartbeat(kind: int, state: int = mavlink.MAV_STATE_ACTIVE) -> tuple[int, bytes]:
    """Of a component that is not an autopilot. `kind` is a MAV_TYPE."""
    return payload_of(
        mavlink.MAVLink_heartbeat_message(kind, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, state, 3)
    )


def payload_of(message: Any) -> tuple[int, bytes]:
    """The id and payload of a pymavlink message."""
    return message.id, message.pack(mavlink.MAVLink(None))[_V2_HEADER.size : -2]
