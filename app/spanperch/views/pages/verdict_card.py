"""The verdict in plain words."""

from PySide6.QtWidgets import QFrame

from spanperch.report.tables import network_text
from spanperch.views.drawing.verdict import TONES, verdict_mark
from spanperch.views.figure_view import FigureView
from spanperch.views.pages.page import Planted
from spanperch.views.quantities import current_units
from spanperch.views.widgets import Paragraphs, column, label, row, scrolling, set_tone
from spanperch.wording import explanation, headline
from spanperch_core.bridge import Bridge
from spanperch_core.finding import Finding


class VerdictCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._mark = FigureView("Verdict", 36)
        self._mark.setFixedSize(36, 36)
        self.headline = label(role="title", wrap=True)
        self.words, self.truth, self.network = (
            Paragraphs("lead"),
            Paragraphs("notice"),
            Paragraphs("small"),
        )
        text = scrolling(column(self.truth, self.words, self.network, None))
        self.setLayout(column(row(self._mark, (self.headline, 1)), (text, 1), margin=12))

    def show_waiting(self, headline_text: str, words: str) -> None:
        for part in (self, self.headline):
            set_tone(part, None)
        self.headline.setText(headline_text)
        self.words.setText(words)
        for hidden in (self._mark, self.network, self.truth):
            hidden.hide()

    def show_finding(
        self, finding: Finding, bridge: Bridge | None, planted: Planted | None
    ) -> None:
        for part in (self, self.headline):
            set_tone(part, TONES[finding.verdict])
        self._mark.show_figure(verdict_mark(finding.verdict))
        self.headline.setText(headline(finding))
        self.words.setText("\n\n".join(explanation(finding, bridge, current_units())))
        self.network.setText(network_text(finding, current_units()))
        self.truth.setText(_against_truth(finding, planted) if planted else "")
        self._mark.show()
        self.network.setVisible(bool(finding.wavenet or finding.cnn or finding.model_note))
        self.truth.setVisible(planted is not None)


def _against_truth(finding: Finding, planted: Planted) -> str:
    if planted.piers:
        return (
            "Planted: " + ", ".join(f"pier {k} {s}" for k, s in enumerate(planted.piers, 1)) + "."
        )
    length, lines = current_units().length, []
    for crack in planted.cracks:
        line = f"Planted: {crack.severity_pct:g}% at {length.text(crack.location_m)}."
        misses = [
            (abs(found.location_m - crack.location_m), abs(found.severity_pct - crack.severity_pct))
            for found in finding.cracks
        ]
        if misses:
            distance_m, points = min(misses)
            line += (
                f" The nearest finding is {length.text(distance_m)} and {points:.1f} points off."
            )
        lines.append(line if misses else f"{line} It was not found.")
    return "\n".join(lines) or "No crack was planted."
