"""Work out how a table was saved from its first lines: separator, headings and first data row."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from spanperch.importers.limits import require_columns
from spanperch.importers.source import Column
from spanperch.importers.units import quantity_of_name, quantity_of_unit, split_headings
from spanperch_core.errors import InputError

SPACES = " "
ARROW = " -> "  # after the time that a serial monitor adds
_SEPARATORS = ("\t", ";", ",", "|", SPACES)
_VOTING_LINES = 60
_COMMENT_MARKS = "#%;/! "
_NUMBER = re.compile(r"[-+−]?(\d+([.,'’\u00a0\u202f]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?")
_CLOCK = r"\d{1,2}:\d\d(:\d\d(:\d{1,6})?)?([.,]\d+)?( ?[AP]M)? ?(Z|UTC|[-+]\d\d:?\d\d)?"
_DATE = r"(\d{1,4}[-/. ](\d\d?|[A-Z]{3,9})[-/. ]\d{1,4}|[A-Z]{3,9} \d\d?,? \d{4})"
_STAMP = re.compile(rf"{_CLOCK}|{_DATE}(,?[T ]{_CLOCK})?", re.IGNORECASE)
_MISSING = re.compile(r"|[-+]?(nan|inf|infinity)|#?n/?a|null|-+", re.IGNORECASE)
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+")


@dataclass(frozen=True)
class TextLayout:
    """`kinds` has "number", "stamp" or "text" for each field. `above` is the rows before data."""

    separator: str
    decimal: str
    grouping: str
    kinds: tuple[str, ...]
    above: tuple[list[str], ...]
    rows: tuple[list[str], ...]


def split_line(line: str, separator: str) -> list[str]:
    line = line.replace(ARROW, separator)
    if separator == SPACES:
        line = line.strip().replace("\t", " ")
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def kind_of(cell: str) -> str:
    if _STAMP.fullmatch(cell):
        return "stamp"
    if _NUMBER.fullmatch(cell):
        return "number"
    return "missing" if _MISSING.fullmatch(cell) else "text"


def find_layout(lines: list[str]) -> TextLayout:
    filled = [line for line in lines if line.strip(" \t;,|")]
    # The last lines are the likeliest to be data, whatever stands above them.
    voters = filled[-_VOTING_LINES:]
    separator = _separator([line.rpartition(ARROW)[2] for line in voters])
    voting = [split_line(line, separator) for line in voters]
    voting = [row for row in voting if {"number", "stamp"} & {*map(kind_of, row)}]
    voting = voting[len(voting) // 2 :]
    if not voting:
        raise InputError("not a table of numbers, nor any other format that can be imported")
    width = Counter(len(row) for row in voting).most_common(1)[0][0]
    require_columns(width)
    kinds = tuple(_usual_kind([row[i] for row in voting if len(row) > i]) for i in range(width))
    rows = [split_line(line, separator) for line in lines]
    # Last columns with no number in them hold notes, or follow closing separators.
    for last in range(width - 1, 0, -1):
        if any(kind_of(c) in ("number", "stamp") for row in rows for c in row[last : last + 1]):
            break
        kinds = (*kinds[:last], "text", *kinds[last + 1 :])
    first = next((i for i, row in enumerate(rows) if _is_data(row, kinds)), None)
    if first is None or "number" not in kinds:
        raise InputError("not a table of numbers, nor any other format that can be imported")
    while first and _is_damaged_data(rows[first - 1], kinds):
        first -= 1
    # A data frame saved with no names is headed 0, 1, 2.
    numbering = [cell for cell in rows[first] if cell]
    first += len(numbering) > 1 and numbering == [str(i) for i in range(len(numbering))]
    data = tuple(row for row in rows[first:] if _is_data(row, kinds))
    numbers = [cell for row in (*data[:200], *voting) for cell in row if kind_of(cell) == "number"]
    return TextLayout(separator, *_number_marks(numbers), kinds, tuple(rows[:first]), data)


def headed_columns(layout: TextLayout) -> list[Column]:
    """One for each field, from the row of names and the row of units above the data."""
    width = len(layout.kinds)
    measured = [i for i, kind in enumerate(layout.kinds) if kind != "text"]
    names: list[str] = []
    units: list[str] = []
    for row in [row for row in layout.above if any(row)][-4:]:
        row = _heading_cells(row, layout.separator, width)
        cells = [row[i] for i in measured if i < len(row) and row[i]]
        if _is_units(cells) and (names or len({*cells}) < len(cells)):
            units = row
        elif not units and len(row) > measured[-1] and 2 * len(cells) > len(measured) - 1:
            names = row
    columns = []
    headings = split_headings((names + [""] * width)[:width])
    for index, ((name, own_unit), unit) in enumerate(
        zip(headings, units + [""] * width, strict=False)
    ):
        unit = own_unit or unit.strip("-()[] ")
        columns.append(Column(name or f"column {index + 1}", unit, labelled=bool(name)))
    return columns


def _heading_cells(row: list[str], separator: str, width: int) -> list[str]:
    is_comment = row[0].startswith(tuple(_COMMENT_MARKS.strip()))
    row = [row[0].lstrip(_COMMENT_MARKS), *row[1:]]
    if separator != SPACES:
        # A comment may begin with a key, as in `;Headers, time, x`.
        return row[1:] if is_comment and len(row) == width + 1 and row[-1] else row
    cells: list[str] = []
    for cell in filter(None, row):
        # The space in `time (s)` separates nothing.
        if cells and cell[0] in "([" and cells[-1][-1] not in ")]":
            cell = f"{cells.pop()} {cell}"
        cells.append(cell)
    return cells


def _is_units(cells: list[str]) -> bool:
    known = sum(bool(quantity_of_unit(cell)) for cell in cells)
    return known > 0 and 2 * known >= len(cells)


def _separator(lines: list[str]) -> str:
    def unexplained(separator: str) -> int:
        cells = (cell for line in lines for cell in split_line(line, separator))
        return sum(len(cell) for cell in cells if kind_of(cell) == "text")

    present = [s for s in _SEPARATORS if 2 * sum(s in line.strip() for line in lines) > len(lines)]
    if not present:
        return "," if any(line.startswith(",") for line in lines) else "\t"
    separator = min(present, key=unexplained)
    # One column with decimal commas looks like two of whole numbers, but for its leading zeros.
    pairs = [line.strip() for line in lines if re.fullmatch(r"\s*-?\d+,\d+([eE].*)?\s*", line)]
    if 2 * len(pairs) > len(lines) and any(re.search(r"^-0,|,0\d", pair) for pair in pairs):
        return ";"
    return separator


def _usual_kind(cells: list[str]) -> str:
    counts = Counter(kind_of(cell) for cell in cells)
    del counts["missing"]
    # Numbers amid text are a damaged column, which must be refused and not passed over.
    counts["text"] -= 4 * counts["number"]
    return counts.most_common(1)[0][0] if counts["text"] or len(counts) > 1 else "number"


def _is_data(row: list[str], kinds: tuple[str, ...]) -> bool:
    found = [
        (kind_of(cell), kind) for cell, kind in zip(row, kinds, strict=False) if kind != "text"
    ]
    fitting = [got for got, kind in found if got == kind]
    # A lone number amid a wide row of blanks is a title.
    return (
        len(row) >= len(kinds) - (len(kinds) > 2)
        and len(fitting) >= (2 if len(found) > 3 else 1)
        and all(got in (kind, "missing") for got, kind in found)
    )


def _is_damaged_data(row: list[str], kinds: tuple[str, ...]) -> bool:
    """A bad cell must not turn the first row of data into the headings."""
    if len(row) != len(kinds) or quantity_of_name(row[0]):
        return False
    fitting = [
        c for c, kind in zip(row, kinds, strict=True) if kind != "text" and kind_of(c) == kind
    ]
    measured = sum(kind != "text" for kind in kinds)
    return 2 * len(fitting) >= measured and not all(cell.isdecimal() for cell in fitting)


def _number_marks(numbers: list[str]) -> tuple[str, str]:
    """The decimal mark, and the thousands mark if there is one. 1,234 alone proves nothing."""
    marks = Counter(re.sub(r"[^.,]", "", cell)[-1:] for cell in numbers)
    proven = {re.sub(r"[^.,]", "", cell)[-1:] for cell in numbers if not _GROUPED.fullmatch(cell)}
    proven |= {cell[-4] for cell in numbers if "." in cell and "," in cell and cell[-4] in ".,"}
    proven.discard("")
    if len(proven) == 1:
        decimal = proven.pop()
        return decimal, "," if decimal == "." else "."
    if not proven and marks["."] and marks[","]:
        raise InputError(
            "numbers such as 1.234 and 1,234 both occur, so the decimal mark is ambiguous; "
            "save the table without thousands separators"
        )
    return "," if marks[","] > marks["."] else ".", ""
