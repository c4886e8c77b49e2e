"""Whether a crossing can be trusted, sensor by sensor, and what to repeat if not."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from spanperch_core.finding import PassFault
from spanperch_core.girder import Girder
from spanperch_core.recording import Channel, Pass
from spanperch_core.vehicle import Vehicle
from spanperch_models.girder.direction import direction_score
from spanperch_models.signals.channel_checks import clipped_samples, disqualifying_fault, fault
from spanperch_models.signals.passage import Passage, find_passage, synchronised
from spanperch_models.signals.traces import Traces

_LEAST_RING_DOWN = 4  # samples of the first mode's band, about a cycle each
_LEAST_SAMPLES_A_CYCLE = 12
_CLEAR_DIRECTION = 2.0  # standard deviations
_WRONG_WAY_WORDS = (
    "the vehicle seems to have crossed the other way; "
    "check its direction, and that positions count from the first abutment"
)
_NO_RING_DOWN_WORDS = (
    "the span must ring freely for a few seconds after the vehicle leaves, "
    "with no second vehicle and no gap"
)
SensorFault = tuple[Channel, str, str]


def examine_visit(
    passes: Sequence[Pass], girder: Girder, vehicle: Vehicle | None
) -> tuple[list[Passage], list[PassFault]]:
    """The passes that can be used, without their faulty sensors, and every fault found."""
    examined = [examine_pass(one_pass, girder, vehicle) for one_pass in passes]
    faults = [each for _, found in examined for each in found]
    passages = [passage for passage, _ in examined if passage]
    if not passages:
        return [], faults
    usual_hz = float(np.median([passage.frequency_hz for passage in passages]))
    scores = [direction_score(passage, girder.span_m) for passage in passages]
    # Once one pass has gone the wrong way, the others must show that they did not.
    in_doubt = any(each.kind == "direction" for each in faults)
    all_reversed = np.sum(scores) / np.sqrt(len(scores)) < _CLEAR_DIRECTION * (
        1 if in_doubt else -1
    )
    kept = []
    for passage in passages:
        if all_reversed:
            faults.append(fault(passage.source.name, None, "direction", _WRONG_WAY_WORDS))
        elif _rings_faintly(passage):
            kept.append(replace(passage, frequency_hz=usual_hz))
        elif abs(passage.frequency_hz / usual_hz - 1) > 0.03:
            words = (
                f"the span rang at {passage.frequency_hz:.2f} Hz, against {usual_hz:.2f} Hz in the "
                "others; check the sample rate, and that nothing was parked on the span"
            )
            faults.append(fault(passage.source.name, None, "rate", words))
        else:
            kept.append(passage)
    return kept, faults


def examine_pass(
    one_pass: Pass, girder: Girder, vehicle: Vehicle | None
) -> tuple[Passage | None, list[PassFault]]:
    faults: list[PassFault] = []

    def note(kind: str, words: str, channel: Channel | None = None) -> None:
        faults.append(fault(one_pass.name, channel.name if channel else None, kind, words))

    expected = girder.expected_crossing(vehicle or Vehicle())
    assert expected is not None
    clipped = {}
    for channel in one_pass.channels:
        if found := disqualifying_fault(channel) or _unplaceable(channel, girder):
            note(*found, channel)
            continue
        clipped[channel] = clipped_samples(channel)
    while clipped:
        traces = Traces.align(list(clipped), list(clipped.values()))
        passage = find_passage(one_pass, traces, expected)
        if passage is None:
            faults += _spoilt_samples(one_pass, traces)
            if traces.duration_s < max(channel.duration_s for channel in clipped) / 2:
                note("clock", "its sensors share too little time; check their clocks and links")
            elif not traces.spoilt.any():
                note("no vehicle", "no crossing shows in it, near the drawings' first frequency")
            break
        if (~passage.first_mode().spoilt).sum() < _LEAST_RING_DOWN:
            faults += _spoilt_samples(one_pass, passage.traces)
            note("ring-down", _NO_RING_DOWN_WORDS)
            break
        if _is_disturbed(passage):
            note("second vehicle", _NO_RING_DOWN_WORDS)
            break
        if rejected := list(_interference(passage)) or list(_disagreements(passage, girder.span_m)):
            for channel, kind, words in rejected:
                if clipped.pop(channel, None) is not None:
                    note(kind, words, channel)
            continue
        faults += _spoilt_samples(one_pass, passage.traces)
        driven_s = passage.exit_s - passage.entry_s - 3 / passage.frequency_hz
        if vehicle and driven_s > 1.45 * vehicle.crossing_s(girder.span_m):
            note(
                "second vehicle",
                f"the span was loaded for {driven_s:.1f} s, as by a second vehicle",
            )
        passage = synchronised(passage)
        if direction_score(passage, girder.span_m) < -_CLEAR_DIRECTION:
            note("direction", _WRONG_WAY_WORDS)
            break
        return passage, faults
    return None, faults


def _unplaceable(channel: Channel, girder: Girder) -> tuple[str, str] | None:
    if channel.position_m is None:
        return "position", "has no position"
    if not 0 <= channel.position_m <= girder.span_m:
        return "position", f"is placed at {channel.position_m:g} m, off the span"
    if channel.rate_hz < _LEAST_SAMPLES_A_CYCLE * girder.first_frequency_hz:
        return "rate", f"samples at {channel.rate_hz:g} Hz, too slowly for this span"
    return None


def _spoilt_samples(one_pass: Pass, traces: Traces) -> Iterator[PassFault]:
    """These stretches are left out, and the rest of the pass is still used."""
    for channel, spoilt in zip(traces.channels, traces.spoilt, strict=True):
        if spoilt.any():
            kind = "clipping" if clipped_samples(channel).any() else "gap"
            verb = "was past its range" if kind == "clipping" else "lost samples"
            words = f"{verb} for {1000 * spoilt.sum() / traces.rate_hz:.1f} ms"
            yield fault(one_pass.name, channel.name, kind, words)


def _rings_faintly(passage: Passage) -> bool:
    """A vehicle can leave the first mode too still for the pass to show its frequency."""
    _, energy, noise = passage.ring_down_unrest()
    return bool(energy.sum() < 4 * noise.sum())


def _is_disturbed(passage: Passage) -> bool:
    """Whether most sensors see the first mode being pushed in the ring-down."""
    pushes, energy, noise = passage.ring_down_unrest()
    return bool(np.median(pushes / (0.02 * energy + 4 * noise)) > 1)


def _interference(passage: Passage) -> Iterator[SensorFault]:
    """Vibration that is not the bridge's."""
    traces = passage.traces
    for row, tone_hz in _steady_tones(passage):
        words = f"hums at {tone_hz:.0f} Hz, as from a rotor or a loose perch"
        yield traces.channels[row], "rotor", words
    high = traces.frequencies_hz > 20 * passage.frequency_hz
    whole = (np.abs(traces.spectra[:, high]) ** 2).sum(axis=1)
    first = traces.frequencies_hz < 2 * passage.frequency_hz
    bridge = (np.abs(traces.spectra[:, first]) ** 2).sum(axis=1)
    for row, channel in enumerate(traces.channels if len(whole) > 1 else ()):
        louder = whole[row] > 10 * np.delete(whole, row).max()
        if louder and bridge[row] < 9 * np.delete(bridge, row).max():
            yield (
                channel,
                "loose perch",
                "rattles far more than the others, so its perch may be loose",
            )


