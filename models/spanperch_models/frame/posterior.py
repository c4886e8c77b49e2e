"""The probability of every combination of pier states, given the fit.

A soft footing lets a pier rock just as a damaged base does, and real damage falls between the four
states. So several accounts of the bridge compete by their evidence. Under each, the unknowns are
Gaussian about the combination's own values, and they integrate out in closed form.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import logsumexp

from spanperch_core.arrays import Floats
from spanperch_core.bridge import Frame
from spanperch_models.frame import unknowns
from spanperch_models.frame.fit import Fit

MAX_PIERS = 7
# Before the visit, an intact frame is this many times as likely as any other one combination.
_INTACT_ODDS = 4.0
# The flexibility of the footings, as the multiple of a lowest tenth's own that it acts like.
_FOOTINGS = np.geomspace(0.04, 6.0, 20)
_FOOTING_SCATTER = 0.2
_ODD_HEIGHT_SD = 0.08
_AS_DRAWN = {
    "log_modulus": 0.05,
    "log_damping": 0.4,
    "damping_slope": 0.05,
    "damping_curve": 0.02,
    "roll_off": 0.6,
    "shear": 0.02,
    "log_deck_modulus": 0.003,
    "log_deck_mass": 0.003,
    "sway_pct": 0.005,
    "rocking": 0.002,
}
_AS_BUILT = {
    "log_modulus": 0.15,
    "log_damping": 0.6,
    "damping_slope": 0.25,
    "damping_curve": 0.1,
    "roll_off": 0.6,
    "shear": 0.9,
    "log_deck_modulus": 0.06,
    "log_deck_mass": 0.06,
    "sway_pct": 0.6,
    "rocking": 0.02,
}
_OTHER_CONCRETE = _AS_BUILT | {name: _AS_DRAWN[name] for name in ("shear", "sway_pct")}


@dataclass(frozen=True, eq=False)
class Posterior:
    """`joint` has one axis for each pier, indexed by state. It is a logarithm."""

    joint: Floats
    soft_footings: float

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


@dataclass(frozen=True)
class _Account:
    """`between_states` is the standard deviation of softness about a state's own.

    The `odd_pier` is well off its drawn height.
    """

    weight: float
    sds: dict[str, float]
    between_states: float
    height_sd: float
    shear: float = 0.0
    footing: float = 0.0
    odd_pier: int | None = None


def by_pier(chances: Floats) -> Floats:
    """[pier, state], from probabilities with an axis of states for each pier."""
    return np.array(
        [np.moveaxis(chances, pier, 0).reshape(4, -1).sum(axis=1) for pier in range(chances.ndim)]
    )


def weigh_states(frame: Frame, fit: Fit, dispersion: float = 1.0) -> Posterior:
    """A `dispersion` over 1 says that the records count for that many times less than they seem."""
    piers = len(frame.pier_heights_m)
    states = np.array(list(product(range(4), repeat=piers)))
    information, score = fit.information / dispersion, fit.score / dispersion
    accounts, evidences = list(_accounts(piers)), []
    for account in accounts:
        footings = account.footing * unknowns.footing_shares(frame)
        scatter = np.hypot(account.between_states, _FOOTING_SCATTER * unknowns.softness(footings))
        heights = np.where(np.arange(piers) == account.odd_pier, _ODD_HEIGHT_SD, account.height_sd)
        variances = unknowns.vector_of(scatter, heights, **account.sds) ** 2
        rocking = float(unknowns.softness(np.array(account.footing)))
        means = unknowns.vector_of(np.zeros(piers), shear=account.shear, rocking=rocking)
        offsets = np.tile(means, (len(states), 1))
        offsets[:, :piers] = unknowns.softness(unknowns.STATE_FLEXIBILITIES[states] + footings)
        offsets -= fit.vector
        widening = np.eye(len(score)) + information * variances
        pull = np.linalg.solve(widening, score)
        curvature = np.linalg.solve(widening, information)
        evidence = offsets @ pull - ((offsets @ curvature) * offsets).sum(axis=1) / 2
        constant = (score @ (variances * pull) - np.linalg.slogdet(widening)[1]) / 2
        evidences.append(evidence + constant + np.log(account.weight))
    weighed = np.array(evidences) + _log_prior(len(states))
    weighed -= logsumexp(weighed)
    soft = np.exp(weighed[[account.footing > 0.1 for account in accounts]]).sum()
    return Posterior(logsumexp(weighed, axis=0).reshape((4,) * piers), float(soft))


def _accounts(piers: int) -> Iterator[_Account]:
    for sds, height_sd, shear, weight, on_soft_ground in (
        (_AS_DRAWN, 0.001, 0.0, 0.55, 0.05),
        (_OTHER_CONCRETE, 0.01, 0.0, 0.1, 0.1),
        (_AS_BUILT, 0.015, 1.2, 0.35, 0.7),
    ):
        plain = _Account(weight * (1 - on_soft_ground), sds, 0.01, height_sd, shear)
        for between_states, share in ((0.01, 0.75), (0.06, 0.1), (0.2, 0.05)):
            yield replace(plain, weight=plain.weight * share, between_states=between_states)
        for pier in range(piers):
            yield replace(plain, weight=plain.weight * 0.1 / piers, odd_pier=pier)
        for footing in _FOOTINGS:
            yield replace(plain, weight=weight * on_soft_ground / len(_FOOTINGS), footing=footing)


def _log_prior(combinations: int) -> Floats:
    prior = np.zeros(combinations)
    prior[0] = np.log(_INTACT_ODDS)
    return prior
