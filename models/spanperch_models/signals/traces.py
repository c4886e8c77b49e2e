"""One pass's channels on one time grid, and the narrow bands that are cut from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.fft import ifft, next_fast_len, rfft, rfftfreq

from spanperch_core.arrays import Complexes, Flags, Floats
from spanperch_core.recording import Channel
from spanperch_models.signals.alignment import on_clock, shared_time_s

_REACH = 3.5  # of the band filter in time, in its standard deviations


@dataclass(frozen=True, eq=False)
class Band:
    """The analytic signal in a Gaussian band, sampled just coarsely enough for white noise.

    A decaying mode stays an exact exponential in it.
    """

    times_s: Floats
    values: Complexes  # [channel, time]
    spoilt: Flags
    step_s: float
    width_hz: float

    @property
    def noise_gain_hz(self) -> float:
        """Times a one-sided noise density, the variance of a value."""
        return float(2 * np.sqrt(np.pi) * self.width_hz)


@dataclass(frozen=True, eq=False)
class Traces:
    """Vertical accelerations in m/s², [channel, time]. `spoilt` marks gaps and clipping."""

    channels: tuple[Channel, ...]
    rate_hz: float
    values: Floats
    spoilt: Flags
    delays_s: Floats

    @classmethod
    def align(cls, channels: Sequence[Channel], clipped: Sequence[Flags] = ()) -> Self:
        """Over the time that all the channels share. `clipped` flags each one's own samples."""
        rate_hz = max(channel.rate_hz for channel in channels)
        start_s, shared_s = shared_time_s(channels)
        count = int(shared_s * rate_hz + 1e-6)
        rows = (on_clock(channel, start_s, count, rate_hz) for channel in channels)
        values, spoilt = map(np.array, zip(*rows, strict=True))
        for row, channel, flags in zip(spoilt, channels, clipped, strict=False):
            places = (start_s - channel.start_s + np.arange(count) / rate_hz) * channel.rate_hz
            row |= flags.take(np.rint(places).astype(int), mode="clip")
        return cls(tuple(channels), rate_hz, values, spoilt, np.zeros(len(channels)))

    @property
    def duration_s(self) -> float:
        return float(self.values.shape[1] / self.rate_hz)

    def between(self, start_s: float, end_s: float) -> Self:
        kept = slice(max(round(start_s * self.rate_hz), 0), max(round(end_s * self.rate_hz), 0))
        return replace(self, values=self.values[:, kept], spoilt=self.spoilt[:, kept])

    @cached_property
    def _padded_count(self) -> int:
        return 2 * int(next_fast_len(self.values.shape[1] // 2 + 1, real=True))

    @cached_property
    def frequencies_hz(self) -> Floats:
        frequencies: Floats = rfftfreq(self._padded_count, 1 / self.rate_hz)
        return frequencies

    @cached_property
    def spectra(self) -> Complexes:
        """[channel, frequency], with each channel's delay taken out."""
        spectra: Complexes = rfft(self.values, self._padded_count) / self._padded_count
        if self.delays_s.any():
            spectra *= np.exp(2j * np.pi * np.outer(self.delays_s, self.frequencies_hz))
        return spectra

    def density(self) -> tuple[Floats, Floats]:
        """Frequencies and a Hann-windowed one-sided periodogram, [channel, frequency]."""
        # Not scipy.signal's: importing that takes four times as long as a whole finding.
        size = next_fast_len(count := self.values.shape[1], real=True)
        window = np.hanning(count + 1)[:-1]
        density = np.abs(rfft(self.values * window, size)) ** 2 / (self.rate_hz * (window @ window))
        density[:, 1 : (size + 1) // 2] *= 2
        return np.fft.rfftfreq(size, 1 / self.rate_hz), density

    def band(self, centre_hz: float, width_hz: float) -> Band:
        period_s = self._padded_count / self.rate_hz
        count = max(round(2 * width_hz * period_s), 1)
        bins = np.flatnonzero(np.abs(self.frequencies_hz - centre_hz) < 6 * width_hz)
        taper = 2 * np.exp(-(((self.frequencies_hz[bins] - centre_hz) / width_hz) ** 2) / 2)
        whole = np.zeros((len(self.values), (bins.max(initial=0) // count + 1) * count), complex)
        whole[:, bins] = self.spectra[:, bins] * taper
        folded = whole.reshape(len(whole), -1, count).sum(axis=1)
        times_s = np.arange(count) * period_s / count
        reach_s = _REACH / (2 * np.pi * width_hz)
        kept = (times_s > reach_s) & (times_s < self.duration_s - reach_s)
        spoilt_s = np.flatnonzero(self.spoilt.any(axis=0)) / self.rate_hz
        times_s = times_s[kept]
        before, after = np.searchsorted(spoilt_s, [times_s - reach_s, times_s + reach_s])
        values = ifft(folded, norm="forward")[:, kept]
        return Band(times_s, values, after > before, period_s / count, width_hz)
