"""Results that can always be made again, kept until a recording or the release changes."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from spanperch.records.document import Document, make_folder
from spanperch.records.review_files import stored_corrections
from spanperch_core.errors import InputError
from spanperch_models.version import analysis_version


class Derived(Document):
    made_from: str

    @classmethod
    def standing(cls, store: Path, recordings: Sequence[Path]) -> Self | None:
        with suppress(InputError):
            if (stored := cls.load(store)).made_from == _made_from(recordings):
                return stored
        return None

    @classmethod
    def kept(cls, store: Path, recordings: Sequence[Path], make: Callable[[str], Self]) -> Self:
        """`make` is given the value for `made_from`."""
        if stored := cls.standing(store, recordings):
            return stored
        made = make(_made_from(recordings))
        with suppress(InputError, OSError):  # a folder that is read-only is only slower
            make_folder(store.parent)
            made.save(store)
        return made


def _made_from(recordings: Sequence[Path]) -> str:
    return " ".join([analysis_version(), *map(fingerprint, recordings)])


def fingerprint(path: Path) -> str:
    """Its corrections count, but its notes and revisions do not."""
    stat, corrections = path.stat(), repr(stored_corrections(path))
    return f"{stat.st_size} {stat.st_mtime_ns} {hashlib.sha256(corrections.encode()).hexdigest()}"
