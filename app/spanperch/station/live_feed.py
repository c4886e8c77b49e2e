"""The `Feed` of what a station is hearing."""

from dataclasses import dataclass

import numpy as np

from spanperch.station.feed import Chunk
from spanperch.station.placement import Placement
from spanperch.station.roster import Roster
from spanperch.station.stream import Stream
from spanperch.station.timebase import Timebase
from spanperch_core.arrays import Floats
from spanperch_core.vertical import up_direction
from spanperch_firmware_bridge.wire import BLOCK_NS, BLOCK_SAMPLES, BLOCKS_PER_S, Flag

_WAIT_BLOCKS = BLOCKS_PER_S // 2  # for a lost block to come again, before it is shown as a gap
_BEHIND_BLOCKS = 4 * BLOCKS_PER_S
type _Setting = tuple[int, bool, str | None]  # a change of it restarts a sensor's trace


@dataclass
class _Cursor:
    block: int
    time_s: float
    setting: _Setting
    resting_counts: Floats


class LiveFeed:
    """Shows the vertical, or sway where a drone's placement has an axis.

    Until a drone's perch is confirmed it has the `usual_axis`, if there is one. On a slow link the
    feed shows the preview, at 125 samples a second.
    """

    def __init__(self, roster: Roster, usual_axis: tuple[float, ...] | None = None) -> None:
        self._roster = roster
        self._unplaced = Placement(axis=usual_axis)
        self._lock = roster.lock
        self._cursors: dict[Stream, _Cursor] = {}
        self._origin_ns: int | None = None

    @property
    def simulated(self) -> bool:
        with self._lock:
            return any(stream.has(Flag.SIMULATED) for stream in self._roster.current())

    def sensors(self) -> tuple[str, ...]:
        with self._lock:
            return tuple(stream.sensor for stream in self._roster.current())

    def read(self) -> list[Chunk]:
        with self._lock:
            streams = self._roster.current()
        self._cursors = {s: cursor for s, cursor in self._cursors.items() if s in streams}
        return [chunk for stream in streams if (chunk := self._next_chunk(stream))]

    def _next_chunk(self, stream: Stream) -> Chunk | None:
        with self._lock:
            placement = stream.placement or self._unplaced
            setting = (stream.perch_block, stream.previewing, placement.location.name)
            cursor = self._cursors.get(stream)
            if cursor and cursor.block == stream.next_block:
                return None
            first = max(stream.next_block - _BEHIND_BLOCKS, stream.status.first_block)
            if cursor and (cursor.setting != setting or cursor.block < first):
                first, cursor = max(first, cursor.block), None
            first = cursor.block if cursor else max(first, stream.perch_block)
            blocks = np.arange(first, stream.next_block)
            counts = (stream.means if stream.previewing else stream.counts)(
                first, stream.next_block
            )
            held = ~np.isnan(counts[:, 0, 0])
            awaited = (
                ~held & ~stream.absent.has(blocks) & (blocks >= stream.next_block - _WAIT_BLOCKS)
            )
            count = int(awaited.argmax()) if awaited.any() else len(blocks)
            restart = cursor is None
            if cursor is None:
                if not held[:count].any():
                    return None
                cursor = self._cursors[stream] = self._start(stream, first, counts, setting)
            counts = counts[cursor.block - first : count]
        if not len(counts):
            return None
        resting = cursor.resting_counts
        direction = up_direction(resting if placement.axis is None else np.array(placement.axis))
        along = (counts.reshape(-1, 3) - resting) @ direction * stream.status.scale_m_s2
        start_s = cursor.time_s
        cursor.block += len(counts)
        cursor.time_s += len(counts) * BLOCK_NS / 1e9
        rate_hz = float(BLOCKS_PER_S * counts.shape[1])
        location = placement.location or stream.perch
        return Chunk(stream.sensor, start_s, rate_hz, along, restart, location)

    def _start(self, stream: Stream, first: int, counts: Floats, setting: _Setting) -> _Cursor:
        held = np.flatnonzero(~np.isnan(counts[:, 0, 0]))
        block = first + int(held[0])
        time_ns = Timebase(self._roster.current()).time_ns(stream, block * BLOCK_SAMPLES)
        if self._origin_ns is None:
            self._origin_ns = time_ns
        resting = counts[held].mean(axis=(0, 1), dtype=np.float64)
        return _Cursor(block, (time_ns - self._origin_ns) / 1e9, setting, resting)
