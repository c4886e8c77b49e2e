"""How fast to send to a station behind a relay, from what the station says has arrived."""

import math
import time
from collections import deque
from itertools import cycle

from spanperch_firmware_bridge.wire import BLOCKS_PER_S, SAMPLES_FRAME_BYTES

FULL_RATE_BYTES_S = 1.05 * BLOCKS_PER_S * SAMPLES_FRAME_BYTES
_SLOWEST_BYTES_S = 2000.0
_KEEPING_UP = 0.9
_SHORTFALLS = 2  # in a row; the edge of an outage gives one
_GAINS = (0.85, 0.85, 1.4)  # drain the relay's queue, and then look for more room
_BURST_S = 0.05


class Pace:
    """Resending makes up for random loss. Only a full link delivers less than the new samples.

    The pace is then the most that has lately arrived, as in TCP's BBR.
    """

    def __init__(self) -> None:
        self.bytes_per_s = math.inf
        self._delivered: deque[float] = deque(maxlen=2 * len(_GAINS))
        self._gains = cycle(_GAINS)
        self._new_bytes = self._shortfalls = 0
        self._was_full = False
        self._receipt_at = self._busy_until = time.monotonic()

    @property
    def is_slow(self) -> bool:
        return self.bytes_per_s < math.inf

    def has_room(self) -> bool:
        room = self._busy_until < time.monotonic() + _BURST_S
        self._was_full |= not room
        return room

    def note_sent(self, size: int, is_new: bool) -> None:
        self._new_bytes += size * is_new
        self._busy_until = max(self._busy_until, time.monotonic()) + size / self.bytes_per_s

    def note_receipt(self, delivered_bytes_s: float) -> None:
        now = time.monotonic()
        is_short = delivered_bytes_s * (now - self._receipt_at) < _KEEPING_UP * self._new_bytes
        is_short &= delivered_bytes_s < FULL_RATE_BYTES_S
        self._shortfalls = (self._shortfalls + 1) * is_short
        if self._was_full or self._shortfalls >= _SHORTFALLS:
            self._delivered.append(max(delivered_bytes_s, _SLOWEST_BYTES_S))
            self.bytes_per_s = next(self._gains) * max(self._delivered)
            if self._was_full and delivered_bytes_s > FULL_RATE_BYTES_S:
                self.bytes_per_s = math.inf
                self._delivered.clear()
        self._receipt_at, self._new_bytes, self._was_full = now, 0, False
