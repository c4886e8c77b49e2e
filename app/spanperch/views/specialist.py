"""What an inspector does not need: networks, encoded images and the spelling of links."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from spanperch.records.preferences import prefer, preferences
from spanperch.views.widgets import button


class _Switch(QObject):
    changed = Signal(bool)


switch = _Switch()


def specialist_button() -> QPushButton:
    toggle = button("Specialist")
    toggle.setToolTip("Show the networks, their training, encoded images and links' spellings")
    toggle.setCheckable(True)
    toggle.setChecked(preferences().specialist)
    toggle.toggled.connect(lambda is_on: prefer(specialist=is_on))
    toggle.toggled.connect(switch.changed)
    return toggle


def for_specialists[Shown: QWidget](widget: Shown) -> Shown:
    if not preferences().specialist:
        widget.hide()
    switch.changed.connect(widget.setVisible)
    return widget
