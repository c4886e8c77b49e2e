"""Influence lines from the drawings, with the ways in which a real bridge departs from them.

They give a load test the shape of each deflection in time. Its size is always measured.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.deck import Deck
from spanperch_core.girder import Girder
from spanperch_core.location import Location
from spanperch_models.deck.model import DeckModel

_STEPS_A_SPAN = 60
_WRONG_GIRDERS_SD = 0.3  # of all girders against the slab, as when a section is misread
_RESTRAINT_SD, _SHEAR_SD, _BEARING_SD = 0.15, 1.0, 0.05


@dataclass(frozen=True, eq=False)
class Influence:
    """`on_track` gives, for a wheel's offset, metres a newton as [term, perch, along].

    The first term is as drawn, and each other is a departure whose size has the standard deviation
    in `sds`. `girder_terms` has the term of each girder's own stiffness.
    """

    along_m: Floats
    on_track: Callable[[float], Floats]
    sds: Floats
    first_hz: float
    first_shape: Floats
    girder_terms: tuple[int, ...] = ()


@lru_cache(4)
def influence_of(bridge: Girder | Deck, perches: tuple[Location, ...]) -> Influence:
    places = np.array([(at.along_m, at.across_m or 0) for at in perches], float)
    return _of_deck(bridge, places) if isinstance(bridge, Deck) else _of_beam(bridge, places[:, 0])


def _of_deck(deck: Deck, places: Floats) -> Influence:
    """By Maxwell's theorem, a perch's influence surface is the deflection under a load there."""
    model = DeckModel(deck)
    points = model.deflections(places)
    deflections, slopes = model.statics(points)
    first_hz, first_vector = model.first_mode()
    girders = [
        k
        for k, each in enumerate(model.unknowns)
        if each.terms[0] == "girder" and each.member is not None
    ]
    fields = np.concatenate([[deflections], slopes, [slopes[girders].sum(axis=0)]])
    sds = np.array([np.inf, *(each.sd for each in model.unknowns), _WRONG_GIRDERS_SD])
    along_m = np.linspace(0, deck.length_m, _STEPS_A_SPAN * len(deck.spans_m) + 1)

    def on_track(offset_m: float) -> Floats:
        track = np.column_stack(np.broadcast_arrays(along_m, np.clip(offset_m, 0, deck.width_m)))
        return np.asarray((model.deflections(track).toarray() @ fields).mT)

    shape = points @ first_vector
    return Influence(along_m, on_track, sds, first_hz, shape, tuple(1 + k for k in girders))


def _of_beam(girder: Girder, perches_m: Floats) -> Influence:
    span_m, along_m = girder.span_m, np.linspace(0, girder.span_m, _STEPS_A_SPAN + 1)
    perch, load = perches_m[:, None] / span_m, along_m / span_m
    near, far = np.minimum(perch, load), 1 - np.maximum(perch, load)
    bending = near * far * (1 - near**2 - far**2) / 6
    shear = near * far * girder.shear_length_m2 / span_m**2
    terms, sds = [bending + shear, shear], [np.inf, _SHEAR_SD]
    for p, q in ((perch, load), (1 - perch, 1 - load)):
        # A moment that fully fixes one end, and a bearing as soft as the span.
        terms += [-p * (1 - p**2) * q * (1 - q**2) / 12, p * q / 48]
        sds += [_RESTRAINT_SD, _BEARING_SD]
    lines = np.array(terms) * span_m**3 / girder.rigidity_n_m2
    shape = np.sin(np.pi * perch[:, 0])
    return Influence(along_m, lambda _: lines, np.array(sds), girder.first_frequency_hz, shape)
