"""What the networks read: how a visit's modes depart from a plain beam's, all along the span.

The passes are joined through the held drone's perch, so any plan gives the same kind of sequence.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_models.girder import beam
from spanperch_models.girder.likelihood import FEATURE_SHAPE, Likelihood, ModelError
from spanperch_models.girder.survey import Survey

STEPS = 40
PLACES = (np.arange(STEPS) + 0.5) / STEPS
CHANNELS = 8 * beam.MAX_ORDER + 2
_ORDERS = np.arange(1, beam.MAX_ORDER + 1)
_SINES = np.sin(np.pi * np.outer(_ORDERS, PLACES))  # [order, step]
_MIXING_SD = 0.02  # how much of one mode a crack mixes into the next
PLAIN = np.vstack([np.log(_ORDERS**2 * np.pi / 2), beam.sine_coefficients()])


@dataclass(frozen=True, eq=False)
class MeasurementModel:
    """What one visit's layout and noise can tell.

    From the whitened misfit of the shapes, `unmix` estimates the share of sine k in mode n.
    """

    matrix: Floats  # [datum, feature]
    unmix: Floats  # [k * n, datum]
    frequency_sds: Floats  # [order]; infinite where the mode was not seen
    clarity: Floats  # [order]: how well its shape is known, from 0 to 1

    @classmethod
    def of(cls, survey: Survey) -> tuple[Self, Floats, Floats]:
        """Also the survey's own log frequencies, and the whitened misfit of its shapes."""
        likelihood = Likelihood(
            survey, PLAIN, np.zeros(len(survey.positions_m)), ModelError(perch_gain=0.006)
        )
        matrix, target = (a[len(survey.orders) :] for a in (likelihood.matrix, likelihood.target))
        by_sine = np.einsum("dtn,tk->dkn", matrix.reshape(-1, *FEATURE_SHAPE)[:, 1:], PLAIN[1:])
        by_sine = by_sine.reshape(len(matrix), beam.MAX_ORDER**2)
        normal = by_sine.T @ by_sine + np.eye(beam.MAX_ORDER**2) / _MIXING_SD**2
        unmix = np.linalg.solve(normal, by_sine.T)
        clarity = np.diagonal(unmix @ by_sine).reshape(beam.MAX_ORDER, -1).mean(axis=0)
        sds, log_frequencies = np.full(beam.MAX_ORDER, np.inf), np.zeros(beam.MAX_ORDER)
        sds[survey.orders - 1] = survey.frequency_sds
        log_frequencies[survey.orders - 1] = np.log(survey.frequencies_hz)
        return cls(matrix, unmix, sds, clarity), log_frequencies, target - matrix @ PLAIN.ravel()

    def sequences(self, log_frequencies: Floats, misfits: Floats) -> Floats:
        """[visit, 2, CHANNELS, STEPS]: read from the first abutment, and from the second."""
        trust = 1 / (1 + (self.frequency_sds / 0.003) ** 2)
        shifts = (log_frequencies - PLAIN[0]) * (trust > 0)
        # One view leaves out only the modulus; the other also what shear and supports would do.
        trends = np.stack([_ORDERS**0, _ORDERS**1.5, _ORDERS**-2.0], axis=1) * [1, 0.02, 0.05]
        views = [_detrended(shifts, trends[:, :count], trust) for count in (1, 3)]
        mixing = (misfits @ self.unmix.T).reshape(-1, beam.MAX_ORDER, beam.MAX_ORDER) / _MIXING_SD
        mirrored = mixing * (-1.0) ** (_ORDERS[:, None] + _ORDERS)
        mixing = np.stack([mixing, mirrored], axis=1)  # [visit, 2, k, n]
        k, n = _ORDERS[:, None], _ORDERS
        # A kink mixes each mode with its neighbours in about these proportions.
        kinks = np.where(k == n, 0, 2 * (k * n) ** 2 / (k**4 - n**4 + 1e-9) / n)
        bends = (mixing * kinks).mT @ _SINES * _SINES
        plain, freed = (np.arcsinh(view / 0.004)[:, None, :, None] / 2 for view in views)
        waves = np.cos(2 * np.pi * np.outer(_ORDERS, PLACES))
        channels = [
            np.arcsinh(bends),
            plain,
            plain * waves,
            freed * waves,
            10 * views[0][:, None, :, None],
            waves,
            trust[:, None],
            self.clarity[:, None],
        ]
        totals = [
            np.arcsinh(bends.sum(axis=2, keepdims=True)),
            (plain * waves).mean(2, keepdims=True),
        ]
        whole = [np.broadcast_to(each, bends.shape) for each in channels]
        whole += [np.broadcast_to(each, (*bends.shape[:2], 1, STEPS)) for each in totals]
        return np.concatenate(whole, axis=2, dtype=np.float32)


def _detrended(shifts: Floats, trends: Floats, trust: Floats) -> Floats:
    weighted = trends.T * trust
    fitted = trends @ np.linalg.solve(weighted @ trends + 1e-6 * np.eye(len(weighted)), weighted)
    left: Floats = (shifts - shifts @ fitted.T) * trust
    return left
