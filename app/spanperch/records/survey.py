"""Every bridge under a folder with its latest verdict, each against its own baseline."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from spanperch.opening import open_recording
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder, is_bridge_folder
from spanperch.records.review import Revision
from spanperch.wording import visit_date
from spanperch_core.errors import InputError

MAX_ENTRIES = 5000
_BASELINE_ENDING = "-baseline"


@dataclass(frozen=True)
class Entry:
    """One row. `problem` says why it has no revision; one bad file never stops the others."""

    path: Path
    name: str
    date: str = ""
    baseline: Path | None = None
    revision: Revision | None = None
    problem: str = ""

    def open(self) -> Case:
        case = Case(self.path, self.baseline)
        if self.revision and self.revision.number > len(case.revisions):
            case.add(self.revision)
        return case


def survey(
    folder: Path, progress: Callable[[float], None] = lambda _: None, known: Iterable[Entry] = ()
) -> Iterator[Entry]:
    """Analyses only what has no standing revision, on disk or in `known`, and stores nothing."""
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder")
    sources: list[tuple[Path, Path | None]]
    if is_bridge_folder(folder):
        sources = [(visit, None) for visit in BridgeFolder.open(folder).visits()]
    else:
        nested = (*folder.glob("*/bridge.json"), *folder.glob("*/*/bridge.json"))
        sources = [(path.parent, None) for path in sorted(nested)]
        sources += _with_baselines(sorted(folder.glob("[!.]*.h5")))
    if not sources and not is_bridge_folder(folder):
        raise InputError(f"{folder}: holds no bridge folders and no recordings (.h5)")
    drafts = {entry.path: entry.revision for entry in known}
    for index, (path, baseline) in enumerate(sources):
        progress(index / len(sources))
        yield _entry(path, baseline, drafts)


def _entry(path: Path, baseline: Path | None, drafts: Mapping[Path, Revision | None]) -> Entry:
    name = path.name
    try:
        if path.is_dir():
            bridge = BridgeFolder.open(path)
            name = bridge.bridge.identity
            if not bridge.visits():
                return Entry(path, name, problem="No visit yet")
            path = bridge.visits()[-1]
        case = Case(path, baseline)
        if not case.latest and (draft := drafts.get(path)):
            case.add(draft)
        revision = case.current()
        return Entry(path, case.name, visit_date(case.recording), baseline, revision)
    except InputError as error:
        return Entry(path, name, baseline=baseline, problem=str(error).removeprefix(f"{path}: "))


def _with_baselines(paths: list[Path]) -> list[tuple[Path, Path | None]]:
    """A loose recording's baseline is NAME-baseline.h5, or else its bridge's earliest visit."""
    if len(paths) > MAX_ENTRIES:
        raise InputError(f"{paths[0].parent}: holds more than {MAX_ENTRIES} recordings")
    dated = defaultdict(list)
    for path in paths:
        try:
            recording = open_recording(path)
        except InputError:
            continue  # its row gives the cause
        if recording.bridge and recording.bridge.identity and recording.recorded_at:
            key = (recording.bridge.identity, recording.simulated)
            dated[key].append((recording.recorded_at, path))
    baselines = {
        path: min(visits)[1] for visits in dated.values() for _, path in sorted(visits)[1:]
    }
    named = {path: path.with_stem(path.stem + _BASELINE_ENDING) for path in paths}
    named = {path: baseline for path, baseline in named.items() if baseline in named}
    return [(p, (baselines | named).get(p)) for p in paths if p not in named.values()]
