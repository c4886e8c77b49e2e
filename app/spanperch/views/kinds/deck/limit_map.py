"""The detection limit over a deck's plan."""

from itertools import pairwise

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from spanperch.views.drawing.canvas import CENTRE, LEFT, Canvas, Scale, span_scale
from spanperch.views.kinds.deck.plan_view import PlanView
from spanperch_core.deck import Deck
from spanperch_core.deck_evidence import OverDeck

_BANDS_PCT = (20, 40, 60, 80)


def draw_limit_map(canvas: Canvas, rect: QRectF, deck: Deck, limit: OverDeck, title: str) -> None:
    """The darker a place, the more could have been missed there."""
    theme, frame = canvas.theme, rect.adjusted(0, 24, 0, -5)
    view = PlanView.within(deck, frame)
    view = PlanView(deck, view.x, Scale(0, deck.width_m, frame.top(), frame.bottom()))
    shades = [theme.wash(theme.accent, 0.08 + 0.2 * k) for k in range(len(_BANDS_PCT) + 1)]
    along = span_scale(rect, 0, 1)
    canvas.text(along.start, rect.top() + 12, title, LEFT, theme.muted, 12, room=along.pixels - 200)
    for index, (shade, below) in enumerate(zip(shades, (*_BANDS_PCT, 100), strict=True)):
        box = QRectF(along.end - 190 + 38 * index, rect.top() + 5, 38, 14)
        canvas.box(box, shade)
        ink = theme.surface if below > 70 else theme.text
        canvas.text(box.center().x(), box.center().y(), f"≤{below}%", CENTRE, ink, 10)
    xs, ys = _edges(limit.positions_m, deck.length_m), _edges(limit.offsets_m, deck.width_m)
    canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for row, left_m, right_m in zip(limit.values, ys, ys[1:], strict=False):
        for value, low_m, high_m in zip(row, xs, xs[1:], strict=False):
            patch = view.patch((low_m, high_m), (left_m + right_m) / 2, right_m - left_m)
            canvas.polygon(patch, shades[sum(value > band for band in _BANDS_PCT)])
    canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    canvas.polygon(view.outline, None, theme.muted)
    view.number_lines(canvas)


def _edges(middles: tuple[float, ...], end: float) -> list[float]:
    return [0, *((a + b) / 2 for a, b in pairwise(middles)), end]
