"""The result as one image, for a machine with no display."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPainter

from spanperch.kinds.wording import wording_of
from spanperch.units import SI
from spanperch.views.application import application
from spanperch.views.diagram import finding_diagram, recorded_scene
from spanperch.views.drawing.canvas import RIGHT, Canvas
from spanperch.views.drawing.verdict import verdict_banner
from spanperch.views.pdf.document import wrapped
from spanperch.views.theme import LIGHT
from spanperch.wording import SIMULATED, bridge_name
from spanperch_core.files import creating
from spanperch_core.finding import Finding
from spanperch_core.recording import Recording

_WIDTH, _MARGIN, _LINE, _DIAGRAM = 1000, 24, 21, 400
_PIXELS_PER_UNIT = 1.5


def write_picture(recording: Recording, finding: Finding, path: Path, force: bool) -> None:
    application(for_files=True)
    inner = _WIDTH - 2 * _MARGIN
    lines = wrapped("\n".join(wording_of(finding, SI).explanation(recording.bridge)), inner, 14)
    top = 132 + _LINE * len(lines)
    size = QSize(_WIDTH, top + _DIAGRAM + _MARGIN) * _PIXELS_PER_UNIT
    image = QImage(size, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PIXELS_PER_UNIT)
    image.fill(LIGHT.surface)
    with QPainter(image) as painter:
        canvas = Canvas(painter, LIGHT, SI)
        canvas.text(_MARGIN, 32, bridge_name(recording), size=19, bold=True, room=inner - 170)
        if recording.simulated:
            canvas.text(_WIDTH - _MARGIN, 32, SIMULATED, RIGHT, LIGHT.warning, 14, True)
        verdict_banner(finding)(canvas, QRectF(_MARGIN, 56, inner, 52))
        for index, line in enumerate(lines):
            canvas.text(_MARGIN, 128 + _LINE * index, line, size=14)
        scene = replace(recorded_scene(recording), finding=finding)
        finding_diagram(scene)(canvas, QRectF(_MARGIN, top, inner, _DIAGRAM))
    # Qt does not say why a write to a file fails, and may not notice, so it writes to memory.
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    with creating(path, force) as scratch:
        scratch.write_bytes(buffer.data().data())
