"""Make the pictures in docs/images by working through an inspector's day in the real window.

    xvfb-run -s "-screen 0 1366x768x24" python packaging/screenshots.py [--every-theme FOLDER]

The drones are simulated, and run as `spanperch fleet` in another process. With --every-theme, each
view goes to that folder in all three themes instead, for checking by eye.
"""

import argparse
import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from spanperch.records.folder import BridgeFolder
from spanperch.records.visits import add_visit
from spanperch.views.application import application
from spanperch.views.background import BusyBar
from spanperch.views.main_window import MainWindow
from spanperch.views.theme import LIGHT, SUNLIGHT, THEMES, Theme, apply_theme
from spanperch_core.crack import Crack
from spanperch_core.example_decks import DECKS
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.recording import Pass
from spanperch_sim.inspection import simulate_inspection

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
_SIZE = (1366, 700)  # a 1366 × 768 screen, less its title bar and task bar
_PATIENCE_S = 180


class Camera:
    def __init__(self, folder: Path, every_theme: bool) -> None:
        self._folder, self._every_theme = folder, every_theme
        self.window = MainWindow()
        self.window.resize(*_SIZE)
        self.window.show()

    def wait(self, condition: Callable[[], object] = lambda: True, least_s: float = 0.2) -> None:
        started = time.monotonic()
        while time.monotonic() < started + least_s or not condition():
            if time.monotonic() > started + _PATIENCE_S:
                raise TimeoutError("the window never got to the state that was to be pictured")
            QApplication.processEvents()
            time.sleep(0.005)

    def settle(self) -> None:
        self.wait(lambda: not any(bar.busy for bar in self.window.findChildren(BusyBar)))

    def take(
        self, name: str, in_docs: bool = True, theme: Theme = LIGHT, of: QWidget | None = None
    ) -> None:
        for each in THEMES.values() if self._every_theme else [theme] * in_docs:
            apply_theme(each)
            self.wait()
            stem = f"{name}-{each.name}" if self._every_theme else name
            (of or self.window).grab().save(str(self._folder / f"{stem}.png"))
        apply_theme(LIGHT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every-theme", type=Path, metavar="FOLDER")
    every_theme = parser.parse_args().every_theme
    target = (every_theme or IMAGES).resolve()
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ.update(SPANPERCH_HOME="Bridges", SPANPERCH_KEY_FILE="pairing.key")
        application()
        camera = Camera(target, every_theme is not None)
        try:
            camera.take("start")
            folder = describe_and_plan(camera)
            acquire(camera)
            review(camera, folder)
            demo(camera)
            deck(camera)
            load_test(camera)
            if every_theme:
                frame(camera)
        finally:
            camera.window.finish()


def describe_and_plan(camera: Camera) -> BridgeFolder:
    camera.window.new_inspection()
    page = camera.window.pages["Bridge"]
    names = {
        "identity": "Mill Creek, span 2",
        "first_abutment": "North",
        "second_abutment": "South",
    }
    for field, text in names.items():
        page.form.texts[field].insert(text)
    camera.take("bridge")
    folder = BridgeFolder.create(Path("Bridges", "Mill-Creek"), *page.form.read())
    camera.window.open_path(folder.path)
    camera.window.pages["Plan"].next_button.click()
    camera.settle()
    camera.take("plan")
    camera.window.pages["Plan"].missions_button.click()
    camera.take("missions", False, of=camera.window.pages["Plan"].missions)
    camera.window.pages["Plan"].missions.accept()
    return folder


def acquire(camera: Camera) -> None:
    page = camera.window.show_page("Acquire")
    camera.take("link", False)
    with _fleet() as link:
        page.picker.link.setText(link)
        page.picker.connect_button.click()
        camera.wait(lambda: len(page.view.board.drones.cards) == 3)
        camera.take("lobby", False)
        page.view.next_button.click()
        camera.wait(lambda: page.view.next_button.text().startswith("Release"))
        camera.take("acquire", theme=SUNLIGHT)
        page.finish()
    page.workspace.folder.visits()[0].unlink()  # one pass was enough for the picture


def review(camera: Camera, folder: BridgeFolder) -> None:
    window, girder = camera.window, folder.description.girder
    assert girder is not None
    for years_ago, cracks in ((2, ()), (1, (Crack(3.2, 25),)), (0, (Crack(3.2, 40),))):
        when = datetime.now(UTC) - timedelta(days=365 * years_ago)
        visit = replace(simulate_inspection(girder, cracks, seed=3), recorded_at=when)
        write_recording(visit, Path("visit.h5"), force=True)
        path = add_visit(folder, Path("visit.h5"))
    window.open_path(path)
    camera.settle()
    result = window.pages["Result"]
    camera.take("result")
    for tab in ("TLA map", "Since baseline", "Data quality", "Limits"):
        result.evidence.show_tab(tab)
        camera.take(f"result-{tab.split()[-1].lower()}", False)
    replay = window.show_page("Replay")
    replay.select_pass(1)
    replay.feed.seek(1.3)
    camera.take("replay")
    window.show_page("Modes")
    camera.settle()
    camera.take("modes", False)
    table = window.show_page("Folder")
    camera.settle()
    camera.take("visits")
    table.tabs.setCurrentIndex(1)
    camera.settle()
    camera.take("history", False)
    unshaken = replace(visit, passes=tuple(_before_the_vehicle(one) for one in visit.passes))
    write_recording(unshaken, Path("no-vehicle.h5"))
    for name, path in (("intact", folder.visits()[0]), ("inconclusive", Path("no-vehicle.h5"))):
        window.open_path(path)
        camera.settle()
        camera.take(name, False)


def frame(camera: Camera) -> None:
    page = camera.window.show_page("Demo")
    page.form.kind.setCurrentIndex(page.form.kind.findData("frame"))
    camera.take("frame-form", False)
    page.form.run_button.click()
    camera.window.specialist_button.setChecked(True)
    page.board.plots.images_button.click()
    camera.wait(lambda: page.demo.progress().fraction > 0.4)
    camera.take("frame-live", False)
    camera.settle()
    camera.window.pages["Result"].reveal_button.click()
    camera.take("frame", False)


def deck(camera: Camera) -> None:
    """The demo's own recording is still open."""
    window = camera.window
    window.show_page("Modes")
    camera.settle()
    window.pages["Modes"].view.animate.setChecked(False)
    camera.take("deck-modes")
    window.new_inspection()
    form = window.pages["Bridge"].form
    form.texts["identity"].setText("Route 9 over Mill Creek")
    form.kind.setCurrentIndex(form.kind.findData("deck"))
    form.structure.fill(DECKS["steel"])
    camera.take("deck-form")
    folder = BridgeFolder.create(Path("Bridges", "Route-9"), *form.read())
    window.open_path(folder.path)
    window.pages["Plan"].next_button.click()
    camera.settle()
    camera.take("deck-plan")
    page = window.show_page("Acquire")
    with _fleet("--bridge", str(folder.path)) as link:
        page.picker.link.setText(link)
        page.picker.connect_button.click()
        camera.wait(lambda: len(page.view.board.drones.cards) == 6)
        page.view.next_button.click()
        camera.wait(lambda: page.view.next_button.text() == "Start the pass")
        page.view.next_button.click()
        camera.wait(least_s=20)
        camera.take("deck-acquire", False)
        page.finish()


def load_test(camera: Camera) -> None:
    """The deck's folder is still open."""
    page = camera.window.show_page("Plan")
    page.job.setCurrentIndex(1)
    page.job.activated.emit(1)
    camera.settle()
    camera.take("load-test-plan", False)
    page = camera.window.show_page("Demo")
    page.form.planting.job.setCurrentIndex(1)
    page.form.run_button.click()
    camera.settle()
    camera.take("load-test")


def demo(camera: Camera) -> None:
    page = camera.window.show_page("Demo")
    page.form.planting.bearing_button.click()
    camera.take("demo-form", False)
    page.form.run_button.click()
    camera.wait(lambda: page.demo.progress().fraction > 0.3)
    camera.take("demo-live", False)
    camera.settle()
    camera.window.pages["Result"].reveal_button.click()
    camera.take("demo")


def _before_the_vehicle(one_pass: Pass) -> Pass:
    channels = tuple(replace(each, samples=each.samples[:1400]) for each in one_pass.channels)
    return replace(one_pass, channels=channels)


@contextlib.contextmanager
def _fleet(*options: str) -> Iterator[str]:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [sys.executable, "-m", "spanperch", "fleet", "--link", f"udpout:{address}"]
    with subprocess.Popen([*command, *options]) as process:
        try:
            yield f"udpin:{address}"
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
