"""Which recordings are load tests, and which earlier test each is held against."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from spanperch.records.baselines import BaselineChoice, named_baseline
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import corrected_recording
from spanperch_core.errors import InputError, cause_of
from spanperch_core.load_test import LoadTest
from spanperch_core.recording import Recording
from spanperch_models.baseline import could_precede, require_fit_baseline


def tested(recording: Recording, previous: BaselineChoice = None) -> LoadTest:
    """One that was asked for must be usable. One that was found is left out if it is not."""
    from spanperch_models.load_test.analysis import load_test  # loads the sparse solvers

    if previous:
        require_fit_baseline(recording, last := corrected_recording(previous))
        return load_test(recording, last)
    notes = []
    for path in _earlier_tests(recording) if previous is None else ():
        try:
            last = corrected_recording(path)
            if last.is_load_test and could_precede(recording, last):
                if not BridgeFolder.around(path):  # one folder is one bridge
                    require_fit_baseline(recording, last)
                return load_test(recording, last)
        except InputError as error:
            notes.append(f"{path.name} was not compared: {cause_of(error, path)}.")
    test = load_test(recording)
    return replace(test, notes=(*test.notes, *notes))


def latest_test(folder: BridgeFolder, until: datetime, simulated: bool) -> LoadTest | None:
    """The one that a visit's report shows."""
    for path in reversed(folder.load_tests()):
        with suppress(InputError):  # its own report says what is wrong with it
            recording = corrected_recording(path)
            is_later = recording.recorded_at and recording.recorded_at > until
            if not is_later and recording.simulated == simulated:
                return tested(recording)
    return None


def _earlier_tests(recording: Recording) -> list[Path]:
    """The latest first."""
    if (path := recording.path) is None:
        return []
    tests = folder.load_tests() if (folder := BridgeFolder.around(path)) else []
    if (path := path.absolute()) in tests:
        return tests[: tests.index(path)][::-1]
    return [named for named in [named_baseline(path)] if named.exists()]
