"""Tell a file's format from its first bytes, and hand it to that format's reader."""

import pkgutil
import re
from dataclasses import replace
from pathlib import Path

from spanperch.importers.limits import (
    MAX_FILE_BYTES,
    MAX_LOADED_BYTES,
    require_columns,
    require_size,
)
from spanperch.importers.packages import SIGNATURES, unpacked
from spanperch.importers.quantities import quantity_of, rises
from spanperch.importers.rearrange import rearranged
from spanperch.importers.source import SIMULATED_MARK, Source, Table, blaming, library_errors
from spanperch.importers.spool import Scratch, SpoolError
from spanperch.importers.units import quantity_of_name
from spanperch_core.errors import InputError

_HEAD_BYTES = 1 << 18
# Name, signature, reader and size limit. A reader's library loads only when it is needed.
_FORMATS = (
    ("LabVIEW text", rb"(\xef\xbb\xbf)?\s*\"?LabVIEW Meas", "labview.read_labview", MAX_FILE_BYTES),
    ("TDMS", rb"TDSm", "tdms.read_tdms", MAX_FILE_BYTES),
    (
        "UFF",
        rb"\s*    -1 *\r?\n {2,5}\d+\b(?!\.)|\s*    -1 *\r?\n    58b",
        "uff.read_uff",
        MAX_LOADED_BYTES,
    ),
    ("MATLAB 7.3", rb"MATLAB 7\.3", "hdf5.read_hdf5", MAX_FILE_BYTES),
    ("MATLAB", rb"MATLAB 5", "matlab.read_matlab", MAX_LOADED_BYTES),
    ("HDF5", rb"(.{512}|.{1024}|.{2048})?\x89HDF", "hdf5.read_hdf5", MAX_FILE_BYTES),
    ("NumPy", rb"\x93NUMPY", "variables.read_numpy", MAX_FILE_BYTES),
    ("PX4 ULog", rb"ULog\x01\x12\x35", "flight_logs.read_ulog", MAX_LOADED_BYTES),
    ("ArduPilot BIN", rb"\xa3\x95\x80", "flight_logs.read_dataflash", MAX_LOADED_BYTES),
    ("MAVLink tlog", rb"\x00.{7}[\xfd\xfe]", "flight_logs.read_tlog", MAX_LOADED_BYTES),
    ("delimited text", rb"", "delimited.read_delimited", MAX_FILE_BYTES),
)
_FOREIGN = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff")


def open_source(path: Path) -> Source:
    """Describe a file. A plain table is read no further than its first rows."""
    scratch = Scratch()
    with blaming(path):
        try:
            start = _start(path)
            if start.startswith(SIGNATURES):
                name, tables, simulated = _read_package(path, start, scratch)
            else:
                name, tables, simulated = _read(path, scratch)
        except SpoolError as error:
            raise InputError(f"cannot be unpacked in {scratch.folder.parent}: {error}") from error
        return Source(path, name, tuple(tables), simulated, scratch)


def _start(path: Path) -> bytes:
    if not path.is_file():
        raise InputError("is a folder, not a file" if path.is_dir() else "no such file")
    with path.open("rb") as file:
        if not (start := file.read(_HEAD_BYTES)):
            raise InputError("the file is empty")
    return start


def _read(path: Path, scratch: Scratch) -> tuple[str, list[Table], bool]:
    if (start := _start(path)).startswith(_FOREIGN):
        raise InputError("a document or a picture, not a recording")
    name, _, reader, limit_bytes = next(f for f in _FORMATS if re.match(f[1], start, re.S))
    require_size(path.stat().st_size, limit_bytes, f"this {name} file")
    with library_errors(name):
        tables = pkgutil.resolve_name(f"spanperch.importers.{reader}")(path)
    require_columns(sum(len(table.columns) for table in tables))
    if not any(len(table.head) for table in tables):
        raise InputError(f"this {name} file holds no samples")
    tables = [part for table in tables for part in rearranged(table, scratch)]
    return name, tables, SIMULATED_MARK.encode() in start


def _read_package(path: Path, start: bytes, scratch: Scratch) -> tuple[str, list[Table], bool]:
    with library_errors("spreadsheet or compressed"):
        parts = list(unpacked(path, start, scratch))
    name, tables, simulated, skipped = "", list[Table](), False, list[str]()
    for part, file in parts:
        try:
            name, found, is_marked = _read(file, scratch)
        except InputError as error:
            if len(parts) == 1:
                raise
            skipped.append(f"{part} ({error})")
            continue
        simulated |= is_marked
        tables += [_named_after(table, part) if len(parts) > 1 else table for table in found]
    if not tables:
        raise InputError(f"holds nothing that can be imported: {'; '.join(skipped[:3])}")
    require_columns(sum(len(table.columns) for table in tables))
    notes = (*tables[0].notes, *(f"left out {each}" for each in skipped))
    return name, [replace(tables[0], notes=notes), *tables[1:]], simulated


def _named_after(table: Table, part: str) -> Table:
    """A phone saves `Gyroscope` beside `Accelerometer`, with the same headings."""
    quantity = quantity_of_name(part.rpartition("/")[2])
    columns = (
        replace(column, quantity=quantity)
        if quantity != "time" and not quantity_of(column) and not rises(values)
        else column
        for column, values in zip(table.columns, table.readings, strict=True)
    )
    clock = table.clock and f"{part} {table.clock}"
    return replace(table, columns=tuple(columns), name=f"{part} {table.name}".strip(), clock=clock)
