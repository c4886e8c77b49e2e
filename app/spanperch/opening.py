"""The one way that commands and views open a recording."""

from pathlib import Path

from spanperch_core.hdf5_reader import read_recording
from spanperch_core.recording import Recording


def open_recording(path: Path) -> Recording:
    """Read a recording, first finishing it if its writer died."""
    return read_recording(path)
