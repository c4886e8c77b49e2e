"""A file's columns, one a row, with what the user may change about each."""

import re
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QComboBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidgetItem,
    QWidget,
)

from spanperch.importers.mapping import Mapping
from spanperch.importers.selection import Role, Selection
from spanperch.importers.units import ACCELERATION_UNITS_M_S2, canonical
from spanperch.units import parse_measure, parse_number
from spanperch.views.quantities import current_units
from spanperch.views.theme import current_theme
from spanperch.views.widgets import Table
from spanperch_core.arrays import Floats
from spanperch_core.errors import in_window
from spanperch_core.location import Place

NAME, VALUES, UNIT, CHANNEL, PLACE, REMARK = range(6)
_Index = QModelIndex | QPersistentModelIndex


class _UnitEditor(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: _Index) -> QWidget:
        editor = QComboBox(parent, editable=True)
        editor.addItems(list(ACCELERATION_UNITS_M_S2))
        editor.activated.connect(lambda _: self.commitData.emit(editor))
        return editor

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: _Index) -> None:
        if isinstance(editor, QComboBox):
            model.setData(index, editor.currentText())


class ColumnTable(Table):
    """Emits `edited` with the row and column of a cell that the user changed."""

    edited = Signal(int, int)

    def __init__(self) -> None:
        position = f"Position, {current_units().length.symbol}"
        super().__init__(("Column", "First values", "Unit", "Channel", position, ""))
        self.setAccessibleName("Columns")
        self.setEditTriggers(self.EditTrigger.AllEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setItemDelegateForColumn(UNIT, _UnitEditor(self))
        self.horizontalHeader().setMinimumSectionSize(110)
        self.roles: list[Role] = []
        self.cellChanged.connect(self.edited)

    def show_selections(self, selections: list[Selection], mapping: Mapping) -> None:
        self.blockSignals(True)
        self.roles = [role for selection in selections for role in selection.roles]
        heads = [values for selection in selections for values in selection.table.head[:3].T]
        self.setRowCount(len(self.roles))
        for row, (role, values) in enumerate(zip(self.roles, heads, strict=True)):
            self._show_role(row, role, values, mapping)
        self.blockSignals(False)

    def changes(self, row: int, column: int, mapping: Mapping) -> dict[str, Any]:
        """The fields of the mapping that the cell's new content changes."""
        name, item = self.roles[row].column.name, self.item(row, column)
        text = item.text().strip() if item else ""
        if column == PLACE:
            places = {
                k: v for k, v in mapping.places.items() if k not in (name, self.roles[row].channel)
            }
            return {"places": places | ({name: _place(text)} if text else {})}
        columns = mapping.model_dump()["columns"]
        if columns is None:
            columns = {role.column.name: {} for role in self.roles if role.channel}
        if column == NAME and item and item.checkState() != Qt.CheckState.Checked:
            columns.pop(name, None)
        else:
            chosen = columns.setdefault(name, {})
            if column == CHANNEL:
                chosen["channel"] = text or None
            elif column == UNIT:
                number = re.fullmatch(r"×? ?([-+]?[\d.,]+(?:[eE][-+]?\d+)?)", text)
                chosen["unit"] = None if number else text or None
                chosen["scale_m_s2"] = parse_number("Scale", number[1]) if number else None
        return {"columns": columns}

    def _show_role(self, row: int, role: Role, values: Floats, mapping: Mapping) -> None:
        column = role.column
        place = mapping.places.get(role.channel, mapping.places.get(column.name, column.place))
        leads = bool(role.channel) and all(r.channel != role.channel for r in self.roles[:row])
        wanted = bool(role.channel) or column.name in (mapping.columns or ())
        remark = role.remark or ("needs a unit" if not role.scale_m_s2 else "")
        texts = (
            column.name,
            "   ".join(f"{value:.6g}" if np.isfinite(value) else "–" for value in values),
            _unit_text(role) or column.unit,
            role.channel,
            ""
            if place is None or not leads
            else place
            if isinstance(place, str)
            else ":".join(map(current_units().length.number, np.atleast_1d(place))),
            in_window(remark),
        )
        editable = {UNIT: wanted, CHANNEL: bool(role.channel), PLACE: leads}
        theme = current_theme()
        for index, text in enumerate(texts):
            if (item := self.item(row, index)) is None:
                self.setItem(row, index, item := QTableWidgetItem())
            item.setText(text)
            item.setForeground(QColor(theme.text if role.channel else theme.muted))
            flags = Qt.ItemFlag.ItemIsEnabled
            if editable.get(index):
                flags |= Qt.ItemFlag.ItemIsEditable
            if index == NAME and role.remark != "time":
                flags |= Qt.ItemFlag.ItemIsUserCheckable
            if index == NAME:
                item.setCheckState(Qt.CheckState.Checked if wanted else Qt.CheckState.Unchecked)
            item.setFlags(flags)


def _unit_text(role: Role) -> str:
    if not role.scale_m_s2:
        return ""
    fitting = [unit for unit, scale in ACCELERATION_UNITS_M_S2.items() if scale == role.scale_m_s2]
    if canonical(role.column.unit) in fitting:
        return canonical(role.column.unit)
    return fitting[0] if fitting else f"× {role.scale_m_s2:.10g}"


def _place(text: str) -> Place:
    if re.fullmatch(r"pier ?\d+[- ](top|base)", text.lower()):
        return re.sub(r"pier ?(\d+)[- ]", r"pier\1-", text.lower())
    if not re.match(r"[-+−.,]?\d", text):
        return text  # a named point
    along, colon, across = text.partition(":")
    along_m = parse_measure("Position", along, length := current_units().length)
    return (along_m, parse_measure("Offset", across, length)) if colon else along_m
