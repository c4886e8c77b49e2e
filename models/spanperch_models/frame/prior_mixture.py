"""The prior on a frame's unknowns: a mixture of Gaussians, for the ways it may differ as built.

A misdescription is one thing that is far more wrong than its component allows, such as a pier's
height. Any component can have any one.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from spanperch_core.arrays import Flags, Floats
from spanperch_core.frame import Frame
from spanperch_models.frame.unknowns import Unknowns, softness

# The flexibility of the footings, as the multiple of a lowest tenth's own that it acts like.
_FOOTINGS = np.geomspace(0.04, 6.0, 14)
_FOOTING_SCATTER = 0.2
# The standard deviation of softness about a state's own, and how often it is so.
_BETWEEN_STATES = ((0.01, 0.83), (0.06, 0.11), (0.2, 0.06))
_AS_DRAWN = {
    "log_height": 0.0005,
    "log_pier_inertia": 0.001,
    "log_pier_area": 0.001,
    "log_span": 0.0005,
    "log_modulus": 0.05,
    "log_damping": 0.4,
    "damping_slope": 0.05,
    "damping_curve": 0.02,
    "roll_off": 0.6,
    "shear": 0.01,
    "extra_rotary": 0.3,
    "log_deck_modulus": 0.002,
    "log_deck_mass": 0.002,
    "log_deck_inertia": 0.002,
    "sway_pct": 0.005,
    "rocking": 0.002,
}
_AS_BUILT = {
    "log_height": 0.01,
    "log_pier_inertia": 0.02,
    "log_pier_area": 0.01,
    "log_span": 0.005,
    "log_modulus": 0.15,
    "log_damping": 0.6,
    "damping_slope": 0.25,
    "damping_curve": 0.1,
    "roll_off": 0.6,
    "shear": 0.9,
    "extra_rotary": 0.4,
    "log_deck_modulus": 0.06,
    "log_deck_mass": 0.06,
    "log_deck_inertia": 0.04,
    "sway_pct": 0.6,
    "rocking": 0.02,
}
_OTHER_CONCRETE = _AS_BUILT | {name: _AS_DRAWN[name] for name in ("shear", "sway_pct")}
ROUGHLY_MEASURED = _AS_BUILT | {
    "log_height": 0.04,
    "log_pier_inertia": 0.08,
    "log_pier_area": 0.05,
    "log_span": 0.025,
    "log_deck_modulus": 0.12,
    "log_deck_mass": 0.12,
    "log_deck_inertia": 0.15,
}
# Standard deviations, means, the weight, and the share of it on footings that rock.
_FAMILIES: tuple[tuple[dict[str, float], dict[str, float], float, float], ...] = (
    (_AS_DRAWN, {}, 0.52, 0.05),
    (_OTHER_CONCRETE, {}, 0.1, 0.1),
    (_AS_BUILT, {"shear": 1.2}, 0.28, 0.7),
    (_AS_BUILT | {"sway_pct": 3.0}, {"shear": 0.8, "sway_pct": 3.0}, 0.05, 0.9),
    (ROUGHLY_MEASURED, {"shear": 0.6}, 0.05, 0.4),
)


@dataclass(frozen=True, eq=False)
class PriorMixture:
    """Each field has a first axis of components."""

    weights: Floats
    means: Floats
    variances: Floats
    footings: Floats
    rough: Flags


@dataclass(frozen=True, eq=False)
class Misdescription:
    """It moves the unknowns by `direction` times a Gaussian amount of standard deviation `sd`.

    One that is `at_piers` can hide damage, or be damage.
    """

    what: str
    direction: Floats
    sd: float
    chance: float
    at_piers: bool = True


@lru_cache(maxsize=4)
def prior_mixture_of(frame: Frame) -> PriorMixture:
    unknowns, rows = Unknowns(frame), []
    for sds, usual, weight, on_soft_ground in _FAMILIES:
        kinds = [(0.0, sd, (1 - on_soft_ground) * share) for sd, share in _BETWEEN_STATES]
        kinds += [(footing, 0.01, on_soft_ground / len(_FOOTINGS)) for footing in _FOOTINGS]
        for footing, between_states, share in kinds:
            scatter = _FOOTING_SCATTER * softness(footing * unknowns.footing_shares)
            means = unknowns.vector(rocking=softness(np.array(footing)), **usual)
            spreads = unknowns.vector(softness=np.hypot(between_states, scatter), **sds)
            rows.append((weight * share, means, spreads**2, footing, sds is ROUGHLY_MEASURED))
    return PriorMixture(*map(np.array, zip(*rows, strict=True)))


@lru_cache(maxsize=4)
def misdescriptions_of(frame: Frame) -> tuple[Misdescription, ...]:
    """The first is no misdescription at all."""
    unknowns = Unknowns(frame)
    along, piers = unknowns.vector, unknowns.piers
    heights_m, spans_m = np.array(frame.pier_heights_m), np.array(frame.spans_m)
    deck_area = along(log_deck_modulus=1, log_deck_mass=1, log_deck_inertia=-1)
    misdescriptions = [
        Misdescription(
            "the piers' heights", along(log_height=heights_m.mean() / heights_m), 0.07, 0.02
        ),
        Misdescription("the piers' second moment of area", along(log_pier_inertia=1), 0.2, 0.01),
        Misdescription("the piers' area", along(log_pier_area=1), 0.15, 0.01),
        Misdescription("the piers' modulus", along(log_modulus=1, log_deck_modulus=-1), 0.15, 0.01),
        Misdescription("the length of the spans", along(log_span=1), 0.05, 0.005, False),
        Misdescription(
            "the deck's second moment of area", along(log_deck_inertia=1), 0.2, 0.01, False
        ),
        Misdescription("the deck's area", deck_area, 0.15, 0.01, False),
        Misdescription("the deck's modulus", along(log_deck_modulus=1), 0.15, 0.01, False),
        Misdescription("the deck's mass", along(log_deck_mass=1), 0.15, 0.01, False),
    ]
    for number, one in enumerate(np.eye(piers), 1):
        section = along(log_pier_inertia=3 * one, log_pier_area=one)
        shifted = np.diff(one, prepend=0, append=0) * spans_m.mean() / spans_m
        misdescriptions += [
            Misdescription(
                f"the height of pier {number}", along(log_height=one), 0.08, 0.08 / piers
            ),
            Misdescription(
                f"the stiffness of pier {number}", along(log_pier_inertia=one), 0.2, 0.03 / piers
            ),
            Misdescription(f"the thickness of pier {number}", section, 0.08, 0.02 / piers),
            Misdescription(
                f"the place of pier {number}", along(log_span=shifted), 0.06, 0.01 / piers, False
            ),
        ]
    for number, one in enumerate(np.eye(piers + 1), 1):
        chance = 0.02 / len(one)
        misdescriptions.append(
            Misdescription(f"the length of span {number}", along(log_span=one), 0.07, chance, False)
        )
    as_described = 1 - sum(each.chance for each in misdescriptions)
    return Misdescription("", along(), 0.0, as_described, False), *misdescriptions
