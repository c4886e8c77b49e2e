"""Scripts that drive the real window, each in a process of its own. They print JSON."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed.timing import finish, report, start

LIVE_S = 4.0
SEEKS = 40


def in_window(script, *words):
    """The process's cost, and what the script found."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["SPANPERCH_HOME"] = home
        name = script.__name__
        cost, printed = finish(start(*words, code=f"import {__name__} as w; w._run(w.{name})"))
    return cost, json.loads(printed)


def _run(script):
    """Runs a generator inside the event loop. It yields seconds to wait, and returns its answer."""
    from PySide6.QtCore import QTimer

    from spanperch.views import launch

    def begin(window):
        steps = script(window, *sys.argv[1:])

        def advance():
            try:
                QTimer.singleShot(round(1000 * next(steps)), advance)
            except StopIteration as stop:
                print(json.dumps(stop.value))
                window.close()
            except Exception:
                sys.__excepthook__(*sys.exc_info())
                os._exit(1)

        advance()

    launch._run(begin)


def _until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        yield 0.01


def appear():
    """Through the command's own entry point, up to the first paint of the start page."""
    from spanperch.cli.main import main
    from spanperch.views.figure_view import FigureView

    paint = FigureView.paintEvent

    def painted(view, event):
        paint(view, event)
        print(time.time(), flush=True)
        report()
        os._exit(0)

    FigureView.paintEvent = painted
    main([])


def verdict(window, path):
    window.open_path(Path(path))
    yield from _until(lambda: window.step == "Result" and window.pages["Result"].revision)
    window.repaint()
    return [crack.location_m for crack in window.pages["Result"].revision.finding.damage]


def once_open(window, script, path):
    """Seconds from opening a file to its answer, in a window that has been open for a while."""
    yield 6
    started = time.perf_counter()
    answer = yield from globals()[script](window, path)
    return time.perf_counter() - started, answer


def modes(window, path):
    window.open_path(Path(path))
    yield from _until(lambda: window.workspace.case)
    view = window.show_page("Modes").view
    yield from _until(lambda: view.analysis)
    window.repaint()
    return [mode.frequency_hz for mode in view.modes]


def draw_live(window, drones, address):
    """Frames a second, and the CPU seconds of each. `spanperch fleet` sends the samples."""
    from spanperch.records.folder import BridgeFolder
    from spanperch_core.girder import Girder
    from spanperch_core.vehicle import Vehicle

    girder = Girder(10, 0.9, 0.27, 0.018, 30e9, 2549, "Benchmark")
    home = Path(os.environ["SPANPERCH_HOME"], "bridge")
    window.workspace.folder = BridgeFolder.create(home, girder, Vehicle())
    page = window.show_page("Acquire")
    page.picker.link.setText(f"udpin:{address}")
    page.picker.connect_button.click()
    plots = page.view.board.plots
    words = ["fleet", "--link", f"udpout:{address}", "--drones", drones]
    fleet = subprocess.Popen([sys.executable, "-m", "spanperch", *words], stderr=subprocess.DEVNULL)
    try:
        yield from _until(lambda: len(plots.traces.by_sensor) == int(drones))
        yield plots.traces.window_s
        frames = []
        curve = plots.acceleration.curves[0]
        paint = curve.paint
        curve.paint = lambda *given: (frames.append(None), paint(*given))[1]
        thread_s, started = time.thread_time(), time.perf_counter()
        yield LIVE_S
        rate = len(frames) / (time.perf_counter() - started)
        return rate, (time.thread_time() - thread_s) / len(frames)
    finally:
        fleet.terminate()
        fleet.wait()


def scrub(window, path):
    """Wall and CPU seconds to open and draw a recording, and the CPU seconds of a seek."""
    started, cpu_s = time.perf_counter(), time.process_time()
    window.open_path(Path(path))
    yield from _until(lambda: window.step == "Replay")
    page = window.pages["Replay"]
    yield from _until(lambda: page.plots.traces.by_sensor)
    window.repaint()
    opened = time.perf_counter() - started, time.process_time() - cpu_s
    cpu_s = time.process_time()
    for step in range(SEEKS):
        page.slider.setValue(page.slider.maximum() * (step + 1) // SEEKS)
        page.plots.tick()
        yield 0
    return *opened, (time.process_time() - cpu_s) / SEEKS
