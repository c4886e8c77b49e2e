"""Time and peak memory of importing a large table, narrow and wide. Linux or macOS.

python tests/benchmarks/import_large.py [GIGABYTES]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

RATE_HZ = 1000
BLOCK_S = 10


def write_table(path, channels, size_bytes):
    """One block of rows, repeated with its whole seconds changed. Returns the number of rows."""
    values = np.random.default_rng(0).normal(0, 0.01, (BLOCK_S * RATE_HZ, channels))
    block = "".join(
        f"@{k / RATE_HZ:.3f}," + ",".join(f"{value:.6f}" for value in row) + "\n"
        for k, row in enumerate(values)
    ).encode()
    blocks = 0
    with path.open("wb") as file:
        file.write(("time (s)," + ",".join(f"a{k} (g)" for k in range(channels)) + "\n").encode())
        while file.tell() < size_bytes:
            file.write(block.replace(b"@", str(blocks or "").encode()))
            blocks += 1
    return blocks * len(values)


def measured(*words):
    started = time.monotonic()
    command = [sys.executable, "-m", "spanperch", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        said = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, said
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    cpu_s = usage.ru_utime + usage.ru_stime
    return f"{time.monotonic() - started:.0f} s ({cpu_s:.0f} s of CPU), peak {peak_mb:.0f} MB", said


def main():
    size_bytes = 1e9 * (float(sys.argv[1]) if len(sys.argv) > 1 else 1)
    for channels in (1, 16):
        with tempfile.TemporaryDirectory() as folder:
            table, output = Path(folder) / "table.csv", Path(folder) / "table.h5"
            rows = write_table(table, channels, size_bytes)
            cost, said = measured("import", table, "-o", output)
            with h5py.File(output) as file:
                assert [len(channel) for channel in file["passes/001"].values()] == [
                    rows
                ] * channels
            print(f"{channels} channels, {rows:,} rows: {cost}, {said.count('%')} progress reports")
            print(f"  its modes: {measured('modes', output)[0]}")


if __name__ == "__main__":
    main()
