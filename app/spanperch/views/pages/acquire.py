"""Connect to the drones, and begin, resume or end a visit."""

from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from spanperch.fieldwork.acquisition import (
    Interrupted,
    begin_visit,
    get_ready_for_finding,
    interrupted_visit,
    load_pass_checks,
)
from spanperch.kinds.planner import plan_for
from spanperch.records.document import make_folder
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import open_recording
from spanperch.records.preferences import prefer
from spanperch.records.visits import adopt_visit
from spanperch.station.keys import key_path, station_key
from spanperch.station.orders import Ticket
from spanperch.station.placement import usual_axis
from spanperch.station.station import Station
from spanperch.station.visit import Visit
from spanperch.station.visit_plan import VisitPlan, stored_plan
from spanperch.station.visit_state import drone_warnings
from spanperch.views.drawing.plan import plan_scene
from spanperch.views.file_dialogs import ask_to_save
from spanperch.views.pages.bench import BenchDialog
from spanperch.views.pages.drone_orders import agrees_to_release
from spanperch.views.pages.link_picker import LinkPicker
from spanperch.views.pages.page import Page, Workspace
from spanperch.views.pages.visit_board import VisitBoard
from spanperch.views.shortcuts import HoldKey
from spanperch.views.widgets import confirm
from spanperch.wording import counted
from spanperch_core.errors import InputError, in_window
from spanperch_core.files import fresh_path
from spanperch_core.plan import Plan
from spanperch_firmware_bridge.signing import fingerprint, new_key, write_key
from spanperch_firmware_bridge.tlog import Tlog

_POLL_MS = 200


