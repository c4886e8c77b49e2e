"""Compressed files, archives and spreadsheets, unpacked into plain files for the other readers."""

import bz2
import csv
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from spanperch.importers.limits import MAX_LOADED_BYTES, require_modest_expansion, require_size
from spanperch.importers.spool import Scratch
from spanperch_core.errors import InputError

_MAX_MEMBERS = 200
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COMPRESSED: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
SIGNATURES = (_ZIP, _OLD_EXCEL, *_COMPRESSED)


def unpacked(path: Path, start: bytes, scratch: Scratch) -> Iterator[tuple[str, Path]]:
    """Each part's name, and a file that holds it."""
    for signature, opened in _COMPRESSED.items():
        if start.startswith(signature):
            with opened(path) as packed:
                yield "", _copied(packed, path, scratch.new_file(path.stem))
            return
    if start.startswith(_OLD_EXCEL):
        yield from _sheets(path, scratch)
        return
    with zipfile.ZipFile(path) as archive:
        members = [m for m in archive.infolist() if m.file_size and "__MACOSX" not in m.filename]
        size_bytes = sum(member.file_size for member in members)
        require_modest_expansion(size_bytes, path.stat().st_size)
        if any(re.match(r"xl/workbook\.|content\.xml$", m.filename) for m in members):
            require_size(size_bytes, MAX_LOADED_BYTES, "this spreadsheet, unpacked,")
            yield from _sheets(path, scratch)
            return
        if len(members) > _MAX_MEMBERS:
            raise InputError(f"it holds more than {_MAX_MEMBERS} files")
        for member in members:
            name = PurePosixPath(member.filename)
            with archive.open(member) as packed:
                yield str(name.with_suffix("")), _copied(packed, path, scratch.new_file(name.name))


def _copied(packed: IO[bytes], origin: Path, target: Path) -> Path:
    with target.open("wb") as file:
        while data := packed.read(1 << 22):
            require_modest_expansion(file.tell() + len(data), origin.stat().st_size)
            file.write(data)
    return target


def _sheets(path: Path, scratch: Scratch) -> Iterator[tuple[str, Path]]:
    from python_calamine import CalamineWorkbook

    with (
        path.open("rb") as stored,
        CalamineWorkbook.from_filelike(stored) as book,
    ):
        for name in book.sheet_names:
            if not (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height:
                continue
            target = scratch.new_file("sheet.csv")
            with target.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file, delimiter="\t").writerows(sheet.iter_rows())
            yield name, target
