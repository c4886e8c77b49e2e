"""Find the frame that explains the records best: a coarse search, then Fisher scoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from spanperch_core.arrays import Flags, Floats
from spanperch_core.bridge import Frame
from spanperch_models.frame import unknowns
from spanperch_models.frame.likelihood import BAND_WIDTH, Response, Spectra
from spanperch_models.frame.stretches import Stretch
from spanperch_sim.frame import FrameModel, FrameModes, FrameStructure, frame_model

_SHIFTS = np.arange(-24, 25, 2)  # of all frequencies, in bands
_SHEARS = (0.0, 0.8, 1.6, 2.6)
_SEARCH_DAMPING = 0.04
_NUDGE = 1e-6
_MOST_STEPS = 10
_OBJECTION = 5.0  # the gain for which heights and rocking are let go
_SETTLED = 0.1  # the gain in log likelihood that another step promises


@dataclass(frozen=True, eq=False)
class Fit:
    """Near `vector`, the log likelihood is score · δ - δᵀ information δ / 2, plus a constant."""

    vector: Floats
    score: Floats
    information: Floats
    modes: FrameModes
    spectra: list[Spectra]
    responses: list[Response]


def reduced_model(frame: Frame) -> FrameModel:
    return frame_model(frame, 16 * len(frame.pier_heights_m) + 18)


def fitted_band_hz(frame: Frame) -> tuple[float, float]:
    """From well under the first mode, to where the reduced model stops being exact."""
    frequencies_hz = reduced_model(frame).modes(FrameStructure(frame)).frequencies_hz
    return 0.35 * frequencies_hz[0], 0.55 * frequencies_hz[-4]


def fit_frame(frame: Frame, stretches: Sequence[Stretch], guess: Sequence[int] = ()) -> Fit:
    """`guess` is a state for each pier, to start the search from."""
    spectra = [Spectra(stretch, *fitted_band_hz(frame)) for stretch in stretches]
    climb = _Climb(frame, spectra, _search(frame, spectra, tuple(guess)))
    usual = unknowns.usual(len(frame.pier_heights_m))
    everything = np.ones_like(usual)
    if not (objected := bool(climb.vector[~usual].any())):
        climb.settle(usual)
        climb.feel_slopes(~usual)
        objected = climb.step(everything)[1] > _OBJECTION
    if objected:
        climb.settle(everything)
    return Fit(climb.vector, climb.score, climb.information, climb.modes, spectra, climb.here)


class _Climb:
    """Fisher scoring under weak priors. The levels of noise are learnt again before each step."""

    def __init__(self, frame: Frame, spectra: list[Spectra], vector: Floats) -> None:
        self._frame, self._spectra = frame, spectra
        self._low, self._high, self._sds = unknowns.limits(len(frame.pier_heights_m))
        self.vector = vector
        self.score = np.zeros(len(vector))
        self.information = np.zeros((len(vector), len(vector)))
        self._slopes = [np.zeros((*each.gains.shape, len(vector)), complex) for each in spectra]

    def settle(self, free: Flags) -> None:
        for steps in range(_MOST_STEPS + 1):
            self.modes = self._modes(self.vector)
            self._ringing = [each.ringing_modes(self.modes) for each in self._spectra]
            for each, response in zip(self._spectra, self._respond(self.vector), strict=True):
                each.learn_levels(response)
            self.here = self._respond(self.vector)
            self.feel_slopes(free)
            step, promise = self.step(free)
            if steps == _MOST_STEPS or (steps and promise < _SETTLED):
                return
            now = self._penalised(self.vector, self.here)
            trials = (self.vector + share * step for share in (1.0, 0.4, 0.1))
            better = next((t for t in trials if self._penalised(t, self._respond(t)) < now), None)
            if better is None:
                return
            self.vector = better

    def feel_slopes(self, which: Flags) -> None:
        for index in np.flatnonzero(which):
            moved = self._respond(self.vector + _NUDGE * (np.arange(len(which)) == index))
            self.score[index] = (_cost(self.here) - _cost(moved)) / _NUDGE
            for slopes, before, after in zip(self._slopes, self.here, moved, strict=True):
                slopes[:, :, index] = (after.h - before.h) / _NUDGE
        parts = zip(self._spectra, self.here, self._slopes, strict=True)
        self.information = np.sum([each.information(at.h, d) for each, at, d in parts], axis=0)
        self.score += which * np.diag(self.information) * _NUDGE / 2  # a forward difference's bias

    def step(self, free: Flags) -> tuple[Floats, float]:
        """Newton's step, and the gain it promises. What would pass a bound stops there."""
        curvature = self.information + np.diag(self._sds**-2)
        uphill = self.score - self.vector / self._sds**2
        lowest, highest = self._low - self.vector, self._high - self.vector
        step, free = np.zeros(len(uphill)), free.copy()
        while True:
            pull = uphill[free] - curvature[free][:, ~free] @ step[~free]
            step[free] = np.linalg.solve(curvature[free][:, free], pull)
            if not (beyond := free & ((step < lowest) | (step > highest))).any():
                return step, float(step @ (uphill - curvature @ step / 2))
            step = np.clip(step, lowest, highest)
            free &= ~beyond

    def _modes(self, at: Floats) -> FrameModes:
        return reduced_model(self._frame).modes(unknowns.structure_of(self._frame, at))

    def _respond(self, at: Floats) -> list[Response]:
        modes, roll_off = self._modes(at), unknowns.others_of(at)["roll_off"]
        ratios = unknowns.damping_of(at, modes.frequencies_hz)
        pairs = zip(self._spectra, self._ringing, strict=True)
        return [each.respond(modes, ratios, roll_off, ringing) for each, ringing in pairs]

    def _penalised(self, at: Floats, responses: list[Response]) -> float:
        return _cost(responses) + float(((at / self._sds) ** 2).sum()) / 2


