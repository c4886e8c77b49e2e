"""A telemetry log as ground stations write it: big-endian microseconds, then the frame."""

import contextlib
import time
from pathlib import Path

from spanperch_core.errors import InputError
from spanperch_core.files import path_beside
from spanperch_firmware_bridge.framing import Frame, mavlink


class Tlog:
    """A log that cannot be written stops, with the cause in `fault`. Recording goes on.

    It takes an earlier file's place only once it is closed, with frames in it and no fault.
    """

    def __init__(self, path: Path, force: bool = False) -> None:
        self.path = path
        self.fault: str | None = None
        self._written = path
        try:
            if force and path.exists():
                self._written = path_beside(path, "new", ".tlog")
            self._file = self._written.open("xb")
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from error

    def write(self, frames: list[Frame]) -> None:
        if self.fault or not frames:
            return
        stamp = (time.time_ns() // 1000 & ~3).to_bytes(8, "big")  # MAVProxy's link number is 0
        try:
            for frame in frames:
                if frame.message_id != mavlink.MAVLINK_MSG_ID_SETUP_SIGNING:  # it carries a key
                    self._file.write(stamp + frame.raw)
            self._file.flush()
        except OSError as error:
            self.fault = error.strerror

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()
            if self._written != self.path:
                if not self._written.stat().st_size:
                    self._written.unlink()
                elif not self.fault:
                    self._written.replace(self.path)
