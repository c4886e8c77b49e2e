"""Delimited text, streamed through pandas."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from spanperch.importers.source import UNREADABLE, Table, named_apart
from spanperch.importers.stamps import StampReader, stamp_reader
from spanperch.importers.text_layout import (
    SPACES,
    TextLayout,
    find_layout,
    headed_columns,
    split_line,
)
from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError

_SAMPLE_LINES = 600
_SAMPLE_CHARACTERS = 1 << 20
_WORD = r"[A-Za-z*]"
_COMMENT = r"#(?!N/A|[A-Z/0]+[!?]$)"  # but not a spreadsheet's error, such as #DIV/0!
_IN_UTC = re.compile(r"(utc|gmt)(?! ?[-+]\d)", re.I)  # in a heading
_TAIL_BYTES = 1 << 17
_STATED_RATE = re.compile(
    r"\b(?:sampl\w*[ _](?:rate|freq\w*)|fs)\W{1,4}(\d+(?:[.,]\d{1,2}|\.\d{4,})?) ?(k?)Hz", re.I
)


def read_delimited(path: Path) -> list[Table]:
    layout = read_layout(path)
    text = DelimitedTable.of(path, layout)
    headed = headed_columns(layout)
    columns = [
        replace(headed[field], unit="s", quantity="time") if field in text.stamps else headed[field]
        for field in text.fields
    ]
    notes = list(text.notes)
    if words := [
        column.name for field, column in enumerate(headed) if layout.kinds[field] == "text"
    ]:
        notes.append(f"left out {', '.join(words)} (text)")
    if any(stamps.ambiguous for stamps in text.stamps.values()):
        notes.append("its dates read as either day/month or month/day, so no date is recorded")
    dates = [
        date.replace(tzinfo=UTC)
        if _IN_UTC.search(f"{headed[field].name} {headed[field].unit}")
        else date
        for field, stamps in text.stamps.items()
        if (date := stamps.recorded_at)
    ]
    stated = _STATED_RATE.search("\n".join(" ".join(row) for row in layout.above))
    rate_hz = float(stated[1].replace(",", ".")) * (1e3 if stated[2] else 1) if stated else None
    return [
        Table(
            named_apart(columns),
            text.read,
            rate_hz=rate_hz,
            recorded_at=dates[0] if dates else None,
            notes=tuple(notes),
        )
    ]


def read_layout(path: Path, last_heading: str = "") -> TextLayout:
    """After a line that starts with `last_heading`, lines of words head further segments."""
    with _open(path) as file:
        sample = file.read(_SAMPLE_CHARACTERS)
    if "\0" in sample[:1024]:
        raise InputError("not a format that can be imported; if it is a table, save it as UTF-8")
    lines = sample.split("\n")
    if len(sample) == _SAMPLE_CHARACTERS:
        lines.pop()
    if last_heading:
        first = 1 + next((i for i, line in enumerate(lines) if line.startswith(last_heading)), -1)
        lines[first:] = [line for line in lines[first:] if not re.match(_WORD, line)]
    try:
        return find_layout(lines[:_SAMPLE_LINES])
    except csv.Error as error:
        raise InputError(f"not a table, or one with far too many channels ({error})") from error


@dataclass(frozen=True)
class DelimitedTable:
    """`fields` are the places in a row that hold numbers or stamps.

    With `headed_segments`, rows that start with a word are headings, wherever they stand.
    """

    path: Path
    layout: TextLayout
    fields: tuple[int, ...]
    stamps: dict[int, StampReader]
    cut: bool
    headed_segments: bool = False

    @classmethod
    def of(cls, path: Path, layout: TextLayout) -> DelimitedTable:
        fields, stamps = [], {}
        for field, kind in enumerate(layout.kinds):
            cells = [row[field] for row in layout.rows if len(row) > field and row[field]]
            if cells and kind == "stamp" and (reader := stamp_reader(cells)):
                stamps[field] = reader
            if field in stamps or (kind == "number" and (cells or field < len(layout.kinds) - 1)):
                fields.append(field)
        return cls(path, layout, tuple(fields), stamps, _ends_cut(path, layout))

    @property
    def notes(self) -> tuple[str, ...]:
        return ("its last line is cut short, and was left out",) if self.cut else ()

    def read(self, indices: Sequence[int], rows: int) -> Iterator[tuple[Floats, float]]:
        size_bytes = self.path.stat().st_size
        width = max(len(row) for row in (*self.layout.rows, self.layout.kinds))
        with _open(self.path) as file:
            list(islice(iter(file.readline, ""), len(self.layout.above)))
            for frame in self._frames(file, rows, width):
                if self.headed_segments and frame[0].dtype.kind not in "iuf":
                    frame = frame[~frame[0].str.match(_WORD, na=False)]
                # A comment or a title amid the rows, or a row of bare separators.
                frame = frame.dropna(how="all")
                if frame[0].dtype.kind not in "iufb":
                    frame = frame[~frame[0].astype(str).str.match(_COMMENT)]
                if len(frame):
                    block = np.column_stack([self._numbers(frame, self.fields[i]) for i in indices])
                    if not self.headed_segments:
                        block[frame[width].notna().to_numpy()] = UNREADABLE
                    yield block, file.buffer.tell() / size_bytes

    def _frames(self, file: TextIO, rows: int, width: int) -> Iterator[pd.DataFrame]:
        separator = self.layout.separator
        held = None
        try:
            for frame in pd.read_csv(
                file,
                sep=r"\s+" if separator == SPACES else separator,
                decimal=self.layout.decimal,
                header=None,
                # The spare columns catch rows with too many fields.
                names=list(range(width + 2)),
                index_col=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                dtype=dict.fromkeys(self.stamps, str),
                low_memory=False,
                chunksize=rows,
            ):
                if held is not None:
                    yield held
                held = frame
        except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
            cause = str(error).strip().rpartition("error: ")[2]
            raise InputError(f"its rows do not match (counting from the data: {cause})") from error
        if held is not None:
            yield held[:-1] if self.cut else held

    def _numbers(self, frame: pd.DataFrame, field: int) -> Floats:
        cells: Any = frame[field]
        if field in self.stamps:
            values = self.stamps[field].seconds(cells)
        elif cells.dtype.kind in "iuf":
            return np.asarray(np.where(np.isinf(cells), UNREADABLE, cells.to_numpy(float)))
        else:
            text = cells.astype(str).str.replace(r"[\s'’]", "", regex=True).str.replace("−", "-")
            if grouping := self.layout.grouping:
                thousands = rf"(?<!^0)(?<!^-0)[{grouping}](?=\d{{3}}(\D|$))"
                text = text.str.replace(thousands, "", regex=True)
            values = np.asarray(pd.to_numeric(text.str.replace(",", "."), errors="coerce"), float)
        return np.where(np.isfinite(values) | cells.isna(), values, UNREADABLE)


def _open(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def _ends_cut(path: Path, layout: TextLayout) -> bool:
    """A logger that loses power stops mid-line, and half a number still reads as a number."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        lines = re.split(r"\r\n|\r|\n", file.read().decode(errors="replace"))[-20:]
    *before, last = [split_line(line.replace("\0", "?"), layout.separator) for line in lines]
    before = [row for row in before[1:] if len(row) >= len(layout.kinds)]
    if not any(last) or not before:
        return False
    if len(last) < len(layout.kinds):
        return True
    # Digits before the decimal mark vary in number. What follows it is the writer's format.
    forms = {re.sub(r"\d", "0", row[-1].lstrip("-+0123456789")).replace("-", "+") for row in before}
    form = re.sub(r"\d", "0", last[-1].lstrip("-+0123456789")).replace("-", "+")
    return form not in forms and (len(forms) == 1 or not form[-1:].isdigit())
