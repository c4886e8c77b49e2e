"""Lay plain text, tables and figures out on pages. No markup is ever interpreted."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter, QTextLayout, QTextOption

from spanperch.units import Units
from spanperch.views.application import application
from spanperch.views.drawing.canvas import CENTRE, RIGHT, Canvas, Figure, font, text_width
from spanperch.views.theme import LIGHT
from spanperch.wording import SIMULATED, TextTable

_UNITS_PER_INCH = 104  # figures are drawn in the window's pixels; this sets their printed size
_DOTS_PER_INCH = 1200
_MARGIN, _HEAD, _FOOT = 64, 92, 72
_BODY_SIZE, _TABLE_SIZE = 13, 12
_PADDING = 7
_SHORT_TABLE_LINES = 10


@dataclass(frozen=True)
class _Strip:
    """A full-width piece of a page. `header` is repeated above it if it starts one."""

    height: float
    draw: Figure | None = None
    keep_with_next: bool = False
    header: Sequence[_Strip] = ()


def wrapped(text: str, width: float, size: int, bold: bool = False) -> list[str]:
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    lines = []
    # A number and its unit stay on one line.
    for paragraph in re.sub(r"(\d) (m|ft|Hz)\b", "\\1\N{NO-BREAK SPACE}\\2", text).splitlines():
        layout = QTextLayout(paragraph, font(size, bold))
        layout.setTextOption(option)
        layout.beginLayout()
        units = paragraph.encode("utf-16-le", "replace")  # Qt counts in UTF-16 units
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            lines.append(
                units[start : start + 2 * line.textLength()].decode("utf-16-le", "replace")
            )
        layout.endLayout()
    return lines or [""]


class PdfDocument:
    """Add parts in order, then `write`. Every page has the title, `footer`, and its number."""

    def __init__(
        self, title: str, footer: str, units: Units, paper: str, simulated: bool = False
    ) -> None:
        application(for_files=True)
        self._title, self._footer, self._units, self._simulated = title, footer, units, simulated
        self._paper = QPageSize(QPageSize.PageSizeId[paper])
        self._size = self._paper.size(QPageSize.Unit.Inch) * _UNITS_PER_INCH
        self.width = self._size.width() - 2 * _MARGIN
        self._strips: list[_Strip] = []

    def heading(self, text: str, size: int = 16) -> None:
        self._strips.append(_Strip(12, keep_with_next=True))
        self._strips += self._columns([text], [self.width], size, [True], padding=0)
        self._strips.append(_Strip(5, keep_with_next=True))

    def paragraph(self, text: str, size: int = _BODY_SIZE, colour: str | None = None) -> None:
        lines = self._columns([text], [self.width], size, [False], colour, padding=0)
        self._strips += [*lines, _Strip(6)]

    def bullets(self, texts: Iterable[str]) -> None:
        for text in texts:
            widths = [18, self.width - 18]
            self._strips += self._columns(["•", text], widths, _BODY_SIZE, [False] * 2, padding=0)
            self._strips.append(_Strip(4))

    def facts(self, facts: Iterable[tuple[str, str]]) -> None:
        for pair in facts:
            widths = [160, self.width - 160]
            self._strips += self._columns(pair, widths, _TABLE_SIZE, [True, False], padding=0)
            self._strips.append(_Strip(3, keep_with_next=True))
        self._strips.append(_Strip(8))

    def table(self, table: TextTable) -> None:
        widths, count = self._column_widths(table), len(table.headings)
        header = self._columns(table.headings, widths, _TABLE_SIZE, [True] * count)
        header.append(_Strip(7, partial(_rule, LIGHT.muted), keep_with_next=True))
        self._strips += [_Strip(4, keep_with_next=True), *header]
        rows = [self._columns(cells, widths, _TABLE_SIZE, [False] * count) for cells in table.rows]
        stays_whole = sum(map(len, rows)) <= _SHORT_TABLE_LINES
        for lines in rows:
            self._strips += [replace(line, header=header) for line in lines]
            self._strips.append(_Strip(7, partial(_rule, LIGHT.line), stays_whole))
        self._strips.append(_Strip(8))

    def figure(self, figure: Figure, height: float, caption: str = "") -> None:
        self._strips += [
            _Strip(height, figure, keep_with_next=True),
            _Strip(6, None, bool(caption)),
        ]
        if caption:
            self.paragraph(caption, 11, LIGHT.muted)

    def write(self, path: Path) -> None:
        # Qt does not say when a write to a file fails, so it writes to memory.
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setTitle(self._title)
        writer.setCreator("Spanperch")
        writer.setPageSize(self._paper)
        writer.setPageMargins(QMarginsF())
        writer.setResolution(_DOTS_PER_INCH)
        with QPainter(writer) as painter:
            painter.scale(*[_DOTS_PER_INCH / _UNITS_PER_INCH] * 2)
            canvas, pages = Canvas(painter, LIGHT, self._units), self._pages()
            for number, strips in enumerate(pages, 1):
                if number > 1:
                    writer.newPage()
                self._draw_margins(canvas, f"Page {number} of {len(pages)}")
                y: float = _HEAD
                for strip in strips:
                    if strip.draw:
                        strip.draw(canvas, QRectF(_MARGIN, y, self.width, strip.height))
                    y += strip.height
        path.write_bytes(buffer.data().data())

    def _columns(
        self,
        cells: Sequence[str],
        widths: Sequence[float],
        size: int,
        bold: Sequence[bool],
        colour: str | None = None,
        padding: float = 2 * _PADDING,
    ) -> list[_Strip]:
        """Cells side by side, as one strip for each line, so that a long one can span pages."""
        texts = [
            wrapped(c, w - padding, size, b) for c, w, b in zip(cells, widths, bold, strict=True)
        ]

        def draw(index: int, canvas: Canvas, rect: QRectF) -> None:
            x = rect.left()
            for lines, width, heavy in zip(texts, widths, bold, strict=True):
                if index < len(lines):
                    canvas.text(x, rect.center().y(), lines[index], 0, colour, size, heavy)
                x += width

        count = max(map(len, texts))
        return [_Strip(1.45 * size, partial(draw, k), count < 12) for k in range(count)]

    def _column_widths(self, table: TextTable) -> list[float]:
        """Narrow columns get all they need, and wide ones share the rest."""
        needed = []
        for heading, *cells in zip(table.headings, *table.rows, strict=True):
            lines = (line for cell in cells for line in cell.splitlines())
            widths = [text_width(line, _TABLE_SIZE) for line in lines]
            needed.append(2 * _PADDING + 2 + max([text_width(heading, _TABLE_SIZE, True), *widths]))
        widths, left = list(needed), self.width
        for rank, index in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
            widths[index] = min(needed[index], left / (len(needed) - rank))
            left -= widths[index]
        return [width + left / len(widths) for width in widths]

    def _pages(self) -> list[list[_Strip]]:
        room = self._size.height() - _HEAD - _FOOT
        pages: list[list[_Strip]] = [[]]
        group: list[_Strip] = []
        for strip in (*self._strips, _Strip(0)):
            group.append(strip)
            if strip.keep_with_next:
                continue
            overflows = sum(each.height for each in (*pages[-1], *group)) > room
            if overflows and any(each.draw for each in group):
                pages.append(list(group[0].header))
            pages[-1] += group
            group = []
        return pages

    def _draw_margins(self, canvas: Canvas, page: str) -> None:
        right, foot, muted = _MARGIN + self.width, self._size.height() - 44, LIGHT.muted
        room = self.width - 190 * self._simulated
        canvas.text(_MARGIN, 58, self._title, colour=muted, size=11, bold=True, room=room)
        if self._simulated:
            stamp = QRectF(right - 170, 44, 170, 25)
            canvas.box(stamp, LIGHT.wash(LIGHT.warning), LIGHT.warning, 4, 1.5)
            canvas.text(stamp.center().x(), 56.5, SIMULATED, CENTRE, LIGHT.warning, 13, True)
        canvas.line([(_MARGIN, 76), (right, 76)], LIGHT.accent, 1.5)
        canvas.line([(_MARGIN, foot - 14), (right, foot - 14)], LIGHT.line)
        canvas.text(_MARGIN, foot, self._footer, colour=muted, size=11, room=self.width - 110)
        canvas.text(right, foot, page, RIGHT, muted, 11)


def _rule(colour: str, canvas: Canvas, rect: QRectF) -> None:
    canvas.line([(rect.left(), rect.center().y()), (rect.right(), rect.center().y())], colour, 0.7)
