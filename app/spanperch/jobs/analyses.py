"""Findings for many recordings, in order, from workers here or on a cluster."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from spanperch.jobs.workers import OutOfTimeError, WorkerLostError, Workers
from spanperch.records.baselines import Baseline, BaselineChoice, BaselineRule, analyze_against
from spanperch.records.folder import DESCRIPTION_FILE, VISITS, BridgeFolder
from spanperch.records.opening import corrected_recording, open_recording
from spanperch.records.paths import has_journal, recording_path
from spanperch.records.review_files import review_files
from spanperch.records.stored_modes import visits_since
from spanperch.records.trained import ModelChoice
from spanperch_core.errors import InputError
from spanperch_core.files import journal_path
from spanperch_core.finding import Finding
from spanperch_core.recording import Recording
from spanperch_models.modal.compare import ModalRecord

MAX_BUNDLE_BYTES = 1 << 30
type _Derived = dict[Any, Any]

_KEPT_BASELINES = 8
_MODEL_SUFFIXES = (".json", ".safetensors")


@dataclass(frozen=True)
class NamedPath:
    """`name` is what its finding is called: within a folder, the way to it from there."""

    path: Path
    name: str


def sources_in(paths: Iterable[Path], baseline: BaselineChoice = None) -> list[NamedPath]:
    """A folder stands for every recording under it, finished or not, but for the baseline."""
    sources = []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (never raises)
            sources.append(NamedPath(path, recording_path(path).name))
            continue
        found = sorted(set(_recordings_under(path)))
        if baseline:
            found = [
                p for p in found if p.name != baseline.name or p.resolve() != baseline.resolve()
            ]
        if not found:
            raise InputError(f"{path}: holds no recordings (.h5)")
        sources += [NamedPath(each, each.relative_to(path).as_posix()) for each in found]
    return sources


def finding_of(
    path: Path,
    baseline: Baseline | None,
    model: ModelChoice,
    read: Callable[[Path], Recording] = corrected_recording,
    since: Sequence[ModalRecord] = (),
) -> Finding | str:
    """The finding, or else why there is none."""
    try:
        return analyze_against(corrected_recording(path), baseline, model, read, since=since)
    except InputError as error:
        return str(error)
    except Exception as error:  # a fault of ours that one file brings out must not stop the rest
        return f"{path}: the analysis failed: {error!r}"


def findings(
    sources: Sequence[NamedPath], choice: BaselineChoice, model: ModelChoice, workers: Workers
) -> Iterator[Finding | str]:
    """`finding_of` each, in order. A file that kills its worker is one more with no finding."""
    find, rule = finder(model, workers), BaselineRule()

    def task(source: NamedPath) -> Finding | str:
        if os.path.isdir(source.path):  # noqa: PTH112
            return f"{source.path}: the folder cannot be read"
        return find(source, rule.choose(source.path, choice))

    return workers.in_order(task, sources)


def finder(
    model: ModelChoice, workers: Workers
) -> Callable[[NamedPath, Baseline | None], Finding | str]:
    """To be called from the workers' slots."""

    def task(source: NamedPath, baseline: Baseline | None) -> Finding | str:
        try:
            known = dict(derived_from(baseline))
            if workers.share_our_disk:
                result, found = workers.call(_finding_at, source.path, baseline, model, known)
            else:
                try:
                    bundle = FileBundle.of_recording(source.path)
                    earlier = baseline_bundle(baseline.path) if baseline else None
                except InputError as error:
                    return str(error)
                since = visits_since(baseline.path if baseline else None, source.path)
                result, found = workers.call(
                    _finding_from, bundle, baseline, earlier, sent_model, known, since
                )
            derived_from(baseline).update(found)
        except (WorkerLostError, OutOfTimeError) as error:
            return f"{source.path}: cannot be analysed: {error}"
        return result if isinstance(result, str) else replace(result, file=source.name)

    baseline_bundle = lru_cache(maxsize=1)(FileBundle.of_recording)
    derived_from: Callable[[Baseline | None], _Derived] = lru_cache(_KEPT_BASELINES)(lambda _: {})
    if not workers.share_our_disk:
        sent_model = FileBundle.of_model(model) if isinstance(model, Path) else model
    return task


