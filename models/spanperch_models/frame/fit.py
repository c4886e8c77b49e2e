"""Find the frame that explains the records best, by Fisher scoring from a coarse search."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.frame import Frame
from spanperch_models.frame.likelihood import ModalParameters, Response, Spectra
from spanperch_models.frame.posterior import Gaussian, PierPosterior, Quadratic, weigh_states
from spanperch_models.frame.prior_mixture import ROUGHLY_MEASURED
from spanperch_models.frame.search import starting_points
from spanperch_models.frame.segments import Segment
from spanperch_models.frame.unknowns import Unknowns
from spanperch_sim.frame import FrameModel, FrameModes, FrameStructure, frame_model

_MOST_STEPS = 10  # from one start
_RIVALS, _RIVAL_STEPS = 3, 4
_CLEARLY_HIGHER = 2.0
_SETTLED = 1.0  # the gain in log likelihood that another step promises
_LOOSE_SOFTNESS = 0.3
_NUISANCES = ("log_modulus", "log_damping", "damping_slope", "damping_curve", "roll_off")
_UNEVEN_MODES, _UNEVEN_SD = 28, 0.15  # of the logarithm of each one's damping


@dataclass(frozen=True, eq=False)
class Fit(Quadratic):
    """`chi_square` is the fitted vector's, under the likeliest component of the prior."""

    modes: FrameModes
    spectra: list[Spectra]
    responses: list[Response]
    posterior: PierPosterior
    chi_square: float
    other_starts: Iterator[Floats]


def reduced_model(frame: Frame) -> FrameModel:
    return frame_model(frame, 17 * len(frame.pier_heights_m) + 18)


def fitted_band_hz(frame: Frame) -> tuple[float, float]:
    """From well under the first mode, to where the reduced model stops being exact."""
    model = reduced_model(frame)
    return 0.35 * model.modes(FrameStructure(frame)).frequencies_hz[0], model.highest_hz


def fit_frame(frame: Frame, segments: Sequence[Segment], guess: Sequence[int] = ()) -> Fit:
    """`guess` is a state for each pier, to start the search from."""
    spectra = [Spectra(segment, *fitted_band_hz(frame)) for segment in segments]
    starts = starting_points(frame, spectra, guess)
    return _finished(frame, _FisherScoring(frame, spectra, next(starts)), starts)


def best_of_restarts(frame: Frame, fit: Fit) -> Fit:
    """A frame that seems wrongly described may have led the fit up the wrong peak: try others."""
    unknowns = Unknowns(frame)
    for _ in range(_RIVALS):
        if fit.posterior.well_measured or (start := next(fit.other_starts, None)) is None:
            break
        prior = _weak_prior(unknowns, fit.vector)
        bar = (
            fit.log_likelihood
            - prior.cost(fit.vector)
            + _step(unknowns, fit, prior)[1]
            + _CLEARLY_HIGHER
        )
        scoring = _FisherScoring(frame, fit.spectra, start)
        scoring.settle(scoring.prior, _RIVAL_STEPS, bar)
        if scoring.here.log_likelihood - scoring.prior.cost(scoring.here.vector) > bar:
            rival = _finished(frame, scoring, fit.other_starts)
            fit = max(fit, rival, key=lambda each: each.posterior.log_evidence)
    return fit


def _finished(frame: Frame, scoring: _FisherScoring, other_starts: Iterator[Floats]) -> Fit:
    """The likelihood is Gaussian only nearby, so end at the likeliest prior's peak."""
    unknowns = Unknowns(frame)
    scoring.settle(scoring.prior, _MOST_STEPS - 2)
    while True:
        posterior = weigh_states(frame, scoring.here)
        if not scoring.settle(_loosened(unknowns, posterior.likeliest_prior), _MOST_STEPS):
            break
    here, responses = scoring.here, scoring.responses
    uneven = scoring.with_uneven_damping()
    if uneven.log_likelihood > here.log_likelihood + _CLEARLY_HIGHER:
        here, posterior = uneven, weigh_states(frame, uneven)
    return Fit(
        *(here.vector, here.log_likelihood, here.score, here.information),
        *(responses[0].parameters.modes, scoring.spectra, responses, posterior),
        chi_square=_prior_chi_square(
            unknowns, here, _loosened(unknowns, posterior.likeliest_prior)
        ),
        other_starts=other_starts,
    )


def _prior_chi_square(unknowns: Unknowns, here: Quadratic, prior: Gaussian) -> float:
    settled = here.vector + _step(unknowns, here, prior)[0]
    judged = unknowns.vector(**dict.fromkeys(_NUISANCES, 1)) == 0
    return 2 * Gaussian(prior.mean[judged], prior.covariance[judged][:, judged]).cost(
        settled[judged]
    )