def _steady_tones(passage: Passage) -> Iterator[tuple[int, float]]:
    """A rotor's line is there before the vehicle and to the end; a mode's comes and fades."""
    tail = passage.tail
    half_s = tail.duration_s / 2
    frequencies_hz, late = tail.between(half_s, 2 * half_s).density()
    early_hz, early = passage.traces.between(passage.exit_s, passage.exit_s + half_s).density()
    lead_in_hz, lead_in = passage.traces.between(0, max(passage.entry_s, half_s / 4)).density()
    searched = frequencies_hz > 2.5 * passage.frequency_hz
    searched &= frequencies_hz < 60 * passage.frequency_hz
    for row in range(len(late) if searched.any() and not tail.spoilt.any() else 0):
        before = np.interp(frequencies_hz, early_hz, maximum_filter1d(early[row], 3))
        floor = max(np.median(late[row]), 1e-6 * late[row].max())
        steady = searched & (late[row] > 100 * floor) & (before < 1.6 * late[row])
        at_rest = np.interp(frequencies_hz, lead_in_hz, maximum_filter1d(lead_in[row], 3))
        steady &= at_rest > 0.05 * late[row]
        if steady.any():
            yield row, frequencies_hz[(late[row] * steady).argmax()]


def _disagreements(passage: Passage, span_m: float) -> Iterator[SensorFault]:
    """Every sensor must see the first mode at one frequency, in phase, and in proportion."""
    channels = passage.traces.channels
    band = passage.first_mode()
    values = band.values[:, ~band.spoilt]
    noise = passage.noise_density(passage.frequency_hz) * band.noise_gain_hz
    energy = (np.abs(values) ** 2).sum(axis=1)
    positions = np.array([channel.position_m for channel in channels]) / span_m
    expected = np.sin(np.pi * positions)
    inner = expected > 0.2
    sizes = np.sqrt(energy) / np.maximum(expected, 0.2)
    clarity = energy / (noise * values.shape[1])
    # The share of each sensor's signal that is in phase with each other's.
    in_phase = (values @ values.conj().T).real / np.sqrt(np.outer(energy, energy) + 1e-300)
    for row, channel in enumerate(channels):
        others = inner & (np.arange(len(channels)) != row)
        if not others.any():
            continue
        ratios = sizes[row] / (sizes[others] + 1e-300)
        clear = others & (clarity > 10)
        if inner[row] and ratios.max() < 1 / 3 and clarity[row] < 3:
            yield channel, "dead", "does not feel the bridge"
        elif (inner[row] and ratios.max() < 1 / 3) or (ratios.min() > 3 and clear.any()):
            words = (
                f"reads {np.median(ratios):.3g} times what it should; check its unit and position"
            )
            yield channel, "unit", words
        elif inner[row] and clarity[row] > 10 and clear.any() and in_phase[row, clear].max() < 0.3:
            yield channel, "rate", "is out of step with the others; check its rate, clock and sign"
        elif clarity[row] > 300 and (sharp := others & (clarity > 300)).any():
            coherence = np.abs(values[sharp] @ values[row].conj()) ** 2 / (
                energy[sharp] * energy[row]
            )
            if coherence.max() < 0.98:
                yield channel, "rate", "drifts against the others; check its sample rate"
