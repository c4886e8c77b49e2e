"""A bridge folder's visits, as its history takes them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from spanperch.records.baselines import Baseline, analyze_against
from spanperch.records.derived import Derived
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import corrected_recording
from spanperch.records.stored_modes import has_stored_modes, modal_record, store_of
from spanperch_core.finding import Finding
from spanperch_core.recording import Recording
from spanperch_models.modal.compare import ModalRecord
from spanperch_models.modal.history import in_date_order

_FIT = ".fit.json"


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
    read = read_baseline if path == folder.baseline else cache(corrected_recording)
    record = modal_record(path, lambda: ModalRecord.of(read(path)))
    if (baseline := fitted_against(folder, path)) and has_new_damage(
        path, baseline, lambda: analyze_against(read(path), baseline, read=read_baseline)
    ):
        record = replace(record, damaged_since=baseline.path.name)
    restarts = path.name in (folder.description.baseline, *folder.description.repairs)
    return replace(record, scatter=folder.bridge.own_scatter, restarts=restarts)


def is_stored(folder: BridgeFolder, visit: Path) -> bool:
    """Whether `visit_record` has nothing left to work out."""
    baseline = fitted_against(folder, visit)
    fit = baseline and _StoredFit.standing(store_of(visit, _FIT), [baseline.path, visit])
    return has_stored_modes(visit) and bool(fit or not baseline)


def fitted_against(folder: BridgeFolder, visit: Path) -> Baseline | None:
    """None where the history goes by this visit's modes alone."""
    path = folder.baseline
    if folder.bridge.is_modelled and path and path != visit and path.exists():
        return Baseline(path, in_same_folder=True)
    return None


def has_new_damage(visit: Path, baseline: Baseline, find: Callable[[], Finding]) -> bool:
    """`find` is called only if no answer is stored."""

    def fitted(made_from: str) -> _StoredFit:
        finding = find()
        is_new = finding.verdict == "damaged" and finding.status == "changed"
        return _StoredFit(made_from=made_from, has_new_damage=is_new)

    return _StoredFit.kept(store_of(visit, _FIT), [baseline.path, visit], fitted).has_new_damage
