"""Acceleration, TLA and spectrum for every sensor of a feed, one lane each."""

import math
import time
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from spanperch.display.replay import ReplayFeed
from spanperch.display.traces import Envelope, LiveTraces
from spanperch.station.feed import Feed
from spanperch.views.drawing.canvas import font, text_width
from spanperch.views.piers import EncodedImagesView
from spanperch.views.quantities import current_units, measures
from spanperch.views.specialist import for_specialists, switch
from spanperch.views.theme import LIGHT, current_theme, series_of, themes
from spanperch.views.widgets import button, choice, column, label, panel, row
from spanperch.wording import compact_number, place_text
from spanperch_core.arrays import Floats
from spanperch_core.bridge import Bridge
from spanperch_core.location import Location
from spanperch_core.tla import DEFAULT_CUTOFF_HZ

_FRAME_MS = 16
_CROWDED_FRAME_MS = 26  # leaves the station its share of the interpreter
_FEW_LANES = 6
_LABEL_PX = 13
_PULL_EVERY_S = 0.09
_SPECTRUM_EVERY_S = 0.25
_SPECTRUM_DECADES = 4
_TLA_FORMS = {
    f"TLA below {DEFAULT_CUTOFF_HZ:g} Hz": DEFAULT_CUTOFF_HZ,
    "TLA below 50 Hz": 50.0,
    "TLA below 500 Hz": 500.0,
    "TLA, exact": None,
}


def _in_seconds(values: Sequence[float], scale: float, spacing: float) -> list[str]:
    return [f"{round(value, 6):.10g} s" for value in values]


class _Curve(pg.PlotCurveItem):  # type: ignore[misc]
    """It is told its extent. pyqtgraph would search all the points for it in every frame."""

    extent = QRectF()

    def boundingRect(self) -> QRectF:
        return self.extent


