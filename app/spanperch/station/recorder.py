"""A recording being made, and one pass of it. The station's thread drives the pass."""

import itertools
import math
import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from spanperch.station.clock import station_now_ns
from spanperch.station.placement import Placement
from spanperch.station.stream import Stream
from spanperch.station.timebase import Timebase
from spanperch.station.track import Track
from spanperch_core.errors import InputError
from spanperch_core.files import journal_path
from spanperch_core.journal import JournalWriter
from spanperch_core.journal_reader import JournalContents
from spanperch_core.journal_recovery import finish
from spanperch_core.recording import SAMPLE_RATE_HZ, Pass, Recording
from spanperch_firmware_bridge.wire import BLOCK_SAMPLES, Flag

MAX_PASS_S = 24 * 3600.0
_REACH_BACK_S = 3.0
_SILENCE_S = 13.0
_NO_PROGRESS_S = 6.0
_PATIENCE_WHEN_STOPPED_S = 2.0
_FASTEST_AHEAD_S = 120.0


class Recorder:
    """Leaving its `with` block finishes the file, however the block ends."""

    def __init__(
        self, path: Path, about: Recording, force: bool = False, extend: bool = False
    ) -> None:
        self.about = replace(about, recorded_at=about.recorded_at or datetime.now(UTC))
        self.journal = JournalWriter(path, self.about, force, extend)
        self.numbers = itertools.count()
        self.has_samples = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.finish()

    def describe(self, simulated: bool) -> None:
        """Once simulated, always so. Saying it again also guards against a damaged first record."""
        self.about = replace(self.about, simulated=self.about.simulated or simulated)
        self.journal.describe(self.about)

    def finish(self) -> None:
        if not self.journal.file.closed:
            self.has_samples = finish(self.journal)


@dataclass(frozen=True)
class PassOrder:
    """`start` is a stream and one of its sample numbers, past or future; None is the first heard.

    With `everyone`, each drone heard joins the pass. Otherwise only those in `placements` do.
    Unless it is `insistent`, the pass gives up on a drone that stays silent or resends nothing.
    """

    about: Pass
    seconds: float = MAX_PASS_S
    placements: Mapping[str, Placement] = field(default_factory=dict)
    everyone: bool = False
    start: tuple[Stream, int] | None = None
    insistent: bool = False


