"""The fields that describe a structure by its named points."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit

from spanperch.kinds.points.overview import point_lines, typed_points
from spanperch.views.kinds.form import Form
from spanperch.views.quantities import current_units
from spanperch.views.widgets import captioned, column
from spanperch_core.points import EXAMPLE_POINTS, Points


class PointsForm(Form):
    title, example = "Any other: truss, arch or footbridge", EXAMPLE_POINTS
    quantities: ClassVar = {"length_m": ("Length", "length")}

    def __init__(self) -> None:
        super().__init__()
        self.points = QPlainTextEdit(tabChangesFocus=True)
        self.points.setProperty("role", "list")
        self.points.textChanged.connect(self.edited)
        self.footbridge = QCheckBox("It is a footbridge: give its comfort class")
        self.footbridge.clicked.connect(self.edited)
        words = "Points, one to a line: a name, its position, and vertical or lateral"
        self.setLayout(
            column(self.boxes["length_m"], captioned(words, self.points), self.footbridge)
        )

    def fill(self, bridge: Points) -> None:
        super().fill(bridge)
        self.footbridge.setChecked(bridge.footbridge)
        # With its unit, so that a change of units cannot change its meaning.
        self.points.setPlainText("\n".join(point_lines(bridge, lambda m: f"{m:g} m")))

    def ask_for(self, values: Mapping[str, Any], unknown: Sequence[str]) -> None:
        self.points.clear()
        self.footbridge.setChecked(False)
        super().ask_for({"length_m": values["spans_m"]}, ())

    def read(self) -> Points:
        points = typed_points(
            self.values()["length_m"],
            self.points.toPlainText().splitlines(),
            current_units(),
        )
        return replace(points, footbridge=self.footbridge.isChecked())
