"""The bridge diagram, whatever is known of the bridge, and the charts that line up under it."""

from dataclasses import replace

from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, Canvas, Figure, draw_ruler, span_scale
from spanperch.views.drawing.charts import draw_along_span
from spanperch.views.drawing.frame import draw_frame
from spanperch.views.drawing.girder import draw_girder, draw_sensors
from spanperch.views.drawing.scene import Scene
from spanperch_core.bridge import Frame, Girder
from spanperch_core.finding import AlongSpan
from spanperch_core.recording import Recording

_MOST_UNPLACED = 32


def elevation(scene: Scene) -> Figure:
    def draw(canvas: Canvas, rect: QRectF) -> None:
        if isinstance(scene.bridge, Girder):
            draw_girder(canvas, rect, scene, scene.bridge)
        elif isinstance(scene.bridge, Frame):
            draw_frame(canvas, rect, scene, scene.bridge)
        else:
            _draw_undescribed(canvas, rect, scene)

    return draw


def finding_diagram(scene: Scene) -> Figure:
    """The elevation, over the probability of a crack and the detection limit along the span."""

    def draw(canvas: Canvas, rect: QRectF) -> None:
        finding, girder, theme = scene.finding, scene.bridge, canvas.theme
        # Without a verdict, the curves would claim more than the analysis does.
        if not (isinstance(girder, Girder) and finding and finding.verdict != "inconclusive"):
            return elevation(scene)(canvas, rect)
        chance, limit = finding.crack_probability, finding.detection_limit_pct
        height = min(100, rect.height() * 0.23)
        strip = QRectF(rect.left(), rect.bottom() - height, rect.width(), height)
        if limit:
            loss = "further loss" if finding.damage else "stiffness loss"
            title = f"Detection limit: the smallest {loss} found 9 times in 10"
            if new := _where_lower(finding.new_damage_limit_pct, limit):
                title += " (dashed: if new)"
            draw_along_span(canvas, strip, girder.span_m, title, limit, 1, theme.accent, new)
            strip.translate(0, -height)
        if chance:
            title = "Probability of a crack in each short stretch"
            draw_along_span(canvas, strip, girder.span_m, title, chance, 100, theme.danger)
            strip.translate(0, -height)
        elevation(scene)(canvas, QRectF(rect.topLeft(), strip.bottomRight()))

    return draw


def recorded_scene(recording: Recording) -> Scene:
    """The bridge, with a mark wherever a sensor sat."""
    points = {c.point or c.position_m for one in recording.passes for c in one.channels}
    return Scene(recording.bridge, points, points)


def _where_lower(new: AlongSpan | None, limit: AlongSpan) -> AlongSpan | None:
    """New damage is also found wherever any damage would be. None if the baseline adds nothing."""
    if new is None or new.positions_m != limit.positions_m:
        return new
    values = tuple(map(min, new.values, limit.values, strict=True))
    return None if values == limit.values else AlongSpan(new.positions_m, values)


def _draw_undescribed(canvas: Canvas, rect: QRectF, scene: Scene) -> None:
    theme = canvas.theme
    known = [x for x in (*scene.points, *scene.sensors.values()) if isinstance(x, int | float)]
    middle = rect.center().y() - 14
    if known:
        margin_m = 0.1 * (max(known) - min(known)) or 1.0
        along = span_scale(rect, min(known) - margin_m, max(known) + margin_m)
        draw_ruler(canvas, along, middle + 52)
        words = "The bridge is not described in this recording"
    else:
        names = list(scene.sensors)[:_MOST_UNPLACED]
        along = span_scale(rect, -0.5, max(len(names), 1) - 0.5)
        scene = replace(scene, sensors={name: float(k) for k, name in enumerate(names)})
        words = "The bridge and the sensors' positions are not described in this recording"
    deck = QRectF(along.start, middle - 10, along.pixels, 20)
    canvas.box(deck, None, theme.muted, dashed=True)
    canvas.text(rect.center().x(), middle - 26, words, CENTRE, theme.muted, room=rect.width())
    draw_sensors(canvas, along, deck.bottom(), scene)
