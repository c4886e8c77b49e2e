"""The modes that a deck's drawings predict, and the plan that follows from them."""

from functools import lru_cache

import numpy as np

from spanperch_core.deck import Deck
from spanperch_core.deck_evidence import DeckMode
from spanperch_core.deck_plan import TRAFFIC_RECORD_S, plan_deck
from spanperch_core.finding import Interval
from spanperch_core.plan import AIRFRAME, Airframe, Plan
from spanperch_core.vehicle import Vehicle
from spanperch_models.modal.results import ModalAnalysis, mac
from spanperch_sim.deck import DeckStructure
from spanperch_sim.deck_modes import DeckModes, deck_modes

_LEAST_MAC = 0.5
_REACH = 0.5  # in the logarithm of frequency


@lru_cache(4)
def predicted_modes(deck: Deck) -> DeckModes:
    """Of the deck as drawn, on ordinary bearings: as many as a visit may find."""
    return deck_modes(DeckStructure(deck), 14 + 4 * len(deck.spans_m))


def plan_visit(
    deck: Deck,
    spacing_m: float | None = None,
    drones: int = 6,
    vehicle: Vehicle | None = None,
    record_s: float = TRAFFIC_RECORD_S,
    airframe: Airframe = AIRFRAME,
    closer_m: Interval | None = None,
) -> Plan:
    """With no `vehicle`, passes are timed under traffic."""
    drawn = predicted_modes(deck)
    shapes = drawn.below(drawn.frequencies_hz[6 + 2 * len(deck.spans_m)]).at
    return plan_deck(deck, shapes, spacing_m, drones, vehicle, record_s, airframe, closer_m)


def beside_prediction(deck: Deck, analysis: ModalAnalysis) -> tuple[DeckMode, ...]:
    """Measured modes are paired one to one with the drawings', by shape and then frequency."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and no plan needs it

    places = [point.location for point in analysis.points]
    placed = np.array([at.along_m is not None and at.across_m is not None for at in places], bool)
    if not placed.any():
        return ()
    drawn = predicted_modes(deck)
    places = [at for at, is_placed in zip(places, placed, strict=True) if is_placed]
    shapes = drawn.at(places)
    likeness = np.zeros((len(analysis.modes), len(drawn.frequencies_hz)))
    for row, mode in zip(likeness, analysis.modes, strict=True):
        known = np.isfinite(mode.shape[placed])
        apart = np.abs(np.log(drawn.frequencies_hz / mode.frequency_hz))
        macs = np.array([mac(mode.shape[placed][known], each) for each in shapes[known].T])
        row[:] = (macs - apart / 2) * (macs > _LEAST_MAC) * (apart < _REACH)
    pairs = zip(*linear_sum_assignment(likeness, maximize=True), strict=True)
    predicted = {k: float(drawn.frequencies_hz[j]) for k, j in pairs if likeness[k, j] > 0}
    modes = []
    for index, mode in enumerate(analysis.modes):
        known = np.isfinite(mode.shape[placed])
        at = np.array([(each.along_m, each.across_m) for each in places])[known]
        columns = (*at.T, mode.shape[placed][known].round(4), mode.shape_sd[placed][known].round(4))
        positions_m, offsets_m, shape, shape_sd = (tuple(each.tolist()) for each in columns)
        poles = mode.frequency_hz, mode.frequency_sd_hz, mode.damping_ratio, mode.damping_sd
        modes.append(
            DeckMode(*poles, positions_m, offsets_m, shape, shape_sd, predicted.get(index))
        )
    return tuple(modes)
