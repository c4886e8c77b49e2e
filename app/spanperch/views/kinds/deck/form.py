"""The fields that describe a deck."""

from collections.abc import Mapping, Sequence
from inspect import signature
from typing import Any, ClassVar

from PySide6.QtCore import QSignalBlocker

from spanperch.kinds.deck.description import described_deck, diaphragm_bays, girder_spacing_m
from spanperch.views.kinds.form import Form
from spanperch.views.widgets import captioned, choice, label
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS
from spanperch_core.sections import SECTIONS, SHAPES, Section

_EXAMPLES = {
    "Prestressed girders": "prestressed",
    "Steel, three spans": "steel",
    "Concrete tees": "tee",
    "Slab": "slab",
    "Adjacent boxes": "boxes",
}
_SHAPES = {
    "plate": ("Plate girder", (1.0, 0.013, 0.38, 0.028)),
    "tee": ("Tee", (0.85, 0.4)),
    "box": ("Box", (0.84, 1.22, 0.13)),
}
_OTHER = "Other, by its properties"
_PROPERTIES = ("depth_m", "centroid_m", "area_m2", "inertia_m4", "torsion_m4", "density_kg_m3")
_OF_GIRDERS = ("girder_spacing_m", "section", "girder_modulus_pa", "diaphragm_bays")
_WHOLE = {"girder_count": "girders", "diaphragm_bays": "bays between diaphragms"}


