"""A pass cut down to its crossing and ring-down, with its clocks put right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.fft import irfft
from scipy.special import ndtr

from spanperch_core.arrays import Floats
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.vehicle import ExpectedCrossing
from spanperch_models.signals.forcing import Forcing, strongest_frequency
from spanperch_models.signals.traces import Band, Traces

_FIRST_MODE_WIDTH = 0.45  # of its band, as a share of its frequency
_FIRST_MODE_RANGE = (0.45, 1.7)  # as a share of the drawings' frequency
_CLOCK_SD_S = 2e-4  # where a channel states none
_KEPT_CYCLES = 60
_LEAD_IN_S = 1.0
_RINGING_CYCLES, _TELLING_CYCLES = 20, 8
_FORCE_CONTRAST, _POWER_CONTRAST = 12.0, 5.0  # of a crossing over the rest of its record
_SLOWEST = 3.0  # times the ordered crossing's length
_BLURRED_CYCLES = 8  # by which the band and the search widen a crossing


@dataclass(frozen=True, eq=False)
class Passage:
    """A pass cut to its crossing. Times count from the start of `traces`."""

    source: Pass
    traces: Traces
    entry_s: float
    exit_s: float
    frequency_hz: float

    @cached_property
    def tail(self) -> Traces:
        """The later, quieter part of the ring-down."""
        end_s = self.traces.duration_s
        return self.traces.between(self.exit_s + 0.3 * (end_s - self.exit_s), end_s)

    @cached_property
    def _tail_density(self) -> tuple[Floats, Floats]:
        return self.tail.density()

    def noise_density(self, centre_hz: float) -> Floats:
        """Each channel's one-sided noise density near a frequency."""
        frequencies_hz, density = self._tail_density
        near = np.abs(frequencies_hz - centre_hz) < max(centre_hz / 2, 150 * frequencies_hz[1])
        median = np.median(density[:, near], axis=1)
        noise: Floats = np.maximum(median / np.log(2), 1e-12 * density.max() + 1e-30)
        return noise

    @cached_property
    def loaded_s(self) -> tuple[float, float]:
        """The crossing itself. `entry_s` and `exit_s` are about a cycle wider, to be safe.

        The higher modes jump as the last axle leaves, which times it far better than the first.
        """
        cycle_s, rate_hz = 1 / self.frequency_hz, self.traces.rate_hz
        high_pass = ndtr(self.traces.frequencies_hz * cycle_s - 6.5)
        power = (irfft(self.traces.spectra * high_pass) ** 2).sum(axis=0)
        energy = np.cumsum(power)
        window = max(round(0.3 * cycle_s * rate_hz), 1)
        tried = np.arange(-round(2 * cycle_s * rate_hz), 0) + round(self.exit_s * rate_hz)
        before, at, after = (energy.take(tried + k * window, mode="clip") for k in (-1, 0, 1))
        jumps = (after - at) / (at - before + 1e-300)
        is_clear = jumps.max() > 1.1 + 6 / np.sqrt(window * len(self.traces.channels))
        leaving_s = tried[jumps.argmax()] / rate_hz if is_clear else self.exit_s
        return self.entry_s + cycle_s, leaving_s

    def first_mode(self) -> Band:
        """Its ring-down alone: the vehicle shifts this mode while it is on the span."""
        band = self.traces.band(self.frequency_hz, _FIRST_MODE_WIDTH * self.frequency_hz)
        free = band.times_s > self.exit_s + 0.8 * band.step_s
        return replace(
            band, times_s=band.times_s[free], values=band.values[:, free], spoilt=band.spoilt[free]
        )

    def ring_down_unrest(self) -> tuple[Floats, Floats, Floats]:
        """For each channel, sums of squares over the first mode's ring-down: what one free decay
        leaves unexplained, the signal itself, and what noise alone would leave."""
        band = self.first_mode()
        usable = ~(band.spoilt[1:] | band.spoilt[:-1])
        before, after = band.values[:, :-1][:, usable], band.values[:, 1:][:, usable]
        energy = np.vecdot(before, before).real + 1e-300
        pushes = np.vecdot(after, after).real - np.abs(np.vecdot(before, after)) ** 2 / energy
        noise = 2 * self.noise_density(self.frequency_hz) * band.noise_gain_hz * usable.sum()
        return pushes, energy, noise


