"""Apply a mapping to a table: which column is time, which are acceleration, and in what unit."""

import re
from dataclasses import dataclass, replace

import numpy as np

from spanperch.importers.mapping import Calibration, ColumnMapping, Mapping
from spanperch.importers.options import RATE, SCALE, UNIT
from spanperch.importers.quantities import not_a_sensor, quantity_of, rises
from spanperch.importers.source import Column, Source, Table, unique_name
from spanperch.importers.timing import rival_clocks, timing
from spanperch.importers.units import (
    ACCELERATION_UNITS_M_S2,
    UNCALIBRATED,
    VOLTS,
    canonical,
    quantity_of_unit,
)
from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError, joined, phrase
from spanperch_core.structure import GRAVITY_M_S2

_MAX_RESTING_M_S2 = 3 * GRAVITY_M_S2
RESTS_TOO_HIGH = "rests above 3 g"
_AXIS = re.compile(r"(.*?)[\s_.-]*([xyz])|([xyz])[\s_.-]*(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Role:
    """What becomes of a column. It is imported if it has a `channel`; else `remark` says why not.

    An imported column with no `scale_m_s2` is waiting for the user to give its unit.
    """

    column: Column
    channel: str = ""
    scale_m_s2: float | None = None
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Selection:
    """`question` is what the user must still answer before the table can be imported."""

    table: Table
    roles: tuple[Role, ...]
    time_index: int | None = None
    time_unit_s: float = 1.0
    rate_hz: float | None = None
    question: str = ""

    @property
    def channels(self) -> dict[str, list[int]]:
        """The columns of each channel: one, or x, y and z."""
        channels: dict[str, list[int]] = {}
        for index, role in enumerate(self.roles):
            if role.channel:
                channels.setdefault(role.channel, []).append(index)
        return channels

    @property
    def summary(self) -> str:
        """The rate is a first estimate, for the user to check against the logger's setting."""
        rate_hz = self.rate_hz or 0.0
        if self.time_index is not None:
            times = self.table.head[:, self.time_index]
            times = times[np.isfinite(times)]
            rate_hz = (len(times) - 1) / float(np.ptp(times) * self.time_unit_s)
        count = len(self.channels)
        return f"{count} channel{'s' * (count != 1)} at about {float(f'{rate_hz:.4g}'):g} Hz"


def select(source: Source, mapping: Mapping) -> list[Selection]:
    """One for each table. Nothing is refused here, so that a preview can show any file."""
    columns = [column for table in source.tables for column in table.columns]
    # Beside columns that say they are acceleration, one that says nothing is something else.
    stated = any(quantity_of_unit(column.unit) == "acceleration" for column in columns)
    return [_select(source, table, mapping, stated) for table in source.tables]


def require_ready(selections: list[Selection], mapping: Mapping) -> None:
    names = [role.column.name for selection in selections for role in selection.roles]
    for wanted in (*(mapping.columns or ()), *filter(None, [mapping.time_column])):
        if wanted not in names:
            raise InputError(f"has no column {wanted!r}; it has {listed(names)}")
    if not any(selection.channels for selection in selections):
        causes = "; ".join(cause for selection in selections for cause in left_out(selection))
        raise InputError(f"holds no acceleration history: {causes or 'it has only times'}")
    for selection in selections:
        if selection.channels and selection.question:
            raise InputError(selection.question)


def left_out(selection: Selection) -> list[str]:
    by_remark: dict[str, list[str]] = {}
    for role in selection.roles:
        if not role.channel and role.remark not in ("time", "not chosen"):
            by_remark.setdefault(role.remark, []).append(role.column.name)
    return [phrase(t"{listed(names)} ({remark})") for remark, names in by_remark.items()]


def listed(names: list[str], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def safe_name(name: str) -> str:
    """HDF5 reads a slash as a folder, and a dot as this one."""
    return re.sub(r"[/\x00-\x1f]|^\.$", "_", name)


def _select(source: Source, table: Table, mapping: Mapping, stated: bool) -> Selection:
    head = table.readings
    if table.columns and quantity_of(table.columns[0]) == "frequency" and rises(head[0]):
        return Selection(table, tuple(Role(c, remark="a spectrum") for c in table.columns))
    time_index = _time_index(table, head, mapping)
    roles = [
        Role(column, remark="time") if index == time_index else _role(table, index, mapping, stated)
        for index, column in enumerate(table.columns)
    ]
    selection = Selection(table, _named(roles, table, source, mapping), time_index)
    selection = _clocked(selection, mapping)
    if unitless := [r.column.name for r in selection.roles if r.channel and not r.scale_m_s2]:
        question: str = phrase(t"no unit is stated for {listed(unitless)}; {UNIT}")
        return replace(
            selection, question=joined("; and ", filter(None, [question, selection.question]))
        )
    for channel, indices in selection.channels.items():
        if len(indices) not in (1, 3):
            question = (
                f"channel {channel!r} has {len(indices)} columns; it needs one, or x, y and z"
            )
            return replace(selection, question=question)
    return selection


def _time_index(table: Table, head: list[Floats], mapping: Mapping) -> int | None:
    names = [column.name for column in table.columns]
    if mapping.time_column in names:
        return names.index(mapping.time_column)
    named = [i for i, column in enumerate(table.columns) if quantity_of(column) == "time"]
    if named:
        # A date beside a time of day, or seconds beside microseconds: the finer one is the clock.
        return max(named, key=lambda index: (rises(head[index]), len(np.unique(head[index]))))
    first = table.columns[0]
    unexplained = not quantity_of(first) and first.name not in (mapping.columns or ())
    # A few readings can rise by chance, so a column with a name of its own needs many.
    unexplained &= not first.labelled or len(head[0]) >= 16
    return 0 if unexplained and len(head) > 1 and rises(head[0]) and not table.rate_hz else None


def _role(table: Table, index: int, mapping: Mapping, stated: bool) -> Role:
    column, values = table.columns[index], table.readings[index]
    chosen = (mapping.columns or {}).get(column.name)
    if mapping.columns is not None and chosen is None:
        return Role(column, remark="not chosen")
    quantity = quantity_of(column)
    if (
        not chosen
        and quantity in ("", "acceleration", *UNCALIBRATED)
        and (other := not_a_sensor(table, index))
    ):
        return Role(column, remark=other)
    scale_m_s2 = _scale_m_s2(chosen or ColumnMapping())
    own_m_s2 = ACCELERATION_UNITS_M_S2.get(canonical(column.unit))
    if quantity in UNCALIBRATED:
        volts = VOLTS.get(canonical(column.unit), 1.0)
        if scale_m_s2 := scale_m_s2 or volts * (mapping.scale_m_s2 or 0):
            return Role(column, column.name, scale_m_s2)
        return Role(column, remark=phrase(t"{quantity}; for an accelerometer, {SCALE}"))
    # A name is only a hint, which choosing the column overrides. A unit or the format is not.
    hinted = not column.quantity and not quantity_of_unit(column.unit)
    if quantity not in ("", "acceleration") and not (chosen and hinted):
        return Role(
            column,
            remark=f"{quantity}, in {column.unit}"
            if column.unit and quantity != "time"
            else quantity,
        )
    scale_m_s2 = scale_m_s2 or own_m_s2 or _scale_m_s2(mapping)
    if chosen or own_m_s2:
        return Role(column, column.name, scale_m_s2)
    if len(values) > 8 and not np.ptp(values) and not (scale_m_s2 and _rests(values, scale_m_s2)):
        return Role(column, remark="dead or constant")
    if column.unit and not mapping.scale_m_s2 and quantity != "acceleration":
        return Role(column, remark=f"in {column.unit}, which is not a known unit of acceleration")
    if stated and not scale_m_s2 and quantity != "acceleration":
        return Role(column, remark="no unit")
    if scale_m_s2 and not mapping.scale_m_s2 and not _rests(values, scale_m_s2):
        return Role(column, remark=f"{RESTS_TOO_HIGH}, so not acceleration in {mapping.unit}")
    return Role(column, column.name, scale_m_s2)


def _rests(values: Floats, scale_m_s2: float) -> bool:
    return not len(values) or bool(abs(np.median(values) * scale_m_s2) <= _MAX_RESTING_M_S2)


def _scale_m_s2(calibration: Calibration) -> float | None:
    return calibration.scale_m_s2 or ACCELERATION_UNITS_M_S2.get(calibration.unit or "")


def _named(roles: list[Role], table: Table, source: Source, mapping: Mapping) -> tuple[Role, ...]:
    """Give each imported column its channel. An x, y and z that feel gravity are one sensor."""
    head, taken = table.readings, [index for index, role in enumerate(roles) if role.channel]
    triads: dict[str, dict[str, int]] = {}
    for index in taken:
        if axis := _AXIS.fullmatch(roles[index].column.name):
            stem = axis[1] if axis[2] else axis[4]
            triads.setdefault(stem, {})[(axis[2] or axis[3]).lower()] = index
    if len(taken) == 3 and not any(roles[index].column.labelled for index in taken):
        triads = {"": dict(zip("xyz", taken, strict=True))}
    sensors = {index: roles[index].column.sensor for index in taken}
    for stem, axes in triads.items():
        if list(axes) == ["x", "y", "z"] and all(len(head[index]) for index in axes.values()):
            resting = [np.median(head[i]) * (roles[i].scale_m_s2 or 0) for i in axes.values()]
            if 0.8 < np.linalg.norm(resting) / GRAVITY_M_S2 < 1.2:
                name = stem if len(stem) > 1 else f"{source.path.stem} {stem}".strip()
                sensors |= {index: sensors[index] or name for index in axes.values()}
    names: dict[str, str] = {}
    for index in taken:
        column = roles[index].column
        plain = column.name
        if not column.labelled:
            plain = source.path.stem + (f" {column.name}" if len(taken) > 1 else "")
        chosen = (mapping.columns or {}).get(column.name)
        wanted = (chosen and chosen.channel) or sensors[index] or plain
        if table.node:
            is_alone = len(taken) == (3 if sensors[index] else 1)
            wanted = table.node if is_alone else f"{table.node} {wanted}"
        if wanted not in names:
            names[wanted] = unique_name(safe_name(wanted), list(names.values()))
        roles[index] = replace(roles[index], channel=names[wanted])
    return tuple(roles)


def _clocked(selection: Selection, mapping: Mapping) -> Selection:
    index, table = selection.time_index, selection.table
    unit_s, question = (None, "") if index is None else timing(table, index, mapping.time_unit)
    if mapping.rate_hz or index is None or (unit_s is None and table.rate_hz):
        rate_hz = mapping.rate_hz or table.rate_hz
        question = phrase(t"it has no time column and no exact rate; give {RATE}")
        return replace(
            selection, time_index=None, rate_hz=rate_hz, question="" if rate_hz else question
        )
    question = question or ("" if mapping.time_column else rival_clocks(table, index))
    return replace(selection, time_unit_s=unit_s or 1.0, question=question)
