"""The files that make up one recording."""

import os
from pathlib import Path

from spanperch_core.files import journal_path

REVIEW_ENDING = ".review.json"


def recordings_in(folder: Path) -> list[Path]:
    """Finished or not, but for hidden ones."""
    paths = {recording_path(path) for path in folder.glob("[!.]*")}
    return sorted(path for path in paths if path.suffix.lower() == ".h5")


def review_path(recording: Path) -> Path:
    return recording.with_name(recording.name + REVIEW_ENDING)


def has_journal(path: Path) -> bool:
    return bool(path.name) and os.path.isfile(journal_path(path))  # noqa: PTH113 (never raises)


def recording_path(path: Path) -> Path:
    """A journal stands for its recording."""
    return path.with_suffix("") if path.suffix == ".journal" else path
