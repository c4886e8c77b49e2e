"""Search the hypotheses about a girder, with none to three cracks, for all that fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.change import CrackHistory
from spanperch_core.crack import decay_length
from spanperch_models.girder.fit import Problem, visit_features
from spanperch_models.girder.hypothesis import CELLS, BeamKind, Drift, Hypothesis
from spanperch_models.girder.likelihood import Likelihood, ModelError, Residuals
from spanperch_models.girder.survey import Survey

MAX_CRACKS = 3
_GRID = (np.arange(CELLS) + 0.5) / CELLS
_ROUGH = ModelError(frequency=1e-3, shape=0.012, position_m=0.1)
_POSITION_SDS_M = (0.0, 0.05, 0.12, 0.3)
_PERCH_GAINS = (0.003, 0.01, 0.03)
_SUGGESTIVE = 2.5  # standard deviations for one more crack to be worth fitting
_NEGLIGIBLE_LOG_EVIDENCE = 14.0  # log evidence below the best
_WORTH_A_SWEEP = 2.0
_ZONE_LENGTHS = (0.12, 0.3)
_HISTORIES: tuple[CrackHistory, ...] = ("new", "unchanged", "grown")


@dataclass(frozen=True, eq=False)
class SearchResult:
    """`hypotheses` are in order of evidence."""

    problem: Problem
    hypotheses: list[Hypothesis]
    model_error: ModelError

    @property
    def best(self) -> Hypothesis:
        return self.hypotheses[0]

    @property
    def misfit(self) -> float:
        """The mean square error, as a multiple of what the surveys' own errors would give."""
        return self.best.cost / max(self.problem.freedoms, 1) * self.model_error.noise_factor**2

    def fitted_frequencies_hz(self) -> Floats:
        """This visit's, with the unevenness that the fit inferred."""
        likelihood = self.problem.likelihoods[0]
        misfits = self.problem.frequency_scores(self.best)[0] * likelihood.frequency_sds
        return likelihood.survey.frequencies_hz * np.exp(-misfits)

    def misfit_without(self, visit: int, perch: int) -> float:
        surveys = [each.survey for each in self.problem.likelihoods]
        surveys[visit] = surveys[visit].without_rows(surveys[visit].row_perches == perch)
        offsets = [np.zeros(len(survey.positions_m)) for survey in surveys]
        return _refitted(surveys, self.best, offsets, self.model_error, [self.best]).misfit

    def residuals(self, visit: int) -> Residuals:
        features = visit_features(self.best, visit, self.problem.decay)
        return self.problem.likelihoods[visit].residuals(features)


def search(surveys: Sequence[Survey], guess: tuple[float, float] | None = None) -> SearchResult:
    """`surveys` are this visit's and the baseline's. `guess` is a crack's location and compliance.

    The likelihood is linear about a reference beam, so a rough search first finds a good one.
    """
    girder = surveys[0].girder
    starts = [Hypothesis.intact(girder, kind, Drift.EVERYTHING) for kind in BeamKind]
    starts = [start.with_crack(*guess) for start in starts] if guess else starts
    offsets = [np.zeros(len(survey.positions_m)) for survey in surveys]
    result = _refitted(surveys, starts[0], offsets, _ROUGH, starts)
    result = _explored(_recentred(result, _ROUGH), [Drift.EVERYTHING], stride=2)
    drifts = list(Drift) if len(surveys) > 1 else [Drift.EVERYTHING]
    for _ in range(3):
        before = result.best
        result = _explored(_with_likeliest_model_error(result), drifts, stride=1)
        if _alike(before, result.best, girder.depth_m / girder.span_m):
            break
    if result.misfit > 1.3:
        # Only now, when no crack can explain the misfit, is it taken for noise.
        noisier = replace(result.model_error, noise_factor=result.misfit**0.5)
        result = _explored(_recentred(result, noisier), drifts, stride=1)
    return result


def fit_as_sound(surveys: Sequence[Survey]) -> SearchResult:
    """For a rehearsal, which is known to have no crack to search for."""
    starts = [Hypothesis.intact(surveys[0].girder, kind, Drift.EVERYTHING) for kind in BeamKind]
    offsets = [np.zeros(len(survey.positions_m)) for survey in surveys]
    return _with_likeliest_model_error(_refitted(surveys, starts[0], offsets, _ROUGH, starts))


