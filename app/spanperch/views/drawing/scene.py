"""What a bridge diagram shows, and the marks that every kind shares."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from PySide6.QtCore import QRectF

from spanperch.kinds.simulation import Simulation
from spanperch.views.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas, Scale, text_width
from spanperch.views.theme import series_of
from spanperch.wording import abutment_names
from spanperch_core.bridge import Bridge
from spanperch_core.finding import Finding
from spanperch_core.location import Location
from spanperch_core.vehicle import Vehicle


@dataclass(frozen=True)
class Scene:
    """`points` are all the perches of the visit, and `measured` those already recorded.

    `came_from` has the last place of each drone that moves for this configuration; `holding` names
    those that stay. `vehicle_m` is how far the front axle has come from the abutment it entered at.
    In a visit, `sensors` are where they really are, and `bound_for` has where some must go next.
    """

    bridge: Bridge | None
    points: Collection[Location] = ()
    measured: Collection[Location] = ()
    sensors: Mapping[str, Location] = field(default_factory=dict)
    came_from: Mapping[str, Location] = field(default_factory=dict)
    bound_for: Mapping[str, Location] = field(default_factory=dict)
    holding: Collection[str] = ()
    vehicle: Vehicle | None = None
    vehicle_m: float | None = None
    direction: int = 1
    lane_m: float | None = None
    finding: Finding | None = None
    planted: Simulation | None = None

    def driven_for(self, elapsed_s: float) -> Scene:
        """With the vehicle where its stated speed puts it, this long after it entered."""
        expected = self.bridge.expected_crossing(self.vehicle) if self.bridge else None
        if not (self.vehicle and expected):
            return self
        on_span = -0.03 < elapsed_s / expected.duration_s < 1.03
        return replace(self, vehicle_m=elapsed_s * self.vehicle.speed_m_s) if on_span else self


def draw_perch(canvas: Canvas, x: float, y: float, measured: bool, radius: float = 4) -> None:
    theme = canvas.theme
    canvas.dot(x, y, radius, *((theme.accent,) * 2 if measured else (theme.surface, theme.muted)))


def draw_drone(
    canvas: Canvas, x: float, y: float, name: str, index: int, room: float = 120
) -> None:
    """A quadcopter seen from the side, with its name on its body and `y` at its rotors."""
    colour = canvas.theme.series_colour(series_of(name, index))
    half = max(9, min(text_width(name, 11, True) + 10, room - 2) / 2)
    if room > 2 * half + 24:
        for side in (-1, 1):
            hub = x + side * (half + 6)
            canvas.line([(x, y + 9), (hub, y + 6), (hub, y)], colour, 1.6)
            canvas.line([(hub - 6, y), (hub + 6, y)], colour, 2)
    canvas.box(QRectF(x - half, y + 1, 2 * half, 18), colour, radius=5)
    canvas.text(x, y + 10, name, CENTRE, canvas.theme.surface, 11, True, 2 * half - 1)


def draw_destination(canvas: Canvas, x: float, y: float, name: str, index: int) -> None:
    """An empty outline, where a drone is to perch next."""
    colour, half = canvas.theme.series_colour(series_of(name, index)), 9
    canvas.box(
        QRectF(x - half, y - half, 2 * half, 2 * half), canvas.theme.surface, colour, 5, 1.4, True
    )
    canvas.text(x, y, name, CENTRE, colour, 11, True, 2 * half)


def draw_abutment_names(
    canvas: Canvas, rect: QRectF, bridge: Bridge, y: float, room: float
) -> None:
    first, second = abutment_names(bridge)
    room = max(room, min(rect.width() / 2 - 10, 130))
    canvas.text(rect.left() + 6, y, first, LEFT, canvas.theme.muted, 12, True, room)
    canvas.text(rect.right() - 6, y, second, RIGHT, canvas.theme.muted, 12, True, room)


def draw_vehicle(canvas: Canvas, scene: Scene, along: Scale, road_y: float) -> None:
    if scene.vehicle is None or scene.vehicle_m is None:
        return
    theme, ahead = canvas.theme, scene.direction
    entry_m = along.low if ahead > 0 else along.high
    axles = [along(entry_m + ahead * (scene.vehicle_m - x)) for x in scene.vehicle.axle_offsets_m]
    lead, tail = (max(axles), min(axles))[::ahead]
    nose, rear = lead + ahead * 24, tail - ahead * 24
    cab = nose - ahead * 17
    outline = [(rear, 6), (rear, 27), (cab, 27), (cab, 22), (nose - ahead * 6, 22), (nose, 14)]
    canvas.polygon([(x, road_y - up) for x, up in (*outline, (nose, 6))], theme.muted)
    # A load on one axle is still drawn as something that can stand up.
    for x in axles if lead != tail else (lead - 13, lead + 13):
        canvas.dot(x, road_y - 6, 5.5, theme.text, theme.surface)


def between_abutment_names(
    rect: QRectF, bridge: Bridge, labels: Collection[tuple[float, str]]
) -> QRectF | None:
    """The room that the names leave in their row, if it holds these callouts and their tips."""
    first, second = (text_width(name, 12, True) + 14 for name in abutment_names(bridge))
    inner = rect.adjusted(first, 0, -second, 0)
    widest = max((text_width(words, 13, True) + 26 for _, words in labels), default=0)
    is_clear = all(inner.left() <= x <= inner.right() for x, _ in labels)
    return inner if is_clear and len(labels) * widest <= inner.width() else None


def draw_callouts(
    canvas: Canvas,
    rect: QRectF,
    y: float,
    notes: list[tuple[float, str, str]],
    tip_y: float | Callable[[float], float],
) -> None:
    """Labels (x, words, colour) in one row, pushed apart, each with a leader to `tip_y`."""
    notes = sorted(notes)
    room = rect.width() / max(len(notes), 1) - 8
    widths = [min(text_width(words, 13, True) + 18, room) for _, words, _ in notes]
    free = rect.left() + 2
    for index, ((x, words, colour), width) in enumerate(zip(notes, widths, strict=True)):
        latest = rect.right() - sum(each + 6 for each in widths[index:])
        box = QRectF(min(max(x - width / 2, free), latest), y - 12, width, 24)
        free = box.right() + 6
        foot = min(max(x, box.left() + 8), box.right() - 8)
        canvas.line([(foot, y), (x, tip_y(x) if callable(tip_y) else tip_y)], colour, 1.4)
        canvas.box(box, canvas.theme.wash(colour), colour, 6, 1.4)
        canvas.text(box.center().x(), y, words, CENTRE, colour, 13, True, width - 8)


def draw_sensors(canvas: Canvas, along: Scale, soffit_y: float, scene: Scene) -> None:
    points = {at: at.along_m for at in scene.points if at.along_m is not None}
    radius = min(4.0, max(1.5, 0.35 * _least_gap(along, list(points.values()))))
    for at, x in points.items():
        draw_perch(canvas, along(x), soffit_y + 1, at in scene.measured, radius)
    for index, (name, at) in enumerate(scene.bound_for.items()):
        if at.along_m is not None:
            draw_destination(canvas, along(at.along_m), soffit_y + 48, name, index)
            canvas.line(
                [(along(at.along_m), soffit_y + y) for y in (5, 39)], canvas.theme.line, 1, True
            )
    placed = {name: at.along_m for name, at in scene.sensors.items() if at.along_m is not None}
    room = _least_gap(along, list(placed.values()))
    for index, name in enumerate(scene.sensors):
        if name not in placed:
            continue
        x, colour = along(placed[name]), canvas.theme.series_colour(series_of(name, index))
        canvas.line([(x, soffit_y), (x, soffit_y + 17)], colour, 2)
        canvas.dot(x, soffit_y + 1, radius, colour, colour)
        draw_drone(canvas, x, soffit_y + 15, name, index, room)
        start = scene.came_from.get(name, Location()).along_m
        if start is not None:
            y = soffit_y + 44 + 7 * (list(scene.came_from).index(name) % 3)
            canvas.dot(along(start), y, 2.5, colour)
            canvas.arrow((along(start), y), (x, y), colour)
        elif name in scene.holding:
            canvas.text(x, soffit_y + 63, "holds", CENTRE, colour, 11, True)


def _least_gap(along: Scale, positions_m: list[float]) -> float:
    return min((b - a for a, b in pairwise(sorted(set(map(along, positions_m))))), default=200)
