"""The ways into the views from outside. Qt is loaded only when one is called."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from spanperch_core.errors import InputError

if TYPE_CHECKING:
    from spanperch.station.demo import Demo
    from spanperch.views.main_window import MainWindow
    from spanperch_core.finding import Finding
    from spanperch_core.recording import Recording

_SLOW_IMPORTS = (
    "spanperch.records.case",
    "scipy.signal",
    "spanperch.fieldwork.acquisition",
    "spanperch_models.analysis",
    "spanperch_models.girder.method",
    "spanperch_models.girder.residual_checks",
)
_HOUSEKEEPING_MS = 250
_SCREEN_SHARE = 0.88


def has_display() -> bool:
    if os.environ.get("QT_QPA_PLATFORM", "").startswith(("offscreen", "minimal")):
        return False
    on_screen = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(map(os.environ.get, on_screen))


def show_window(path: Path | None = None) -> None:
    """Blocks until the window is closed. A bad path raises InputError before one opens."""
    if path is None:
        return _run(None)
    from spanperch.records.case import Case
    from spanperch.records.folder import DESCRIPTION_FILE, BridgeFolder, is_bridge_folder

    folder = path.parent if path.name == DESCRIPTION_FILE else path
    if not folder.is_dir():
        case = Case(path.absolute())
        return _run(lambda window: window.open_case(case))
    if path != folder or is_bridge_folder(folder):
        BridgeFolder.open(folder)
    _run(lambda window: window.open_path(folder))


def show_demo(demo: Demo) -> None:
    _run(lambda window: window.show_page("Demo").run(demo))


def save_result_picture(
    recording: Recording, finding: Finding, path: Path, force: bool = False
) -> None:
    """Needs no display."""
    from spanperch.views.picture import write_picture

    write_picture(recording, finding, path, force)


def _run(begin: Callable[[MainWindow], object] | None) -> None:
    if not (has_display() or os.environ.get("QT_QPA_PLATFORM")):
        raise InputError(
            "there is no display to open a window on; `spanperch --help` lists the commands "
            "that work without one"
        )
    from PySide6.QtCore import QTimer

    from spanperch.views.application import application
    from spanperch.views.background import explain, preload, warm_up
    from spanperch.views.main_window import MainWindow

    app = application()
    window = MainWindow()
    room = window.screen().availableSize()
    if room.width() <= window.width() or room.height() <= window.height() + 40:
        window.resize(window.size().boundedTo(room))
        window.showMaximized()
    else:
        window.resize(window.size().expandedTo(room * _SCREEN_SHARE))
        window.show()
    app.processEvents()
    preload(*_SLOW_IMPORTS)
    pages = (partial(window.page, name) for name in ("Result", "Replay", "Modes"))
    # Nothing waits for torch, since it shares no module with scipy.
    warm_up(window, *pages, Thread(target=_load_networks, name="spanperch-torch").start)
    if begin:
        window.busy.start("Starting", lambda _: None, lambda _: begin(window))
    # Qt's objects must be freed on its own thread, so the collector runs from this timer alone.
    # The timer also gives Python the chance to notice Ctrl+C.
    gc.disable()
    housekeeping = QTimer(window, interval=_HOUSEKEEPING_MS)
    housekeeping.timeout.connect(_collect_garbage)
    housekeeping.start()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: app.exit())
    # A failure in a slot would otherwise reach only a terminal that nobody is watching.
    sys.excepthook = lambda _, error, __: window.busy.say(explain(error), "danger")
    try:
        app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        gc.enable()
        window.finish()


def _load_networks() -> None:
    from spanperch_core.girder import PAPER_GIRDER
    from spanperch_models.analysis import get_ready

    get_ready(PAPER_GIRDER, None)
    gc.freeze()  # or each full collection would stop the window to search the libraries


def _collect_garbage() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), (700, 10, 100), strict=True)]
    if any(due):
        gc.collect(max(generation for generation in range(3) if due[generation]))
