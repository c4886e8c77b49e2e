"""32 simulated drones into `spanperch record` for five minutes: loss, processor time and memory.

Linux only. Usage: link_load.py [SECONDS [DRONES]]
"""

import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from speed.results import Cost
from speed.timing import finish, start

from link_rig import free_port, read_until, spanperch
from spanperch_core.hdf5_reader import read_recording


@dataclass(frozen=True)
class Load:
    drones: int
    whole: int
    record_start_s: float
    fleet_start_s: float
    resident_mb: list[int]  # at each tenth
    cost: Cost


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def record_fleet(seconds, drones):
    link, memory_mb = f"127.0.0.1:{free_port()}", []
    with tempfile.TemporaryDirectory() as folder:
        path, started_at = Path(folder, "load.h5"), time.monotonic()
        record = start("record", "--link", f"udpin:{link}", "--seconds", seconds, "-o", path)
        try:
            read_until(record, "Listening")
            listening_at = time.monotonic()
            with spanperch("fleet", "--link", f"udpout:{link}", "--drones", drones):
                read_until(record, "Recording")
                recording_at = time.monotonic()
                for tenth in range(1, 10):
                    while time.monotonic() < recording_at + seconds * tenth / 10:
                        record.stderr.readline()
                    memory_mb.append(round(resident_mb(record.pid)))
                cost, _ = finish(record)
        finally:
            record.kill()
        channels = read_recording(path).passes[0].channels
        whole = sum(len(c.samples) == seconds * 5000 and not len(c.gaps) for c in channels)
    starts_s = listening_at - started_at, recording_at - listening_at
    return Load(drones, whole, *starts_s, memory_mb, cost)


def main(seconds=300, drones=32):
    load = record_fleet(seconds, drones)
    print(f"{load.whole} of {drones} channels whole")
    print(f"record used {load.cost.cpu_s / seconds:.0%} of one core")
    print(f"its memory at each tenth: {load.resident_mb} MB")
    print(f"its peak: {load.cost.peak_bytes / 1e6:.0f} MB; load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
