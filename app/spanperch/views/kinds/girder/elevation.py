"""The elevation of a girder, with its perches, the vehicle and any cracks."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QRectF

from spanperch.kinds.wording import extent_text
from spanperch.views.drawing.canvas import CENTRE, Canvas, Scale, draw_ruler, span_scale
from spanperch.views.drawing.scene import (
    Scene,
    draw_abutment_names,
    draw_callouts,
    draw_sensors,
    draw_vehicle,
)
from spanperch_core.crack import Crack
from spanperch_core.finding import Finding
from spanperch_core.girder import Girder

if TYPE_CHECKING:
    from spanperch.kinds.girder.simulation import GirderSimulation

_NO_VERDICT = "No verdict: the girder may or may not be damaged"

_EVEN_ENOUGH = 0.25  # a mirror position less likely than this is drawn grey


def draw_girder(canvas: Canvas, rect: QRectF, scene: Scene, girder: Girder) -> None:
    along = span_scale(rect, 0, girder.span_m)
    above = 50 if scene.finding or _planted(scene) else 34
    below = (50 if scene.sensors else 24) + 20 * bool(scene.came_from or scene.holding)
    below += 22 * bool(_planted(scene) and scene.finding)
    spare = rect.height() - above - below - 24
    depth = max(14, min(girder.depth_m / girder.span_m * along.pixels, spare, 70))
    top = rect.top() + above + max(0, spare - depth) / 2
    deck = QRectF(along.start - 8, top, along.pixels + 16, depth)
    _draw_abutments(canvas, rect, along, deck, below)
    canvas.box(deck, canvas.theme.concrete, canvas.theme.muted)
    names_y = top - 12 if scene.vehicle is None else max(top - 40, rect.top() + 6)
    draw_abutment_names(canvas, rect, girder, names_y, rect.width() * 0.24)
    draw_ruler(canvas, along, deck.bottom() + below)
    if scene.finding:
        _draw_finding(canvas, rect, along, deck, scene.finding)
    _draw_planted(canvas, rect, along, deck, scene, deck.bottom() + below - 16)
    draw_sensors(canvas, along, deck.bottom(), scene)
    draw_vehicle(canvas, scene, along, top)


def _planted(scene: Scene) -> tuple[Crack, ...]:
    return cast("GirderSimulation", scene.planted).cracks if scene.planted else ()


def _draw_abutments(canvas: Canvas, rect: QRectF, along: Scale, deck: QRectF, below: float) -> None:
    theme = canvas.theme
    seat, ground = deck.bottom() + 11, deck.bottom() + below
    for x, edge, inward in ((along.start, rect.left() + 6, 1), (along.end, rect.right() - 6, -1)):
        wall, face = x - inward * 12, x + inward * 14
        corners = [(edge, deck.top()), (wall, deck.top()), (wall, seat), (face, seat)]
        canvas.polygon([*corners, (face, ground), (edge, ground)], theme.grid)
        canvas.line([*corners, (face, ground)], theme.muted)
    pin = [(along.start, deck.bottom()), (along.start - 7, seat), (along.start + 7, seat)]
    canvas.polygon(pin, theme.muted)
    canvas.dot(along.end, deck.bottom() + 5.5, 5.5, theme.muted)


def _draw_finding(
    canvas: Canvas, rect: QRectF, along: Scale, deck: QRectF, finding: Finding
) -> None:
    theme, length = canvas.theme, canvas.units.length
    label_y = deck.top() - 35
    if finding.verdict != "damaged":
        decided = finding.verdict == "intact"
        colour = theme.good if decided else theme.warning
        if not decided:
            canvas.hatch(deck, colour, 12)
        canvas.box(deck, None, colour, width=2, dashed=not decided)
        words = "No crack above the detection limit" if decided else _NO_VERDICT
        canvas.text(deck.center().x(), label_y + 4, words, CENTRE, colour, 13, True)
        return
    notes = []
    if finding.even_loss_pct:
        canvas.box(deck, theme.wash(theme.danger, 0.2), theme.danger, width=2)
        words = f"{finding.even_loss_pct:.0f}% along the whole span (new)"
        notes.append((deck.center().x(), words, theme.danger))
    for crack in finding.cracks:
        for low_m, high_m in crack.location_90_m:
            left, right, y = along(low_m), along(high_m), deck.top() - 9
            band = QRectF(left, deck.top() + 0.5, max(right - left, 2), deck.height() - 1)
            canvas.box(band, theme.wash(theme.danger, 0.3))
            canvas.line([(left, y + 5), (left, y), (right, y), (right, y + 5)], theme.danger, 1.6)
        x = along(crack.location_m)
        if crack.length_m:
            _draw_zone(canvas, along, deck, crack.location_m, crack.length_m, theme.danger)
        else:
            _draw_crack(canvas, x, deck, crack.severity_pct, theme.danger)
        words = f"{crack.severity_pct:.0f}% at {extent_text(crack, canvas.units)}"
        since = f" ({crack.since_baseline})" if crack.since_baseline else ""
        notes.append((x, words + since, theme.danger))
        if crack.mirror_m is not None:
            chance, x = crack.mirror_probability, along(crack.mirror_m)
            colour = theme.muted if chance and chance < _EVEN_ENOUGH else theme.danger
            _draw_crack(canvas, x, deck, crack.severity_pct, colour, True)
            odds = f" ({chance:.0%} likely)" if chance else ""
            notes.append((x, f"or at {length.text(crack.mirror_m)}{odds}", colour))
    draw_callouts(canvas, rect, label_y, notes, deck.top() - 9)


def _draw_planted(
    canvas: Canvas, rect: QRectF, along: Scale, deck: QRectF, scene: Scene, label_y: float
) -> None:
    colour = canvas.theme.series_colour(3)
    notes = []
    for crack in _planted(scene):
        x = along(crack.location_m)
        words = f"Planted: {crack.severity_pct:g}% at {canvas.units.length.text(crack.location_m)}"
        notes.append((x, words, colour))
        if crack.length_m and not scene.finding:
            _draw_zone(canvas, along, deck, crack.location_m, crack.length_m, colour)
        elif not scene.finding:
            _draw_crack(canvas, x, deck, crack.severity_pct, colour)
    if scene.finding:
        draw_callouts(canvas, rect, label_y, notes, deck.bottom())
    else:
        draw_callouts(canvas, rect, deck.top() - 35, notes, deck.top())


def _draw_zone(
    canvas: Canvas, along: Scale, deck: QRectF, middle_m: float, length_m: float, colour: str
) -> None:
    left, right = (along(middle_m + side * length_m / 2) for side in (-1, 1))
    zone = QRectF(left, deck.top(), right - left, deck.height()).intersected(deck)
    canvas.hatch(zone, colour, 7)
    canvas.box(zone, None, colour, width=2)


def _draw_crack(
    canvas: Canvas, x: float, deck: QRectF, severity_pct: float, colour: str, faint: bool = False
) -> None:
    """A symbol that grows with the severity. It is not the crack's measured depth."""
    height = deck.height() * (0.5 + 0.5 * severity_pct / 100)
    sways = (0, -3, 3, -2.5, 2, 0)
    points = [(x + sway, deck.bottom() - height * k / 5) for k, sway in enumerate(sways)]
    canvas.line(points, colour, 1.6 if faint else 2.4 + severity_pct / 40, dashed=faint)
