"""What the user plants and spoils before a demo."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from spanperch.station.demo import DemoSettings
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

_MOST_CRACKS = 3
_NEW_SEVERITY_PCT = 30.0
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
    def __init__(self, number: int, form: "DemoForm") -> None:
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
        cracks = card(*self.rows, row(self.add_button, None), None, title="Damage")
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
        hint = "Click the girder to plant a crack. The analysis is never told what you planted."
        lower = panel(row((cracks, 1), (spoilers, 1), spacing=12))
        self.setLayout(
            column(
                row(label("Demo", "title"), label(hint, "muted"), None, spacing=16),
                (card(self.drawing), 2),
                (lower, 3),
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
        if free and 0 < location_m < PAPER_GIRDER.span_m:
            free.location.set_values(location_m)
            free.severity.set_values(severity_pct)
            free.show()
            self.review()

    def remove(self, crack_row: _CrackRow) -> None:
        crack_row.hide()
        self.review()

    def settings(self) -> DemoSettings:
        used = (each for each in self.rows if not each.isHidden())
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

    def review(self) -> None:
        self.add_button.setVisible(any(each.isHidden() for each in self.rows))
        try:
            settings = self.settings()
        except InputError as error:
            self.run_button.setEnabled(False)
            return self.problem.say(str(error), "danger")
        self.run_button.setEnabled(True)
        self.problem.say()
        self.drawing.show_scene(Scene(settings.girder, planted_cracks=settings.cracks))
