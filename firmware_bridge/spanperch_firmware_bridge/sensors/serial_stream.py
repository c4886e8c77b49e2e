"""A sensor that a microcontroller sends over a serial port (docs/hardware.md)."""

import select
import struct
import threading
import time
import zlib
from collections import deque

import numpy as np

from spanperch_core.structure import GRAVITY_M_S2
from spanperch_firmware_bridge.links import PACED_SHARE, open_link
from spanperch_firmware_bridge.sensors.resampled import Batch
from spanperch_firmware_bridge.wire import unwrap

_WAKE_S = 0.05
_ARRIVALS = 100_000
_SYNC = b"\xa5\x5a"
_HEAD = struct.Struct("<2sBIff")  # sync, samples, the first one's number, Hz, m/s² a count


class SerialSensor:
    """Its rate and range are unknown until the first packet comes. It survives a pulled cable."""

    simulated = False
    latency_sd_s = 2e-3

    def __init__(self, link: str) -> None:
        self.claimed_rate_hz = 1.0
        self.range_m_s2 = 4 * GRAVITY_M_S2
        self._link = open_link(link)
        self._held = b""
        self._next = 0
        self._arrivals: deque[tuple[bytes, int]] = deque(maxlen=_ARRIVALS)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._listen, name="sensor", daemon=True)
        self._thread.start()

    def read(self) -> list[Batch]:
        arrivals = [self._arrivals.popleft() for _ in range(len(self._arrivals))]
        return [batch for data, at_ns in arrivals for batch in self._parse(data, at_ns)]

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._link.close()

    def _listen(self) -> None:
        """Only their arrival times the samples, so it cannot wait for the agent's next tick."""
        while not self._closing.is_set():
            if ports := self._link.waitables():
                select.select(ports, [], [], _WAKE_S)
            else:
                self._closing.wait(_WAKE_S)
            for _, data in self._link.receive():
                self._arrivals.append((data, time.monotonic_ns()))

    def _parse(self, data: bytes, arrived_ns: int) -> list[Batch]:
        data = self._held + data
        batches = []
        at = 0
        while (found := data.find(_SYNC, at)) >= 0:
            at = found
            if len(data) < at + _HEAD.size:
                break
            _, count, number, rate_hz, scale_m_s2 = _HEAD.unpack_from(data, at)
            end = at + _HEAD.size + 6 * count
            plausible = count and 10 <= rate_hz <= 2e5 and 1e-8 < scale_m_s2 < 10
            if plausible and len(data) < end + 4:
                break
            if (
                not plausible
                or zlib.crc32(data[at:end]).to_bytes(4, "little") != data[end : end + 4]
            ):
                at += 1
                continue
            counts = np.frombuffer(data[at + _HEAD.size : end], "<i2").reshape(-1, 3)
            first = unwrap(number, self._next)
            sending_ns = round(1e9 * PACED_SHARE * (len(data) - at) / self._link.bytes_per_s)
            batches.append(Batch(first, counts * scale_m_s2, arrived_ns - sending_ns))
            self.claimed_rate_hz, self.range_m_s2 = rate_hz, 32768 * scale_m_s2
            self._next, at = first + count, end + 4
        else:
            at = max(at, len(data) - 1)
        self._held = data[at:]
        return batches
