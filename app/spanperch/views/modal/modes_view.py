"""A recording's modes: the list, the evidence for it, and each shape in motion."""

import json
import math
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from spanperch.views.background import BusyBar, Progress
from spanperch.views.figure_view import FigureView
from spanperch.views.file_dialogs import ask_to_save
from spanperch.views.kinds.drawing import drawing_of
from spanperch.views.modal.shape_figure import shape_figure
from spanperch.views.modal.spectrum_plots import SpectrumPlots
from spanperch.views.widgets import Table, button, card, choice, column, label, row
from spanperch.wording import capitalised
from spanperch_core.errors import InputError, in_window
from spanperch_core.files import creating
from spanperch_core.recording import Recording
from spanperch_models.modal.compare import modes_of
from spanperch_models.modal.picture import DiagramPole, picture_of
from spanperch_models.modal.results import ModalAnalysis, Mode

_FRAME_MS = 33
_SWING_S = 1.6
_KEY = (
    "Blue dots are stable poles, solid lines are modes, and dashed lines are machinery. "
    "Scroll to zoom; click a dot to pick it."
)


type _Examined = tuple[ModalAnalysis, dict[Mode, float | None]]


def _examined(recording: Recording, progress: Progress) -> _Examined:
    analysis = modes_of(recording, progress)
    return analysis, drawing_of(recording.bridge).predicted_hz(analysis)


