"""The probability of every combination of pier states, given the likelihood near one point.

A soft footing or a taller pier acts much like a damaged base, and real damage falls between the
four states. So the prior's components compete by their evidence, each with and without one gross
misdescription. Under each, the unknowns are Gaussian, and they integrate out in closed form.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from spanperch_core.arrays import Floats, Integers
from spanperch_core.frame import Frame
from spanperch_models.frame.prior_mixture import (
    Misdescription,
    PriorMixture,
    misdescriptions_of,
    prior_mixture_of,
)
from spanperch_models.frame.unknowns import STATE_FLEXIBILITIES, Unknowns, softness

# Before the visit, an intact frame is this many times as likely as any other one combination.
_INTACT_ODDS = 4.0
_SOFT_FOOTING = 0.1
_MOST_COMBINATIONS = 1024
_NEGLIGIBLE = 25.0  # a hypothesis whose logarithm is so far under the best's


@dataclass(frozen=True, eq=False)
class Quadratic:
    """Near `vector`, the log likelihood is log_likelihood + score · δ - δᵀ information δ / 2."""

    vector: Floats
    log_likelihood: float
    score: Floats
    information: Floats


@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: Floats
    covariance: Floats

    @cached_property
    def precision(self) -> Floats:
        return np.linalg.inv(self.covariance)

    def cost(self, vector: Floats) -> float:
        return float((vector - self.mean) @ self.precision @ (vector - self.mean)) / 2


@dataclass(frozen=True, eq=False)
class PierPosterior:
    """`joint` has one axis for each pier, indexed by state. It is a logarithm.

    `likeliest_prior` is that of the likeliest component, misdescription and states, and
    `well_measured` is whether it has all the dimensions and sections nearly as described.
    """

    joint: Floats
    soft_footings: float
    roughly_measured: float
    misdescriptions: dict[Misdescription, float]
    likeliest_prior: Gaussian
    well_measured: bool
    log_evidence: float

    @property
    def piers_misdescribed(self) -> float:
        return sum(chance for each, chance in self.misdescriptions.items() if each.at_piers)

    @property
    def all_intact(self) -> float:
        return float(np.exp(self.joint.flat[0]))

    @property
    def damage_odds(self) -> float:
        """The logarithm of the odds of any damage, to one who thought it as likely as none."""
        evidence = self.evidence.ravel()
        return float(logsumexp(evidence[1:]) - np.log(len(evidence) - 1) - evidence[0])

    @property
    def by_pier(self) -> Floats:
        return by_pier(np.exp(self.joint))

    @property
    def evidence(self) -> Floats:
        """`joint` as it would be if all combinations were equally likely beforehand."""
        return self.joint - _log_prior(self.joint.size).reshape(self.joint.shape)


def by_pier(chances: Floats) -> Floats:
    """[pier, state], from probabilities with an axis of states for each pier."""
    return np.array(
        [np.moveaxis(chances, pier, 0).reshape(4, -1).sum(axis=1) for pier in range(chances.ndim)]
    )


def weigh_states(frame: Frame, near: Quadratic, dispersion: float = 1.0) -> PierPosterior:
    """A `dispersion` over 1 says that the records count for that many times less than they seem."""
    unknowns, mixture = Unknowns(frame), prior_mixture_of(frame)
    misdescriptions = misdescriptions_of(frame)
    piers = unknowns.piers
    log_weights, slopes, curvatures = _marginalised(mixture, near, dispersion)
    footings = np.outer(mixture.footings, unknowns.footing_shares)

    def as_described(chosen: Integers, combinations: Integers) -> tuple[Floats, Floats]:
        """The evidence, [component, combination], and each pier's softness there."""
        states = np.transpose(np.unravel_index(combinations, (4,) * piers))
        soft = softness(STATE_FLEXIBILITIES[states] + footings[chosen, None])
        bent = slopes[chosen, None, :piers] - soft @ curvatures[chosen, :piers, :piers] / 2
        return log_weights[chosen, None] + np.vecdot(soft, bent), soft

    kept = np.arange(4**piers)
    if len(kept) > _MOST_COMBINATIONS:  # the widest components tell which are out of the question
        loosely = as_described(np.flatnonzero(mixture.rough)[::3], kept)[0].max(axis=0)
        kept = np.union1d(0, np.argsort(loosely)[-_MOST_COMBINATIONS:])
    plain, softnesses = as_described(np.arange(len(log_weights)), kept)
    plain += _log_prior(len(kept))
    # A misdescription adds variance in one direction, and gains by the slope's square along it.
    directions = np.array([each.direction * each.sd for each in misdescriptions])
    bends = directions @ curvatures
    narrowing = 1 + np.vecdot(bends, directions)[:, :, None]
    prices = np.log([[each.chance] for each in misdescriptions]) - np.log(narrowing) / 2
    joint = np.full(4**piers, -np.inf)
    by_misdescription = np.full((len(plain), len(misdescriptions)), -np.inf)
    best = (-np.inf, 0, 0, 0)
    for k in np.argsort(-plain.max(axis=1)).tolist():
        along = (directions @ slopes[k])[:, None] - bends[k, :, :piers] @ softnesses[k].T
        # [misdescription, combination]
        weighed = plain[k] + prices[k] + along**2 / (2 * narrowing[k])
        if (peak := weighed.max()) > best[0] - _NEGLIGIBLE:
            best = max(best, (peak, k, *divmod(int(weighed.argmax()), len(kept))))
            peaks = weighed.max(axis=0)
            shares = np.exp(weighed - peaks)
            joint[kept] = np.logaddexp(joint[kept], peaks + np.log(shares.sum(axis=0)))
            by_misdescription[k] = peak + np.log(shares @ np.exp(peaks - peak) + 1e-300)
    total, (_, component, misdescription, combination) = float(logsumexp(joint)), best
    chances = np.exp(by_misdescription - total)
    mean = mixture.means[component] + unknowns.vector(softness=softnesses[component, combination])
    direction = directions[misdescription]
    covariance = np.diag(mixture.variances[component]) + np.outer(direction, direction)
    return PierPosterior(
        (joint - total).reshape((4,) * piers),
        float(chances[mixture.footings > _SOFT_FOOTING].sum()),
        float(chances[mixture.rough].sum()),
        dict(zip(misdescriptions[1:], chances.sum(axis=0)[1:].tolist(), strict=True)),
        Gaussian(mean, covariance),
        not (misdescription or mixture.rough[component]),
        total + near.log_likelihood / dispersion,
    )


def _marginalised(
    mixture: PriorMixture, near: Quadratic, dispersion: float
) -> tuple[Floats, Floats, Floats]:
    """Log weight, slope and curvature at each component's mean, its variance integrated out."""
    information, score = near.information / dispersion, near.score / dispersion
    widening = np.eye(len(score)) + information * mixture.variances[:, None]
    solved = np.linalg.solve(widening, np.column_stack([information, score]))
    curvatures, pulls, offsets = solved[:, :, :-1], solved[:, :, -1], mixture.means - near.vector
    slopes = pulls - np.matvec(curvatures, offsets)
    gains = (mixture.variances * pulls) @ score + np.vecdot(offsets, pulls + slopes)
    log_weights = np.log(mixture.weights) + (gains - np.linalg.slogdet(widening)[1]) / 2
    return log_weights, slopes, curvatures


def _log_prior(combinations: int) -> Floats:
    prior = np.zeros(combinations)
    prior[0] = np.log(_INTACT_ODDS)
    return prior
