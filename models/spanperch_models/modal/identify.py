"""A recording's modes, with no settings to tune and no poles to pick."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
from threadpoolctl import ThreadpoolController

from spanperch_core.errors import require_between
from spanperch_core.recording import Recording
from spanperch_models.modal.evidence import MIN_EVIDENCE, are_twins
from spanperch_models.modal.fdd import peak_poles
from spanperch_models.modal.harmonics import harmonic_at, is_steady, is_undamped
from spanperch_models.modal.joining import (
    Detection,
    group_detections,
    merge,
    significant,
)
from spanperch_models.modal.results import Harmonic, ModalAnalysis, Point, Pole
from spanperch_models.modal.segments import (
    MAX_FREQUENCY_HZ,
    OctaveBand,
    SpectralSegment,
    segments_of,
)
from spanperch_models.modal.ssi import Subspace

type Algorithm = Literal["ssi", "fdd"]
_PROPOSERS: dict[Algorithm, Callable[[OctaveBand], list[Pole]]] = {
    "ssi": lambda band: Subspace(band).poles(),
    "fdd": peak_poles,
}
_SAME_HARMONIC_SHIFT = 0.01
_BLAS = ThreadpoolController().select(user_api="blas")  # finding it searches every library


def identify_modes(
    recording: Recording,
    method: Algorithm = "ssi",
    max_frequency_hz: float = MAX_FREQUENCY_HZ,
    progress: Callable[[float], None] = lambda share: None,
) -> ModalAnalysis:
    """Poor data gives no modes, and notes that say why."""
    require_between("the highest frequency", max_frequency_hz, 0.01, 1e5, "Hz")
    notes: list[str] = []
    found: list[tuple[Pole, int, str, bool]] = []
    tones_hz: list[float] = []
    searched: dict[str, tuple[Point, ...]] = {}
    for number, segment in enumerate(all_segments(recording, max_frequency_hz, notes)):
        searched[segment.pass_name] = segment.points
        progress((len(searched) - 1) / len(recording.passes))
        with _BLAS.limit(limits=1):  # the matrices are small, so more threads only wait
            poles, tones = _segment_poles(segment, _PROPOSERS[method])
        found += [(pole, number, segment.pass_name, segment.driven) for pole in poles]
        tones_hz += [tone.frequency_hz for tone in tones]
    unique = dict.fromkeys(point for seen in searched.values() for point in seen)
    points = tuple(sorted(unique, key=lambda p: np.inf if p.position_m is None else p.position_m))
    place = {point: index for index, point in enumerate(points)}
    detections = [
        Detection(pole, number, name, tuple(place[point] for point in searched[name]), driven)
        for pole, number, name, driven in found
    ]
    groups = significant(group_detections(detections), len(searched))
    modes = sorted((merge(group, points) for group in groups), key=lambda mode: mode.frequency_hz)
    if any(np.isnan(mode.shape).any() for mode in modes):
        notes.append(
            "some shapes cover only some points: passes join through a sensor that they share, "
            "and only where the mode shows in both and that sensor is not at its node"
        )
    if searched and not modes:
        notes.append("no resonance stands out from the noise; record for longer, or under traffic")
    return ModalAnalysis(points, tuple(modes), _harmonics(tones_hz), tuple(notes))


def all_segments(
    recording: Recording, max_frequency_hz: float, notes: list[str]
) -> Iterator[SpectralSegment]:
    for one_pass in recording.passes:
        for segment in segments_of(recording, one_pass, max_frequency_hz, notes):
            if segment.spectrum.any() and np.isfinite(segment.spectrum).all():
                yield segment


def _segment_poles(
    segment: SpectralSegment, propose: Callable[[OctaveBand], list[Pole]]
) -> tuple[list[Pole], list[Pole]]:
    """The structure's poles, and machinery's."""
    poles: list[Pole] = []
    tones: list[Pole] = []
    for band in segment.bands():
        low_hz, high_hz = band.kept_hz
        above, inside = poles, []
        for pole in propose(band):
            if not low_hz <= pole.frequency_hz <= high_hz:
                continue
            if not is_undamped(pole) and not is_steady(band, pole):
                inside.append(pole)
            elif pole.evidence >= MIN_EVIDENCE:
                tones.append(pole)
        poles = [p for p in above if not _has_clearer_twin(p, inside, band)]
        poles += [p for p in inside if not _has_clearer_twin(p, above, band)]
    return poles, tones


def _has_clearer_twin(pole: Pole, neighbours: list[Pole], band: OctaveBand) -> bool:
    """Bands overlap, so the next one may have seen the same pole more clearly."""
    return any(
        _clarity(other) > _clarity(pole) and are_twins(pole, other, band.duration_s)
        for other in neighbours
    )


def _clarity(pole: Pole) -> float:
    return pole.evidence / (pole.frequency_sd_hz + 1e-12)


def _harmonics(tones_hz: list[float]) -> tuple[Harmonic, ...]:
    ordered = np.sort(tones_hz)
    breaks = np.flatnonzero(np.diff(ordered) > _SAME_HARMONIC_SHIFT * ordered[1:]) + 1
    return tuple(
        harmonic_at(float(np.median(run))) for run in np.split(ordered, breaks) if len(run)
    )
