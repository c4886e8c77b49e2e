"""The sound frames that one bridge may be: from its baseline, or else from its drawings.

Each pier's state is an unknown of the same fit, and is left out of the result. Only what all the
footings share is taken for a soft footing, and the piers' dimensions are never calibrated, since
one weak base would pass for either.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from spanperch_core.arrays import Floats, Integers
from spanperch_core.frame import Frame
from spanperch_core.frame_evidence import FrameEvidence
from spanperch_core.piers import PIER_STATES, STATE_LOSSES
from spanperch_core.recording import Recording
from spanperch_models.analysis import analyze
from spanperch_models.finetune.card import Estimate
from spanperch_models.finetune.progress import NO_BASELINE, unusable_baseline
from spanperch_models.frame import wording
from spanperch_models.frame.diagnosis import MAX_SEGMENTS
from spanperch_models.frame.fit import Fit, best_of_restarts, fit_frame
from spanperch_models.frame.posterior import PierPosterior, weigh_states
from spanperch_models.frame.prior_mixture import prior_mixture_of
from spanperch_models.frame.residual_checks import check_residuals
from spanperch_models.frame.segments import segments_of
from spanperch_models.frame.unknowns import STATE_FLEXIBILITIES, USUAL_DAMPING, Unknowns, softness
from spanperch_sim.frame import FrameStructure

_DRAWS = 400
_HELD_VARIANCE = 1e-8
# From the baseline to a later visit, as standard deviations of logarithms.
_MODULUS_DRIFT_SD = 0.03
_MASS_DRIFT_SD = 0.005
_DAMPING_DRIFT_SD = 0.25


@dataclass(frozen=True, eq=False)
class FrameCalibration:
    """`vectors` are draws of the fit's unknowns."""

    unknowns: Unknowns
    vectors: Floats
    notes: tuple[str, ...]
    estimates: tuple[Estimate, ...] = ()

    @classmethod
    def to(cls, baseline: Recording | None, frame: Frame, rng: np.random.Generator) -> Self:
        unknowns = Unknowns(frame)
        fitted = _fitted(replace(baseline, bridge=frame), frame) if baseline else None
        if not isinstance(fitted, tuple):
            note = unusable_baseline(fitted) if fitted else NO_BASELINE
            return cls(unknowns, _prior_vectors(unknowns, rng), (note,))
        vectors = _posterior_vectors(unknowns, *fitted, rng)
        return cls(unknowns, vectors, _notes(fitted[2]), _estimates(unknowns, vectors))

    def later_structure(
        self, states: Integers, rng: np.random.Generator
    ) -> tuple[FrameStructure, float]:
        """As a later visit may find it with its piers in these states, and its damping ratio."""
        vector = rng.choice(self.vectors)
        structure = self.unknowns.structure(vector)
        later = replace(
            structure,
            losses=tuple(STATE_LOSSES[state] for state in states),
            modulus_factor=structure.modulus_factor * rng.lognormal(0, _MODULUS_DRIFT_SD),
            deck_mass_factor=structure.deck_mass_factor * rng.lognormal(0, _MASS_DRIFT_SD),
        )
        return later, _damping_ratio(self.unknowns, vector) * rng.lognormal(0, _DAMPING_DRIFT_SD)


def _fitted(baseline: Recording, frame: Frame) -> tuple[Fit, float, PierPosterior] | str:
    """The fit with its dispersion and its piers' states, or why there is none."""
    finding = analyze(baseline)
    segments = [
        segment.without([f.sensor or "" for f in finding.pass_faults if f.pass_name == one.name])
        for one in baseline.passes
        for segment in segments_of(one, frame)[0]
    ]
    segments = sorted((s for s in segments if s.has_top_and_base), key=lambda s: -s.duration_s)
    if not (isinstance(finding.evidence, FrameEvidence) and finding.evidence.piers) or not segments:
        return finding.reasons[0]
    fit = best_of_restarts(frame, fit_frame(frame, segments[:MAX_SEGMENTS]))
    checks = check_residuals(fit)
    if veto := wording.veto(checks):
        return veto
    posterior = weigh_states(frame, fit, checks.dispersion)
    if posterior.piers_misdescribed + posterior.roughly_measured > 0.5:
        return "The piers seem to differ from their description. Check their dimensions."
    return fit, checks.dispersion, posterior


