"""A table of dates, temperatures and frequencies, as in earlier reports or from monitoring."""

import re
import unicodedata
import warnings
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd

from spanperch.importers.dates import first_date
from spanperch.importers.limits import require_size
from spanperch.importers.source import Column, blaming
from spanperch.importers.text import open_text
from spanperch.importers.text_layout import find_layout, headed_columns, kind_of, split_line
from spanperch_core.errors import InputError, require_between
from spanperch_models.modal.compare import ModalRecord
from spanperch_models.modal.history import in_date_order, listed_modes

MAX_ROWS = 20_000
_MAX_BYTES = 64 << 20
_SAMPLE_LINES = 600
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_EXAMPLE = "head its columns like date, temperature (°C), f1 (Hz), f2 (Hz)"
_FREQUENCY = re.compile(r"(f|freq\w*|mode)[ _]?\d*([ _]hz)?|.*\bfreq\w*.*", re.I)
_NOT_A_FREQUENCY = re.compile(r"sampl|\b(sd|std|error|fs)\b|_(sd|std)|±|damp", re.I)
_TEMPERATURE = re.compile(r"temp|^t$|^t_", re.I)
_NUMERIC_DATE = re.compile(r"(\d\d?)([-/. ])(\d\d?)\2\d+")


def read_frequency_table(path: Path) -> list[ModalRecord]:
    """Oldest first. A blank cell is a mode that was not found, or a temperature not noted."""
    with blaming(path):
        require_size(path.stat().st_size, _MAX_BYTES)
        with open_text(path) as file:
            return in_date_order(_records(unicodedata.normalize("NFKC", file.read()).splitlines()))


def _records(lines: list[str]) -> list[ModalRecord]:
    if len(lines) > MAX_ROWS:
        raise InputError(f"has more than {MAX_ROWS:,} rows; give one for each day or visit")
    layout = find_layout(lines[:_SAMPLE_LINES])
    columns = dict(enumerate(headed_columns(layout)))
    modes = {index: column for index, column in columns.items() if _is_frequency(column)}
    noted = [i for i, column in columns.items() if i not in modes and _is_temperature(column)]
    dated = [index for index, kind in enumerate(layout.kinds) if kind == "stamp"]
    dated = dated or [i for i, c in columns.items() if c.name.lower() in ("year", "date")]
    if not (dated and modes):
        raise InputError(f"has no column of {'frequencies' if dated else 'dates'}; {_EXAMPLE}")
    if len(noted) > 1:
        names = ", ".join(columns[index].name for index in noted)
        raise InputError(f"has several temperatures ({names}); keep only the deck's")
    rows = {
        number: cells + [""] * len(columns)
        for number, line in enumerate(lines, 1)
        if number > len(layout.above) and not line.startswith("#")
        if {"number", "stamp"} & {*map(kind_of, cells := split_line(line, layout.separator))}
    }
    stamps = {number: " ".join(row[i] for i in dated[:2]).strip() for number, row in rows.items()}
    day_first, records = _is_day_first(list(stamps.values())), []
    for number, row in rows.items():
        try:
            when = _date(stamps[number], day_first)
            found = {
                f"{index}": _frequency(value) for index in modes if (value := _number(row[index]))
            }
            temperature_c = _celsius(_number(row[noted[0]]), columns[noted[0]]) if noted else None
        except InputError as error:
            raise InputError(f"line {number}: {error}") from error
        if found:
            records.append(ModalRecord(f"Line {number}", when, temperature_c, listed_modes(found)))
    if not records:
        raise InputError("has no frequency in any row")
    return records


def _frequency(value_hz: float) -> float:
    require_between("a frequency", value_hz, 0.01, 2000, "Hz")
    return value_hz


def _is_frequency(column: Column) -> bool:
    is_named = not column.unit and _FREQUENCY.fullmatch(column.name)
    is_in_hertz = column.unit.lower() == "hz" or is_named
    return bool(is_in_hertz and not _NOT_A_FREQUENCY.search(column.name))


def _is_temperature(column: Column) -> bool:
    return bool(_TEMPERATURE.search(column.name) or re.match(r"[°\ufffd]|deg ?[CF]", column.unit))


def _number(cell: str) -> float | None:
    if kind_of(cell) == "missing":
        return None
    try:  # no frequency or temperature has thousands
        return float(cell.replace("−", "-").replace(",", "."))
    except ValueError:
        raise InputError(f"{cell!r} is not a number") from None


def _celsius(value: float | None, column: Column) -> float | None:
    if value is None:
        return None
    unit = re.search(
        r"(?:\b|_|deg)(?:(F)(?:ahrenheit)?|(K)(?:elvin)?)$", column.unit or column.name, re.I
    )
    if unit:
        value = (value - 32) / 1.8 if unit[1] else value - 273.15
    require_between("a temperature (head it °F if it is)", value, -60, 70, "°C")
    return value


def _is_day_first(stamps: list[str]) -> bool:
    matches = [match for stamp in stamps if (match := _NUMERIC_DATE.match(stamp))]
    days, months = (any(int(match[place]) > 12 for match in matches) for place in (1, 3))
    is_dotted = all(match[2] == "." for match in matches)
    if days == months and (days or not is_dotted) and any(int(m[1]) != int(m[3]) for m in matches):
        raise InputError("its dates could be day/month or month/day; write them as 2024-05-31")
    return not months


def _date(stamp: str, day_first: bool) -> datetime:
    if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", stamp):  # a spreadsheet's count of days
        stamp = str(_SPREADSHEET_EPOCH + timedelta(days=_number(stamp) or 0))
    try:
        with warnings.catch_warnings(action="ignore"):  # about each cell's own format
            parsed = pd.to_datetime(stamp, dayfirst=day_first and bool(_NUMERIC_DATE.match(stamp)))
    except ValueError, OverflowError:
        parsed = None
    if parsed is None or pd.isna(parsed) or not (date := first_date([parsed.to_pydatetime()])):
        raise InputError(f"{stamp!r} is not a date such as 2024-05-31")
    return date
