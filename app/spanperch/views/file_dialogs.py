"""Asking for files and folders."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QFileDialog, QWidget

RECORDINGS = "Recordings (*.h5 *.journal);;All files (*)"


class Target(NamedTuple):
    path: Path
    may_replace: bool


def ask_to_open(parent: QWidget, title: str, kinds: str, folder: Path | None = None) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder or ""), kinds)
    return Path(name) if name else None


def ask_for_folder(parent: QWidget, title: str, folder: Path) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(folder))
    return Path(name) if name else None


def ask_to_save(
    parent: QWidget, title: str, suggested: Path, other_endings: tuple[str, ...] = ()
) -> Target | None:
    """A name of another kind, such as a recording's, gets the suggested ending added.

    The dialog asks before replacing the name that it gives, and so no other may be replaced.
    """
    ending = suggested.suffix
    kinds = f"{ending[1:].upper()} (*{ending})"
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggested), kinds)
    if not name:
        return None
    as_given = Path(name).suffix.lower() in (ending, *other_endings)
    return Target(Path(name if as_given else name + ending), as_given)
