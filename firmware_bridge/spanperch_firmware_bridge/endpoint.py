"""One end of any number of links: frames in and out, signed, paced and logged."""

import contextlib
import math
import select
import time
from collections.abc import Sequence
from typing import NamedTuple, Self

from spanperch_firmware_bridge.faults import LinkFaults
from spanperch_firmware_bridge.framing import Frame, FrameParser, Sender
from spanperch_firmware_bridge.links import MAX_PEERS, Link, Peer, open_link
from spanperch_firmware_bridge.signing import Signer
from spanperch_firmware_bridge.tlog import Tlog

_BURST_S = 0.1
_SMALLEST_BURST_BYTES = 600
_QUEUE_BYTES = 16_000


class Route(NamedTuple):
    link: Link
    peer: Peer = None


class Received(NamedTuple):
    """`verified` means signed with our key, fresh, and not seen before."""

    frame: Frame
    route: Route
    verified: bool


class Endpoint:
    """Signs all that it sends, if it has a key. `send` queues, and `flush` transmits.

    An autopilot wants each link id's timestamps to rise, so two endpoints must not share one.
    """

    def __init__(
        self,
        links: Sequence[str],
        key: bytes | None = None,
        faults: LinkFaults | None = None,
        first_link_id: int = 0,
    ) -> None:
        with contextlib.ExitStack() as opened:
            self.links = [opened.enter_context(contextlib.closing(open_link(n))) for n in links]
            self._opened = opened.pop_all()
        self.tlog: Tlog | None = None
        self._signer = Signer(key) if key else None
        self._faults = faults
        self._first_link_id = first_link_id
        self._parsers: dict[Route, FrameParser] = {}
        self._outbox: dict[Route, list[bytes]] = {}
        self._busy_until = dict.fromkeys(self.links, 0.0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def has_key(self) -> bool:
        return self._signer is not None

    def use_key(self, key: bytes) -> None:
        self._signer = Signer(key)

    def wait(self, timeout_s: float) -> None:
        """Until bytes arrive, so that TIMESYNC is answered and timed at once."""
        if waitables := [each for link in self.links for each in link.waitables()]:
            select.select(waitables, [], [], max(timeout_s, 0))
        else:
            time.sleep(min(max(timeout_s, 0), 0.002))

    def receive(self) -> list[Received]:
        heard = []
        for link in self.links:
            for peer, data in link.receive():
                route = Route(link, peer)
                parser = self._parsers[route] = self._parsers.pop(route, FrameParser())
                heard += [(frame, route) for frame in parser.push(data)]
                if len(self._parsers) > MAX_PEERS:
                    del self._parsers[next(iter(self._parsers))]
        if self._faults:
            heard = self._faults.apply(heard)
        if self.tlog:
            self.tlog.write([frame for frame, _ in heard])
        signer = self._signer
        return [Received(f, route, bool(signer and signer.accepts(f))) for f, route in heard]

    def send(self, sender: Sender, route: Route, message: tuple[int, bytes]) -> int:
        """The frame's size."""
        frame = sender.frame(*message, to_be_signed=self.has_key)
        if self._signer:
            frame = self._signer.sign(
                frame, (self._first_link_id + self.links.index(route.link)) % 256
            )
        self._outbox.setdefault(route, []).append(frame)
        free_at = max(self._busy_until[route.link], time.monotonic())
        self._busy_until[route.link] = free_at + len(frame) / route.link.bytes_per_s
        return len(frame)

    def broadcast(self, sender: Sender, message: tuple[int, bytes]) -> None:
        for link in self.links:
            self.send(sender, Route(link), message)

    def has_room(self, link: Link) -> bool:
        """Whether the link can take more without falling behind."""
        if link.backlog_bytes() > _QUEUE_BYTES:
            return False
        if math.isinf(link.bytes_per_s):
            return True
        burst_s = max(_BURST_S, _SMALLEST_BURST_BYTES / link.bytes_per_s)
        return self._busy_until[link] < time.monotonic() + burst_s

    def flush(self) -> None:
        outbox, self._outbox = self._outbox, {}
        for route, frames in outbox.items():
            if self.tlog:
                self.tlog.write(FrameParser().push(b"".join(frames)))
            if sent := self._faults.apply(frames) if self._faults else frames:
                route.link.send(sent, route.peer)

    def close(self) -> None:
        self._opened.close()
        if self.tlog:
            self.tlog.close()
