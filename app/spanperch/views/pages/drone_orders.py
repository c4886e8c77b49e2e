"""The operator's confirmations. No gripper opens or closes without one."""

from PySide6.QtWidgets import QDialog, QWidget

from spanperch.station.visit import Visit
from spanperch.views.quantities import QuantityField, current_units
from spanperch.views.widgets import (
    Notice,
    button,
    captioned,
    choice,
    column,
    confirm,
    label,
    panel,
    row,
)
from spanperch.wording import place_text
from spanperch_core.errors import InputError, in_window
from spanperch_core.location import Location

_SOURCES = {
    "Not measured": "plan",
    "By eye": "operator",
    "With a tape": "tape",
    "With a laser": "laser",
}


def agrees_to_release(parent: QWidget, sensor: str) -> bool:
    detail = "Its gripper will open. The pilot must have it armed, with nobody underneath."
    return confirm(parent, f"Release drone {sensor}?", detail, f"Release drone {sensor}")


def ask_release(parent: QWidget, visit: Visit, drone: int) -> None:
    if agrees_to_release(parent, visit.state().assignment[drone]):
        visit.release(drone, confirmed=True)


class PerchDialog(QDialog):
    def __init__(self, parent: QWidget, visit: Visit, drone: int, planned: Location) -> None:
        super().__init__(parent)
        self.setWindowTitle("Confirm the perch")
        self._visit, self._drone, self._planned = visit, drone, planned
        name = visit.state().assignment[drone]
        place = place_text(planned, current_units(), visit.plan.bridge)
        self.position = QuantityField("Position", "length")
        self.source = choice(_SOURCES)
        self.problem = Notice()
        self.perch_button = button(f"Perch drone {name}", self._perch, "primary")
        cancel = button("Cancel", self.reject)
        measured = panel(
            row((captioned("Where it is", self.position), 1), captioned("Measured", self.source))
        )
        if planned.along_m is None:
            measured.hide()
        else:
            self.position.set_values(planned.along_m)
        self.setLayout(
            column(
                label(f"Is drone {name} at {place}?", "title"),
                label("Its gripper will close. The pilot must be holding it in place.", "muted"),
                measured,
                self.problem,
                row(None, cancel, self.perch_button),
                spacing=12,
                margin=16,
            )
        )

    def _perch(self) -> None:
        try:
            along_m = None if self._planned.along_m is None else self.position.value()
            source = self.source.currentData()
            as_planned = along_m == self._planned.along_m and source == "plan"
            measured_m = None if as_planned else along_m
            self._visit.perch(self._drone, confirmed=True, measured_m=measured_m, source=source)
        except InputError as error:
            return self.problem.say(in_window(error), "danger")
        self.accept()
