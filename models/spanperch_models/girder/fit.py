"""Fit many hypotheses at once to one or two surveys, and weigh each by its evidence.

The fit is Gauss-Newton on the posterior; the evidence is Laplace's approximation at its peak.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.crack import decay_length
from spanperch_models.girder import beam, priors
from spanperch_models.girder.hypothesis import (
    A_CRACK,
    COMPLIANCE,
    FIRST_CRACK,
    FREQUENCY_SCALE,
    LENGTH,
    LOCATION,
    PROPERTIES,
    SHORTEST_ZONE,
    VISIT_CRACKS,
    BeamKind,
    Hypothesis,
    are_all_new,
    visit_map,
)
from spanperch_models.girder.likelihood import Likelihood

_MOST_STEPS = 14
_DRAW_STEPS = 6
_SETTLED = 0.1  # the gain in cost that is not worth another step
_SETTLED_SHARE = 0.01  # the same where nothing fits, as a share of the excess
_HOPELESS = 30.0  # cost above the best
_visit_map = cache(visit_map)


class Problem:
    """`likelihoods` are this visit's and then, if there is one, the baseline's."""

    def __init__(self, likelihoods: Sequence[Likelihood], reference: Hypothesis) -> None:
        self.likelihoods = likelihoods
        self.girder = likelihoods[0].survey.girder
        self.decay = decay_length(self.girder.depth_m / self.girder.span_m)
        self._target = np.concatenate([each.target for each in likelihoods])
        # Unevenness is small, so it is linear, and is integrated out. Both visits share it.
        waves = beam.wave_softness(len(priors.UNEVENNESS_SD)) * priors.UNEVENNESS_SD[:, None]
        effects = self._softening(reference, waves, in_baseline=True)
        _, sizes, self._uneven_directions = np.linalg.svd(effects, full_matrices=False)
        self._uneven_shares = 1 - (1 + sizes**2) ** -0.5
        self._uneven_spread = np.log1p(sizes**2).sum() / 2

    @property
    def freedoms(self) -> int:
        return sum(each.freedoms for each in self.likelihoods)

    def fit(self, starts: Iterable[Hypothesis], best_cost: float = np.inf) -> list[Hypothesis]:
        """Starts that cannot come near `best_cost`, or the best among them, are left early."""
        batches = defaultdict(list)
        for start in starts:
            batches[start.kind, len(start.cells), any(start.is_zone)].append(start)
        return [fitted for batch in batches.values() for fitted in self._fit(batch, best_cost)]

    def frequency_scores(self, fitted: Hypothesis) -> list[Floats]:
        """Each visit's frequency misfits, in standard deviations."""
        residuals = self._linearised(fitted.kind, fitted.values[None])[0][0]
        residuals = self._whitened(fitted.kind, residuals)  # once more, for what unevenness leaves
        firsts = np.cumsum([0, *(len(each.target) for each in self.likelihoods)])
        pairs = zip(firsts, self.likelihoods, strict=False)
        return [residuals[first : first + len(each.survey.orders)] for first, each in pairs]

    def added_crack(
        self, fitted: Hypothesis, locations: Floats, old: bool
    ) -> tuple[Floats, Floats]:
        """The compliance of one more small crack at each location, and its standard deviation."""
        residuals, jacobian = (a[0] for a in self._linearised(fitted.kind, fitted.values[None]))
        jacobian = jacobian * fitted.prior(self.girder)[1][:, None]
        softness = beam.crack_softness(locations, self.decay)
        effects = self._whitened(fitted.kind, self._softening(fitted, softness, old)).T
        overlap = jacobian @ effects
        mimicked = np.linalg.solve(jacobian @ jacobian.T + np.eye(len(jacobian)), overlap)
        information = np.maximum((effects**2).sum(axis=0) - (overlap * mimicked).sum(axis=0), 1e-9)
        return residuals @ effects / information, information**-0.5

    def draws(self, fitted: Hypothesis, count: int, rng: np.random.Generator) -> Floats:
        """[draw, number] from its posterior: each is a fit to jittered data and priors."""
        means, sds = fitted.prior(self.girder)
        means = rng.normal(means, sds, (count, len(means)))
        jitter = rng.normal(size=(count, len(self._target)))
        values = np.tile(fitted.values, (count, 1))
        for _ in range(_DRAW_STEPS):
            residuals, jacobian = self._linearised(fitted.kind, values)
            jacobian *= sds[:, None]
            downhill = np.matvec(jacobian, residuals + jitter) - (values - means) / sds
            hessians = jacobian @ jacobian.mT + np.eye(len(sds))
            values = _stepped(values, np.linalg.solve(hessians, downhill[..., None])[..., 0] * sds)
        return values

    def _whitened(self, kind: BeamKind, data: Floats) -> Floats:
        """[..., datum], less what an uneven beam could explain."""
        if kind is not BeamKind.AS_BUILT:
            return data
        directions = self._uneven_directions
        left: Floats = data - (data @ directions.T * self._uneven_shares) @ directions
        return left

    def _softening(self, hypothesis: Hypothesis, softness: Floats, in_baseline: bool) -> Floats:
        """[pattern, datum]"""
        changes = []
        for visit, likelihood in enumerate(self.likelihoods):
            modes = _visit_modes(hypothesis.kind, hypothesis.values[None], visit, self.decay)[0]
            change = modes.softening_changes(softness[None]).reshape(len(softness), -1)
            change = change @ likelihood.matrix.T
            changes.append(change if in_baseline or not visit else 0 * change)
        return np.hstack(changes)

    def _linearised(self, kind: BeamKind, values: Floats) -> tuple[Floats, Floats]:
        """Residuals, [hypothesis, datum], and the model's slopes, [hypothesis, number, datum]."""
        count, numbers = values.shape
        predictions, slopes = [], []
        for visit, likelihood in enumerate(self.likelihoods):
            matrix = likelihood.matrix
            own = values[:, :FIRST_CRACK] if visit and are_all_new(values) else values
            cracks = (own.shape[1] - FIRST_CRACK) // A_CRACK
            modes, visit_features, softness = _visit_modes(kind, own, visit, self.decay)
            changes = np.zeros((count, VISIT_CRACKS + 3 * cracks, *visit_features.shape[1:]))
            changes[:, FREQUENCY_SCALE, 0] = 1
            if kind is not BeamKind.AS_DRAWN:
                changes[:, PROPERTIES] = modes.property_changes()
            if cracks:
                changes[:, VISIT_CRACKS:][:, : softness.shape[1]] = modes.softening_changes(
                    softness
                )
            predictions.append(visit_features.reshape(count, -1) @ matrix.T)
            seen = changes.reshape(-1, matrix.shape[1]) @ matrix.T
            to_numbers = np.eye(numbers, own.shape[1]) @ _visit_map(cracks, visit > 0).T
            slopes.append(to_numbers @ seen.reshape(count, -1, len(matrix)))
        residuals, jacobian = self._target - np.hstack(predictions), np.concatenate(slopes, axis=2)
        return self._whitened(kind, residuals), self._whitened(kind, jacobian)

    def _fit(self, starts: list[Hypothesis], best_cost: float) -> list[Hypothesis]:
        kind = starts[0].kind
        means, sds = np.array([start.prior(self.girder) for start in starts]).swapaxes(0, 1)
        values = np.array([start.values for start in starts])
        count, size = values.shape
        costs, gains, reach = np.full(count, np.inf), np.zeros(count), np.ones(count)
        steps, hessians = np.zeros((count, size)), np.tile(np.eye(size), (count, 1, 1))
        active = np.arange(count)
        for done in range(_MOST_STEPS):
            trial = _stepped(values[active], steps[active] * reach[active, None])
            residuals, jacobian = self._linearised(kind, trial)
            scores = (trial - means[active]) / sds[active]
            trial_costs = (residuals**2).sum(axis=1) + (scores**2).sum(axis=1)
            better = trial_costs < costs[active]
            moved = active[better]
            longer, shorter = np.minimum(2 * reach[active], 1), reach[active] / 3
            reach[active] = np.where(better, longer, shorter)
            jacobian = jacobian[better] * sds[moved, :, None]
            downhill = np.matvec(jacobian, residuals[better]) - scores[better]
            hessians[moved] = jacobian @ jacobian.mT + np.eye(size)
            newton = np.linalg.solve(hessians[moved], downhill[..., None])[..., 0]
            values[moved], costs[moved] = trial[better], trial_costs[better]
            steps[moved], gains[moved] = newton * sds[moved], np.vecdot(newton, downhill)
            best_cost = min(best_cost, costs.min())
            hopeful = costs - gains * (2 if done < 2 else 1.2) < best_cost + _HOPELESS
            settled = max(_SETTLED, _SETTLED_SHARE * (best_cost - 2 * self.freedoms))
            active = active[(hopeful & (gains * reach > settled))[active]]
            if not len(active):
                break
        spread = sum(each.log_spread for each in self.likelihoods)
        spread += self._uneven_spread if kind is BeamKind.AS_BUILT else 0
        evidences = -(costs + np.linalg.slogdet(hessians)[1]) / 2 - spread
        sds = sds * np.sqrt(np.diagonal(np.linalg.inv(hessians), 0, 1, 2))
        return [
            replace(start, values=v, cost=cost, log_evidence=evidence + start.log_odds, sds=sd)
            for start, v, cost, evidence, sd in zip(
                starts, values, costs, evidences, sds, strict=True
            )
        ]


