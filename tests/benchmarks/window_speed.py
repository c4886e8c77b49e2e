"""How soon the window appears, how fast it draws, and what a 1 GB recording costs.

    xvfb-run -s "-screen 0 1366x768x24" python tests/benchmarks/window_speed.py

Each measurement runs in a fresh process. Live frames come from `spanperch fleet` in another one.
"""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIVE_S = 10.0
SCRUBS = 200


def main():
    if len(sys.argv) > 1:
        return globals()[sys.argv[1]](*sys.argv[2:])
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SPANPERCH_HOME"] = folder
        runs = [tuple(map(float, child("appear", time.time()).split())) for _ in range(5)]
        wall_s, cpu_s = map(statistics.median, zip(*runs, strict=True))
        print(f"Window painted after {wall_s:.2f} s ({cpu_s:.2f} s of CPU), median of 5")
        for drones in (3, 32):
            print(child("draw_live", drones))
        for channels in (3, 32):
            path = Path(folder, "large.h5")
            child("write_gigabyte", path, channels)
            print(child("scrub", path))
            path.unlink()


def child(*words):
    command = [sys.executable, __file__, *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def appear(started):
    """Through the command's own entry point, up to the first paint of the start page."""
    from spanperch.cli.main import main as spanperch
    from spanperch.views.figure_view import FigureView

    paint = FigureView.paintEvent

    def painted(view, event):
        paint(view, event)
        print(time.time() - float(started), time.process_time(), flush=True)
        os._exit(0)

    FigureView.paintEvent = painted
    spanperch([])


def in_window(script):
    """Runs a generator inside the real event loop; it yields the seconds to wait."""
    from PySide6.QtCore import QTimer

    from spanperch.views import launch

    def begin(window):
        steps = script(window)

        def advance():
            try:
                QTimer.singleShot(round(1000 * next(steps)), advance)
            except StopIteration:
                window.close()

        advance()

    launch._run(begin)


def draw_live(drones):
    from spanperch.records.folder import BridgeFolder
    from spanperch_core.bridge import Girder, Vehicle

    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    girder = Girder(10, 0.9, 0.27, 0.018, 30e9, 2549, "Benchmark")
    folder = BridgeFolder.create(Path(os.environ["SPANPERCH_HOME"], drones), girder, Vehicle())

    def script(window):
        window.desk.folder = folder
        page = window.show_page("Acquire")
        page.picker.link.setText(f"udpin:{address}")
        page.picker.connect_button.click()
        plots = page.view.board.plots
        while len(plots.traces.by_sensor) < int(drones):
            yield 0.2
        yield 8  # until the plots are full
        frames = []
        curve = plots.acceleration.curves[0]
        paint = curve.paint
        curve.paint = lambda *given: (frames.append(time.perf_counter()), paint(*given))[1]
        thread_s, started = time.thread_time(), time.perf_counter()
        yield LIVE_S
        rate = len(frames) / (time.perf_counter() - started)
        cost_ms = 1000 * (time.thread_time() - thread_s) / len(frames)
        print(f"{drones} drones: {rate:.0f} frames a second, {cost_ms:.1f} ms of CPU each")

    command = ["-m", "spanperch", "fleet", "--link", f"udpout:{address}", "--drones", drones]
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL) as fleet:
        try:
            in_window(script)
        finally:
            fleet.terminate()


def write_gigabyte(path, channels):
    import numpy as np

    from spanperch_core.bridge import PAPER_GIRDER, Vehicle
    from spanperch_core.hdf5_writer import write_recording
    from spanperch_core.recording import Channel, Pass, Recording

    count = int(channels)
    noise = np.random.default_rng(0).integers(-300, 300, (10**9 // 6 // count + 1, 3), np.int16)
    noise[:, 2] += 8192
    sensors = tuple(
        Channel(str(k), noise, 5000.0, 0.0, 0.0012, 10 * k / (count + 1))
        for k in range(1, count + 1)
    )
    write_recording(Recording((Pass("001", sensors),), PAPER_GIRDER, Vehicle()), Path(path))


def scrub(path):
    import resource

    def script(window):
        yield 3  # the start page has been open a moment, as when a person opens a file
        started, cpu_s = time.perf_counter(), time.process_time()
        window.open_path(Path(path))
        while window.step != "Replay" or not window.pages["Replay"].plots.traces.by_sensor:
            yield 0.005
        window.repaint()
        opened_s, started = time.perf_counter() - started, time.perf_counter()
        cpu_s = time.process_time() - cpu_s
        page = window.pages["Replay"]
        for step in range(SCRUBS):
            page.slider.setValue(page.slider.maximum() * (step + 1) // SCRUBS)
            page.plots.tick()
            yield 0
        seek_ms = 1000 * (time.perf_counter() - started) / SCRUBS
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        print(
            f"{Path(path).stat().st_size / 1e9:.2f} GB, {len(page.feed.sensors())} sensors: drawn "
            f"after {opened_s:.2f} s ({cpu_s:.2f} s of CPU); {seek_ms:.0f} ms a seek; "
            f"{peak_mb:.0f} MB at most"
        )

    in_window(script)


if __name__ == "__main__":
    main()
