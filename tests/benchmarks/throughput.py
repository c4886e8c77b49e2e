"""`spanperch analyze` over a folder of distinct simulated recordings (docs/scale.md).

python tests/benchmarks/throughput.py [COUNT] [options of analyze]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from spanperch_core.crack import Crack
from spanperch_core.hdf5_writer import write_recording
from spanperch_sim.inspection import simulate_inspection


def main():
    count, options = int(sys.argv[1]) if sys.argv[1:] else 1000, sys.argv[2:]
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{seed:06d}.h5") for seed in range(count)]
        for seed, path in enumerate(paths):
            cracks = [Crack(rng.uniform(1, 9), rng.uniform(10, 90))] * (seed % 2)
            write_recording(simulate_inspection(cracks=cracks, seed=seed), path)
        megabytes = sum(path.stat().st_size for path in paths) / count / 1e6
        command = [sys.executable, "-m", "spanperch", "analyze", folder, "--json", *options]
        before, began = os.times(), time.monotonic()
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
        wall_s, after = time.monotonic() - began, os.times()
    cpu_s = sum(after[2:4]) - sum(before[2:4])
    findings = [json.loads(line) for line in lines]
    assert [each["file"] for each in findings] == [path.name for path in paths]
    print(f"{count} recordings of {megabytes:.2f} MB: {wall_s:.0f} s, {cpu_s:.0f} s of CPU")
    print(f"A finding is {sum(map(len, lines)) / count / 1e3:.1f} kB")
    for name, half in (("Intact", findings[::2]), ("Cracked", findings[1::2])):
        print(name, dict(Counter(each["verdict"] for each in half)))


if __name__ == "__main__":
    main()
