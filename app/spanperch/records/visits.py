"""Bringing a visit into a bridge folder."""

import math
import shutil
from dataclasses import replace
from pathlib import Path

from spanperch.opening import open_recording, recording_path, review_path
from spanperch.records.folder import BridgeFolder
from spanperch.records.review import photo_folder
from spanperch_core.bridge import Girder
from spanperch_core.errors import InputError
from spanperch_core.files import creating
from spanperch_core.hdf5_writer import write_recording


def add_visit(folder: BridgeFolder, source: Path) -> Path:
    """Copy a recording in, with its review. One that describes no bridge is given this one."""
    recording, source = open_recording(source), recording_path(source)
    theirs, ours = recording.bridge, folder.bridge
    if theirs and (theirs.kind != ours.kind or theirs.identity not in ("", ours.identity)):
        other = f"the {theirs.kind} {theirs.identity}".strip()
        raise InputError(f"{source}: is of {other}, not of the {ours.kind} {ours.identity}")
    if (
        isinstance(theirs, Girder)
        and isinstance(ours, Girder)
        and not math.isclose(theirs.span_m, ours.span_m, rel_tol=0.01)
    ):
        raise InputError(
            f"{source}: is of a {theirs.span_m:g} m span, not this {ours.span_m:g} m one"
        )
    when = recording.recorded_at
    path = folder.new_visit_path(when and when.astimezone().date())
    if theirs is None:
        write_recording(replace(recording, bridge=ours, lacks=()), path)
    else:
        with creating(path) as scratch:
            shutil.copyfile(source, scratch)
    if review_path(source).exists():
        with creating(review_path(path)) as scratch:
            shutil.copyfile(review_path(source), scratch)
            if photo_folder(source).is_dir():
                shutil.copytree(photo_folder(source), photo_folder(path))
    adopt_visit(folder, path)
    return path


def adopt_visit(folder: BridgeFolder, visit: Path) -> BridgeFolder:
    """A bridge's first visit is its baseline until another is chosen."""
    folder = BridgeFolder.open(folder.path)
    return folder if folder.baseline else folder.with_baseline(visit)
