"""Choose the spacing and the drones, and step through the visit before flying it."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox

from spanperch.fieldwork import briefing
from spanperch.fieldwork.load_test_forecast import forecast_table
from spanperch.kinds.planner import plan_for, planner_of, repeat_last_visit
from spanperch.records.folder import BridgeFolder, PlanChoice, file_stem
from spanperch.records.preferences import preferences
from spanperch.views.background import BusyBar
from spanperch.views.drawing.plan import plan_scene
from spanperch.views.figure_view import FigureView
from spanperch.views.file_dialogs import ask_to_save
from spanperch.views.pages.page import Page, Workspace
from spanperch.views.quantities import QuantityField, current_units
from spanperch.views.widgets import (
    Notice,
    Paragraphs,
    Table,
    button,
    captioned,
    card,
    choice,
    column,
    label,
    row,
)
from spanperch.wording import TextTable, vehicle_summary, with_local_lengths
from spanperch_core.errors import InputError, in_window
from spanperch_core.load_test_plan import Runs
from spanperch_core.plan import Airframe, Plan

_SETTLE_MS = 350
_MOST_DRONES = 32


class PlanPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.plan: Plan | None = None
        self.options: list[Plan] = []
        self.forecasts: dict[int, str] = {}
        self._known: dict[str, str] = {}  # earlier forecasts, since each takes seconds
        self._index = 0
        self.spacing = QuantityField("Spacing between perches", "length")
        self.record = QuantityField("Length of each pass", "s")
        self.drones = choice({str(count): count for count in range(2, _MOST_DRONES + 1)})
        self.excitation = choice({"Ordinary traffic": False, "A test truck": True})
        self.excitation.activated.connect(self._read_form)
        self.perch = QuantityField("Longest perch", "min")
        self.keep_apart = QCheckBox("Keep the drones apart")
        self.job = choice({"An inspection": False, "A load test": True})
        self.job.activated.connect(self._read_form)
        self.runs = choice({str(count): count for count in range(1, 11)})
        self.runs.activated.connect(self._read_form)
        self.speeds, self.lanes = QuantityField("Speeds", "speed"), QuantityField("Lanes", "length")
        self._typing = QTimer(self, interval=_SETTLE_MS, singleShot=True)
        self._typing.timeout.connect(self._read_form)
        for field in (self.spacing, self.record, self.perch, self.speeds, self.lanes):
            field.textEdited.connect(self._typing.start)
        self.drones.activated.connect(self._read_form)
        self.keep_apart.clicked.connect(self._read_form)
        self.repeat_button = button("Repeat last visit", self._repeat)
        self.whole_button = button("Use even spacing throughout", self._cover_whole_span)
        self.notice, self._names, self.facts = Notice(), label(role="muted"), label()
        self.diagram = FigureView("The plan on the bridge", 190)
        self._step_title, self.orders = label(role="heading"), Paragraphs()
        self.orders.setMinimumHeight(34)
        self._vehicle, self.lacking = Paragraphs("small"), Paragraphs("small")
        self.previous_button = button("Previous", lambda: self._step(-1), shortcut="PgUp")
        self.next_button = button("Next", lambda: self._step(1), shortcut="PgDown")
        self.comparison, self.comparing = Table(briefing.OPTION_HEADINGS), BusyBar()
        self.comparison.clicked.connect(self._take_option)
        self.comparison.activated.connect(self._take_option)
        self.sheet_button = button("Save the run sheet…", self._save_run_sheet, shortcut="Ctrl+P")
        self.missions_button = button("Missions…", self._open_missions)
        self.acquire_button = button("Go to the drones", self._acquire, "primary")
        self._spacing_box = captioned("Spacing between perches", self.spacing)
        self._record_box = captioned(self.record.name, self.record)
        self._excitation_box = captioned("Shaken by", self.excitation)
        self._job_box = captioned("Job", self.job)
        self._runs_box = captioned("Runs of each", self.runs)
        self._speeds_box = captioned("Speeds", self.speeds)
        self._lanes_box = captioned("Lanes, from the left edge", self.lanes)
        self._caveat, self._compared = label(role="small"), label(role="heading")
        self._title = label(role="title", wrap=True)
        self._settings = card(
            self._title,
            row((self._job_box, 1), (captioned("The fleet's longest perch", self.perch), 1)),
            row(
                (self._spacing_box, 2), (self._speeds_box, 2), (captioned("Drones", self.drones), 1)
            ),
            row(
                (self._excitation_box, 1),
                (self._record_box, 1),
                (self._lanes_box, 2),
                (self._runs_box, 1),
            ),
            self.keep_apart,
            self.repeat_button,
            self.whole_button,
            row(self._names, (self.facts, 1), spacing=14, margin=2),
            self._vehicle,
            self.lacking,
            self.notice,
            None,
        )
        self._settings.setFixedWidth(340)
        stepper = row(self._step_title, None, self.previous_button, self.next_button)
        self._compare_card = card(
            row(self._compared, None, self._caveat),
            (self.comparison, 1),
            self.comparing,
        )
        left = column(
            (self._settings, 1),
            row((self.sheet_button, 1), self.missions_button),
            self.acquire_button,
        )
        right = column((card(stepper, (self.diagram, 1), self.orders), 6), (self._compare_card, 5))
        self.lay_out(self.busy, (row(left, (right, 1), spacing=12), 1))

    @property
    def _folder(self) -> BridgeFolder:
        assert self.workspace.folder is not None
        return self.workspace.folder

    def refresh(self) -> None:
        folder = self._folder
        bridge, chosen = folder.bridge, folder.description.plan
        planner = planner_of(folder)
        spacing_m, record_s = planner.usual(chosen)
        self.spacing.set_values(spacing_m)
        self.perch.set_values(chosen.max_perch_s / 60)
        self.excitation.setCurrentIndex(chosen.test_truck)
        runs = chosen.load_test or Runs()
        self.job.setCurrentIndex(bool(chosen.load_test))
        self._job_box.setVisible(bridge.takes_load_test)
        self.runs.setCurrentText(str(runs.count))
        self.speeds.set_values(*runs.speeds_m_s or [folder.vehicle.speed_m_s])
        self.lanes.set_values(*runs.lanes_m or getattr(bridge, "lanes_m", ()))
        self._title.setText(bridge.identity)
        self.record.set_values(record_s)
        self.drones.setCurrentText(str(chosen.drones))
        self.keep_apart.setChecked(chosen.keep_apart)
        self.missions_button.setVisible(planner.has_missions)
        offered = {"load test": bridge.takes_load_test, "mission": planner.has_missions}
        lacking = " or ".join(name for name, is_offered in offered.items() if not is_offered)
        self.lacking.setText(f"There is no {lacking} for a {bridge.noun}.")
        self.lacking.setVisible(bool(lacking))
        self._settings.setEnabled(not self.workspace.visit_under_way)
        self.comparison.setEnabled(not self.workspace.visit_under_way)
        self._choose(chosen)

    def hideEvent(self, event: QHideEvent) -> None:
        self.comparing.cancel()  # the drones need the processor more

    def _read_form(self) -> None:
        self._typing.stop()
        chosen = replace(
            self._folder.description.plan, drones=self.drones.currentData(), repeats=None
        )
        settings = planner_of(self._folder).settings
        try:
            chosen = replace(chosen, max_perch_s=60 * self.perch.value())
            if "test_truck" in settings:
                chosen = replace(chosen, test_truck=self.excitation.currentData())
            if "spacing_m" in settings:
                apart = self.keep_apart.isChecked()
                chosen = replace(chosen, spacing_m=self.spacing.value(), keep_apart=apart)
            if "record_s" in settings:
                chosen = replace(chosen, record_s=self.record.value())
            chosen = replace(chosen, load_test=self._runs() if self.job.currentData() else None)
        except InputError as error:
            return self._refuse(error)
        self._choose(chosen)

    def _runs(self) -> Runs:
        lanes_m = self.lanes.values() if self._folder.bridge.has_width else ()
        return Runs(self.runs.currentData(), self.speeds.values(), lanes_m)

    def _choose(self, chosen: PlanChoice) -> None:
        folder, units = self._folder, current_units()
        planner, is_test = planner_of(folder), bool(chosen.load_test)
        settings = () if is_test else planner.settings
        for control, is_wanted in (
            (self._record_box, "record_s" in settings and not chosen.test_truck),
            (self._excitation_box, "test_truck" in settings),
            (self._spacing_box, "spacing_m" in settings),
            (self.repeat_button, bool(folder.visits()) and not is_test),
            (self._speeds_box, is_test),
            (self._runs_box, is_test),
            (self._lanes_box, is_test and folder.bridge.has_width),
        ):
            control.setVisible(is_wanted)
        self._compared.setText("Which speeds serve" if is_test else "Compare spacings")
        limit = with_local_lengths(f"Limit: {planner.limit_words}", units)
        self._caveat.setText("Slow runs drift" if is_test else limit)
        self.whole_button.setVisible(bool(chosen.between_m or chosen.closer_m))
        try:
            plan = plan_for(folder, chosen)
            if chosen != folder.description.plan:
                self.workspace.folder = folder = folder.planned_as(chosen, folder.vehicle)
        except InputError as error:
            return self._refuse(error)
        self._index = self._index if plan == self.plan else 0
        self.plan = plan
        names, values = zip(*briefing.plan_facts(plan), strict=True)
        self._names.setText("\n".join(names))
        self.facts.setText("\n".join(values))
        self._vehicle.setText(f"Vehicle: {vehicle_summary(folder.vehicle, units)}.")
        self._vehicle.setVisible(not plan.record_s)
        crowded = plan.spacing_m is not None and plan.spacing_m < Airframe().clearance_m
        self.keep_apart.setVisible(crowded and not (chosen.repeats or folder.bridge.has_width))
        remarks = list(plan.warnings)
        if chosen.repeats:
            remarks.append(f"These are the perches of {chosen.repeats}.")
        for stretch_m, words in (
            (chosen.between_m, "Perches"),
            (chosen.closer_m, "Closer perches"),
        ):
            if stretch_m:
                remarks.append(
                    "{} from {} to {}.".format(words, *map(units.length.text, stretch_m))
                )
        self.notice.say(" ".join(remarks), "warning" if plan.warnings else "neutral")
        self._enable(True)
        self._step(0)
        self.options, self.forecasts = [] if is_test else planner.options(chosen), {}
        self._compare_card.setVisible(is_test or bool(self.options))
        self._compare()
        if is_test:
            self.comparing.start(
                "Forecasting",
                lambda _: forecast_table(folder.bridge, folder.vehicle, plan, units),
                self.comparison.show_table,
            )

    def _refuse(self, error: InputError) -> None:
        self.notice.say(in_window(error), "danger")
        self._enable(False)

    def _enable(self, valid: bool) -> None:
        for control in (self.sheet_button, self.missions_button, self.acquire_button):
            control.setEnabled(valid)

    def _step(self, by: int) -> None:
        if not (plan := self.plan):
            return
        count = len(plan.layouts)
        self._index = index = min(max(self._index + by, 0), count - 1)
        self._step_title.setText(f"Pass {index + 1} of {count}")
        self.orders.setText(
            "  ".join(briefing.crew_orders(plan, index, current_units(), self._folder.bridge))
        )
        self.diagram.show_scene(plan_scene(self._folder.bridge, plan.layouts, index))
        self.previous_button.setEnabled(index > 0)
        self.next_button.setEnabled(index + 1 < count)

    def _compare(self) -> None:
        """Show the table as far as it is known, and forecast one more row: the chosen one first."""
        rows = list(enumerate(self.options))
        cells = [
            briefing.option_cells(p, self.forecasts.get(k, "…"), current_units()) for k, p in rows
        ]
        self.comparison.show_table(TextTable(briefing.OPTION_HEADINGS, cells))
        rows.sort(key=lambda each: each[1] != self.plan)
        if rows:
            self.comparison.selectRow(rows[0][0])
        if not (due := [each for each in rows if each[0] not in self.forecasts]):
            return self.comparing.cancel()
        (index, plan), folder = due[0], self._folder

        key = repr((folder.bridge, folder.vehicle, folder.baseline is None, plan.configurations))

        def forecast(text: str) -> None:
            self.forecasts[index] = self._known[key] = text
            self._compare()

        self.comparing.start(
            "Forecasting",
            lambda _: self._known.get(key) or planner_of(folder).forecast(plan),
            forecast,
        )

    def _take_option(self) -> None:
        if self.options and (index := self.comparison.selected_index()) is not None:
            self.spacing.set_values(self.options[index].spacing_m or 0)
            self._read_form()

    def _cover_whole_span(self) -> None:
        self._choose(replace(self._folder.description.plan, between_m=None, closer_m=None))
        self.refresh()

    def _repeat(self) -> None:
        try:
            self.workspace.folder = repeat_last_visit(self._folder)
        except InputError as error:
            return self.notice.say(in_window(error), "danger")
        self.refresh()

    def _acquire(self) -> None:
        if self._typing.isActive():
            self._read_form()
        if self.acquire_button.isEnabled():
            self.go.emit("Acquire")

    def _save_run_sheet(self) -> None:
        from spanperch.views.pdf.run_sheet import write_run_sheet

        folder, plan, units = self._folder, self.plan, current_units()
        suggested = folder.reports / f"{file_stem(folder.bridge.identity)}-run-sheet.pdf"
        if plan and (target := ask_to_save(self, "Save the run sheet", suggested)):
            (path, force), paper = target, preferences().paper
            self.busy.start(
                "Writing the run sheet",
                lambda _: write_run_sheet(folder, plan, path, units, paper, force),
                lambda _: self.busy.say(f"Saved {path}", "good"),
            )

    def _open_missions(self) -> None:
        from spanperch.views.pages.missions import MissionDialog

        if self.plan:
            self.missions = MissionDialog(self, self._folder, self.plan)
            self.missions.open()
