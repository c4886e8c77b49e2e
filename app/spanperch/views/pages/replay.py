"""Play a recording through the live views, and correct what was noted wrongly in the field."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QDialog, QSlider

from spanperch.display.replay import MAX_SHOWN_CHANNELS, ReplayFeed
from spanperch.display.tla_map import entry_s
from spanperch.records.case import Case
from spanperch.records.review import Corrections
from spanperch.views.diagram import recorded_scene
from spanperch.views.figure_view import FigureView
from spanperch.views.live_plots import LivePlots
from spanperch.views.pages.page import CasePage, Workspace
from spanperch.views.quantities import QuantityField, current_units
from spanperch.views.widgets import Notice, button, captioned, card, choice, column, label, row
from spanperch.wording import place_text
from spanperch_core.errors import InputError, in_window
from spanperch_core.location import Location
from spanperch_core.recording import Pass

_SLIDER_STEPS = 10_000
_SPEEDS = {f"{speed:g}×": speed for speed in (0.05, 0.1, 0.25, 0.5, 1, 2, 5, 20)}


class ReplayPage(CasePage):
    analyse = Signal()
    feed: ReplayFeed  # from when it is first shown

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown_pass: Pass | None = None
        self._entry_s: float | None = None
        self.passes, self.channels = choice({}), choice({})
        self.passes.setAccessibleName("Pass")
        self.passes.setMinimumWidth(230)
        self.passes.activated.connect(self.select_pass)
        self.channels.activated.connect(lambda: self.select_pass(self.feed.pass_index))
        self.exclude = QCheckBox("Exclude this pass")
        self.exclude.clicked.connect(self._exclude)
        self.diagram = FigureView("The bridge, its sensors and the vehicle", 150)
        self.plots = LivePlots()
        self.plots.ticked.connect(self._follow)
        self._views = column((card(self.diagram, margin=4), 1), (self.plots, 2), spacing=10)
        self.faults = Notice()
        self.play_button = button("Play", self.toggle, "primary")
        self.play_button.setFixedWidth(96)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_SLIDER_STEPS)
        self.slider.setPageStep(_SLIDER_STEPS // 20)
        self.slider.setAccessibleName("Time in the pass")
        self.slider.valueChanged.connect(
            lambda k: self.feed.seek(k / _SLIDER_STEPS * self.feed.duration_s)
        )
        self._clock = label(role="muted")
        self._clock.setFixedWidth(150)
        self.speed = choice(_SPEEDS)
        self.speed.setAccessibleName("Speed")
        self.speed.setCurrentText("1×")
        self.speed.currentIndexChanged.connect(
            lambda: self.feed.set_speed(self.speed.currentData())
        )
        self.correct_button = button("Correct a position…", self._ask_position)
        self.analyse_button = button("Analyse again", self.analyse.emit, shortcut="F5")
        for keys, action in (
            ("Space", self.toggle),
            ("Left", lambda: self.feed.seek(self.feed.time_s - self.feed.window_s / 10)),
            ("Right", lambda: self.feed.seek(self.feed.time_s + self.feed.window_s / 10)),
        ):
            QShortcut(QKeySequence(keys), self).activated.connect(action)
        self.lay_out(
            row(
                button(
                    "Previous", lambda: self.select_pass(self.feed.pass_index - 1), shortcut="PgUp"
                ),
                self.passes,
                button(
                    "Next", lambda: self.select_pass(self.feed.pass_index + 1), shortcut="PgDown"
                ),
                self.channels,
                None,
                self.exclude,
                self.correct_button,
                self.analyse_button,
            ),
            self.busy,
            self.faults,
            (self._views, 1),
            row(
                self.play_button,
                (self.slider, 1),
                self._clock,
                label("Speed", "muted"),
                self.speed,
                button("Zoom out", lambda: self.feed.zoom(self.feed.window_s * 2), shortcut="-"),
                button("Zoom in", lambda: self.feed.zoom(self.feed.window_s / 2), shortcut="+"),
            ),
        )

    def refresh(self) -> None:
        if self._shown_pass is None or self.feed.recording is not self.case.recording:
            self.feed = ReplayFeed(self.case.recording)
            self.feed.set_speed(self.speed.currentData())
            self.channels.clear()
            self.busy.say()
        self._views.setStretch(0, 1 if self.case.bridge else 0)
        self.feed.pause()
        self.feed.seek(self.feed.time_s)
        self.plots.bridge = self.case.bridge
        self.plots.watch(self.feed)
        self._show_pass()

    def toggle(self) -> None:
        self.feed.pause() if self.feed.playing else self.feed.play()

    def select_pass(self, index: int) -> None:
        if 0 <= index < len(self.case.recording.passes):
            same = index == self.feed.pass_index
            self.feed.select_pass(index, (self.channels.currentData() or 0) if same else 0)
            self._follow()

    def _show_pass(self) -> None:
        case, one = self.case, self.feed.current
        corrections, latest = case.review.corrections, case.latest
        if one is not self._shown_pass:
            self._shown_pass = one
            self._entry_s = entry_s(one) if case.recording.vehicle else None
            self.channels.clear()
            for first in range(0, len(one.channels), MAX_SHOWN_CHANNELS):
                last = min(first + MAX_SHOWN_CHANNELS, len(one.channels))
                self.channels.addItem(f"Sensors {first + 1} to {last}", first)
        self.channels.setVisible(self.channels.count() > 1)
        faults = latest.finding.pass_faults if latest else ()
        self.passes.clear()
        for number, each in enumerate(case.recording.passes, 1):
            excluded = each.name in corrections.excluded_passes
            faulty = any(fault.pass_name == each.name for fault in faults)
            state = " (excluded)" if excluded else " (has a fault)" if faulty else ""
            name = number if each.name == f"{number:03d}" else f"{each.name}: {number}"
            self.passes.addItem(f"Pass {name} of {len(case.recording.passes)}{state}")
        self.passes.setCurrentIndex(self.feed.pass_index)
        self.exclude.setChecked(one.name in corrections.excluded_passes)
        self.faults.say(" ".join(f.message for f in faults if f.pass_name == one.name), "warning")
        self.analyse_button.setText("Analyse again" if latest else "Analyse")
        self.plots.places = places = {c.name: corrections.location(one, c) for c in one.channels}
        self._scene = replace(
            recorded_scene(corrections.applied_to(case.recording)),
            measured=(),
            sensors=places,
            vehicle=case.recording.vehicle,
            direction=one.direction,
        )
        self._follow()

    def _follow(self) -> None:
        feed, scene = self.feed, self._scene
        if feed.current is not self._shown_pass:
            return self._show_pass()
        if self._entry_s is not None:
            scene = scene.driven_for(feed.time_s - self._entry_s)
        self.diagram.show_scene(scene)
        self.play_button.setText("Pause" if feed.playing else "Play")
        self._clock.setText(f"{feed.time_s:.2f} of {feed.duration_s:.2f} s")
        if not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setValue(round(_SLIDER_STEPS * feed.time_s / (feed.duration_s or 1)))
            self.slider.blockSignals(False)

    def _exclude(self, excluded: bool) -> None:
        self._correct(self.case.review.corrections.excluding(self.feed.current.name, excluded))

    def _ask_position(self) -> None:
        self.feed.pause()
        self.position_dialog = PositionDialog(self, self.case, self.feed.current)
        self.position_dialog.corrected.connect(self._correct)
        self.position_dialog.open()

    def _correct(self, corrections: Corrections) -> None:
        try:
            self.case.correct(corrections)
            self.busy.say("Noted beside the recording, which is unchanged. Now analyse again.")
        except InputError as error:
            self.busy.say(in_window(error), "danger")
        self.refresh()


class PositionDialog(QDialog):
    corrected = Signal(object)

    def __init__(self, parent: ReplayPage, case: Case, one_pass: Pass) -> None:
        super().__init__(parent)
        self.setWindowTitle("Correct a position")
        self._case, self._pass = case, one_pass
        bridge, units = case.bridge, current_units()
        places = {c.name: case.review.corrections.location(one_pass, c) for c in one_pass.channels}
        self.sensor = choice(
            {f"{n}, now at {place_text(p, units, bridge)}": n for n, p in places.items()}
        )
        self.position = QuantityField("Position", "length")
        self.offset = QuantityField("Offset", "length")
        self._offset_box = captioned("Its offset from the left edge", self.offset)
        if not (bridge and bridge.has_width):
            self._offset_box.hide()
        points = bridge.named_perches if bridge else ()
        self.point = choice({place_text(point, units): point.name for point in points})
        self.problem = Notice()
        self.apply_button = button("Correct it", self._apply, "primary")
        self.apply_button.setDefault(True)
        self.setLayout(
            column(
                captioned(f"Sensor in pass {one_pass.name}", self.sensor),
                captioned("Where it really was", self.point if points else self.position),
                self._offset_box,
                label("A drone that held this perch is corrected in all its passes.", "small"),
                self.problem,
                row(None, button("Cancel", self.reject), self.apply_button),
                spacing=12,
                margin=16,
            )
        )

    def _apply(self) -> None:
        try:
            place = Location.of(self.point.currentData() or self.position.value())
            if not self._offset_box.isHidden():
                place = Location(place.along_m, self.offset.value())
            corrections = self._case.review.corrections.relocating(
                self._case.recording, self._pass.name, self.sensor.currentData(), place
            )
        except InputError as error:
            return self.problem.say(in_window(error), "danger")
        self.corrected.emit(corrections)
        self.accept()