def _strength(hypothesis: Hypothesis, depth: float) -> float:
    """About the largest share by which its cracks can lower a frequency."""
    added = 2 * decay_length(depth) * hypothesis.compliances.sum()
    return float(added / (1 + 2 * added))


def _alike(before: Hypothesis, after: Hypothesis, depth: float) -> bool:
    """Whether the first was a good enough reference for the second."""
    strengths = _strength(before, depth), _strength(after, depth)
    if max(strengths) < 0.02:
        return True
    moved = (
        np.abs(before.locations[:, None] - after.locations).min(axis=1, initial=1).max(initial=0)
    )
    return bool(moved < 0.04 and abs(strengths[0] - strengths[1]) < 0.25 * max(strengths))


def _refitted(
    surveys: Sequence[Survey],
    reference: Hypothesis,
    offsets: Sequence[Floats],
    model_error: ModelError,
    starts: Iterable[Hypothesis],
) -> SearchResult:
    girder = surveys[0].girder
    decay = decay_length(girder.depth_m / girder.span_m)
    likelihoods = [
        Likelihood(survey, visit_features(reference, visit, decay), offsets[visit], model_error)
        for visit, survey in enumerate(surveys)
    ]
    problem = Problem(likelihoods, reference)
    return SearchResult(problem, _ranked(problem.fit(starts)), model_error)


def _recentred(result: SearchResult, model_error: ModelError) -> SearchResult:
    """Linearise again about the best, and refit the leader of each kind of beam."""
    surveys = [each.survey for each in result.problem.likelihoods]
    offsets = [result.residuals(visit).offsets_m for visit in range(len(surveys))]
    leaders = {h.kind: h for h in reversed(result.hypotheses)}.values()
    return _refitted(surveys, result.best, offsets, model_error, leaders)


def _with_likeliest_model_error(result: SearchResult) -> SearchResult:
    """Allow for a crack's true shape, and for perches less exact than stated."""
    girder = result.problem.girder
    strength = _strength(result.best, girder.depth_m / girder.span_m)
    floor = result.best.log_evidence - 2 * _NEGLIGIBLE_LOG_EVIDENCE
    result = replace(result, hypotheses=[h for h in result.hypotheses if h.log_evidence > floor])
    tightest = ModelError(0.006 * strength, 0.015 * strength, _POSITION_SDS_M[0], _PERCH_GAINS[0])
    likeliest = _recentred(result, tightest)
    while rivals := [
        (_recentred(likeliest, wider), doubt) for wider, doubt in _wider(likeliest.model_error)
    ]:
        rival, doubt = max(rivals, key=lambda each: each[0].best.log_evidence - each[1])
        if rival.best.log_evidence - doubt < likeliest.best.log_evidence:
            break
        likeliest = _recentred(rival, rival.model_error)
    return likeliest


def _wider(model_error: ModelError) -> Iterable[tuple[ModelError, float]]:
    """The next wider spread of positions and of gains, each with the log odds against it."""
    for position_m in [sd for sd in _POSITION_SDS_M if sd > model_error.position_m][:1]:
        yield replace(model_error, position_m=position_m), 2.0
    for gain in [sd for sd in _PERCH_GAINS if sd > model_error.perch_gain][:1]:
        yield replace(model_error, perch_gain=gain), 0.0 if gain < 0.02 else 3.0


