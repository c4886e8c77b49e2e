"""A bridge's history, from its folder or from a table of frequencies."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from spanperch.importers.frequency_table import read_frequency_table
from spanperch.jobs.analyses import FileBundle, NamedPath, finder
from spanperch.jobs.workers import OutOfTimeError, WorkerLostError, Workers
from spanperch.records.folder import BridgeFolder, is_bridge_folder
from spanperch.records.folder_history import (
    fitted_against,
    folder_records,
    has_new_damage,
    is_stored,
    visit_record,
)
from spanperch.records.stored_modes import modal_record
from spanperch_core.errors import InputError
from spanperch_core.finding import Finding
from spanperch_models.modal.compare import ModalRecord
from spanperch_models.modal.history import JudgedVisit, history_of

type _Visit = tuple[BridgeFolder, Path]


def unstored_visits(sources: Sequence[Path]) -> list[_Visit]:
    """Those of any bridge folders that must be analysed again."""
    folders = [BridgeFolder.open(source) for source in sources if is_bridge_folder(source)]
    return [(f, path) for f in folders for path in f.visits() if not is_stored(f, path)]


def store_visits(visits: Sequence[_Visit], workers: Workers) -> None:
    def on_worker[Result](path: Path, job: Callable[..., Result], *arguments: object) -> Result:
        try:
            return workers.call(job, *arguments)
        except (WorkerLostError, OutOfTimeError) as error:
            raise InputError(f"{path}: cannot be analysed: {error}") from error

    def store_modes(visit: _Visit) -> None:
        _, path = visit
        modal_record(path, lambda: on_worker(path, _modes_in, FileBundle.of_recording(path)))

    def store_fit(visit: _Visit) -> None:
        folder, path = visit

        def fitted() -> Finding:
            if isinstance(finding := find(NamedPath(path, path.name), baseline), str):
                raise InputError(finding)
            return finding

        if baseline := fitted_against(folder, path):
            has_new_damage(path, baseline, fitted)

    find = finder(None, workers)
    if workers.share_our_disk:
        list(workers.in_order(lambda visit: on_worker(visit[1], visit_record, *visit), visits))
    else:  # a fit is sent the modes of the visits before it, so those come first
        for task in (store_modes, store_fit):
            list(workers.in_order(task, visits))


def _modes_in(bundle: FileBundle) -> ModalRecord:
    return ModalRecord.of(bundle.recording())


def read_history(
    source: Path,
    repairs: Sequence[datetime] = (),
    progress: Callable[[float], None] = lambda share: None,
) -> list[JudgedVisit]:
    """The first visit on or after each of `repairs` is a new reference."""
    if not source.is_dir():
        records = read_frequency_table(source)
    elif not (records := folder_records(BridgeFolder.open(source), progress)):
        raise InputError(f"{source}: has no visit yet")
    for repair in repairs:
        later = (
            index
            for index, each in enumerate(records)
            if each.recorded_at and each.recorded_at.timestamp() >= repair.timestamp()
        )
        if (index := next(later, None)) is not None:
            records[index] = replace(records[index], restarts=True)
    return history_of(records)
