"""The parts of a pass in which a bridge rings freely, after one vehicle and before the next.

A free decay is predictable from its own past, and a force is not. So a vector autoregression is
fitted to the pass, and its errors show when something drives the bridge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Self

import numpy as np
from scipy import fft

from spanperch_core.arrays import Flags, Floats
from spanperch_core.recording import Channel
from spanperch_models.signals.alignment import on_clock, runs, shared_time_s

WORKING_RATE_HZ = 500.0
USABLE_SHARE_OF_RATE = 0.4
_LONGEST_PASS_S, _LONGEST_DECAY_S = 1800.0, 20.0
# Rate, lags and smoothing. A body's bounce shows at the first, and a wheel's exit at the second.
_SLOW, _FAST = (60.0, 6, 9), (250.0, 8, 15)
_COMPONENTS = 8
_MOST_FITTED_S = 120.0  # ample for a few dozen coefficients, so a longer pass is sampled
_FLOOR_QUANTILE = 0.2
_DRIVEN, _FULL_WEIGHT, _JOLT = 2.2, 3.0, 3.2  # in multiples of the errors' floor
_PAUSE_S = 0.4  # a shorter lull is within one crossing
_FADING_PER_S = 1.2  # of the errors' logarithm: they fall faster once the vehicle has left
_SHORTEST_S, _SHORTEST_PASS_S = 0.5, 3.0
_LONG_PASS_S = 30
_FEWEST_CHANNELS = 2  # one alone has jolts by chance


@dataclass(frozen=True, eq=False)
class Noise:
    """`powers` is [channel, second, whole hertz]."""

    powers: Floats

    @classmethod
    def of(cls, values: Floats, lost: Flags, rate_hz: float) -> Self:
        size = round(rate_hz)
        whole = len(lost) // size * size
        usable = ~lost[:whole].reshape(-1, size).any(axis=1)
        seconds = values[:, :whole].reshape(len(values), -1, size)[:, usable | ~usable.any()]
        window = np.hanning(size) / np.linalg.norm(np.hanning(size))
        powers = np.abs(fft.rfft(seconds[:, :: 1 + len(usable) // 60] * window)) ** 2
        return cls(powers.astype(np.float32) + np.float32(1e-9 * powers.mean() + 1e-30))

    @property
    def restlessness(self) -> float:
        """How far resonances stand above the noise in the quietest seconds of a long pass."""
        if self.powers.shape[1] < _LONG_PASS_S:
            return 1.0
        quietest = np.quantile(self.powers[..., 2:40], _FLOOR_QUANTILE, axis=1)
        return float(np.median(quietest.max(axis=1) / np.quantile(quietest, 0.3, axis=1)))

    def between(self, low_hz: float, high_hz: float) -> Floats:
        """Standard deviations, from its quietest bins. Noise's powers are exponential."""
        powers = self.powers[..., max(int(low_hz), 2) : int(high_hz) + 8]
        quietest = np.quantile(powers.reshape(len(powers), -1), _FLOOR_QUANTILE, axis=1)
        return np.asarray(np.sqrt(quietest / -np.log1p(-_FLOOR_QUANTILE)), float)


@dataclass(frozen=True, eq=False)
class Decay:
    """`values` is [channel, time], and `points` numbers each channel's place.

    `jolt` is the greatest power of the forces before it, in multiples of the noise's.
    """

    pass_name: str
    points: tuple[int, ...]
    values: Floats
    rate_hz: float
    noise: Noise
    jolt: float

    @property
    def duration_s(self) -> float:
        return float(self.values.shape[1] / self.rate_hz)

    @property
    def top_hz(self) -> float:
        return USABLE_SHARE_OF_RATE * self.rate_hz


