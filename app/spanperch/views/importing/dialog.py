"""Preview files, settle what they do not say, and write them as one recording."""

import contextlib
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFileDialog, QLineEdit, QWidget

from spanperch.importers.convert import VisitFacts, import_sources
from spanperch.importers.dates import typed_date
from spanperch.importers.formats import open_source
from spanperch.importers.mapping import (
    Mapping,
    load_mapping,
    make_mapping,
    remember_mapping,
    remembered_path,
)
from spanperch.importers.selection import require_ready, select
from spanperch.importers.source import Source
from spanperch.importers.units import ACCELERATION_UNITS_M_S2, TIME_UNITS_S
from spanperch.units import parse_number
from spanperch.views.background import BusyBar, Progress
from spanperch.views.importing.column_table import CHANNEL, PLACE, ColumnTable
from spanperch.views.widgets import Notice, button, captioned, choice, column, panel, row
from spanperch_core.errors import InputError, in_window
from spanperch_core.files import fresh_path


class ImportDialog(QDialog):
    """Once accepted, `path` is the recording, which `imported` also announces."""

    imported = Signal(Path)

    def __init__(
        self, sources: Sequence[Path], parent: QWidget | None = None, folder: Path | None = None
    ) -> None:
        """The recording goes in `folder`, or beside the first source, unless the user chooses."""
        super().__init__(parent)
        self.setWindowTitle("Import")
        self.resize(980, 640)
        self.path: Path | None = None
        self.notes: list[str] = []
        self.sources: list[Source] = []
        self.mappings: list[Mapping] = []
        self._recalled: set[int] = set()
        self._filling = False
        self.busy, self.status = BusyBar(), Notice()
        self.files = choice({}, self._refresh)
        self.unit = self._chooser("unit", "As the file says", ACCELERATION_UNITS_M_S2)
        self.time_column = self._chooser("time_column", "Find it", ())
        self.time_unit = self._chooser("time_unit", "As the file says", TIME_UNITS_S)
        self.rate = QLineEdit(placeholderText="From the file")
        self.rate.editingFinished.connect(
            lambda: self._change(lambda: {"rate_hz": _number("Rate", self.rate)})
        )
        self.gaps = QCheckBox("Unreadable cells are gaps")
        self.gaps.clicked.connect(lambda on: self._change(lambda: {"missing_as_gaps": on}))
        self.table = ColumnTable()
        self.table.edited.connect(self._edit_cell)
        self.date = QLineEdit(placeholderText="YYYY-MM-DD")
        self.temperature = QLineEdit(placeholderText="Not noted")
        self.output = QLineEdit(str(_suggestion(Path(sources[0]), folder)) if sources else "")
        self.remember = QCheckBox("Remember this mapping for files with the same columns")
        self.remember.setChecked(True)
        self.import_button = button("Import", self._import, "primary")
        self.import_button.setEnabled(False)
        self.close_button = button("Cancel", self.reject)
        settings = {
            "Unit": self.unit,
            "Time column": self.time_column,
            "Time unit": self.time_unit,
            "Rate, Hz": self.rate,
        }
        self.form = panel(
            column(
                captioned("File", self.files),
                row(
                    *((captioned(title, field), 1) for title, field in settings.items()),
                    captioned("", self.gaps),
                ),
                (self.table, 1),
                row(
                    (captioned("Date", self.date), 1),
                    (captioned("Temperature, °C", self.temperature), 1),
                    (captioned("Save the recording as", self.output), 4),
                    captioned("", button("Choose…", self._choose_output)),
                ),
            )
        )
        self.form.setEnabled(False)
        self.busy.stopped.connect(self._stopped)
        actions = row(self.remember, None, self.close_button, self.import_button)
        self.setLayout(column((self.form, 1), self.status, self.busy, actions, margin=16))
        self.busy.start("Reading", lambda progress: _opened(sources, progress), self._show_sources)

    def done(self, result: int) -> None:
        self.busy.cancel()
        super().done(result or self.path is not None)
        if self.path:
            self.imported.emit(self.path)

    def _chooser(self, field: str, default: str, options: Any) -> QComboBox:
        box = choice({default: None} | {option: option for option in options})
        box.currentIndexChanged.connect(lambda _: self._change(lambda: {field: box.currentData()}))
        return box

    def _show_sources(self, sources: list[Source]) -> None:
        self.sources, self.mappings = sources, [Mapping()] * len(sources)
        for index, source in enumerate(sources):
            with contextlib.suppress(InputError):  # none is saved, or it is unreadable
                saved = load_mapping(remembered_path(source))
                # Files of one layout in one import are several sensors, each with its own place.
                alone = self._alike(index) == [index]
                self.mappings[index] = saved if alone else _shared(saved, Mapping())
                self._recalled.add(index)
        self.form.setEnabled(True)
        self.files.addItems([f"{source.path.name} ({source.format_name})" for source in sources])

    def _alike(self, index: int) -> list[int]:
        layout = remembered_path(self.sources[index])
        return [i for i, source in enumerate(self.sources) if remembered_path(source) == layout]

    def _edit_cell(self, row: int, column: int) -> None:
        mapping = self.mappings[self.files.currentIndex()]
        self._change(
            lambda: self.table.changes(row, column, mapping), column not in (CHANNEL, PLACE)
        )

    def _change(self, changes: Callable[[], dict[str, Any]], shared: bool = True) -> None:
        if self._filling or not self.sources:
            return
        index = self.files.currentIndex()
        try:
            mapping = make_mapping(**self.mappings[index].model_dump() | changes())
        except InputError as error:
            self._refresh()
            self.status.say(in_window(error), "danger")
            return
        for other in self._alike(index) if shared else ():
            self.mappings[other] = _shared(mapping, self.mappings[other])
        self.mappings[index] = mapping
        self._refresh()

    def _refresh(self) -> None:
        index = self.files.currentIndex()
        mapping = self.mappings[index]
        selections = select(self.sources[index], mapping)
        self._filling = True
        self.table.show_selections(selections, mapping)
        while self.time_column.count() > 1:
            self.time_column.removeItem(1)
        for name in dict.fromkeys(role.column.name for role in self.table.roles):
            self.time_column.addItem(name, name)
        for box, value in (
            (self.unit, mapping.unit),
            (self.time_column, mapping.time_column),
            (self.time_unit, mapping.time_unit),
        ):
            box.setCurrentIndex(max(box.findData(value), 0))
        self.rate.setText(f"{mapping.rate_hz:.10g}" if mapping.rate_hz else "")
        self.gaps.setChecked(mapping.missing_as_gaps)
        self._filling = False
        question = self._question(index)
        self.import_button.setEnabled(not question)
        if question:
            self.status.say(question, "warning")
            return
        ready = "; ".join(selection.summary for selection in selections if selection.channels)
        recalled = " This is the mapping you saved for these columns: check that it fits."
        self.status.say(f"Ready: {ready}.{recalled * (index in self._recalled)}")

    def _question(self, first: int) -> str:
        for index in sorted(range(len(self.sources)), key=lambda i: i != first):
            source, mapping = self.sources[index], self.mappings[index]
            try:
                require_ready(select(source, mapping), mapping)
            except InputError as error:
                return f"{source.path.name}: {in_window(error)}"
        return ""

    def _choose_output(self) -> None:
        option = QFileDialog.Option.DontConfirmOverwrite  # an import never replaces a file
        name, _ = QFileDialog.getSaveFileName(
            self, "Save the recording", self.output.text(), "Recording (*.h5)", options=option
        )
        self.output.setText(name or self.output.text())

    def _import(self) -> None:
        if self.path:
            self.accept()
            return
        try:
            visit = VisitFacts(
                _number("Temperature", self.temperature), _date(self.date.text().strip())
            )
        except InputError as error:
            self.status.say(in_window(error), "danger")
            return
        output, remember = Path(self.output.text()), self.remember.isChecked()
        jobs = list(zip(self.sources, self.mappings, strict=True))

        def work(progress: Progress) -> list[str]:
            notes = list(
                map(in_window, import_sources(jobs, output, visit=visit, progress=progress))
            )
            try:
                for source, mapping in jobs if remember else ():
                    remember_mapping(mapping, source)
            except InputError as error:
                notes.append(f"the mapping was not saved: {error}")
            return notes

        self.form.setEnabled(False)
        self.import_button.setEnabled(False)
        self.status.say()
        self.busy.start("Importing", work, lambda notes: self._finish(output, notes))

    def _stopped(self) -> None:
        self.form.setEnabled(bool(self.sources))
        self.import_button.setEnabled(bool(self.sources))

    def _finish(self, output: Path, notes: list[str]) -> None:
        """What was done to the data is shown before the dialog goes."""
        self.path, self.notes = output, notes
        if not notes:
            self.accept()
            return
        for source in self.sources:
            notes = [note.replace(str(source.path), source.path.name) for note in notes]
        more = [f"… and {len(notes) - 8} more"] * (len(notes) > 8)
        self.status.say("\n".join([f"Wrote {output.name}.", *notes[:8], *more]), "good")
        self.close_button.hide()
        self.remember.setEnabled(False)
        self.import_button.setText("Open")
        self.import_button.setEnabled(True)


