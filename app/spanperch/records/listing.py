"""Every bridge under a folder with its latest verdict, each against its own baseline."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from spanperch.records.assessment import Assessment
from spanperch.records.baselines import BaselineRule, named_baseline
from spanperch.records.case import Case
from spanperch.records.document import Document, make_folder
from spanperch.records.folder import BridgeFolder, is_bridge_folder
from spanperch.records.paths import recordings_in
from spanperch.records.register import Register
from spanperch.records.review import Revision
from spanperch.records.stored_modes import store_of
from spanperch.wording import visit_date
from spanperch_core.errors import InputError, cause_of

MAX_ENTRIES = 5000
NO_VISIT = "No visit yet"


@dataclass(frozen=True)
class Entry:
    """One row. `problem` says why it has no revision; one bad file never stops the others."""

    path: Path
    name: str
    date: str = ""
    baseline: Literal[False] | None = None
    revision: Revision | None = None
    problem: str = ""
    register: Register = field(default_factory=Register)
    assessment: Assessment = field(default_factory=Assessment)

    def open(self) -> Case:
        case = Case(self.path, self.baseline)
        if self.revision and self.revision.number > len(case.revisions):
            case.add(self.revision)
        return case


class _StoredDraft(Document):
    """A folder's latest analysis, where nobody has saved it as a revision. It can be deleted."""

    FORMAT = "spanperch-draft"

    revision: Revision


def list_bridges(
    folder: Path, progress: Callable[[float], None] = lambda _: None, known: Iterable[Entry] = ()
) -> Iterator[Entry]:
    """Analyses only what has no standing revision, on disk or in `known`."""
    drafts, rule = {entry.path: entry.revision for entry in known}, BaselineRule()
    for index, path in enumerate(sources := sources_under(folder)):
        progress(index / len(sources))
        yield entry_of(path, None, rule, drafts)


def sources_under(folder: Path) -> list[Path]:
    """A bridge's visits, or else the bridge folders and loose recordings."""
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder")
    if is_bridge_folder(folder):
        return BridgeFolder.open(folder).visits(unfinished_too=True)
    nested = (*folder.glob("*/bridge.json"), *folder.glob("*/*/bridge.json"))
    if sources := [*(path.parent for path in sorted(nested)), *_loose_visits(folder)]:
        return sources
    raise InputError(f"{folder}: holds no bridge folders and no recordings (.h5)")


def entry_of(
    path: Path,
    baseline: Literal[False] | None,
    rule: BaselineRule,
    drafts: Mapping[Path, Revision | None],
    analyse: Callable[[Case], Revision] = Case.analyse,
) -> Entry:
    name, register = path.name, Register()
    try:
        if path.is_dir():
            bridge = BridgeFolder.open(path)
            name, register = bridge.bridge.identity, bridge.register
            if not (visits := bridge.visits(unfinished_too=True)):
                return Entry(path, name, problem=NO_VISIT, register=register)
            path = visits[-1]
        case = Case(path, baseline, rule)
        revision = _standing(case, drafts.get(path), analyse)
        date, assessment = visit_date(case.recording), case.assessment_of(revision)
        return Entry(path, case.name, date, baseline, revision, "", register, assessment)
    except InputError as error:
        return Entry(path, name, problem=cause_of(error, path), register=register)
    except Exception as error:  # a fault of ours that one file brings out must not stop the rest
        return Entry(path, name, problem=f"the analysis failed: {error!r}", register=register)


def _standing(case: Case, draft: Revision | None, analyse: Callable[[Case], Revision]) -> Revision:
    if case.latest and not case.why_outdated(case.latest):
        return case.latest
    store = store_of(case.path, ".draft.json") if case.folder else None
    with suppress(InputError):
        draft = draft or (_StoredDraft.load(store).revision if store else None)
    if not draft or draft.sign_off or case.why_outdated(draft):
        draft = analyse(case)
        with suppress(InputError):  # a folder that is read-only is only slower
            if store:
                _StoredDraft(revision=draft).save(make_folder(store.parent) / store.name)
    return case.add(draft)


def _loose_visits(folder: Path) -> list[Path]:
    """NAME-baseline.h5 has no row of its own beside NAME.h5."""
    paths = recordings_in(folder)
    if len(paths) > MAX_ENTRIES:
        raise InputError(f"{folder}: holds more than {MAX_ENTRIES} recordings")
    baselines = set(map(named_baseline, paths))
    return [path for path in paths if path not in baselines]
