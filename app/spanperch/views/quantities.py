"""The units the window is showing, and a field for typing measurements in them."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit

from spanperch.records.preferences import prefer
from spanperch.units import SI, UNITS, Unit, Units, parse_measure, parse_measures
from spanperch.views.widgets import choice, label, row
from spanperch_core.errors import InputError


class _Measures(QObject):
    changed = Signal(str)
    current = SI


measures = _Measures()


def current_units() -> Units:
    return measures.current


def apply_units(units: Units) -> None:
    measures.current = units
    measures.changed.emit(units.name)


def choose_units(name: str) -> None:
    apply_units(UNITS[name])
    prefer(units=name)


def units_choice() -> QComboBox:
    box = choice({name: name for name in UNITS})
    box.setAccessibleName("Units")
    box.setCurrentText(current_units().name)
    box.textActivated.connect(choose_units)
    measures.changed.connect(box.setCurrentText)
    return box


class QuantityField(QLineEdit):
    """One number, or several with spaces between. `kind` is a field of `Units`, or a symbol.

    Values are SI. One that was set and not retyped comes back exactly, whatever the units shown.
    """

    def __init__(self, name: str, kind: str, *values_si: float) -> None:
        super().__init__()
        self.name, self._kind = name, kind
        self.setAccessibleName(name)
        self._symbol = label(role="small")
        self.setLayout(row(None, self._symbol, margin=7))
        self._symbol.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.set_values(*values_si)
        measures.changed.connect(self._convert)

    def set_values(self, *values_si: float) -> None:
        self._unit: Unit = getattr(current_units(), self._kind, Unit(self._kind, 1, 2))
        self._given = values_si
        self._given_text = " ".join(f"{float(f'{self._unit.of(v):.5g}'):.10g}" for v in values_si)
        self.setText(self._given_text)
        self._symbol.setText(self._unit.symbol)
        self.setTextMargins(0, 0, self._symbol.sizeHint().width() + 2, 0)

    def retype(self, text: str, units: Units) -> None:
        """As it was once typed, in those units."""
        if (text, units) != (self.text(), current_units()):
            self._unit, self._given = getattr(units, self._kind, self._unit), ()
            self.setText(text)
            if units != current_units():
                self._convert()

    def values(self) -> tuple[float, ...]:
        if self._given and self.text() == self._given_text:
            return self._given
        return parse_measures(self.name, self.text(), self._unit)

    def value(self) -> float:
        if len(self._given) == 1 and self.text() == self._given_text:
            return self._given[0]
        return parse_measure(self.name, self.text(), self._unit)

    def _convert(self) -> None:
        try:
            values = self.values()
        except InputError:
            values = ()
        self.set_values(*values)
