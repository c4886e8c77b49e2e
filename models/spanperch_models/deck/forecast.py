"""The detection limit that a plan should reach, from the drawings alone."""

import numpy as np

from spanperch_core.deck import Deck
from spanperch_core.deck_evidence import OverDeck
from spanperch_core.plan import Plan
from spanperch_models.deck.causes import Places
from spanperch_models.deck.likelihood import Linearisation, State
from spanperch_models.deck.model import DeckModel
from spanperch_models.deck.posterior import detection_limit
from spanperch_models.deck.rivals import Rivals
from spanperch_models.deck.survey import Observation, Survey, thinned

# What simulated visits usually give: each shape's error as a share of its size, lowest first.
_SHAPE_ERRORS = np.array([0.07, 0.07, 0.04, 0.03, 0.05, 0.06, 0.08, 0.1, 0.12, 0.15])
_EIGENVALUE_SD = 0.0015


def forecast_limit(deck: Deck, plan: Plan, with_baseline: bool) -> OverDeck:
    """With a baseline that followed the same plan, it is the limit for new damage."""
    model = DeckModel(deck)
    places = np.array(sorted((at.along_m, at.across_m) for at in plan.locations), float)
    places = places[thinned(places)]
    state = State(np.zeros(2 * len(model.unknowns)), np.zeros(2 * model.ritz.patch_count))
    points, identity = model.deflections(places), np.eye(len(places))
    solution = model.solve(*state.of_visit(0), points)
    modes = tuple(
        Observation(
            eigenvalue,
            _EIGENVALUE_SD,
            np.arange(len(places)),
            shape,
            error**2 * np.mean(shape**2) * identity,
        )
        for eigenvalue, shape, error in zip(
            solution.eigenvalues, (points @ solution.vectors).T, _SHAPE_ERRORS, strict=False
        )
    )
    fit = Linearisation(model, [Survey(places, modes)] * (1 + with_baseline), state)
    return detection_limit(Rivals.of(fit, Places(model.ritz, with_baseline)), is_old=False)
