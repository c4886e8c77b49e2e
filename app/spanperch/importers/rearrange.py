"""Put a table in the one shape that the rest takes: a column a sensor, one clock, oldest first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from spanperch.importers.limits import MAX_COLUMNS, MAX_PASSES
from spanperch.importers.quantities import is_clock, quantity_of, rises
from spanperch.importers.source import Column, Table
from spanperch.importers.spool import Scratch, SpooledColumn
from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError

_EXPORTED_PLACE = re.compile(r"(.*) (position|offset|point)")
_LEAST_ROWS = 16


def rearranged(table: Table, scratch: Scratch) -> list[Table]:
    if len(table.head) < 2:
        return [table]
    parts = _exported(table, scratch) or _by_node(table, scratch) or _by_clock(table)
    return [_oldest_first(part, scratch) for part in parts or [_unwrapped(table)]]


def _by_node(table: Table, scratch: Scratch) -> list[Table]:
    """A row for each node at each instant."""
    key = next((k for k, column in enumerate(table.columns) if column.quantity == "node"), None)
    if key is None:
        return []
    others = [k for k in range(len(table.columns)) if k != key]
    if len(groups := _grouped(table, key, scratch, MAX_COLUMNS // len(others))) < 2:
        return [table.with_columns(others)]
    parts = []
    for label, rows in groups.items():
        node = f"{table.columns[key].name} {label}" if label.isdecimal() else label
        part = _spooled(table, rows).with_columns(others)
        parts.append(replace(part, name=node, node=node, clock="nodes"))
    return parts


def _exported(table: Table, scratch: Scratch) -> list[Table]:
    """Our own CSV: passes one below another, and each channel's place beside its samples."""
    columns = table.columns
    key = next((k for k, column in enumerate(columns) if column.quantity == "pass"), None)
    if key is None:
        return []
    places = {
        m.groups(): k for k, c in enumerate(columns) if (m := _EXPORTED_PLACE.fullmatch(c.name))
    }
    names, sensors = {column.name for column in columns}, dict[str, list[int]]()
    for k, column in enumerate(columns[1:key], 1):
        stem = column.name[:-2]
        is_axis = {f"{stem} {axis}" for axis in "xyz"} <= names
        sensors.setdefault(stem if is_axis else column.name, []).append(k)
    parts = []
    for label, rows in _grouped(table, key, scratch, MAX_PASSES).items():
        for sensor, indices in sensors.items():
            own = SpooledColumn(scratch.folder, len(columns))
            for block, _ in _spooled(table, rows).blocks(range(len(columns))):
                own.append(block[~np.isnan(block[:, indices]).all(axis=1)])
            if not len(own):
                continue
            at = {kind: k for (name, kind), k in places.items() if name == sensor}
            cells = {kind: float(own[0][k]) for kind, k in at.items() if np.isfinite(own[0][k])}
            place: dict[str, Any] = {
                "position_m": cells.get("position"),
                "offset_m": cells.get("offset"),
                "point": columns[at["point"]].label(cells["point"]) if "point" in cells else "",
            }
            part = _spooled(table, own).with_columns([0, *indices])
            placed = (replace(column, sensor=sensor, **place) for column in part.columns[1:])
            parts.append(replace(part, columns=(columns[0], *placed), name=label, clock=label))
    return parts


def _grouped(table: Table, key: int, scratch: Scratch, most: int) -> dict[str, SpooledColumn]:
    groups: dict[str, SpooledColumn] = {}
    column = table.columns[key]
    for block, _ in table.blocks(range(len(table.columns))):
        for code in np.unique(block[np.isfinite(block[:, key]), key]):
            if (label := column.label(float(code))) not in groups:
                groups[label] = SpooledColumn(scratch.folder, len(table.columns))
            if len(groups) > most:
                raise InputError(f"its column {column.name} has more than {most:,} values")
            groups[label].append(block[block[:, key] == code])
    return groups


def _by_clock(table: Table) -> list[Table]:
    """Pairs of columns, such as t1, a1, t2, a2."""
    clocks = [k for k, c in enumerate(table.columns) if is_clock(c, table.readings[k])]
    edges = [*clocks, len(table.columns)]
    spans = [range(*pair) for pair in pairwise(edges)]
    measured = [
        sum(quantity_of(table.columns[k]) in ("", "acceleration", "voltage") for k in span[1:])
        for span in spans
    ]
    if len(clocks) < 2 or clocks[0] or not all(measured):
        return []
    first, *others = (table.readings[k] for k in clocks)
    if all(np.array_equal(first, other) for other in others):
        return []
    return [table.with_columns(list(span)) for span in spans]


def _oldest_first(table: Table, scratch: Scratch) -> Table:
    timed = [k for k, column in enumerate(table.columns) if quantity_of(column) == "time"]
    if any(rises(table.readings[k]) for k in timed) or not any(
        is_clock(table.columns[k], -table.readings[k]) for k in timed or [0]
    ):
        return table
    rows = SpooledColumn(scratch.folder, len(table.columns))
    for block, _ in table.blocks(range(len(table.columns))):
        rows.append(block)
    return replace(_spooled(table, rows, -1), notes=(*table.notes, "its newest row was first"))


def _unwrapped(table: Table) -> Table:
    """One sensor's samples, several to a row, as strong-motion records are printed."""
    head = table.head[np.isfinite(table.head).all(axis=1)]
    if len(table.columns) < 2 or len(head) < _LEAST_ROWS:
        return table
    along = np.abs(np.diff(head, axis=1)).mean(axis=0)
    around = np.abs(head[1:, 0] - head[:-1, -1]).mean()
    down = np.abs(np.diff(head, axis=0)).mean()
    is_one_trace = np.allclose(along, around, rtol=0.3, atol=0) and around < 0.8 * down
    if not (is_one_trace or table.wraps) or rises(head[:, 0]):
        return table

    def read(_: Sequence[int], rows: int) -> Iterator[tuple[Floats, float]]:
        for block, share in table.read(range(len(table.columns)), rows // len(table.columns) + 1):
            yield block[~np.isnan(block)][:, None], share

    note = f"each row holds {len(table.columns)} samples of one sensor"
    column = Column("column 1", table.columns[0].unit, labelled=False)
    return replace(table, columns=(column,), read=read, notes=(*table.notes, note))


def _spooled(table: Table, rows: SpooledColumn, direction: int = 1) -> Table:
    def read(indices: Sequence[int], size: int) -> Iterator[tuple[Floats, float]]:
        for done in range(0, len(rows), size):
            stop = min(done + size, len(rows))
            block = rows[done:stop] if direction > 0 else rows[len(rows) - stop : len(rows) - done]
            yield block[::direction, list(indices)], stop / len(rows)

    return replace(table, read=read)
