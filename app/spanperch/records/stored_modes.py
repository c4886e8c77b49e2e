"""Each visit's modes, kept in its bridge folder so that a long history opens at once."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from spanperch.records.derived import Derived
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import corrected_recording
from spanperch.records.visits import is_simulated
from spanperch_core.errors import InputError
from spanperch_models.modal.compare import ModalRecord
from spanperch_models.modal.results import ModalAnalysis, Mode, Point

type _Pair = tuple[float, float]  # a value and its standard deviation


@dataclass(frozen=True)
class _Mode:
    frequency_hz: _Pair
    damping_ratio: _Pair
    shape: tuple[_Pair, ...]
    confidence: float


class _StoredModes(Derived):
    FORMAT = "spanperch-modes"

    recorded_at: datetime | None
    temperature_c: float | None
    simulated: bool
    points: tuple[Point, ...]
    modes: tuple[_Mode, ...]


def visits_since(baseline: Path | None, visit: Path | None) -> list[ModalRecord]:
    """Those between two visits of one bridge folder, oldest first."""
    records = []
    for path in paths_since(baseline, visit) if baseline and visit else ():
        try:
            records.append(modal_record(path))
        except InputError:  # its own analysis says what is wrong with it
            records.append(ModalRecord(path.name, None, None, ModalAnalysis((), ())))
    return records


def paths_since(baseline: Path, visit: Path) -> list[Path]:
    """Simulated and measured visits are never judged on each other."""
    with suppress(InputError, ValueError):  # one of the two is not in a folder, or not in this one
        if folder := BridgeFolder.around(visit):
            paths = [path.absolute() for path in folder.visits()]
            between = paths[paths.index(baseline.absolute()) + 1 : paths.index(visit.absolute())]
            simulated = is_simulated(visit)
            return [path for path in between if is_simulated(path) == simulated]
    return []


def modal_record(visit: Path, find: Callable[[], ModalRecord] | None = None) -> ModalRecord:
    """`find` is called only if none is stored."""

    def made(made_from: str) -> _StoredModes:
        return _stored(find() if find else ModalRecord.of(corrected_recording(visit)), made_from)

    return _restored(visit.name, _StoredModes.kept(store_of(visit, ".json"), [visit], made))


def has_stored_modes(visit: Path) -> bool:
    return _StoredModes.standing(store_of(visit, ".json"), [visit]) is not None


def store_of(visit: Path, ending: str) -> Path:
    return visit.absolute().parent.with_name("modes") / f"{visit.stem}{ending}"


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
    facts = stored.recorded_at, stored.temperature_c, analysis, stored.simulated
    return ModalRecord(name, *facts)
