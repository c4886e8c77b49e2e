"""What a sound bridge's frequencies should be at a temperature, learnt from its earlier visits.

Each mode has a level, a slope with temperature and a rise in frost, all Gaussian and updated by
Kalman's filter. The scatter about them is learnt on a grid. Shifts are 100 × a logarithm: percent.
"""

from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Self

import numpy as np
from scipy.linalg import block_diag
from scipy.special import logsumexp, softmax

from spanperch_core.arrays import Flags, Floats

MOST_MODES = 6
FROST_BELOW_C = 2.0
_USUAL_C = 15.0
_TERMS = 3  # a level, a slope and a rise in frost
# Each pair is a standard deviation that all modes share, and one of each mode's own.
_SLOPE, _SLOPE_SD = -0.1, (0.05, 0.03)  # a degree
_FROST, _FROST_SD = 0.7, (0.45, 0.15)  # a degree of frost
_SCATTER, _SCATTER_A_DEGREE_OF_FROST = (0.55, 0.2), (0.35, 0.15)
_UNNOTED_SEASON = (0.9, 0.0)
# Factors on the shared and on the own scatter, with their prior chances.
_SHARED = {0.5: 0.25, 1.0: 0.6, 1.8: 0.15}
_OWN = {0.6: 0.25, 1.0: 0.68, 1.6: 0.065, 2.6: 0.005}
# Kinds of change: a prior chance, a mean shift, and its spread.
_ONE_FALLS = 0.5, -4.0, 2.5
_ALL_FALL = 0.35, -5.0, (3.5, 1.5)
_ANY_CHANGE = 0.15, 0.0, (15.0, 5.0)
_GREATEST_FALL, _GREATEST_UNNOTED_FALL = 3.5, 5.0
_MISPAIRED_SD = 6.0
_DECISIVE_LOG_ODDS = 1.0
_FLAG_SDS = 2.5


@dataclass(frozen=True, eq=False)
class Reading:
    """One visit's modes, NaN where not found. `doubts` are the chances that each is another."""

    shifts: Floats
    sds: Floats
    doubts: Floats
    temperature_c: float | None = None

    @classmethod
    def level(cls, count: int, temperature_c: float | None) -> Self:
        """No shift, and no doubt of it."""
        return cls(np.zeros(count), np.zeros(count), np.zeros(count), temperature_c)

    @property
    def known(self) -> Flags:
        return np.isfinite(self.shifts)


@dataclass(frozen=True, eq=False)
class Surprise:
    """For each mode, the shift that was expected, and whether it is what makes this a change."""

    expected: Floats
    sds: Floats
    flagged: Flags


