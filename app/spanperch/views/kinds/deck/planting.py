"""Softened zones and soft bearings, planted for the demo."""

from typing import Any

from PySide6.QtWidgets import QWidget

from spanperch.kinds.deck.simulation import DeckSimulation, demo_zone
from spanperch.kinds.simulation import Simulation
from spanperch.views.kinds.planting import Planting
from spanperch.views.quantities import QuantityField
from spanperch.views.widgets import button, captioned, choice, column, row
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS
from spanperch_core.load_test_plan import Runs
from spanperch_core.location import Location
from spanperch_sim.deck import SoftBearing, Zone

_MOST_ZONES, _MOST_BEARINGS = 2, 1
_BEARING_REACH = 0.04  # of the longest span: a click this near a support is on its bearing
_ZONE = {"Girder or strip": "", "At": "length", "Length": "length", "Lost": "%"}
_BEARING = {"Bearing at support": "", "Girder or strip": "", "Stiffness left": "%"}


class _Row(QWidget):
    def __init__(self, quantities: dict[str, str], form: DeckPlanting) -> None:
        super().__init__()
        self.fields = [QuantityField(*each) for each in quantities.items()]
        for field in self.fields:
            field.textEdited.connect(form.edited)
        self.remove_button = button("Remove", lambda: form.remove(self))
        boxes = ((captioned(field.name, field), 1) for field in self.fields)
        self.setLayout(row(*boxes, captioned(" ", self.remove_button)))

    def values(self, whole: int) -> list[Any]:
        """The first `whole` are counted, not measured."""
        values = [field.value() for field in self.fields]
        if any(value % 1 for value in values[:whole]):
            raise InputError("girders, strips and supports have whole numbers")
        return [*map(int, values[:whole]), *values[whole:]]


class DeckPlanting(Planting):
    title, hint = "A deck, with its baseline", "Click a girder or a bearing to soften it. "
    leads = True

    def __init__(self) -> None:
        super().__init__()
        self.family = choice({name.capitalize(): name for name in DECKS}, self._start_again)
        self.family.setAccessibleName("Deck")
        self.zones = [_Row(_ZONE, self) for _ in range(_MOST_ZONES)]
        self.bearings = [_Row(_BEARING, self) for _ in range(_MOST_BEARINGS)]
        self.zone_button = button("Add a zone", lambda: self._plant_near(0.7, -1))
        self.bearing_button = button("Add a soft bearing", lambda: self._plant_near(0, 0))
        self.job = choice({"Inspection": None, "Load test": Runs()}, self._start_again)
        self.job.setAccessibleName("Job")
        tools = row(self.family, self.job, self.zone_button, self.bearing_button, None)
        self.setLayout(column(tools, *self.zones, *self.bearings))
        self._start_again()

    @property
    def deck(self) -> Deck:
        return DECKS[self.family.currentData()]

    def simulation(self, conditions: str) -> Simulation:
        zones = (Zone(*r.values(1)) for r in self.zones if not r.isHidden())
        soft = (SoftBearing(*r.values(2)) for r in self.bearings if not r.isHidden())
        return DeckSimulation(
            tuple(zones), tuple(soft), conditions, self.deck, runs=self.job.currentData()
        )

    def plant_at(self, location: Location) -> None:
        deck, along_m, across_m = self.deck, location.along_m or 0, location.across_m or 0
        if not 0 <= across_m <= deck.width_m:
            return
        line, usual = deck.line_of(across_m), demo_zone(deck)
        apart_m, support = min((abs(along_m - at), k) for k, at in enumerate(deck.supports_m, 1))
        if apart_m < _BEARING_REACH * max(deck.spans_m):
            self._fill(self.bearings, support, line, SoftBearing.stiffness_pct)
        elif 0 < along_m < deck.length_m:
            self._fill(self.zones, line, round(along_m, 1), usual.length_m, usual.severity_pct)

    def remove(self, planted: _Row) -> None:
        planted.hide()
        self._changed()

    def _plant_near(self, share: float, line: int) -> None:
        self.plant_at(Location(share * self.deck.spans_m[0], self.deck.lines_m[line]))

    def _start_again(self) -> None:
        for each in (*self.zones, *self.bearings):
            each.hide()
        self._fill(self.zones, *vars(demo_zone(self.deck, bool(self.job.currentData()))).values())

    def _fill(self, rows: list[_Row], *values: float) -> None:
        if free := next((each for each in rows if each.isHidden()), None):
            for field, value in zip(free.fields, values, strict=True):
                field.set_values(value)
            free.show()
            self._changed()

    def _changed(self) -> None:
        for control, rows in ((self.zone_button, self.zones), (self.bearing_button, self.bearings)):
            control.setEnabled(any(each.isHidden() for each in rows))
        self.edited.emit()
