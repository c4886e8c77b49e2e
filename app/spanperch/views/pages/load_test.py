"""The open recording as a load test: cross-sections, traces and figures."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QTabWidget

from spanperch.records.folder import file_stem
from spanperch.records.load_tests import tested
from spanperch.records.preferences import preferences
from spanperch.report import load_test as words
from spanperch.views.drawing import load_test as figures
from spanperch.views.figure_view import FigureView
from spanperch.views.file_dialogs import RECORDINGS, ask_to_open, ask_to_save
from spanperch.views.pages.page import CasePage, Workspace
from spanperch.views.quantities import current_units
from spanperch.views.reports import write_load_test
from spanperch.views.widgets import (
    Notice,
    Paragraphs,
    Table,
    button,
    card,
    choice,
    column,
    label,
    row,
)
from spanperch_core.load_test import LoadTest
from spanperch_core.recording import Recording

_SAVED_AS = {
    "The report, as PDF…": (".pdf", False),
    "The figures, as CSV…": (".csv", False),
    "The traces, as CSV…": (".csv", True),
}


class LoadTestPage(CasePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.test: LoadTest | None = None
        self._shown: object = None
        self.title, self.headline = label(role="title"), label(role="heading")
        self.warnings, self.remarks = Notice(), Paragraphs("small")
        self.sections = FigureView("The deflected cross-section for each lane", 150)
        self.traces = FigureView("One run's deflections in time", 130)
        self.run = choice({}, self._draw_run)
        self.run.setAccessibleName("Run")
        self.run.setSizeAdjustPolicy(self.run.SizeAdjustPolicy.AdjustToContents)
        self.tables = QTabWidget()
        self.compare_button = button("Compare with…", self._choose_previous)
        self.save_button = button("Save…", role="primary")
        self.save_button.setMenu(menu := QMenu(self))
        for text, form in _SAVED_AS.items():
            menu.addAction(text, partial(self.save, *form))
        drawings = column(
            (card((self.sections, 1), label(figures.SECTION_KEY, "small", True), margin=8), 6),
            (
                card(
                    row((label(figures.TRACE_KEY, "small", True), 1), self.run),
                    (self.traces, 1),
                    margin=8,
                ),
                5,
            ),
        )
        self.lay_out(
            row(
                (column(self.title, self.headline, spacing=0), 1),
                self.compare_button,
                self.save_button,
            ),
            self.busy,
            self.warnings,
            (row((drawings, 1), (column((self.tables, 1), self.remarks), 1), spacing=12), 1),
        )

    @property
    def _recording(self) -> Recording:
        return self.case.review.corrections.applied_to(self.case.recording)

    def refresh(self) -> None:
        if (shown := (self.case.recording, self.case.review.corrections)) != self._shown:
            self._shown, self.test = shown, None
            self._analyse(None)
        self._draw(self.test)

    def analyse(self) -> None:
        self._analyse(None)

    def save(self, suffix: str, traces: bool = False) -> None:
        case, test, recording = self.case, self.test, self._recording
        stem = "-".join(map(file_stem, dict.fromkeys((case.name, case.path.stem))))
        folder = case.folder.reports if case.folder else case.path.parent
        suggested = folder / f"{stem}-{'traces' if traces else 'load-test'}{suffix}"
        if test and (target := ask_to_save(self, "Save the load test", suggested)):
            units, paper = current_units(), preferences().paper
            self.busy.start(
                "Writing the load test",
                lambda _: write_load_test(test, recording, *target, units, paper, traces),
                lambda _: self.busy.say(f"Saved {target.path}", "good"),
            )

    def _choose_previous(self) -> None:
        title = "Compare with an earlier load test of this bridge"
        if path := ask_to_open(self, title, RECORDINGS, self.case.path.parent):
            self._analyse(path)

    def _analyse(self, previous: Path | None) -> None:
        recording = self._recording
        self.busy.start("Fitting the runs", lambda _: tested(recording, previous), self._draw)

    def _draw(self, test: LoadTest | None) -> None:
        self.test, units, recording = test, current_units(), self._recording
        self.title.setText(f"Load test of {self.case.name}")
        self.headline.setText(words.headline(test, units) if test else "")
        self.warnings.say("\n".join(test.warnings) if test else "", "danger")
        remarks = [*words.remarks(test, recording.bridge, units), words.CAUTION] if test else []
        self.remarks.setText(" ".join(remarks))
        self.save_button.setEnabled(test is not None)
        self.sections.show_figure(None)
        self.run.clear()
        while tab := self.tables.widget(0):
            self.tables.removeTab(0)
            tab.deleteLater()
        if not (test and recording.bridge and recording.vehicle):
            return
        self.sections.show_figure(
            figures.cross_sections(test, recording.bridge, recording.vehicle.track_m)
        )
        for title, text in words.tables(test, recording.bridge, units).items():
            self.tables.addTab(table := Table(()), title)
            table.show_table(text)
        for index, run in enumerate(test.runs):
            if run.traces:
                lane = words.lane_name(run.lane_offset_m, units).lower()
                self.run.addItem(f"Pass {run.pass_name}, {lane}", index)

    def _draw_run(self) -> None:
        index, bridge = self.run.currentData(), self.case.bridge
        traces = self.test.runs[index].traces if self.test and index is not None else None
        self.traces.show_figure(
            figures.deflection_traces(traces, bridge) if traces and bridge else None
        )