def _loosened(unknowns: Unknowns, prior: Gaussian) -> Gaussian:
    """So that the fit lies where the neighbouring states are well described too."""
    loose = np.diag(unknowns.vector(softness=_LOOSE_SOFTNESS**2))
    return Gaussian(prior.mean, prior.covariance + loose)


def _weak_prior(unknowns: Unknowns, vector: Floats) -> Gaussian:
    """Weak Gaussian prior that regularises Fisher scoring, wherever it starts."""
    sds = np.maximum(unknowns.vector(softness=1.0, **ROUGHLY_MEASURED), np.abs(vector))
    return Gaussian(unknowns.vector(), np.diag(sds**2))


def _step(unknowns: Unknowns, here: Quadratic, prior: Gaussian) -> tuple[Floats, float]:
    """Newton's step, and the gain it promises. What would pass a bound stops there."""
    curvature = here.information + prior.precision
    gradient = here.score - prior.precision @ (here.vector - prior.mean)
    lowest, highest = unknowns.lows - here.vector, unknowns.highs - here.vector
    step, free = np.zeros(len(gradient)), np.ones(len(gradient), bool)
    while True:
        pull = gradient[free] - curvature[free][:, ~free] @ step[~free]
        step[free] = np.linalg.solve(curvature[free][:, free], pull)
        if not (beyond := free & ((step < lowest) | (step > highest))).any():
            return step, float(step @ (gradient - curvature @ step / 2))
        step = np.clip(step, lowest, highest)
        free &= ~beyond


class _FisherScoring:
    """Fisher scoring. The levels of noise are learnt again after each step."""

    def __init__(self, frame: Frame, spectra: list[Spectra], start: Floats) -> None:
        self._unknowns, self._model, self._steps = Unknowns(frame), reduced_model(frame), 0
        self.spectra = [copy(each) for each in spectra]
        self.prior = _weak_prior(self._unknowns, start)
        modes = self._unknowns.parameters(self._model, start).modes
        self._ringing = [each.strongest_modes(modes) for each in spectra]
        self._arrive(start, self._respond(start))

    def settle(self, prior: Gaussian, last_step: int, bar: float = -np.inf) -> bool:
        """Whether it moved. It gives up once it seems unable to rise over the `bar`."""
        began = self._steps
        while self._steps < last_step:
            vector, (step, promise) = self.here.vector, _step(self._unknowns, self.here, prior)
            if (
                promise < _SETTLED
                or self.here.log_likelihood - prior.cost(vector) + 2 * promise < bar
            ):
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
        parameters, slopes = self.responses[0].parameters, self._slopes
        count = len(self.here.vector)
        modes = self.spectra[0].strongest_modes(parameters.modes, _UNEVEN_MODES)
        own = _UNEVEN_SD * np.diag(parameters.damping_ratios)[modes]

        def padded(values: Floats) -> Floats:
            return np.concatenate([values, np.zeros((len(own), *values.shape[1:]))])

        more = FrameModes(padded(slopes.modes.frequencies_hz), padded(slopes.modes.residues))
        score, information = self._slope_and_curvature(
            ModalParameters(more, np.vstack([slopes.damping_ratios, own]), padded(slopes.roll_off))
        )
        among, across = information[count:, count:] + np.eye(len(own)), information[:count, count:]
        pull = np.linalg.solve(among, score[count:])
        return Quadratic(
            self.here.vector,
            self.here.log_likelihood + (pull @ score[count:] - np.linalg.slogdet(among)[1]) / 2,
            score[:count] - across @ pull,
            information[:count, :count] - across @ np.linalg.solve(among, across.T),
        )

    def _arrive(self, vector: Floats, responses: list[Response]) -> None:
        for each, response in zip(self.spectra, responses, strict=True):
            each.learn_levels(response)
        self._ringing = [
            each.strongest_modes(responses[0].parameters.modes) for each in self.spectra
        ]
        self.responses = self._respond(vector)
        self._slopes = self._unknowns.slopes(self._model, vector)
        log_likelihood = -_cost(self.responses) - sum(
            each.cost_of_levels() for each in self.spectra
        )
        self.here = Quadratic(vector, log_likelihood, *self._slope_and_curvature(self._slopes))
        self._steps += 1

    def _slope_and_curvature(self, slopes: ModalParameters) -> tuple[Floats, Floats]:
        pairs = zip(self.spectra, self.responses, strict=True)
        parts = zip(*(each.score_and_information(at, slopes) for each, at in pairs), strict=True)
        score, information = (np.sum(part, axis=0) for part in parts)
        return score, information

    def _respond(self, at: Floats) -> list[Response]:
        parameters = self._unknowns.parameters(self._model, at)
        pairs = zip(self.spectra, self._ringing, strict=True)
        return [each.respond(parameters, ringing) for each, ringing in pairs]


def _cost(responses: list[Response]) -> float:
    return sum(response.cost for response in responses)
