"""How a verdict looks: its own colour, shape and border, so that no two can be confused."""

from PySide6.QtCore import QRectF

from spanperch.kinds.wording import wording_of
from spanperch.views.drawing.canvas import CENTRE, Canvas, Figure
from spanperch.views.theme import Tone
from spanperch_core.finding import Finding, Verdict

TONES: dict[Verdict, Tone] = {"damaged": "danger", "intact": "good", "inconclusive": "warning"}


def verdict_mark(verdict: Verdict) -> Figure:
    """A triangle with "!", a disc with a tick, or a hollow diamond with "?"."""

    def draw(canvas: Canvas, rect: QRectF) -> None:
        colour, paper = canvas.theme.colour(TONES[verdict]), canvas.theme.surface
        x, y = rect.center().x(), rect.center().y()
        if verdict == "damaged":
            canvas.polygon([(x, y - 15), (x + 16, y + 13), (x - 16, y + 13)], colour)
            canvas.text(x, y + 3, "!", CENTRE, paper, 18, True)
        elif verdict == "intact":
            canvas.dot(x, y, 15, colour)
            canvas.line([(x - 7, y), (x - 2, y + 6), (x + 7, y - 6)], paper, 3)
        else:
            corners = [(x, y - 16), (x + 16, y), (x, y + 16), (x - 16, y), (x, y - 16)]
            canvas.line(corners, colour, 2.4)
            canvas.text(x, y, "?", CENTRE, colour, 18, True)

    return draw


def verdict_banner(finding: Finding) -> Figure:
    def draw(canvas: Canvas, rect: QRectF) -> None:
        colour = canvas.theme.colour(TONES[finding.verdict])
        undecided = finding.verdict == "inconclusive"
        canvas.box(rect.adjusted(1, 1, -1, -1), canvas.theme.wash(colour), colour, 7, 2, undecided)
        verdict_mark(finding.verdict)(canvas, QRectF(rect.left(), rect.top(), 62, rect.height()))
        canvas.text(
            rect.left() + 60, rect.center().y(), wording_of(finding).headline(), 0, colour, 19, True
        )

    return draw
