"""Named points along an outline that claims no shape."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QRectF, QSizeF

from spanperch.views.drawing.canvas import CENTRE, LEFT, Canvas, draw_ruler, span_scale
from spanperch.views.drawing.line_shape import draw_line_shape
from spanperch.views.drawing.scene import Scene, draw_abutment_names, draw_sensors
from spanperch.views.kinds.drawing import Drawing
from spanperch_core.location import Location
from spanperch_core.points import Points
from spanperch_models.modal.results import Mode, Point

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

    def mode_shape(
        self, canvas: Canvas, rect: QRectF, mode: Mode, points: tuple[Point, ...], swing: float
    ) -> None:
        """Each direction on a line of its own, with its points in their places."""
        along_m = self.bridge.along_m
        named = [Location(name=point.location.name) for point in points]
        if not all(at in along_m for at in named):
            return super().mode_shape(canvas, rect, mode, points, swing)
        lines: dict[str, list[int]] = {}
        for index in sorted(range(len(points)), key=lambda k: along_m[named[k]]):
            direction = "Lateral" if self.bridge.is_lateral(named[index]) else "Vertical"
            lines.setdefault(direction, []).append(index)
        part = QRectF(rect.topLeft(), QSizeF(rect.width() / len(lines), rect.height()))
        for direction, own in sorted(lines.items(), reverse=True):
            placed = tuple(Point(points[k].name, Location(along_m[named[k]])) for k in own)
            shape = replace(mode, shape=mode.shape[own], shape_sd=mode.shape_sd[own])
            draw_line_shape(canvas, part, shape, placed, self.bridge.length_m, swing)
            canvas.text(part.left() + 6, part.top() + 8, direction, LEFT, canvas.theme.muted, 11)
            part.translate(part.width(), 0)
