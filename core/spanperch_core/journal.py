"""The append-only journal that holds a recording until it is finished (docs/journal.md)."""

import json
import secrets
import struct
import sys
import threading
import zlib
from collections.abc import Iterator
from dataclasses import asdict, fields
from enum import IntEnum
from pathlib import Path
from typing import Any, BinaryIO

from spanperch_core.errors import InputError
from spanperch_core.files import force_name_to_disk, force_to_disk, journal_path, require_writable
from spanperch_core.recording import Channel, Pass, Recording

SAMPLE_BYTES = 6  # x, y and z as little-endian int16
SAMPLES_HEAD = struct.Struct("<IQ")  # channel number, index of the first sample
MAX_RECORD_BYTES = 1 << 20
_MARKER = b"SPJ1"
_HEAD = struct.Struct("<4sBII")  # marker, kind, length, the payload's CRC
_HEAD_BYTES = _HEAD.size + 4  # and the head's own CRC
_SYNC_S = 0.2


class Kind(IntEnum):
    DAMAGE = 0  # never written: stands for bytes that the reader had to skip
    RECORDING = 1
    PASS = 2
    CHANNEL = 3
    SAMPLES = 4


def encode_record(kind: Kind, payload: bytes) -> bytes:
    head = _HEAD.pack(_MARKER, kind, len(payload), zlib.crc32(payload))
    return head + zlib.crc32(head).to_bytes(4, "little") + payload


def read_records(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Every intact record from here on. A record cut short by the end of the file is no damage."""
    data, at, ended = b"", 0, False
    while True:
        if not ended and len(data) - at < _HEAD_BYTES + MAX_RECORD_BYTES:
            more = file.read(4 * MAX_RECORD_BYTES)
            data, at, ended = data[at:] + more, 0, not more
            continue
        if len(data) - at < _HEAD_BYTES:
            return
        marker, kind, length, crc = _HEAD.unpack_from(data, at)
        head_crc = int.from_bytes(data[at + _HEAD.size : at + _HEAD_BYTES], "little")
        is_head = marker == _MARKER and zlib.crc32(data[at : at + _HEAD.size]) == head_crc
        if not is_head or length > MAX_RECORD_BYTES:
            found = data.find(_MARKER, at + 1)
            at = found if found >= 0 else len(data) - len(_MARKER)
            yield Kind.DAMAGE, b""
            continue
        payload = data[at + _HEAD_BYTES : at + _HEAD_BYTES + length]
        if len(payload) < length:
            return
        at += _HEAD_BYTES + length
        yield (kind, payload) if zlib.crc32(payload) == crc else (Kind.DAMAGE, b"")


def lock_or_close(file: BinaryIO, path: Path) -> None:
    """An exclusive lock on `path`'s journal, which the system drops when its holder dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            # Windows locks keep readers out, so lock a byte far past the end.
            file.seek(1 << 40)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            file.seek(0)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        file.close()
        if isinstance(error, BlockingIOError | PermissionError):
            raise InputError(f"{path}: is still being recorded; stop the recording first") from None
        raise InputError(
            f"{path}: this drive cannot lock its journal ({error.strerror}); use a local disk"
        ) from error


class JournalWriter:
    """What `flush` has returned from survives a kill; within 0.2 s it survives a power cut too.

    The finished file replaces one at `path` only if `force` is set. With `extend`, it holds that
    file's passes and then the new ones. A later description replaces an earlier one.
    """

    def __init__(
        self, path: Path, about: Recording, force: bool = False, extend: bool = False
    ) -> None:
        require_writable(path, force or extend)
        self.path = path
        try:
            self.file: BinaryIO = journal_path(path).open("x+b", buffering=0)
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from error
        try:
            lock_or_close(self.file, path)
        except InputError:
            journal_path(path).unlink(missing_ok=True)
            raise
        self._identity = {"id": secrets.token_hex(8), "force": force, "extend": extend}
        self._pending: list[bytes] = []
        self._runs: dict[int, tuple[int, bytearray]] = {}
        self.error: OSError | None = None
        self._stopping = threading.Event()
        self._syncer = threading.Thread(target=self._keep_synced, name="journal", daemon=True)
        self._syncer.start()
        self.describe(about)

    def describe(self, about: Recording) -> None:
        """Everything but its passes."""
        values = {
            **self._identity,
            "bridge": about.bridge and {"kind": about.bridge.kind, **asdict(about.bridge)},
            "vehicle": about.vehicle and asdict(about.vehicle),
            "recorded_at": about.recorded_at and about.recorded_at.isoformat(),
            "simulated": about.simulated,
            "attributes": dict(about.attributes),
        }
        self._add_json(Kind.RECORDING, values)

    def describe_pass(self, one_pass: Pass) -> None:
        """Everything but its channels."""
        values = {"direction": one_pass.direction, "attributes": one_pass.stored_attributes}
        self._add_json(Kind.PASS, {"name": one_pass.name, **values})

    def describe_channel(self, number: int, pass_name: str, channel: Channel, length: int) -> None:
        """Everything but its samples and gaps. Up to `length`, what never comes is a gap."""
        values = {field.name: getattr(channel, field.name) for field in fields(channel)}
        del values["samples"], values["gaps"]
        place = {"number": number, "pass": pass_name, "length": length}
        self._add_json(Kind.CHANNEL, {**place, "channel": values})

    def add_samples(self, number: int, first: int, counts: bytes) -> None:
        """In any order."""
        start, run = self._runs.setdefault(number, (first, bytearray()))
        if start + len(run) // SAMPLE_BYTES != first or len(run) > MAX_RECORD_BYTES // 2:
            self._end_run(number)
            start, run = self._runs[number] = (first, bytearray())
        run += counts

    def flush(self) -> None:
        """Raises InputError if the disk refuses. What was written before stays good."""
        for number in list(self._runs):
            self._end_run(number)
        data = memoryview(b"".join(self._pending))
        self._pending.clear()
        try:
            while data and not self.error:
                data = data[self.file.write(data) :]
        except OSError as error:
            self.error = error
        if self.error:
            raise InputError(
                f"{self.path}: recording stopped: {self.error.strerror}. What was written is kept"
            )

    def tell(self) -> int:
        return self.file.tell()

    def stop(self) -> None:
        """No more will be written. The lock lasts until `file` is closed."""
        self._stopping.set()
        self._syncer.join()

    def _add_json(self, kind: Kind, values: dict[str, Any]) -> None:
        payload = json.dumps(values).encode()
        if len(payload) > MAX_RECORD_BYTES:
            raise InputError(f"{self.path}: its description is too long to record")
        self._pending.append(encode_record(kind, payload))

    def _end_run(self, number: int) -> None:
        first, run = self._runs.pop(number)
        self._pending.append(encode_record(Kind.SAMPLES, SAMPLES_HEAD.pack(number, first) + run))

    def _keep_synced(self) -> None:
        # A slow disk can take long over this, and the link must not wait for it.
        try:
            force_name_to_disk(self.path)
            while not self._stopping.wait(_SYNC_S):
                force_to_disk(self.file.fileno())
            force_to_disk(self.file.fileno())
        except OSError as error:
            self.error = error
