"""Singular values above a stabilisation diagram, on one logarithmic frequency axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from spanperch.views.drawing.canvas import font, round_ticks
from spanperch.views.theme import current_theme, themes
from spanperch_models.modal.picture import DiagramPole, PassPicture

_RANGE_DB = 70
_PICK_PIXELS = 14


class _HertzAxis(pg.AxisItem):  # type: ignore[misc]
    """Positions are the logarithms of frequencies."""

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        low, high = max(low, -6), min(high, 9)
        if high - low < 0.7:
            ticks_hz = round_ticks(10**low, 10**high, pixels / 80)
        else:
            decades = range(int(np.floor(low)), int(high) + 1)
            ticks_hz = [step * 10.0**decade for decade in decades for step in (1, 2, 5)]
        return [(1.0, [np.log10(hz) for hz in ticks_hz if hz > 0 and low <= np.log10(hz) <= high])]

    def tickStrings(self, values: Sequence[float], *_: float) -> list[str]:
        return [f"{10**value:.5g}" for value in values]


class SpectrumPlots(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """The wheel zooms, dragging pans, and a click on a pole emits `picked` with it."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Singular values and stabilisation diagram")
        self.setMinimumHeight(260)
        self.picture: PassPicture | None = None
        self._marks: tuple[Sequence[float], Sequence[float], float | None] = ((), (), None)
        self._lines: list[tuple[Any, Any]] = []
        self.values, self.diagram = (
            self.addPlot(row, 0, axisItems={"bottom": _HertzAxis("bottom")}, enableMenu=False)
            for row in (0, 1)
        )
        self.diagram.setXLink(self.values)
        for plot in (self.values, self.diagram):
            plot.setMouseEnabled(x=True, y=False)
            plot.hideButtons()
            plot.disableAutoRange()
            plot.getAxis("left").setWidth(54)
            for side in ("left", "bottom"):  # or each change of range lays the label out again
                plot.getAxis(side).enableAutoSIPrefix(False)
        self.scene().sigMouseClicked.connect(self._clicked)
        themes.changed.connect(self._draw)
        self._draw()

    def show_picture(self, picture: PassPicture | None) -> None:
        picture = picture if picture and len(picture.frequencies_hz) else None
        if picture is not self.picture:
            self.picture = picture
            self._draw()
            self.show_all()

    def show_all(self) -> None:
        if self.picture:
            low, high = np.log10(self.picture.frequencies_hz[[0, -1]])
            for plot in (self.values, self.diagram):
                plot.setLimits(xMin=low - 0.02, xMax=high + 0.02, minXRange=0.005)
            self.values.setXRange(low, high, padding=0.01)

    def mark(
        self, modes_hz: Sequence[float], harmonics_hz: Sequence[float], chosen_hz: float | None
    ) -> None:
        self._marks = modes_hz, harmonics_hz, chosen_hz
        theme = current_theme()
        for plot, line in self._lines:
            plot.removeItem(line)
        pens = [(hz, pg.mkPen(theme.wash(theme.accent, 0.35))) for hz in modes_hz]
        pens += [(hz, pg.mkPen(theme.warning, style=Qt.PenStyle.DashLine)) for hz in harmonics_hz]
        pens += [(chosen_hz, pg.mkPen(theme.danger, width=2))] if chosen_hz else []
        self._lines = [
            (plot, pg.InfiniteLine(np.log10(hz), pen=pen))
            for plot in (self.values, self.diagram)
            for hz, pen in pens
            if self.picture
        ]
        for plot, line in self._lines:
            line.setZValue(-1)
            plot.addItem(line, ignoreBounds=True)

    def _draw(self) -> None:
        theme = current_theme()
        self.setBackground(theme.surface)
        self._lines = []
        for plot, name in ((self.values, "Singular values, dB"), (self.diagram, "Model order")):
            plot.clear()
            plot.setLabel("left", name, color=theme.muted)
            for side in ("left", "bottom"):
                axis = plot.getAxis(side)
                axis.setPen(theme.line)
                axis.setTextPen(theme.muted)
                axis.setStyle(
                    tickFont=font(11), tickLength=4, maxTickLevel=1, showValues=bool(self.picture)
                )
        self.diagram.setLabel("bottom", "Frequency, Hz", color=theme.muted)
        if picture := self.picture:
            levels_db = 10 * np.log10(picture.singular_values + 1e-30)
            for rank, level_db in reversed(list(enumerate(levels_db))):
                colour = theme.text if rank == 0 else theme.wash(theme.muted, 0.6 / rank)
                self.values.plot(np.log10(picture.frequencies_hz), level_db, pen=pg.mkPen(colour))
            top_db = levels_db.max()
            self.values.setYRange(max(np.quantile(levels_db, 0.01), top_db - _RANGE_DB), top_db)
            for stable in (False, True):
                poles = [pole for pole in picture.poles if pole.stable == stable]
                dots = pg.ScatterPlotItem(
                    np.log10([pole.frequency_hz for pole in poles]),
                    [pole.order for pole in poles],
                    size=6 if stable else 3,
                    pen=None,
                    brush=theme.accent if stable else theme.wash(theme.muted, 0.6),
                )
                self.diagram.addItem(dots)
            self.diagram.setYRange(0, max((pole.order for pole in picture.poles), default=0) + 1, 0)
        self.mark(*self._marks)

    def _clicked(self, event: Any) -> None:
        box = self.diagram.getViewBox()
        if not self.picture or not box.sceneBoundingRect().contains(event.scenePos()):
            return
        at = box.mapSceneToView(event.scenePos())
        across, up = box.viewPixelSize()

        def pixels(pole: DiagramPole) -> float:
            return float(
                np.hypot(
                    (np.log10(pole.frequency_hz) - at.x()) / across, (pole.order - at.y()) / up
                )
            )

        nearest = min(self.picture.poles, key=pixels, default=None)
        if nearest and pixels(nearest) < _PICK_PIXELS:
            self.picked.emit(nearest)
