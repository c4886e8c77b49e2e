"""32 simulated drones into `spanperch record` for five minutes: loss, processor time and memory.

Linux only. Usage: link_load.py [SECONDS [DRONES]]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from link_rig import free_port, read_until, spanperch
from spanperch_core.hdf5_reader import read_recording


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def main(seconds=300, drones=32):
    port, memory_mb = free_port(), []
    with tempfile.TemporaryDirectory() as folder:
        path, started_at = Path(folder, "load.h5"), time.monotonic()
        link = f"127.0.0.1:{port}"
        with spanperch(
            "record", "--link", f"udpin:{link}", "--seconds", seconds, "-o", path
        ) as record:
            read_until(record, "Listening")
            listening_at = time.monotonic()
            with spanperch("fleet", "--link", f"udpout:{link}", "--drones", drones):
                read_until(record, "Recording")
                recording_at = time.monotonic()
                for tenth in range(1, 10):
                    while time.monotonic() < recording_at + seconds * tenth / 10:
                        record.stderr.readline()
                    memory_mb.append(round(resident_mb(record.pid)))
                record.stderr.read()
                _, status, usage = os.wait4(record.pid, 0)
                elapsed_s = time.monotonic() - recording_at
        channels = read_recording(path).passes[0].channels
        whole = sum(len(c.samples) == seconds * 5000 and not len(c.gaps) for c in channels)
    print(
        f"record started in {listening_at - started_at:.1f} s, "
        f"and the fleet in {recording_at - listening_at:.1f} s"
    )
    print(f"exit status {status}; {whole} of {drones} channels whole after {elapsed_s:.1f} s")
    print(f"record used {(usage.ru_utime + usage.ru_stime) / elapsed_s:.0%} of one core")
    print(f"its memory at each tenth: {memory_mb} MB; peak {usage.ru_maxrss / 1e3:.0f} MB")
    print(f"load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
