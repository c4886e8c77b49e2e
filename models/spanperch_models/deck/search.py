"""Fit a deck to its visits, adding each cause of misfit in turn that the evidence favours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_models.deck.causes import Places
from spanperch_models.deck.likelihood import Linearisation, State
from spanperch_models.deck.model import DeckModel
from spanperch_models.deck.rivals import Loss, Rivals
from spanperch_models.deck.survey import Survey
from spanperch_models.deck.thresholds import THRESHOLDS

_LOOSENESS = (6.0, 2.5)  # the first steps only bring the model near
_MOST_STEPS = 11
_MOST_ALLOWANCES = 14
_LONGEST_STEP = 0.9  # of one unknown
_SETTLED = 12.0  # a step's chi-square
_WORTH_FITTING = 0.0  # log odds


@dataclass(frozen=True, eq=False)
class SearchResult:
    """`rivals` allows for faults of the data, and still holds the effect of `losses`."""

    rivals: Rivals
    losses: tuple[Loss, ...]
    values: Floats

    def rivals_of(self, loss: Loss | None) -> Rivals:
        return self.rivals.given([each for each in self.losses if each is not loss])


def search(
    model: DeckModel,
    surveys: Sequence[Survey],
    progress: Callable[[float], None] = lambda share: None,
) -> SearchResult:
    """`surveys` are this visit's and the baseline's."""
    places = Places(model.ritz, len(surveys) > 1)
    state = State(np.zeros(2 * len(model.unknowns)), np.zeros(places.patches.shape[1]))
    losses: list[Loss] = []
    is_settled = True
    for step in range(_MOST_STEPS):
        progress(step / _MOST_STEPS)
        is_rough = step < len(_LOOSENESS)
        fit = Linearisation(model, surveys, state, _LOOSENESS[step] if is_rough else 1.0)
        rivals, count = Rivals.of(fit, places), len(losses)
        if step:
            rivals, losses = _revised(rivals, losses, may_add=is_settled or not losses)
        values = rivals.given(losses, free=False).values()
        values = state.values + (values - state.values) / max(
            np.abs(values - state.values).max() / _LONGEST_STEP, 1
        )
        sizes = sum(
            (e.size * places.patches[[e.place]].toarray()[0] for e in losses), 0 * state.sizes
        )
        moved = sizes - state.sizes
        could_add = is_settled or not count
        is_settled = moved @ rivals.gram[fit.sizes, fit.sizes] @ moved < _SETTLED
        is_still = np.abs(values - state.values).max() < _LONGEST_STEP / 3
        state = State(values, sizes)
        if not is_rough and is_settled and is_still and len(losses) == count:
            if could_add or rivals.given(losses).loss_log_odds < _WORTH_FITTING:
                break
    return SearchResult(rivals, tuple(losses), state.values)


def _revised(rivals: Rivals, losses: list[Loss], may_add: bool) -> tuple[Rivals, list[Loss]]:
    """Faults of the data first, then each loss chosen again, and then perhaps one more."""
    further = rivals.given(losses)
    while len(rivals.allowed) < _MOST_ALLOWANCES and (
        further.allowance_log_odds.max() > max(further.loss_log_odds, 0)
    ):
        allowance = further.others[int(further.allowance_log_odds.argmax())]
        rivals, further = rivals.allowing(allowance), further.allowing(allowance)
    for loss in list(losses):
        losses = [each for each in losses if each is not loss]
        if _favours_a_loss(alone := rivals.given(losses)):
            losses.append(alone.likeliest_loss)
    has_room = len(losses) < THRESHOLDS.most_losses
    if may_add and has_room and _favours_a_loss(further := rivals.given(losses)):
        losses = [*losses, further.likeliest_loss]
    return rivals, losses


def _favours_a_loss(rivals: Rivals) -> bool:
    return rivals.loss_log_odds > max(rivals.allowance_log_odds.max(), _WORTH_FITTING)
