"""Plant damage, choose the noise and the link's faults, and watch the inspection find them."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from spanperch.records.case import Case
from spanperch.records.document import make_folder
from spanperch.records.preferences import work_folder
from spanperch.records.review import Corrections
from spanperch.station.demo import Demo
from spanperch.views.background import Progress
from spanperch.views.drawing.plan import plan_scene
from spanperch.views.drawing.scene import Scene
from spanperch.views.live_board import LiveBoard
from spanperch.views.pages.demo_form import DemoForm
from spanperch.views.pages.page import Page, Planted, Workspace
from spanperch.views.widgets import button
from spanperch_core.errors import InputError, in_window
from spanperch_core.files import fresh_path
from spanperch_core.finding import Finding

_POLL_MS = 100


class DemoPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.demo: Demo | None = None
        self.form = DemoForm()
        self.form.run_button.clicked.connect(self._run_form)
        self.stop_button = button("Stop the demo", self.busy.cancel)
        self.board = LiveBoard(self.stop_button)
        self.board.plots.ticked.connect(self._drive)
        self._scene = Scene(None)
        self._pass_began_s = 0.0
        self._entry_s: float | None = None
        self._stack = QStackedWidget()
        self._stack.addWidget(self.form)
        self._stack.addWidget(self.board)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self.busy.stopped.connect(self._end)
        self.lay_out(self.busy, (self._stack, 1))

    @property
    def simulated(self) -> bool:
        return True

    def refresh(self) -> None:
        self.form.review()

    def run(self, demo: Demo) -> None:
        def work(_: Progress) -> Case | None:
            if (result := demo.run()) is None:
                return None
            case = Case(demo.path)
            if isinstance(result.finding, Finding):
                baseline = case.baseline() if result.finding.baseline else None
                case.add(case.revision_against(result.finding, Corrections(), baseline))
            return case

        self.demo = demo
        self.busy.start("Running the demo", work, self._finished)
        self.busy.hide()  # the board has its own progress and its own way to stop
        self.board.plots.watch(demo.feed, 10.0 if demo.plan.record_s else 4.0)
        self._stack.setCurrentWidget(self.board)
        self._timer.start()
        self._poll()

    def _run_form(self) -> None:
        try:
            path = fresh_path(make_folder(work_folder() / "demos"), "demo", ".h5")
            self.run(self.form.demo(path))
        except InputError as error:
            self.busy.say(in_window(error), "danger")

    def _poll(self) -> None:
        if not (demo := self.demo):
            return
        progress = demo.progress()
        detail = "Simulated drones are sending their samples over MAVLink, as real ones would."
        self.board.instruct(progress.message, detail, progress.fraction)
        self.board.drones.show_drones(demo.drones())
        scene = plan_scene(demo.simulation.bridge, demo.plan.layouts, progress.configuration)
        lane_m = next(iter(demo.plan.lanes_m[progress.configuration :]), None)
        self._scene = replace(scene, vehicle=demo.vehicle, lane_m=lane_m)
        traces = self.board.plots.traces
        if progress.stage != "crossing":
            self._entry_s = None
            self._pass_began_s = traces.end_s if traces else 0.0
        elif traces and self._entry_s is None and not demo.plan.record_s:
            self._entry_s = traces.entry_s(self._pass_began_s)
        self._drive()

    def _drive(self) -> None:
        traces = self.board.plots.traces
        if traces and self._entry_s is not None:
            self.board.show_scene(self._scene.driven_for(traces.now_s - self._entry_s))
        else:
            self.board.show_scene(self._scene)

    def _finished(self, case: Case | None) -> None:
        if case and self.demo:
            self.workspace.planted = Planted(case.path, self.demo.simulation)
            self.open_case.emit(case)
        self._end()

    def _end(self) -> None:
        if self.demo:
            self.demo.cancel()
        self.demo = None
        self._timer.stop()
        self.board.plots.watch(None)
        self._stack.setCurrentWidget(self.form)
