"""What a visit looks like while it runs, whether its drones are real or simulated."""

from PySide6.QtWidgets import QProgressBar, QWidget

from spanperch.views.drawing.scene import Scene
from spanperch.views.drone_cards import DroneCards
from spanperch.views.figure_view import FigureView
from spanperch.views.live_plots import LivePlots
from spanperch.views.theme import Tone
from spanperch.views.widgets import Item, Paragraphs, card, column, label, panel, row, set_tone


class LiveBoard(QWidget):
    """`controls` sit beside the instruction, and `tools` under the drones' cards."""

    def __init__(self, controls: Item, tools: Item | None = None) -> None:
        super().__init__()
        self.instruction, self.detail = label(role="title", wrap=True), Paragraphs()
        self._progress = QProgressBar(textVisible=False, maximum=1000)
        words = column(self.instruction, self.detail, spacing=2)
        self._banner = card(row((words, 1), controls), self._progress, margin=10)
        self.diagram = FigureView("The bridge and the drones", 150)
        self.plots = LivePlots()
        self.drones = DroneCards(with_actions=tools is not None)
        views = column((card(self.diagram, margin=4), 1), (self.plots, 2), spacing=10)
        side = panel(column((self.drones, 1), *([tools] if tools else [])))
        side.setFixedWidth(400)
        self.setLayout(column(self._banner, (row((views, 1), side, spacing=10), 1), spacing=10))

    def show_scene(self, scene: Scene) -> None:
        self.diagram.show_scene(scene)
        self.plots.bridge = self.drones.bridge = scene.bridge
        # A drone reports a distance, but not which point of a frame it is on.
        self.plots.places = {name: at for name, at in scene.sensors.items() if at.name}
        sways = scene.bridge and scene.bridge.sways
        self.plots.title.setText("Sway along the bridge" if sways else "Acceleration")

    def instruct(self, words: str, detail: str, fraction: float, tone: Tone = "neutral") -> None:
        self.instruction.setText(words)
        self.detail.setText(detail)
        self._progress.setValue(round(1000 * fraction))
        set_tone(self._banner, tone)
