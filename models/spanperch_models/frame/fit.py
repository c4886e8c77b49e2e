"""Find the frame that explains the records best, by Fisher scoring from a coarse search."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.bridge import Frame
from spanperch_models.frame.accounts import ROUGHLY_MEASURED
from spanperch_models.frame.likelihood import Behaviour, Response, Spectra
from spanperch_models.frame.posterior import Belief, Posterior, Quadratic, weigh_states
from spanperch_models.frame.search import starting_points
from spanperch_models.frame.stretches import Stretch
from spanperch_models.frame.unknowns import Unknowns
from spanperch_sim.frame import FrameModel, FrameModes, FrameStructure, frame_model

_MOST_STEPS = 10  # from one start
_RIVALS, _RIVAL_STEPS = 3, 4
_CLEARLY_HIGHER = 2.0
_SETTLED = 1.0  # the gain in log likelihood that another step promises
_LOOSE_SOFTNESS = 0.3
_NEVER_FAR_FETCHED = ("log_modulus", "log_damping", "damping_slope", "damping_curve", "roll_off")
_UNEVEN_MODES, _UNEVEN_SD = 28, 0.15  # of the logarithm of each one's damping


@dataclass(frozen=True, eq=False)
class Fit(Quadratic):
    """`strain` is how far the frame is from what its likeliest account expects, as a chi-square."""

    modes: FrameModes
    spectra: list[Spectra]
    responses: list[Response]
    posterior: Posterior
    strain: float
    other_starts: Iterator[Floats]


def reduced_model(frame: Frame) -> FrameModel:
    return frame_model(frame, 17 * len(frame.pier_heights_m) + 18)


def fitted_band_hz(frame: Frame) -> tuple[float, float]:
    """From well under the first mode, to where the reduced model stops being exact."""
    model = reduced_model(frame)
    return 0.35 * model.modes(FrameStructure(frame)).frequencies_hz[0], model.highest_hz


def fit_frame(frame: Frame, stretches: Sequence[Stretch], guess: Sequence[int] = ()) -> Fit:
    """`guess` is a state for each pier, to start the search from."""
    spectra = [Spectra(stretch, *fitted_band_hz(frame)) for stretch in stretches]
    starts = starting_points(frame, spectra, guess)
    return _finished(frame, _Climb(frame, spectra, next(starts)), starts)


def reconsidered(frame: Frame, fit: Fit) -> Fit:
    """A frame that seems wrongly described may have led the fit up the wrong peak: try others."""
    unknowns = Unknowns(frame)
    for _ in range(_RIVALS):
        if fit.posterior.well_measured or (start := next(fit.other_starts, None)) is None:
            break
        prior = _open_minded(unknowns, fit.vector)
        bar = fit.height - prior.cost(fit.vector) + _step(unknowns, fit, prior)[1] + _CLEARLY_HIGHER
        climb = _Climb(frame, fit.spectra, start)
        climb.settle(climb.prior, _RIVAL_STEPS, bar)
        if climb.here.height - climb.prior.cost(climb.here.vector) > bar:
            rival = _finished(frame, climb, fit.other_starts)
            fit = max(fit, rival, key=lambda each: each.posterior.log_evidence)
    return fit


def _finished(frame: Frame, climb: _Climb, other_starts: Iterator[Floats]) -> Fit:
    """The likelihood is Gaussian only nearby, so end where the likeliest account puts the frame."""
    unknowns = Unknowns(frame)
    climb.settle(climb.prior, _MOST_STEPS - 2)
    while True:
        posterior = weigh_states(frame, climb.here)
        if not climb.settle(_loosened(unknowns, posterior.leader), _MOST_STEPS):
            break
    here, responses = climb.here, climb.responses
    if (uneven := climb.with_uneven_damping()).height > here.height + _CLEARLY_HIGHER:
        here, posterior = uneven, weigh_states(frame, uneven)
    return Fit(
        *(here.vector, here.height, here.score, here.information),
        *(responses[0].behaviour.modes, climb.spectra, responses, posterior),
        strain=_strain(unknowns, here, _loosened(unknowns, posterior.leader)),
        other_starts=other_starts,
    )


def _strain(unknowns: Unknowns, here: Quadratic, belief: Belief) -> float:
    settled = here.vector + _step(unknowns, here, belief)[0]
    judged = unknowns.vector(**dict.fromkeys(_NEVER_FAR_FETCHED, 1)) == 0
    return 2 * Belief(belief.mean[judged], belief.covariance[judged][:, judged]).cost(
        settled[judged]
    )


def _loosened(unknowns: Unknowns, belief: Belief) -> Belief:
    """So that the fit lies where the neighbouring states are well described too."""
    loose = np.diag(unknowns.vector(softness=_LOOSE_SOFTNESS**2))
    return Belief(belief.mean, belief.covariance + loose)


def _open_minded(unknowns: Unknowns, vector: Floats) -> Belief:
    """A prior that only steadies a climb, and does not object to where it starts."""
    sds = np.maximum(unknowns.vector(softness=1.0, **ROUGHLY_MEASURED), np.abs(vector))
    return Belief(unknowns.vector(), np.diag(sds**2))


def _step(unknowns: Unknowns, here: Quadratic, prior: Belief) -> tuple[Floats, float]:
    """Newton's step, and the gain it promises. What would pass a bound stops there."""
    curvature = here.information + prior.precision
    uphill = here.score - prior.precision @ (here.vector - prior.mean)
    lowest, highest = unknowns.lows - here.vector, unknowns.highs - here.vector
    step, free = np.zeros(len(uphill)), np.ones(len(uphill), bool)
    while True:
        pull = uphill[free] - curvature[free][:, ~free] @ step[~free]
        step[free] = np.linalg.solve(curvature[free][:, free], pull)
        if not (beyond := free & ((step < lowest) | (step > highest))).any():
            return step, float(step @ (uphill - curvature @ step / 2))
        step = np.clip(step, lowest, highest)
        free &= ~beyond


