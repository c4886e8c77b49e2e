"""A recording's modes, with no settings to tune and no poles to pick."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal

import numpy as np

from spanperch_core.blas import one_blas_thread
from spanperch_core.errors import require_between
from spanperch_core.recording import Pass, Recording
from spanperch_models.modal.blows import blow_poles
from spanperch_models.modal.channels import distinct_points, points_of, usable_channels
from spanperch_models.modal.decays import Decay, decays_in
from spanperch_models.modal.evidence import MIN_EVIDENCE, are_twins
from spanperch_models.modal.fdd import peak_poles
from spanperch_models.modal.harmonics import harmonic_at, is_steady, is_undamped
from spanperch_models.modal.joining import (
    Detection,
    confidences,
    group_detections,
    merge,
    significant,
)
from spanperch_models.modal.joint import DAMPING_RANGE, joint_modes
from spanperch_models.modal.results import Harmonic, ModalAnalysis, Point, Pole
from spanperch_models.modal.segments import (
    MAX_FREQUENCY_HZ,
    OctaveBand,
    SpectralSegment,
    segments_of,
)
from spanperch_models.modal.ssi import Subspace

type Algorithm = Literal["auto", "ssi", "fdd"]
_FEWEST_JOINT_MODES, _FEWEST_DECAYS = 3, 4
_CLEAR_JOLT = 7.0  # steady shaking does not reach it by chance
_RESTLESS = 10.0
_PASSES_AT_ONCE = 3  # their filtering runs outside the interpreter, on any free core
_PART_SHAPES = (
    "some shapes cover only some points: passes join through a sensor that they share, "
    "and only where the mode shows in both and that sensor is not at its node"
)
_SAME_HARMONIC_SHIFT = 0.01


def identify_modes(
    recording: Recording,
    method: Algorithm = "auto",
    max_frequency_hz: float = MAX_FREQUENCY_HZ,
    progress: Callable[[float], None] = lambda share: None,
) -> ModalAnalysis:
    """Poor data gives no modes, and notes that say why.

    Where vehicles leave the bridge ringing, "auto" fits all passes together. Otherwise, as under
    steady shaking or on one beam with its test vehicle, it is "ssi": each pass alone, then joined.
    """
    require_between("the highest frequency", max_frequency_hz, 0.01, 1e5, "Hz")
    # A lower limit only shortens the list, so that it cannot change the modes under it.
    top_hz = max(max_frequency_hz, MAX_FREQUENCY_HZ)
    with one_blas_thread():
        is_timed = recording.is_ambient or not recording.expected_crossing
        if method == "auto" and is_timed:
            joint = _from_decays(recording, top_hz, progress)
            if len(joint.modes) >= _FEWEST_JOINT_MODES:
                return joint.below(max_frequency_hz)
        propose = peak_poles if method == "fdd" else lambda band: Subspace(band).poles()
        return _pass_by_pass(recording, propose, top_hz, progress).below(max_frequency_hz)


def _from_decays(
    recording: Recording, max_frequency_hz: float, progress: Callable[[float], None]
) -> ModalAnalysis:
    notes: list[str] = []
    passes = [one for one in recording.passes if one.excitation != "ground"]
    usable = {one: rates_hz for one in passes if (rates_hz := usable_channels(one, notes))}
    seen = {one: points_of(one, list(rates_hz)) for one, rates_hz in usable.items()}
    points, place = distinct_points(seen.values())

    def decays_of(one: Pass) -> list[Decay]:
        numbered = dict(zip((place[point] for point in seen[one]), usable[one], strict=True))
        numbers = tuple(sorted(numbered))
        channels = [numbered[number] for number in numbers]
        return decays_in(one.name, channels, numbers, min(usable[one].values()))

    decays: list[Decay] = []
    with ThreadPoolExecutor(_PASSES_AT_ONCE) as pool:
        for done, found in enumerate(pool.map(decays_of, usable, buffersize=_PASSES_AT_ONCE), 1):
            progress(done / len(usable) / 3)
            decays += found
    rung = {decay.pass_name for decay in decays}
    is_rung = len(decays) >= _FEWEST_DECAYS and 2 * len(rung) > len(usable)
    if not is_rung or max(decay.jolt for decay in decays) < _CLEAR_JOLT:
        return ModalAnalysis(points, ())
    places = np.array([(p.location.along_m, p.location.across_m) for p in points], float)
    # Bursts in unbroken shaking pass for decays. A deck's close modes have no other method.
    if np.isnan(places).any() and decays[0].noise.restlessness > _RESTLESS:
        return ModalAnalysis(points, ())
    if still := [one.name for one in usable if one.name not in rung]:
        notes.append(f"pass {', '.join(still)}: no vehicle left the bridge ringing; repeat it")
    top_hz = min(max_frequency_hz, max(decay.top_hz for decay in decays))
    sure, others = joint_modes(decays, places, top_hz, lambda share: progress((1 + 2 * share) / 3))
    if any(np.isnan(mode.shape).any() for mode in sure):
        notes.append(_PART_SHAPES)
    tones_hz = [mode.frequency_hz for mode in others if mode.damping_ratio < DAMPING_RANGE[0] / 2]
    doubtful = (m for m in others if DAMPING_RANGE[0] < m.damping_ratio < DAMPING_RANGE[1])
    return ModalAnalysis(points, tuple(sure), _harmonics(tones_hz), tuple(notes), tuple(doubtful))


def _pass_by_pass(
    recording: Recording,
    propose: Callable[[OctaveBand], list[Pole]],
    max_frequency_hz: float,
    progress: Callable[[float], None],
) -> ModalAnalysis:
    notes: list[str] = []
    found: list[tuple[Pole, int, str, bool]] = []
    tones_hz: list[float] = []
    searched: dict[str, tuple[Point, ...]] = {}
    for number, segment in enumerate(all_segments(recording, max_frequency_hz, notes)):
        searched[segment.pass_name] = segment.points
        progress((len(searched) - 1) / len(recording.passes))
        poles, tones = _segment_poles(segment, propose)
        found += [(pole, number, segment.pass_name, segment.driven) for pole in poles]
        tones_hz += [tone.frequency_hz for tone in tones]
    points, place = distinct_points(searched.values())
    detections = [
        Detection(pole, number, name, tuple(place[point] for point in searched[name]), driven)
        for pole, number, name, driven in found
    ]
    groups = significant(group_detections(detections), len(searched))
    rated = zip(groups, confidences(groups), strict=True)
    merged = (replace(merge(group, points), confidence=score) for group, score in rated)
    every = sorted(merged, key=lambda mode: mode.frequency_hz)
    modes = [mode for mode in every if mode.confidence >= 0.5]
    if any(np.isnan(mode.shape).any() for mode in modes):
        notes.append(_PART_SHAPES)
    if searched and not modes:
        notes.append("no resonance stands out from the noise; record for longer, or under traffic")
    doubtful = tuple(mode for mode in every if mode not in modes)
    return ModalAnalysis(points, tuple(modes), _harmonics(tones_hz), tuple(notes), doubtful)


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
        struck = band.spectrum, band.frequencies_hz, band.floor
        for pole in blow_poles(*struck) if segment.struck else propose(band):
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
