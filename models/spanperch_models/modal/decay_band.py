"""The free decays of a whole visit, as weighted spectra over about an octave.

On the bins of its own transform, a decay is exactly a sum of terms c/(σ + i(ω - ω_k)), however
short it is cut. Modes outside the band add a smooth curve, which is projected out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import fft

from spanperch_core.arrays import Complexes, Flags, Floats, Integers
from spanperch_models.modal.decays import Decay

USUAL_DAMPING = 0.02
_CYCLES = 18  # of the band's lowest frequency
_FEWEST_BINS = 8
_STRONG, _WAIT_CYCLES, _LONGEST_WAIT_S = 30.0, 1.0, 0.5  # cycles for each tenfold power over that
_MOST_DECAYS = 10  # of one layout: the strongest
_LEAST_EXCESS_SDS = 4.0  # of a decay's power over the noise
_SLACK = 1.5  # what chance adds to the power of a few residuals
_MISFIT = 0.02  # what gains, clocks and perches leave unexplained, however strong the signal


@dataclass(frozen=True, eq=False)
class DecayBand:
    """Arrays are [layout, decay, channel, bin] or a part of that, padded with zero weights.

    `points` numbers each channel's place. `raw_spectra` have noise of variance 1.
    """

    range_hz: tuple[float, float]
    point_count: int
    points: Integers
    channel_weights: Floats
    bin_weights: Floats
    omega: Floats
    raw_spectra: Complexes
    amplitudes: Floats
    pass_names: tuple[str, ...]

    @classmethod
    def of(
        cls, decays: Sequence[Decay], point_count: int, low_hz: float, high_hz: float
    ) -> Self | None:
        """None where no decay rises above the noise."""
        layouts: dict[tuple[int, ...], list[_Spectrum]] = {}
        noises = {each: each.between(low_hz, high_hz) for each in {d.noise for d in decays}}
        for decay in decays:
            if (spectrum := _Spectrum.of(decay, noises[decay.noise], low_hz, high_hz)) is not None:
                layouts.setdefault(decay.points, []).append(spectrum)
        if not layouts:
            return None
        groups = [sorted(each, key=lambda s: -s.excess)[:_MOST_DECAYS] for each in layouts.values()]
        bins = max(len(each.omega) for group in groups for each in group)
        size = (len(groups), max(map(len, groups)), max(map(len, layouts)), bins)
        points, weights = np.zeros(size[::2], np.intp), np.zeros(size[::2])
        omega, bin_weights = np.ones((*size[:2], bins)), np.zeros((*size[:2], bins))
        spectra, amplitudes = np.zeros(size, complex), np.ones(size[:2])
        for row, (places, group) in enumerate(zip(layouts, groups, strict=True)):
            noise = np.mean([each.noise for each in group], axis=0)
            scale = np.median(noise)
            points[row, : len(places)], weights[row, : len(places)] = places, scale / noise
            for column, each in enumerate(group):
                values, count = each.values / noise[:, None], len(each.omega)
                power = (np.abs(values) ** 2).mean(axis=0)
                omega[row, column, :count] = each.omega
                bin_weights[row, column, :count] = (1 + _MISFIT**2 * power) ** -0.5
                spectra[row, column, : len(places), :count] = values
                amplitudes[row, column] = np.sqrt(power.max())
        names = tuple(dict.fromkeys(each.pass_name for group in groups for each in group))
        layout = (points, weights, bin_weights, omega)
        return cls((low_hz, high_hz), point_count, *layout, spectra, amplitudes, names)

    @cached_property
    def spectra(self) -> Complexes:
        return self.weighted(self.raw_spectra)

    @cached_property
    def is_private(self) -> Flags:
        """[layout, channel]: whether no other layout has that point. Padding counts as private."""
        used = self.channel_weights > 0
        return ~used | (np.bincount(self.points[used], minlength=self.point_count) < 2)[self.points]

    @cached_property
    def is_decay(self) -> Flags:
        return np.asarray(self.bin_weights.any(axis=-1))

    @cached_property
    def half_width(self) -> float:
        """Of a usual peak, in rad/s."""
        return float(2 * np.pi * USUAL_DAMPING * np.sqrt(np.prod(self.range_hz)))

    def weighted(self, curves: Complexes) -> Complexes:
        """[layout, decay, any, bin], as the spectra are: weighted, less what is smooth."""
        # Real and imaginary parts lie side by side, which makes these products real.
        parts = (curves * self.bin_weights[:, :, None]).view(float)
        parts -= (parts @ self._smooth) @ self._smooth.mT
        return np.asarray(parts.view(complex))

    def peaks(self, omega: Floats, damping: Floats | float) -> Complexes:
        """[layout, decay, mode, bin], not weighted. `omega` is [mode] or [layout, decay, mode]."""
        poles = (omega * (damping - 1j))[..., None] / self.half_width
        return np.asarray(np.reciprocal(poles + 1j / self.half_width * self.omega[:, :, None]))

    def doubting(self, residuals: Complexes) -> Self:
        """Where a decay fits worse than noise allows, as under an unseen car, it counts less."""
        channels = (self.channel_weights > 0).sum(axis=1)[:, None, None]
        excess = (np.abs(residuals) ** 2).sum(axis=2) / channels
        nearby = np.pad(excess, ((0, 0), (0, 0), (1, 1)), "edge")
        excess = np.maximum(excess, (nearby[..., 2:] + nearby[..., :-2] + excess) / 3)
        return replace(self, bin_weights=self.bin_weights / np.maximum(excess / _SLACK, 1) ** 0.5)

    @cached_property
    def _smooth(self) -> Floats:
        powers = (self.omega / self.omega.max())[..., None] ** np.arange(-1, 2)
        return np.kron(np.linalg.qr(powers * self.bin_weights[..., None])[0], np.eye(2))


@dataclass(frozen=True, eq=False)
class _Spectrum:
    pass_name: str
    omega: Floats
    values: Complexes
    noise: Floats
    excess: float

    @classmethod
    def of(cls, decay: Decay, noise: Floats, low_hz: float, high_hz: float) -> Self | None:
        """The last axle may not quite have left. A strong decay can afford to wait for it."""
        if (prompt := cls._from(0, decay, noise, low_hz, high_hz)) is None:
            return None
        whitened = prompt.values / noise[:, None]
        powers: Floats = np.abs(whitened) ** 2
        peak = powers.mean(axis=0).max()
        cycles = _WAIT_CYCLES * np.log10(max(peak / _STRONG, 1))
        wait = round(min(cycles / low_hz, _LONGEST_WAIT_S) * decay.rate_hz)
        return cls._from(wait, decay, noise, low_hz, high_hz) if wait else prompt

    @classmethod
    def _from(
        cls, first: int, decay: Decay, noise: Floats, low_hz: float, high_hz: float
    ) -> Self | None:
        values = decay.values[:, first:][:, : round(_CYCLES / low_hz * decay.rate_hz)]
        frequencies_hz = fft.rfftfreq(max(values.shape[1], 1), 1 / decay.rate_hz)
        inside = (frequencies_hz >= low_hz) & (frequencies_hz <= min(high_hz, decay.top_hz))
        if inside.sum() < _FEWEST_BINS:
            return None
        spectra = fft.rfft(values, norm="ortho")[:, inside]
        powers = np.abs(spectra / noise[:, None]) ** 2
        excess = (powers.mean() - 1) * np.sqrt(powers.size)
        if excess < _LEAST_EXCESS_SDS:
            return None
        return cls(decay.pass_name, 2 * np.pi * frequencies_hz[inside], spectra, noise, excess)
