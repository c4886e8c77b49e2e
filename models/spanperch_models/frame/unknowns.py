"""What the fit does not take from the drawings, as one vector.

First comes each pier's softness, then the logarithm of each one's height over the drawings', then
`OTHERS`. Softness is c / (1 + 0.35 c), where c is the flexibility added at the foot of the pier, by
damage and by its footing together, as a multiple of the lowest tenth's own. The frame's
frequencies are nearly linear in it, so the likelihood is nearly Gaussian.
"""

from typing import NamedTuple

import numpy as np

from spanperch_core.arrays import Flags, Floats
from spanperch_core.bridge import Frame
from spanperch_core.piers import DAMAGED_SHARE, STATE_LOSSES
from spanperch_sim.frame import FrameStructure, sway_flexibility_m_n

USUAL_DAMPING = 0.03
STATE_FLEXIBILITIES = np.array(STATE_LOSSES) / (1 - np.array(STATE_LOSSES))
_SATURATION = 0.35
_FOOT_MOMENT = 1 - DAMAGED_SHARE  # in the middle of the lowest tenth, over that at the footing
_DAMPING_PIVOT_HZ = 6.0


class Unknown(NamedTuple):
    """Its range, and the standard deviation of the weak prior that steadies the fit."""

    low: float
    high: float
    sd: float


SOFTNESS = Unknown(-0.6, 2.7, 2.0)
LOG_HEIGHT = Unknown(-0.25, 0.25, 0.05)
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
    "rocking": Unknown(0.0, 2.4, 1.0),  # the softness that is the footings', at the mean height
}


def limits(piers: int) -> Floats:
    """The lows, the highs and the standard deviations."""
    return np.array([SOFTNESS] * piers + [LOG_HEIGHT] * piers + list(OTHERS.values())).T


def usual(piers: int) -> Flags:
    """Heights and rocking mimic damage, so they stay as drawn unless the records object."""
    return ~vector_of(np.zeros(piers), np.ones(piers), rocking=1).astype(np.bool_)


def vector_of(softnesses: Floats, log_heights: Floats | None = None, **others: float) -> Floats:
    of_piers = [softnesses, 0 * softnesses if log_heights is None else log_heights]
    return np.append(of_piers, [others.get(name, 0.0) for name in OTHERS])


def others_of(vector: Floats) -> dict[str, float]:
    return dict(zip(OTHERS, vector[-len(OTHERS) :].tolist(), strict=True))


def softness(flexibilities: Floats) -> Floats:
    return flexibilities / (1 + _SATURATION * flexibilities)


def _flexibility(softnesses: Floats) -> Floats:
    return softnesses / (1 - _SATURATION * softnesses)


def footing_shares(frame: Frame) -> Floats:
    """One footing counts for more under a short pier, whose lowest tenth is stiffer."""
    heights_m = np.array(frame.pier_heights_m)
    shares: Floats = heights_m.mean() / heights_m
    return shares


def structure_of(frame: Frame, vector: Floats) -> FrameStructure:
    (softnesses, log_heights), others = vector[: -len(OTHERS)].reshape(2, -1), others_of(vector)
    footing = _flexibility(np.array(others["rocking"]))
    flexibilities = np.maximum(_flexibility(softnesses) - footing_shares(frame) * footing, -0.8)
    tenth_rad_n_m = DAMAGED_SHARE * np.mean(frame.pier_heights_m)
    tenth_rad_n_m /= frame.pier_modulus_pa * frame.pier_inertia_m4 * np.exp(others["log_modulus"])
    return FrameStructure(
        frame,
        tuple(flexibilities / (1 + flexibilities)),
        np.exp(others["log_modulus"]),
        np.exp(others["log_deck_modulus"]),
        np.exp(others["log_deck_mass"]),
        others["shear"],
        others["shear"] / 1.5,  # rotary inertia counts wherever shear does
        (float(footing * _FOOT_MOMENT**2 * tenth_rad_n_m),),
        (others["sway_pct"] / 100 * sway_flexibility_m_n(frame),),
        # A taller pier, as nearly as the drawings' geometry can stand in for one.
        tuple(np.exp(3 * log_heights)),
        tuple(np.exp(log_heights)),
    )


def damping_of(vector: Floats, frequencies_hz: Floats) -> Floats:
    others = others_of(vector)
    away = np.clip(np.log(frequencies_hz / _DAMPING_PIVOT_HZ), -2.5, 2.0)
    trend = others["damping_slope"] * away + others["damping_curve"] * (away**2 - 1)
    ratios: Floats = np.clip(USUAL_DAMPING * np.exp(others["log_damping"] + trend), 0.003, 0.5)
    return ratios
