"""A study on disk: one JSON file for each finished cell, and a checkpoint for each begun run."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from spanperch.records.document import load_json, make_folder
from spanperch_core.errors import InputError
from spanperch_core.files import replacing
from spanperch_models.papers import cases
from spanperch_models.papers.bundled import BundledResult
from spanperch_models.papers.recipes import TABLE_1, Recipe, Run, RunResult


class StudyFolder:
    """It holds one recipe for each target, so that no table can mix two."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.outcomes: list[RunResult] = []
        self.bundled: list[BundledResult] = []
        for target in TABLE_1:
            for file in sorted(path.glob(f"{target}-spacing-*.json")):
                self.outcomes.append(self._checked(file, load_json(file, RunResult)))
        for file in sorted(path.glob("bundled-spacing-*.json")):
            outcome = load_json(file, BundledResult)
            _require_named(file, outcome)
            truths = [*cases.TEST, cases.FIELD_CASE]
            if any([a.truth for a in each] != truths for each in (outcome.clean, outcome.noisy)):
                raise InputError(f"{file}: is not of this study's test cases; move it away")
            self.bundled.append(outcome)

    def recipe(self, target: str) -> Recipe | None:
        recipes = (outcome.run.recipe for outcome in self.outcomes)
        return next((each for each in recipes if each.target == target), None)

    def require_same(self, recipes: Iterable[Recipe]) -> None:
        for recipe in recipes:
            if (kept := self.recipe(recipe.target)) and kept != recipe:
                raise InputError(
                    f"{self.path}: its {recipe.target} runs have {_difference(kept, recipe)}; "
                    "give the same --bfloat16 and --set as they had, or use another folder"
                )
            for begun in self.path.glob(f"checkpoints/{recipe.target}-*"):
                if not begun.name.endswith(_digest(recipe)) and any(begun.glob("[!.]*")):
                    raise InputError(
                        f"{begun}: is an unfinished run of another recipe; "
                        "give the same --bfloat16 and --set as it had, or delete it"
                    )

    def checkpoint(self, run: Run) -> Path:
        """In a folder of its own, which also takes the scraps of a saving that was killed."""
        folder = self.path / "checkpoints" / f"{run.name}-{_digest(run.recipe)}"
        return make_folder(folder) / "state.safetensors"

    def keep(self, outcome: RunResult | BundledResult) -> None:
        path = self.path / _file_name(outcome)
        if not path.exists():  # another command may have finished it meanwhile
            with replacing(path) as scratch:
                scratch.write_text(json.dumps(asdict(outcome)) + "\n", encoding="utf-8")
        if isinstance(outcome, RunResult):
            shutil.rmtree(self.checkpoint(outcome.run).parent, ignore_errors=True)

    def _checked(self, file: Path, outcome: RunResult) -> RunResult:
        _require_named(file, outcome)
        recipe = outcome.run.recipe
        if (kept := self.recipe(recipe.target)) and kept != recipe:
            raise InputError(
                f"{file}: has {_difference(recipe, kept)} as other runs here; move it away"
            )
        tested = {len(outcome.estimates), len(outcome.noisy_estimates)} == {len(cases.TEST)}
        if not tested or outcome.truths != cases.truths(recipe.target, cases.TEST):
            raise InputError(f"{file}: is not of this study's test cases; move it away")
        return outcome


def _file_name(outcome: RunResult | BundledResult) -> str:
    if isinstance(outcome, RunResult):
        return f"{outcome.run.name}.json"
    return f"bundled-spacing-{outcome.spacing_m:g}.json"


def _require_named(file: Path, outcome: RunResult | BundledResult) -> None:
    """A copy under another name would be counted twice."""
    if file.name != _file_name(outcome):
        raise InputError(f"{file}: holds the result of {_file_name(outcome)}; move it away")


def _difference(ours: Recipe, other: Recipe) -> str:
    return f"{', '.join(ours.departures_from(other))}, not {', '.join(other.departures_from(ours))}"


def _digest(recipe: Recipe) -> str:
    return hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]
