"""MAVLink 2 signatures, and the file that holds the key."""

import hashlib
import hmac
import os
import secrets
import time
from pathlib import Path

from spanperch_core.errors import InputError
from spanperch_core.files import replacing
from spanperch_firmware_bridge.framing import Frame

KEY_BYTES = 32
FRESH_S = 30
_TICKS_PER_S = 100_000
_EPOCH_S = 1_420_070_400  # 2015, as MAVLink counts


class Signer:
    """Accepts each rightly signed frame once, in any order, while it is fresh.

    MAVLink's own rule, that timestamps must rise, would throw away reordered frames. As it asks,
    our timestamp jumps up to any later one that we verify, so neither side needs the right date.
    """

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._origin = timestamp_now() - int(time.monotonic() * _TICKS_PER_S)
        self._last_sent = 0
        self._seen: set[bytes] = set()
        self._seen_before: set[bytes] = set()
        self._forget_at = 0

    def sign(self, frame: bytes, link_id: int) -> bytes:
        self._last_sent = max(self._last_sent + 1, self._now())
        stamped = frame + bytes([link_id]) + (self._last_sent % 2**48).to_bytes(6, "little")
        return stamped + self._signature(stamped)

    def accepts(self, frame: Frame) -> bool:
        signature = frame.raw[-6:]
        if not frame.has_signature:
            return False
        if not hmac.compare_digest(signature, self._signature(frame.raw[:-6])):
            return False
        timestamp = int.from_bytes(frame.raw[-12:-6], "little")
        self._origin += max(timestamp - self._now(), 0)
        now = self._now()
        if now >= self._forget_at:
            self._seen_before, self._seen = self._seen, set()
            self._forget_at = now + FRESH_S * _TICKS_PER_S
        if timestamp <= now - FRESH_S * _TICKS_PER_S:
            return False
        if signature in self._seen or signature in self._seen_before:
            return False
        self._seen.add(signature)
        return True

    def _now(self) -> int:
        return self._origin + int(time.monotonic() * _TICKS_PER_S)

    def _signature(self, stamped: bytes) -> bytes:
        return hashlib.sha256(self._key + stamped).digest()[:6]


def timestamp_now() -> int:
    return max(int((time.time() - _EPOCH_S) * _TICKS_PER_S), 0)


def new_key() -> bytes:
    return secrets.token_bytes(KEY_BYTES)


def fingerprint(key: bytes) -> str:
    """Safe to show: tells two keys apart, and gives neither away."""
    return hashlib.sha256(b"spanperch fingerprint" + key).hexdigest()[:8]


def parse_key(text: bytes, source: str) -> bytes:
    try:
        key = bytes.fromhex(text.decode("utf-8-sig"))
    except ValueError:
        key = b""
    if len(key) != KEY_BYTES or not any(key):
        raise InputError(f"{source}: not a Spanperch key, which is 64 hexadecimal digits")
    return key


def read_key(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return parse_key(file.read(1024), str(path))
    except OSError as error:
        raise InputError(f"{path}: the key cannot be read: {error.strerror}") from error


def write_key(key: bytes, path: Path, force: bool = False) -> None:
    """Readable by its owner alone. Writing the same key again is harmless."""
    if path.exists() and not force:
        if read_key(path) == key:
            return
        raise InputError(f"{path}: holds another key; add --force to replace it")
    with replacing(path) as scratch:
        path.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            print(key.hex(), file=file)
