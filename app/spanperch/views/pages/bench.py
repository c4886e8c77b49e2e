"""The bench check, for drones that are connected and in no visit."""

from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from spanperch.station import bench
from spanperch.station.station import Station
from spanperch.views.background import BusyBar
from spanperch.views.widgets import Notice, Table, button, column, confirm, label, row


class BenchDialog(QDialog):
    def __init__(self, parent: QWidget, station: Station, seconds: float = bench.SECONDS) -> None:
        super().__init__(parent)
        self.setWindowTitle("Bench check")
        self.resize(1100, 620)
        self._station, self.seconds = station, seconds
        self.checks: list[bench.Check] = []
        self.table, self.summary, self.busy = Table(()), Notice(), BusyBar()
        self.table.wrap_text()
        self.check_button = button("Check", self._check, "primary")
        self.gripper_button = button("Try the next gripper…", self._try_gripper)
        how = "Take the propellers off, stand the drones on a firm bench, and leave them still."
        actions = row(self.check_button, self.gripper_button, None, button("Close", self.accept))
        parts = (label(how, "lead"), self.summary, (self.table, 1), self.busy, actions)
        self.setLayout(column(*parts, margin=12))
        self.finished.connect(self.busy.cancel)
        self._show([])

    def _check(self) -> None:
        def finish(checks: list[bench.Check]) -> None:
            flown = (drone.sensor for drone in self._station.drones() if drone.has_autopilot)
            self._show([*checks, *(bench.gripper_check(each, None, None) for each in flown)])

        self._show([])
        work = partial(bench.bench_check, self._station, self.seconds)
        self.busy.start("Listening to the drones", work, finish)

    def _try_gripper(self) -> None:
        untried = next(each for each in self.checks if each.result == "not tried")
        sensor = untried.drone

        def finish(refusal: str | None) -> None:
            question = f"Did drone {sensor}'s gripper open, and then close?"
            seen = not refusal and confirm(self, question, "Cancel if it did not.", "It did")
            tried = bench.gripper_check(sensor, refusal, seen)
            self._show([tried if each is untried else each for each in self.checks])

        if confirm(self, f"Try drone {sensor}'s gripper?", bench.GRIPPER_WARNING, "Move it"):
            self.busy.start(
                "Watch the gripper",
                lambda _: bench.try_gripper(self._station, sensor, confirmed=True),
                finish,
            )

    def _show(self, checks: list[bench.Check]) -> None:
        self.checks, results = checks, {each.result for each in checks}
        self.table.show_table(bench.bench_table(checks))
        self.gripper_button.setEnabled("not tried" in results)
        words = bench.bench_summary(checks) if checks else ""
        self.summary.say(words, "danger" if "change" in results else "good")
