"""Where a recording's review is kept. It belongs to the samples, and not to the file's name.

When another recording takes the name, the review is put aside, and returns with its samples.
"""

import glob
from contextlib import suppress
from itertools import count
from pathlib import Path

from spanperch.records.folder import VISITS
from spanperch.records.paths import REVIEW_ENDING, review_path
from spanperch.records.review import Corrections, Review
from spanperch_core.errors import InputError
from spanperch_core.files import creating, sha256_of
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.recording import Recording


def photo_folder(recording: Path) -> Path:
    return recording.with_name(f"{recording.name}.photos")


def review_files(recording: Path) -> list[Path]:
    """Those of every recording that has had this name, the one last saved first."""
    if not review_path(recording).exists():
        return []
    aside = recording.parent.glob(f"{glob.escape(recording.name)}.earlier-*{REVIEW_ENDING}")
    return [review_path(recording), *sorted(aside)]


def stored_corrections(path: Path) -> Corrections:
    """Those beside a recording, without opening it to check that they are its own."""
    beside = review_path(path)
    return Review.load(beside).corrections if beside.exists() else Corrections()


def load_review(recording: Recording) -> Review:
    """`recording` is as it is stored, with no corrections."""
    return _find(recording)[1]


def save_review(review: Review, recording: Recording) -> None:
    assert recording.path is not None
    path, (found_at, _) = review_path(recording.path), _find(recording)
    if found_at != path and path.exists():
        names = (f"{recording.path.name}.earlier-{n}{REVIEW_ENDING}" for n in count(1))
        with creating(next(p for p in map(path.with_name, names) if not p.exists())) as scratch:
            scratch.write_bytes(path.read_bytes())
    review.model_copy(update={"pass_digests": recording.pass_digests}).save(path)
    if found_at not in (None, path):
        found_at.unlink()


def tie_review(path: Path) -> None:
    """Before a recording is replaced or extended: a review from 0.2 lacks its digests."""
    with suppress(InputError):  # what cannot be read has no content to be tied to
        if review_path(path).exists():
            recording = read_recording(path)
            found_at, review = _find(recording)
            if found_at and not review.pass_digests:
                save_review(review, recording)


def _find(recording: Recording) -> tuple[Path | None, Review]:
    for path in review_files(recording.path) if recording.path else ():
        review = Review.load(path)
        if _belongs(review, recording):
            return path, review
    return None, Review()


def _belongs(review: Review, recording: Recording) -> bool:
    if digests := review.pass_digests:
        return recording.pass_digests[: len(digests)] == digests  # a resumed visit adds passes
    if not review.revisions:
        return True
    assert recording.path is not None
    if sha256_of(recording.path) in (each.recording_sha256 for each in review.revisions):
        return True
    # In a bridge's folder, resuming a visit or adding one rewrites its file, named for its day.
    when, first = recording.recorded_at, review.revisions[0].analysed_at
    in_folder = recording.path.absolute().parent.name == VISITS
    if not (in_folder and when and when.timestamp() <= first.timestamp()):
        return False
    return recording.path.name.startswith(when.astimezone().date().isoformat())
