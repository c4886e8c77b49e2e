"""A deck from above, with its girders numbered, its perches, the truck and any damage."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, cast

from PySide6.QtCore import QRectF

from spanperch.kinds.deck.wording import bearing_state, deck_evidence, member_text
from spanperch.kinds.wording import extent_m, extent_text
from spanperch.views.drawing.canvas import (
    CENTRE,
    RIGHT,
    Canvas,
    Pixel,
    Scale,
    draw_ruler,
    span_scale,
)
from spanperch.views.drawing.scene import (
    Scene,
    between_abutment_names,
    draw_abutment_names,
    draw_callouts,
    draw_destination,
    draw_drone,
    draw_perch,
)
from spanperch.views.theme import series_of
from spanperch_core.deck import Deck
from spanperch_core.finding import Finding
from spanperch_core.location import Location

if TYPE_CHECKING:
    from spanperch.kinds.deck.simulation import DeckSimulation

_NO_VERDICT = "No verdict: the deck may or may not be damaged"
_RULER = 26
type _Note = tuple[Pixel, str, str]


@dataclass(frozen=True)
class PlanView:
    """The first abutment is on the left, so the deck's left edge is at the top. Its width is
    stretched or squeezed to fit."""

    deck: Deck
    x: Scale
    y: Scale

    @classmethod
    def within(cls, deck: Deck, rect: QRectF) -> Self:
        ahead_m = deck.lean * deck.width_m
        x = span_scale(rect, min(ahead_m, 0), deck.length_m + max(ahead_m, 0))
        height = min(rect.height(), 1.6 * deck.width_m * x.pixels / (x.high - x.low))
        top = rect.center().y() - height / 2
        return cls(deck, x, Scale(0, deck.width_m, top, top + height))

    @classmethod
    def of_scene(cls, deck: Deck, rect: QRectF, scene: Scene) -> Self:
        above = 36 if scene.finding or scene.planted else 20
        below = _RULER + 6 + 28 * bool(scene.finding and scene.planted)
        return cls.within(deck, rect.adjusted(0, above, 0, -below))

    def __call__(self, along_m: float, across_m: float) -> Pixel:
        return self.x(along_m + self.deck.lean * across_m), self.y(across_m)

    def of(self, location: Location) -> Pixel:
        return self(location.along_m or 0, location.across_m or 0)

    def location_at(self, x: float, y: float) -> Location:
        across_m = self.y.value_at(y)
        return Location(self.x.value_at(x) - self.deck.lean * across_m, across_m)

    def patch(self, along_m: tuple[float, float], middle_m: float, width_m: float) -> list[Pixel]:
        left_m, right_m = middle_m - width_m / 2, middle_m + width_m / 2
        low_m, high_m = max(along_m[0], 0), min(along_m[1], self.deck.length_m)
        corners = ((low_m, left_m), (high_m, left_m), (high_m, right_m), (low_m, right_m))
        return [self(*corner) for corner in corners]

    @property
    def outline(self) -> list[Pixel]:
        return self.patch((0, self.deck.length_m), self.deck.width_m / 2, self.deck.width_m)

    @property
    def line_width_m(self) -> float:
        """Of a mark on one girder or strip."""
        share = 0.5 if self.deck.girder_offsets_m else 1
        return share * self.deck.width_m / len(self.deck.lines_m)

    def number_lines(self, canvas: Canvas) -> None:
        deck = self.deck
        step = 1 + int(11 * len(deck.lines_m) / max(self.y.pixels, 1))
        for number, line_m in list(enumerate(deck.lines_m, 1))[::step]:
            y = self.y(line_m)
            # Clear of a skewed end over the whole height of the letters.
            x = min(self(0, self.y.value_at(y + rise))[0] for rise in (-5, 5))
            name = f"{deck.line_word[0].upper()}{number}"
            canvas.text(x - 10, y, name, RIGHT, canvas.theme.muted, 11, True)


def draw_deck(canvas: Canvas, rect: QRectF, scene: Scene, deck: Deck) -> PlanView:
    view, theme = PlanView.of_scene(deck, rect, scene), canvas.theme
    canvas.polygon(view.outline, theme.wash(theme.muted, 0.1), theme.muted)
    for position_m in deck.diaphragm_positions_m:
        canvas.line([view(position_m, deck.lines_m[k]) for k in (0, -1)], theme.concrete, 2)
    for line_m in deck.lines_m:
        ends = [view(0, line_m), view(deck.length_m, line_m)]
        if deck.girder_offsets_m:
            canvas.line(ends, theme.concrete, min(6, view.y.pixels / len(deck.lines_m) / 3))
        else:
            canvas.line(ends, theme.line, 1, True)
    for support_m in deck.supports_m:
        canvas.line([view(support_m, 0), view(support_m, deck.width_m)], theme.muted, 3)
    view.number_lines(canvas)
    edge = Scale(0, deck.length_m, *(view(x, deck.width_m)[0] for x in (0, deck.length_m)))
    draw_ruler(canvas, edge, view.y.end + 7)
    above = _finding(canvas, view, scene.finding) if scene.finding else []
    planted = _planted(canvas, view, scene)
    _draw_truck(canvas, view, scene)
    _draw_sensors(canvas, view, scene)
    above, below = (above, planted) if scene.finding else (planted, [])
    between = between_abutment_names(rect, deck, [(x, words) for (x, _), words, _ in above])
    if between or not above:
        draw_abutment_names(canvas, rect, deck, view.y.start - 11, rect.width() * 0.24)
    _call_out(canvas, between or rect, view.y.start - 20, above)
    _call_out(canvas, rect, view.y.end + _RULER + 18, below)
    return view


def _call_out(canvas: Canvas, rect: QRectF, y: float, notes: list[_Note]) -> None:
    tips = {x: tip_y for (x, tip_y), _, _ in notes}
    draw_callouts(
        canvas, rect, y, [(at[0], words, colour) for at, words, colour in notes], tips.__getitem__
    )


def _finding(canvas: Canvas, view: PlanView, finding: Finding) -> list[_Note]:
    theme, deck, outline = canvas.theme, view.deck, view.outline
    middle = view(deck.length_m / 2, 0)
    if finding.verdict != "damaged":
        decided = finding.verdict == "intact"
        colour = theme.good if decided else theme.warning
        canvas.line([*outline, outline[0]], colour, 2.4, not decided)
        words = "No damage above the detection limit" if decided else _NO_VERDICT
        canvas.text(middle[0], middle[1] - 12, words, CENTRE, colour, 13, True)
        return []
    notes: list[_Note] = []
    if finding.even_loss_pct:
        canvas.line([*outline, outline[0]], theme.danger, 2.4)
        notes.append((middle, f"{finding.even_loss_pct:.0f}% throughout (new)", theme.danger))
    for loss in finding.cracks:
        offset_m, width_m = loss.offset_m or 0, loss.width_m or view.line_width_m
        patch = view.patch(extent_m(loss), offset_m, width_m)
        canvas.polygon(patch, theme.wash(theme.danger, 0.55), theme.danger)
        for interval in loss.location_90_m:
            (left, y), (right, _), *_ = view.patch(interval, offset_m, width_m)
            bracket = [(left, y - 1), (left, y - 5), (right, y - 5), (right, y - 1)]
            canvas.line(bracket, theme.danger, 1.6)
        where = f"{member_text(loss, canvas.units)}, {extent_text(loss, canvas.units)}"
        since = f" ({loss.since_baseline})" if loss.since_baseline else ""
        tip = view(loss.location_m, offset_m - width_m / 2)
        notes.append((tip, f"{loss.severity_pct:.0f}% in {where}{since}", theme.danger))
    for bearing in deck_evidence(finding).bearings:
        at = view(deck.supports_m[bearing.support - 1], bearing.offset_m)
        canvas.dot(*at, 7, theme.danger, theme.surface)
        notes.append((at, f"{bearing_state(bearing).capitalize()} bearing", theme.danger))
    return notes


def _planted(canvas: Canvas, view: PlanView, scene: Scene) -> list[_Note]:
    if scene.planted is None:
        return []
    from spanperch.kinds.deck.simulation import zone_text

    planted, deck = cast("DeckSimulation", scene.planted), view.deck
    colour, notes = canvas.theme.series_colour(3), []
    for zone in planted.zones:
        ends_m = zone.location_m - zone.length_m / 2, zone.location_m + zone.length_m / 2
        patch = view.patch(ends_m, deck.lines_m[zone.line - 1], view.line_width_m)
        if not scene.finding:
            canvas.polygon(patch, canvas.theme.wash(colour, 0.5))
        canvas.line([*patch, patch[0]], colour, 2, bool(scene.finding))
        tip = view(zone.location_m, deck.lines_m[zone.line - 1])
        notes.append((tip, f"Planted: {zone_text(deck, zone, canvas.units)}", colour))
    for bearing in planted.soft_bearings:
        at = view(deck.supports_m[bearing.support - 1], deck.lines_m[bearing.line - 1])
        canvas.dot(*at, 4 if scene.finding else 7, colour)
        notes.append((at, "Planted: a soft bearing", colour))
    return notes


def _draw_truck(canvas: Canvas, view: PlanView, scene: Scene) -> None:
    if scene.vehicle is None or scene.vehicle_m is None:
        return
    deck, vehicle = view.deck, scene.vehicle
    lane_m = deck.lanes_m[0] if scene.lane_m is None else scene.lane_m
    ahead = 1 if lane_m >= deck.width_m / 2 else -1
    front_m = scene.vehicle_m if ahead > 0 else deck.length_m - scene.vehicle_m
    rear_m = front_m - ahead * (max(vehicle.axle_offsets_m) + 1)
    (rear, _), (nose, _) = view(rear_m, lane_m), view(front_m + ahead, lane_m)
    top, bottom = (view.y(lane_m + side * vehicle.track_m * 0.6) for side in (-1, 1))
    bevel = ahead * min(8, abs(nose - rear) / 4)
    body = [(rear, top), (nose - bevel, top), (nose, (top + bottom) / 2), (nose - bevel, bottom)]
    canvas.polygon([*body, (rear, bottom)], canvas.theme.muted)


def _draw_sensors(canvas: Canvas, view: PlanView, scene: Scene) -> None:
    def placed(at: Location) -> bool:
        return at.along_m is not None and at.across_m is not None

    radius = 3.5 if len(scene.points) < 90 else 2
    for at in filter(placed, scene.points):
        draw_perch(canvas, *view.of(at), at in scene.measured, radius - bool(scene.finding))
    for index, (name, at) in enumerate(scene.sensors.items()):
        start = scene.came_from.get(name) or scene.bound_for.get(name)
        if start and placed(start) and placed(at):
            colour = canvas.theme.series_colour(series_of(name, index))
            canvas.line([view.of(start), view.of(at)], colour, 1.2, True)
    for index, (name, at) in enumerate(scene.bound_for.items()):
        if placed(at):
            draw_destination(canvas, *view.of(at), name, index)
    for index, (name, at) in enumerate(scene.sensors.items()):
        if placed(at):
            x, y = view.of(at)
            draw_drone(canvas, x, y - 10, name, index, 26)
            if name in scene.holding:
                colour = canvas.theme.series_colour(series_of(name, index))
                canvas.text(x + 14, y - 7, "holds", 0, colour, 11, True)
