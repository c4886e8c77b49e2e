"""One run of one drone's agent, as the station hears it."""

import math
import time

import numpy as np

from spanperch.station.clock import station_now_ns
from spanperch.station.placement import Placement
from spanperch.station.status import ClockSource, DroneStatus, PerchQuality
from spanperch_core.arrays import Floats
from spanperch_core.location import Location
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.endpoint import Received
from spanperch_firmware_bridge.history import BlockMarks, BlockRing
from spanperch_firmware_bridge.timesync import ClockFit
from spanperch_firmware_bridge.wire import BLOCK_SAMPLES, BLOCKS_PER_S, Flag, Topic

RING_BLOCKS = 16 * BLOCKS_PER_S
_AHEAD_BLOCKS = 60 * BLOCKS_PER_S
_GOOD_GNSS_S = 0.005
_HANDSHAKE_S = 1.5
_MOST_REMARKS = 40


class Stream:
    """Holds the last seconds, for the live view and the pre-trigger. The agent holds the rest."""

    def __init__(self, status: wire.Status, received: Received) -> None:
        self.sensor = ""  # empty once another stream has taken this one's place
        self.system_id = received.frame.system_id
        self.signed = received.verified
        self.claims_signature = received.frame.has_signature
        self._first_heard_at = time.monotonic()
        self.status = status
        self.route = received.route
        self.heard_at = self._full_rate_at = -math.inf
        self.clock = ClockFit(status.clock_ns, station_now_ns())
        self.samples = BlockRing(RING_BLOCKS)
        self.previews = BlockRing(RING_BLOCKS, 1)
        self.absent = BlockMarks(RING_BLOCKS)
        self.next_block = self.perch_block = self._loss_from_block = status.next_block
        self.previewing = self.rebooted = self.cloned = False
        self.ask_below_block = 0
        self.ask_at = 0.0
        self._heard_live = BlockMarks(RING_BLOCKS)
        self._quality: tuple[float, PerchQuality] = (-math.inf, "unknown")
        self._remarks: dict[tuple[int, str], int] = {}  # each one's latest edition
        self._placed: tuple[int, Placement] | None = None
        self.note_status(status, received)

    def has(self, flag: Flag) -> bool:
        return bool(self.status.flags & flag)

    @property
    def silent_s(self) -> float:
        return time.monotonic() - self.heard_at

    @property
    def may_yet_verify(self) -> bool:
        """A drone with no date signs stale timestamps until it first hears the station."""
        is_new = time.monotonic() < self._first_heard_at + _HANDSHAKE_S
        return self.claims_signature and not self.signed and is_new

    @property
    def has_gnss(self) -> bool:
        return self.status.gnss_sd_s < _GOOD_GNSS_S

    @property
    def perch(self) -> Location:
        """Where the drone says that it is perched, if it does."""
        return wire.perch_of(self.status) if self.has(Flag.PERCHED) else Location()

    @property
    def placement(self) -> Placement | None:
        """What the operator confirmed of this perch. A drone cannot tell its point on a frame."""
        perched_at_ns, placement = self._placed or (None, None)
        return placement if perched_at_ns == self.status.perched_at_ns else None

    def place(self, placement: Placement) -> None:
        self._placed = (self.status.perched_at_ns, placement)

    def note_status(self, status: wire.Status, received: Received) -> None:
        self.heard_at = self._status_at = time.monotonic()
        self.next_block = max(self.next_block, status.next_block)
        if not self._loss_from_block:
            self.perch_block = self._loss_from_block = status.next_block
        if status.perched_at_ns != self.status.perched_at_ns:
            self.perch_block = self.next_block
        self.status = status
        self.system_id = received.frame.system_id
        self.clock.note_arrival(status.clock_ns, station_now_ns())
        # Of several links, ask on one that carries every sample.
        if not self.has(Flag.PREVIEW):
            self._full_rate_at = self.heard_at
        self.previewing = self.heard_at > self._full_rate_at + 1
        if self.previewing or not self.has(Flag.PREVIEW):
            self.route = received.route

    def note_samples(self, message: wire.Samples) -> int | None:
        """The block's full number, or None if it cannot belong to this stream."""
        block = self._plausible(message.block)
        if block is not None:
            self.next_block = max(self.next_block, block + 1)
            if block >= self.next_block - RING_BLOCKS:
                self.samples.put(block, np.frombuffer(message.counts, "<i2").reshape(-1, 3))
                if not message.resent:
                    self._heard_live.add(block)
        return block

    def note_preview(self, message: wire.Preview) -> None:
        first = self._plausible(message.block)
        if first is not None and first >= self.next_block - RING_BLOCKS:
            means = np.frombuffer(message.means, "<i2").reshape(-1, 1, 3)[: message.count]
            blocks = first + np.arange(len(means))
            self.previews.put(blocks, means)
            self._heard_live.add(blocks)
            self.next_block = max(self.next_block, first + len(means))

    def note_absent(self, message: wire.Absent) -> range:
        first = wire.unwrap(message.block, self.next_block)
        stop = min(first + min(message.count, wire.HISTORY_BLOCKS), self.next_block)
        self.absent.add(np.arange(max(first, self.next_block - RING_BLOCKS, 0), stop))
        return range(first, stop)

    def note_remark(self, message: wire.Remark) -> None:
        text = "".join(filter(str.isprintable, message.text.decode(errors="replace")))
        current = [each for each in self._remarks.items() if each[1] == message.edition]
        self._remarks = dict(current[-_MOST_REMARKS:]) | {(message.topic, text): message.edition}

    def remarks(self, topic: Topic) -> tuple[str, ...]:
        wanted = (topic, self.status.remarks)
        return tuple(
            sorted(text for (about, text), n in self._remarks.items() if (about, n) == wanted)
        )

    @property
    def awaits_parameters(self) -> bool:
        return self.has(Flag.HAS_AUTOPILOT) and not self.has(Flag.CHECKED)

    def note_pause(self) -> None:
        """Previews that the station itself paused were not lost."""
        if self.previewing:
            self._loss_from_block = self.next_block + BLOCKS_PER_S

    def recently_missing(self) -> list[int]:
        first = max(self.next_block - BLOCKS_PER_S, self.status.first_block)
        blocks = np.arange(first, self.next_block)
        missing: list[int] = blocks[
            ~self.samples.marks.has(blocks) & ~self.absent.has(blocks)
        ].tolist()
        return missing

    def counts(self, first: int, stop: int) -> Floats:
        """[blocks, 40, 3], NaN where a block is missing."""
        blocks = np.arange(first, stop)
        held = self.samples.marks.has(blocks)[:, None, None]
        return np.where(held, self.samples.get(blocks), np.float32(np.nan))

    def means(self, first: int, stop: int) -> Floats:
        """[blocks, 1, 3]: each block's mean count, from its samples or its preview, or NaN."""
        blocks = np.arange(first, stop)
        previewed = self.previews.marks.has(blocks)[:, None, None]
        means = self.counts(first, stop).mean(axis=1, keepdims=True)
        return np.where(previewed, self.previews.get(blocks), means)

    def describe(self, clock: ClockSource, clock_sd_s: float, max_perch_s: float) -> DroneStatus:
        status = self.status
        stop = self.next_block - BLOCKS_PER_S // 4  # later blocks may be on their way
        blocks = np.arange(max(stop - 3 * BLOCKS_PER_S, self._loss_from_block), stop)
        held = self.samples.marks.has(blocks)
        sent = blocks[~self.absent.has(blocks)]
        flowing = len(blocks) and self.silent_s < 1 and not self.has(Flag.ENDED)
        perched_s = (
            (status.clock_ns - status.perched_at_ns) / 1e9 + time.monotonic() - self._status_at
        )
        return DroneStatus(
            sensor=self.sensor,
            system_id=self.system_id,
            link=self.route.link.name,
            heartbeat_age_s=self.silent_s,
            loss=1 - float(self._heard_live.has(sent).mean()) if len(sent) else 0.0,
            rate_hz=SAMPLE_RATE_HZ * float(held.mean()) if flowing else 0.0,
            battery_pct=status.battery_pct if 0 <= status.battery_pct <= 100 else None,
            clock=clock,
            clock_sd_s=clock_sd_s,
            signed=self.signed,
            simulated=self.has(Flag.SIMULATED),
            preview=self.previewing,
            perched=self.has(Flag.PERCHED),
            ready_to_fly=self.has(Flag.READY_TO_FLY),
            position_m=self.perch.along_m,
            offset_m=self.perch.across_m,
            perch_left_s=max_perch_s - perched_s if self.has(Flag.PERCHED) else None,
            perch_quality=self._perch_quality(),
            has_autopilot=self.has(Flag.HAS_AUTOPILOT),
            hazards=self.remarks(Topic.AUTOPILOT),
        )

    def _perch_quality(self) -> PerchQuality:
        if not self.has(Flag.PERCHED):
            return "unknown"
        if time.monotonic() > self._quality[0] + 0.5:
            self._quality = (time.monotonic(), self._judge_perch())
        return self._quality[1]

    def _judge_perch(self) -> PerchQuality:
        first = max(self.next_block - BLOCKS_PER_S, self.perch_block)
        counts = (self.means if self.previewing else self.counts)(first, self.next_block)
        counts = counts[~np.isnan(counts[:, 0, 0])].reshape(-1, 3)
        if len(counts) < BLOCK_SAMPLES:
            return "unknown"
        if np.abs(counts).max() >= np.iinfo(np.int16).max:
            return "clipping"
        axes = np.ascontiguousarray(counts.T)  # NumPy reduces three columns ten times slower
        if not np.ptp(axes, axis=1).any():
            return "dead"
        gravity = np.linalg.norm(axes.mean(axis=1)) * self.status.scale_m_s2 / GRAVITY_M_S2
        shaking = np.linalg.norm(axes.std(axis=1)) * self.status.scale_m_s2 / GRAVITY_M_S2
        return "good" if abs(gravity - 1) < 0.15 and shaking < 0.3 else "not at rest"

    def _plausible(self, low_bits: int) -> int | None:
        block = wire.unwrap(low_bits, self.next_block)
        return (
            block
            if self.status.first_block <= block < self.status.next_block + _AHEAD_BLOCKS
            else None
        )
