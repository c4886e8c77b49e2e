"""The damage that a user plants before a demo."""

from typing import ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spanperch.kinds.simulation import Simulation


class Planting(QWidget):
    """`title` names the demo. `conditions` are those that its simulator offers, by caption."""

    edited = Signal()

    title: ClassVar[str]
    hint: ClassVar[str] = ""
    conditions: ClassVar[dict[str, str]] = {"Field: noisy sensors, rough road": "field"}

    def simulation(self, conditions: str) -> Simulation:
        raise NotImplementedError

    def plant(self, along_m: float) -> None:
        """The user has clicked the drawing."""
