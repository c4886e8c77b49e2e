"""A mode's shape on the deck in three dimensions, drawn with the painter alone."""

import math
from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
from PySide6.QtCore import QRectF

from spanperch.views.drawing.canvas import CENTRE, RIGHT, Canvas, Figure, Pixel
from spanperch.views.drawing.charts import shape_rows
from spanperch_core.arrays import Floats
from spanperch_core.deck import Deck
from spanperch_core.deck_evidence import DeckMode

_RECEDE, _RISE = 0.45, 0.42  # across the page and up it, for each metre towards the left edge
_SWING = 0.26  # of the height


def draw_shape(
    canvas: Canvas, rect: QRectF, deck: Deck, places: Floats, shape: Floats, swing: float = 1.0
) -> None:
    """Flat facets join the perches, and the supports, which are drawn still."""
    theme, known = canvas.theme, np.isfinite(shape + places.sum(axis=1))
    places, shape = places[known], shape[known]
    if not len(shape):
        return
    slant, is_small = deck.lean - _RECEDE, rect.height() < 110
    margin = 6 if is_small else 40
    low_m, high_m = min(slant * deck.width_m, 0), deck.length_m + max(slant * deck.width_m, 0)
    across = (rect.width() - 2 * margin) / (high_m - low_m)
    across = min(across, 3 * rect.height() / deck.width_m)
    down = min(_RISE * across * 1.5, (1 - 2 * _SWING) * rect.height() / deck.width_m)

    def pixel(along_m: float, across_m: float, value: float) -> Pixel:
        x = across * (along_m + slant * across_m - (low_m + high_m) / 2)
        y = down * (across_m - deck.width_m / 2) - 0.92 * _SWING * rect.height() * swing * value
        return rect.center().x() + x, rect.center().y() + y

    lines, stations = np.unique(places[:, 1].round(1)), np.unique(places[:, 0].round(1))
    stations = np.union1d(stations, deck.supports_m)
    grid = [_along(deck, places, shape, line_m, stations) for line_m in lines.tolist()]
    corners = product((0, deck.length_m), (0, deck.width_m))
    rest = [pixel(*corner, 0) for corner in corners]
    canvas.line([rest[k] for k in (0, 1, 3, 2, 0)], theme.line, 1, True)
    for (j, k), (a, b) in product(pairwise(range(len(lines))), pairwise(range(len(stations)))):
        nodes = ((j, a), (j, b), (k, b), (k, a))
        level = swing * sum(grid[line][station] for line, station in nodes) / 4
        fill = theme.wash(theme.accent if level > 0 else theme.warning, 0.1 + 0.55 * abs(level))
        facet = [pixel(float(stations[s]), float(lines[line]), grid[line][s]) for line, s in nodes]
        canvas.polygon(facet, fill, theme.muted)
    for support_m in deck.supports_m:
        canvas.line([pixel(support_m, y, 0) for y in (0, deck.width_m)], theme.muted, 2.5)
    if is_small:
        return
    for (along_m, across_m), value in zip(places, shape, strict=True):
        canvas.dot(*pixel(along_m, across_m, value), 2.5 if len(shape) < 90 else 1.2, theme.text)
    for number in (1, len(deck.lines_m)):
        x, y = pixel(0, deck.lines_m[number - 1], 0)
        canvas.text(x - 10, y, f"{deck.line_word[0].upper()}{number}", RIGHT, theme.muted, 11, True)


def _along(deck: Deck, places: Floats, shape: Floats, line_m: float, stations: Floats) -> Floats:
    on_line = places[:, 1].round(1) == line_m
    along_m = np.append(places[on_line, 0], deck.supports_m)
    values = np.append(shape[on_line], np.zeros(len(deck.supports_m)))
    return np.asarray(np.interp(stations, np.sort(along_m), values[np.argsort(along_m)]))


def shapes_figure(deck: Deck, modes: Sequence[DeckMode]) -> Figure:
    def draw(canvas: Canvas, rect: QRectF) -> None:
        down = max(shape_rows(len(modes), rect.width()), 1)
        across = math.ceil(len(modes) / down)
        width, height = rect.width() / across, rect.height() / down
        for index, mode in enumerate(modes):
            left, top = rect.left() + index % across * width, rect.top() + index // across * height
            title = f"Mode {index + 1}: {mode.frequency_hz:.2f} Hz"
            drawn = mode.predicted_frequency_hz
            remark = f"drawings: {drawn:.2f} Hz" if drawn else "none like it drawn"
            canvas.text(left + width / 2, top + 9, title, CENTRE, size=11, bold=True, room=width)
            canvas.text(left + width / 2, top + 22, remark, CENTRE, canvas.theme.muted, 10)
            places = np.column_stack([mode.positions_m, mode.offsets_m])
            cell = QRectF(left, top + 28, width, min(height - 30, 100))
            draw_shape(canvas, cell, deck, places, np.array(mode.shape))

    return draw
