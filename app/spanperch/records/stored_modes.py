"""Each visit's modes, kept in its bridge folder so that a long history opens at once."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from spanperch.records.document import Document, make_folder, read_bytes
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import corrected_recording
from spanperch.records.paths import review_path
from spanperch_core.errors import InputError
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
    """It can always be made again. `made_from` changes with the visit, its review or release."""

    FORMAT = "spanperch-modes"

    made_from: str
    recorded_at: datetime | None
    temperature_c: float | None
    simulated: bool
    points: tuple[Point, ...]
    modes: tuple[_Mode, ...]


def folder_records(
    folder: BridgeFolder, progress: Callable[[float], None] = lambda share: None
) -> list[ModalRecord]:
    """Oldest first. The baseline, and each visit after a repair, is a new reference."""
    visits, records = folder.visits(), []
    references = (folder.description.baseline, *folder.description.repairs)
    for index, path in enumerate(visits):
        progress(index / len(visits))
        record = _record(path, folder.path / "modes" / f"{path.stem}.json")
        scatter = folder.bridge.own_scatter
        records.append(replace(record, scatter=scatter, restarts=path.name in references))
    return in_date_order(records)


def _record(path: Path, store: Path) -> ModalRecord:
    stat, review = path.stat(), review_path(path)
    reviewed = hashlib.sha256(read_bytes(review) if review.exists() else b"").hexdigest()
    made_from = f"{stat.st_size} {stat.st_mtime_ns} {reviewed[:12]} {analysis_version()}"
    with suppress(InputError):
        if (stored := _StoredModes.load(store)).made_from == made_from:
            return _restored(path.name, stored)
    record = ModalRecord.of(corrected_recording(path))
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
    return ModalRecord(name, stored.recorded_at, stored.temperature_c, analysis, stored.simulated)
