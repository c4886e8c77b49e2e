"""What was typed in a form and not saved, kept across pages and restarts."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from spanperch.records.preferences import Draft
from spanperch.units import UNITS
from spanperch.views.quantities import QuantityField, current_units


def draft_of(form: QWidget) -> Draft:
    return Draft(
        current_units().name,
        tuple(each.currentIndex() for each in form.findChildren(QComboBox)),
        tuple(each.isChecked() for each in form.findChildren(QCheckBox)),
        tuple(each.text() for each in form.findChildren(QLineEdit)),
        tuple(each.toPlainText() for each in form.findChildren(QPlainTextEdit)),
    )


def restore(form: QWidget, draft: Draft) -> bool:
    """False if it is of another release's form, whose fields may mean other things."""
    if _shape(draft) != _shape(draft_of(form)):
        return False
    for box, index in zip(form.findChildren(QComboBox), draft.choices, strict=True):
        if box.currentIndex() != index:
            box.setCurrentIndex(index)
            box.activated.emit(index)
    for tick, is_on in zip(form.findChildren(QCheckBox), draft.ticks, strict=True):
        tick.setChecked(is_on)
    for area, text in zip(form.findChildren(QPlainTextEdit), draft.paragraphs, strict=True):
        area.setPlainText(text)
    for line, text in zip(form.findChildren(QLineEdit), draft.lines, strict=True):
        if isinstance(line, QuantityField):
            line.retype(text, UNITS[draft.units])
        else:
            line.setText(text)
    return True


def _shape(draft: Draft) -> list[int]:
    return [len(each) for each in (draft.choices, draft.ticks, draft.lines, draft.paragraphs)]