def _variances(unknowns: Unknowns) -> Floats:
    """[component, unknown], with the piers' dimensions held as described."""
    held = unknowns.vector(log_height=1, log_pier_inertia=1, log_pier_area=1)
    return np.where(held, _HELD_VARIANCE, prior_mixture_of(unknowns.frame).variances)


def _prior_vectors(unknowns: Unknowns, rng: np.random.Generator) -> Floats:
    """Footings that give more than severe damage does would leave little to learn."""
    mixture = prior_mixture_of(unknowns.frame)
    weights = mixture.weights * ~mixture.rough * (mixture.footings < 1)
    chosen = rng.choice(len(weights), _DRAWS, p=weights / weights.sum())
    vectors = rng.normal(mixture.means[chosen], np.sqrt(_variances(unknowns)[chosen]))
    return np.clip(vectors, unknowns.lows, unknowns.highs)


def _posterior_vectors(
    unknowns: Unknowns,
    fit: Fit,
    dispersion: float,
    posterior: PierPosterior,
    rng: np.random.Generator,
) -> Floats:
    """Draw the piers' states, then a prior component of the frame given those, then the rest."""
    mixture, variances = prior_mixture_of(unknowns.frame), _variances(unknowns)
    information, score = fit.information / dispersion, fit.score / dispersion
    covariances = np.linalg.inv(information + np.eye(len(score)) / variances[:, None])
    roots = np.linalg.cholesky(covariances)
    narrowing = np.linalg.slogdet(covariances)[1] - np.log(variances).sum(axis=1)
    footings = np.outer(mixture.footings, unknowns.footing_shares)
    counts, vectors = rng.multinomial(_DRAWS, softmax(posterior.joint.ravel())), []
    for index in np.flatnonzero(counts):
        states = np.array(np.unravel_index(index, posterior.joint.shape))
        means = mixture.means.copy()
        means[:, : unknowns.piers] = softness(STATE_FLEXIBILITIES[states] + footings)
        offsets = means - fit.vector
        pulls = score - offsets @ information
        moves = np.matvec(covariances, pulls)
        evidences = (np.vecdot(offsets, score + pulls) + np.vecdot(moves, pulls) + narrowing) / 2
        chances = softmax(evidences + np.log(mixture.weights))
        chosen = rng.choice(len(means), counts[index], p=chances)
        scatter = np.matvec(roots[chosen], rng.normal(size=(len(chosen), len(score))))
        vectors.append((means + moves)[chosen] + scatter)
    drawn: Floats = np.clip(np.vstack(vectors), unknowns.lows, unknowns.highs)
    return drawn


def _damping_ratio(unknowns: Unknowns, vector: Floats) -> float:
    return float(USUAL_DAMPING * np.exp(unknowns.value(vector, "log_damping")))


def _estimates(unknowns: Unknowns, vectors: Floats) -> tuple[Estimate, ...]:
    drawn = [unknowns.structure(vector) for vector in vectors]
    gives = [1e12 * each.rocking_rad_n_m[0] for each in drawn]
    return (
        Estimate.of("Modulus", "of the drawings'", [each.modulus_factor for each in drawn]),
        Estimate.of("Deck's mass", "of the drawings'", [each.deck_mass_factor for each in drawn]),
        Estimate.of("Shear flexibility", "of a solid section's", [each.shear for each in drawn]),
        Estimate.of("Rocking of a footing", "µrad/MN·m", np.round(gives, 2)),
        Estimate.of("Damping", "%", [100 * _damping_ratio(unknowns, each) for each in vectors]),
    )


def _notes(posterior: PierPosterior) -> tuple[str, ...]:
    notes = [
        f"The baseline points to {PIER_STATES[chances[1:].argmax() + 1]} damage in pier {number} "
        f"({min(1 - chances[0], 0.99):.0%} likely to be damaged). It is kept as damage, and not as "
        "part of the sound frame."
        for number, chances in enumerate(posterior.by_pier, 1)
        if chances[0] < 0.5
    ]
    if posterior.soft_footings > 0.2:
        notes.append(
            "The footings seem soft. A loss that all the piers shared at the baseline would look "
            "the same, and this model would not see it."
        )
    return tuple(notes)
