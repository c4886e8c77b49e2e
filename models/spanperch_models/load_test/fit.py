"""Generalised least squares of the static deflections on every run's slow accelerations.

A run is projected on cosines φ up to about 2 Hz. Integrating by parts, ∫φ u'' = ∫φ'' u, so nothing
is integrated twice, and drift is only noise with a known spectrum. The first mode's resonance is
taken out of the data by φ + φ''/ω₁². The truck's bounce on the road is noise too, of a learnt size.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import softmax

from spanperch_core.arrays import Floats
from spanperch_models.load_test.curves import Curves, Hypothesis, Loading
from spanperch_models.load_test.records import DRIFT_HZ, RATE_HZ, Record, fading

_TOP_HZ, _TOP_CYCLES, _MOST_CYCLES, _BELOW_RESONANCE = 2.0, 2.5, 16.0, 0.75
_FADE_S, _STEP_S = 1.5, 1e-3
_BIAS_M_S2 = 1.0
# A class B road at 12 m/s: a tyre force's relative spectrum is this × f² a hertz, under the bounce.
_ROAD, _ROAD_SPEED_M_S, _BOUNCE_HZ = 1.2e-4, 12.0, (1.1, 2.2)
_ROAD_FACTORS = (0.3, 1.0, 3.0, 10.0)
_ROLL_M, _UNSHARED = 0.6, 0.03  # how a bounce differs from girder to girder
# One run's entry, duration and change of speed, as shares of its duration; its lane; its size.
_TIMING_SDS = np.array([0.1, 0.1, 0.03])
_WANDER_M, _SIZE_SD = 0.1, 0.004
_ROUNDS = 3
_DRAWS = 1000


@dataclass(frozen=True, eq=False)
class Projection:
    """One run on its cosines. Rows are [channel and then cosine]."""

    record: Record
    curves: Curves
    first_hz: float
    span_m: float
    values: Floats  # of the unknowns, so far

    @cached_property
    def data(self) -> Floats:
        return np.asarray((self.record.values[:, self._window] @ self._filters.T / RATE_HZ).ravel())

    @cached_property
    def design(self) -> Floats:
        """[row, unknown]"""
        sensed = self.curves.sensed[:, list(self.record.perches)]
        return np.asarray((sensed @ self._weights(0).T).reshape(len(sensed), -1).T)

    @cached_property
    def timing(self) -> Floats:
        """[row, part]: what one standard deviation of each part of the timing does."""
        share = self.curves.travel_m / self.curves.travel_m[-1]
        delays = (
            self._duration_s * _TIMING_SDS[:, None] * [share**0, share - 0.5, share * (1 - share)]
        )
        slopes = (self._weights(_STEP_S) - self._weights(-_STEP_S)) / (2 * _STEP_S)
        # A later passage also stays for longer at each place.
        stretch = np.gradient(delays, self.curves.travel_m / self.record.speed_m_s, axis=1)
        changes = slopes * delays[:, None] + self._weights(0) * stretch[:, None]
        return np.asarray((self._deflection @ changes.mT).reshape(len(delays), -1).T)

    def whitener(self, road: float) -> Floats:
        """The Cholesky factor of the rows' covariance."""
        return np.asarray(
            cholesky(self._steady + road * self._bounce, lower=True, check_finite=False)
        )

    def retimed(self, residuals: Floats, factor: Floats) -> Record:
        whitened = solve_triangular(factor, np.column_stack([self.timing, residuals]), lower=True)
        later, longer, _ = _TIMING_SDS * np.clip(whitened[:, -1] @ whitened[:, :-1], -1, 1)
        entry_s = self.record.entry_s + self._duration_s * (later - longer / 2)
        return replace(self.record, entry_s=entry_s, speed_m_s=self.record.speed_m_s / (1 + longer))

    @property
    def _duration_s(self) -> float:
        return self.record.exit_s(self.curves) - self.record.entry_s

    @cached_property
    def _window(self) -> slice:
        return self.record.window(self.curves)

    @cached_property
    def _times_s(self) -> Floats:
        return self.record.times_s[self._window]

    @cached_property
    def _hertz(self) -> Floats:
        crossing_hz = self.record.speed_m_s / self.span_m
        top_hz = min(max(_TOP_HZ, _TOP_CYCLES * crossing_hz), _MOST_CYCLES * crossing_hz)
        return np.arange(
            0, min(top_hz, _BELOW_RESONANCE * self.first_hz), 0.5 / np.ptp(self._times_s)
        )

    def _cosines(self, times_s: Floats) -> Floats:
        start_s, end_s = self._times_s[[0, -1]]
        waves = np.cos(2 * np.pi * np.outer(self._hertz, times_s - start_s))
        return np.asarray(waves * fading(times_s, end_s, _FADE_S))

    def _curvatures(self, times_s: Floats) -> Floats:
        before, at, after = (self._cosines(times_s + k * _STEP_S) for k in (-1, 0, 1))
        return (before - 2 * at + after) / _STEP_S**2

    def _weights(self, delay_s: float) -> Floats:
        """[cosine, travel]: φ'' dt."""
        since_s = self.curves.travel_m / self.record.speed_m_s
        return np.asarray(self._curvatures(self.record.entry_s + delay_s + since_s) * since_s[1])

    @cached_property
    def _filters(self) -> Floats:
        resonance = self._curvatures(self._times_s) / (2 * np.pi * self.first_hz) ** 2
        return self._cosines(self._times_s) + resonance

    @cached_property
    def _deflection(self) -> Floats:
        return np.tensordot(self.values, self.curves.sensed, 1)[list(self.record.perches)]

    @cached_property
    def _steady(self) -> Floats:
        """The sensors' noise, drift and bias, and what differs from run to run."""
        filters, densities = self._filters, self.record.densities
        walk = np.cumsum(filters[:, ::-1], axis=1) / RATE_HZ * 2 * np.pi * DRIFT_HZ
        noise = (filters @ filters.T + walk @ walk.T) / RATE_HZ
        noise += 1e-6 * noise.trace() / len(noise) * np.eye(len(noise))
        bias = _BIAS_M_S2 * filters.sum(axis=1) / RATE_HZ
        sway = self.values[0] * _WANDER_M * self.curves.sway[list(self.record.perches)]
        varying = (np.array([sway, _SIZE_SD * self._deflection]) @ self._weights(0).T).reshape(
            2, -1
        )
        sensors = np.kron(np.diag(densities), noise) + np.kron(
            np.eye(len(densities)), np.outer(bias, bias)
        )
        return np.asarray(sensors + varying.T @ varying + self.timing @ self.timing.T)

    @cached_property
    def _bounce(self) -> Floats:
        perches, speed_m_s = list(self.record.perches), self.record.speed_m_s
        step_hz = 0.5 / self._duration_s
        hertz = np.arange(step_hz / 2, self._hertz[-1] + 4 * step_hz, step_hz)
        rising, falling = (1 + (hertz / each) ** 4 for each in _BOUNCE_HZ)
        powers = _ROAD * speed_m_s / _ROAD_SPEED_M_S * hertz**2 * rising / falling * step_hz
        waves = np.exp(2j * np.pi * np.outer(self.curves.travel_m / speed_m_s, hertz)) * powers**0.5
        shapes = np.concatenate([self.curves.by_axle, [_ROLL_M * self.curves.sway]])[:, perches]
        rows = self.values[0] * (shapes[:, :, None] * self._weights(0)) @ waves.view(float)
        rows = rows.transpose(1, 2, 0, 3).reshape(len(self.data), -1)
        shared = rows @ rows.T
        own = np.kron(np.eye(len(perches)), np.ones((len(self._hertz),) * 2))
        return np.asarray(shared * (1 + _UNSHARED * own))


