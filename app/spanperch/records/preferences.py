"""This user's choices and recent bridges."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from platformdirs import user_config_path, user_documents_path
from pydantic import Field

from spanperch.records.document import Document, make_folder
from spanperch_core.errors import InputError

_MOST_RECENT = 8
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Draft:
    """A form's controls, each sort in the form's own order."""

    units: str
    choices: tuple[int, ...]
    ticks: tuple[bool, ...]
    lines: tuple[str, ...]
    paragraphs: tuple[str, ...]


class Preferences(Document):
    """`drafts` are by bridge folder. A new bridge's is under no name."""

    FORMAT = "spanperch-preferences"

    theme: Literal["light", "dark", "sunlight"] = "light"
    units: Literal["SI", "US"] = "SI"
    paper: Literal["A4", "Letter"] = "A4"
    inspector: str = ""
    link: str = "udpin:127.0.0.1:14550"
    recent: tuple[Path, ...] = ()
    specialist: bool = False
    drafts: dict[str, Draft] = Field(default_factory=dict)


def work_folder() -> Path:
    """Where new bridge folders and demo recordings go, unless the user chooses another place."""
    return Path(os.environ.get("SPANPERCH_HOME") or user_documents_path() / "Spanperch")


def _path() -> Path:
    folder = os.environ.get("SPANPERCH_HOME") or user_config_path("spanperch")
    return Path(folder) / "preferences.json"


def preferences() -> Preferences:
    """Losing these must never stop an inspection, so a fault is only logged."""
    try:
        return Preferences.load(_path()) if _path().exists() else Preferences()
    except InputError as error:
        _log.warning("%s", error)
        return Preferences()


def prefer(**changes: object) -> None:
    try:
        make_folder(_path().parent)
        preferences().model_copy(update=changes).save(_path())
    except InputError as error:
        _log.warning("%s", error)


def remember(path: Path) -> None:
    recent = dict.fromkeys((path.resolve(), *preferences().recent))
    prefer(recent=tuple(recent)[:_MOST_RECENT])
