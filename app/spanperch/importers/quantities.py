"""What a column holds, by its heading and by how its values behave."""

import re
from collections.abc import Sequence

import numpy as np

from spanperch.importers.source import Column, Table
from spanperch.importers.units import UNCALIBRATED, quantity_of_name, quantity_of_unit, words_of
from spanperch_core.arrays import Floats

_MAGNITUDES = {"abs", "absolute", "magnitude", "total", "norm", "resultant", "rms", "svm", "betrag"}
_BESIDE_AN_ACCELEROMETER = dict.fromkeys(("g", "w", "as"), "rotation") | {"m": "magnetic field"}


def quantity_of(column: Column) -> str:
    by_unit = quantity_of_unit(column.unit)
    by_name = quantity_of_name(column.name) if column.labelled else ""
    if by_name == "spectral density" or (by_name and by_unit in UNCALIBRATED):
        return column.quantity or by_name
    return column.quantity or by_unit or by_name


def rises(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).any() and (steps < 0).sum() <= len(steps) // 500 + (len(steps) > 50))


def is_clock(column: Column, values: Floats) -> bool:
    """A few readings can rise by chance, and a quiet sensor's can seem to by seldom changing."""
    if quantity := quantity_of(column):
        return quantity == "time" and rises(values)
    return len(values) >= 16 and rises(values) and len(np.unique(values)) >= 16


def not_a_sensor(table: Table, index: int) -> str:
    """What else the column is, where its unit does not tell. Empty if it may be a sensor."""
    column, values = table.columns[index], table.readings[index]
    words = words_of(column.name)
    is_named = bool(_MAGNITUDES & {*words}) and not {*"xyz"} & {*words}
    if len(values) and values.min() >= 0 and (is_named or _is_norm(table, index)):
        return "a magnitude"
    if quantity_of(column):
        return ""
    if len(values) > 8 and (np.diff(values) == 1).mean() > 0.9:
        return "a counter"
    return "a clock or a counter" if is_clock(column, values) else _by_letter(column, table.columns)


def _is_norm(table: Table, index: int) -> bool:
    """Of the three columns before it, or of an x, y and z after it."""
    after = "".join(column.name[-1:].lower() for column in table.columns[index : index + 4])
    first = index + 1 if after[1:] == "xyz" and after[0] not in "xyz" else index - 3
    rows = table.head[:, [index, *range(max(first, 0), first + 3)]]
    if first < 0 or len(rows := rows[np.isfinite(rows).all(axis=1)]) < 8:
        return False
    errors = np.linalg.norm(rows[:, 1:], axis=1) - rows[:, 0]
    return bool(np.sqrt(np.mean(errors**2)) < 0.05 * rows[:, 0].std())


def _by_letter(column: Column, columns: Sequence[Column]) -> str:
    """Beside `ax`, `gx` is a gyroscope and `mx` a compass."""
    own = re.fullmatch(r"([gwm]|as)[_ ]?([xyz])", column.name.lower())
    if own and any(re.fullmatch(rf"a(cc\w*?)?[_ ]?{own[2]}", c.name.lower()) for c in columns):
        return _BESIDE_AN_ACCELEROMETER[own[1]]
    return ""
