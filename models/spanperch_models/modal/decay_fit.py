"""Least squares of one set of modes on every decay of a band.

Poles and real shapes are common to the visit. Each decay has its own complex amplitudes, which are
projected out (Golub and Pereyra's method, with Kaufman's Jacobian), and its own pace: a shift of
all its frequencies, for the hour's temperature and the motion's size. What belongs to one layout
alone is eliminated first, so the work grows in proportion to the layouts.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from spanperch_core.arrays import Complexes, Flags, Floats, Integers
from spanperch_models.modal.decay_band import USUAL_DAMPING, DecayBand

# Priors, as the weight of a parameter's square: one over twice its variance.
_SHAPE_WEIGHT, _PACE_WEIGHT, _DAMPING_WEIGHT = 0.5, 0.5 / 0.002**2, 0.5
_FREQUENCY_WEIGHT = 1.0  # no prior, but it keeps a faint mode's step finite
_LONGEST_STEP = np.array([0.03, 0.7])  # of the logarithms of frequency and damping
_SETTLED = 0.5
_LOCAL_STEPS = 2


@dataclass(frozen=True, eq=False)
class DecayFit:
    """`poles` is [2, mode]: log ω, and the log of damping over the usual. `shapes` is
    [point, mode], and `paces` is [layout, decay]."""

    band: DecayBand
    poles: Floats
    shapes: Floats
    paces: Floats

    @classmethod
    def empty(cls, band: DecayBand) -> Self:
        shapes = np.zeros((band.point_count, 0))
        return cls(band, np.zeros((2, 0)), shapes, np.zeros(band.amplitudes.shape))

    @property
    def count(self) -> int:
        return len(self.poles[0])

    @property
    def frequencies_hz(self) -> Floats:
        return np.asarray(np.exp(self.poles[0]) / (2 * np.pi))

    @property
    def damping_ratios(self) -> Floats:
        return np.asarray(USUAL_DAMPING * np.exp(self.poles[1]))

    @cached_property
    def amplitudes(self) -> Complexes:
        return self._amplitudes_from(self._local_shapes, self._gram)

    @cached_property
    def residuals(self) -> Complexes:
        motions = self.amplitudes[..., None] * self._curves
        return np.asarray(self.band.spectra - self._local_shapes[:, None] @ motions)

    @cached_property
    def misfits(self) -> Floats:
        """[layout, decay]"""
        return np.asarray((self.residuals.view(float) ** 2).sum(axis=(2, 3)))

    @cached_property
    def cost(self) -> float:
        """The negative log of the posterior."""
        shared = (self.shapes[self._shared_points] ** 2).sum()
        priors = _SHAPE_WEIGHT * shared + _DAMPING_WEIGHT * (self.poles[1] ** 2).sum()
        return float(self._layout_costs.sum() + priors)

    def with_mode(self, pole: Floats, shape: Floats) -> Self:
        poles, shapes = np.column_stack([self.poles, pole]), np.column_stack([self.shapes, shape])
        return replace(self, poles=poles, shapes=shapes)

    def only(self, kept: Flags) -> Self:
        return replace(self, poles=self.poles[:, kept], shapes=self.shapes[:, kept])

    def refined(self, steps: int) -> Self:
        """By Levenberg and Marquardt."""
        fit, caution = self, 1e-4
        for _ in range(steps if self.count else 0):
            trial = fit._stepped(caution)
            gain = fit.cost - trial.cost
            fit, caution = (trial, caution / 5) if gain > 0 else (fit, max(30 * caution, 3e-3))
            if 0 <= gain < _SETTLED + 1e-3 * fit.cost:
                break
        return fit

    def reseated(self) -> Self:
        """Close modes can settle swapped or flipped in one layout. So each layout's own points
        are worked out afresh from its shared ones, and kept where that fits better."""
        band = self.band
        shared = self._local_shapes * ~band.is_private[..., None]
        motions = self._amplitudes_from(shared, self._gram_of(shared))[..., None] * self._curves
        gram = (motions.conj() @ motions.mT).real.sum(axis=1)[:, None]
        weights = band.channel_weights[..., None]
        pull = (band.spectra @ motions.conj().mT).real.sum(axis=1) * weights
        gram = gram * weights[..., None] ** 2 + _SHAPE_WEIGHT * np.eye(self.count)
        trial = self._with_private(np.linalg.solve(gram, pull[..., None])[..., 0], self.paces)
        for _ in range(_LOCAL_STEPS):
            trial = trial._stepped(1e-3, privately=True)
        better = trial._layout_costs < self._layout_costs
        return self._with_private(
            np.where(better[:, None, None], trial.shapes[band.points], self.shapes[band.points]),
            np.where(better[:, None], trial.paces, self.paces),
        )

    def removal_costs(self) -> Floats:
        """For each mode, how much the misfit would rise without it, if only amplitudes adapted."""
        variances = np.linalg.inv(self._gram).diagonal(axis1=-2, axis2=-1).real
        return np.asarray((np.abs(self.amplitudes) ** 2 / variances).sum(axis=(0, 1)))

    def covariances(self) -> tuple[Floats, Floats]:
        """The variances of `poles`, and each shape's covariance, as [mode, point, point]."""
        inverse, coupling, _, matrix, _ = self._eliminated(0.0)
        band, count, shared = self.band, self.count, np.linalg.inv(matrix) / 2
        covariances = np.zeros((count, band.point_count, band.point_count))
        for mode, covariance in enumerate(covariances):
            follows = np.zeros((band.point_count, len(matrix)))
            for row, (points, columns) in enumerate(zip(band.points, self._columns, strict=True)):
                used = np.flatnonzero(band.channel_weights[row])
                local = used * count + mode
                moved = np.eye(len(columns))[local] - coupling[row, local]
                follows[np.ix_(points[used], columns[columns >= 0])] = moved[:, columns >= 0]
                private = band.is_private[row, used]
                own = inverse[row][np.ix_(local, local)] * np.outer(private, private)
                covariance[np.ix_(points[used], points[used])] += own / 2
            covariance += follows @ shared @ follows.T
        return shared.diagonal()[-2 * count :].reshape(2, count), covariances

    @cached_property
    def _omega(self) -> Floats:
        return np.asarray(np.exp(self.poles[0] + self.paces[..., None]))

    @cached_property
    def _peaks(self) -> Complexes:
        return self.band.peaks(self._omega, self.damping_ratios)

    @cached_property
    def _curves(self) -> Complexes:
        return self.band.weighted(self._peaks)

    @cached_property
    def _local_shapes(self) -> Floats:
        return np.asarray(self.shapes[self.band.points] * self.band.channel_weights[..., None])

    @cached_property
    def _gram(self) -> Complexes:
        return self._gram_of(self._local_shapes)

    def _gram_of(self, shapes: Floats) -> Complexes:
        ridge = np.eye(self.count) / self.band.amplitudes[..., None, None] ** 2
        overlaps = self._curves.conj() @ self._curves.mT
        return np.asarray((shapes.mT @ shapes)[:, None] * overlaps + ridge)

    def _amplitudes_from(self, shapes: Floats, gram: Complexes) -> Complexes:
        pull = np.vecdot(self._curves, shapes.mT[:, None] @ self.band.spectra)
        return np.asarray(np.linalg.solve(gram, pull[..., None])[..., 0])

    @cached_property
    def _layout_costs(self) -> Floats:
        band = self.band
        sizes = (np.abs(self.amplitudes) ** 2).sum(axis=-1) / band.amplitudes**2
        own = (self.shapes[band.points] ** 2).sum(axis=-1) * self._is_own_point
        decays = self.misfits + sizes + _PACE_WEIGHT * self.paces**2
        return np.asarray(decays.sum(axis=1) + _SHAPE_WEIGHT * own.sum(axis=1))

    @property
    def _is_own_point(self) -> Flags:
        return self.band.is_private & (self.band.channel_weights > 0)

    @cached_property
    def _shared_points(self) -> Integers:
        return np.unique(self.band.points[~self.band.is_private])

    @cached_property
    def _columns(self) -> Integers:
        """Where each layout's parameters (shapes, poles, paces) are among the shared, or -1."""
        band, count, layouts = self.band, self.count, len(self.paces)
        shapes = np.searchsorted(self._shared_points, band.points)[..., None] * count
        shapes = np.where(band.is_private[..., None], -1, shapes + np.arange(count))
        poles = np.tile(len(self._shared_points) * count + np.arange(2 * count), (layouts, 1))
        return np.hstack([shapes.reshape(layouts, -1), poles, np.full(self.paces.shape, -1)])

    @cached_property
    def _normal_equations(self) -> tuple[Floats, Floats]:
        """Each layout's. A column of the Jacobian is a vector over channels times one over bins."""
        band, count, (layouts, decays) = self.band, self.count, self.paces.shape
        channels, modes = band.points.shape[1], np.arange(count)
        weights = band.channel_weights[..., None] * np.eye(channels)
        across = np.concatenate([weights, self._local_shapes], axis=-1)
        slope = band.weighted(self._peaks**2) * (self._omega / band.half_width)[..., None]
        damping = self.damping_ratios[:, None]
        along = np.concatenate([self._curves, slope * (1j - damping), -slope * damping], axis=2)
        along *= np.tile(self.amplitudes, 3)[..., None]
        u = np.concatenate([np.arange(channels).repeat(count), channels + np.tile(modes, 2)])
        v = np.concatenate([np.tile(modes, channels), count + np.arange(2 * count)])
        across_gram, along_gram = across.mT @ across, (along.conj() @ along.mT).real
        spatial = across_gram[:, channels:, u][:, None]
        # What a decay's amplitudes can take up instead.
        whitening = np.linalg.inv(np.linalg.cholesky(self._gram))
        mixed = whitening @ (spatial * (self._curves.conj() @ along.mT).take(v, axis=-1))
        taken = np.concatenate([mixed.real, mixed.imag], axis=2)
        stacked = taken.reshape(layouts, -1, len(u))
        matrix = across_gram[:, u[:, None], u] * along_gram.sum(axis=1)[:, v[:, None], v]
        matrix -= stacked.mT @ stacked
        pull = (across.mT[:, None] @ (self.residuals @ along.conj().mT).real)[..., u, v]
        # A pace moves every frequency of one decay.
        paced = slice(channels * count, (channels + 1) * count)
        cross = (spatial * along_gram[:, :, count : 2 * count, v]).sum(axis=2)
        cross -= np.vecmat(taken[..., paced].sum(axis=-1), taken)
        own = np.eye(decays) * (cross[..., paced].sum(axis=-1) + _PACE_WEIGHT)[..., None]
        pace_pull = pull[..., paced].sum(axis=-1) - _PACE_WEIGHT * self.paces
        matrix, pull = np.block([[matrix, cross.mT], [cross, own]]), pull.sum(axis=1)
        private = np.arange(channels * count)
        prior = _SHAPE_WEIGHT * band.is_private.repeat(count, axis=1)
        matrix[:, private, private] += prior
        pull[:, private] -= prior * self.shapes[band.points].reshape(layouts, -1)
        return matrix, np.hstack([pull, pace_pull])

    def _eliminated(self, caution: float) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """The inverse of each layout's own block, how that block follows the shared parameters,
        its step if they stay, and then their normal equations."""
        (local, pull), columns, count = self._normal_equations, self._columns, self.count
        own, identity = columns < 0, np.eye(columns.shape[1])
        local = local * (1 + caution * identity)
        inverse = np.linalg.inv(np.where(own[:, :, None] & own[:, None], local, identity))
        coupling = inverse @ (local * own[:, :, None] * ~own[:, None])
        step = np.matvec(inverse, pull * own)
        size = (len(self._shared_points) + 2) * count
        matrix, vector = np.zeros((size, size)), np.zeros(size)
        for row, kept in enumerate(~own):
            at, rows = columns[row, kept], local[row, kept]
            matrix[np.ix_(at, at)] += rows[:, kept] - rows @ coupling[row][:, kept]
            vector[at] += pull[row, kept] - rows @ step[row]
        prior = np.repeat(
            [_SHAPE_WEIGHT, _FREQUENCY_WEIGHT, _DAMPING_WEIGHT], [size - 2 * count, count, count]
        )
        values = np.append(self.shapes[self._shared_points], [0 * self.poles[0], self.poles[1]])
        matrix, vector = matrix + np.diag(prior), vector - prior * values
        return inverse, coupling, step, matrix, vector

    def _stepped(self, caution: float, privately: bool = False) -> Self:
        _, coupling, step, matrix, vector = self._eliminated(caution)
        shared = 0 * vector if privately else np.linalg.solve(matrix, vector)
        moved = np.append(shared, 0)[self._columns]
        step = step + moved - np.matvec(coupling, moved)
        band, count, shapes = self.band, self.count, self.shapes.copy()
        used = band.channel_weights > 0
        shapes[band.points[used]] += step[:, : used[0].size * count].reshape(*used.shape, -1)[used]
        longest = _LONGEST_STEP[:, None]
        poles = self.poles + np.clip(shared[-2 * count :].reshape(2, -1), -longest, longest)
        return type(self)(band, poles, shapes, self.paces + step[:, -self.paces.shape[1] :])

    def _with_private(self, local_shapes: Floats, paces: Floats) -> Self:
        shapes, own = self.shapes.copy(), self._is_own_point
        shapes[self.band.points[own]] = local_shapes[own]
        return replace(self, shapes=shapes, paces=paces)
