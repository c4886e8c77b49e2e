"""What a bridge diagram shows, and the marks that girders and frames share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas, Scale, text_width
from spanperch.views.theme import series_of
from spanperch.wording import abutment_names
from spanperch_core.bridge import Bridge, Girder, Vehicle
from spanperch_core.crack import Crack
from spanperch_core.finding import Finding, PierState

# Metres along a girder, a point on a frame such as "pier1-top", or unknown.
type Place = float | str | None


@dataclass(frozen=True)
class Scene:
    """`points` are all the perches of the visit, and `measured` those already recorded.

    `came_from` has the last place of each drone that moves for this configuration; `holding` names
    those that stay. `vehicle_m` is how far the front axle has come from the abutment it entered at.
    """

    bridge: Bridge | None
    points: Collection[Place] = ()
    measured: Collection[Place] = ()
    sensors: Mapping[str, Place] = field(default_factory=dict)
    came_from: Mapping[str, Place] = field(default_factory=dict)
    holding: Collection[str] = ()
    vehicle: Vehicle | None = None
    vehicle_m: float | None = None
    direction: int = 1
    finding: Finding | None = None
    planted_cracks: tuple[Crack, ...] = ()
    planted_piers: tuple[PierState, ...] = ()

    def driven_for(self, elapsed_s: float) -> Scene:
        """With the vehicle where its stated speed puts it, this long after it entered."""
        if not (self.vehicle and isinstance(self.bridge, Girder)):
            return self
        on_span = -0.03 < elapsed_s / self.vehicle.crossing_s(self.bridge.span_m) < 1.03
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


def draw_abutment_names(
    canvas: Canvas, rect: QRectF, bridge: Bridge, y: float, room: float
) -> None:
    first, second = abutment_names(bridge)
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


def draw_callouts(
    canvas: Canvas, rect: QRectF, y: float, notes: list[tuple[float, str, str]], tip_y: float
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
        canvas.line([(foot, y), (x, tip_y)], colour, 1.4)
        canvas.box(box, canvas.theme.wash(colour), colour, 6, 1.4)
        canvas.text(box.center().x(), y, words, CENTRE, colour, 13, True, width - 8)
