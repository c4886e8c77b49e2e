"""Cracks, planted for the demo."""

from typing import ClassVar

from PySide6.QtWidgets import QWidget

from spanperch.kinds.girder.simulation import DEMO_CRACKS, GirderSimulation
from spanperch.kinds.simulation import Simulation
from spanperch.views.kinds.planting import Planting
from spanperch.views.quantities import QuantityField
from spanperch.views.widgets import button, captioned, column, row
from spanperch_core.crack import Crack
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.location import Location

_MOST_CRACKS = 3
_NEW_SEVERITY_PCT = 30.0


class _CrackRow(QWidget):
    def __init__(self, number: int, form: GirderPlanting) -> None:
        super().__init__()
        self.location, self.severity = (
            QuantityField("Position", "length"),
            QuantityField("Stiffness lost", "%"),
        )
        for field in (self.location, self.severity):
            field.textEdited.connect(form.edited)
        self.remove_button = button("Remove", lambda: form.remove(self))
        self.setLayout(
            row(
                (captioned(f"Crack {number} at", self.location), 1),
                (captioned("Stiffness lost", self.severity), 1),
                captioned(" ", self.remove_button),
            )
        )


class GirderPlanting(Planting):
    title, hint = "A girder, with cracks", "Click the girder to plant a crack. "
    conditions: ClassVar = Planting.conditions | {
        "Ideal: no noise, smooth road": "ideal",
        "As built: unlike its drawings too": "asbuilt",
    }

    def __init__(self) -> None:
        super().__init__()
        self.rows = [_CrackRow(number + 1, self) for number in range(_MOST_CRACKS)]
        self.add_button = button("Add a crack", lambda: self.plant(PAPER_GIRDER.span_m * 0.3))
        self.setLayout(column(*self.rows, row(self.add_button, None)))
        for each in self.rows:
            each.hide()
        for crack in DEMO_CRACKS:
            self.plant(crack.location_m, crack.severity_pct)

    def simulation(self, conditions: str) -> Simulation:
        used = (each for each in self.rows if not each.isHidden())
        cracks = tuple(Crack(each.location.value(), each.severity.value()) for each in used)
        return GirderSimulation(cracks, conditions)

    def plant_at(self, location: Location) -> None:
        self.plant(location.along_m or 0)

    def plant(self, along_m: float, severity_pct: float = _NEW_SEVERITY_PCT) -> None:
        free = [each for each in self.rows if each.isHidden()]
        if free and 0 < along_m < PAPER_GIRDER.span_m:
            free[0].location.set_values(along_m)
            free[0].severity.set_values(severity_pct)
            free[0].show()
            self.add_button.setVisible(len(free) > 1)
            self.edited.emit()

    def remove(self, crack_row: _CrackRow) -> None:
        crack_row.hide()
        self.add_button.show()
        self.edited.emit()
