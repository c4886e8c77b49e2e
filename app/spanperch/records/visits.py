"""Bringing a visit into a bridge folder, and into line with its description."""

import math
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spanperch.records.document import make_folder
from spanperch.records.folder import LOAD_TESTS, BridgeFolder
from spanperch.records.opening import open_recording
from spanperch.records.paths import recording_path
from spanperch.records.review import Review
from spanperch.records.review_files import (
    load_review,
    photo_folder,
    save_review,
    stored_corrections,
)
from spanperch_core.bridge import NAMES, Bridge
from spanperch_core.errors import InputError
from spanperch_core.files import creating, replacing
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.hdf5_writer import write_hdf5


def add_visit(folder: BridgeFolder, source: Path) -> Path:
    """Copy a recording in, with its review. One that describes no bridge is given this one."""
    recording, source = open_recording(source), recording_path(source)
    theirs, ours = recording.bridge, folder.bridge
    if theirs and (theirs.kind != ours.kind or theirs.identity not in ("", ours.identity)):
        other = f"the {theirs.noun} {theirs.identity}".strip()
        raise InputError(f"{source}: is of {other}, not of the {ours.noun} {ours.identity}")
    if theirs and not math.isclose(theirs.length_m, ours.length_m, rel_tol=0.01):
        raise InputError(
            f"{source}: is of a {theirs.length_m:g} m {ours.whole}, "
            f"not this {ours.length_m:g} m one"
        )
    when = recording.recorded_at
    path = folder.new_visit_path(when and when.astimezone().date(), recording.is_load_test)
    review = load_review(recording)
    # The recording comes last: if anything cannot be written, there is no visit without its review.
    with creating(path) as scratch:
        if theirs is None:
            write_hdf5(replace(recording, bridge=ours, lacks=()), scratch)
        else:
            shutil.copyfile(source, scratch)
        for name in (n for n in review.photo_files if (photo_folder(source) / n).exists()):
            with replacing(make_folder(photo_folder(path)) / name) as copy:
                shutil.copyfile(photo_folder(source) / name, copy)
        if review != Review():
            save_review(review, replace(recording, path=path))
    adopt_visit(folder, path)
    return path


def misdescribed_visits(folder: BridgeFolder) -> list[Path]:
    """Those that are analysed as another structure than the folder now describes."""
    found = []
    for path in (*folder.visits(), *folder.load_tests()):
        with suppress(InputError):  # its analysis says what is wrong with it
            corrected = stored_corrections(path).bridge
            bridge = corrected or read_recording(path, with_passes=False).bridge
            found += [path] * is_misdescribed(bridge, folder)
    return found


def is_misdescribed(bridge: Bridge | None, folder: BridgeFolder | None) -> bool:
    """Names aside."""
    if bridge is None or folder is None:
        return False
    return (
        replace(bridge, **{name: getattr(folder.bridge, name) for name in NAMES}) != folder.bridge
    )


def correct_descriptions(folder: BridgeFolder) -> list[Path]:
    """Give the folder's description to each visit that lacks it, as a correction in its review."""
    for path in (paths := misdescribed_visits(folder)):
        review = load_review(recording := open_recording(path))
        corrections = review.corrections.describing(recording, folder.bridge)
        save_review(review.model_copy(update={"corrections": corrections}), recording)
    return paths


def adopt_visit(folder: BridgeFolder, visit: Path) -> BridgeFolder:
    """Until another is chosen, the baseline is the first measured visit, or else the first."""
    folder = BridgeFolder.open(folder.path)
    if visit.parent.name == LOAD_TESTS:  # the next trip is an ordinary visit again
        return folder.planned_as(replace(folder.description.plan, load_test=None), folder.vehicle)
    ranked = sorted(folder.visits(), key=is_simulated)
    by_default = next((each for each in ranked if each.name != visit.name), None)
    baseline = folder.baseline
    is_rehearsal = baseline and is_simulated(baseline) and not is_simulated(ranked[0])
    if baseline in (None, by_default) or is_rehearsal:
        return folder.with_baseline(ranked[0])
    return folder


def is_simulated(path: Path) -> bool:
    with suppress(InputError):
        return read_recording(path, with_passes=False).simulated
    return False
