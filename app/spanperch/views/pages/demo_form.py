"""What the user plants and spoils before a demo."""

from pathlib import Path

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from spanperch.station.demo import Demo, DemoSettings
from spanperch.views.drawing.scene import Scene
from spanperch.views.figure_view import FigureView
from spanperch.views.kinds.drawing import drawing_of
from spanperch.views.kinds.planting import Planting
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
from spanperch_core.bridge import MODELLED_KINDS, implementation
from spanperch_core.errors import InputError, in_window
from spanperch_core.location import Location

_LOSS = {"None": 0.0, "10% of frames": 0.1, "20% of frames": 0.2}
_DISORDER = {"None": 0.0, "Repeated, out of order": 0.05}
_OUTAGE = {"None": 0.0, "3 s": 3.0, "10 s": 10.0}


class _PlantingView(FigureView):
    clicked = Signal(Location)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if scene := self.scene:
            drawing = drawing_of(scene.bridge)
            self.clicked.emit(drawing.location_at(QRectF(self.rect()), scene, event.position()))


class DemoForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.drawing = _PlantingView("The bridge and the damage planted in it", 125)
        self.drawing.clicked.connect(lambda location: self.planting.plant_at(location))
        self._plantings = {kind: implementation(Planting, kind)() for kind in MODELLED_KINDS}
        for each in self._plantings.values():
            each.edited.connect(self.review)
        self.noise, self.loss = choice({}), choice(_LOSS)
        self.disorder, self.outage = choice(_DISORDER), choice(_OUTAGE)
        self.pace = choice({"Usual": 1.0, "Four times as fast": 4.0})
        self.seed = choice({str(seed): seed for seed in range(10)})
        self.problem = Notice()
        self.run_button = button("Run the inspection", role="primary", shortcut="Return")
        ordered = sorted(self._plantings.items(), key=lambda item: not item[1].leads)
        titles = {each.title: kind for kind, each in ordered}
        self.kind = choice(titles, self._change_kind)
        self.kind.setAccessibleName("Kind of bridge")
        cracks = card(*self._plantings.values(), None, title="Damage")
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
        self._change_kind()

    @property
    def planting(self) -> Planting:
        return self._plantings[self.kind.currentData()]

    def demo(self, path: Path) -> Demo:
        settings = DemoSettings(
            seed=self.seed.currentData(),
            loss=self.loss.currentData(),
            duplicates=self.disorder.currentData(),
            reordering=self.disorder.currentData(),
            outage_s=self.outage.currentData(),
            speed=self.pace.currentData(),
        )
        return Demo(self.planting.simulation(self.noise.currentData()), settings, path)

    def review(self) -> None:
        try:
            simulation = self.planting.simulation(self.noise.currentData())
        except InputError as error:
            self.run_button.setEnabled(False)
            return self.problem.say(in_window(error), "danger")
        self.run_button.setEnabled(True)
        self.problem.say()
        self.outage.setEnabled(simulation.plan.crossings > 1)  # it comes in the second pass
        self.drawing.show_scene(Scene(simulation.bridge, planted=simulation))

    def _change_kind(self) -> None:
        for each in self._plantings.values():
            each.setVisible(each is self.planting)
        self.noise.clear()
        for caption, name in self.planting.conditions.items():
            self.noise.addItem(caption, name)
        self.noise.setEnabled(self.noise.count() > 1)
        self.outage.setCurrentIndex(0)
        self._hint.setText(f"{self.planting.hint}The analysis is never told what you planted.")
        self.review()
