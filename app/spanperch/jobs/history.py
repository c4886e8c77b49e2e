"""A bridge's history, from its folder or from a table of frequencies."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from spanperch.importers.frequency_table import read_frequency_table
from spanperch.jobs.workers import OutOfTimeError, WorkerLostError, Workers
from spanperch.records.folder import BridgeFolder, is_bridge_folder
from spanperch.records.folder_history import folder_records, visit_record
from spanperch.records.stored_modes import has_stored_modes
from spanperch_core.errors import InputError
from spanperch_models.modal.history import JudgedVisit, history_of


def unstored_visits(sources: Sequence[Path]) -> list[tuple[BridgeFolder, Path]]:
    """Those of any bridge folders whose modes must be found again."""
    folders = [BridgeFolder.open(source) for source in sources if is_bridge_folder(source)]
    return [(f, path) for f in folders for path in f.visits() if not has_stored_modes(path)]


def store_visits(visits: Sequence[tuple[BridgeFolder, Path]], workers: Workers) -> None:
    def task(visit: tuple[BridgeFolder, Path]) -> None:
        try:
            workers.call(visit_record, *visit)
        except (WorkerLostError, OutOfTimeError) as error:
            raise InputError(f"{visit[1]}: cannot be analysed: {error}") from error

    list(workers.in_order(task, visits))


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
