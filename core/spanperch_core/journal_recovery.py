"""Turn a journal into its HDF5 recording, whether its writer finished or died."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import h5py

from spanperch_core.errors import InputError
from spanperch_core.files import journal_path, path_beside, replacing
from spanperch_core.hdf5_reader import local_members, read_recording
from spanperch_core.hdf5_writer import write_hdf5
from spanperch_core.journal import JournalWriter, lock_or_close
from spanperch_core.journal_reader import JournalContents
from spanperch_core.recording import Recording

# A pass with this attribute, which says why, is kept in a group of this name, out of the analysis.
SET_ASIDE = "set_aside"
_JOURNAL_ID = "journal_id"


class NoRoomError(InputError):
    """The recording cannot be written just now. Its journal is intact."""


def finish(writer: JournalWriter) -> bool:
    """False if there were no samples, and so no file."""
    with contextlib.suppress(InputError):  # after a full disk, finish what did get written
        writer.flush()
    writer.stop()
    return _finish(writer.file, writer.path, is_whole=writer.error is None)


def recover(path: Path) -> None:
    if not _finish(_open_abandoned(path), path, is_whole=False) and not path.exists():
        raise InputError(f"{path}: its writer stopped before any sample came; nothing to recover")


def read_unfinished(path: Path) -> Recording:
    """A dead writer's recording, in memory, for where nothing can be written."""
    with _open_abandoned(path) as file:
        contents = JournalContents(file)
        if _is_finished(contents, path):
            return read_recording(path)
        recording = _after_earlier_passes(contents, contents.load(), path)
    if not recording.passes:
        raise InputError(f"{path}: its journal holds no samples")
    passes = tuple(one for one in recording.passes if one.name not in _to_set_aside(recording))
    return replace(recording, passes=passes, path=path)


def _open_abandoned(path: Path) -> BinaryIO:
    try:
        file = journal_path(path).open("rb")
    except OSError as error:
        raise InputError(f"{journal_path(path)}: cannot be read: {error.strerror}") from error
    lock_or_close(file, path)
    return file


def _finish(file: BinaryIO, path: Path, is_whole: bool) -> bool:
    journal = journal_path(path)
    with file:
        contents = JournalContents(file)
        try:
            outline = contents.outline()
        except InputError as error:
            raise InputError(f"{journal}: {error}") from error
        if not outline.passes and contents.damaged:
            raise InputError(f"{journal}: is not a Spanperch journal, or is damaged throughout")
        if outline.passes and not _is_finished(contents, path):
            if path.exists() and not (contents.force or contents.extend):
                raise InputError(
                    f"{path}: another file has taken this unfinished recording's name; "
                    "move that file away, then run `spanperch recover`"
                )
            _write(contents, outline, path, is_whole)
        if os.name != "posix":
            file.close()  # Windows cannot remove an open file
        try:
            if contents.damaged:
                journal.rename(path_beside(path, "damaged", ".bin"))
            else:
                journal.unlink(missing_ok=True)
        except OSError as error:
            raise NoRoomError(f"{journal}: cannot be removed: {error.strerror}") from error
    return bool(outline.passes)


def _is_finished(contents: JournalContents, path: Path) -> bool:
    """The writer may have died between renaming the recording and removing the journal."""
    try:
        with h5py.File(path, "r", locking=False) as file:
            return bool(file.attrs.get(_JOURNAL_ID) == contents.identity)
    except OSError:
        return False


def _after_earlier_passes(contents: JournalContents, new: Recording, path: Path) -> Recording:
    if not (contents.extend and path.exists()):
        return new
    earlier = read_recording(path)
    return replace(
        new,
        passes=earlier.passes + new.passes,
        simulated=earlier.simulated or new.simulated,
        attributes={**earlier.attributes, **new.attributes},
    )


def _to_set_aside(recording: Recording) -> list[str]:
    """None of them, if that would leave the recording with no pass."""
    names = [one.name for one in recording.passes if SET_ASIDE in one.attributes]
    return names if len(names) < len(recording.passes) else []


def _write(contents: JournalContents, outline: Recording, path: Path, is_whole: bool) -> None:
    recording = _after_earlier_passes(contents, outline, path)
    notes = {_JOURNAL_ID: contents.identity} | ({"journal_damaged": 1} if contents.damaged else {})
    recording = replace(recording, attributes={**recording.attributes, **notes})
    try:
        with replacing(path) as scratch:
            try:
                write_hdf5(recording, scratch, path.stat().st_size if path.exists() else 0)
                offsets = _arrange(scratch, outline, _to_set_aside(recording), contents, path)
            except (RuntimeError, ValueError, TypeError) as error:
                raise InputError(f"{path}: cannot be written: {error}") from error
            del recording  # it may map the earlier file, which Windows would then not replace
            # Straight into each dataset's place in the file, so that memory stays small.
            with scratch.open("r+b") as file:
                for place, offset, data in contents.pieces():
                    file.seek(offsets[place] + offset)
                    file.write(data)
            if path.exists() and not (is_whole or contents.extend):
                # --force gave up that file for a whole recording, and not for part of one.
                path.rename(path_beside(path, "replaced", path.suffix))
    except InputError as error:
        raise NoRoomError(
            f"{error}. The samples are safe in {journal_path(path).name}: put that right, or copy "
            "the journal to another disk, and run `spanperch recover`"
        ) from error


def _arrange(
    scratch: Path, outline: Recording, set_aside: list[str], contents: JournalContents, path: Path
) -> dict[tuple[str, str], int]:
    """Move passes aside, carry over an extended file's other groups, and locate the datasets."""
    with h5py.File(scratch, "r+") as file:
        offsets = {
            (one.name, channel.name): file["passes"][one.name][channel.name].id.get_offset()
            for one in outline.passes
            for channel in one.channels
        }
        if contents.extend and path.exists():
            with h5py.File(path, "r", locking=False) as earlier:
                for name, member in local_members(earlier).items():
                    if name not in file:
                        earlier.copy(member, file, name)
        for name in set_aside:
            group = file.require_group(SET_ASIDE)
            file.move(f"passes/{name}", f"{SET_ASIDE}/{len(group) + 1:03d}")
    return offsets
