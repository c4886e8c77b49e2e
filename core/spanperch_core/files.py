"""Output files that appear whole or not at all, and never over another file by accident."""

import hashlib
import os
import secrets
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from spanperch_core.errors import InputError, Phrase, phrase

_OR_FORCE = Phrase(", or add --force")


def journal_path(recording: Path) -> Path:
    """Where a recording's samples live until it is finished."""
    return recording.with_name(recording.name + ".journal")


def require_writable(path: Path, force: bool = False) -> None:
    """Call before long work, so that a refusal comes at once."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; give a file name")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")
    if journal_path(path).exists() or (path.suffix == ".journal" and path.exists()):
        raise InputError(
            f"{path}: an unfinished recording has this name; "
            "finish it with `spanperch recover`, or choose another name"
        )
    if path.exists() and not force:
        raise InputError(phrase(t"{path}: already exists; choose another name{_OR_FORCE}"))


def force_to_disk(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves the data in the drive's own cache. Network drives refuse this.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def force_name_to_disk(path: Path) -> None:
    """Where the system allows it: Windows and some network drives do not."""
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            force_to_disk(folder)
        finally:
            os.close(folder)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes `path`'s place, on disk, if the block succeeds."""
    scratch = path.with_name(f".{secrets.token_hex(6)}.part{path.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            force_to_disk(written.fileno())
        try:
            scratch.replace(path)
        except PermissionError as error:  # Windows replaces no file that is open
            raise InputError(
                f"{path}: cannot be replaced; close it in any program that has it open"
            ) from error
        force_name_to_disk(path)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"{path}: cannot be written: {cause}") from error
    finally:
        if scratch.exists():
            scratch.unlink()


@contextmanager
def creating(path: Path, force: bool = False) -> Iterator[Path]:
    """Like `replacing`, but refuses an existing file unless forced, and a journal always."""
    require_writable(path, force)
    with replacing(path) as scratch:
        yield scratch
        require_writable(path, force)


def fresh_path(folder: Path, stem: str, suffix: str) -> Path:
    """The first of stem, stem-2, ... that no file in `folder` uses, whatever its suffix."""
    taken = {_folded(entry.name).split(".")[0] for entry in folder.iterdir()}
    names = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(taken) + 2))
    return folder / (next(name for name in names if _folded(name) not in taken) + suffix)


def path_beside(path: Path, label: str, suffix: str) -> Path:
    """A fresh name such as visit-damaged.bin."""
    return fresh_path(path.parent, f"{path.stem.replace('.', '-')}-{label}", suffix)


def _folded(name: str) -> str:
    """Windows and macOS take names that differ only in case as one, and macOS in accents' form."""
    return unicodedata.normalize("NFD", name).casefold()


def sha256_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
