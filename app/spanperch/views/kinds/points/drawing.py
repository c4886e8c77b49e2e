"""Named points along an outline that claims no shape."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, Canvas, draw_ruler, span_scale
from spanperch.views.drawing.scene import Scene, draw_abutment_names, draw_sensors
from spanperch.views.kinds.drawing import Drawing
from spanperch_core.location import Location
from spanperch_core.points import Points

_ROWS = 3


class PointsDrawing(Drawing):
    bridge: Points

    def elevation(self, canvas: Canvas, rect: QRectF, scene: Scene) -> None:
        theme, y = canvas.theme, rect.center().y() - 12
        along, along_m = span_scale(rect, 0, self.bridge.length_m), self.bridge.along_m
        canvas.box(QRectF(along.start, y - 8, along.pixels, 8), None, theme.muted, dashed=True)
        draw_abutment_names(canvas, rect, self.bridge, rect.top() + 8, rect.width() / 3)
        draw_ruler(canvas, along, min(y + 76, rect.bottom() - 22))
        room = max(_ROWS * along.pixels / len(along_m), 60)
        placed: dict[Location, Location] = {}
        for index, at in enumerate(sorted(along_m, key=along_m.__getitem__)):
            # Two directions at one place would hide each other's drones.
            twins = sum(along_m[other] == along_m[at] for other in placed)
            x, label_y = along(along_m[at]) + 24 * twins, y - 20 - 15 * (index % _ROWS)
            placed[at] = Location(along.value_at(x))
            canvas.line([(x, y), (x, label_y + 7)], theme.grid)
            arrow = "↔" if self.bridge.is_lateral(at) else "↕"
            canvas.text(x, label_y, f"{arrow} {at.name}", CENTRE, theme.muted, 11, room=room)

        def moved(drones: Mapping[str, Location]) -> dict[str, Location]:
            return {name: placed[at] for name, at in drones.items() if at in placed}

        scene = replace(
            scene,
            points=placed.values(),
            measured=[placed[at] for at in scene.measured if at in placed],
            sensors=moved(scene.sensors),
            came_from=moved(scene.came_from),
            bound_for=moved(scene.bound_for),
        )
        draw_sensors(canvas, along, y, scene)
