"""What the user plants and spoils before a demo."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from spanperch.station.demo import Demo, DemoSettings
from spanperch.station.frame_demo import FrameDemo
from spanperch.views.drawing.canvas import span_scale
from spanperch.views.drawing.scene import Scene
from spanperch.views.figure_view import FigureView
from spanperch.views.quantities import QuantityField
from spanperch.views.widgets import (
    Notice,
    button,
    captioned,
    card,
    choice,
    column,
    label,
    panel,
    row,
)
from spanperch_core.bridge import PAPER_GIRDER
from spanperch_core.crack import Crack
from spanperch_core.errors import InputError
from spanperch_core.finding import PierState
from spanperch_core.piers import PAPER_FRAME, PIER_STATES

_MOST_CRACKS = 3
_NEW_SEVERITY_PCT = 30.0
_PLANTED_PIERS = (2, 0, 1, 0)
_FRAME_RECORD_S = 20.0
_NOISE = {
    "Field: noisy sensors, rough road": "field",
    "Ideal: no noise, smooth road": "ideal",
    "As built: unlike its drawings too": "asbuilt",
}
_LOSS = {"None": 0.0, "10% of frames": 0.1, "20% of frames": 0.2}
_DISORDER = {"None": 0.0, "Repeated, out of order": 0.05}
_OUTAGE = {"None": 0.0, "3 s": 3.0, "10 s": 10.0}


class _PlantingView(FigureView):
    clicked = Signal(float)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        along = span_scale(QRectF(self.rect()), 0, PAPER_GIRDER.span_m)
        self.clicked.emit(round(along.value_at(event.position().x()), 1))


class _CrackRow(QWidget):
    def __init__(self, number: int, form: DemoForm) -> None:
        super().__init__()
        self.location, self.severity = (
            QuantityField("Position", "length"),
            QuantityField("Stiffness lost", "%"),
        )
        for field in (self.location, self.severity):
            field.textEdited.connect(form.review)
        self.remove_button = button("Remove", lambda: form.remove(self))
        self.setLayout(
            row(
                (captioned(f"Crack {number} at", self.location), 1),
                (captioned("Stiffness lost", self.severity), 1),
                captioned(" ", self.remove_button),
            )
        )


class DemoForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.drawing = _PlantingView("The girder and the cracks planted in it", 125)
        self.drawing.clicked.connect(self.plant)
        self.rows = [_CrackRow(number + 1, self) for number in range(_MOST_CRACKS)]
        self.add_button = button("Add a crack", lambda: self.plant(PAPER_GIRDER.span_m * 0.3))
        self.noise, self.loss = choice(_NOISE), choice(_LOSS)
        self.disorder, self.outage = choice(_DISORDER), choice(_OUTAGE)
        self.pace = choice({"Real time": 1.0, "Four times as fast": 4.0})
        self.seed = choice({str(seed): seed for seed in range(10)})
        self.problem = Notice()
        self.run_button = button("Run the inspection", role="primary", shortcut="Return")
        self.kind = choice(
            {"A girder, with cracks": False, "A frame, with weak piers": True}, self.review
        )
        self.kind.setAccessibleName("Kind of bridge")
        self.piers = [
            choice({state.capitalize(): state for state in PIER_STATES}) for _ in _PLANTED_PIERS
        ]
        for box, index in zip(self.piers, _PLANTED_PIERS, strict=True):
            box.setCurrentIndex(index)
            box.currentIndexChanged.connect(self.review)
        self._for_girder = panel(column(*self.rows, row(self.add_button, None)))
        self._for_frame = panel(
            row(*((captioned(f"Pier {k}", box), 1) for k, box in enumerate(self.piers, 1)))
        )
        cracks = card(self._for_girder, self._for_frame, None, title="Damage")
        spoilers = card(
            row((captioned("Noise", self.noise), 1), captioned("Random draw", self.seed)),
            row(
                (captioned("Frames lost", self.loss), 1),
                (captioned("Frames disturbed", self.disorder), 1),
                (captioned("Link outage", self.outage), 1),
            ),
            captioned("Pace", self.pace),
            None,
            title="Sensors and link",
        )
        self._hint = label(role="muted")
        lower = panel(row((cracks, 1), (spoilers, 1), spacing=12))
        self.setLayout(
            column(
                row(label("Demo", "title"), self.kind, self._hint, None, spacing=16),
                (card(self.drawing), 1),
                (lower, 1),
                row((self.problem, 100), None, self.run_button),
                spacing=10,
            )
        )
        for each in self.rows:
            each.hide()
        for crack in DemoSettings.cracks:
            self.plant(crack.location_m, crack.severity_pct)

    def plant(self, location_m: float, severity_pct: float = _NEW_SEVERITY_PCT) -> None:
        free = next((each for each in self.rows if each.isHidden()), None)
        if free and not self.kind.currentData() and 0 < location_m < PAPER_GIRDER.span_m:
            free.location.set_values(location_m)
            free.severity.set_values(severity_pct)
            free.show()
            self.review()

    def remove(self, crack_row: _CrackRow) -> None:
        crack_row.hide()
        self.review()

    def settings(self) -> DemoSettings:
        used = (each for each in self.rows if not (each.isHidden() or self.kind.currentData()))
        return DemoSettings(
            cracks=tuple(Crack(each.location.value(), each.severity.value()) for each in used),
            seed=self.seed.currentData(),
            conditions=self.noise.currentData(),
            loss=self.loss.currentData(),
            duplicates=self.disorder.currentData(),
            reordering=self.disorder.currentData(),
            outage_s=self.outage.currentData(),
            speed=self.pace.currentData(),
        )

    def demo(self, path: Path) -> Demo:
        if not self.kind.currentData():
            return Demo(self.settings(), path)
        settings = replace(self.settings(), drones=2 * len(self.piers))
        return FrameDemo(settings, PAPER_FRAME, self._states(), _FRAME_RECORD_S, path)

    def _states(self) -> tuple[PierState, ...]:
        return tuple(box.currentData() for box in self.piers)

    def review(self) -> None:
        on_frame = self.kind.currentData()
        self._for_girder.setVisible(not on_frame)
        self._for_frame.setVisible(on_frame)
        for girders_only in (self.noise, self.outage):
            girders_only.setEnabled(not on_frame)
            if on_frame:
                girders_only.setCurrentIndex(0)
        how = "" if on_frame else "Click the girder to plant a crack. "
        self._hint.setText(f"{how}The analysis is never told what you planted.")
        self.add_button.setVisible(any(each.isHidden() for each in self.rows))
        try:
            settings = self.settings()
        except InputError as error:
            self.run_button.setEnabled(False)
            return self.problem.say(str(error), "danger")
        self.run_button.setEnabled(True)
        self.problem.say()
        bridge = PAPER_FRAME if on_frame else settings.girder
        self.drawing.show_scene(
            Scene(bridge, planted_cracks=settings.cracks, planted_piers=self._states())
        )
