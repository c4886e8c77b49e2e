"""One run's accelerations, and when and how fast its truck crossed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import fft

from spanperch_core.arrays import Floats
from spanperch_core.load_test_plan import REST_S
from spanperch_core.recording import Channel, Pass
from spanperch_models.load_test.curves import Curves
from spanperch_models.modal.decays import Noise
from spanperch_models.signals.alignment import on_clock, shared_time_s

RATE_HZ = 100.0
DRIFT_HZ = 0.1  # under it, a sensor's drift is taken to outweigh its noise
_LONGEST_GAP_S = 0.03  # a longer one loses more velocity than the noise does
_NOISE_BAND_HZ = (2.0, 30.0)
_LEAST_NOISE = 2e-5  # m/s² a root hertz: no sensor is better
_SPEEDS = np.geomspace(0.45, 2.0, 70)  # shares of the ordered speed
_CLEAR_HZ, _CLEAR_CYCLES = 0.9, 1.3  # the band under a truck's bounce, and that of one span
_QUIET_S, _SETTLING_S = 1.0, 0.4
_OTHER_BEFORE, _OTHER_AFTER, _RENEWED = 0.35, 0.2, 1.6


class Spoilt(Exception):
    """A run cannot be used. The message finishes "Repeat pass 3: ..."."""


@dataclass(frozen=True, eq=False)
class Record:
    """`values` is [channel, time] in m/s², downward. `perches` numbers each channel's.

    `densities` are the noise's, two-sided. `size` is the deflection over the drawn one.
    """

    source: Pass
    perches: tuple[int, ...]
    values: Floats
    densities: Floats
    speed_m_s: float
    entry_s: float = 0.0
    size: float = 1.0

    @classmethod
    def of(
        cls, source: Pass, channels: Sequence[Channel], perches: Sequence[int], speed_m_s: float
    ) -> Self:
        start_s, shared_s = shared_time_s(channels)
        if shared_s < 2 * _QUIET_S:
            raise Spoilt("it is too short to hold a crossing")
        rows, gaps = zip(
            *(on_clock(c, start_s, int(shared_s * RATE_HZ), RATE_HZ) for c in channels), strict=True
        )
        values, whole = -np.array(rows), np.sum(gaps, axis=1) <= _LONGEST_GAP_S * RATE_HZ
        if not whole.any():
            raise Spoilt("every sensor lost samples, and a gap cannot be integrated")
        powers = Noise.of(values, np.zeros(values.shape[1], bool), RATE_HZ).powers
        quietest = np.argsort(powers.sum(axis=(0, 2)))[: powers.shape[1] // 3 + 1]
        sds = Noise(powers[:, quietest]).between(*_NOISE_BAND_HZ)
        densities = np.maximum(sds**2 / RATE_HZ, _LEAST_NOISE**2)
        kept = tuple(np.array(perches)[whole].tolist())
        return cls(source, kept, values[whole], densities[whole], speed_m_s)

    @property
    def times_s(self) -> Floats:
        return np.arange(self.values.shape[1]) / RATE_HZ

    def exit_s(self, curves: Curves) -> float:
        return self.entry_s + float(curves.travel_m[-1]) / self.speed_m_s

    def window(self, curves: Curves) -> slice:
        """The crossing, and enough rest on each side to show the sensors' bias."""
        margin_s = max(REST_S, (self.exit_s(curves) - self.entry_s) / 2)
        ends_s = max(self.entry_s - margin_s, 0), self.exit_s(curves) + margin_s
        return slice(round(ends_s[0] * RATE_HZ), min(round(ends_s[1] * RATE_HZ), len(self.times_s)))

    def timed(self, curves: Curves, span_m: float) -> tuple[Self, float]:
        """By a matched filter at each speed, and how many standard deviations its peak stands."""
        drawn = curves.terms[0][list(self.perches)] / np.sqrt(self.densities)[:, None]
        patterns, sizes, histories = np.linalg.svd(drawn, full_matrices=False)
        patterns, histories = patterns[:, :3], sizes[:3, None] * histories[:3]
        count, longest_s = len(self.times_s), curves.travel_m[-1] / (_SPEEDS[0] * self.speed_m_s)
        size = fft.next_fast_len(count + round(longest_s * RATE_HZ), real=True)
        hertz = fft.rfftfreq(size, 1 / RATE_HZ)
        clear_hz = max(_CLEAR_HZ, _CLEAR_CYCLES * self.speed_m_s / span_m)
        hertz = hertz[hertz < 2 * clear_hz]
        weights = np.exp(-((hertz / clear_hz) ** 4)) * hertz**2 / (hertz**2 + DRIFT_HZ**2)
        signals = patterns.T @ (self.values / np.sqrt(self.densities)[:, None])
        spectra = fft.rfft(signals * fading(self.times_s, self.times_s[-1], _QUIET_S), size)
        best = (0.0, self)
        for speed_m_s in _SPEEDS * self.speed_m_s:
            travel_m = np.arange(0, curves.travel_m[-1], speed_m_s / RATE_HZ)
            shapes = [np.interp(travel_m, curves.travel_m, each) for each in histories]
            template = -((2 * np.pi * hertz) ** 2) * fft.rfft(shapes, size)[:, : len(hertz)]
            energy = 2 * (weights * np.abs(template) ** 2).sum() / size
            matches = fft.irfft(
                (weights * spectra[:, : len(hertz)] * template.conj()).sum(axis=0), size
            )
            matches = matches[: max(count - len(travel_m), 0)]
            score = matches.max(initial=0) / np.sqrt(energy * RATE_HZ)
            if score > best[0]:
                timing = {"entry_s": matches.argmax() / RATE_HZ, "size": matches.max() / energy}
                best = score, replace(self, speed_m_s=float(speed_m_s), **timing)
        return best[1], best[0]

    def require_alone(self, curves: Curves) -> None:
        """Before the truck the deck is still, and after it the ringing only fades."""
        if self.times_s[-1] < self.exit_s(curves) + _SETTLING_S:
            raise Spoilt("it ends before the truck has left. Record for longer")
        noise = self.densities.sum() * RATE_HZ
        power, times_s = (self.values**2).sum(axis=0), self.times_s

        def shaking(from_s: float, to_s: float) -> float:
            part = power[(times_s >= from_s) & (times_s < to_s)]
            return float(np.sqrt(max(part.mean() - 2 * noise, 0))) if len(part) else 0.0

        exit_s = self.exit_s(curves)
        during = shaking(self.entry_s, exit_s)
        if shaking(self.entry_s - REST_S, self.entry_s - _SETTLING_S) > _OTHER_BEFORE * during:
            raise Spoilt("the bridge was shaking before the truck came. Keep other traffic off")
        steps_s = exit_s + np.arange(0, REST_S, _QUIET_S)
        after = np.array([shaking(each, each + _QUIET_S) for each in steps_s])
        if ((after[1:] > _RENEWED * after[:-1]) & (after[1:] > _OTHER_AFTER * during)).any():
            raise Spoilt("another vehicle followed the truck. Keep other traffic off")


def fading(times_s: Floats, end_s: float, fade_s: float) -> Floats:
    """1, and then smoothly to 0 at the end: ringing that is cut short would pass for velocity."""
    return np.sin(np.pi / 2 * np.clip((end_s - times_s) / fade_s, 0, 1)) ** 4
