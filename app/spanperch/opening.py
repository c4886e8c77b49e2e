"""The one way that commands and views open a recording."""

import os
from dataclasses import replace
from pathlib import Path

from spanperch_core.files import journal_path, require_writable
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.journal_recovery import NoRoomError, read_unfinished, recover
from spanperch_core.recording import Recording

REVIEW_ENDING = ".review.json"


def open_recording(path: Path) -> Recording:
    """Read a recording, first finishing it if its writer died.

    Where nothing can be written, an unfinished recording is read from its journal instead.
    """
    path = recording_path(path)
    if has_journal(path):
        if not os.access(path.parent, os.W_OK):
            return read_unfinished(path)
        try:
            recover(path)
        except NoRoomError:
            return read_unfinished(path)
    return read_recording(path)


def corrected_recording(path: Path, every_pass: bool = False) -> Recording:
    """A recording as its own review corrects it. `every_pass` keeps the excluded ones."""
    recording, path = open_recording(path), recording_path(path)
    if not review_path(path).exists():
        return recording
    from spanperch.records.review_files import load_review  # slow to import; most have none

    corrections = load_review(recording).corrections
    if every_pass:
        corrections = replace(corrections, excluded_passes=())
    return corrections.applied_to(recording)


def prepare_to_write(path: Path, force: bool) -> None:
    """Call before long work that ends in a recording at `path`."""
    require_writable(path, force)
    if review_path(path).exists():
        from spanperch.records.review_files import tie_review

        tie_review(path)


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
