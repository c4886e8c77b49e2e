"""The one rule for which baseline a recording is judged against, and the judging."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

from spanperch.records.derived import fingerprint
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import corrected_recording, open_recording
from spanperch.records.paths import has_journal, recording_path, recordings_in, review_path
from spanperch.records.review_files import load_review
from spanperch.records.stored_modes import visits_since
from spanperch.records.trained import ModelChoice, analyze, as_visit_of
from spanperch_core.errors import InputError
from spanperch_core.finding import Finding
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.recording import Recording
from spanperch_models.baseline import could_precede, require_fit_baseline
from spanperch_models.method import Progress
from spanperch_models.modal.compare import ModalRecord

# A file, False for none, or None for whichever the rule gives.
type BaselineChoice = Path | Literal[False] | None
type _BridgeKey = tuple[str, bool]  # its identity, and whether it is simulated


@dataclass(frozen=True)
class Baseline:
    """`problem` says why the rule could not be followed; `path` is then the visits' folder."""

    path: Path
    asked_for: bool = False
    in_same_folder: bool = False
    problem: str = ""


class BaselineRule:
    """The one given; else the bridge folder's; else the one last used; else NAME-baseline.h5
    beside it; else the earliest recording beside it of the same bridge.

    It reads each folder once, so make a new one to see files that have since changed.
    """

    def __init__(self) -> None:
        self._earliest: dict[Path, dict[_BridgeKey, tuple[datetime, Path]]] = {}

    def choose(self, path: Path, choice: BaselineChoice = None) -> Baseline | None:
        if choice is False or not path.name:
            return None
        path, folder = recording_path(path), None
        try:
            folder = BridgeFolder.around(path)
        except InputError as error:
            if choice is None:
                return Baseline(path.absolute().parent, problem=str(error))
        if choice:
            found: Path | None = recording_path(choice)
        elif folder and folder.baseline:
            found = folder.baseline if folder.baseline.name != path.name else _last_used(path)
        else:
            found = _last_used(path) or self._beside(path)
        if found is None:
            is_link = os.path.islink(path) and os.path.isfile(path)  # noqa: PTH113, PTH114
            return self.choose(path.resolve()) if is_link else None
        is_beside = found.absolute().parent == path.absolute().parent
        return Baseline(found, bool(choice), is_beside and folder is not None)

    def _beside(self, path: Path) -> Path | None:
        named = named_baseline(path)
        if os.path.lexists(named) or has_journal(named):
            return named
        with suppress(InputError):  # the analysis names what is wrong with the recording itself
            if dated := _dated(_description(path)):
                when, earliest = self._earliest_in(path.parent).get(dated[0], (dated[1], path))
                return earliest if (when, earliest) < (dated[1], path) else None
        return None

    def _earliest_in(self, folder: Path) -> dict[_BridgeKey, tuple[datetime, Path]]:
        if folder not in self._earliest:
            earliest: dict[_BridgeKey, tuple[datetime, Path]] = {}
            for path in recordings_in(folder):
                with suppress(InputError):
                    if dated := _dated(_description(path)):
                        key, when = dated
                        earliest[key] = min(earliest.get(key, (when, path)), (when, path))
            self._earliest[folder] = earliest
        return self._earliest[folder]


def kept_baseline(path: Path) -> Recording:
    """The last one stays open with all that was worked out from it, until it changes."""
    with suppress(InputError, OSError):  # opening it names the cause
        if not has_journal(path):
            return _kept(path, fingerprint(path))
    return corrected_recording(path)


@lru_cache(maxsize=1)
def _kept(path: Path, _: str) -> Recording:
    return corrected_recording(path)


def named_baseline(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-baseline")


def analyze_against(
    recording: Recording,
    baseline: Baseline | None,
    model: ModelChoice = None,
    read: Callable[[Path], Recording] = corrected_recording,
    progress: Progress = lambda share: None,
    since: Sequence[ModalRecord] = (),
) -> Finding:
    """A baseline that was asked for must be usable. One that was found is left out if it is not.

    If that one is an earlier visit, there is then no all-clear: it would show far fainter damage.
    `since` is for a worker that cannot see the folder's other visits.
    """
    if baseline is None:
        return analyze(recording, None, model, progress)
    earlier = None
    try:
        if baseline.problem:
            raise InputError(baseline.problem)
        earlier = read(baseline.path)
        if baseline.in_same_folder and recording.bridge:
            earlier = as_visit_of(recording.bridge, earlier)
        require_fit_baseline(recording, earlier)
    except InputError as error:
        if baseline.asked_for:
            raise
        cause = str(error)
    else:
        since = since or visits_since(baseline.path, recording.path)
        return analyze(recording, earlier, model, progress, since)
    # Names only: a bridge folder travels, and its reports go to other people.
    for path in filter(None, (baseline.path, recording.path)):
        cause = cause.replace(str(path.parent / "_")[:-1], "")
    note = f"The baseline was not used. {cause}."
    finding = replace(analyze(recording, None, model, progress), baseline_note=note)
    if finding.verdict == "intact" and (earlier is None or could_precede(recording, earlier)):
        advice = "This visit alone shows no damage. Put the baseline right, or analyse without it."
        reasons = (f"{note} {advice}", *finding.reasons[1:])
        return replace(finding, verdict="inconclusive", reasons=reasons)
    return replace(finding, reasons=(*finding.reasons, note))


def _last_used(path: Path) -> Path | None:
    with suppress(InputError):  # the analysis names what is wrong with it or its review
        if review_path(path).exists():
            for revision in reversed(load_review(open_recording(path)).revisions):
                if revision.baseline_path:
                    return path.parent / revision.baseline_path
    return None


def _description(path: Path) -> Recording:
    return open_recording(path) if has_journal(path) else read_recording(path, with_passes=False)


def _dated(recording: Recording) -> tuple[_BridgeKey, datetime] | None:
    if recording.bridge and recording.bridge.identity and recording.recorded_at:
        return (recording.bridge.identity, recording.simulated), recording.recorded_at
    return None
