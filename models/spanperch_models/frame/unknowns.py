"""What the fit does not take from the drawings, as one vector.

First comes each pier's softness, then `OTHERS`. Softness is c / (1 + 0.35 c), where c is the
flexibility added to the lowest tenth of the pier as a multiple of its own. The frame's frequencies
are nearly linear in it, so the likelihood is nearly Gaussian.
"""

from typing import NamedTuple

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.bridge import Frame
from spanperch_core.piers import STATE_LOSSES
from spanperch_sim.frame import FrameStructure, sway_flexibility_m_n

USUAL_DAMPING = 0.03
STATE_FLEXIBILITIES = np.array(STATE_LOSSES) / (1 - np.array(STATE_LOSSES))
_SATURATION = 0.35
_DAMPING_PIVOT_HZ = 6.0


class Unknown(NamedTuple):
    """Its range, and the standard deviation of the weak prior that steadies the fit."""

    low: float
    high: float
    sd: float


SOFTNESS = Unknown(-0.6, 2.7, 2.0)
OTHERS = {
    "log_modulus": Unknown(-0.8, 0.8, 0.3),
    "log_damping": Unknown(-1.8, 1.6, 0.8),
    "damping_slope": Unknown(-1.0, 1.0, 0.3),  # against the logarithm of the frequency
    "damping_curve": Unknown(-0.6, 0.6, 0.15),
    "roll_off": Unknown(-1.5, 2.0, 0.7),  # of the tops' sensors, beyond the bases'
    "shear": Unknown(0.0, 5.0, 1.5),
    "log_deck_modulus": Unknown(-0.5, 0.5, 0.06),
    "log_deck_mass": Unknown(-0.4, 0.4, 0.06),
    "sway_pct": Unknown(0.0, 10.0, 1.0),  # the footings', against a pier's own
}


def limits(piers: int) -> Floats:
    """The lows, the highs and the standard deviations."""
    return np.array([SOFTNESS] * piers + list(OTHERS.values())).T


def vector_of(softnesses: Floats, **others: float) -> Floats:
    return np.append(softnesses, [others.get(name, 0.0) for name in OTHERS])


def others_of(vector: Floats) -> dict[str, float]:
    return dict(zip(OTHERS, vector[-len(OTHERS) :].tolist(), strict=True))


def softness(flexibilities: Floats) -> Floats:
    return flexibilities / (1 + _SATURATION * flexibilities)


def structure_of(frame: Frame, vector: Floats) -> FrameStructure:
    softnesses, others = vector[: -len(OTHERS)], others_of(vector)
    flexibilities = softnesses / (1 - _SATURATION * softnesses)
    return FrameStructure(
        frame,
        tuple(flexibilities / (1 + flexibilities)),
        np.exp(others["log_modulus"]),
        np.exp(others["log_deck_modulus"]),
        np.exp(others["log_deck_mass"]),
        others["shear"],
        others["shear"] / 1.5,  # rotary inertia counts wherever shear does
        sway_m_n=(others["sway_pct"] / 100 * sway_flexibility_m_n(frame),),
    )


def damping_of(vector: Floats, frequencies_hz: Floats) -> Floats:
    others = others_of(vector)
    away = np.clip(np.log(frequencies_hz / _DAMPING_PIVOT_HZ), -2.5, 2.0)
    trend = others["damping_slope"] * away + others["damping_curve"] * (away**2 - 1)
    ratios: Floats = np.clip(USUAL_DAMPING * np.exp(others["log_damping"] + trend), 0.003, 0.5)
    return ratios
