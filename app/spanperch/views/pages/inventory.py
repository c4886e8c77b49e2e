"""Choose a structure from a National Bridge Inventory file, to start its description."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from spanperch.importers.inventory import Listed, read_inventory
from spanperch.report.office import matches
from spanperch.views.background import BusyBar
from spanperch.views.quantities import current_units
from spanperch.views.widgets import Cell, Table, button, column, label, row

_MOST_SHOWN = 1000
_CAN = {"diagnose": "Diagnose", "track": "Only track", "neither": "Neither"}


class InventoryDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(path.name)
        self.resize(1200, 620)
        self._every: list[tuple[Listed, list[object]]] = []  # each with what the filter reads
        self._shown: list[Listed] = []
        self.filter = QLineEdit(placeholderText="Filter, such as: diagnose steel")
        self.filter.textChanged.connect(self._show)
        headings = ("Structure", "Type", "Spans", "Longest", "Skew", "Spanperch can")
        self.table, self.busy, self._count = Table(headings, True), BusyBar(), label(role="small")
        self.table.activated.connect(self._choose)
        self.choose_button = button("Describe this bridge", self._choose, "primary")
        actions = row((self._count, 1), button("Cancel", self.reject), self.choose_button)
        self.setLayout(column(self.filter, self.busy, (self.table, 1), actions, margin=12))
        self.finished.connect(self.busy.cancel)
        self.busy.start("Reading the inventory", lambda _: read_inventory(path), self._take)

    def _take(self, every: list[Listed]) -> None:
        self._every = [(each, [*each.values().values()]) for each in every]
        self._show()

    def _show(self) -> None:
        found = [each for each, values in self._every if matches(values, self.filter.text())]
        self._shown = found[:_MOST_SHOWN]
        self.table.show_rows([_cells(each) for each in self._shown])
        self.table.selectRow(0)
        count = sum(each.capability[0] == "diagnose" for each in found)
        cut = f" The first {_MOST_SHOWN:,} are shown." * (len(found) > _MOST_SHOWN)
        self._count.setText(f"{count:,} of these {len(found):,} can be diagnosed.{cut}")

    def _choose(self) -> None:
        if (index := self.table.selected_index()) is not None:
            self.accept()
            self.chosen.emit(self._shown[index])


def _cells(listed: Listed) -> list[Cell]:
    can, why = listed.capability
    return [
        listed.name,
        listed.type_text,
        (str(listed.spans), listed.spans),
        (current_units().length.text(listed.longest_span_m), listed.longest_span_m),
        (f"{listed.skew_deg:g}°", listed.skew_deg),
        ": ".join(filter(None, (_CAN[can], why))),
    ]