class DeckForm(Form):
    title, example = "Deck: girders, tees, boxes or a slab", DECKS["prestressed"]
    quantities: ClassVar = {
        "spans_m": ("Spans, as 20+26+20", "length"),
        "width_m": ("Width", "length"),
        "skew_deg": ("Skew", "°"),
        "girder_count": ("Girders (0 for a slab)", ""),
        "girder_spacing_m": ("Their spacing", "length"),
        "dimensions": ("Dimensions", "section"),
        "girder_depth_m": ("Girder's depth", "section"),
        "girder_centroid_m": ("Centroid below its top", "section"),
        "girder_area_m2": ("Area", "area"),
        "girder_inertia_m4": ("Second moment", "inertia"),
        "girder_torsion_m4": ("Torsion constant", "inertia"),
        "girder_density_kg_m3": ("Girder's density", "density"),
        "girder_modulus_pa": ("Girder's modulus", "modulus"),
        "diaphragm_bays": ("Diaphragm bays a span", ""),
        "diaphragm_rigidity_n_m2": ("A diaphragm's EI", "rigidity"),
        "slab_depth_m": ("Slab's depth", "section"),
        "slab_modulus_pa": ("Slab's modulus", "modulus"),
        "slab_density_kg_m3": ("Slab's density", "density"),
        "surfacing_kg_m2": ("Surfacing", "mass_per_area"),
        "barrier_kg_m": ("Each barrier", "mass_per_length"),
    }
    lists = ("spans_m", "dimensions")

    def __init__(self) -> None:
        super().__init__()
        self._filled = DECKS["prestressed"]
        shapes = {f"{title}, by its dimensions": name for name, (title, _) in _SHAPES.items()}
        self.section = choice({n: n for n in SECTIONS} | shapes | {_OTHER: _OTHER})
        self.section.activated.connect(self._choose_section)
        self.start = choice({"Choose…": None} | _EXAMPLES)
        self.start.activated.connect(self._start_from)
        self._hint = label(role="small", wrap=True)
        self.boxes |= {
            "start": captioned("Start from an example", self.start),
            "section": captioned("Section", self.section),
            "hint": captioned(" ", self._hint),
        }
        self.fields["girder_count"].textEdited.connect(self.rearrange)
        self.lay_out(
            ("spans_m", "width_m", "skew_deg"),
            ("girder_count", "girder_spacing_m", "start"),
            ("section", "girder_modulus_pa"),
            ("dimensions", "hint"),
            [f"girder_{name}" for name in _PROPERTIES[:3]],
            [f"girder_{name}" for name in _PROPERTIES[3:]],
            ("diaphragm_bays", "diaphragm_rigidity_n_m2"),
            ("slab_depth_m", "slab_modulus_pa", "slab_density_kg_m3"),
            ("surfacing_kg_m2", "barrier_kg_m"),
        )

    def fill(self, bridge: Deck) -> None:
        self._filled = bridge
        shown = self._shown(bridge)
        if not bridge.girder_offsets_m:  # ready for the day it gets girders
            shown |= SECTIONS["AASHTO IV"].deck_fields
        self.show_values(shown | {"dimensions": ()})
        known = (name for name, section in SECTIONS.items() if _is_section(shown, section))
        with QSignalBlocker(self.section):
            self.section.setCurrentIndex(self.section.findData(next(known, _OTHER)))
        self.rearrange()

    def ask_for(self, values: Mapping[str, Any], unknown: Sequence[str]) -> None:
        if "section" in unknown:
            self.section.setPlaceholderText("Choose…")
            self.section.setCurrentIndex(-1)
        super().ask_for(values, unknown)
        self.rearrange()

    def read(self) -> Deck:
        """Only what was retyped changes, so that uneven girders or diaphragms are kept."""
        values = self.values(*(n for n in self.fields if not self.boxes[n].isHidden()))
        for name, noun in _WHOLE.items():
            if values.get(name, 0) % 1:
                raise InputError(f"the number of {noun} must be a whole number")
        values |= {name: int(values[name]) for name in _WHOLE if name in values}
        if values["girder_count"] and (section := self._section(values.pop("dimensions", ()))):
            values = section.deck_fields | values
        before = self._shown(self._filled)
        changes = {name: value for name, value in values.items() if value != before.get(name)}
        if changes.keys() & {"girder_count", "girder_spacing_m"}:
            changes["width_m"] = values["width_m"]
        return described_deck(changes, self._filled)

    def _section(self, sizes_m: tuple[float, ...]) -> Section | None:
        if (name := self.section.currentData()) is None:
            raise InputError("choose the girders' section")
        if name not in SHAPES:
            return SECTIONS.get(name)
        if len(sizes_m) != len(_SHAPES[name][1]):
            raise InputError(f"give the section's dimensions: {self._hint.text().lower()}")
        return SHAPES[name](*sizes_m)

    @staticmethod
    def _shown(deck: Deck) -> dict[str, Any]:
        return vars(deck) | {
            "girder_count": len(deck.girder_offsets_m),
            "girder_spacing_m": girder_spacing_m(deck),
            "diaphragm_bays": diaphragm_bays(deck),
        }

    def _start_from(self) -> None:
        if family := self.start.currentData():
            self.start.setCurrentIndex(0)
            self.fill(DECKS[family])

    def _choose_section(self) -> None:
        if (name := self.section.currentData()) is None:
            return
        if name in SHAPES:
            self.fields["dimensions"].set_values(*_SHAPES[name][1])
            wanted = ", ".join(signature(SHAPES[name]).parameters)
            self._hint.setText(wanted.replace("_", " ").capitalize())
        if section := self._section(_SHAPES.get(name, ("", ()))[1]):
            for field, value in section.deck_fields.items():
                self.fields[field].set_values(value)
        self.rearrange()

    def rearrange(self) -> None:
        has_girders = self.fields["girder_count"].text().strip() != "0"
        chosen = self.section.currentData() if has_girders else None
        shown = dict.fromkeys((*_OF_GIRDERS, "diaphragm_rigidity_n_m2"), has_girders)
        shown |= dict.fromkeys(("dimensions", "hint"), chosen in SHAPES)
        shown |= {f"girder_{name}": chosen == _OTHER for name in _PROPERTIES}
        for name, is_shown in shown.items():
            self.boxes[name].setVisible(is_shown)
        self.edited.emit()


def _is_section(values: dict[str, Any], section: Section) -> bool:
    return all(values[f"girder_{n}"] == section.deck_fields[f"girder_{n}"] for n in _PROPERTIES)
