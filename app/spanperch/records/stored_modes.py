"""Each visit's modes, kept in its bridge folder so that a long history opens at once."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np

from spanperch.records.baselines import Baseline, analyze_against
from spanperch.records.document import Document, make_folder
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import corrected_recording
from spanperch.records.review_files import stored_corrections
from spanperch_core.errors import InputError
from spanperch_core.recording import Recording
from spanperch_models.modal.history import ModalRecord, in_date_order
from spanperch_models.modal.results import ModalAnalysis, Mode, Point
from spanperch_models.version import analysis_version

type _Pair = tuple[float, float]  # a value and its standard deviation


@dataclass(frozen=True)
class _Mode:
    frequency_hz: _Pair
    damping_ratio: _Pair
    shape: tuple[_Pair, ...]
    confidence: float


class _StoredModes(Document):
    """It can always be made again. `made_from` changes with the visit, its baseline or release."""

    FORMAT = "spanperch-modes"

    made_from: str
    recorded_at: datetime | None
    temperature_c: float | None
    simulated: bool
    damaged_since: str | None
    points: tuple[Point, ...]
    modes: tuple[_Mode, ...]


def folder_records(
    folder: BridgeFolder, progress: Callable[[float], None] = lambda share: None
) -> list[ModalRecord]:
    """Oldest first. The baseline, and each visit after a repair, is a new reference."""
    visits, records = folder.visits(), []
    references = (folder.description.baseline, *folder.description.repairs)
    baseline = folder.baseline if folder.bridge.is_modelled and folder.baseline in visits else None
    read_baseline = cache(corrected_recording)
    against = [_fingerprint(baseline)] if baseline else []
    for index, path in enumerate(visits):
        progress(index / len(visits))
        made_from = " ".join([analysis_version(), _fingerprint(path), *against])
        store = folder.path / "modes" / f"{path.stem}.json"
        record = _record(path, store, made_from, baseline, read_baseline)
        scatter = folder.bridge.own_scatter
        records.append(replace(record, scatter=scatter, restarts=path.name in references))
    return in_date_order(records)


def _fingerprint(path: Path) -> str:
    """Its corrections count, but its notes and revisions do not."""
    stat, corrections = path.stat(), repr(stored_corrections(path))
    return f"{stat.st_size} {stat.st_mtime_ns} {hashlib.sha256(corrections.encode()).hexdigest()}"


def _record(
    path: Path,
    store: Path,
    made_from: str,
    baseline: Path | None,
    read_baseline: Callable[[Path], Recording],
) -> ModalRecord:
    with suppress(InputError):
        if (stored := _StoredModes.load(store)).made_from == made_from:
            return _restored(path.name, stored)
    recording = read_baseline(path) if path == baseline else corrected_recording(path)
    record = ModalRecord.of(recording)
    if baseline and baseline != path:
        finding = analyze_against(
            recording, Baseline(baseline, in_same_folder=True), read=read_baseline
        )
        if finding.verdict == "damaged" and finding.status == "changed":
            record = replace(record, damaged_since=baseline.name)
    with suppress(InputError, OSError):  # a folder that is read-only is only slower
        make_folder(store.parent)
        _stored(record, made_from).save(store)
    return record


def _stored(record: ModalRecord, made_from: str) -> _StoredModes:
    modes = tuple(
        _Mode(
            (mode.frequency_hz, mode.frequency_sd_hz),
            (mode.damping_ratio, mode.damping_sd),
            tuple(zip(mode.shape.tolist(), mode.shape_sd.tolist(), strict=True)),
            mode.confidence,
        )
        for mode in record.analysis.modes
    )
    return _StoredModes(
        made_from=made_from,
        recorded_at=record.recorded_at,
        temperature_c=record.temperature_c,
        simulated=record.simulated,
        damaged_since=record.damaged_since,
        points=record.analysis.points,
        modes=modes,
    )


def _restored(name: str, stored: _StoredModes) -> ModalRecord:
    modes = []
    for mode in stored.modes:
        shape, shape_sd = np.transpose(mode.shape)
        numbers = (*mode.frequency_hz, *mode.damping_ratio)
        modes.append(Mode(*numbers, shape, shape_sd, (), confidence=mode.confidence))
    analysis = ModalAnalysis(stored.points, tuple(modes))
    facts = stored.recorded_at, stored.temperature_c, analysis, stored.simulated
    return ModalRecord(name, *facts, damaged_since=stored.damaged_since)
