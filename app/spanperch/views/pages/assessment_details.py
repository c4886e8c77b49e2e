"""The ratings and the elements' quantities, which need more room than the result page has."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QComboBox, QDialog, QPlainTextEdit, QWidget

from spanperch.records.assessment import ELEMENT_EXAMPLE, RATINGS, Assessment, Element
from spanperch.views.widgets import Notice, button, captioned, choice, column, lock, row
from spanperch.wording import CONDITION_STATES
from spanperch_core.errors import InputError, in_window


class RatingsDialog(QDialog):
    """`save` is given the changed fields. Without it, the assessment is signed, and locked."""

    def __init__(
        self, parent: QWidget, assessment: Assessment, save: Callable[..., None] | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Ratings and elements")
        self.resize(760, 420)
        self._save = save
        ratings = {"–": None, **{str(k): k for k in range(9, -1, -1)}}
        states = {"Not assigned": None, **{words: k for k, words in CONDITION_STATES.items()}}
        captions = RATINGS | {"rating": "Overall", "condition_state": "Overall state"}
        self.choices: dict[str, QComboBox] = {
            name: choice(states if name == "condition_state" else ratings) for name in captions
        }
        for name, box in self.choices.items():
            box.setCurrentIndex(max(box.findData(getattr(assessment, name)), 0))
            lock(box, save is None)
        self.elements = QPlainTextEdit(placeholderText=ELEMENT_EXAMPLE, tabChangesFocus=True)
        self.elements.setPlainText("\n".join(map(str, assessment.elements)))
        lock(self.elements, save is None)
        self.problem, self.done_button = Notice(), button("Done", self.accept, "primary")
        words = "Elements, one to a line: its name, its quantity in CS1 to CS4, and the unit"
        self.setLayout(
            column(
                row(*((captioned(captions[name], box), 1) for name, box in self.choices.items())),
                (captioned(words, self.elements), 1),
                self.problem,
                row(None, self.done_button),
                margin=12,
            )
        )

    def done(self, result: int) -> None:
        """Closing it in any way saves, so that nothing typed is lost."""
        values: dict[str, Any] = {name: box.currentData() for name, box in self.choices.items()}
        lines = filter(str.strip, self.elements.toPlainText().splitlines())
        try:
            if self._save:
                self._save(**values, elements=tuple(map(Element.typed, lines)))
        except InputError as error:
            if result or self.problem.isHidden():  # a second Escape gives up
                return self.problem.say(in_window(error), "danger")
        super().done(result)