def decays_in(
    pass_name: str, channels: Sequence[Channel], points: tuple[int, ...], rate_hz: float
) -> list[Decay]:
    """`rate_hz` is the slowest channel's. Steady shaking has no jolts, and so no decays."""
    rate_hz /= max(rate_hz // WORKING_RATE_HZ, 1)
    start_s, shared_s = shared_time_s(channels)
    count = int(min(shared_s, _LONGEST_PASS_S) * rate_hz + 1e-6)
    if rate_hz < 1.5 * _SLOW[0] or shared_s < _SHORTEST_PASS_S or len(channels) < _FEWEST_CHANNELS:
        return []
    rows, gaps = zip(*(on_clock(each, start_s, count, rate_hz) for each in channels), strict=True)
    values, lost = np.array(rows), np.any(gaps, axis=0)
    if not (parts := _free_parts(values, lost, rate_hz)):
        return []
    noise = Noise.of(values, lost, rate_hz)
    return [
        Decay(pass_name, points, values[:, s].copy(), rate_hz, noise, jolt) for s, jolt in parts
    ]


def _free_parts(values: Floats, lost: Flags, rate_hz: float) -> list[tuple[slice, float]]:
    slow = _forcing(values, lost, rate_hz, *_SLOW, rounds=2)
    crossings: list[list[int]] = []
    for first, stop in runs(slow > _DRIVEN).tolist():
        if crossings and first - crossings[-1][1] < _PAUSE_S * rate_hz:
            crossings[-1][1] = stop
        elif slow[first:stop].max() > _JOLT:
            crossings.append([first, stop])
    if not crossings:
        return []
    fast = _forcing(values, lost, rate_hz, *_FAST, rounds=1)
    parts, entries = [], [first for first, _ in crossings[1:]] + [len(lost)]
    for (first, stop), entry in zip(crossings, entries, strict=False):
        tilted = np.log(fast[first:stop]) + _FADING_PER_S * np.arange(stop - first) / rate_hz
        left = first + int(tilted.argmax())
        end = min(entry, left + round(_LONGEST_DECAY_S * rate_hz))
        end = left + int(np.append(lost[left:end], True).argmax())
        if end - left >= _SHORTEST_S * rate_hz:
            parts.append((slice(left, end), float(slow[first:stop].max())))
    return parts


def _forcing(
    values: Floats,
    lost: Flags,
    rate_hz: float,
    slower_hz: float,
    lags: int,
    smoothing: int,
    rounds: int,
) -> Floats:
    """At each instant, the power that cannot be predicted, over its floor. A further round
    gives less weight to what the last could not predict."""
    step, count = max(round(rate_hz / slower_hz), 1), len(lost)
    whole = count // step * step
    values = values[:, :whole].reshape(len(values), -1, step) @ np.full(step, 1 / step)
    usable = ~lost[:whole].reshape(-1, step).any(axis=1)[lags:]
    if usable.sum() < 3 * lags * min(len(values), _COMPONENTS):
        return np.ones(count)
    values /= values.std(axis=1, keepdims=True) + 1e-30
    values = np.linalg.eigh(values @ values.T)[1][:, -_COMPONENTS:].T @ values
    lagged = [values[:, lag : lag + len(usable)] for lag in range(lags + 1)]
    every = max(round(usable.sum() * step / rate_hz / _MOST_FITTED_S), 1)
    stacks, weights = np.vstack([each[:, ::every] for each in lagged]), usable * 1.0
    for _ in range(rounds):
        taps = np.hsplit(_whitening_filter(stacks * weights[::every] ** 0.5, len(values)), lags + 1)
        errors = reduce(iadd, map(np.matmul, taps, lagged, strict=True))
        power = np.einsum("ct,ct->t", errors, errors)
        ratios = np.convolve(power * usable, np.ones(smoothing), "same") + 1e-30
        ratios /= np.quantile(ratios[usable], _FLOOR_QUANTILE)
        if ratios.max() <= _FULL_WEIGHT:
            break
        weights = usable / np.maximum(ratios / _FULL_WEIGHT, 1)
    instants = step * (np.arange(len(ratios)) + lags + 0.5)
    return np.asarray(np.interp(np.arange(count), instants, ratios))


def _whitening_filter(stacks: Floats, channels: int) -> Floats:
    """From a stack of samples, oldest first, to the whitened error of predicting its newest."""
    past, present = stacks[:-channels], stacks[-channels:]
    coefficients = np.linalg.solve(_gram(past), past @ present.T).T
    to_errors = np.hstack([-coefficients, np.eye(channels)])
    return np.asarray(np.linalg.solve(np.linalg.cholesky(_gram(to_errors @ stacks)), to_errors))


def _gram(rows: Floats) -> Floats:
    gram = rows @ rows.T
    return np.asarray(gram + (1e-10 * gram.trace() + 1e-30) * np.eye(len(gram)))
