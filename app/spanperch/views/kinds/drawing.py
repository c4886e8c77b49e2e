"""How a bridge and its finding are drawn."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from PySide6.QtCore import QPointF, QRectF

from spanperch.views.drawing.canvas import CENTRE, Canvas, Figure, draw_ruler, span_scale
from spanperch.views.drawing.line_shape import draw_line_shape
from spanperch.views.drawing.scene import Scene, draw_sensors
from spanperch_core.bridge import Bridge, implementation
from spanperch_core.finding import Finding
from spanperch_core.location import Location
from spanperch_core.vehicle import Vehicle
from spanperch_models.modal.results import ModalAnalysis, Mode, Point

_MOST_UNPLACED = 32


@dataclass(frozen=True)
class Drawing:
    """This one serves where the bridge is not described. `height` is its elevation's, on paper."""

    bridge: Any

    height: ClassVar[int] = 170
    view: ClassVar[str] = "Elevation"

    def elevation(self, canvas: Canvas, rect: QRectF, scene: Scene) -> None:
        theme, middle = canvas.theme, rect.center().y() - 14
        locations = (*scene.points, *scene.sensors.values())
        if known := [at.along_m for at in locations if at.along_m is not None]:
            margin_m = 0.1 * (max(known) - min(known)) or 1.0
            along = span_scale(rect, min(known) - margin_m, max(known) + margin_m)
            draw_ruler(canvas, along, middle + 52)
            words = "The bridge is not described in this recording"
        else:
            names = list(scene.sensors)[:_MOST_UNPLACED]
            along = span_scale(rect, -0.5, max(len(names), 1) - 0.5)
            scene = replace(scene, sensors={name: Location(k) for k, name in enumerate(names)})
            words = "The bridge and the sensors' positions are not described in this recording"
        deck = QRectF(along.start, middle - 10, along.pixels, 20)
        canvas.box(deck, None, theme.muted, dashed=True)
        canvas.text(rect.center().x(), middle - 26, words, CENTRE, theme.muted, room=rect.width())
        draw_sensors(canvas, along, deck.bottom(), scene)

    def location_at(self, rect: QRectF, scene: Scene, point: QPointF) -> Location:
        """What lies under a point of its elevation."""
        return Location(round(span_scale(rect, 0, self.bridge.length_m).value_at(point.x()), 1))

    def strips(self, finding: Finding) -> list[Figure]:
        """Charts that line up under the elevation, the lowest first."""
        return []

    def details(self) -> Figure | None:
        """Other views, which make a slip in the description easy to see."""
        return None

    def caption(self, vehicle: Vehicle) -> str:
        """What its description implies."""
        return ""

    def fitted_shapes(self, finding: Finding) -> tuple[Figure, int] | None:
        """The measured modes beside the fitted ones, and how many there are."""
        return None

    def predicted_hz(self, analysis: ModalAnalysis) -> dict[Mode, float | None]:
        """The frequency of the drawings' likest mode, where they predict any. Takes a moment."""
        return {}

    def mode_shape(
        self, canvas: Canvas, rect: QRectF, mode: Mode, points: tuple[Point, ...], swing: float
    ) -> None:
        draw_line_shape(canvas, rect, mode, points, None, swing)


def drawing_of(bridge: Bridge | None) -> Drawing:
    return implementation(Drawing, bridge.kind)(bridge) if bridge else Drawing(None)