@dataclass(frozen=True, eq=False)
class Expectation:
    """Arrays lead with the grid of scatters. `own_factor` is for modes that feel a season apart."""

    means: Floats
    covariances: Floats
    log_chances: Floats
    own_factor: float

    @classmethod
    def from_first(cls, reading: Reading, own_factor: float = 1.0) -> Self:
        count = len(reading.shifts)
        means = np.repeat([0, _SLOPE, _FROST], count)
        sds = [(0, 100), _SLOPE_SD, _FROST_SD]
        covariance = block_diag(*(_spread(count, *each) for each in sds))
        chances = np.outer([*_SHARED.values()], [*_OWN.values()]).ravel()
        tiled = np.tile(means, (len(chances), 1)), np.tile(covariance, (len(chances), 1, 1))
        return cls(*tiled, np.log(chances), own_factor).after(reading)

    def after(self, reading: Reading) -> Self:
        """Having seen this visit too, and taken it as sound."""
        known = reading.known
        design = _design(reading)[known]
        expected, covariance = self._predicted(reading)
        residuals, covariance = (reading.shifts - expected)[:, known], _part(covariance, known)
        gains = np.linalg.solve(covariance, design @ self.covariances).mT
        log_chances = self.log_chances + _log_density(residuals, covariance)
        return replace(
            self,
            means=self.means + np.matvec(gains, residuals),
            covariances=self.covariances - gains @ design @ self.covariances,
            log_chances=log_chances - logsumexp(log_chances),
        )

    def surprise(self, reading: Reading) -> Surprise:
        expected, covariance = self._predicted(reading)
        chances = softmax(self.log_chances)
        mean, sds = chances @ expected, np.sqrt(chances @ np.linalg.diagonal(covariance))
        residuals = reading.shifts - expected
        flagged = self._flags(reading, residuals, covariance)
        if reading.temperature_c is not None and reading.temperature_c < FROST_BELOW_C:
            # Frost leaves much room, but only upwards: cold cannot excuse a fall.
            expected, covariance = self._predicted(replace(reading, temperature_c=FROST_BELOW_C))
            flagged |= self._flags(reading, np.minimum(reading.shifts - expected, 0), covariance)
        # However wide the scatter, all modes do not fall by more than a season.
        falls = (reading.shifts - mean)[reading.known & (reading.doubts < 0.5)]
        most = _GREATEST_UNNOTED_FALL if reading.temperature_c is None else _GREATEST_FALL
        if len(falls) and np.median(falls) < min(-most, -_FLAG_SDS * sds.min()):
            flagged |= reading.shifts < mean
        return Surprise(mean, sds, flagged)

    def shared_range(self, temperature_c: float | None, is_noted: bool) -> tuple[float, float]:
        """Of the mean of all modes' shifts. `is_noted` if the reference has a temperature too."""
        reading = Reading.level(self.means.shape[1] // _TERMS, temperature_c)
        expected, covariance = self._predicted(reading)
        chances = softmax(self.log_chances)
        mean, sd = chances @ expected.mean(axis=1), np.sqrt(chances @ covariance.mean(axis=(1, 2)))
        reach = max(_GREATEST_FALL if is_noted else _GREATEST_UNNOTED_FALL, _FLAG_SDS * sd)
        low = mean - reach
        if _frost_c(reading):  # cold cannot excuse a fall
            low = max(low, self.shared_range(FROST_BELOW_C, is_noted)[0])
        return float(low), float(mean + reach)

    def _flags(self, reading: Reading, residuals: Floats, covariance: Floats) -> Flags:
        known = reading.known
        flagged = np.zeros(len(known), bool)
        residuals, covariance = residuals[:, known], _part(covariance, known)
        if not known.any() or self._log_odds(residuals, covariance, reading.doubts[known]) < 0:
            return flagged
        chances = softmax(self.log_chances)
        mean, covariance = chances @ residuals, np.tensordot(chances, covariance, 1)
        precision = np.linalg.inv(covariance)
        alone = np.abs(mean) / np.sqrt(covariance.diagonal())
        against_the_others = (precision @ mean) * np.sign(mean) / np.sqrt(precision.diagonal())
        scores = np.maximum(alone, against_the_others * (mean < 0))
        flagged[known] = scores >= min(_FLAG_SDS, 0.9 * scores.max())
        return flagged

    def _log_odds(self, residuals: Floats, covariance: Floats, doubts: Floats) -> float:
        """Of a change, beyond what is decisive. Up to two modes may be wrongly paired."""
        count = len(doubts)
        units = np.eye(count)
        sets = [[*each] for size in range(3) for each in combinations(range(count), size)]
        wrong = np.array([units[each].sum(axis=0) for each in sets])
        chance, mean, sd = _ONE_FALLS
        kinds: list[tuple[float, Floats, Floats]] = [(1.0, 0 * units[0], 0 * units)]
        kinds += [(chance / count, mean * unit, np.diag(sd**2 * unit)) for unit in units]
        kinds += [
            (chance, np.full(count, mean), _spread(count, *sds))
            for chance, mean, sds in (_ALL_FALL, _ANY_CHANGE)
        ]
        priors = self.log_chances[:, None] + wrong @ np.log(doubts)
        covariance = covariance[:, None] + _MISPAIRED_SD**2 * wrong[:, None] * units
        evidence = [
            np.log(chance)
            + logsumexp(priors + _log_density((residuals - mean)[:, None], covariance + spread))
            for chance, mean, spread in kinds
        ]
        return float(logsumexp(evidence[1:]) - evidence[0] - _DECISIVE_LOG_ODDS)

    def _predicted(self, reading: Reading) -> tuple[Floats, Floats]:
        design, count = _design(reading), len(reading.shifts)
        weather = _spread(count, *_UNNOTED_SEASON)
        if reading.temperature_c is not None:
            weather = _frost_c(reading) ** 2 * _spread(count, *_SCATTER_A_DEGREE_OF_FROST)
        own = np.diag((self.own_factor * _SCATTER[1]) ** 2 + np.nan_to_num(reading.sds) ** 2)
        scatters = [(a * _SCATTER[0]) ** 2 + b**2 * own for a, b in product(_SHARED, _OWN)]
        return self.means @ design.T, design @ self.covariances @ design.T + weather + scatters


def _frost_c(reading: Reading) -> float:
    """A temperature that was not noted is taken to be above frost."""
    return 0 if reading.temperature_c is None else max(FROST_BELOW_C - reading.temperature_c, 0)


def _design(reading: Reading) -> Floats:
    mild_c = _USUAL_C if reading.temperature_c is None else reading.temperature_c
    terms = [1, max(mild_c, FROST_BELOW_C) - _USUAL_C, _frost_c(reading)]
    return np.asarray(np.kron(terms, np.eye(len(reading.shifts))))


def _spread(count: int, shared_sd: float, own_sd: float) -> Floats:
    return shared_sd**2 + own_sd**2 * np.eye(count)


def _part(covariances: Floats, known: Flags) -> Floats:
    return covariances[:, known][:, :, known]


def _log_density(residuals: Floats, covariances: Floats) -> Floats:
    weighted = np.linalg.solve(covariances, residuals[..., None])[..., 0]
    return np.asarray(-(np.vecdot(residuals, weighted) + np.linalg.slogdet(covariances)[1]) / 2)
