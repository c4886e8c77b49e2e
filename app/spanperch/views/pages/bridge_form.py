"""The fields that describe a bridge and its test vehicle."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from spanperch.importers.dates import typed_date
from spanperch.records.register import CAPTIONS, Register, typed_coordinates
from spanperch.views.kinds.form import Form, Quantities
from spanperch.views.quantities import QuantityField
from spanperch.views.theme import Tone
from spanperch.views.widgets import captioned, card, choice, column, row, set_tone
from spanperch_core.bridge import KINDS, Bridge, implementation
from spanperch_core.errors import InputError
from spanperch_core.sections import DUMP_TRUCK, TRUCKS
from spanperch_core.vehicle import Vehicle

_TEXTS = {
    "identity": "Name or number",
    "first_abutment": "First abutment (positions start here)",
    "second_abutment": "Second abutment",
}


class _VehicleForm(Quantities):
    quantities: ClassVar = {
        "axle_masses_kg": ("Axle masses, front first", "mass"),
        "axle_offsets_m": ("Distances behind the front axle", "length"),
        "speed_m_s": ("Speed", "speed"),
    }
    lists = ("axle_masses_kg", "axle_offsets_m")


class BridgeForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.texts = {name: QLineEdit(maxLength=200) for name in _TEXTS}
        self._forms = {kind: implementation(Form, kind)() for kind in KINDS}
        self._vehicle = _VehicleForm()
        self._vehicle.lay_out(list(self._vehicle.fields))
        self.kind = choice(
            {form.title: kind for kind, form in self._forms.items()}, self._change_kind
        )
        for line in self.texts.values():
            line.textEdited.connect(self.edited)
        for form in (*self._forms.values(), self._vehicle):
            form.edited.connect(self.edited)
        name, first, second = ((captioned(_TEXTS[n], line), 1) for n, line in self.texts.items())
        kind = (captioned("Kind of bridge", self.kind), 1)
        self.truck = choice(dict.fromkeys(("Choose a usual truck…", *TRUCKS)))
        self.truck.setAccessibleName("Usual trucks")
        self.truck.activated.connect(self._take_truck)
        self._track_m = Vehicle.track_m
        self._vehicle_card = card(self._vehicle, row(self.truck, None), title="Test vehicle")
        self.particulars = {n: QLineEdit(maxLength=200) for n in (*CAPTIONS, "coordinates", "due")}
        for line in self.particulars.values():
            line.textEdited.connect(self.edited)
        captions = CAPTIONS | {"coordinates": "Latitude, longitude", "due": "First visit due"}
        boxes = [(captioned(captions[n], line), 1) for n, line in self.particulars.items()]
        self.setLayout(
            column(
                card(row(name, kind), row(first, second), title="Bridge"),
                card(*self._forms.values(), title="Structure, from the drawings"),
                self._vehicle_card,
                card(
                    row(*boxes[:3]),
                    row(*boxes[3:5]),
                    row(*boxes[5:]),
                    title="The owner's records, for reports",
                ),
                None,
                spacing=10,
            )
        )

    @property
    def structure(self) -> Form:
        return self._forms[self.kind.currentData()]

    @property
    def fields(self) -> dict[str, QuantityField]:
        return self.structure.fields | self._vehicle.fields

    def fill(self, bridge: Bridge, vehicle: Vehicle) -> None:
        """The other kinds' fields get an example, so that switching kinds shows a drawing."""
        with QSignalBlocker(self):
            for name, line in self.texts.items():
                line.setText(getattr(bridge, name))
            for kind, form in self._forms.items():
                form.fill(bridge if kind == bridge.kind else form.example)
            self.kind.setCurrentIndex(self.kind.findData(bridge.kind))
            self._vehicle.show_values(vars(vehicle))
            self._track_m = vehicle.track_m
        self.rearrange()

    def read(self) -> tuple[Bridge, Vehicle]:
        """Raises InputError, having marked the field at fault where that is known."""
        self.mark({})
        names: dict[str, Any] = {name: line.text().strip() for name, line in self.texts.items()}
        bridge = replace(self.structure.read(), **names)
        return bridge, Vehicle(
            **self._vehicle.values(), track_m=self._track_m
        ) if self._has_vehicle else Vehicle()

    def fill_register(self, register: Register) -> None:
        coordinates = ", ".join(map(str, register.coordinates or ()))
        for name, line in self.particulars.items():
            line.setText(
                coordinates if name == "coordinates" else str(getattr(register, name) or "")
            )

    def read_register(self) -> Register:
        texts: dict[str, Any] = {
            name: line.text().strip() for name, line in self.particulars.items()
        }
        texts["coordinates"] = typed_coordinates(text) if (text := texts["coordinates"]) else None
        texts["due"] = typed_date(text).date() if (text := texts["due"]) else None
        return Register(**texts)

    def mark(self, tones: dict[str, Tone]) -> None:
        for name, each in self.fields.items():
            set_tone(each, tones.get(name))

    @property
    def _has_vehicle(self) -> bool:
        return self.structure.example.takes_vehicle

    def _change_kind(self) -> None:
        """The one-axle example would hardly shake a deck."""
        with suppress(InputError):
            if self.structure.example.has_width and Vehicle(**self._vehicle.values()) == Vehicle():
                self._vehicle.show_values(vars(DUMP_TRUCK))
        self.rearrange()

    def _take_truck(self) -> None:
        if truck := TRUCKS.get(self.truck.currentText()):
            self._vehicle.show_values(vars(truck))
            self.truck.setCurrentIndex(0)
            self.edited.emit()

    def rearrange(self) -> None:
        for form in self._forms.values():
            form.setVisible(form is self.structure)
            form.rearrange()
        self._vehicle_card.setVisible(self._has_vehicle)
        self.edited.emit()