class AcquirePage(Page):
    hold_pressed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.station: Station | None = None
        self._folder: BridgeFolder | None = None
        self._plan: Plan | None = None
        self._interrupted: Interrupted | None = None
        self._stopped_plan: VisitPlan | None = None  # the interrupted visit's own
        self._tickets: list[Ticket] = []
        self._simulated = False
        self.needs_attention = False
        self._hold_key = HoldKey(self, self.hold_pressed.emit)
        self.picker, self.view = LinkPicker(), VisitBoard()
        self.picker.connect_button.clicked.connect(self._connect)
        self.picker.pair_button.clicked.connect(self._pair)
        self.view.bench_button.clicked.connect(self._bench)
        self.view.leave_button.clicked.connect(self._leave)
        self.view.refused.connect(lambda words: self.busy.say(words, "danger"))
        self.view.wants_release.connect(self._release)
        self.view.wants_result.connect(self._open_result)
        QShortcut(QKeySequence("Ctrl+R"), self).activated.connect(self.view.start_or_stop)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.picker)
        self._stack.addWidget(self.view)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self.lay_out(self.busy, (self._stack, 1))

    @property
    def visit(self) -> Visit | None:
        return self.view.visit

    @property
    def connected(self) -> bool:
        return self.station is not None

    @property
    def simulated(self) -> bool:
        return self._simulated

    def refresh(self) -> None:
        folder = self.workspace.folder
        if self.workspace.visit_under_way or folder is None:
            return
        # A finished visit stays on show until its drones are down, or another job is planned.
        if (
            self.visit
            and self._folder
            and self._folder.description.plan == folder.description.plan
            and self.visit.state().steps
            and self.visit.path in (*folder.visits(), *folder.load_tests())
        ):
            return
        axis = self._axis
        self._folder, self._plan, self._interrupted = folder, None, None
        if self.station and self._axis != axis:
            self._watch(self.station)
        self.view.follow(None)
        self._stopped_plan = None
        try:
            self._plan = plan_for(folder)
            if stopped := interrupted_visit(folder):
                self._stopped_plan = stored_plan(open_recording(stopped.path))
            self._interrupted = stopped
        except InputError as error:
            self.busy.say(in_window(error), "danger")
        if self._interrupted and not self.station:
            self.busy.say(f"{self._resumable} Connect to resume it.")
        self._poll()

    def hold_all(self) -> None:
        if self.station:
            self._tickets = self.station.hold_all()
            if not self._tickets:
                self.busy.say(
                    "No drone is heard, so none was told to hold. Use the radios.", "danger"
                )
            self._report_orders()

    def finish(self) -> None:
        self._disconnect()

    @property
    def _resumable(self) -> str:
        assert self._interrupted and self._stopped_plan
        job = "load test" if self._stopped_plan.speeds_m_s else "visit"
        left = counted(self._interrupted.passes_left, "pass")
        return f"The {job} of {self._interrupted.path.stem} stopped with {left} to go."

    @property
    def _axis(self) -> tuple[float, ...] | None:
        return usual_axis(self._folder.bridge if self._folder else None)

    def _watch(self, station: Station) -> None:
        self.view.board.plots.watch(station.feed(self._axis), 10.0 if self._axis else 5.0)

    def _connect(self) -> None:
        try:
            if not (links := self.picker.links()):
                raise InputError("choose a link from the list, or type one")
            self.station = station = Station(links, station_key())
            if self.picker.keep_log.isChecked() and self._folder:
                logs = make_folder(self._folder.path / "logs")
                station.keep_log(Tlog(fresh_path(logs, "telemetry", ".tlog")))
        except InputError as error:
            self._disconnect()
            return self.busy.say(in_window(error), "danger")
        prefer(link=self.picker.link.text())
        self.busy.say()
        self._watch(station)
        self._stack.setCurrentWidget(self.view)
        self._hold_key.listen(True)
        self._timer.start()
        self._poll()
        self.changed.emit()

    def _disconnect(self) -> None:
        self._timer.stop()
        if self.visit:
            self.visit.close()
        if self.station:
            self.station.close()
        self.station, self._tickets, self._simulated = None, [], False
        self.workspace.visit_under_way = self.needs_attention = False
        self.view.follow(None)
        self.view.board.plots.watch(None)
        self._stack.setCurrentWidget(self.picker)
        self._hold_key.listen(False)
        self.changed.emit()

    def _begin(self, resume: Path | None) -> None:
        station, folder = self.station, self._folder
        if station is None or folder is None:
            return

        def loaded(_: None) -> None:
            if self.station is not station:
                return
            try:
                noted = self.view.temperature
                temperature_c = noted.value() if noted.text().strip() else None
                self.view.follow(begin_visit(station, folder, resume, temperature_c))
            except InputError as error:
                return self.busy.say(in_window(error), "danger")
            self.workspace.folder, self.workspace.visit_under_way = folder, True
            self._poll()

        def get_ready(_: object) -> None:
            load_pass_checks()
            if not resume:  # its drones are already perched
                get_ready_for_finding(folder)

        self.busy.start("Getting ready", get_ready, loaded)

    def _open_result(self) -> None:
        self._poll()  # so that the visit is known to have ended
        if self.visit:
            self.open_path.emit(self.visit.path)

    def _release(self, sensor: str) -> None:
        if self.station and agrees_to_release(self, sensor):
            try:
                self._tickets = [self.station.release(sensor, confirmed=True)]
            except InputError as error:
                self.busy.say(in_window(error), "danger")

    def _bench(self) -> None:
        if self.station:
            self.bench = BenchDialog(self, self.station)
            self.bench.open()

    def _pair(self) -> None:
        title = "Save the pairing key on the drone's card, as etc/spanperch/pairing.key"
        if target := ask_to_save(self, title, Path("pairing.key")):
            try:
                key = station_key() or new_key()
                write_key(key, key_path())
                write_key(key, *target)
            except InputError as error:
                return self.busy.say(in_window(error), "danger")
            self.busy.say(f"Saved key {fingerprint(key)} as {target.path}. Keep it secret.", "good")

    def _leave(self) -> None:
        visit = self.visit
        if not (visit and self.workspace.visit_under_way):
            self._disconnect()
            return self.refresh()
        detail = "The passes recorded so far are kept, and the visit can be resumed later."
        if confirm(self, "Stop the visit here?", detail, "Stop the visit"):
            self.busy.start("Finishing the recording", lambda _: visit.close(), lambda _: None)

    def _poll(self) -> None:
        if not (station := self.station):
            return
        drones = station.drones()
        self.view.show_drones(drones)
        self.view.leave_button.setText(
            "Stop the visit…" if self.workspace.visit_under_way else "Disconnect"
        )
        if not self._simulated and any(drone.simulated for drone in drones):
            self._simulated = True
            self.changed.emit()
        if self.needs_attention != any(map(drone_warnings, drones)):
            self.needs_attention = not self.needs_attention
            self.changed.emit()
        self._report_orders()
        if visit := self.visit:
            state = visit.state()
            self.view.show_state(visit, state)
            if state.stage in ("done", "failed") and self.workspace.visit_under_way:
                self._ended(visit, state.instruction if state.stage == "failed" else None)
        else:
            self._show_lobby(station, sum(not drone.lost for drone in drones))

    def _ended(self, visit: Visit, failure: str | None) -> None:
        visit.close()
        self.workspace.visit_under_way = False
        try:
            if failure:
                self.view.follow(None)
                self.refresh()
                self.busy.say(failure, "warning")
            elif self._folder:
                self.workspace.folder = self._folder = adopt_visit(self._folder, visit.path)
        except InputError as error:
            self.busy.say(in_window(error), "danger")

    def _show_lobby(self, station: Station, heard: int) -> None:
        board, plan, folder = self.view.board, self._stopped_plan or self._plan, self._folder
        if plan is None or folder is None:
            self.view.offer(("Go to the plan", lambda: self.go.emit("Plan")))
            return board.instruct("Choose a plan first.", "", 0)
        station.roster.max_perch_s = plan.max_perch_s
        needed = len({drone for layout in plan.layouts for drone in layout})
        count = (
            f"{counted(heard, 'drone')} heard; the plan for {folder.bridge.identity} uses {needed}."
        )
        warnings = [each for drone in station.drones() for each in drone_warnings(drone)]
        detail = " ".join([count, *warnings[:1], *station.notices()[-2:]])
        words = (
            "The drones are heard. Begin the visit." if heard >= needed else "Switch on the drones."
        )
        begin = partial(self._begin, None)
        if self.busy.busy:
            self.view.offer(None)
        elif self._interrupted:
            words = self._resumable
            resume = partial(self._begin, self._interrupted.path)
            self.view.offer(("Resume the visit", resume), ("Begin a new visit", begin))
        else:
            self.view.offer(("Begin the visit", begin))
        board.instruct(words, detail, 0)
        index = len(plan.layouts) - self._interrupted.passes_left if self._interrupted else 0
        board.show_scene(plan_scene(folder.bridge, plan.layouts, index))

    def _report_orders(self) -> None:
        if not (tickets := self._tickets):
            return
        order = tickets[0].order.name.lower()
        waiting = [ticket.sensor for ticket in tickets if not ticket.done.is_set()]
        refusals = [ticket.refusal for ticket in tickets if ticket.refusal]
        if waiting:
            refusals.append(f"The {order} was sent. No answer yet from drone {', '.join(waiting)}.")
        else:
            self._tickets = []
        # With its time, since the message outlasts the order.
        who = "Every drone" if order == "hold" else f"Drone {tickets[0].sensor}"
        obeyed = f"{who} confirmed the {order} at {datetime.now():%H:%M:%S}."
        self.busy.say(" ".join(refusals) or obeyed, "danger" if refusals else "good")
