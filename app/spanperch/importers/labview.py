"""LabVIEW measurement text (.lvm): a header of keys and values, then delimited rows."""

import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from spanperch.importers.delimited import DelimitedTable, read_layout
from spanperch.importers.source import Column, Table, named_apart
from spanperch_core.errors import InputError

_MAX_ROUNDING = 5e-4


def read_labview(path: Path) -> list[Table]:
    layout = read_layout(path, last_heading="X_Value")
    width = len(layout.kinds)
    header = {row[0]: row + [""] * width for row in layout.above if row}
    if "X_Value" not in header:
        raise InputError("its LabVIEW header has no X_Value row of names")
    blank = [""] * (width + 1)
    names, units = header["X_Value"], header.get("Y_Unit_Label", blank)
    if (dimension := header.get("X_Dimension", blank)[1]) not in ("Time", ""):
        raise InputError(f"a spectrum or other function of {dimension}, not a time history")
    text = replace(DelimitedTable.of(path, layout, {}), headed_segments=True)
    timed = any(row[0] for row in layout.rows)

    # With one X column for each channel, those whose times agree share a clock.
    clocks: dict[tuple[str, ...], list[int]] = {}
    current: list[int] = []
    for index, field in enumerate(text.fields):
        if names[field] == "X_Value":
            times = tuple(row[field] for row in layout.rows if len(row) > field)
            current = clocks.setdefault(times, [index] if timed else [])
        elif names[field] != "Comment":
            current.append(index)

    def column(field: int) -> Column:
        if names[field] == "X_Value":
            return Column("X_Value", "s", "time")
        return Column(names[field] or f"column {field + 1}", units[field])

    whole = Table(
        tuple(map(column, text.fields)),
        text.read,
        rate_hz=None if timed else _stated_rate_hz(header.get("Delta_X", blank)[1]),
        recorded_at=_started(header.get("Date", blank)[1], header.get("Time", blank)[1]),
        notes=text.notes,
    )
    parts = (whole.with_columns(indices) for indices in clocks.values() if indices)
    return [replace(part, columns=named_apart(part.columns)) for part in parts]


def _stated_rate_hz(delta_x: str) -> float | None:
    """LabVIEW rounds the step to a few decimals: 0.000137 is anything from 7,273 to 7,326 Hz."""
    parts = re.fullmatch(r"\d+[.,]?(\d*)(?:[eE]([-+]?\d{1,2}))?", delta_x)
    if not parts or not (step_s := float(delta_x.replace(",", "."))):
        return None
    rounding_s = 0.5 * 10 ** (int(parts[2] or 0) - len(parts[1]))
    exact = abs(1 / step_s - round(1 / step_s)) < 1e-6
    return 1 / step_s if exact or rounding_s < _MAX_ROUNDING * step_s else None


def _started(date: str, time: str) -> datetime | None:
    try:
        return datetime.strptime(f"{date} {time[:8]}", "%Y/%m/%d %H:%M:%S")
    except ValueError:
        return None
