"""A bridge folder's visits, as its history takes them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from spanperch.records.baselines import Baseline, analyze_against
from spanperch.records.derived import Derived
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import corrected_recording
from spanperch.records.stored_modes import modal_record, store_of
from spanperch_core.recording import Recording
from spanperch_models.modal.compare import ModalRecord
from spanperch_models.modal.history import in_date_order


class _StoredFit(Derived):
    FORMAT = "spanperch-fit"

    has_new_damage: bool


def folder_records(
    folder: BridgeFolder, progress: Callable[[float], None] = lambda share: None
) -> list[ModalRecord]:
    """Oldest first. The baseline, and each visit after a repair, is a new reference."""
    visits, records, read_baseline = folder.visits(), [], cache(corrected_recording)
    for index, path in enumerate(visits):
        progress(index / len(visits))
        records.append(visit_record(folder, path, read_baseline))
    return in_date_order(records)


def visit_record(
    folder: BridgeFolder,
    path: Path,
    read_baseline: Callable[[Path], Recording] = corrected_recording,
) -> ModalRecord:
    """What takes time in it is stored, so that the next call is quick."""
    baseline = folder.baseline
    read = read_baseline if path == baseline else cache(corrected_recording)
    record = modal_record(path, read)
    is_fitted = folder.bridge.is_modelled and baseline and baseline != path and baseline.exists()
    if baseline and is_fitted and _has_new_damage(path, baseline, read, read_baseline):
        record = replace(record, damaged_since=baseline.name)
    restarts = path.name in (folder.description.baseline, *folder.description.repairs)
    return replace(record, scatter=folder.bridge.own_scatter, restarts=restarts)


def _has_new_damage(
    visit: Path,
    baseline: Path,
    read: Callable[[Path], Recording],
    read_baseline: Callable[[Path], Recording],
) -> bool:
    def fitted(made_from: str) -> _StoredFit:
        against = Baseline(baseline, in_same_folder=True)
        finding = analyze_against(read(visit), against, read=read_baseline)
        is_new = finding.verdict == "damaged" and finding.status == "changed"
        return _StoredFit(made_from=made_from, has_new_damage=is_new)

    return _StoredFit.kept(store_of(visit, ".fit.json"), [baseline, visit], fitted).has_new_damage
