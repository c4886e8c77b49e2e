"""How soon the window appears, how fast it draws live drones, and what a 1 GB recording costs."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from link_rig import free_port
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.vehicle import Vehicle
from speed.in_window import SEEKS, draw_live, in_window, scrub
from speed.results import Figure, duration, megabytes
from speed.timing import finish, start

TITLE = "The window"


def first_paint():
    started = time.time()
    cost, painted = finish(start(code="from speed.in_window import appear; appear()"))
    return float(painted) - started, cost.cpu_s


def write_gigabyte(path, count):
    noise = np.random.default_rng(0).integers(-300, 300, (10**9 // 6 // count + 1, 3), np.int16)
    noise[:, 2] += 8192
    sensors = tuple(
        Channel(str(k), noise, 5000.0, 0.0, 0.0012, 10 * k / (count + 1))
        for k in range(1, count + 1)
    )
    write_recording(Recording((Pass("001", sensors),), PAPER_GIRDER, Vehicle()), path)


def waited(what, wall_s, cpu_s, target_s):
    measured = f"{duration(wall_s)} ({duration(cpu_s)} of CPU)"
    return Figure(what, measured, duration(target_s), wall_s <= target_s)


def measure(seed):
    with tempfile.TemporaryDirectory() as home:
        os.environ["SPANPERCH_HOME"] = home
        wall_s, cpu_s = np.median([first_paint() for _ in range(3)], axis=0)
    yield waited("From the command to the first paint", wall_s, cpu_s, 1.5)
    for drones, target in ((3, 60), (32, 30)):
        _, (rate, frame_s) = in_window(draw_live, drones, f"127.0.0.1:{free_port()}")
        yield Figure(
            f"Accelerations, TLA and spectra of {drones} drones, over UDP",
            f"{rate:.0f} frames a second, {duration(frame_s)} of CPU each",
            f"{target} a second",
            round(rate) >= target,
        )
    for count in (3, 32):
        with tempfile.TemporaryDirectory() as folder:
            write_gigabyte(path := Path(folder, "large.h5"), count)
            cost, (wall_s, cpu_s, seek_s) = in_window(scrub, path)
        yield waited(f"Opening 1 GB of {count} sensors", wall_s, cpu_s, 1)
        yield Figure(
            f"{SEEKS} seeks along it",
            f"{duration(seek_s)} of CPU each, and {megabytes(cost.peak_bytes)} at most",
            "500 MB",
            cost.peak_bytes <= 500e6,
        )
