import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from findings import AWKWARD_NAME
from spanperch.views.background import BusyBar
from spanperch.views.main_window import MainWindow
from spanperch.views.widgets import Question
from spanperch_core.crack import Crack
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.hdf5_writer import write_recording
from spanperch_sim.inspection import simulate_inspection


class Person:
    """Works a window as an inspector would, and agrees to every question it asks."""

    def __init__(self, qtbot, monkeypatch):
        self._qtbot, self._monkeypatch = qtbot, monkeypatch
        self.asked = []
        self.agrees = True
        self._answering = QTimer(interval=10)
        self._answering.timeout.connect(self._answer)
        self._answering.start()
        self.window = self.start_window()

    def start_window(self):
        self.window = MainWindow()
        self._qtbot.addWidget(self.window, before_close_func=lambda window: window.finish())
        self.window.resize(1366, 700)
        self.window.show()
        self.window.activateWindow()
        return self.window

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def settle(self):
        self.wait(lambda: not any(bar.busy for bar in self.window.findChildren(BusyBar)))

    def open(self, path):
        self.window.open_path(path)
        self.settle()
        return self.window.pages[self.window.step]

    def press(self, control):
        assert control.isVisible() and control.isEnabled()
        control.click()

    def type(self, field, text):
        field.selectAll()
        field.insert(text)

    def will_choose(self, path):
        for name in ("getSaveFileName", "getOpenFileName"):
            self._monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    def _answer(self):
        if isinstance(box := QApplication.activeModalWidget(), Question):
            self.asked.append(box.question.text())
            (box.yes_button if self.agrees else box.no_button).click()


@pytest.fixture
def person(qtbot, monkeypatch, tmp_path):
    monkeypatch.setenv("SPANPERCH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SPANPERCH_KEY_FILE", str(tmp_path / "pairing.key"))
    someone = Person(qtbot, monkeypatch)
    yield someone
    someone._answering.stop()
    someone.window.finish()
    for thread in threading.enumerate():  # a cancelled job runs on to its next stopping place
        if thread.name.startswith("spanperch-"):
            thread.join()


@pytest.fixture(scope="session")
def recording():
    return simulate_inspection(replace(PAPER_GIRDER, identity=AWKWARD_NAME), [Crack(3.0, 50.0)])


@pytest.fixture
def cracked(tmp_path, recording):
    write_recording(recording, tmp_path / "cracked.h5")
    return tmp_path / "cracked.h5"
