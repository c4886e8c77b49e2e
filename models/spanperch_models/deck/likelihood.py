"""How well a deck's model explains measured modes, with no pairing of one mode to another.

A measured shape should be the model's response, at the measured frequency, to small forces: those
that the model's own error amounts to. Close modes may then mix or swap at no cost. The error that
two visits share is one random matrix, so a baseline cancels it. All is linear about one state.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from spanperch_core.arrays import Floats
from spanperch_models.deck.model import DeckModel, Solution, scaled_columns
from spanperch_models.deck.survey import Observation, Survey
from spanperch_models.deck.thresholds import THRESHOLDS

_NEAREST = 1e-4  # how near an eigenvalue is let come, as a share of it
_EXPANSION_ERROR, _EXPANSION_FLOOR = 0.015, 0.03


@dataclass(frozen=True, eq=False)
class State:
    """`values` has the unknowns that two visits share, and then this visit's less the baseline's.

    `sizes` has each patch's compliance that is new since the baseline, and then that in both.
    """

    values: Floats
    sizes: Floats

    def of_visit(self, visit: int) -> tuple[Floats, Floats]:
        (shared, season), (new, old) = self.values.reshape(2, -1), self.sizes.reshape(2, -1)
        return shared + (0.5 - visit) * season, old + (1 - visit) * new


@dataclass(frozen=True, eq=False)
class Response:
    """One measured mode against the model. `shape` has unit modal mass, and `coordinates` are its
    modal ones. `forced` is [point, force]: the response to errors of one eigenvalue's size.
    `damage` is the part of the response that the state's losses give, and `damage_share` the
    greatest force of theirs among the nearby modes."""

    visit: int
    observed: Observation
    shape: Floats
    noise: Floats
    coordinates: Floats
    slopes: Floats
    forced: Floats
    jacobian: Floats
    damage: Floats
    damage_share: float


class Linearisation:
    """`gram` holds the products, weighted by the errors' inverse covariance, of these columns:
    one for each measured number, each of a state's values, each patch's effect, and the data.

    The data are what the values and effects, taken from zero, should add up to.
    """

    def __init__(
        self, model: DeckModel, surveys: Sequence[Survey], state: State, looseness: float = 1.0
    ) -> None:
        self.model, self.surveys, self.state = model, surveys, state
        self._looseness = looseness
        points = [model.deflections(survey.places) for survey in surveys]
        solutions = [model.solve(*state.of_visit(k), at) for k, at in enumerate(points)]
        self.solution, self.responses = solutions[0], []
        self.effects = np.array([solution.effects for solution in solutions])
        for visit, (solution, at) in enumerate(zip(solutions, points, strict=True)):
            self.responses += self._responses(visit, solution, at)
        counts = [len(each.shape) for each in self.responses]
        self.modes = np.repeat(np.arange(len(counts)), counts)
        self.visits = np.repeat([each.visit for each in self.responses], counts)
        self.perches = np.concatenate([each.observed.points for each in self.responses])
        self.shapes = np.concatenate([each.shape for each in self.responses])
        self.count = len(self.shapes)
        self.values = slice(self.count, self.count + len(state.values))
        self.sizes = slice(self.values.stop, self.values.stop + len(state.sizes))
        self.gram = self._gram(self._covariance(looseness))

    def redundancy(self, patches: Floats) -> float:
        """Of these shares of a state's sizes, as far as the losses in the state show it."""
        sizes = self.state.of_visit(0)[1]
        weights = patches.reshape(2, -1).sum(axis=0) * sizes
        if not (known := weights > 0).any():
            return 0.0
        return float(
            np.average(1 / self.effects[0, known] - 1 / sizes[known], weights=weights[known])
        )

    def _responses(self, visit: int, solution: Solution, at: sparse.csr_array) -> list[Response]:
        model, survey, eigenvalues = self.model, self.surveys[visit], solution.eigenvalues
        shapes = at @ solution.vectors
        slopes = model.deflections(survey.places, 1) @ solution.vectors
        modal_strains = model.rows @ solution.vectors
        strains = np.hstack([modal_strains, model.rows @ solution.remainder])
        # Errors are laid out in this visit's modes, for the baseline as well.
        overlaps = solution.vectors.T @ (solution.mass @ self.solution.vectors)
        roots, count = np.sqrt(self.solution.eigenvalues), len(eigenvalues)
        sensitivities, responses = solution.sensitivities, []
        sizes = np.append(np.zeros(len(model.unknowns)), solution.effects)
        for mode in survey.modes:
            apart = eigenvalues - mode.eigenvalue
            apart = np.copysign(np.maximum(np.abs(apart), _NEAREST * mode.eigenvalue), apart)
            coordinates = _expanded(
                mode, shapes[mode.points], self._looseness**2 * eigenvalues / apart**2
            )
            scale = 1 / np.linalg.norm(coordinates)
            coordinates *= scale
            motions = modal_strains @ coordinates
            stresses = motions * np.where(model.is_mass, -mode.eigenvalue, 1)
            forces = scaled_columns(sensitivities, stresses) @ strains
            receptance = shapes[mode.points] / apart
            jacobian = receptance @ forces[:, :count].T + forces[:, count + mode.points].T
            # Per unit of modal mass, or else a lighter and softer deck would always fit better.
            heavier = sensitivities @ (model.is_mass * motions**2)
            jacobian -= np.outer(shapes[mode.points] @ coordinates, heavier)
            damage = sizes @ forces[:, :count] / np.maximum(eigenvalues, mode.eigenvalue)
            responses.append(
                Response(
                    visit,
                    mode,
                    scale * mode.shape,
                    scale**2 * mode.covariance,
                    coordinates @ overlaps * roots,
                    slopes[mode.points] @ coordinates,
                    receptance @ overlaps * roots,
                    jacobian,
                    jacobian @ sizes,
                    float(np.abs(damage[eigenvalues < 2 * mode.eigenvalue]).max(initial=0)),
                )
            )
        return responses

    def _covariance(self, looseness: float) -> Floats:
        responses, modes = self.responses, self.modes
        coordinates = np.array([each.coordinates for each in responses])
        kernel = THRESHOLDS.shared_error**2 * coordinates @ coordinates.T
        for index, each in enumerate(responses):
            own = (
                THRESHOLDS.own_error,
                THRESHOLDS.stray_damage_error * each.damage_share,
                THRESHOLDS.frequency_factor * each.observed.eigenvalue_sd,
            )
            kernel[index, index] += np.dot(own, own) * each.observed.eigenvalue
        forced = np.vstack([each.forced for each in responses])
        covariance: Floats = (looseness**2 * kernel)[np.ix_(modes, modes)] * (forced @ forced.T)
        perches = 2 * self.perches + self.visits
        errors = np.column_stack(
            [
                THRESHOLDS.gain_sd * self.shapes,
                THRESHOLDS.position_sd_m * np.concatenate([each.slopes for each in responses]),
            ]
        )
        covariance += (perches[:, None] == perches) * (errors @ errors.T)
        for index, each in enumerate(responses):
            rows = slice(*np.searchsorted(modes, [index, index + 1]))
            floor = (looseness * THRESHOLDS.shape_error) ** 2 * np.mean(each.shape**2)
            covariance[rows, rows] += THRESHOLDS.variance_factor * each.noise + floor * np.eye(
                len(each.shape)
            )
            covariance[rows, rows] += THRESHOLDS.damage_error**2 * np.outer(
                each.damage, each.damage
            )
        return covariance

    def _gram(self, covariance: Floats) -> Floats:
        jacobian, is_now = np.vstack([each.jacobian for each in self.responses]), self.visits == 0
        values, sizes = np.hsplit(jacobian, [len(self.model.unknowns)])
        season = (is_now[:, None] - 0.5) * values
        columns = np.hstack([values, season, is_now[:, None] * sizes, sizes])
        effects = np.vecdot(sizes, self.effects[self.visits])
        data = columns[:, : len(self.state.values)] @ self.state.values + effects - self.shapes
        columns = np.column_stack([columns, data])
        factor = np.linalg.cholesky(covariance)
        upper = lapack.dpotri(factor.T, overwrite_c=True)[0]
        precision = upper + upper.T
        precision[np.diag_indices(self.count)] /= 2
        weighted = precision @ columns
        return np.block([[precision, weighted], [weighted.T, columns.T @ weighted]])


def _expanded(mode: Observation, shapes: Floats, nearness: Floats) -> Floats:
    """The likeliest modal coordinates of a measured shape."""
    variances = np.minimum(_EXPANSION_ERROR**2 * mode.eigenvalue * nearness, 1)
    power = np.mean(mode.shape**2)
    noise = mode.covariance / power + _EXPANSION_FLOOR**2 * np.eye(len(mode.shape))
    noise *= np.mean(shapes[:, nearness.argmax()] ** 2) * variances.max()
    weighted = variances[:, None] * shapes.T
    return np.asarray(weighted @ np.linalg.solve(shapes @ weighted + noise, mode.shape))
