"""Delimited text, streamed through pandas."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta, timezone
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, TextIO, cast

import numpy as np
import pandas as pd

from spanperch.importers.source import UNREADABLE, Column, Table, named_apart
from spanperch.importers.stamps import StampReader, stamp_reader
from spanperch.importers.text import open_text
from spanperch.importers.text_layout import (
    ARROW,
    SPACES,
    TextLayout,
    find_layout,
    headed_columns,
    kind_of,
    split_line,
)
from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError

_SAMPLE_LINES = 600
_SAMPLE_CHARACTERS = 1 << 20
_WORD = r"[A-Za-z*]"
_COMMENT = r"#(?!N/A|[A-Z/0]+[!?]$)"  # but not a spreadsheet's error, such as #DIV/0!
_ZONE = re.compile(r"(?:utc|gmt)(?: ?([-+−]) ?(\d\d?)(?::?(\d\d))?)?", re.I)  # in a heading
_TAIL_BYTES = 1 << 17
_MOST_ROWS = 1 << 16
_SPARE_FIELDS = 6  # for a note, or for two rows that have run together
_STATED_RATE = re.compile(
    r"\b(?:sampl\w*?[ _]?(?:rate|freq\w*)|fs)\W{1,4}(\d+(?:[.,]\d{1,2}|\.\d{4,})?) ?(k?)Hz", re.I
)
_STATED_STEP = re.compile(r"\bdt\W{1,4}?(\d*\.\d+) ?s(ec\w*)?\b", re.I)
_INDEX = re.compile(r"index|idx|sample|seq|count|^[ikn]$", re.I)  # within a packet
_NODE = re.compile(
    r"((node|sensor|device|logger|unit|station|drone|mote|imu)[\s_-]?(id|name|no\.?|nr|number|#)?"
    r"|id|mac|address|serial|channel)",
    re.I,
)


def read_delimited(path: Path) -> list[Table]:
    layout = read_layout(path)
    headed = headed_columns(layout)
    for field, kind in _label_fields(headed, layout).items():
        headed[field] = replace(headed[field], quantity=kind)
    labels = {k: column.labels for k, column in enumerate(headed) if column.quantity}
    text = DelimitedTable.of(path, layout, labels)
    columns = [
        replace(headed[field], unit="s", quantity="time") if field in text.stamps else headed[field]
        for field in text.fields
    ]
    notes = list(text.notes)
    words = [k for k, kind in enumerate(layout.kinds) if kind == "text" and k not in labels]
    if names := [headed[field].name for field in words if headed[field].labelled]:
        notes.append(f"left out {', '.join(names)} (text)")
    is_unicode = text.encoding.startswith("utf")
    if names := [
        c.name for c in columns if "\ufffd" in c.name or not (is_unicode or c.name.isascii())
    ]:
        notes.append(
            f"its text was read as {text.encoding}; if {', '.join(names[:3])} looks wrong, save "
            "it as UTF-8"
        )
    if any(stamps.ambiguous for stamps in text.stamps.values()):
        notes.append("its dates read as either day/month or month/day, so no date is recorded")
    dates = [
        date.replace(
            tzinfo=date.tzinfo or _zone(headed[max(field - (field in text.dated), 0) : field + 1])
        )
        for field, stamps in text.stamps.items()
        if (date := stamps.recorded_at)
    ]
    titles = "\n".join(" ".join(row) for row in layout.above)
    table = Table(named_apart(columns), text.read, rate_hz=_stated_rate_hz(titles))
    wraps = "NPTS" in titles.upper()
    return [replace(table, recorded_at=next(iter(dates), None), notes=tuple(notes), wraps=wraps)]


def _label_fields(columns: list[Column], layout: TextLayout) -> dict[int, str]:
    """Those that say whose row it is: a node's, or in our own export, a pass's and a point's."""
    names = [column.name for column in columns]
    if "pass" in names and (names[0], columns[0].unit, columns[1].unit) == ("time", "s", "m/s2"):
        points = {k: "point" for k, name in enumerate(names) if name.endswith(" point")}
        return {names.index("pass"): "pass"} | points
    for field, column in enumerate(columns):
        cells = [row[field] for row in layout.rows if len(row) > field]
        is_few = 4 * len({*cells}) <= len(cells) and all(cells) and not column.unit
        is_few &= layout.kinds[field] == "text" or all(map(str.isdecimal, cells))
        if is_few and (_NODE.fullmatch(column.name) or _takes_turns(cells, column, layout)):
            return {field: "node"}
    return {}