def find_passage(source: Pass, traces: Traces, expected: ExpectedCrossing) -> Passage | None:
    """None if no vehicle crossed."""
    first_hz = strongest_frequency(
        traces, *np.multiply(_FIRST_MODE_RANGE, expected.first_frequency_hz)
    )
    if first_hz is None:
        return None
    band = traces.band(first_hz, _FIRST_MODE_WIDTH * first_hz)
    forcings = [Forcing.of(band)]
    if not forcings[0].is_clear and (
        second_hz := strongest_frequency(traces, 3 * first_hz, 6 * first_hz)
    ):
        # On a long span, the wheels' hop drives the second mode.
        forcings.append(Forcing.of(traces.band(second_hz, _FIRST_MODE_WIDTH * first_hz)))
    crossing_s = None if forcings[0].is_clear else expected.duration_s
    driven_s = [time_s for drive in forcings for time_s in drive.interval_s(crossing_s)]
    if not driven_s:
        return None
    entry_s, exit_s = min(driven_s), max(driven_s)
    if not _stands_out(forcings[0], entry_s, exit_s, 1 / first_hz):
        return None
    free = (band.times_s > exit_s) & ~band.spoilt
    free &= band.times_s < exit_s + _KEPT_CYCLES / first_hz
    tried_hz = first_hz * np.linspace(0.6, 1.4, 801)
    waves = np.exp(-2j * np.pi * np.outer(band.times_s[free], tried_hz))
    frequency_hz = tried_hz[(np.abs(band.values[:, free] @ waves) ** 2).sum(axis=0).argmax()]
    start_s = max(entry_s - _LEAD_IN_S, 0)
    traces = traces.between(start_s, exit_s + _KEPT_CYCLES / frequency_hz)
    return Passage(source, traces, entry_s - start_s, exit_s - start_s, frequency_hz)


def lone_crossing(
    recording: Recording, source: Pass, channels: Sequence[Channel]
) -> Passage | None:
    """The test vehicle's crossing, if it is all that the pass holds; None under traffic or wind."""
    if source.is_ambient or not (expected := recording.expected_crossing):
        return None
    if (passage := find_passage(source, Traces.align(channels), expected)) is None:
        return None
    longest_s = _SLOWEST * expected.duration_s
    longest_s += _BLURRED_CYCLES / passage.frequency_hz
    return passage if passage.exit_s - passage.entry_s < longest_s else None


def _stands_out(drive: Forcing, entry_s: float, exit_s: float, cycle_s: float) -> bool:
    """Ambient vibration has a loudest moment too, but it is not far above the rest.

    A light vehicle's force can be lost in the noise, and then only the ringing shows it.
    """
    times_s, power = drive.band.times_s, (np.abs(drive.band.values) ** 2).sum(axis=0)
    pushed = (times_s > entry_s - cycle_s) & (times_s < exit_s)
    ringing = (times_s > entry_s - cycle_s) & (times_s < exit_s + _RINGING_CYCLES * cycle_s)
    if (~ringing).sum() * drive.band.step_s < _TELLING_CYCLES * cycle_s:
        return True  # there is too little else to compare it with
    return any(
        values[inside].mean() > contrast * values[~inside].mean()
        and values[inside].sum() > values[~inside].sum()
        for values, inside, contrast in (
            (drive.levels, pushed[:-1], _FORCE_CONTRAST),
            (power, ringing, _POWER_CONTRAST),
        )
    )


def synchronised(passage: Passage) -> Passage:
    """The first mode is in phase along the span, so its phase shows each clock's error."""
    band = passage.first_mode()
    values = band.values[:, ~band.spoilt]
    noise = passage.noise_density(passage.frequency_hz) * band.noise_gain_hz
    energy = (np.abs(values) ** 2).sum(axis=1)
    angular = 2 * np.pi * passage.frequency_hz
    lags_s = -np.angle(values @ values[energy.argmax()].conj()) / angular
    variances = noise / (2 * energy * angular**2)
    stated = np.array([c.clock_sd_s or _CLOCK_SD_S for c in passage.traces.channels]) ** 2
    lags_s -= np.average(lags_s, weights=1 / (variances + stated))
    priors = np.maximum(stated, lags_s**2 - 9 * variances)
    trust = priors / (priors + variances)
    traces = replace(passage.traces, delays_s=lags_s * trust)
    return replace(passage, traces=traces)
