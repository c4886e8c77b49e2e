"""The fields that describe a frame."""

from itertools import batched
from typing import ClassVar

from spanperch.views.kinds.form import Form
from spanperch_core.frame import PAPER_FRAME


class FrameForm(Form):
    title, example = "Rigid frame on piers", PAPER_FRAME
    quantities: ClassVar = {
        "spans_m": ("Spans, with spaces between", "length"),
        "pier_heights_m": ("Pier heights", "length"),
        "density_kg_m3": ("Density", "density"),
        "girder_area_m2": ("Deck area", "area"),
        "girder_inertia_m4": ("Deck second moment", "inertia"),
        "girder_modulus_pa": ("Deck modulus", "modulus"),
        "pier_area_m2": ("Pier area", "area"),
        "pier_inertia_m4": ("Pier second moment", "inertia"),
        "pier_modulus_pa": ("Pier modulus", "modulus"),
    }
    lists = ("spans_m", "pier_heights_m")

    def __init__(self) -> None:
        super().__init__()
        self.lay_out(*batched(self.fields, 3, strict=True))