def _takes_turns(cells: list[str], column: Column, layout: TextLayout) -> bool:
    """Names do so anyhow. Numbers must do so in a cycle, within each instant."""
    if 3 * sum(a != b for a, b in pairwise(cells)) < len(cells) or _INDEX.search(column.name):
        return False
    repeats = sum(a == b for a, b in zip(cells, cells[len({*cells}) :], strict=False))
    instants = len({row[0] for row in layout.rows})
    return not cells[0].isdecimal() or (repeats > 0.8 * len(cells) and instants < 0.6 * len(cells))


def _zone(columns: list[Column]) -> timezone | None:
    if not (found := _ZONE.search(" ".join(f"{c.name} {c.unit}" for c in columns))):
        return None
    offset = timedelta(hours=int(found[2] or 0) % 24, minutes=int(found[3] or 0) % 60)
    return timezone(offset if found[1] == "+" else -offset)


def _stated_rate_hz(titles: str) -> float | None:
    if rate := _STATED_RATE.search(titles):
        return float(rate[1].replace(",", ".")) * (1e3 if rate[2] else 1)
    step = _STATED_STEP.search(titles)
    return 1 / float(step[1]) if step and float(step[1]) else None


def read_layout(path: Path, last_heading: str = "") -> TextLayout:
    """After a line that starts with `last_heading`, lines of words head further segments."""
    with open_text(path) as file:
        sample = file.read(_SAMPLE_CHARACTERS)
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

    A `dated` stamp has its date in the field before. With `headed_segments`, rows that start with
    a word are headings, wherever they stand.
    """

    path: Path
    layout: TextLayout
    fields: tuple[int, ...]
    stamps: dict[int, StampReader]
    dated: set[int]
    labels: dict[int, dict[str, int]]
    encoding: str
    cut: bool
    headed_segments: bool = False

    @classmethod
    def of(
        cls, path: Path, layout: TextLayout, labels: dict[int, dict[str, int]]
    ) -> DelimitedTable:
        stamps: dict[int, StampReader] = {}
        dated, first = set(), layout.rows[0]
        for field, kind in enumerate(layout.kinds):
            if kind != "stamp":
                continue
            is_clock = re.match(r"\d\d?:", "".join(first[field : field + 1]))
            if is_clock and field - 1 in stamps and ":" not in first[field - 1]:
                dated.add(field)
                del stamps[field - 1]
            since = field - (field in dated)
            cells = [
                " ".join(r[since : field + 1]) for r in layout.rows if any(r[field : field + 1])
            ]
            if cells and (reader := stamp_reader(cells)):
                stamps[field] = reader
        fields = tuple(
            k
            for k, kind in enumerate(layout.kinds)
            if kind == "number" or k in stamps or k in labels
        )
        with open_text(path) as file:
            encoding, cut = file.encoding.lower(), _ends_cut(file, layout)
        return cls(path, layout, fields, stamps, dated, labels, encoding, cut)

    @property
    def notes(self) -> tuple[str, ...]:
        return ("its last line is cut short, and was left out",) if self.cut else ()

    def read(self, indices: Sequence[int], rows: int) -> Iterator[tuple[Floats, float]]:
        size_bytes = self.path.stat().st_size
        width = len(self.layout.kinds)
        with open_text(self.path) as file:
            list(islice(iter(file.readline, ""), len(self.layout.above)))
            for frame in self._frames(file, rows, width):
                if self.headed_segments and frame[0].dtype.kind not in "iuf":
                    frame = frame[~frame[0].str.match(_WORD, na=False)]
                # A comment or a title amid the rows, or a row of bare separators.
                frame = frame.iloc[:, : width + 1].dropna(how="all")
                if frame[0].dtype.kind not in "iufb":
                    frame = frame[~frame[0].astype(str).str.match(_COMMENT)]
                if len(frame):
                    block = np.column_stack([self._numbers(frame, self.fields[i]) for i in indices])
                    if not self.headed_segments:
                        extra = frame[width].dropna().astype(str).map(kind_of) == "number"
                        block[frame.index.isin(extra.index[extra])] = UNREADABLE
                    yield block, file.buffer.tell() / size_bytes

    def _frames(self, file: TextIO, rows: int, width: int) -> Iterator[pd.DataFrame]:
        separator = self.layout.separator
        held = None
        try:
            for frame in pd.read_csv(
                cast(TextIO, _WithoutArrows(file, separator)),
                sep=r"\s+" if separator == SPACES else separator,
                decimal=self.layout.decimal,
                header=None,
                names=list(range(max(width + _SPARE_FIELDS, *map(len, self.layout.rows)))),
                index_col=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                dtype=dict.fromkeys([*self.stamps, *self.labels], str),
                low_memory=False,
                chunksize=min(rows, _MOST_ROWS),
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
        if (labels := self.labels.get(field)) is not None:
            codes = {cell: labels.setdefault(cell, len(labels)) for cell in cells.dropna().unique()}
            return np.asarray(cells.map(codes), float)
        if field in self.dated:
            cells = frame[field - 1].astype(str) + " " + cells
        if field in self.stamps:
            values = self.stamps[field].seconds(cells)
        elif cells.dtype.kind in "iuf":
            return np.asarray(np.where(np.isinf(cells), UNREADABLE, cells.to_numpy(float)))
        else:
            text = (
                cells.astype(str)
                .str.replace(r"\s(#|//).*|[\s'’]", "", regex=True)
                .str.replace("−", "-")
            )
            if grouping := self.layout.grouping:
                thousands = rf"(?<!^0)(?<!^-0)[{grouping}](?=\d{{3}}(\D|$))"
                text = text.str.replace(thousands, "", regex=True)
            values = np.asarray(pd.to_numeric(text.str.replace(",", "."), errors="coerce"), float)
        return np.where(np.isfinite(values) | cells.isna(), values, UNREADABLE)


class _WithoutArrows(io.TextIOBase):
    def __init__(self, file: TextIO, separator: str) -> None:
        self._file, self._separator = file, separator

    def read(self, size: int | None = -1) -> str:
        lines = self._file.read(size or -1) + self._file.readline()
        return lines.replace(ARROW, self._separator)


def _ends_cut(file: TextIO, layout: TextLayout) -> bool:
    """A logger that loses power stops mid-line, and half a number still reads as a number."""
    file.read(1)  # any byte order mark
    file.seek(max(0, file.buffer.seek(0, io.SEEK_END) - _TAIL_BYTES) // 4 * 4)
    lines = file.read().split("\n")[-20:]
    *before, last = [split_line(line.replace("\0", "?"), layout.separator) for line in lines]
    before = [row[: len(layout.kinds)] for row in before[1:] if len(row) >= len(layout.kinds)]
    if not any(last) or not before:
        return False
    if len(last) < len(layout.kinds) - (layout.kinds[-1] == "text"):
        return True
    if len(last) > len(layout.kinds) or layout.kinds[-1] == "text":
        return False
    forms, form = {_number_format(row[-1]) for row in before}, _number_format(last[-1])
    return form not in forms and (len(forms) == 1 or not form[-1:].isdigit())


def _number_format(cell: str) -> str:
    """Digits before the decimal mark vary in number. What follows it is the writer's format."""
    return re.sub(r"\d", "0", cell.lstrip("-+0123456789")).replace("-", "+")
