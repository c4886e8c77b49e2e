"""Finish a recording whose writer died."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the recording, or its journal")


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.paths import has_journal, recording_path
    from spanperch_core.hdf5_reader import read_recording
    from spanperch_core.journal_recovery import recover

    path = recording_path(arguments.file)
    unfinished = has_journal(path)
    if unfinished:
        recover(path)
    recording = read_recording(path)
    if not unfinished:
        print(f"{path} was already finished", file=sys.stderr)
    elif recording.attributes.get("journal_damaged"):
        print(
            "Warning: part of the journal was damaged. What it held is marked as gaps, and the "
            "journal is kept beside the recording as a .bin file",
            file=sys.stderr,
        )
    print(path)
