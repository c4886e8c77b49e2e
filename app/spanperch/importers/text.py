"""A user's text file, whatever program saved it."""

from pathlib import Path
from typing import TextIO

import chardet

from spanperch_core.errors import InputError

_SAMPLE_BYTES = 1 << 16
# A table has too few words to tell Windows' other code pages from the Western one.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        found = chardet.detect(file.read(_SAMPLE_BYTES), include_encodings=_ENCODINGS)
    if not found["encoding"]:
        raise InputError("not a format that can be imported")
    return path.open(encoding=found["encoding"], errors="replace")
