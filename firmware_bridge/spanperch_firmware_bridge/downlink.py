"""What one agent sends on one link: samples or their preview, and what was asked for again."""

import math
import time
from collections import deque

import numpy as np

from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.endpoint import Endpoint, Route
from spanperch_firmware_bridge.framing import Sender
from spanperch_firmware_bridge.history import History
from spanperch_firmware_bridge.links import Link
from spanperch_firmware_bridge.pace import FULL_RATE_BYTES_S, Pace
from spanperch_firmware_bridge.wire import WRAP

_CLEAR_FOR_S = 1.0
_PREVIEW_EVERY_BLOCKS = 25
_REQUEST_LASTS_S = 1.0
_IN_FLIGHT_S = 0.07
_IN_FLIGHT_WHEN_SLOW_S = 1.5


class Downlink:
    """`sharing` is the number of drones that divide the link's capacity."""

    def __init__(
        self,
        endpoint: Endpoint,
        link: Link,
        sender: Sender,
        stream: int,
        history: History,
        sharing: int,
    ) -> None:
        self._endpoint = endpoint
        self._link = link
        self._sender = sender
        self._stream = stream
        self._history = history
        self._too_slow = link.bytes_per_s < sharing * FULL_RATE_BYTES_S
        self._congested_until = 0.0
        self._to_preview: list[int] = []
        self._requested: deque[int] = deque()
        self._requester = Route(link)
        self._pause_preview = False
        self._resent_at: dict[int, float] = {}
        self.requested_at = -math.inf
        self.pace = Pace()

    @property
    def previewing(self) -> bool:
        return self._too_slow or self.pace.is_slow or time.monotonic() < self._congested_until

    def send(self, message: wire.Message, route: Route | None = None) -> None:
        size = self._endpoint.send(self._sender, route or Route(self._link), wire.pack(message))
        self.pace.note_sent(size, isinstance(message, wire.Samples) and not message.resent)

    def send_new(self, blocks: range) -> None:
        if self.previewing and self._link.backlog_bytes():
            self._congested_until = time.monotonic() + _CLEAR_FOR_S
        if self._to_preview and self._to_preview[-1] + 1 != blocks.start:
            self._send_preview()
        for block in blocks:
            if not self.previewing and not self._endpoint.has_room(self._link):
                self._congested_until = time.monotonic() + _CLEAR_FOR_S
            if not self.previewing:
                self._send_block(block)
                continue
            self._to_preview.append(block)
            if len(self._to_preview) == _PREVIEW_EVERY_BLOCKS:
                self._send_preview()

    def request(self, resend: wire.Resend, route: Route) -> None:
        now = self.requested_at = time.monotonic()
        bits = np.unpackbits(np.frombuffer(resend.bits, np.uint8), bitorder="little")
        blocks = wire.unwrap(resend.block, self._history.next_block) + np.flatnonzero(bits)
        in_flight_s = _IN_FLIGHT_WHEN_SLOW_S if self.previewing else _IN_FLIGHT_S
        wanted = blocks[blocks < self._history.next_block].tolist()
        sent_at = self._resent_at = {b: self._resent_at.get(b, -math.inf) for b in wanted}
        # The longest unsent go first, since a deep queue may still hold the others.
        due = (block for block in wanted if sent_at[block] < now - in_flight_s)
        self._requested = deque(sorted(due, key=sent_at.__getitem__))
        self._requester = route
        self._pause_preview = resend.pause_preview

    def resend_one(self) -> bool:
        """False when there is nothing to send, or no room for it."""
        if time.monotonic() > self.requested_at + _REQUEST_LASTS_S:
            self._requested.clear()
        if not (self._requested and self._endpoint.has_room(self._link) and self.pace.has_room()):
            return False
        first = last = self._requested.popleft()
        if first in self._history.marks:
            self._send_block(first, self._requester)
            self._resent_at[first] = time.monotonic()
            return True
        while self._requested and self._requested[0] == last + 1 not in self._history.marks:
            last = self._requested.popleft()
        self.send(wire.Absent(self._stream, first % WRAP, last - first + 1), self._requester)
        return True

    def _send_block(self, block: int, requester: Route | None = None) -> None:
        counts = self._history.get(block).tobytes()
        self.send(wire.Samples(self._stream, block % WRAP, bool(requester), counts), requester)

    def _send_preview(self) -> None:
        blocks, self._to_preview = self._to_preview, []
        if not (self._pause_preview and self._requested) and not self._link.backlog_bytes():
            means = np.rint(self._history.get(np.array(blocks)).mean(axis=1)).astype("<i2")
            self.send(wire.Preview(self._stream, blocks[0] % WRAP, len(blocks), means.tobytes()))