def _opened(paths: Sequence[Path], progress: Progress) -> list[Source]:
    sources: list[Source] = []
    for path in paths:
        progress(len(sources) / len(paths))
        source = open_source(Path(path))
        select(source, Mapping())  # reads each table's first rows here, off the window's thread
        sources.append(source)
    return sources


def _shared(mapping: Mapping, own: Mapping) -> Mapping:
    """How to read the logger, from `mapping`; this sensor's names and places, from `own`."""
    names = {name: chosen.channel for name, chosen in (own.columns or {}).items()}
    columns = mapping.columns and {
        name: chosen.model_copy(update={"channel": names.get(name)})
        for name, chosen in mapping.columns.items()
    }
    return mapping.model_copy(update={"columns": columns, "places": own.places})


def _suggestion(source: Path, folder: Path | None) -> Path:
    folder = folder or source.parent
    stem = f"{source.name.split('.')[0]}-recording"
    try:
        return fresh_path(folder, stem, ".h5")
    except OSError:
        return folder / f"{stem}.h5"


def _number(name: str, field: QLineEdit) -> float | None:
    return parse_number(name, field.text()) if field.text().strip() else None


def _date(text: str) -> datetime | None:
    try:
        return typed_date(text) if text else None
    except InputError as error:
        raise InputError(f"Date: {error}") from None
