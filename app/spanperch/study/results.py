"""A study's finished cells in one shape, whichever model gave them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from spanperch.study.folder import StudyFolder
from spanperch_models.papers import cases
from spanperch_models.papers.recipes import SEEDS, SPACINGS_M, TABLE_1
from spanperch_models.papers.scores import Scores, score

RECIPE, WAVENETS, FINDING = MODELS = ("Reproduction", "Bundled WaveNets", "Whole finding")
UNITS = {"location": "m", "severity": "points"}


@dataclass(frozen=True)
class Result:
    """An estimate is NaN where the model gave none."""

    model: str
    target: str
    noisy: bool
    spacing_m: float
    seed: int | None
    estimates: tuple[float, ...]
    field_case: float

    @property
    def truths(self) -> tuple[float, ...]:
        return cases.truths(self.target, cases.TEST)

    @property
    def scores(self) -> Scores:
        return score(self.truths, self.estimates, self.field_case)


class Results:
    """`spacings_m` and `seeds` are the paper's, and any others that were run."""

    def __init__(self, folder: StudyFolder) -> None:
        self.all = list(_results(folder))
        self.spacings_m = sorted({*SPACINGS_M, *(r.spacing_m for r in self.all)}, reverse=True)
        self.seeds = sorted({*SEEDS, *(outcome.run.seed for outcome in folder.outcomes)})

    def of(self, model: str, target: str, noisy: bool, spacing_m: float | None) -> list[Result]:
        """One for each seed, at one spacing or at all."""
        return [
            each
            for each in self.all
            if (each.model, each.target, each.noisy) == (model, target, noisy)
            and spacing_m in (None, each.spacing_m)
        ]


def _results(folder: StudyFolder) -> Iterator[Result]:
    for each in folder.outcomes:
        target, cell = each.run.recipe.target, (each.run.spacing_m, each.run.seed)
        yield Result(RECIPE, target, False, *cell, each.estimates, each.field_case)
        yield Result(RECIPE, target, True, *cell, each.noisy_estimates, each.noisy_field_case)
    for bundled in folder.bundled:
        for noisy, answers in ((False, bundled.clean), (True, bundled.noisy)):
            for model, cracks in (
                (WAVENETS, [answer.wavenet for answer in answers]),
                (FINDING, [answer.found for answer in answers]),
            ):
                for name in TABLE_1:
                    *tested, field = (cases.truths(name, [c])[0] if c else math.nan for c in cracks)
                    yield Result(model, name, noisy, bundled.spacing_m, None, tuple(tested), field)
