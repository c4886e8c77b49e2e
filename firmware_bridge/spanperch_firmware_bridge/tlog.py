"""A telemetry log as ground stations write it: big-endian microseconds, then the frame."""

import contextlib
import time
from pathlib import Path

from spanperch_core.errors import InputError
from spanperch_firmware_bridge.framing import Frame, mavlink


class Tlog:
    """A log that cannot be written stops, with the cause in `fault`. Recording goes on."""

    def __init__(self, path: Path, force: bool = False) -> None:
        self.path = path
        self.fault: str | None = None
        try:
            self._file = path.open("wb" if force else "xb")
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
