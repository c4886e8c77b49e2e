"""A figure in the window."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from spanperch.views.diagram import elevation
from spanperch.views.drawing.canvas import Canvas, Figure
from spanperch.views.drawing.scene import Scene
from spanperch.views.quantities import current_units
from spanperch.views.theme import current_theme


class FigureView(QWidget):
    def __init__(self, name: str, least_height: int = 150, figure: Figure | None = None) -> None:
        super().__init__()
        self.figure = figure
        self.scene: Scene | None = None
        self.setAccessibleName(name)
        self.setMinimumHeight(least_height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_figure(self, figure: Figure | None) -> None:
        self.figure, self.scene = figure, None
        self.update()

    def show_scene(self, scene: Scene) -> None:
        """Cheap to call for every frame: only a changed scene is drawn again."""
        if scene != self.scene:
            self.show_figure(elevation(scene))
            self.scene = scene

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.figure:
            with QPainter(self) as painter:
                self.figure(Canvas(painter, current_theme(), current_units()), QRectF(self.rect()))
