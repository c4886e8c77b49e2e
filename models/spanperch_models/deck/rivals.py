"""The evidence for each further cause of what a fit leaves unexplained."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import block_diag
from scipy.special import logsumexp

from spanperch_core.arrays import Floats
from spanperch_models.deck.causes import Allowance, Places, allowances
from spanperch_models.deck.gram import Gram
from spanperch_models.deck.likelihood import Linearisation

# A size's prior is a sum of normal curves, each twice the one before.
_STEP_CHANCES = np.array([0.2, 0.27, 0.27, 0.18, 0.06, 0.02])
_SEVERE, _RARITY = 2.6, 3.0  # a compliance, and the log odds against much more
_NEARLY_GONE = 0.1
_STEPS, _SPREAD = 2.0 ** np.arange(6), 0.4


@dataclass(frozen=True)
class Loss:
    """`size` is its effect, which is less than its compliance where load can go around it."""

    place: int
    size: float


@dataclass(frozen=True, eq=False)
class Rivals:
    """`gram` is the fit's, less what the priors and the `allowed` and given causes can explain."""

    fit: Linearisation
    places: Places
    gram: Gram
    allowed: tuple[Allowance, ...]
    others: tuple[Allowance, ...]

    @classmethod
    def of(cls, fit: Linearisation, places: Places) -> Self:
        columns = np.arange(fit.values.start, fit.values.stop)
        gram = Gram.of(fit.gram).allowing(columns, np.diag(prior_sds(fit)))
        return cls(fit, places, gram, (), tuple(allowances(fit)))

    def allowing(self, chosen: Sequence[Allowance]) -> Self:
        if not chosen:
            return self
        columns = np.concatenate([each.columns for each in chosen])
        gram = self.gram.allowing(columns, block_diag(*(each.spread for each in chosen)))
        others = tuple(each for each in self.others if each not in chosen)
        return type(self)(self.fit, self.places, gram, (*self.allowed, *chosen), others)

    def given(self, losses: Sequence[Loss], free: bool = True) -> Self:
        """With these losses taken from the data. If `free`, their sizes may still adjust."""
        if not losses:
            return self
        sizes = self.places.patches[[each.place for each in losses]].toarray().T
        patches = np.flatnonzero(sizes.any(axis=1))
        sizes, columns = sizes[patches] * [x.size for x in losses], self.fit.sizes.start + patches
        gram = self.gram.less(columns, sizes.sum(axis=1))
        gram = gram.allowing(columns, sizes) if free else gram
        return type(self)(self.fit, self.places, gram, self.allowed, self.others)

    @property
    def chi_square(self) -> float:
        return self.gram.chi_square

    @cached_property
    def information(self) -> Floats:
        """At each place, one over the variance of a loss's size."""
        return np.maximum(self.places.quadratic(self.gram.block(self.fit.sizes)), 1e-12)

    @cached_property
    def posterior(self) -> tuple[Floats, Floats, Floats]:
        """Each [place, step of size]: the log odds against no loss, the size, and its variance."""
        pull = (self.places.patches @ self.gram.pulls[self.fit.sizes])[:, None]
        usual = self.places.least[:, None] * _STEPS
        prior = (_SPREAD * usual) ** -2
        variances = 1 / (self.information[:, None] + prior)
        sizes = variances * (pull + prior * usual)
        log_odds = (sizes**2 / variances - prior * usual**2 + np.log(variances * prior)) / 2
        log_odds += self.places.log_odds[:, None] + np.log(_STEP_CHANCES)
        # Few zones have lost more than three quarters, so a greater effect means a longer one.
        most = _SEVERE / (1 + self.fit.model.usual_redundancy * _SEVERE)
        is_zone = (self.places.column("sort") == "zone")[:, None]
        log_odds -= is_zone * _RARITY * np.clip(4 * (sizes / most - 1), 0, 1)
        return np.where(sizes > usual / 4, log_odds, -1e30), sizes, variances

    @cached_property
    def loss_log_odds(self) -> float:
        """Of a loss anywhere."""
        return float(logsumexp(self.posterior[0]))

    @cached_property
    def likeliest_loss(self) -> Loss:
        log_odds, sizes, _ = self.posterior
        place = int(np.exp(log_odds - log_odds.max()).sum(axis=1).argmax())
        size = sizes[place, log_odds[place].argmax()]
        return Loss(place, float(np.clip(size, 0, self.places.greatest[place])))

    @cached_property
    def allowance_log_odds(self) -> Floats:
        log_odds = np.array([each.log_odds for each in self.others])
        alike = defaultdict(list)  # by size, to be weighed together
        for index, each in enumerate(self.others):
            columns, spread = each.columns[: each.witnesses], each.spread[: each.witnesses]
            alike[spread.shape].append((index, columns, spread))
        for group in alike.values():
            indices, columns, spread = map(np.array, zip(*group, strict=True))
            blocks = spread.mT @ self.gram.block(columns) @ spread + np.eye(spread.shape[-1])
            pulls = np.vecmat(self.gram.pulls[columns], spread)
            gains = np.vecdot(pulls, np.linalg.solve(blocks, pulls[..., None])[..., 0])
            log_odds[indices] += (gains - np.linalg.slogdet(blocks)[1]) / 2
        return log_odds

    def values(self) -> Floats:
        """The unknowns' posterior means."""
        fit, variances = self.fit, prior_sds(self.fit) ** 2
        for each in (allowance for allowance in self.allowed if allowance.sort == "works"):
            variances[each.columns - fit.values.start] += each.spread.diagonal() ** 2
        return np.asarray(variances * self.gram.pulls[fit.values])


def compliance(effects: Floats, redundancy: float) -> Floats:
    return np.asarray(effects / np.maximum(1 - redundancy * effects, _NEARLY_GONE))


def prior_sds(fit: Linearisation) -> Floats:
    unknowns, seasons = fit.model.unknowns, len(fit.surveys) > 1
    return np.array([*(u.sd for u in unknowns), *(u.season_sd * seasons for u in unknowns)])
