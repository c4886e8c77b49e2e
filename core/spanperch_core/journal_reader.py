"""What a journal holds, found in one pass over it and trusting nothing in it."""

import bisect
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, BinaryIO

import numpy as np

from spanperch_core.bridge import KINDS
from spanperch_core.errors import InputError
from spanperch_core.journal import SAMPLE_BYTES, SAMPLES_HEAD, Kind, read_records
from spanperch_core.recording import Attributes, Channel, Pass, Recording
from spanperch_core.vehicle import Vehicle

MAX_GAP_BYTES = 2 << 30
_NO_SAMPLES = np.zeros((0, 3), "<i2")


@dataclass
class _Coverage:
    """Which samples of a channel are present: `edges` alternates starts and stops."""

    edges: list[int] = field(default_factory=list)

    def add(self, first: int, stop: int) -> None:
        low, high = bisect.bisect_left(self.edges, first), bisect.bisect_right(self.edges, stop)
        self.edges[low:high] = [first] * (1 - low % 2) + [stop] * (1 - high % 2)


class JournalContents:
    """Reads from `offset` on. `damaged` says that some of the journal could not be used."""

    def __init__(self, file: BinaryIO, offset: int = 0) -> None:
        self.identity = ""
        self.force = self.extend = self.damaged = False
        self._file = file
        self._offset = offset
        self._about = Recording(())
        self._passes: dict[str, Pass] = {}
        self._channels: dict[int, tuple[str, Channel, int]] = {}
        self._coverage: dict[int, _Coverage] = {}
        for kind, payload in self._records():
            try:
                self._note(kind, payload)
            except ValueError, TypeError, LookupError, ArithmeticError, RecursionError:
                self.damaged = True
        self.damaged |= not self._coverage.keys() <= self._channels.keys()
        self._places: dict[tuple[str, str], int] = {}
        for number, (pass_name, channel, _) in self._channels.items():
            if number in self._coverage:
                self.damaged |= self._places.setdefault((pass_name, channel.name), number) != number

    def outline(self) -> Recording:
        """The recording, with read-only zeros for its samples. `pieces` gives the real ones."""
        channels: dict[str, list[Channel]] = {}
        gap_samples = 0
        for (pass_name, _), number in self._places.items():
            _, channel, length = self._channels[number]
            edges = self._coverage[number].edges
            # A channel starts at its first real sample.
            start, stop = edges[0], max(edges[-1], length)
            gap_samples += stop - start - sum(edges[1::2]) + sum(edges[::2])
            if gap_samples * SAMPLE_BYTES > MAX_GAP_BYTES or start > MAX_GAP_BYTES:
                raise InputError("the journal claims more missing samples than any recording has")
            gaps = np.array([*edges[1:], stop], np.int64).reshape(-1, 2) - start
            channel = replace(
                channel,
                samples=np.broadcast_to(np.zeros(3, "<i2"), (stop - start, 3)),
                start_s=channel.start_s + start / channel.rate_hz,
                gaps=gaps[gaps[:, 1] > gaps[:, 0]],
            )
            channels.setdefault(pass_name, []).append(channel)
        passes = tuple(
            replace(self._passes.get(name, Pass(name, ())), channels=_in_order(members))
            for name, members in channels.items()
        )
        return replace(self._about, passes=passes)

    def pieces(self) -> Iterator[tuple[tuple[str, str], int, bytes]]:
        """(pass, channel), the offset in bytes within that channel's samples, and the bytes."""
        places = {number: place for place, number in self._places.items()}
        for kind, payload in self._records():
            if kind == Kind.SAMPLES and _holds_samples(payload):
                number, first = SAMPLES_HEAD.unpack_from(payload)
                if number in places:
                    offset = (first - self._coverage[number].edges[0]) * SAMPLE_BYTES
                    yield places[number], offset, payload[SAMPLES_HEAD.size :]

    def load(self) -> Recording:
        """The recording with its samples, in memory."""
        outline = self.outline()
        passes = tuple(
            replace(one, channels=tuple(_with_own_samples(channel) for channel in one.channels))
            for one in outline.passes
        )
        targets = {(p.name, c.name): c.samples.data.cast("B") for p in passes for c in p.channels}
        for place, offset, data in self.pieces():
            targets[place][offset : offset + len(data)] = data
        return replace(outline, passes=passes)

    def _records(self) -> Iterator[tuple[int, bytes]]:
        self._file.seek(self._offset)
        return read_records(self._file)

    def _note(self, kind: int, payload: bytes) -> None:
        if kind == Kind.SAMPLES and _holds_samples(payload):
            number, first = SAMPLES_HEAD.unpack_from(payload)
            stop = first + (len(payload) - SAMPLES_HEAD.size) // SAMPLE_BYTES
            self._coverage.setdefault(number, _Coverage()).add(first, stop)
            return
        values = dict(json.loads(payload))
        if kind == Kind.RECORDING:
            self._about = _recording(values)
            self.identity = str(values["id"])
            self.force, self.extend = values["force"] is True, values["extend"] is True
        elif kind == Kind.PASS:
            name = _name(values["name"])
            self._passes[name] = Pass.stored_as(
                name, (), int(values["direction"]), _attributes(values)
            )
        elif kind == Kind.CHANNEL:
            given = _with_tuples(values["channel"])
            given |= {"name": _name(given["name"]), "attributes": _attributes(given)}
            given["point"] = given["point"] and _name(given["point"])
            channel = Channel(samples=_NO_SAMPLES, **given)
            place = (_name(values["pass"]), channel, int(values["length"]))
            self._channels[int(values["number"])] = place
        else:
            self.damaged = True


def _holds_samples(payload: bytes) -> bool:
    size = len(payload) - SAMPLES_HEAD.size
    return size > 0 and size % SAMPLE_BYTES == 0


def _with_own_samples(channel: Channel) -> Channel:
    return replace(channel, samples=np.zeros(channel.samples.shape, "<i2"))


def _in_order(channels: list[Channel]) -> tuple[Channel, ...]:
    return tuple(sorted(channels, key=lambda channel: (len(channel.name), channel.name)))


def _recording(values: dict[str, Any]) -> Recording:
    bridge = vehicle = recorded_at = None
    if values["bridge"]:
        given = _with_tuples(values["bridge"])
        bridge = KINDS[given.pop("kind")](**given)
    if values["vehicle"]:
        vehicle = Vehicle(**_with_tuples(values["vehicle"]))
    if values["recorded_at"]:
        recorded_at = datetime.fromisoformat(values["recorded_at"])
    simulated = bool(values["simulated"])
    return Recording((), bridge, vehicle, recorded_at, simulated, _attributes(values))


def _with_tuples(values: Any) -> dict[str, Any]:
    return {k: tuple(map(float, v)) if isinstance(v, list) else v for k, v in dict(values).items()}


def _attributes(values: dict[str, Any]) -> Attributes:
    given = dict(values["attributes"])
    return {_name(k): v for k, v in given.items() if isinstance(v, str | float | int)}


def _name(value: Any) -> str:
    if not isinstance(value, str) or not value.isprintable() or "/" in value or value in ("", "."):
        raise ValueError(f"{value!r} cannot name anything in HDF5")
    return value
