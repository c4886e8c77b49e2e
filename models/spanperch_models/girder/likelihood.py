"""How well a beam's modes explain a survey, whatever the sensors' gains and true positions.

Those unknowns, and each pass's amplitudes, act linearly near a reference beam. Integrating them
out leaves a plain sum of squares in the beam's features: |target - matrix @ features|².
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, eye_array, hstack
from scipy.sparse.linalg import splu

from spanperch_core.arrays import Floats
from spanperch_models.girder import beam
from spanperch_models.girder.priors import GAIN_SD
from spanperch_models.girder.survey import Survey

FEATURE_SHAPE = (1 + beam.TERMS, beam.MAX_ORDER)


@dataclass(frozen=True)
class ModelError:
    """Errors beyond the survey's own. `frequency` and `shape` are multiplied by the order."""

    frequency: float = 0.0
    shape: float = 0.0
    position_m: float = 0.0
    perch_gain: float = 0.01  # beyond the sensor's own, which is the same on every perch
    noise_factor: float = 1.0


@dataclass(frozen=True, eq=False)
class Residuals:
    """What a beam leaves unexplained. Scores are in standard deviations."""

    offsets_m: Floats  # [perch]
    perch_costs: Floats  # [perch], sum of squared scores
    mode_costs: Floats  # [mode], the same
    shapes: Floats  # [row, mode]: the measured shapes, on the beam's own scale


class Likelihood:
    def __init__(
        self, survey: Survey, reference: Floats, offsets_m: Floats, model_error: ModelError
    ) -> None:
        self.survey = survey
        girder, orders = survey.girder, survey.orders
        perches, passes = survey.row_perches, survey.row_passes
        places = np.clip((survey.positions_m + offsets_m) / girder.span_m, 0, 1)[perches]
        basis, coefficients = beam.polynomials(places), reference[1:, orders - 1]
        shapes = basis @ coefficients
        slopes_m = beam.polynomials(places, 1) @ coefficients / girder.span_m
        weights = 1 / np.hypot(
            survey.shape_sds * model_error.noise_factor, model_error.shape * orders
        )
        # One sensor alone says nothing about a shape.
        weights *= np.bincount(passes, weights.any(axis=1))[passes, None] > 1
        sums = np.zeros((2, passes.max() + 1, len(orders)))
        np.add.at(sums[0], passes, weights**2 * shapes * survey.shapes)
        np.add.at(sums[1], passes, weights**2 * shapes**2)
        self._amplitudes = (sums[0] / (sums[1] + 1))[passes]
        self._position_sds_m = np.maximum(survey.position_sds_m, model_error.position_m)

        rows, modes = np.nonzero(weights)
        self._cells = rows, modes
        weight, amplitude = weights[rows, modes], self._amplitudes[rows, modes]
        shape, slope_m, perch = shapes[rows, modes], slopes_m[rows, modes], perches[rows]
        perch_count, index = len(survey.positions_m), np.arange(len(rows))
        effects_and_owners = (
            (amplitude * slope_m * self._position_sds_m[perch], perch, perch_count),
            (amplitude * shape * model_error.perch_gain, perch, perch_count),
            (amplitude * shape * GAIN_SD, survey.perch_sensors[perch], perch_count),
            (shape, passes[rows] * len(orders) + modes, sums[0].size),
        )
        nuisance = hstack(
            [
                coo_array((weight * effect, (index, owners)), shape=(len(rows), count))
                for effect, owners, count in effects_and_owners
            ],
            format="csr",
        )
        design = np.zeros((len(rows), *FEATURE_SHAPE))
        design[index, 1:, orders[modes] - 1] = (weight * amplitude)[:, None] * basis[rows]
        observed = weight * (survey.shapes[rows, modes] + amplitude * slope_m * offsets_m[perch])
        system = np.column_stack([design.reshape(len(rows), np.prod(FEATURE_SHAPE)), observed])
        normal = splu((nuisance.T @ nuisance + eye_array(nuisance.shape[1])).tocsc())
        self._absorbed = normal.solve(nuisance.T @ system)
        self._remaining = system - nuisance @ self._absorbed
        triangle = np.linalg.qr(np.vstack([self._remaining, self._absorbed]), mode="r")

        sds = np.hypot(
            survey.frequency_sds * model_error.noise_factor, model_error.frequency * orders
        )
        self.frequency_sds: Floats = sds
        unit_hz = girder.first_frequency_hz * 2 / np.pi
        tones = np.zeros((len(orders), system.shape[1]))
        tones[range(len(orders)), orders - 1] = 1 / sds
        tones[:, -1] = np.log(survey.frequencies_hz / unit_hz) / sds
        stacked = np.vstack([tones, triangle])
        self.matrix: Floats = stacked[:, :-1]
        self.target: Floats = stacked[:, -1]
        self.log_spread = float(np.log(np.abs(normal.U.diagonal())).sum() / 2)
        self.freedoms = len(orders) + len(rows) - int(np.count_nonzero(sums[1]))

    def residuals(self, features: Floats) -> Residuals:
        misfit = np.append(-features.ravel(), 1)
        count = len(self.survey.positions_m)
        moves, gains = (self._absorbed[: 2 * count] @ misfit).reshape(2, count)
        perches = self.survey.row_perches[self._cells[0]]
        squares = (self._remaining @ misfit) ** 2
        costs = np.bincount(perches, squares, count) + moves**2 + gains**2
        mode_costs = np.bincount(self._cells[1], squares, len(self.survey.orders))
        scaled = np.full(self.survey.shapes.shape, np.nan)
        scaled[self._cells] = self.survey.shapes[self._cells] / (
            self._amplitudes[self._cells] + 1e-12
        )
        return Residuals(moves * self._position_sds_m, costs, mode_costs, scaled)