class ModesView(QWidget):
    """The analysis starts when the view is first seen. Picks never change a finding."""

    def __init__(self) -> None:
        super().__init__()
        self.recording: Recording | None = None
        self.analysis: ModalAnalysis | None = None
        self.picks: list[Mode] = []
        self.busy = BusyBar()
        self.passes = choice({}, self._analyse)
        self.passes.setAccessibleName("Pass")
        self.plots = SpectrumPlots()
        self.plots.picked.connect(self.pick)
        self.table = Table(("",) * 3)
        self._predicted_hz: dict[Mode, float | None] = {}
        self.table.setAccessibleName("Modes")
        self.table.itemSelectionChanged.connect(self._show_chosen)
        self.remove_button = button("Remove pick", self._remove_pick)
        self.save_button = button("Save list…", self._ask_to_save)
        self.notes = label(role="small", wrap=True)
        self.shape = FigureView("Mode shape", 150)
        self.shape_title = label("Shape", "heading")
        self.animate = QCheckBox("Animate")
        self.animate.setChecked(True)
        self.animate.toggled.connect(self._draw_shape)
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._tick)
        evidence = card(
            row(
                label("Spectrum and stabilisation", "heading"),
                None,
                self.passes,
                button("Show all", self.plots.show_all),
            ),
            (self.plots, 1),
            label(_KEY, "small", wrap=True),
        )
        listing = card(
            (self.table, 1),
            self.notes,
            row(self.remove_button, None, self.save_button),
            title="Modes",
        )
        listing.setMinimumWidth(370)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        shape = card(row((self.shape_title, 1), self.animate), (self.shape, 1))
        self.setLayout(column(self.busy, (row((column((evidence, 5), (shape, 3)), 1), listing), 1)))
        self.set_recording(None)

    @property
    def modes(self) -> list[Mode]:
        found = self.analysis.modes if self.analysis else ()
        return sorted([*found, *self.picks], key=lambda mode: mode.frequency_hz)

    @property
    def chosen(self) -> Mode | None:
        index = self.table.selected_index()
        return self.modes[index] if index is not None and index < len(self.modes) else None

    def set_recording(self, recording: Recording | None) -> None:
        if recording is not None and recording is self.recording:
            return
        self.busy.cancel()
        self.recording, self.analysis, self.picks = recording, None, []
        self.passes.blockSignals(True)
        self.passes.clear()
        self.passes.addItems([f"Pass {one.name}" for one in recording.passes] if recording else [])
        self.passes.blockSignals(False)
        self.passes.setVisible(self.passes.count() > 1)
        self.plots.show_picture(None)
        self.notes.setText("" if recording else "Open or import a recording to see its modes.")
        self._list_modes(None)
        if self.isVisible():
            self._analyse()

    def pick(self, pole: DiagramPole) -> None:
        if self.analysis:
            mode = pole.as_mode(self.analysis.points)
            self.picks = [p for p in self.picks if p.frequency_hz != mode.frequency_hz] + [mode]
            self._list_modes(mode)

    def save(self, path: Path, force: bool = False) -> None:
        """As `spanperch modes --json` prints it, with picked poles marked."""
        if self.analysis and self.recording:
            listed = replace(self.analysis, modes=tuple(self.modes)).to_json()
            for entry, mode in zip(listed["modes"], self.modes, strict=True):
                entry["picked"] = mode in self.picks
            with creating(path, force) as scratch:
                scratch.write_text(json.dumps({"file": self.recording.label, **listed}), "utf-8")

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        if not (self.plots.picture or self.busy.busy):
            self._analyse()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _analyse(self) -> None:
        """The list comes first, and then the chosen pass's picture."""
        if not (recording := self.recording):
            return
        if self.analysis is None:
            return self.busy.start("Finding the modes", partial(_examined, recording), self._show)
        one_pass = recording.passes[max(self.passes.currentIndex(), 0)]
        self.busy.start(
            "Drawing the spectrum",
            lambda _: picture_of(recording, one_pass),
            self.plots.show_picture,
        )

    def _show(self, result: _Examined) -> None:
        self.analysis, self._predicted_hz = result
        remarks = [
            f"Set aside {h.frequency_hz:.2f} Hz: {h.cause}." for h in self.analysis.harmonics
        ]
        if doubtful := ", ".join(f"{mode.frequency_hz:.2f}" for mode in self.analysis.doubtful):
            remarks.insert(0, f"Doubtful, and not used: {doubtful} Hz.")
        remarks += [f"{capitalised(note)}." for note in self.analysis.notes]
        self.notes.setText("\n".join(remarks[:5]) + "\n…" * (len(remarks) > 5))
        self._list_modes(None)
        self._analyse()

    def _list_modes(self, chosen: Mode | None) -> None:
        modes, last = self.modes, "Drawings, Hz" if self._predicted_hz else "Found"
        self.table.setHorizontalHeaderLabels(["Frequency, Hz", "Damping, %", last])
        self.table.show_rows(
            [
                (
                    f"{mode.frequency_hz:.3f} ± {mode.frequency_sd_hz:.3f}",
                    f"{100 * mode.damping_ratio:.2f} ± {100 * mode.damping_sd:.2f}",
                    "picked" if mode in self.picks else self._origin(mode),
                )
                for mode in modes
            ]
        )
        if modes:
            self.table.selectRow(modes.index(chosen) if chosen in modes else 0)
        self.save_button.setEnabled(bool(modes))
        self._show_chosen()

    def _origin(self, mode: Mode) -> str:
        if mode not in self._predicted_hz:
            return "auto"
        return f"{drawn:.2f}" if (drawn := self._predicted_hz[mode]) else "none like it"

    def _show_chosen(self) -> None:
        mode, harmonics = self.chosen, self.analysis.harmonics if self.analysis else ()
        self.remove_button.setEnabled(mode in self.picks)
        self.shape_title.setText(f"Shape at {mode.frequency_hz:.2f} Hz" if mode else "Shape")
        self.plots.mark(
            [each.frequency_hz for each in self.modes],
            [harmonic.frequency_hz for harmonic in harmonics],
            mode.frequency_hz if mode else None,
        )
        self._draw_shape()

    def _tick(self) -> None:
        if self.animate.isChecked() and self.shape.figure:
            self._draw_shape()

    def _draw_shape(self) -> None:
        mode = self.chosen
        if not (mode and self.analysis and self.recording):
            self.shape.show_figure(None)
            return
        turn = 2 * math.pi * time.monotonic() / _SWING_S
        swing = math.cos(turn) if self.animate.isChecked() else 1.0
        self.shape.show_figure(
            shape_figure(mode, self.analysis.points, self.recording.bridge, swing)
        )

    def _remove_pick(self) -> None:
        chosen = self.chosen
        self.picks = [mode for mode in self.picks if mode is not chosen]
        self._list_modes(None)

    def _ask_to_save(self) -> None:
        source = self.recording.path if self.recording else None
        suggested = source.with_name(f"{source.stem}-modes.json") if source else Path("modes.json")
        try:
            if target := ask_to_save(self, "Save the modes", suggested):
                self.save(*target)
        except InputError as error:
            self.busy.say(in_window(error), "danger")
