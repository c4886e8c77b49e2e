"""The verdict in plain words."""

from PySide6.QtWidgets import QFrame

from spanperch.kinds.simulation import Simulation
from spanperch.kinds.wording import wording_of
from spanperch.views.drawing.verdict import TONES, verdict_mark
from spanperch.views.figure_view import FigureView
from spanperch.views.quantities import current_units
from spanperch.views.specialist import for_specialists
from spanperch.views.widgets import Paragraphs, column, label, panel, row, scrolling, set_tone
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
        guess = for_specialists(panel(column(self.network)))
        text = scrolling(column(self.truth, self.words, guess, None))
        self.setLayout(column(row(self._mark, (self.headline, 1)), (text, 1), margin=12))

    def show_waiting(self, headline_text: str, words: str) -> None:
        for part in (self, self.headline):
            set_tone(part, None)
        self.headline.setText(headline_text)
        self.words.setText(words)
        for hidden in (self._mark, self.network, self.truth):
            hidden.hide()

    def show_finding(
        self, finding: Finding, bridge: Bridge | None, planted: Simulation | None
    ) -> None:
        for part in (self, self.headline):
            set_tone(part, TONES[finding.verdict])
        self._mark.show_figure(verdict_mark(finding.verdict))
        self.headline.setText(wording_of(finding).headline())
        self.words.setText("\n\n".join(wording_of(finding, current_units()).explanation(bridge)))
        self.network.setText(wording_of(finding, current_units()).network_text())
        self.truth.setText(planted.against(finding, current_units()) if planted else "")
        self._mark.show()
        self.network.setVisible(bool(wording_of(finding).network_text()))
        self.truth.setVisible(planted is not None)