def visit_features(hypothesis: Hypothesis, visit: int, decay: float) -> Floats:
    """The hypothesis's modes on this visit (0) or the baseline (1)."""
    features: Floats = _visit_modes(hypothesis.kind, hypothesis.values[None], visit, decay)[1][0]
    return features


def visit_beams(kind: BeamKind, values: Floats, visit: int) -> tuple[Floats, ...]:
    """Log frequency scales, properties, and cracks' locations, compliances and lengths; each
    [beam, ...]."""
    cracks = (values.shape[1] - FIRST_CRACK) // A_CRACK
    numbers = values @ _visit_map(cracks, visit > 0).T
    properties = np.exp(numbers[:, PROPERTIES]) * (kind is not BeamKind.AS_DRAWN)
    if kind is BeamKind.WITHOUT_SHEAR:
        properties[:, [beam.SHEAR, beam.ROTARY]] = 0
    locations, *logs = np.split(numbers[:, VISIT_CRACKS:], 3, axis=1)
    return numbers[:, [FREQUENCY_SCALE]], properties, locations, *np.exp(logs)


def _visit_modes(
    kind: BeamKind, values: Floats, visit: int, decay: float
) -> tuple[beam.BeamModes, Floats, Floats]:
    """The modes, their features, and the softness's slopes by each crack's location, log
    compliance and, if there is any zone, log length."""
    log_scales, properties, locations, compliances, lengths = visit_beams(kind, values, visit)
    compliances = compliances[..., None]
    shapes = [beam.crack_softness(locations, decay), beam.crack_softness_slope(locations, decay)]
    if (is_zone := lengths[..., None] > SHORTEST_ZONE / 2).any():
        pairs = zip(
            beam.zone_softness(locations, lengths, decay), (*shapes, np.zeros(1)), strict=True
        )
        shapes = [np.where(is_zone, zone, crack) for zone, crack in pairs]
    softness, sliding, *stretching = (compliances * each for each in shapes)
    modes = beam.beam_modes(properties, softness.sum(axis=1))
    features = modes.features
    features[:, 0] += log_scales
    return modes, features, np.concatenate([sliding, softness, *stretching], axis=1)


def _stepped(values: Floats, steps: Floats) -> Floats:
    """Take a step, shortened to where the linear model can hold."""
    limits = np.full(values.shape[1], 1.0)
    limits[LOCATION], limits[COMPLIANCE], limits[LENGTH] = 0.05, np.inf, 0.5
    steps = steps / np.maximum(np.abs(steps / limits).max(axis=1, keepdims=True), 1)
    # The modes are nearly linear in a crack's compliance, not in its log.
    steps[:, COMPLIANCE] = np.log1p(np.clip(steps[:, COMPLIANCE], -0.8, 6))
    moved: Floats = values + steps
    moved[:, LOCATION] = np.clip(moved[:, LOCATION], 0.002, 0.998)
    moved[:, COMPLIANCE] = np.clip(moved[:, COMPLIANCE], -6, 5.0)
    is_zone = values[:, LENGTH] > np.log(SHORTEST_ZONE / 2)
    lengths = np.clip(moved[:, LENGTH], np.log(SHORTEST_ZONE), 0)
    moved[:, LENGTH] = np.where(is_zone, lengths, values[:, LENGTH])
    return moved
