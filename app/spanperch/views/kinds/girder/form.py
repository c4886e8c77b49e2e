"""The fields that describe a beam."""

from dataclasses import replace
from typing import ClassVar

from PySide6.QtWidgets import QCheckBox

from spanperch.views.kinds.form import Form
from spanperch.views.widgets import captioned, choice
from spanperch_core.errors import InputError
from spanperch_core.girder import PAPER_GIRDER, Girder

_MATERIALS = {
    "Concrete": (PAPER_GIRDER.modulus_pa, PAPER_GIRDER.density_kg_m3),
    "Steel": (205e9, 7850.0),
    "Timber": (11e9, 500.0),
}


class GirderForm(Form):
    title, example = "Girder", PAPER_GIRDER
    quantities: ClassVar = {
        "span_m": ("Span", "length"),
        "depth_m": ("Depth", "section"),
        "width_m": ("Width", "section"),
        "area_m2": ("Area", "area"),
        "inertia_m4": ("Second moment", "inertia"),
        "modulus_pa": ("Modulus", "modulus"),
        "density_kg_m3": ("Density", "density"),
        "girder_count": ("Girders side by side", ""),
        "skew_deg": ("Skew", "°"),
    }

    def __init__(self) -> None:
        super().__init__()
        self.section = choice({"Rectangle": True, "Other shape": False}, self._rearrange)
        self.material = choice({name: name for name in (*_MATERIALS, "Other")})
        self.material.activated.connect(self._fill_material)
        self.continuous = QCheckBox("Continuous over a support")
        self.continuous.toggled.connect(self.edited)
        self.boxes |= {
            "section": captioned("Section", self.section),
            "material": captioned("Material", self.material),
            "continuous": captioned(" ", self.continuous),
        }
        self.lay_out(
            ("span_m", "depth_m", "section", "width_m"),
            ("area_m2", "inertia_m4"),
            ("material", "modulus_pa", "density_kg_m3"),
            ("girder_count", "skew_deg", "continuous"),
        )

    def fill(self, bridge: Girder) -> None:
        self.show_values(
            vars(bridge) | {"width_m": bridge.width_m or bridge.area_m2 / bridge.depth_m}
        )
        self.continuous.setChecked(bridge.continuous)
        self.section.setCurrentIndex(self.section.findData(bridge.width_m is not None))
        self._rearrange()

    def read(self) -> Girder:
        beam = self.values("span_m", "depth_m", "modulus_pa", "density_kg_m3")
        if self.section.currentData():
            girder = Girder.rectangular(**beam, **self.values("width_m"))
        else:
            girder = Girder(**beam, **self.values("area_m2", "inertia_m4"))
        count, skew_deg = self.values("girder_count", "skew_deg").values()
        if count % 1:
            raise InputError("the number of girders must be a whole number")
        known = {values: name for name, values in _MATERIALS.items()}
        self.material.setCurrentText(known.get((girder.modulus_pa, girder.density_kg_m3), "Other"))
        continuous = self.continuous.isChecked()
        return replace(girder, girder_count=int(count), skew_deg=skew_deg, continuous=continuous)

    def _fill_material(self) -> None:
        if values := _MATERIALS.get(self.material.currentData()):
            for name, value in zip(("modulus_pa", "density_kg_m3"), values, strict=True):
                self.fields[name].set_values(value)
            self.edited.emit()

    def _rearrange(self) -> None:
        for name in ("width_m", "area_m2", "inertia_m4"):
            self.boxes[name].setVisible((name == "width_m") == self.section.currentData())
        self.edited.emit()
