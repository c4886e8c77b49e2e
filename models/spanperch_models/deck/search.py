"""Fit a deck to its visits, adding each cause of misfit in turn that the evidence favours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_models.deck.causes import DAMAGE, Places
from spanperch_models.deck.likelihood import Linearisation, State
from spanperch_models.deck.model import DeckModel
from spanperch_models.deck.rivals import Loss, Rivals, compliance
from spanperch_models.deck.survey import Survey
from spanperch_models.deck.thresholds import THRESHOLDS

_LOOSENESS = (6.0, 2.5)  # the first steps only bring the model near
_MOST_STEPS = 9
_ROUNDS_OF_ALLOWANCES = 7
_LONGEST_STEP = 0.9  # of one unknown
_SETTLED = 6.0  # a step's chi-square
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
    steps: int = _MOST_STEPS,
    only_damage: bool = False,
    start: Floats | None = None,
) -> SearchResult:
    """`surveys` are this visit's and the baseline's. `start` has values that are near already."""
    places = Places(model.ritz, len(surveys) > 1)
    places.log_odds[only_damage & ~np.isin(places.column("sort"), DAMAGE)] = -np.inf
    state = State(np.zeros(2 * len(model.unknowns)), np.zeros(places.patches.shape[1]))
    rough = _LOOSENESS if start is None else ()
    state = state if start is None else replace(state, values=start)
    losses: list[Loss] = []
    has_grown = False  # a loss that was just added must be in the model before another is sought
    for step in range(steps):
        progress(step / steps)
        is_rough = step < len(rough)
        fit = Linearisation(model, surveys, state, rough[step] if is_rough else 1.0)
        rivals, count = Rivals.of(fit, places), len(losses)
        if step or not rough:
            rivals, losses = _revised(rivals, losses, may_add=not has_grown)
        values = rivals.given(losses, free=False).values()
        values = state.values + (values - state.values) / max(
            float(np.abs(values - state.values).max()) / _LONGEST_STEP, 1
        )
        sizes, effects = np.zeros((2, len(state.sizes)))
        for loss in losses:
            shares = places.patches[[loss.place]].toarray()[0]
            sizes += compliance(loss.size * shares, fit.redundancy(shares))
            effects += loss.size * shares
        old = fit.effects[-1] * (len(surveys) > 1)
        moved = effects - np.append(fit.effects[0] - old, old)
        has_grown = len(losses) > count
        is_settled = moved @ rivals.gram.block(fit.sizes) @ moved < _SETTLED
        is_still = np.abs(values - state.values).max() < _LONGEST_STEP / 2
        state = State(values, sizes)
        is_done = not is_rough and is_settled and is_still and len(losses) == count
        if is_done and not _favours_a_loss(rivals.given(losses)):
            break
    return SearchResult(rivals, tuple(losses), state.values)


def _revised(rivals: Rivals, losses: list[Loss], may_add: bool) -> tuple[Rivals, list[Loss]]:
    """Faults of the data first, then each loss chosen again, and then perhaps one more."""
    further = rivals.given(losses)
    for _ in range(_ROUNDS_OF_ALLOWANCES):
        log_odds = further.allowance_log_odds
        if log_odds.max() <= (bar := max(further.loss_log_odds, 0)):
            break
        # Those of the best one's sort hardly compete, so they are taken together.
        sort, bar = further.others[int(log_odds.argmax())].sort, max(bar, float(log_odds.max()) / 4)
        pairs = zip(further.others, log_odds, strict=True)
        chosen = [a for a, odds in pairs if a.sort == sort and odds > bar]
        rivals = rivals.allowing(chosen)
        further = rivals.given(losses)
    # One of two losses fits badly alone, and must not lose to a fault that the other would beat.
    wants_another = _favours_a_loss(further)
    for loss in list(losses):
        losses = [each for each in losses if each is not loss]
        alone = rivals.given(losses)
        if alone.loss_log_odds > _WORTH_FITTING and (wants_another or _favours_a_loss(alone)):
            losses.append(alone.likeliest_loss)
    has_room = len(losses) < THRESHOLDS.most_losses
    if may_add and has_room and _favours_a_loss(further := rivals.given(losses)):
        losses = [*losses, further.likeliest_loss]
    return rivals, losses


def _favours_a_loss(rivals: Rivals) -> bool:
    return rivals.loss_log_odds > max(float(rivals.allowance_log_odds.max()), _WORTH_FITTING)
