"""Slow work, off the window's thread, with progress and a way to cancel.

    self.busy = BusyBar()  # put it in the layout; it shows only while needed
    self.busy.start("Reading the file", lambda progress: read(path, progress), self.show_it)

The work must not touch widgets. It may call `progress(fraction)`, which is where a cancelled job
stops. Its result goes to `done` on the window's thread, and its error is shown in the bar.
"""

import importlib
import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from spanperch.views.theme import Tone
from spanperch.views.widgets import Notice, button, column, label, panel, row
from spanperch_core.errors import InputError, in_window

type Progress = Callable[[float], None]
_POLL_MS, _IDLE_MS = 8, 250
_preloading: list[Future[Any]] = []


def preload(*modules: str) -> None:
    """Import slow modules behind the window, so that no later page has to wait for them."""
    worker = ThreadPoolExecutor(1, "spanperch-preload")
    _preloading.extend(worker.submit(importlib.import_module, name) for name in modules)
    worker.shutdown(wait=False)


def warm_up(window: QWidget, *steps: Callable[[], object]) -> None:
    """Whenever it is idle, take the next step towards what the first file will need."""
    waiting = list(steps)

    def take_one() -> None:
        is_busy = any(bar.busy for bar in window.findChildren(BusyBar))
        if not is_busy and all(each.done() for each in _preloading):
            if len(waiting) == 1:
                timer.stop()
            waiting.pop(0)()

    timer = QTimer(window, interval=_IDLE_MS)
    timer.timeout.connect(take_one)
    timer.start()


def wait_for_preload() -> None:
    """Two threads that import parts of scipy at once can each get a half-made module."""
    wait(_preloading)


class Cancelled(Exception):
    """Raised inside a cancelled job, by its next report of progress."""


class _Job:
    def __init__(self, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        self.done = done
        self.fraction: float | None = None
        self.cancelled = False
        worker = ThreadPoolExecutor(1, "spanperch-job")
        self.future: Future[Any] = worker.submit(self._run, work)
        worker.shutdown(wait=False)

    def _run(self, work: Callable[[Progress], Any]) -> Any:
        wait_for_preload()
        return work(self._progress)

    def _progress(self, fraction: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction = fraction


def explain(error: BaseException) -> str:
    """What to tell the user. Anything but bad input is our fault, and is logged in full."""
    if isinstance(error, InputError):
        return in_window(error)
    logging.getLogger(__name__).error("unexpected failure", exc_info=error)
    return (
        f"Spanperch could not finish this ({type(error).__name__}: {error}). Your recordings are "
        "unchanged. Try again, and report this message if it returns."
    )


class BusyBar(QWidget):
    """Runs one job at a time: starting another cancels the first. `stopped` means no result."""

    stopped = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._job: _Job | None = None
        self._text = label()
        self._words: Callable[[], str] = str
        self._bar = QProgressBar(textVisible=False)
        self.cancel_button = button("Cancel", self.cancel)
        self._running = panel(row(self._text, (self._bar, 1), self.cancel_button, spacing=12))
        self.notice = Notice()
        self.setLayout(column(self._running, self.notice))
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self.say()

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start[Result](
        self,
        text: str | Callable[[], str],
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
    ) -> None:
        """A `text` that is a function is asked again as the work goes on."""
        self._drop_job()
        self._job = _Job(work, done)
        self._words = text if callable(text) else lambda: f"{text}…"
        self._text.setText(self._words())
        self._bar.setRange(0, 0)
        self.say()
        self._timer.start()

    def cancel(self) -> None:
        if self._job:
            self._drop_job()
            self.say()
            self.stopped.emit()

    def say(self, text: str = "", tone: Tone = "neutral") -> None:
        """Show a message where the progress was, or clear it."""
        self.notice.say(text, tone)
        self._running.setVisible(self.busy)
        self.setVisible(self.busy or bool(text))

    def _drop_job(self) -> None:
        if self._job:
            self._job.cancelled = True
        self._job = None
        self._timer.stop()

    def _poll(self) -> None:
        if not (job := self._job):
            return
        self._text.setText(self._words())
        if job.fraction is not None:
            self._bar.setRange(0, 1000)
            self._bar.setValue(round(1000 * job.fraction))
        if not job.future.done():
            return
        self._drop_job()
        if error := job.future.exception():
            self.say(explain(error), "danger")
            self.stopped.emit()
        else:
            self.say()
            job.done(job.future.result())