@dataclass(frozen=True)
class FileBundle:
    """A file and those that go with it, for a worker that cannot see our disk.

    They are laid out as in a bridge's folder, which it is only if it has the description.
    """

    folder: str  # ours, as messages should give it
    name: str
    files: dict[str, bytes] = field(hash=False)

    @classmethod
    def of_recording(cls, path: Path) -> Self:
        path = recording_path(path)
        if has_journal(path):
            open_recording(path)  # only here can it be finished, or seen to be still recording
        files = {f"{VISITS}/{p.name}": p for p in (path, journal_path(path), *review_files(path))}
        with suppress(InputError):  # the analysis, too, goes on without a damaged description
            if folder := BridgeFolder.around(path):
                files[DESCRIPTION_FILE] = folder.path / DESCRIPTION_FILE
                models = (p for p in folder.models.glob("*") if p.suffix in _MODEL_SUFFIXES)
                files |= {f"models/{p.name}": p for p in models}
        return cls._of(path, files)

    @classmethod
    def of_model(cls, path: Path) -> Self:
        parts = (path, *(path.with_suffix(suffix) for suffix in _MODEL_SUFFIXES))
        return cls._of(path, {f"{VISITS}/{p.name}": p for p in parts})

    @classmethod
    def _of(cls, path: Path, files: dict[str, Path]) -> Self:
        """A file that is absent here is absent there, and gets the usual message."""
        try:
            present = {name: each for name, each in files.items() if each.is_file()}
            if sum(each.stat().st_size for each in present.values()) > MAX_BUNDLE_BYTES:
                raise InputError(
                    f"{path}: is over {MAX_BUNDLE_BYTES >> 30} GiB, too large to send to a cluster"
                )
            contents = {name: each.read_bytes() for name, each in present.items()}
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from error
        return cls(str(path).removesuffix(path.name), path.name, contents)

    def unpack(self, folder: Path) -> Path:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder / VISITS / self.name

    def recording(self) -> Recording:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            path = self.unpack(Path(scratch))
            try:
                recording = corrected_recording(path)
            except InputError as error:
                message = str(error).replace(f"{path.parent}{os.sep}", self.folder)
                raise InputError(message) from error
        return replace(recording, path=Path(self.folder, self.name))


def _finding_at(
    path: Path,
    baseline: Baseline | None,
    model: ModelChoice,
    derived: _Derived,
    sent: FileBundle | None = None,
    since: Sequence[ModalRecord] = (),
) -> tuple[Finding | str, _Derived]:
    """`derived` is what earlier jobs worked out from the baseline. This adds to it."""

    def read(where: Path) -> Recording:
        recording = sent.recording() if sent else corrected_recording(where)
        recording.derived.update(derived)
        opened.append(recording)
        return recording

    opened: list[Recording] = []
    result = finding_of(path, baseline, model, read, since)
    return result, opened[0].derived if opened else derived


def _finding_from(
    recording: FileBundle,
    baseline: Baseline | None,
    earlier: FileBundle | None,
    model: FileBundle | ModelChoice,
    derived: _Derived,
    since: Sequence[ModalRecord],
) -> tuple[Finding | str, _Derived]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        our_folders: dict[str, str] = {}

        def unpacked(bundle: FileBundle) -> Path:
            path = bundle.unpack(Path(scratch, str(len(our_folders))))
            our_folders[f"{path.parent}{os.sep}"] = bundle.folder
            return path

        result, derived = _finding_at(
            unpacked(recording),
            baseline,
            unpacked(model) if isinstance(model, FileBundle) else model,
            derived,
            earlier,
            since,
        )
    if isinstance(result, str):
        for theirs, ours in our_folders.items():
            result = result.replace(theirs, ours)
    return result, derived


def _recordings_under(folder: Path) -> Iterator[Path]:
    """And any folder that cannot be listed: passing over it in silence would hide its bridges."""
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            path = recording_path(Path(parent, name))
            if path.suffix.lower() == ".h5" and not name.startswith("."):
                yield path
    yield from (Path(error.filename) for error in errors)
