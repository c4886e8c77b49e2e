"""A bridge's visits, or a folder's bridges, with their verdicts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QMenu, QTabWidget

from spanperch.kinds.wording import wording_of
from spanperch.records.assessment import RATINGS
from spanperch.records.folder import BridgeFolder, is_bridge_folder
from spanperch.records.listing import Entry, list_bridges
from spanperch.records.preferences import preferences
from spanperch.records.visits import add_visit
from spanperch.report.office import SUFFIXES, Standing, office_list, write_list
from spanperch.views.drawing.verdict import TONES
from spanperch.views.file_dialogs import RECORDINGS, ask_for_folder, ask_to_open, ask_to_save
from spanperch.views.modal.history_view import HistoryView
from spanperch.views.pages.page import Page, Workspace
from spanperch.views.quantities import current_units
from spanperch.views.reports import write_batch
from spanperch.views.theme import current_theme, themes
from spanperch.views.widgets import (
    Cell,
    Table,
    button,
    column,
    confirm,
    label,
    panel,
    row,
    scrolling,
)
from spanperch.wording import counted
from spanperch_core.errors import InputError, in_window

_FILL_MS = 1000
_HEADINGS = (
    *("Needs attention", "Bridge", "Date", "Verdict", "Status", "Change", "Ratings", "Due"),
    *("Finding", "Revision", "Data", "Baseline", "Recording"),
)
_VERDICT_COLUMN = _HEADINGS.index("Verdict")
# Sorting by verdict puts first what needs attention first.
_VERDICTS = {
    "damaged": ("▲ Damaged", 0),
    "inconclusive": ("◇ Inconclusive", 1),
    "intact": ("● No damage detected", 3),
}


_STATUSES = {
    "changed": ("▲ Changed", 0),
    "baseline": ("Baseline", 1),
    "unchanged": ("Unchanged", 3),
}


class FolderPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.entries: list[Entry] = []
        self._shown: Path | None = None
        self._is_whole = False  # a survey that was cancelled lists only some
        self._title, self._summary = label(role="title"), label(role="small")
        self.table = Table(_HEADINGS, sortable=True)
        self.table.horizontalHeader().setMaximumSectionSize(300)
        self._listed: list[Standing] = []
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.textChanged.connect(self._show_entries)
        self.export_button = button("Export the list…", self._export)
        self.table.activated.connect(self.open_selected)
        self.table.itemSelectionChanged.connect(self._enable)
        self.tabs = QTabWidget(tabBarAutoHide=True)
        self.tabs.addTab(self.table, "Visits")
        self.history = HistoryView()
        self._history_tab = scrolling(column(self.history, margin=8))
        self.tabs.currentChanged.connect(self._show_history)
        self.open_button = button("Open", self.open_selected, "primary")
        self.baseline_button = button("Use as the baseline", self._use_as_baseline)
        self.repair_button = button("First since a repair", self._mark_repair)
        self.add_button = button("Add a recording…", self._add_recording)
        self.reports_button = button("Write all reports…", self._write_reports)
        self.tests_button = button("Load tests")
        self.tests_button.setMenu(QMenu(self))
        self._footer = panel(
            row((self._summary, 1), self.repair_button, self.baseline_button, self.open_button)
        )
        self.busy.stopped.connect(self._show_entries)
        self._filling = QTimer(self, interval=_FILL_MS)
        self._filling.timeout.connect(self._show_entries)
        themes.changed.connect(self._show_entries)
        self.lay_out(
            row(
                (self._title, 3),
                (self.filter, 1),
                self.tests_button,
                self.add_button,
                self.export_button,
                self.reports_button,
            ),
            self.busy,
            (self.tabs, 1),
            self._footer,
        )

    @property
    def simulated(self) -> bool:
        return any(entry.revision and entry.revision.finding.simulated for entry in self.entries)

    @property
    def _bridge(self) -> BridgeFolder | None:
        folder = self.workspace.folder
        return folder if folder and folder.path == self.workspace.listed else None

    def refresh(self) -> None:
        listed = self.workspace.listed
        assert listed is not None
        known = self.entries if listed == self._shown and not self._bridge else []
        self._shown, self.entries, self._is_whole = listed, [], False
        found = self.entries
        self._title.setText(
            f"Visits to {self._bridge.bridge.identity}" if self._bridge else str(listed)
        )
        tests = self._bridge.load_tests() if self._bridge else []
        self.tests_button.setVisible(bool(tests))
        self.tests_button.menu().clear()
        for path in reversed(tests):
            self.tests_button.menu().addAction(path.stem, partial(self.open_path.emit, path))
        self.tabs.removeTab(1)
        if self._bridge:
            self.tabs.addTab(self._history_tab, "Frequencies over time")
        self._show_entries()
        self._filling.start()
        self.busy.start(
            "Analysing each recording",
            lambda progress: found.extend(list_bridges(listed, progress, known)),
            lambda _: self._show_all(),
        )

    def _show_all(self) -> None:
        self._is_whole = True
        self._show_entries()

    def open_selected(self) -> None:
        if (entry := self._selected()) is None:
            return
        if entry.revision:
            self.busy.start("Opening", lambda _: entry.open(), self.open_case.emit)
        else:
            self.open_path.emit(entry.path)

    def _show_history(self, tab: int) -> None:
        self._footer.setVisible(not tab)
        if not (tab and (folder := self._bridge)):
            return
        self.history.show_folder(folder)

    def _selected(self) -> Entry | None:
        index = self.table.selected_index()
        return None if index is None else self._listed[index].entry

    def _show_entries(self) -> None:
        if not self.busy.busy:
            self._filling.stop()
        chosen = self._selected()
        self._listed = office_list(list(self.entries), self.filter.text(), current_units())
        if self._bridge:
            self._listed.sort(key=lambda each: self.entries.index(each.entry))
        entries = [each.entry for each in self._listed]
        self.table.show_rows([self._cells(each) for each in self._listed])
        if chosen in entries:
            self.table.select_index(entries.index(chosen))
        for heading in ("Needs attention", "Bridge"):
            self.table.setColumnHidden(_HEADINGS.index(heading), self._bridge is not None)
        theme = current_theme()
        colours = {_VERDICTS[verdict][0]: theme.colour(tone) for verdict, tone in TONES.items()}
        for index in range(len(entries)):
            if item := self.table.item(index, _VERDICT_COLUMN):
                item.setForeground(QColor(colours.get(item.text(), theme.muted)))
            if (item := self.table.item(index, _VERDICT_COLUMN + 1)) and "▲" in item.text():
                item.setForeground(QColor(theme.danger))
        verdicts = [entry.revision.finding.verdict for entry in entries if entry.revision]
        counts = ", ".join(f"{verdicts.count(v)} {v}" for v in _VERDICTS if v in verdicts)
        self._summary.setText(counts or "No recordings yet.")
        self._enable()
        self.changed.emit()

    def _cells(self, standing: Standing) -> list[Cell]:
        entry, (rank, why), due = standing.entry, standing.attention, str(standing.due or "")
        start: list[Cell] = [(why, rank), entry.name, entry.date]
        if (revision := entry.revision) is None:
            return [
                *start,
                ("Not analysed", 2),
                ("", 2),
                "",
                "",
                due,
                entry.problem,
                *[""] * 3,
                entry.path.name,
            ]
        finding, change_pct = revision.finding, standing.change_pct
        ratings = [getattr(entry.assessment, name) for name in RATINGS]
        given = [each for each in ratings if each is not None]
        unused = "Not used" if revision.baseline_note else "–"
        is_baseline = self._bridge and self._bridge.baseline == entry.path
        return [
            *start,
            _VERDICTS[finding.verdict],
            _STATUSES[finding.status],
            "" if change_pct is None else (f"{change_pct:+.1f}%", change_pct),
            (" / ".join("–" if r is None else str(r) for r in ratings), min(given))
            if given
            else "",
            due,
            wording_of(finding, current_units()).short(),
            f"{revision.number}, {'signed' if revision.sign_off else 'draft'}",
            "Simulated" if finding.simulated else "",
            "Is the baseline" if is_baseline else finding.baseline or unused,
            entry.path.name,
        ]

    def _enable(self) -> None:
        entry = self._selected()
        self.open_button.setEnabled(entry is not None)
        self.baseline_button.setEnabled(bool(entry and entry.revision))
        self.repair_button.setEnabled(self.baseline_button.isEnabled())
        ready = self._is_whole and not self.busy.busy
        self.export_button.setEnabled(ready)
        self.reports_button.setEnabled(ready and any(e.revision for e in self.entries))
        for control in (self.repair_button, self.baseline_button, self.add_button):
            control.setVisible(self._bridge is not None)

    def _use_as_baseline(self) -> None:
        self._change_reference(BridgeFolder.with_baseline)

    def _mark_repair(self) -> None:
        detail = "It becomes the baseline, and later visits are no longer judged on earlier ones."
        if confirm(self, "Is this the first visit since a repair?", detail, "It is"):
            self._change_reference(BridgeFolder.repaired_before)

    def _change_reference(self, change: Callable[[BridgeFolder, Path], BridgeFolder]) -> None:
        if self._bridge and (entry := self._selected()):
            try:
                self.workspace.folder = change(self._bridge, entry.path)
            except InputError as error:
                return self.busy.say(in_window(error), "danger")
            self.refresh()

    def _add_recording(self) -> None:
        folder = self._bridge
        if folder and (path := ask_to_open(self, "Copy a recording into this bridge", RECORDINGS)):
            self.busy.start("Copying", lambda _: add_visit(folder, path), self.open_path.emit)

    def _export(self) -> None:
        assert self._shown is not None
        if target := ask_to_save(self, "Export the list", self._shown / "bridges.csv", SUFFIXES):
            rows = [each.values() for each in self._listed]
            self.busy.start(
                "Exporting",
                lambda _: write_list(rows, *target),
                lambda _: self.busy.say(f"Saved {target.path}", "good"),
            )

    def _write_reports(self) -> None:
        assert self._shown is not None
        suggested = self._shown / "reports" if is_bridge_folder(self._shown) else self._shown
        if not (target := ask_for_folder(self, "Write the reports in", suggested)):
            return
        entries, units, paper = list(self.entries), current_units(), preferences().paper
        self.busy.start(
            "Writing the reports",
            lambda progress: write_batch(entries, target, units, paper, progress),
            lambda result: self._say_written(*result),
        )

    def _say_written(self, paths: list[Path], problems: list[str]) -> None:
        summary = paths[-1]
        words = f"Wrote {counted(len(paths) - 1, 'report')} and {summary.name} in {summary.parent}"
        if problems:
            words += f". {counted(len(problems), 'report')} could not be written: {problems[0]}"
        self.busy.say(words, "danger" if problems else "good")
