"""An accelerometer behind a Linux Industrial I/O buffer."""

import contextlib
import os
import re
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spanperch_core.arrays import Floats, Integers
from spanperch_core.errors import InputError, require_between
from spanperch_firmware_bridge.sensors.numbering import Numbering
from spanperch_firmware_bridge.sensors.resampled import Batch

_AXES = ("in_accel_x", "in_accel_y", "in_accel_z")
_TIMESTAMP = "in_timestamp"
_BUFFER_S = 2.0
_BOUNDS = 16
_TYPE = re.compile(r"([bl])e:([su])(\d+)/(8|16|32|64)(?:>>(\d+))?")


class _Element(NamedTuple):
    """One value in a scan, as its `_type` file describes it."""

    storage: str
    signed: bool
    bits: int
    shift: int

    def decode(self, stored: Integers) -> Integers:
        to_top = stored.astype(np.uint64) << np.uint64(64 - self.bits - self.shift)
        if self.signed:
            return to_top.view(np.int64) >> (64 - self.bits)
        return (to_top >> np.uint64(64 - self.bits)).astype(np.int64) - (1 << self.bits - 1)


class IioSensor:
    """Enables x, y, z and the timestamp, and nothing else. Rate, range and trigger are left as set.

    `folder` is the device in sysfs, and `node` its character device.
    """

    simulated = False

    def __init__(self, folder: Path, node: Path) -> None:
        self._folder = folder
        self._node = node
        self._partial = b""
        self._next = 0
        self._numbering = Numbering()
        try:
            # The kernel admits one reader. Opening first leaves another program's buffer alone.
            self._descriptor = os.open(node, os.O_RDONLY | os.O_NONBLOCK)
            with contextlib.ExitStack() as opened:
                opened.callback(os.close, self._descriptor)
                self._configure()
                opened.pop_all()
        except (OSError, ValueError) as error:
            raise InputError(f"{folder}: not a usable IIO accelerometer: {error}") from error

    def read(self) -> list[Batch]:
        data = self._partial
        try:
            with contextlib.suppress(BlockingIOError):
                while more := os.read(self._descriptor, 4096 * self._layout.itemsize):
                    data += more
        except OSError as error:
            raise InputError(f"{self._node}: the sensor failed: {error.strerror}") from error
        scans = np.frombuffer(data, self._layout, len(data) // self._layout.itemsize)
        if not len(scans):
            self._partial = data
            return []
        if _TIMESTAMP not in self._elements:
            self._partial, self._next = data[scans.nbytes :], self._next + len(scans)
            return [Batch(self._next - len(scans), self._values(scans), time.monotonic_ns())]
        # A full buffer or a busy driver drops samples silently. Only the timestamps show it.
        times_ns = self._elements[_TIMESTAMP].decode(scans[_TIMESTAMP])
        numbers = self._numbering.number(times_ns)
        self._partial = data[len(numbers) * self._layout.itemsize :]
        starts = np.flatnonzero(np.diff(numbers, prepend=-2) != 1).tolist()
        batches = []
        for first, stop in pairwise([*starts, len(numbers)]):
            # Each stamp bounds the last sample's time. The promptest bounds it best.
            ahead_ns = np.arange(stop - first)[::-1][-_BOUNDS:] * self._numbering.period_ns
            by_ns = (times_ns[first:stop][-_BOUNDS:] + ahead_ns.astype(np.int64)).min()
            batches.append(Batch(int(numbers[first]), self._values(scans[first:stop]), int(by_ns)))
        return batches

    def _values(self, scans: NDArray[np.void]) -> Floats:
        counts = np.stack([self._elements[axis].decode(scans[axis]) for axis in _AXES], axis=1)
        return np.asarray(counts * self._scale_m_s2)

    def close(self) -> None:
        os.close(self._descriptor)
        with contextlib.suppress(OSError):
            (self._folder / "buffer/enable").write_text("0")

    def _configure(self) -> None:
        scan = self._folder / "scan_elements"
        self.claimed_rate_hz = self._number("in_accel_sampling_frequency", "sampling_frequency")
        require_between("its rate", self.claimed_rate_hz, 10, 2e5, "Hz")
        self._scale_m_s2 = self._number("in_accel_scale", "in_accel_z_scale")
        require_between("its scale", self._scale_m_s2, 1e-9, 10, "m/s²")
        clock = self._folder / "current_timestamp_clock"
        stamped = clock.exists() and (scan / f"{_TIMESTAMP}_en").exists()
        names = [*_AXES, _TIMESTAMP] if stamped else list(_AXES)
        names.sort(key=lambda name: int((scan / f"{name}_index").read_text()))
        self._elements = {name: _element((scan / f"{name}_type").read_text()) for name in names}
        # The kernel aligns each value to its own size, as C does.
        self._layout = np.dtype([(n, e.storage) for n, e in self._elements.items()], align=True)
        self.range_m_s2 = self._scale_m_s2 * 2.0 ** (self._elements[_AXES[2]].bits - 1)
        self.latency_sd_s = 5e-5 if stamped else 2e-3
        (self._folder / "buffer/enable").write_text("0")
        for switch in scan.glob("*_en"):
            switch.write_text("1" if switch.name.removesuffix("_en") in names else "0")
        if stamped:
            clock.write_text("monotonic\n")
        (self._folder / "buffer/length").write_text(str(round(_BUFFER_S * self.claimed_rate_hz)))
        (self._folder / "buffer/enable").write_text("1")

    def _number(self, usual: str, other: str) -> float:
        name = usual if (self._folder / usual).exists() else other
        return float((self._folder / name).read_text())


def _element(text: str) -> _Element:
    match = _TYPE.fullmatch(text.strip())
    if not match or not 0 < int(match[3]) <= int(match[4]) - int(match[5] or 0):
        raise ValueError(f"the scan type {text.strip()!r} is not supported")
    storage = f"{'>' if match[1] == 'b' else '<'}u{int(match[4]) // 8}"
    return _Element(storage, match[2] == "s", int(match[3]), int(match[5] or 0))
