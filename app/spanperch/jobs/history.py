"""A bridge's history, from its folder or from a table of frequencies."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from spanperch.importers.frequency_table import read_frequency_table
from spanperch.records.folder import BridgeFolder
from spanperch.records.folder_history import folder_records
from spanperch_core.errors import InputError
from spanperch_models.modal.history import JudgedVisit, history_of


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
