"""Tell a file's format from its first bytes, and hand it to that format's reader."""

import pkgutil
import re
from pathlib import Path

from spanperch.importers.limits import (
    MAX_FILE_BYTES,
    MAX_LOADED_BYTES,
    require_columns,
    require_size,
)
from spanperch.importers.source import SIMULATED_MARK, Source, blaming, library_errors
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
    ("PX4 ULog", rb"ULog\x01\x12\x35", "flight_logs.read_ulog", MAX_LOADED_BYTES),
    ("ArduPilot BIN", rb"\xa3\x95\x80", "flight_logs.read_dataflash", MAX_LOADED_BYTES),
    ("MAVLink tlog", rb"\x00.{7}[\xfd\xfe]", "flight_logs.read_tlog", MAX_LOADED_BYTES),
    ("delimited text", rb"", "delimited.read_delimited", MAX_FILE_BYTES),
)
_FOREIGN = (
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "a spreadsheet or an archive; save or unpack it as CSV"),
    (rb"\x1f\x8b|BZh|\xfd7zXZ", "a compressed file; unpack it first"),
    (rb"%PDF|\x89PNG|\xff\xd8\xff", "a document or a picture, not a recording"),
)


def open_source(path: Path) -> Source:
    """Describe a file. Formats that can be streamed are read no further than their first rows."""
    with blaming(path):
        if not path.is_file():
            raise InputError("is a folder, not a file" if path.is_dir() else "no such file")
        with path.open("rb") as file:
            start = file.read(_HEAD_BYTES)
        if not start:
            raise InputError("the file is empty")
        for signature, cause in _FOREIGN:
            if re.match(signature, start):
                raise InputError(cause)
        name, _, reader, limit_bytes = next(f for f in _FORMATS if re.match(f[1], start, re.S))
        require_size(path.stat().st_size, limit_bytes, f"this {name} file")
        with library_errors(name):
            read = pkgutil.resolve_name(f"spanperch.importers.{reader}")
            tables = tuple(read(path))
        require_columns(sum(len(table.columns) for table in tables))
        if not any(len(table.head) for table in tables):
            raise InputError(f"this {name} file holds no samples")
        return Source(path, name, tables, SIMULATED_MARK.encode() in start)
