"""GNSS time, as chrony keeps it from a receiver's pulse per second."""

import math
import subprocess
import threading
import time

from spanperch_firmware_bridge.sources import AgentClock

_POLL_S = 2.0


class GnssClock(AgentClock):
    """Under the deck the pulses stop. chrony's error bound then grows, and the station is told."""

    def utc_offset_ns(self) -> int:
        # The quickest of a few readings, since the process can be paused between two clocks.
        readings = [(self.now_ns(), time.time_ns(), self.now_ns()) for _ in range(3)]
        before, utc, after = min(readings, key=lambda reading: reading[2] - reading[0])
        return utc - (before + after) // 2

    def follow_chrony(self, stop: threading.Event) -> None:
        while True:
            try:
                report = subprocess.run(
                    ["chronyc", "-n", "-c", "tracking"], capture_output=True, timeout=5, check=False
                )
                self.gnss_sd_s = pps_error_s(report.stdout.decode(errors="replace"))
            except OSError, subprocess.TimeoutExpired:
                self.gnss_sd_s = math.nan
            if stop.wait(_POLL_S):
                return


def pps_error_s(tracking_csv: str) -> float:
    """chrony's bound on the clock's error. NaN unless it follows a source named PPS."""
    fields = tracking_csv.strip().split(",")
    if len(fields) != 14 or not fields[1].startswith("PPS") or fields[13] == "Not synchronised":
        return math.nan
    try:
        return abs(float(fields[4])) + float(fields[10]) / 2 + float(fields[11])
    except ValueError:
        return math.nan