def _explored(result: SearchResult, drifts: Sequence[Drift], stride: int) -> SearchResult:
    problem = result.problem
    found: dict[tuple[object, ...], Hypothesis] = {}

    def consider(starts: Iterable[Hypothesis]) -> None:
        fresh = {start.key: start for start in starts}
        best_cost = min((h.cost for h in found.values()), default=np.inf)
        for fitted in problem.fit(fresh.values(), best_cost):
            if fitted.key not in found or fitted.cost < found[fitted.key].cost:
                found[fitted.key] = fitted

    seeds = [replace(seed, drift=drift) for seed in result.hypotheses for drift in drifts]
    consider(seeds)
    consider(seed.without_cracks() for seed in seeds)
    # The first drift is the least. The others are swept only if the data ask for them.
    floor = _ranked(found.values())[0].log_evidence - _WORTH_A_SWEEP
    swept = {drifts[0], *(h.drift for h in found.values() if h.log_evidence > floor)}
    for seed in (seed for seed in seeds if seed.drift in swept):
        bare = seed.without_cracks()
        size = float(seed.compliances.max(initial=0.15))
        history = seed.histories[seed.compliances.argmax()] if seed.cells else "new"
        consider(bare.with_crack(x, size, history) for x in _GRID[::stride])
    # A long zone can be too smooth for any one crack to hint at it.
    sound = _ranked(h for h in found.values() if not h.cells)[0]
    consider(sound.with_crack(x, 1.0, "new", _ZONE_LENGTHS[-1]) for x in _GRID[4::8])
    for count in range(MAX_CRACKS + 1):
        rivals = _ranked(h for h in found.values() if len(h.cells) == count)
        best = _ranked(found.values())[0]
        if not rivals or (
            count > len(best.cells) and rivals[0].log_evidence < best.log_evidence - 3
        ):
            break
        if count:
            consider(_variations(rivals[0], len(problem.likelihoods) > 1, stride))
        if count and best.cells:
            consider(_zones(rivals[0]))
            rivals = _ranked(h for h in found.values() if len(h.cells) == count)
        if count < MAX_CRACKS:
            consider(_extensions(problem, rivals[0], stride))
    if any((best := _ranked(found.values())[0]).is_zone):
        consider(_variations(best, len(problem.likelihoods) > 1, stride))
    return replace(result, hypotheses=_ranked(found.values()))


def _extensions(problem: Problem, base: Hypothesis, stride: int) -> Iterable[Hypothesis]:
    """One more crack, wherever the misfit hints at one; beside the mirror of a lone crack too."""
    histories = _HISTORIES[: len(problem.likelihoods)]
    bases = [base]
    if len(base.cells) == 1:
        mirror = 1 - base.locations[0], base.compliances[0], base.histories[0]
        bases.append(base.without_cracks().with_crack(*mirror))
    for history in histories if base.cells else histories[1:]:
        sizes, sds = problem.added_crack(base, _GRID, old=history != "new")
        if (sizes / sds).max() > _SUGGESTIVE:
            for each, index in product(bases, range(0, CELLS, 2 if base.cells else stride)):
                yield each.with_crack(_GRID[index], np.clip(sizes[index], 0.1, 1.5), history)


def _variations(base: Hypothesis, has_baseline: bool, stride: int) -> Iterable[Hypothesis]:
    """Each crack moved a little, mirrored, or given another history."""
    cracks = list(zip(base.locations, base.compliances, base.histories, base.lengths, strict=True))
    for flips in product((False, True), repeat=len(cracks)):
        mirrored = base.without_cracks()
        for flip, (x, size, history, length) in zip(flips, cracks, strict=True):
            mirrored = mirrored.with_crack(1 - x if flip else x, size, history, length)
        yield mirrored
    for index, (x, size, history, length) in enumerate(cracks):
        others = base.without_crack(index)
        for other in _HISTORIES if has_baseline else [history]:
            if len(cracks) > 1 or other != history or base.is_zone[index]:
                near = np.minimum(np.abs(_GRID - x), np.abs(_GRID + x - 1)) < 0.07 / stride
                yield from (others.with_crack(place, size, other, length) for place in _GRID[near])


def _zones(base: Hypothesis) -> Iterable[Hypothesis]:
    """Each crack spread over a length, and each two joined into one zone, on either side."""
    x, sizes = base.locations, base.compliances
    for index, length, kind in product(
        range(len(x)), _ZONE_LENGTHS, dict.fromkeys((base.kind, BeamKind.AS_BUILT))
    ):
        others = replace(base.without_crack(index), kind=kind)
        for place in (x[index], 1 - x[index]):
            yield others.with_crack(place, sizes[index], base.histories[index], length)
    for first, second in combinations(range(len(x)), 2):
        others, size = (
            base.without_crack(second).without_crack(first),
            float(sizes[[first, second]].sum()),
        )
        for one, other in product((x[first], 1 - x[first]), (x[second], 1 - x[second])):
            length = float(np.clip(1.7 * abs(one - other), _ZONE_LENGTHS[0], 0.9))
            yield others.with_crack((one + other) / 2, size, base.histories[first], length)


def _ranked(hypotheses: Iterable[Hypothesis]) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.log_evidence)