class PassRecorder:
    """One pass. It is `done` when every sample is in the journal, or cannot be had."""

    def __init__(self, recorder: Recorder, order: PassOrder) -> None:
        self.order = order
        self.about = order.about
        self.tracks: dict[Stream, Track] = {}
        self.done = threading.Event()
        self.error: str | None = None
        self.sampled = False
        self.fraction = 0.0
        self._recorder = recorder
        self._journal = recorder.journal
        self._offset = self._journal.tell()
        self._start = order.start
        self._count = max(round(order.seconds * SAMPLE_RATE_HZ), 1)
        self._created_at = self._stepped_at = time.monotonic()
        self._ends_at = math.inf
        self._describe_at = 0.0
        self._stopped = False

    @property
    def started(self) -> bool:
        return bool(self.tracks)

    def stop(self) -> None:
        """End the pass here, and briefly collect what is still owed. Safe from any thread."""
        self._stopped = True

    def step(self, streams: Iterable[Stream]) -> None:
        now = time.monotonic()
        if not self.sampled:
            self._enrol([s for s in streams if s not in self.tracks and self._wants(s)])
        for track in self.tracks.values():
            if self._stopped:
                track.stop = min(track.stop, track.stream.next_block * BLOCK_SAMPLES)
            # A faulty agent's block numbers must not stretch the file without limit.
            ahead_s = now - self._created_at + _FASTEST_AHEAD_S
            track.advance(track.first + round(1.1 * ahead_s * SAMPLE_RATE_HZ))
        tracks = self.tracks.values()
        all_sampled = bool(tracks) and all(track.sampled for track in tracks)
        over = self._stopped or now > self._ends_at
        self.sampled |= over or (all_sampled and not self.order.everyone)
        due = sum(track.stop - track.first for track in tracks)
        self.fraction = sum(track.received for track in tracks) / max(due, 1)
        if self.sampled and all(self._is_settled(track, now) for track in tracks):
            self.close()
            return
        self._stepped_at = now
        if now >= self._describe_at:
            self._describe()
        if not self._flush():
            self.done.set()

    def close(self, error: str | None = None) -> None:
        if not self.done.is_set():
            self.error = error
            self._describe()
            self._flush()
            self.done.set()

    def shortfalls(self) -> dict[str, str]:
        """By sensor, what keeps its channel from being whole."""
        lacking = {t.name: text for t in self.tracks.values() if (text := t.shortfall)}
        heard = {track.name for track in self.tracks.values()}
        return lacking | dict.fromkeys(self.order.placements.keys() - heard, "sent nothing")

    def load(self) -> Pass:
        """The finished pass, read back from the journal."""
        with journal_path(self._journal.path).open("rb") as file:
            passes = JournalContents(file, self._offset).load().passes
        return passes[0] if passes else self.about

    def _wants(self, stream: Stream) -> bool:
        if self.order.everyone:
            has_samples = stream.status.next_block > stream.status.first_block
            is_there = bool(stream.sensor) and stream.heard_at > self._created_at
            return is_there and has_samples and not stream.may_yet_verify
        taken = any(track.name == stream.sensor for track in self.tracks.values())
        return stream.sensor in self.order.placements and not taken

    def _enrol(self, streams: list[Stream]) -> None:
        if not streams:
            return
        if self._start is None:
            # Its first frames may have been lost, so reach back to when listening began.
            lead = streams[0]
            back_s = min(time.monotonic() - self._created_at, _REACH_BACK_S)
            first = lead.next_block * BLOCK_SAMPLES - round(back_s * SAMPLE_RATE_HZ)
            self._start = (lead, max(first, lead.status.first_block * BLOCK_SAMPLES))
        lead, lead_first = self._start
        if not self.tracks:
            start_ns = Timebase(()).time_ns(lead, lead_first)
            left_s = (start_ns - station_now_ns()) / 1e9 + self.order.seconds
            self._ends_at = time.monotonic() + left_s
        timebase = Timebase({lead, *streams})
        for stream in streams:
            start = timebase.sample_at(stream, timebase.time_ns(lead, lead_first))
            first = max(start, stream.status.first_block * BLOCK_SAMPLES)
            names = {track.name for track in self.tracks.values()}
            name = stream.sensor if stream.sensor not in names else free_name(stream, names)
            number = next(self._recorder.numbers)
            placement = self.order.placements.get(name)
            self.tracks[stream] = Track(
                self._journal, number, name, stream, first, start + self._count, placement
            )
        self._recorder.describe(any(stream.has(Flag.SIMULATED) for stream in streams))
        self._describe()

    def _is_settled(self, track: Track, now: float) -> bool:
        stream = track.stream
        if (track.sampled and not track.missing) or stream.rebooted:
            return True
        if self.order.insistent and not self._stopped:
            return False
        if self._stopped and not stream.previewing:
            return now - track.progress_at > _PATIENCE_WHEN_STOPPED_S
        if stream.silent_s > 1:  # an outage, perhaps, which does not count as lack of progress
            track.progress_at += now - self._stepped_at
            return stream.silent_s > (_PATIENCE_WHEN_STOPPED_S if self._stopped else _SILENCE_S)
        return now - track.progress_at > _NO_PROGRESS_S

    def _describe(self) -> None:
        if not self.tracks:
            return
        self._describe_at = time.monotonic() + 1
        timebase = Timebase(self.tracks)
        origin_ns = min(timebase.time_ns(t.stream, t.first) for t in self.tracks.values())
        started_at = datetime.fromtimestamp(min(max(origin_ns, 0), 2**62) / 1e9, UTC).isoformat()
        attributes = {**self.about.attributes, "started_at": started_at}
        self.about = replace(self.about, attributes=attributes)
        self._journal.describe_pass(self.about)
        for track in self.tracks.values():
            track.give_up([b for b in track.missing if b < track.stream.status.first_block])
            track.describe(self.about.name, timebase, origin_ns)

    def _flush(self) -> bool:
        try:
            self._journal.flush()
        except InputError as error:
            self.error = str(error)
        return self.error is None


def free_name(stream: Stream, taken: set[str]) -> str:
    """The system id, then "3-2", "3-3" and so on."""
    names = (
        f"{stream.system_id}-{k}" if k > 1 else str(stream.system_id) for k in itertools.count(1)
    )
    return next(name for name in names if name not in taken)