class _Climb:
    """Fisher scoring. The levels of noise are learnt again after each step."""

    def __init__(self, frame: Frame, spectra: list[Spectra], start: Floats) -> None:
        self._unknowns, self._model, self._steps = Unknowns(frame), reduced_model(frame), 0
        self.spectra = [copy(each) for each in spectra]
        self.prior = _open_minded(self._unknowns, start)
        modes = self._unknowns.behaviour(self._model, start).modes
        self._ringing = [each.strongest_modes(modes) for each in spectra]
        self._arrive(start, self._respond(start))

    def settle(self, prior: Belief, last_step: int, bar: float = -np.inf) -> bool:
        """Whether it moved. It gives up once it seems unable to rise over the `bar`."""
        began = self._steps
        while self._steps < last_step:
            vector, (step, promise) = self.here.vector, _step(self._unknowns, self.here, prior)
            if promise < _SETTLED or self.here.height - prior.cost(vector) + 2 * promise < bar:
                break
            now = _cost(self.responses) + prior.cost(vector)
            for share in (1.0, 0.4, 0.1):
                responses = self._respond(trial := vector + share * step)
                if _cost(responses) + prior.cost(trial) < now:
                    self._arrive(trial, responses)
                    break
            else:
                break
        return self._steps > began

    def with_uneven_damping(self) -> Quadratic:
        """The likelihood here, if each strong mode has its own damping, which is integrated out."""
        behaviour, slopes, count = self.responses[0].behaviour, self._slopes, len(self.here.vector)
        modes = self.spectra[0].strongest_modes(behaviour.modes, _UNEVEN_MODES)
        own = _UNEVEN_SD * np.diag(behaviour.damping_ratios)[modes]

        def padded(values: Floats) -> Floats:
            return np.concatenate([values, np.zeros((len(own), *values.shape[1:]))])

        more = FrameModes(padded(slopes.modes.frequencies_hz), padded(slopes.modes.residues))
        score, information = self._slope_and_curvature(
            Behaviour(more, np.vstack([slopes.damping_ratios, own]), padded(slopes.roll_off))
        )
        among, across = information[count:, count:] + np.eye(len(own)), information[:count, count:]
        pull = np.linalg.solve(among, score[count:])
        return Quadratic(
            self.here.vector,
            self.here.height + (pull @ score[count:] - np.linalg.slogdet(among)[1]) / 2,
            score[:count] - across @ pull,
            information[:count, :count] - across @ np.linalg.solve(among, across.T),
        )

    def _arrive(self, vector: Floats, responses: list[Response]) -> None:
        for each, response in zip(self.spectra, responses, strict=True):
            each.learn_levels(response)
        self._ringing = [
            each.strongest_modes(responses[0].behaviour.modes) for each in self.spectra
        ]
        self.responses = self._respond(vector)
        self._slopes = self._unknowns.slopes(self._model, vector)
        height = -_cost(self.responses) - sum(each.cost_of_levels() for each in self.spectra)
        self.here = Quadratic(vector, height, *self._slope_and_curvature(self._slopes))
        self._steps += 1

    def _slope_and_curvature(self, slopes: Behaviour) -> tuple[Floats, Floats]:
        pairs = zip(self.spectra, self.responses, strict=True)
        parts = zip(*(each.score_and_information(at, slopes) for each, at in pairs), strict=True)
        score, information = (np.sum(part, axis=0) for part in parts)
        return score, information

    def _respond(self, at: Floats) -> list[Response]:
        behaviour = self._unknowns.behaviour(self._model, at)
        pairs = zip(self.spectra, self._ringing, strict=True)
        return [each.respond(behaviour, ringing) for each, ringing in pairs]


def _cost(responses: list[Response]) -> float:
    return sum(response.cost for response in responses)
