"""The one way that commands and views open a recording."""

import os
from dataclasses import replace
from pathlib import Path

from spanperch.records.paths import has_journal, recording_path, review_path
from spanperch_core.files import require_writable
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.journal_recovery import NoRoomError, read_unfinished, recover
from spanperch_core.recording import Recording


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