def _cost(responses: list[Response]) -> float:
    return sum(response.cost for response in responses)


def _search(frame: Frame, spectra: list[Spectra], guess: tuple[int, ...]) -> Floats:
    """Change one pier's state, or the shear, at a time, trying every overall stiffness for each.

    On a logarithmic axis of frequency, overall stiffness only slides the transfer along.
    """
    model, piers = reduced_model(frame), len(frame.pier_heights_m)
    places = [np.rint(np.log(each.at_hz) / BAND_WIDTH).astype(int) for each in spectra]
    first = min(place[0] for place in places) - _SHIFTS[-1]
    axis_hz = np.exp(BAND_WIDTH * np.arange(first, max(p[-1] for p in places) - _SHIFTS[0] + 1))
    # Beside its four states, a pier may be sound but too tall, which looks much like severe damage.
    softnesses = np.append(unknowns.softness(unknowns.STATE_FLEXIBILITIES), [0, 0])
    log_heights = np.array([0, 0, 0, 0, 0.08, 0.14])

    def vector_at(states: tuple[int, ...], **others: float) -> Floats:
        return unknowns.vector_of(softnesses[list(states)], log_heights[list(states)], **others)

    @cache
    def best_shift(states: tuple[int, ...], shear: float) -> tuple[float, float]:
        modes = model.modes(unknowns.structure_of(frame, vector_at(states, shear=shear)))
        transfer = modes.transfer(axis_hz, _SEARCH_DAMPING)
        log_moduli = 2 * BAND_WIDTH * _SHIFTS
        costs = (log_moduli / unknowns.OTHERS["log_modulus"].sd) ** 2 / 2
        for each, place in zip(spectra, places, strict=True):
            slid = transfer[:, each.stretch.rows][place[:, None] - first - _SHIFTS]
            costs += each.steady_cost(slid.transpose(0, 2, 1) * each.gains[:, :, None])
        return costs.min() + _OBJECTION * np.count_nonzero(log_heights[list(states)]), log_moduli[
            costs.argmin()
        ]

    def cost(candidate: tuple[tuple[int, ...], float]) -> float:
        return best_shift(*candidate)[0]

    starts = [(state,) * piers for state in (0, 2, 3)] + [guess] * bool(guess)
    states, shear = min(((start, shear) for start in starts for shear in _SHEARS[::2]), key=cost)
    for _ in range(2):
        for pier in range(piers):
            options = range(4 if states[pier] < 2 else len(softnesses))
            changed = ((*states[:pier], state, *states[pier + 1 :]) for state in options)
            states, shear = min(((each, shear) for each in changed), key=cost)
        states, shear = min(((states, other) for other in _SHEARS), key=cost)
    return vector_at(states, shear=shear, log_modulus=best_shift(states, shear)[1])
