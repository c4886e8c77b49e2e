"""The fields that describe one kind of structure."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spanperch.views.quantities import QuantityField
from spanperch.views.widgets import captioned, column, row, set_tone
from spanperch_core.bridge import Bridge
from spanperch_core.errors import InputError


class Quantities(QWidget):
    """`quantities` gives each field's caption and unit, under its name in a dataclass."""

    edited = Signal()

    quantities: ClassVar[dict[str, tuple[str, str]]]
    lists: ClassVar[tuple[str, ...]] = ()  # those that take several numbers

    def __init__(self) -> None:
        super().__init__()
        self.fields = {name: QuantityField(*each) for name, each in self.quantities.items()}
        self.boxes = {name: captioned(field.name, field) for name, field in self.fields.items()}
        for each in self.fields.values():
            each.textEdited.connect(self.edited)

    def lay_out(self, *lines: Sequence[str]) -> None:
        self.setLayout(column(*(row(*((self.boxes[n], 1) for n in names)) for names in lines)))

    def show_values(self, values: Mapping[str, Any]) -> None:
        for name, each in self.fields.items():
            each.set_values(*(values[name] if name in self.lists else [values[name]]))

    def values(self, *names: str) -> dict[str, Any]:
        """Of these fields, or all. Raises InputError, having marked the one at fault."""
        values = {}
        for name in names or self.fields:
            each = self.fields[name]
            try:
                values[name] = each.values() if name in self.lists else each.value()
            except InputError:
                set_tone(each, "danger")
                raise
        return values


class Form(Quantities):
    """`title` names the kind. It shows its `example` until it is filled."""

    title: ClassVar[str]
    example: ClassVar[Bridge]

    def fill(self, bridge: Any) -> None:
        self.show_values(vars(bridge))

    def rearrange(self) -> None:
        """Show only the fields that apply."""

    def ask_for(self, values: Mapping[str, Any], unknown: Sequence[str]) -> None:
        """Show what is known, and leave the rest blank, so that no example's value is saved."""
        for name in self.fields.keys() & values.keys():
            self.fields[name].set_values(*np.ravel(values[name]).tolist())
        for name in self.fields.keys() & unknown:
            self.fields[name].set_values()
        self.edited.emit()

    def read(self) -> Bridge:
        """Without its names."""
        return type(self.example)(**self.values())
