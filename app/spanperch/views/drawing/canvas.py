"""A painter with a theme, and the few strokes that every figure is made of."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import starmap

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainter, QPen, QPolygonF

from spanperch.units import Units
from spanperch.views.theme import Theme

type Pixel = tuple[float, float]
type Figure = Callable[["Canvas", QRectF], None]
# Where a text's anchor lies across its width.
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


def font(size: int, bold: bool = False) -> QFont:
    chosen = QFont()
    chosen.setPixelSize(size)
    chosen.setBold(bold)
    # Unhinted widths are the same on paper as on screen.
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A PDF with "fi" as one glyph cannot be searched for "finding".
    chosen.setFeature(QFont.Tag("liga"), 0)
    return chosen


def text_width(text: str, size: int = 12, bold: bool = False) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text)


def round_ticks(low: float, high: float, most: float) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, about `most` of them at most."""
    if not high > low:
        return [low]
    wanted = (high - low) / max(most, 1)
    decade = 10 ** math.floor(math.log10(wanted))
    step = next(k * decade for k in (1, 2, 5, 10) if k * decade >= wanted * (1 - 1e-9))
    first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
    return [round(k * step, 12) for k in range(first, last + 1)]


class Canvas:
    def __init__(self, painter: QPainter, theme: Theme, units: Units) -> None:
        self.painter, self.theme, self.units = painter, theme, units
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def line(
        self, points: Iterable[Pixel], colour: str, width: float = 1, dashed: bool = False
    ) -> None:
        self._use(None, colour, width, dashed)
        self.painter.drawPolyline(QPolygonF(list(starmap(QPointF, points))))

    def polygon(self, points: Iterable[Pixel], fill: str | None, edge: str | None = None) -> None:
        self._use(fill, edge)
        self.painter.drawPolygon(QPolygonF(list(starmap(QPointF, points))))

    def box(
        self,
        rect: QRectF,
        fill: str | None,
        edge: str | None = None,
        radius: float = 0,
        width: float = 1,
        dashed: bool = False,
    ) -> None:
        self._use(fill, edge, width, dashed)
        self.painter.drawRoundedRect(rect, radius, radius)

    def hatch(self, rect: QRectF, colour: str, pitch: float = 9, mirrored: bool = False) -> None:
        """Real lines: Qt's pattern brushes turn into bitmaps in a PDF."""
        self.painter.save()
        self.painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        ends = (rect.top(), rect.bottom()) if mirrored else (rect.bottom(), rect.top())
        for step in range(math.ceil((rect.width() + rect.height()) / pitch)):
            x = rect.left() - rect.height() + step * pitch
            self.line([(x, ends[0]), (x + rect.height(), ends[1])], colour)
        self.painter.restore()

    def dot(self, x: float, y: float, radius: float, fill: str, edge: str | None = None) -> None:
        self._use(fill, edge, 1.4)
        self.painter.drawEllipse(QPointF(x, y), radius, radius)

    def arrow(self, start: Pixel, tip: Pixel, colour: str) -> None:
        """Horizontal."""
        back = tip[0] - math.copysign(8, tip[0] - start[0])
        self.line([start, (back, tip[1])], colour, 1.6)
        self.polygon([tip, (back, tip[1] - 4), (back, tip[1] + 4)], colour)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: float = LEFT,
        colour: str | None = None,
        size: int = 12,
        bold: bool = False,
        room: float = 1e5,
    ) -> float:
        """One line, centred on `y` and shortened to `room`. Gives its width."""
        metrics = QFontMetricsF(font(size, bold))
        text = metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, room)
        width = metrics.horizontalAdvance(text)
        self.painter.setFont(font(size, bold))
        self.painter.setPen(QColor(colour or self.theme.text))
        self.painter.drawText(QPointF(x - anchor * width, y + metrics.capHeight() / 2), text)
        return width

    def _use(
        self, fill: str | None, edge: str | None, width: float = 1, dashed: bool = False
    ) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        pen = QPen(QColor(edge or "black"), width, style if edge else Qt.PenStyle.NoPen)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        self.painter.setPen(pen)
        self.painter.setBrush(QBrush(QColor(fill)) if fill else QBrush())


@dataclass(frozen=True)
class Scale:
    """Maps values from `low` to `high` onto pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def value_at(self, pixel: float) -> float:
        return self.low + (pixel - self.start) / (self.end - self.start) * (self.high - self.low)

    @property
    def pixels(self) -> float:
        return abs(self.end - self.start)


def span_scale(rect: QRectF, low_m: float, high_m: float) -> Scale:
    """The same margins everywhere, so that charts line up under the elevation."""
    return Scale(low_m, high_m, rect.left() + 64, rect.right() - 64)


def draw_ruler(canvas: Canvas, along: Scale, y: float) -> None:
    """Distances from the first abutment, in the user's units."""
    unit, muted = canvas.units.length, canvas.theme.muted
    canvas.line([(along.start, y), (along.end, y)], muted)
    for tick in round_ticks(unit.of(along.low), unit.of(along.high), along.pixels / 62):
        x = along(unit.to_si(tick))
        canvas.line([(x, y), (x, y + 4)], muted)
        canvas.text(x, y + 13, f"{tick:g}", CENTRE, muted, 11)
    canvas.text(along.end + 20, y + 13, unit.symbol, LEFT, muted, 11)