class _Lanes(pg.PlotWidget):  # type: ignore[misc]
    """Lanes of one colour share a curve: pyqtgraph's cost is mostly per item."""

    def __init__(self, name: str) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setMouseEnabled(x=False, y=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(110)
        self.hideButtons()
        self.disableAutoRange()
        self.getAxis("left").setStyle(tickLength=0, tickFont=font(11), hideOverlappingLabels=False)
        self.getAxis("bottom").setStyle(tickFont=font(11), tickLength=4, maxTickLevel=0)
        self.curves = [_Curve(connect="finite") for _ in LIGHT.series]
        for curve in self.curves:
            self.addItem(curve, ignoreBounds=True)

    def restyle(self) -> None:
        theme = current_theme()
        self.setBackground(theme.surface)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(theme.line)
            self.getAxis(side).setTextPen(theme.muted)
        for index, curve in enumerate(self.curves):
            # Qt draws wider pens fifteen times slower.
            curve.setPen(pg.mkPen(theme.series_colour(index), width=1))

    def name_lanes(self, names: Sequence[str]) -> None:
        axis = self.getAxis("left")
        every = math.ceil(_LABEL_PX * len(names) / max(self.height() - 24, 1)) or 1
        axis.setTicks([[(-index, name) for index, name in enumerate(names)][::every]])
        axis.setWidth(max(map(text_width, names), default=0) + 6)
        self.setYRange(0.5 - max(len(names), 1), 0.5, padding=0)

    def draw(self, sensors: Sequence[str], lanes: Sequence[tuple[Floats, Floats]]) -> None:
        """Each lane's heights run from -1 to 1."""
        # With room to either side, since live curves are moved along between draws.
        left, right = self.viewRange()[0]
        extent = QRectF(2 * left - right, -len(lanes), 3 * (right - left), len(lanes) + 1)
        for series, curve in enumerate(self.curves):
            xs: list[Floats] = [np.empty(0)]
            ys = list(xs)
            for index in (k for k, name in enumerate(sensors) if series_of(name, k) == series):
                xs += [lanes[index][0], np.zeros(1)]
                ys += [0.48 * lanes[index][1] - index, np.full(1, np.nan)]
            curve.setX(0)
            if len(xs) > 1 or curve.xData.size:
                curve.setData(np.concatenate(xs), np.concatenate(ys))
                curve.extent = extent


class LivePlots(QFrame):
    """Pulls its feed once a frame while it is on screen, and then emits `ticked`."""

    ticked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.traces: LiveTraces | None = None
        self.bridge: Bridge | None = None
        # Where sensors really were, if the inspector has corrected what the feed says.
        self.places: dict[str, Location] = {}
        self.tla_form = choice(_TLA_FORMS, self._change_tla_form)
        self.acceleration, self.tla = _Lanes("Acceleration"), _Lanes("TLA")
        self.spectrum = _Lanes("Spectrum")
        self._scales = {self.acceleration: label(role="small"), self.tla: label(role="small")}
        self._named: object = None
        self._pull_due_s = self._zero_s = 0.0
        self._spectrum_due_s, self._spectrum_stale = 0.0, False
        self.images = EncodedImagesView(lambda: self.traces)
        self.images.hide()
        self.images_button = for_specialists(button("Images", self._swap_images))
        self.images_button.setCheckable(True)
        switch.changed.connect(self._put_images_away)
        self.images_button.setToolTip("Show one sensor as the images that the pier network reads")
        self.title, scales = label("Acceleration", "heading"), self._scales
        headed = (
            (self.acceleration, self.title, scales[self.acceleration]),
            (self.tla, self.tla_form, scales[self.tla]),
            (self.spectrum, label("Spectrum", "heading"), label("Hz", "small")),
        )
        panels = []
        for plot, title, scale in headed:
            heading = row(title, scale, None, *([self.images_button] * (plot is self.acceleration)))
            heading.addStrut(36)
            panels.append(panel(column(heading, (plot, 1), spacing=4)))
            # So that the widths keep their shares, whatever the headings say.
            panels[-1].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._hidden_by_images = panels[1:]
        shares = (*zip(panels, (10, 8, 5), strict=True), (self.images, 15))
        self.setLayout(row(*shares, margin=8))
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.tick)
        themes.changed.connect(self._restyle)
        measures.changed.connect(self._redraw)
        self._restyle()
        for plot in (self.acceleration, self.tla):
            plot.getAxis("bottom").tickStrings = _in_seconds

    def watch(self, feed: Feed | None, window_s: float = 5.0) -> None:
        self.traces = LiveTraces(feed, window_s) if feed else None
        self._change_tla_form()

    def tick(self) -> None:
        if traces := self.traces:
            is_live, now = not isinstance(traces.feed, ReplayFeed), time.monotonic()
            if is_due := not is_live or now >= self._pull_due_s:
                self._pull_due_s = now + _PULL_EVERY_S
            is_new = is_due and traces.pull()
            traces.glide()
            if is_new:
                self._redraw()
            if self._spectrum_stale and now >= self._spectrum_due_s:
                self._draw_spectra(traces)
            if is_live:
                # Between pulls the curves are only moved, which costs far less than making them.
                for curve in (*self.acceleration.curves, *self.tla.curves):
                    curve.setX(self._zero_s - traces.now_s)
        self.ticked.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _put_images_away(self) -> None:
        if self.images_button.isChecked():
            self.images_button.click()

    def _swap_images(self) -> None:
        self.images.setVisible(self.images_button.isChecked())
        for part in self._hidden_by_images:
            part.setVisible(not self.images_button.isChecked())
        self._redraw()

    def _change_tla_form(self) -> None:
        if self.traces:
            self.traces.set_cutoff(self.tla_form.currentData())
        self._redraw()

    def _restyle(self) -> None:
        for plot in (self.acceleration, self.tla, self.spectrum):
            plot.restyle()

    def _redraw(self) -> None:
        if not (traces := self.traces):
            for plot in (self.acceleration, self.tla, self.spectrum):
                plot.draw((), ())
                plot.name_lanes(())
            self._named = None
            return
        shown = [traces.by_sensor.get(sensor) for sensor in traces.sensors]
        joiner = "\n" if len(shown) <= _FEW_LANES else " · "
        names = []
        for sensor, trace in zip(traces.sensors, shown, strict=True):
            place = self.places.get(sensor, trace.location if trace else Location())
            name = sensor if len(sensor) <= 18 else f"{sensor[:8]}…{sensor[-9:]}"
            name = f"Drone {name}" if name.isdecimal() and len(shown) <= _FEW_LANES else name
            where = place_text(place, current_units(), self.bridge)
            names.append(name + joiner + where if place else name)
        if (names, self.height()) != self._named:
            self._named = (names, self.height())
            self._timer.setInterval(_FRAME_MS if len(names) <= _FEW_LANES else _CROWDED_FRAME_MS)
            self.acceleration.name_lanes(names)
            self.tla.name_lanes([""] * len(names))
            self.spectrum.name_lanes([""] * len(names))
        # Live, the axis stands still and counts back from now. A replay shows the pass's own time.
        zero_s, right_s = traces.now_s, 0.0
        if isinstance(traces.feed, ReplayFeed):
            zero_s, right_s = 0.0, max(traces.feed.time_s, traces.window_s)
        self._zero_s = zero_s
        span_s = (right_s - traces.window_s, right_s)
        self._draw_envelopes(
            self.acceleration,
            [t.acceleration if t else None for t in shown],
            zero_s,
            span_s,
            "m/s²",
        )
        if self.tla.isVisibleTo(self):
            self._draw_envelopes(
                self.tla, [t.tla if t else None for t in shown], zero_s, span_s, "m/s⁴"
            )
        self._spectrum_stale = self.spectrum.isVisibleTo(self)

    def _draw_envelopes(
        self,
        plot: _Lanes,
        envelopes: list[Envelope | None],
        zero_s: float,
        span_s: tuple[float, float],
        symbol: str,
    ) -> None:
        """All lanes share one scale, so that a quiet or a rattling sensor stands out."""
        empty = np.empty(0)
        lanes = [(e.times_s() - zero_s, e.values) if e else (empty, empty) for e in envelopes]
        every = np.concatenate([[1e-6], *(values for _, values in lanes)])
        peak = np.fmax.reduce(np.abs(every))
        decade = 10.0 ** math.floor(math.log10(peak))
        reach = decade * next(k for k in (1, 1.5, 2, 3, 5, 7, 10, 15) if k * decade >= peak)
        self._scales[plot].setText(f"±{compact_number(reach)} {symbol}")
        if tuple(plot.viewRange()[0]) != span_s:
            plot.setXRange(*span_s, padding=0)
        sensors = self.traces.sensors if self.traces else ()
        plot.draw(sensors, [(times_s, values / reach) for times_s, values in lanes])

    def _draw_spectra(self, traces: LiveTraces) -> None:
        pause_s = _SPECTRUM_EVERY_S * (1 + len(traces.sensors) // 16)
        self._spectrum_due_s, self._spectrum_stale = time.monotonic() + pause_s, False
        rate_hz = max((trace.rate_hz for trace in traces.by_sensor.values()), default=5000.0)
        high_hz = min(rate_hz / 2, 1000.0)
        low_hz = min(max(2 / traces.window_s, 0.5), high_hz / 10)
        spectra = [
            trace.spectrum(low_hz, high_hz) if trace else (np.empty(0), np.empty(0))
            for trace in map(traces.by_sensor.get, traces.sensors)
        ]
        peak = max((amplitude.max(initial=0) for _, amplitude in spectra), default=0) or 1.0
        floor = 10.0**-_SPECTRUM_DECADES
        self.spectrum.setXRange(math.log10(low_hz), math.log10(high_hz), padding=0)
        self.spectrum.draw(
            traces.sensors,
            [
                (np.log10(hz), 1 + 2 * np.log10(amplitude / peak + floor) / _SPECTRUM_DECADES)
                for hz, amplitude in spectra
            ],
        )
        ticks = [(math.log10(hz), f"{hz:g}") for hz in (0.1, 1, 3, 10, 30, 100, 300)]
        self.spectrum.getAxis("bottom").setTicks([ticks])
