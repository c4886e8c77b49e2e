"""Spanperch's messages, which travel inside V2_EXTENSION (docs/wire-format.md).

Samples move in blocks of 40. Block b starts at b × 8 ms on the agent's clock, so its number is
its timestamp. A stream is one run of one agent, named by a random number.
"""

import math
import struct
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import Any, ClassVar, get_args

from spanperch_core.location import Location
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_firmware_bridge.framing import Frame

V2_EXTENSION = 248
AGENT_COMPONENT = 191
STATION_SYSTEM = 253
STATION_COMPONENT = 190

SAMPLE_NS = round(1e9 / SAMPLE_RATE_HZ)
BLOCK_SAMPLES = 40
BLOCK_NS = BLOCK_SAMPLES * SAMPLE_NS
BLOCKS_PER_S = 10**9 // BLOCK_NS
HISTORY_BLOCKS = 360 * BLOCKS_PER_S  # a five-minute perch, and a minute to spare
RESEND_BLOCKS = 240 * 8
WRAP = 1 << 32
SAMPLES_FRAME_BYTES = 279  # with a signature

_ENVELOPE = struct.Struct("<HBBB")
_DATA_BYTES = 249


class Flag(IntFlag):
    SIMULATED = 1
    ENDED = 2
    PREVIEW = 4
    PERCHED = 8
    READY_TO_FLY = 16
    HAS_AUTOPILOT = 32
    CHECKED = 64
    AUTOPILOT_SIGNS = 128


class Order(IntEnum):
    HOLD = 1
    PERCH = 2
    RELEASE = 3
    TRY_GRIPPER = 4


class Outcome(IntEnum):
    PENDING = 0
    DONE = 1
    NOT_READY_TO_FLY = 2
    AUTOPILOT_REFUSED = 3
    AUTOPILOT_SILENT = 4
    UNSUPPORTED = 5
    UNSAFE = 6
    FLOWN_BY_HAND = 7
    ON_FAILSAFE = 8
    NOT_ON_THE_BENCH = 9


class Topic(IntEnum):
    AUTOPILOT = 1
    SENSOR = 2


@dataclass(slots=True)
class Status:
    """The agent holds blocks [first_block, next_block). NaN or -1 stands for unknown."""

    TYPE: ClassVar[int] = 0xD350
    LAYOUT: ClassVar[struct.Struct] = struct.Struct("<IIqqqqqddfffIBBbIII")

    stream: int
    device: int
    clock_ns: int
    utc_offset_ns: int
    first_block: int
    next_block: int
    perched_at_ns: int
    scale_m_s2: float
    position_m: float
    gnss_sd_s: float
    sampling_sd_s: float
    sensor_rate_hz: float
    command_number: int
    outcome: int
    flags: int
    battery_pct: int
    offset: int = 0
    remarks: int = 0  # the edition of its remarks; 0 if it has none
    interpolated: int = 0

    @property
    def is_sound(self) -> bool:
        return (
            0 <= self.first_block <= self.next_block < 2**62 // BLOCK_NS
            and 0 <= self.clock_ns < 2**62
            and abs(self.clock_ns + self.utc_offset_ns) < 2**62
            and 1e-9 < self.scale_m_s2 < 1e3
            and (math.isnan(self.position_m) or abs(self.position_m) < 1e5)
            and self.offset < 1e8
            and not self.gnss_sd_s < 0
            and 0 <= self.sampling_sd_s < 1e3
            and self.outcome <= max(Outcome)
        )


@dataclass(slots=True)
class Samples:
    """40 × (x, y, z) little-endian int16."""

    TYPE: ClassVar[int] = 0xD351
    LAYOUT: ClassVar[struct.Struct] = struct.Struct("<II?240s")

    stream: int
    block: int
    resent: bool
    counts: bytes


@dataclass(slots=True)
class Preview:
    """The mean (x, y, z) of each of `count` blocks, for a link too slow for the samples."""

    TYPE: ClassVar[int] = 0xD352
    LAYOUT: ClassVar[struct.Struct] = struct.Struct("<IIB240s")

    stream: int
    block: int
    count: int
    means: bytes


@dataclass(slots=True)
class Absent:
    """The agent has not got these blocks, and never will."""

    TYPE: ClassVar[int] = 0xD353
    LAYOUT: ClassVar[struct.Struct] = struct.Struct("<III")

    stream: int
    block: int
    count: int


@dataclass(slots=True)
class Resend:
    """Bit k, low bit first, asks for `block` + k. It replaces the last request."""

    TYPE: ClassVar[int] = 0xD354
    LAYOUT: ClassVar[struct.Struct] = struct.Struct("<II?240s")

    stream: int
    block: int
    pause_preview: bool
    bits: bytes


@dataclass(slots=True)
class Command:
    """Obeyed once, if `number` is above the last. The status carries the outcome."""

    TYPE: ClassVar[int] = 0xD355
    LAYOUT: ClassVar[struct.Struct] = struct.Struct("<IIBdI")

    stream: int
    number: int
    order: int
    position_m: float
    offset: int = 0


@dataclass(slots=True)
class Remark:
    """One thing that the crew must put right, in UTF-8."""

    TYPE: ClassVar[int] = 0xD356
    LAYOUT: ClassVar[struct.Struct] = struct.Struct("<IIB240s")

    stream: int
    edition: int
    topic: int
    text: bytes


@dataclass(slots=True)
class Receipt:
    """How much of this stream has reached the station by this link, over the last second."""

    TYPE: ClassVar[int] = 0xD357
    LAYOUT: ClassVar[struct.Struct] = struct.Struct("<II")

    stream: int
    bytes_per_s: int


type Message = Status | Samples | Preview | Absent | Remark | Resend | Command | Receipt
_KINDS: dict[int, Any] = {kind.TYPE: kind for kind in get_args(Message.__value__)}


def pack(message: Message, drone: int = 0) -> tuple[int, bytes]:
    """The id and payload of its V2_EXTENSION. With no drone, it is for the station.

    Nothing is broadcast, since an autopilot or a router would copy it onto every link.
    """
    values = (getattr(message, name) for name in message.__match_args__)
    target = (drone, AGENT_COMPONENT) if drone else (STATION_SYSTEM, STATION_COMPONENT)
    envelope = _ENVELOPE.pack(message.TYPE, 0, *target)
    return V2_EXTENSION, envelope + message.LAYOUT.pack(*values)


def unpack(frame: Frame) -> Message | None:
    """None for a frame that is not one of ours."""
    kind = _KINDS.get(int.from_bytes(frame.payload[:2], "little"))
    if frame.message_id != V2_EXTENSION or kind is None:
        return None
    # MAVLink 2 trims trailing zeros.
    padded = frame.payload.ljust(_ENVELOPE.size + _DATA_BYTES, b"\0")
    message: Message = kind(*kind.LAYOUT.unpack_from(padded, _ENVELOPE.size))
    return message


def perch_fields(location: Location) -> tuple[float, int]:
    """`position_m` and `offset`. The offset is in millimetres plus one, so that the zero which an
    older agent or station leaves there means that it is unknown."""
    along_m, across_m = location.along_m, location.across_m
    offset = 0 if across_m is None else 1 + round(1000 * across_m)
    return math.nan if along_m is None else along_m, offset


def perch_of(message: Status | Command) -> Location:
    if math.isnan(message.position_m):
        return Location()
    return Location(message.position_m, (message.offset - 1) / 1000 if message.offset else None)


def unwrap(low_bits: int, near: int) -> int:
    """The number nearest to `near` that has these low 32 bits."""
    return near + (low_bits - near + WRAP // 2) % WRAP - WRAP // 2
