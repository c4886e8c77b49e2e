"""From passes to spectra, and from a spectrum to octave bands that each hold a few modes.

A slice of the spectrum, transformed back, is a complex signal sampled at the slice's width. A mode
keeps its decay there and is shifted down in frequency, so every band is a small problem with about
one sample a cycle, whatever the logger's rate.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from spanperch_core.arrays import Complexes, Flags, Floats
from spanperch_core.recording import Pass, Recording
from spanperch_models.modal.blows import ring_downs
from spanperch_models.modal.channels import points_of, usable_channels
from spanperch_models.modal.results import Point
from spanperch_models.signals.alignment import is_on_clock, on_clock, shared_time_s
from spanperch_models.signals.passage import Passage, lone_crossing

MAX_FREQUENCY_HZ = 400.0
MIN_CYCLES = 5
_USABLE_SHARE_OF_RATE = 0.45
_MIN_BINS = 48
_MIN_BAND_BINS = 96
_MAX_COMPONENTS = 4
_BINS_A_COMPONENT = 100
_MAX_SEGMENT_SAMPLES = 1 << 22
_MAX_SEGMENT_BINS = 1 << 21
_MAX_SEGMENTS_A_PASS = 12
_TRIMMED_ABOVE = 4096
_BINS_FOR_A_FLOOR = 2048
_WIDEST_LAST_BAND = 1.7
_BELOW, _ABOVE, _OVERLAP = 0.75, 1.2, 1.04
_RING_DOWN_CYCLES, _BRIEF_CYCLES, _JOLT_CYCLES = 40, 10, 0.04
# In multiples of the first frequency. Higher modes hardly feel the vehicle, and soon die away.
_VEHICLE_REACH, _LOW_MODES = 2.2, 6.0


@dataclass(frozen=True, eq=False)
class OctaveBand:
    """`spectrum` is [channel, bin], in units of each channel's `floor`. Margins are included."""

    spectrum: Complexes
    floor: Floats
    first_bin: int
    duration_s: float
    kept_hz: tuple[float, float]

    @property
    def low_hz(self) -> float:
        return self.first_bin / self.duration_s

    @property
    def rate_hz(self) -> float:
        return float(self.spectrum.shape[1] / self.duration_s)

    @cached_property
    def frequencies_hz(self) -> Floats:
        return self.low_hz + np.arange(self.spectrum.shape[1]) / self.duration_s

    @cached_property
    def signal(self) -> Complexes:
        return np.asarray(fft.ifft(self.spectrum, norm="ortho"))

    @cached_property
    def power(self) -> Floats:
        """Of all channels together, at each instant."""
        return np.asarray((np.abs(self.signal) ** 2).sum(axis=0))

    @cached_property
    def components(self) -> Complexes:
        """The few mixes of channels that hold most of the band's power. [component, channel]"""
        _, directions = np.linalg.eigh(np.vecdot(self.spectrum, self.spectrum[:, None]))
        most = int(np.clip(self.spectrum.shape[1] // _BINS_A_COMPONENT, 2, _MAX_COMPONENTS))
        return np.asarray(directions[:, ::-1][:, :most].conj().T)

    @cached_property
    def steady_share(self) -> float:
        """A burst in a quiet record has fewer independent bins than its length suggests."""
        power = self.power
        count = int(np.clip(len(power) // 8, 1, 16))
        parts = power[: len(power) // count * count].reshape(count, -1).mean(axis=1, dtype=float)
        return float(parts.mean() ** 2 / ((parts**2).mean() + 1e-300))

    def along(self, shape: Complexes, bins: slice | Flags = slice(None)) -> Complexes:
        """The spectrum of the motion that has this shape."""
        weights = (self.components @ (shape / self.floor)).conj() @ self.components
        weights = (weights / np.linalg.norm(weights)).astype(self.spectrum.dtype)
        return np.asarray(weights @ self.spectrum[:, bins])


@dataclass(frozen=True, eq=False)
class SpectralSegment:
    """Part or all of a pass, searched over `range_hz`. `spectrum` is [channel, bin], from 0 Hz.

    A `driven` segment holds one vehicle's crossing: a few jolts, and not the noise that is assumed.
    A `struck` one is the ringing after a hammer blow.
    """

    pass_name: str
    points: tuple[Point, ...]
    spectrum: Complexes
    duration_s: float
    range_hz: tuple[float, float]
    driven: bool = False
    struck: bool = False

    def bands(self) -> Iterator[OctaveBand]:
        lowest_hz, high_hz = self.range_hz
        while high_hz > lowest_hz:
            last = high_hz / 2 * self.duration_s < _MIN_BAND_BINS
            last |= high_hz / 2 < lowest_hz * _WIDEST_LAST_BAND
            low_hz = lowest_hz if last else high_hz / 2
            first = max(1, int(_BELOW * low_hz * self.duration_s))
            spectrum = self.spectrum[:, first : int(_ABOVE * high_hz * self.duration_s)]
            spectrum = spectrum[:, : _quick_length(spectrum.shape[1])]
            # A noisy channel must not outweigh the rest.
            sizes = np.abs(spectrum)
            usual = np.median(sizes[:, :: max(sizes.shape[1] // _BINS_FOR_A_FLOOR, 1)], axis=1)
            floor = usual + 1e-6 * sizes.max() + 1e-30
            kept_hz = max(lowest_hz, low_hz / _OVERLAP), min(self.range_hz[1], high_hz * _OVERLAP)
            yield OctaveBand(
                spectrum * (1 / floor[:, None]), floor, first, self.duration_s, kept_hz
            )
            high_hz = low_hz


def segments_of(
    recording: Recording, one_pass: Pass, max_frequency_hz: float, notes: list[str]
) -> Iterator[SpectralSegment]:
    """Whatever cannot be used is explained in `notes`."""
    rates_hz = usable_channels(one_pass, notes)
    channels = list(rates_hz)
    if not channels:
        return
    start_s, shared_s = shared_time_s(channels)
    top_hz = min(max_frequency_hz, _USABLE_SHARE_OF_RATE * min(rates_hz.values()))
    if shared_s * top_hz < _MIN_BINS:
        notes.append(f"pass {one_pass.name}: its channels share too short a time to show a mode")
        return
    points = points_of(one_pass, channels)

    limit_s = min(
        _MAX_SEGMENT_SAMPLES / max(c.rate_hz for c in channels),
        _MAX_SEGMENT_BINS / top_hz / min(len(channels), 16),
    )
    count = int(np.ceil(shared_s / limit_s))
    if count == 1 and (passage := lone_crossing(recording, one_pass, channels)):
        yield from _crossing(passage, points, top_hz, notes)
        return
    if count > _MAX_SEGMENTS_A_PASS:
        notes.append(
            f"pass {one_pass.name}: {_MAX_SEGMENTS_A_PASS} stretches of {limit_s:.0f} s, "
            "spread evenly, stand for the whole"
        )
    pitch_s, rate_hz = shared_s / count, channels[0].rate_hz
    if not all(is_on_clock(channel, start_s, rate_hz) for channel in channels):
        rate_hz = min(2.5 * top_hz, *(channel.rate_hz for channel in channels))
    samples = _quick_length(int(pitch_s * rate_hz + 1e-6))
    for index in np.linspace(0, count - 1, min(count, _MAX_SEGMENTS_A_PASS)).astype(int):
        from_s = start_s + int(index * pitch_s * rate_hz) / rate_hz
        # Single precision is finer than any sensor, and halves the work on a long record.
        values = np.empty((len(channels), samples), np.float32)
        for row, channel in zip(values, channels, strict=True):
            row[:] = on_clock(channel, from_s, samples, rate_hz)[0]
        values -= values.mean(axis=1, keepdims=True)
        blows = ring_downs(values, rate_hz)
        for part in [values[:, blow] for blow in blows] or [values]:
            duration_s = part.shape[1] / rate_hz
            bins = int(min(_ABOVE * top_hz, 0.499 * rate_hz) * duration_s)
            spectrum = np.array([fft.rfft(row)[:bins] * (1 / rate_hz) for row in part])
            range_hz = MIN_CYCLES / duration_s, top_hz
            yield SpectralSegment(
                one_pass.name, points, spectrum, duration_s, range_hz, struck=bool(blows)
            )


def _quick_length(count: int) -> int:
    """Giving up a percent or two of a long transform makes it several times as fast."""
    return int(fft.prev_fast_len(count)) if count > _TRIMMED_ABOVE else count


def _crossing(
    passage: Passage, points: tuple[Point, ...], top_hz: float, notes: list[str]
) -> list[SpectralSegment]:
    """The ring-down is the bridge alone. Before it, the vehicle's mass and tyres are part of it.

    Low modes are taken from when the vehicle has surely left. High ones would be gone by then, so
    they are taken briefly from the last axle's jolt, and from the whole crossing as well.
    """
    cycle_s, name = 1 / passage.frequency_hz, passage.source.name

    def cut(from_s: float, cycles: float, low_hz: float, high_hz: float) -> list[SpectralSegment]:
        part = passage.traces.between(from_s, from_s + cycles * cycle_s)
        if (high_hz - low_hz) * part.duration_s < _MIN_BINS:
            return []
        spectrum = fft.rfft(part.values)[:, : int(_ABOVE * high_hz * part.duration_s)]
        range_hz = max(low_hz, MIN_CYCLES / part.duration_s), high_hz
        driven = from_s == 0
        return [
            SpectralSegment(
                name, points, spectrum / part.rate_hz, part.duration_s, range_hz, driven
            )
        ]

    middle_hz = min(top_hz, _LOW_MODES / cycle_s)
    whole_cycles = passage.traces.duration_s / cycle_s
    if not (low := cut(passage.exit_s, _RING_DOWN_CYCLES, 0, middle_hz)):
        notes.append(f"pass {name}: its ring-down is too short, so its modes include the vehicle")
        return cut(0, whole_cycles, 0, top_hz)
    high = cut(passage.loaded_s[1] + _JOLT_CYCLES * cycle_s, _BRIEF_CYCLES, middle_hz, top_hz)
    return low + high + cut(0, whole_cycles, _VEHICLE_REACH / cycle_s, top_hz)
