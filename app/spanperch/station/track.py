"""One drone's share of a pass: which blocks are in the journal, and which are still owed."""

import time
from collections.abc import Iterable

import numpy as np

from spanperch.station.placement import POSITION_SD_M, Placement
from spanperch.station.stream import Stream
from spanperch.station.timebase import Timebase
from spanperch_core.journal import SAMPLE_BYTES, JournalWriter
from spanperch_core.recording import Channel
from spanperch_firmware_bridge.wire import BLOCK_SAMPLES, HISTORY_BLOCKS, WRAP, Flag

_NO_SAMPLES = np.zeros((0, 3), np.int16)


class Track:
    """Covers samples [first, stop) of its stream. With no placement, it takes the drone's word."""

    def __init__(
        self,
        journal: JournalWriter,
        number: int,
        name: str,
        stream: Stream,
        first: int,
        stop: int,
        placement: Placement | None,
    ) -> None:
        self.number = number
        self.name = name
        self.stream = stream
        self.first = first
        self.stop = stop
        self.missing: set[int] = set()
        self.received = 0
        self.progress_at = time.monotonic()
        self._journal = journal
        self._frontier = first // BLOCK_SAMPLES
        self._signed = stream.signed
        self._perched_at_ns = stream.status.perched_at_ns
        self._scale_m_s2 = stream.status.scale_m_s2
        self._interpolated = stream.status.interpolated
        self._moved = False
        self._placement = placement or Placement(
            stream.perch, position_sd_m=POSITION_SD_M["drone"], source="drone"
        )

    @property
    def length(self) -> int:
        """How many of its samples are known to have been due by now."""
        return max(min(self._frontier * BLOCK_SAMPLES, self.stop) - self.first, 0)

    @property
    def sampled(self) -> bool:
        """The drone has taken all that it will."""
        ended = self.stream.has(Flag.ENDED) and self._frontier >= self.stream.next_block
        return ended or self.first + self.length >= self.stop

    @property
    def shortfall(self) -> str | None:
        if self._moved:
            return "moved during the pass"
        if self.first + self.length < self.stop:
            return "stopped sending before the pass ended"
        lacking = self.length - self.received
        return f"lacks {lacking} samples, which are marked as gaps" if lacking > 0 else None

    def advance(self, not_beyond: int) -> None:
        """Take the stream's new blocks, up to a sample number."""
        stream = self.stream
        stop = min(stream.next_block, -(-min(self.stop, not_beyond) // BLOCK_SAMPLES))
        if stop <= self._frontier:
            return
        self.progress_at = time.monotonic()
        if stream.status.perched_at_ns != self._perched_at_ns:
            self._moved |= stream.perch_block < stop
        for block in range(max(self._frontier, stop - HISTORY_BLOCKS), stop):
            if block in stream.samples.marks:
                self._write(block, stream.samples.get(block).tobytes())
            elif block not in stream.absent:
                self.missing.add(block)
        self._frontier = stop

    def offer(self, block: int, counts: bytes) -> None:
        if block in self.missing:
            self.give_up([block])
            self._write(block, counts)

    def give_up(self, blocks: Iterable[int]) -> None:
        owed = len(self.missing)
        self.missing.difference_update(blocks)
        if len(self.missing) < owed:
            self.progress_at = time.monotonic()

    def describe(self, pass_name: str, timebase: Timebase, origin_ns: int) -> None:
        stream = self.stream
        placement = Placement() if self._moved else self._placement
        located = placement.location.along_m is not None
        attributes: dict[str, str | float | int] = {
            "system_id": stream.system_id,
            "signed": int(self._signed),
            "clock_source": timebase.source(stream),
            "sensor_rate_hz": stream.status.sensor_rate_hz,
        }
        if count := (stream.status.interpolated - self._interpolated) % WRAP:
            attributes["interpolated_samples"] = count
        if placement.location:
            attributes["position_source"] = placement.source
        channel = Channel(
            self.name,
            _NO_SAMPLES,
            timebase.rate_hz(stream),
            (timebase.time_ns(stream, self.first) - origin_ns) / 1e9,
            self._scale_m_s2,
            axis=placement.axis,
            position_sd_m=placement.position_sd_m if located else None,
            clock_sd_s=max(timebase.sd_s(stream, self.first + k) for k in (0, self.length)),
            attributes=attributes,
        ).moved_to(placement.location)
        self._journal.describe_channel(self.number, pass_name, channel, self.length)

    def _write(self, block: int, counts: bytes) -> None:
        start = block * BLOCK_SAMPLES
        low, high = max(self.first - start, 0), min(self.stop - start, BLOCK_SAMPLES)
        if high > low:
            part = counts[low * SAMPLE_BYTES : high * SAMPLE_BYTES]
            self._journal.add_samples(self.number, start + low - self.first, part)
            self.received += high - low
