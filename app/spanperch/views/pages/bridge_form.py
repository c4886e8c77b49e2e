"""The fields that describe a bridge and its test vehicle."""

from dataclasses import asdict, replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from spanperch.views.quantities import QuantityField
from spanperch.views.theme import Tone
from spanperch.views.widgets import captioned, card, choice, column, row, set_tone
from spanperch_core.bridge import PAPER_GIRDER, Bridge, Frame, Girder, Vehicle
from spanperch_core.errors import InputError
from spanperch_core.piers import PAPER_FRAME

_MATERIALS = {
    "Concrete": (PAPER_GIRDER.modulus_pa, PAPER_GIRDER.density_kg_m3),
    "Steel": (205e9, 7850.0),
    "Timber": (11e9, 500.0),
}
_TEXTS = {
    "identity": "Name or number",
    "first_abutment": "First abutment (positions start here)",
    "second_abutment": "Second abutment",
}
# Each is named after its field in `Girder`, `Frame` or `Vehicle`: its caption, and its unit.
_QUANTITIES = {
    "span_m": ("Span", "length"),
    "depth_m": ("Depth", "section"),
    "width_m": ("Width", "section"),
    "area_m2": ("Area", "area"),
    "inertia_m4": ("Second moment", "inertia"),
    "modulus_pa": ("Modulus", "modulus"),
    "density_kg_m3": ("Density", "density"),
    "girder_count": ("Girders side by side", ""),
    "skew_deg": ("Skew", "°"),
    "spans_m": ("Spans, with spaces between", "length"),
    "pier_heights_m": ("Pier heights", "length"),
    "girder_area_m2": ("Deck area", "area"),
    "girder_inertia_m4": ("Deck second moment", "inertia"),
    "girder_modulus_pa": ("Deck modulus", "modulus"),
    "pier_area_m2": ("Pier area", "area"),
    "pier_inertia_m4": ("Pier second moment", "inertia"),
    "pier_modulus_pa": ("Pier modulus", "modulus"),
    "axle_masses_kg": ("Axle masses, front first", "mass"),
    "axle_offsets_m": ("Distances behind the front axle", "length"),
    "speed_m_s": ("Speed", "speed"),
}
_FRAME_SECTIONS = [
    [f"{p}_{n}" for n in ("area_m2", "inertia_m4", "modulus_pa")] for p in ("girder", "pier")
]
_FRAME_FIELDS = ("spans_m", "pier_heights_m", *_FRAME_SECTIONS[0], *_FRAME_SECTIONS[1])
EXAMPLES = (PAPER_GIRDER, PAPER_FRAME)


class BridgeForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.texts = {name: QLineEdit(maxLength=200) for name in _TEXTS}
        self.fields = {name: QuantityField(*described) for name, described in _QUANTITIES.items()}
        self.kind = choice(
            {"Girder": Girder.kind, "Rigid frame on piers": Frame.kind}, self._rearrange
        )
        self.section = choice({"Rectangle": True, "Other shape": False}, self._rearrange)
        self.material = choice({name: name for name in (*_MATERIALS, "Other")})
        self.material.activated.connect(self._fill_material)
        self.continuous = QCheckBox("Continuous over a support")
        self.continuous.toggled.connect(self.edited)
        for line in (*self.texts.values(), *self.fields.values()):
            line.textEdited.connect(self.edited)
        self._boxes = box = {
            **{name: captioned(_TEXTS[name], line) for name, line in self.texts.items()},
            **{name: captioned(field.name, field) for name, field in self.fields.items()},
            "section": captioned("Section", self.section),
            "material": captioned("Material", self.material),
            "continuous": captioned(" ", self.continuous),
        }

        def line_of(*names: str) -> Any:
            return row(*((box[name], 1) for name in names))

        self._vehicle: QFrame = card(
            row((box["axle_masses_kg"], 3), (box["axle_offsets_m"], 3), (box["speed_m_s"], 2)),
            title="Test vehicle",
        )
        self.setLayout(
            column(
                card(
                    row((box["identity"], 1), (captioned("Kind of bridge", self.kind), 1)),
                    line_of("first_abutment", "second_abutment"),
                    title="Bridge",
                ),
                card(
                    line_of("span_m", "depth_m", "section", "width_m"),
                    line_of("area_m2", "inertia_m4"),
                    line_of("spans_m", "pier_heights_m"),
                    *(line_of(*names) for names in _FRAME_SECTIONS),
                    line_of("material", "modulus_pa", "density_kg_m3"),
                    line_of("girder_count", "skew_deg", "continuous"),
                    title="Structure, from the drawings",
                ),
                self._vehicle,
                None,
                spacing=10,
            )
        )

    def fill(self, bridge: Bridge, vehicle: Vehicle) -> None:
        """The other kind's fields get an example, so that switching kinds shows a drawing."""
        girder = bridge if isinstance(bridge, Girder) else PAPER_GIRDER
        values = asdict(PAPER_FRAME) | asdict(girder) | asdict(bridge) | asdict(vehicle)
        values["width_m"] = girder.width_m or girder.area_m2 / girder.depth_m
        for name, line in self.texts.items():
            line.setText(values[name])
        for name, field in self.fields.items():
            field.set_values(*(values[name] if isinstance(values[name], tuple) else [values[name]]))
        self.continuous.setChecked(girder.continuous)
        self.section.setCurrentIndex(self.section.findData(girder.width_m is not None))
        self.kind.setCurrentIndex(self.kind.findData(bridge.kind))
        self._rearrange()

    def read(self) -> tuple[Bridge, Vehicle]:
        """Raises InputError, having marked the field at fault where that is known."""
        self.mark({})
        names: dict[str, Any] = {name: line.text().strip() for name, line in self.texts.items()}
        if self.kind.currentData() == Frame.kind:
            return Frame(**self._values("density_kg_m3", *_FRAME_FIELDS), **names), Vehicle()
        beam = self._values("span_m", "depth_m", "modulus_pa", "density_kg_m3")
        if self.section.currentData():
            girder = Girder.rectangular(**beam, **self._values("width_m"))
        else:
            girder = Girder(**beam, **self._values("area_m2", "inertia_m4"))
        deck = self._values("girder_count", "skew_deg")
        if deck["girder_count"] % 1:
            raise InputError("the number of girders must be a whole number")
        deck |= {
            "girder_count": int(deck["girder_count"]),
            "continuous": self.continuous.isChecked(),
        }
        known = {values: name for name, values in _MATERIALS.items()}
        self.material.setCurrentText(known.get((girder.modulus_pa, girder.density_kg_m3), "Other"))
        vehicle = Vehicle(**self._values("axle_masses_kg", "axle_offsets_m", "speed_m_s"))
        return replace(girder, **deck, **names), vehicle

    def mark(self, tones: dict[str, Tone]) -> None:
        for name, field in self.fields.items():
            set_tone(field, tones.get(name))

    def _values(self, *names: str) -> dict[str, Any]:
        values = {}
        for name in names:
            field = self.fields[name]
            is_list = name in ("spans_m", "pier_heights_m", "axle_masses_kg", "axle_offsets_m")
            try:
                values[name] = field.values() if is_list else field.value()
            except InputError:
                self.mark({name: "danger"})
                raise
        return values

    def _fill_material(self) -> None:
        if values := _MATERIALS.get(self.material.currentData()):
            for name, value in zip(("modulus_pa", "density_kg_m3"), values, strict=True):
                self.fields[name].set_values(value)
            self.edited.emit()

    def _rearrange(self) -> None:
        is_frame = self.kind.currentData() == Frame.kind
        unused = ("area_m2", "inertia_m4") if self.section.currentData() else ("width_m",)
        for name, box in self._boxes.items():
            for_both = name in (*_TEXTS, "density_kg_m3")
            box.setVisible(for_both or ((name in _FRAME_FIELDS) == is_frame and name not in unused))
        self._vehicle.setVisible(not is_frame)
        self.edited.emit()
