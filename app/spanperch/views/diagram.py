"""The bridge diagram, whatever is known of the bridge, and the charts that line up under it."""

from functools import partial

from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import Canvas, Figure
from spanperch.views.drawing.scene import Scene
from spanperch.views.kinds.drawing import drawing_of
from spanperch_core.recording import Recording


def elevation(scene: Scene) -> Figure:
    return partial(drawing_of(scene.bridge).elevation, scene=scene)


def finding_diagram(scene: Scene) -> Figure:
    """The elevation, over the charts of its finding."""

    def draw(canvas: Canvas, rect: QRectF) -> None:
        height = min(100, rect.height() * 0.23)
        strip = QRectF(rect.left(), rect.bottom() - height, rect.width(), height)
        for chart in drawing_of(scene.bridge).strips(scene.finding) if scene.finding else ():
            chart(canvas, strip)
            strip.translate(0, -height)
        elevation(scene)(canvas, QRectF(rect.topLeft(), strip.bottomRight()))

    return draw


def recorded_scene(recording: Recording) -> Scene:
    """The bridge, with a mark wherever a sensor sat."""
    points = {c.location for one in recording.passes for c in one.channels}
    return Scene(recording.bridge, points, points)
