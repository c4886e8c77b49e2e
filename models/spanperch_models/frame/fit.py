"""Find the frame that explains the records best: a coarse search, then Fisher scoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from spanperch_core.arrays import Floats, Integers
from spanperch_core.bridge import Frame
from spanperch_models.frame import unknowns
from spanperch_models.frame.likelihood import BAND_WIDTH, Response, Spectra
from spanperch_models.frame.stretches import Stretch
from spanperch_sim.frame import FrameModel, FrameModes, FrameStructure, frame_model

_SHIFTS = np.arange(-24, 25, 2)  # of all frequencies, in bands
_SHEARS = (0.0, 0.8, 1.6, 2.6)
_SEARCH_DAMPING = 0.04
_NUDGE = 1e-6
_MOST_STEPS = 14
_SETTLED = 0.05  # the gain in log likelihood that another step promises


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
    vector = _search(frame, spectra, tuple(guess))
    low, high, sds = unknowns.limits(len(frame.pier_heights_m))
    model = reduced_model(frame)

    def respond(at: Floats, ringing: list[Integers]) -> list[Response]:
        modes = model.modes(unknowns.structure_of(frame, at))
        ratios = unknowns.damping_of(at, modes.frequencies_hz)
        roll_off = unknowns.others_of(at)["roll_off"]
        pairs = zip(spectra, ringing, strict=True)
        return [each.respond(modes, ratios, roll_off, chosen) for each, chosen in pairs]

    def penalised(at: Floats, responses: list[Response]) -> float:
        return _cost(responses) + float(((at / sds) ** 2).sum()) / 2

    for steps in range(_MOST_STEPS + 1):
        modes = model.modes(unknowns.structure_of(frame, vector))
        ringing = [each.ringing_modes(modes) for each in spectra]
        for each, response in zip(spectra, respond(vector, ringing), strict=True):
            each.learn_levels(response)
        here = respond(vector, ringing)
        nudged = [respond(vector + _NUDGE * unit, ringing) for unit in np.eye(len(vector))]
        score = np.array([_cost(here) - _cost(responses) for responses in nudged]) / _NUDGE
        information = np.zeros((len(vector), len(vector)))
        for each, response, *moved in zip(spectra, here, *nudged, strict=True):
            slopes = np.stack([other.h - response.h for other in moved], axis=2) / _NUDGE
            information += each.information(response.h, slopes)
        score += np.diag(information) * _NUDGE / 2  # the bias of a forward difference
        uphill = score - vector / sds**2
        step = _bounded_step(information + np.diag(sds**-2), uphill, low - vector, high - vector)
        if steps == _MOST_STEPS or (steps and step @ uphill / 2 < _SETTLED):
            break
        for share in (1.0, 0.4, 0.1):
            trial = vector + share * step
            if penalised(trial, respond(trial, ringing)) < penalised(vector, here):
                vector = trial
                break
        else:
            break
    return Fit(vector, score, information, modes, spectra, here)


def _cost(responses: list[Response]) -> float:
    return sum(response.cost for response in responses)


def _bounded_step(curvature: Floats, uphill: Floats, lowest: Floats, highest: Floats) -> Floats:
    """Newton's step. An unknown that would pass its bound stops there, and the rest adapt."""
    step, free = np.zeros(len(uphill)), np.ones(len(uphill), np.bool_)
    while True:
        pull = uphill[free] - curvature[free][:, ~free] @ step[~free]
        step[free] = np.linalg.solve(curvature[free][:, free], pull)
        beyond = (step < lowest) | (step > highest)
        if not beyond.any():
            return step
        step = np.clip(step, lowest, highest)
        free &= ~beyond


def _search(frame: Frame, spectra: list[Spectra], guess: tuple[int, ...]) -> Floats:
    """Change one pier's state, or the shear, at a time, trying every overall stiffness for each.

    On a logarithmic axis of frequency, overall stiffness only slides the transfer along.
    """
    model, piers = reduced_model(frame), len(frame.pier_heights_m)
    places = [np.rint(np.log(each.at_hz) / BAND_WIDTH).astype(int) for each in spectra]
    first = min(place[0] for place in places) - _SHIFTS[-1]
    axis_hz = np.exp(BAND_WIDTH * np.arange(first, max(p[-1] for p in places) - _SHIFTS[0] + 1))
    softnesses = unknowns.softness(unknowns.STATE_FLEXIBILITIES)

    @cache
    def best_shift(states: tuple[int, ...], shear: float) -> tuple[float, float]:
        vector = unknowns.vector_of(softnesses[list(states)], shear=shear)
        modes = model.modes(unknowns.structure_of(frame, vector))
        transfer = modes.transfer(axis_hz, _SEARCH_DAMPING)
        log_moduli = 2 * BAND_WIDTH * _SHIFTS
        costs = (log_moduli / unknowns.OTHERS["log_modulus"].sd) ** 2 / 2
        for each, place in zip(spectra, places, strict=True):
            slid = transfer[:, each.stretch.rows][place[:, None] - first - _SHIFTS]
            costs += each.steady_cost(slid.transpose(0, 2, 1) * each.gains[:, :, None])
        return costs.min(), log_moduli[costs.argmin()]

    def cost(candidate: tuple[tuple[int, ...], float]) -> float:
        return best_shift(*candidate)[0]

    starts = [(state,) * piers for state in (0, 2, 3)] + [guess] * bool(guess)
    states, shear = min(((start, shear) for start in starts for shear in _SHEARS[::2]), key=cost)
    for _ in range(2):
        for pier in range(piers):
            changed = ((*states[:pier], state, *states[pier + 1 :]) for state in range(4))
            states, shear = min(((each, shear) for each in changed), key=cost)
        states, shear = min(((states, other) for other in _SHEARS), key=cost)
    log_modulus = best_shift(states, shear)[1]
    return unknowns.vector_of(softnesses[list(states)], shear=shear, log_modulus=log_modulus)