@dataclass(frozen=True, eq=False)
class Posterior:
    """One Gaussian for each hypothesis."""

    hypotheses: Sequence[Hypothesis]
    chances: Floats
    means: Floats
    roots: Floats

    @classmethod
    def of(cls, loading: Loading, size: float, gram: Floats, pull: Floats) -> Posterior:
        hypotheses = list(loading.hypotheses())
        # The size's own prior is so wide that it is flat.
        sds = size * np.minimum([each.sds for each in hypotheses], 100)
        factors = np.linalg.cholesky(sds[:, :, None] * gram * sds[:, None] + np.eye(len(gram)))
        roots = sds[:, :, None] * np.linalg.inv(factors).mT
        scores = np.vecmat(pull, roots)
        evidence = (scores**2).sum(axis=1) / 2 - np.log(np.linalg.diagonal(factors)).sum(axis=1)
        chances = softmax(evidence + np.log([each.chance for each in hypotheses]))
        return cls(hypotheses, chances, np.matvec(roots, scores), roots)

    @property
    def mean(self) -> Floats:
        return np.asarray(self.chances @ self.means)

    def draws(self, inflation: float = 1.0) -> Floats:
        """[draw, unknown]"""
        rng = np.random.default_rng(0)
        counts = rng.multinomial(_DRAWS, self.chances)
        parts = zip(counts, self.means, self.roots, strict=True)
        return np.vstack(
            [mean + inflation * rng.normal(size=(n, len(mean))) @ root.T for n, mean, root in parts]
        )


@dataclass(frozen=True, eq=False)
class Fit:
    """`misfits` are each run's chi-square over its degrees of freedom, and `surprises` the same in
    standard deviations."""

    records: list[Record]
    posterior: Posterior
    misfits: Floats
    surprises: Floats


def fit_runs(loading: Loading, records: list[Record], first_hz: float) -> Fit:
    values: Floats = np.zeros(loading.count)
    values[0] = np.median([each.size for each in records])
    road = _ROAD_FACTORS[1]
    for done in range(_ROUNDS):
        runs = [projection(loading, each, first_hz, values) for each in records]
        if done == 1:
            road = min(_ROAD_FACTORS, key=lambda factor: _cost(runs, factor))
        factors = [run.whitener(road) for run in runs]
        rows = [
            solve_triangular(factor, np.column_stack([run.design, run.data]), lower=True)
            for run, factor in zip(runs, factors, strict=True)
        ]
        products = np.vstack(rows).T @ np.vstack(rows)
        posterior = Posterior.of(loading, abs(values[0]), products[:-1, :-1], products[-1, :-1])
        values = posterior.mean
        records = [
            run.retimed(run.data - run.design @ values, factor)
            for run, factor in zip(runs, factors, strict=True)
        ]
    counts = np.array([len(each) for each in rows])
    misfits = np.array([((each @ np.append(-values, 1)) ** 2).mean() for each in rows])
    return Fit(records, posterior, misfits, (misfits - 1) * np.sqrt(counts / 2))


def projection(loading: Loading, record: Record, first_hz: float, values: Floats) -> Projection:
    curves = loading.curves(record.source.lane_offset_m, record.source.direction)
    return Projection(record, curves, first_hz, max(loading.spans_m), values)


def _cost(runs: Sequence[Projection], road: float) -> float:
    """The negative log-likelihood of a road's roughness."""
    cost = 0.0
    for run in runs:
        factor = run.whitener(road)
        residuals = solve_triangular(factor, run.data - run.design @ run.values, lower=True)
        cost += residuals @ residuals / 2 + np.log(factor.diagonal()).sum()
    return cost
