"""A deck cut across, and its damaged girders seen from the side."""

from PySide6.QtCore import QRectF

from spanperch.kinds.deck.wording import member_text
from spanperch.kinds.wording import extent_m
from spanperch.views.drawing.canvas import CENTRE, LEFT, Canvas, Scale, span_scale
from spanperch_core.deck import Deck
from spanperch_core.finding import Finding

_BARRIER_M = (0.35, 0.8)


def draw_cross_section(canvas: Canvas, rect: QRectF, deck: Deck) -> None:
    """Seen from the first abutment. A girder is drawn by its depth and area, not its outline."""
    theme, units = canvas.theme, canvas.units
    above_m = _BARRIER_M[1] * bool(deck.barrier_kg_m)
    height_m = above_m + deck.slab_depth_m + deck.girder_depth_m
    scale = max(min((rect.width() - 60) / deck.width_m, (rect.height() - 44) / height_m), 1)
    left = rect.center().x() - scale * deck.width_m / 2
    top = rect.center().y() - scale * (height_m / 2 - above_m)

    def block(across_m: float, down_m: float, width_m: float, depth_m: float) -> None:
        box = QRectF(
            left + scale * across_m, top + scale * down_m, scale * width_m, scale * depth_m
        )
        canvas.box(box, theme.concrete, theme.muted)

    block(0, 0, deck.width_m, deck.slab_depth_m)
    for across_m in (0, deck.width_m - _BARRIER_M[0]) if deck.barrier_kg_m else ():
        block(across_m, -above_m, *_BARRIER_M)
    soffit = top + scale * (deck.slab_depth_m + deck.girder_depth_m)
    for number, line_m in enumerate(deck.girder_offsets_m, 1):
        web_m = max(deck.girder_area_m2 / deck.girder_depth_m, 2 / scale)
        block(line_m - web_m / 2, deck.slab_depth_m, web_m, deck.girder_depth_m)
        canvas.text(left + scale * line_m, soffit + 10, str(number), CENTRE, theme.muted, 11, True)
    words = f"From the first abutment, {units.length.text(deck.width_m)} wide"
    canvas.text(rect.center().x(), top - scale * above_m - 10, words, CENTRE, theme.muted, 11)


def draw_side(canvas: Canvas, rect: QRectF, deck: Deck, finding: Finding) -> None:
    theme, along = canvas.theme, span_scale(rect, 0, deck.length_m)
    members = ", ".join(dict.fromkeys(member_text(x, canvas.units) for x in finding.cracks))
    canvas.text(along.start, rect.top() + 12, f"Elevation: {members}", LEFT, theme.muted, 12)
    down = Scale(0, 1, rect.top() + 25, rect.top() + max(min(rect.height() - 14, 50), 31))
    body = QRectF(along.start - 5, down.start, along.pixels + 10, down.pixels)
    canvas.box(body, theme.concrete, theme.muted)
    for x in map(along, deck.supports_m):
        canvas.polygon([(x, down.end), (x - 7, down.end + 11), (x + 7, down.end + 11)], theme.muted)
    for loss in finding.cracks:
        left, right = map(along, extent_m(loss))
        lost = QRectF(left, down(1 - loss.severity_pct / 100), right - left, 0)
        lost.setBottom(down.end)
        canvas.box(
            QRectF(left, down.start, right - left, down.pixels), theme.wash(theme.danger, 0.3)
        )
        canvas.box(lost, theme.danger)
