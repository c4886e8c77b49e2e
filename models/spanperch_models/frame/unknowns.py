"""What the fit does not take from the drawings, as one vector.

Each pier's softness comes first. Softness is c / (1 + 0.35 c), where c is the flexibility added at
the foot of the pier, by damage and by its footing together, as a multiple of the lowest tenth's
own. The frame's frequencies are nearly linear in it, so the likelihood is nearly Gaussian. A name
that starts with `log_` is the logarithm of what is so over what is described.
"""

from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from spanperch_core.arrays import Floats
from spanperch_core.frame import Frame
from spanperch_core.piers import DAMAGED_SHARE, STATE_LOSSES
from spanperch_models.frame.likelihood import ModalParameters
from spanperch_sim.frame import FrameModel, FrameModes, FrameStructure, sway_flexibility_m_n

USUAL_DAMPING = 0.03
STATE_FLEXIBILITIES = np.array(STATE_LOSSES) / (1 - np.array(STATE_LOSSES))
_SATURATION = 0.35
_FOOT_MOMENT = 1 - DAMAGED_SHARE  # in the middle of the lowest tenth, over that at the footing
_DAMPING_PIVOT_HZ = 6.0
_NUDGE = 1e-6
_OF_EACH_PIER = {
    "softness": (-0.6, 2.7),
    "log_height": (-0.3, 0.3),
    "log_pier_inertia": (-0.8, 0.8),
    "log_pier_area": (-0.6, 0.6),
}
_RANGES = _OF_EACH_PIER | {
    "log_span": (-0.25, 0.25),
    "log_modulus": (-0.8, 0.8),
    "log_damping": (-1.8, 1.6),
    "damping_slope": (-1.0, 1.0),  # against the logarithm of the frequency
    "damping_curve": (-0.6, 0.6),
    "roll_off": (-1.5, 2.0),
    "shear": (0.0, 5.0),
    "extra_rotary": (-1.0, 2.0),  # rotary inertia, as a share of what goes with that much shear
    "log_deck_modulus": (-0.6, 0.6),
    "log_deck_mass": (-0.5, 0.5),
    "log_deck_inertia": (-0.8, 0.8),
    "sway_pct": (0.0, 15.0),  # the footings', against a pier's own
    "rocking": (0.0, 2.4),  # the softness that is the footings', at the mean height
}


class Unknowns:
    """The layout of one frame's vector, and what a vector means."""

    def __init__(self, frame: Frame) -> None:
        self.frame, self.piers = frame, len(frame.pier_heights_m)
        sizes = dict.fromkeys(_RANGES, 1) | dict.fromkeys(_OF_EACH_PIER, self.piers)
        sizes["log_span"] = self.piers + 1
        ends = zip(sizes.items(), accumulate(sizes.values()), strict=True)
        self._places = {name: slice(end - size, end) for (name, size), end in ends}
        self.lows, self.highs = np.repeat(list(_RANGES.values()), list(sizes.values()), axis=0).T
        self._height_m = sum(frame.pier_heights_m) / self.piers
        # One footing counts for more under a short pier, whose lowest tenth is stiffer.
        self.footing_shares: Floats = self._height_m / np.array(frame.pier_heights_m)

    def vector(self, **values: ArrayLike) -> Floats:
        """What is not named is 0. One value serves for every pier or span."""
        vector = np.zeros(len(self.lows))
        for name, value in values.items():
            vector[self._places[name]] = value
        return vector

    def value(self, vector: Floats, name: str) -> float:
        return float(vector[self._places[name].start])

    def structure(self, vector: Floats) -> FrameStructure:
        exponentials = np.exp(vector).tolist()
        factors = {name: tuple(exponentials[place]) for name, place in self._places.items()}
        (modulus,), shear = factors["log_modulus"], self.value(vector, "shear")
        footing = _flexibility(np.array(self.value(vector, "rocking")))
        own = np.maximum(_flexibility(vector[: self.piers]) - self.footing_shares * footing, -0.8)
        rigidity = modulus * self.frame.pier_modulus_pa * self.frame.pier_inertia_m4
        return FrameStructure(
            self.frame,
            tuple((own / (1 + own)).tolist()),
            modulus,
            deck_modulus_factor=factors["log_deck_modulus"][0],
            deck_mass_factor=factors["log_deck_mass"][0],
            shear=shear,
            rotary=shear / 1.5 * (1 + self.value(vector, "extra_rotary")),
            rocking_rad_n_m=(
                float(footing) * _FOOT_MOMENT**2 * DAMAGED_SHARE * self._height_m / rigidity,
            ),
            sway_m_n=(self.value(vector, "sway_pct") / 100 * sway_flexibility_m_n(self.frame),),
            deck_inertia_factor=factors["log_deck_inertia"][0],
            span_factors=factors["log_span"],
            height_factors=factors["log_height"],
            pier_inertia_factors=factors["log_pier_inertia"],
            pier_area_factors=factors["log_pier_area"],
        )

    def parameters(self, model: FrameModel, vector: Floats) -> ModalParameters:
        modes = model.modes(self.structure(vector))
        ratios = self._damping(vector, modes.frequencies_hz)
        return ModalParameters(modes, ratios, np.array(self.value(vector, "roll_off")))

    def slopes(self, model: FrameModel, vector: Floats) -> ModalParameters:
        nudged = vector + _NUDGE * np.eye(len(vector))
        modes, by = model.changes(self.structure(vector), [self.structure(at) for at in nudged])
        ratios = self._damping(nudged, modes.frequencies_hz + by.frequencies_hz)
        return ModalParameters(
            FrameModes(by.frequencies_hz / _NUDGE, by.residues / _NUDGE),
            (ratios - self._damping(vector, modes.frequencies_hz)) / _NUDGE,
            self.vector(roll_off=1),
        )

    def _damping(self, vectors: Floats, frequencies_hz: Floats) -> Floats:
        level, slope, curve = (
            vectors[..., self._places[name]]
            for name in ("log_damping", "damping_slope", "damping_curve")
        )
        away = np.clip(np.log(frequencies_hz / _DAMPING_PIVOT_HZ), -2.5, 2.0)
        trend = level + slope * away + curve * (away**2 - 1)
        ratios: Floats = np.clip(USUAL_DAMPING * np.exp(trend), 0.003, 0.5)
        return ratios


def softness(flexibilities: Floats) -> Floats:
    return flexibilities / (1 + _SATURATION * flexibilities)


def _flexibility(softnesses: Floats) -> Floats:
    return softnesses / (1 - _SATURATION * softnesses)
