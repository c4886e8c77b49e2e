"""One sensor's last seconds as the pier paper's images, in replay or live."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QFrame

from spanperch.display.traces import LiveTraces
from spanperch.station.feed import Chunk
from spanperch.views.background import explain
from spanperch.views.drawing.canvas import CENTRE, Canvas
from spanperch.views.figure_view import FigureView
from spanperch.views.quantities import current_units
from spanperch.views.widgets import choice, column, label, row
from spanperch.wording import place_text
from spanperch_core.arrays import Floats

_REFRESH_MS = 200
_LONGEST_S = 10.0
_CAPTION_PX, _GAP_PX = 20, 10
_WAITING = "Waiting for samples"


class EncodedImagesView(QFrame):
    """The GASF, GADF, MTF, recurrence plot and their fusion, for a sensor chosen in the view.

    Mount it beside a `LivePlots`, whose samples it borrows, and add it to a layout:

        self.images = EncodedImagesView(lambda: self.plots.traces)

    Nothing else needs calling. It follows the plots through play, seeks and new feeds. It works
    only while on screen, and encodes off the window's thread, so torch loads late.
    """

    def __init__(self, traces: Callable[[], LiveTraces | None]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._traces = traces
        self.images: dict[str, Floats] = {}
        self._encoded: object = None
        self._job: Future[dict[str, Floats]] | None = None
        self._job_note = ""
        self.sensor = choice({}, self.refresh)
        self.sensor.setAccessibleName("Sensor to encode")
        self.sensor.setSizeAdjustPolicy(self.sensor.SizeAdjustPolicy.AdjustToContents)
        self.note = label(_WAITING, "small", wrap=True)
        self._figure = FigureView("Encoded images", 130)
        heading = row(label("Encoded images", "heading"), self.sensor, (self.note, 1))
        self.setLayout(column(heading, (self._figure, 1), margin=10))
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def refresh(self) -> None:
        if self._job:
            if not self._job.done():
                return
            error = self._job.exception()
            images = {} if error else self._job.result()
            self._show(images, explain(error) if error else self._job_note if images else _WAITING)
            self._job = None
        traces = self._traces()
        self._list_sensors(traces)
        trace = traces.by_sensor.get(self.sensor.currentData()) if traces else None
        if (latest := trace and (trace, trace.end_s)) == self._encoded:
            return
        self._encoded = latest
        if trace is None:
            self._show({}, _WAITING)
            return
        history = trace.history()
        seconds = min(history.end_s - history.start_s, _LONGEST_S)
        self._job_note = f"{self.sensor.currentText()}: the last {seconds:.1f} s, below 50 Hz"
        worker = ThreadPoolExecutor(1, "spanperch-images")
        self._job = worker.submit(_encode, history)
        worker.shutdown(wait=False)

    def _list_sensors(self, traces: LiveTraces | None) -> None:
        names = {}
        for sensor in traces.sensors if traces else ():
            trace = traces.by_sensor.get(sensor) if traces else None
            place = trace.location if trace else None
            at = "" if not place else f" at {place_text(place, current_units())}"
            names[sensor] = (f"Drone {sensor}" if sensor.isdecimal() else sensor[:30]) + at
        if list(names.values()) == [self.sensor.itemText(k) for k in range(self.sensor.count())]:
            return
        chosen = self.sensor.currentData()
        with QSignalBlocker(self.sensor):
            self.sensor.clear()
            for sensor, name in names.items():
                self.sensor.addItem(name, sensor)
            self.sensor.setCurrentIndex(max(self.sensor.findData(chosen), 0))

    def _show(self, images: dict[str, Floats], note: str) -> None:
        self.images = images
        self.note.setText(note)
        self._figure.show_figure(partial(_draw, {name: _coloured(v) for name, v in images.items()}))


def _encode(history: Chunk) -> dict[str, Floats]:
    from spanperch_models.frame.pictures import encoded_images

    recent = history.acceleration_m_s2[-max(round(_LONGEST_S * history.rate_hz), 1) :]
    return encoded_images(recent, history.rate_hz)


def _coloured(values: Floats) -> QImage:
    colours = pg.colormap.get("viridis").getLookupTable(nPts=256, alpha=False)
    pixels = np.ascontiguousarray(colours[np.rint(255 * values).astype(int)])
    size = len(values)
    return QImage(pixels.data, size, size, 3 * size, QImage.Format.Format_RGB888).copy()


def _draw(images: dict[str, QImage], canvas: Canvas, rect: QRectF) -> None:
    def side_with(columns: int) -> float:
        rows = math.ceil(len(images) / columns)
        return min(rect.width() / columns - _GAP_PX, rect.height() / rows - _CAPTION_PX)

    if not images:
        return
    columns = max(range(1, len(images) + 1), key=side_with)
    side, pitch = side_with(columns), rect.width() / columns
    canvas.painter.setRenderHint(canvas.painter.RenderHint.SmoothPixmapTransform)
    for index, (name, image) in enumerate(images.items()):
        middle = rect.left() + (index % columns + 0.5) * pitch
        top = rect.top() + index // columns * (side + _CAPTION_PX)
        canvas.painter.drawImage(QRectF(middle - side / 2, top, side, side), image)
        canvas.text(middle, top + side + _CAPTION_PX / 2, name, CENTRE, room=pitch)
