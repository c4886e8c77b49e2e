"""Distribution factors for moment by AASHTO LRFD 4.6.2.2.2, for a slab on I or tee girders."""

import math

import numpy as np

from spanperch_core.deck import KERB_M, Deck

_ONE_LANE_PRESENCE = 1.2
_WHEEL_FROM_KERB_M, _TRACK_M = 0.6, 1.8


def why_not(deck: Deck, span_m: float) -> str:
    """Empty where the formulas apply."""
    count, spacings_m = len(deck.girder_offsets_m), np.diff(deck.lines_m)
    limits = (
        (count > 0, "it is a slab"),
        (deck.girder_torsion_m4 <= deck.girder_inertia_m4, "its girders are boxes"),
        (count >= 4, "it has under four girders"),
        (
            1.1 <= spacings_m.min() <= spacings_m.max() <= 4.9,
            "its girders are not 1.1 to 4.9 m apart",
        ),
        (0.11 <= deck.slab_depth_m <= 0.3, "its slab is not 0.11 to 0.3 m deep"),
        (6 <= span_m <= 73, "its span is not 6 to 73 m"),
        (4e-3 <= _stiffness_m4(deck) <= 3, "its girders' stiffness is out of range"),
    )
    return next((words for holds, words in limits if not holds), "")


def factors(deck: Deck, span_m: float, girder: int) -> tuple[float, float | None]:
    """For one lane, less its multiple presence factor, and for two. `girder` counts from 1."""
    lines_m = (
        deck.lines_m
        if girder <= len(deck.lines_m) / 2
        else [deck.width_m - y for y in deck.lines_m[::-1]]
    )
    spacing_m = float(np.diff(lines_m).mean())
    stiffness, slender = _stiffness_m4(deck) / (span_m * deck.slab_depth_m**3), spacing_m / span_m
    one = (0.06 + (spacing_m / 4.3) ** 0.4 * slender**0.3 * stiffness**0.1) / _ONE_LANE_PRESENCE
    two = 0.075 + (spacing_m / 2.9) ** 0.6 * slender**0.2 * stiffness**0.1
    skew = 1.0
    if abs(deck.skew_deg) >= 30:
        skew -= 0.25 * stiffness**0.25 * math.sqrt(slender) * abs(deck.lean) ** 1.5
    if 1 < girder < len(lines_m):
        return one * skew, two * skew
    # The lever rule, with the slab hinged over the next girder.
    wheels_m = KERB_M + _WHEEL_FROM_KERB_M + np.array([0, _TRACK_M])
    one = float(np.maximum(lines_m[1] - wheels_m, 0).mean() / (lines_m[1] - lines_m[0]))
    overhang_m = max(lines_m[0] - KERB_M, -0.3)
    return one * skew, (0.77 + overhang_m / 2.8) * two * skew if overhang_m <= 1.7 else None


def _stiffness_m4(deck: Deck) -> float:
    """Kg = n (I + A e²)"""
    composite_m4 = deck.girder_inertia_m4 + deck.girder_area_m2 * deck.eccentricity_m**2
    return deck.girder_modulus_pa / deck.slab_modulus_pa * composite_m4
