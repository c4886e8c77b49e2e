"""Whether the fitted frame explains the records, and which sensor is to blame if it does not.

Each sensor is predicted from the others in its pass. If the model is right, what is left over is
unrelated to the prediction at every frequency.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from spanperch_core.arrays import Complexes, Flags, Floats
from spanperch_models.frame.fit import Fit
from spanperch_models.frame.likelihood import Response, Spectra
from spanperch_models.frame.thresholds import THRESHOLDS

_CELL_WIDTH = 0.08  # as a share of the frequency
# An error of the model is alike in many cells, so it misleads far more than as much noise would.
_COHERENCE, _CHANCE_SDS = 10.0, 2.5


@dataclass(frozen=True)
class SuspectSensor:
    """`gain` is what it reads over what it should. It may read like the point `acts_like`."""

    pass_name: str
    sensor: str
    row: int
    gain: complex = 1
    acts_like: int | None = None


@dataclass(frozen=True)
class ResidualChecks:
    """`misfit` is the share by which the response departs from the model, beyond chance.

    `unshaken` names the passes in which the tops do not follow the bases. An `implausible` fit
    needs more departures from the description than any component expects. `alike_tops` are pairs of
    piers whose tops' records would fit nearly as well if they changed places.
    """

    unshaken: tuple[str, ...]
    spoilt: tuple[SuspectSensor, ...]
    misplaced: tuple[SuspectSensor, ...]
    misfit: float
    misfit_sds: float
    dispersion: float
    implausible: bool
    alike_tops: tuple[tuple[int, int], ...]

    @property
    def fits(self) -> bool:
        return self.misfit_sds < THRESHOLDS.misfit_sds or self.misfit < THRESHOLDS.misfit


def check_residuals(fit: Fit) -> ResidualChecks:
    unshaken, spoilt, misplaced, cells = [], [], [], []
    piers = len(fit.modes.residues) // 2
    as_another = np.zeros((piers, piers))
    for spectra, response in zip(fit.spectra, fit.responses, strict=True):
        segment, view = spectra.segment, _Predictor(spectra, response)
        scores, amounts = view.compare(segment.is_base, ~segment.is_base)
        following = 1 + scores.sum().real / amounts.sum()
        if (
            following < THRESHOLDS.following_share
            or following * np.sqrt(2 * amounts.sum()) < THRESHOLDS.following_sds
        ):
            unshaken.append(segment.pass_name)
        tops = fit.modes.transfer(spectra.at_hz, response.parameters.damping_ratios)[:, :piers]
        tops *= response.parameters.top_filter(spectra.at_hz)[:, None]
        for index, (sensor, row) in enumerate(zip(segment.sensors, segment.rows, strict=True)):
            alone = np.arange(len(segment.rows)) == index
            scores, amounts = view.compare(alone, ~alone)
            cells.append((np.abs(scores) ** 2 / amounts, amounts))
            error = scores.sum() / amounts.sum()
            if abs(error) > max(
                THRESHOLDS.gain_error, THRESHOLDS.gain_sds / float(amounts.sum()) ** 0.5
            ):
                spoilt.append(SuspectSensor(segment.pass_name, sensor, int(row), 1 + error))
            elif row < piers:
                costs = view.costs_as(alone, tops * spectra.gains[:, alone])
                as_another[row] += costs - costs[row]
                if costs[row] - costs.min() > THRESHOLDS.misplaced:
                    better = int(costs.argmin())
                    misplaced.append(SuspectSensor(segment.pass_name, sensor, int(row), 1, better))
    squares, amounts = np.concatenate(cells, axis=1)
    weights = amounts / (amounts + 20)  # cells with little signal could show no misfit
    excess = max(float(weights @ (squares - 1)), 0.0)
    beyond_chance = max(excess - _CHANCE_SDS * float(np.linalg.norm(weights)), 0.0)
    # A bad sensor also spoils what it says of the others, though less.
    worst = max((min(abs(each.gain - 1), 2) for each in spoilt), default=0.0)
    swaps = {(i, j): as_another[i, j] + as_another[j, i] for i, j in combinations(range(piers), 2)}
    # A cost is 0 if both tops are unseen.
    alike = (pair for pair, cost in swaps.items() if cost and cost < THRESHOLDS.alike)
    return ResidualChecks(
        tuple(unshaken),
        tuple(each for each in spoilt if abs(each.gain - 1) > 0.6 * worst),
        tuple(misplaced),
        float(np.sqrt(excess / (weights @ amounts))),
        excess / float(np.linalg.norm(weights)),
        1 + (excess + _COHERENCE * beyond_chance) / float(weights.sum()),
        fit.chi_square > THRESHOLDS.prior_chi_square * len(fit.vector),
        tuple(sorted(alike, key=swaps.__getitem__)[:2]),
    )


class _Predictor:
    def __init__(self, spectra: Spectra, response: Response) -> None:
        self._bands = bands = spectra.band_of_bin
        self._h = response.h[bands]
        self._readings = spectra.bins * spectra.weights[bands] - response.ringing[bands]
        cells = np.floor(np.log(spectra.at_hz[bands]) / _CELL_WIDTH)
        self._cell_starts = np.unique(cells, return_index=True)[1]

    def compare(self, judged: Flags, witnesses: Flags) -> tuple[Complexes, Floats]:
        """In each cell, the residual's score against the prediction, and that score's variance."""
        ground, doubt = self._ground(witnesses)
        h = self._h[:, judged]
        power = (np.abs(h) ** 2).sum(axis=1)
        residual = np.vecdot(h, self._readings[:, judged]) - power * ground
        spread = 1 + power * doubt
        return (
            np.add.reduceat(ground.conj() * residual / spread, self._cell_starts),
            np.add.reduceat(np.abs(ground) ** 2 * power / spread, self._cell_starts) + 1e-12,
        )

    def costs_as(self, judged: Flags, candidates: Complexes) -> Floats:
        """Of one sensor's readings, if its h were each column of `candidates`."""
        ground, doubt = self._ground(~judged)
        h = candidates[self._bands]
        spread = 1 + np.abs(h) ** 2 * doubt[:, None]
        residuals = self._readings[:, judged] - h * ground[:, None]
        costs: Floats = (np.abs(residuals) ** 2 / spread + np.log(spread)).sum(axis=0)
        return costs

    def _ground(self, witnesses: Flags) -> tuple[Complexes, Floats]:
        """The ground's motion as these sensors tell it, and the variance of that estimate."""
        h = self._h[:, witnesses]
        doubt = 1 / (1 + (np.abs(h) ** 2).sum(axis=1))
        return np.vecdot(h, self._readings[:, witnesses]) * doubt, doubt
