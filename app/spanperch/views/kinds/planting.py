"""The damage that a user plants before a demo."""

from typing import ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spanperch.kinds.simulation import Simulation
from spanperch_core.location import Location


class Planting(QWidget):
    """`title` names the demo. `conditions` are those that its simulator offers, by caption."""

    edited = Signal()

    title: ClassVar[str]
    hint: ClassVar[str] = ""
    leads: ClassVar[bool] = False  # it is the demo that is offered first
    conditions: ClassVar[dict[str, str]] = {"Field: noisy sensors, rough road": "field"}

    def simulation(self, conditions: str) -> Simulation:
        raise NotImplementedError

    def plant_at(self, location: Location) -> None:
        """The user has clicked the drawing."""
