"""A study's tables, as Markdown, beside the paper's."""

import math
import statistics
from collections.abc import Iterable, Iterator, Sequence

from spanperch.study.folder import StudyFolder
from spanperch.study.results import FINDING, MODELS, RECIPE, UNITS, Result, Results
from spanperch_models.papers import cases
from spanperch_models.papers.recipes import TABLE_1
from spanperch_models.papers.scores import PUBLISHED, PUBLISHED_R2, TOLERANCE_M

NOT_RUN = "not run"
_NO_VALUE = "–"
_DECIMALS = {"r2": 3, "within_pct": 1}


def tables(folder: StudyFolder) -> str:
    results = Results(folder)
    lines = [
        "# The girder paper's study: results",
        "",
        f"Written by `spanperch study`. All data are simulated, and each row is of the same "
        f"{len(cases.TEST)} test cases, but for the paper's, which are its own. ± is the standard "
        f"deviation between seeds, and {_NO_VALUE} is a value that was not given.",
        "",
        *_runs(folder, results),
    ]
    for target in TABLE_1:
        for noisy in (False, True):
            lines += ["", f"## {target.title()}, {'with sensor noise' if noisy else 'clean'}", ""]
            if not noisy:
                lines += [f"The paper's R² is {PUBLISHED_R2[target]} over all its spacings.", ""]
            lines += _scores(results, target, noisy)
    return "\n".join(lines) + "\n"


def _runs(folder: StudyFolder, results: Results) -> Iterator[str]:
    done = {(o.run.recipe.target, o.run.spacing_m, o.run.seed) for o in folder.outcomes}
    columns = [(target, seed) for target in TABLE_1 for seed in results.seeds]
    yield from ("## Runs", "")
    yield from _table(
        ["S (m)", *(f"{target.title()}, seed {seed}" for target, seed in columns)],
        (
            [f"{s:g}", *("done" if (t, s, seed) in done else NOT_RUN for t, seed in columns)]
            for s in results.spacings_m
        ),
    )
    yield ""
    for target, published in TABLE_1.items():
        if recipe := folder.recipe(target):
            departures = ", ".join(recipe.departures_from(published))
            yield f"- {target.title()}: table 1's recipe{departures and f', but {departures}'}."
    versions = {pair for each in folder.bundled for pair in each.model_versions.items()}
    if versions:
        yield f"- Bundled: {', '.join(' '.join(pair) for pair in sorted(versions))}."


def _scores(results: Results, target: str, noisy: bool) -> Iterator[str]:
    unit = UNITS[target]
    columns = {"r2": "R²"} | {key: f"{key.upper()} ({unit})" for key in ("mae", "p90", "p95")}
    if target == "location":
        columns["within_pct"] = f"Within {TOLERANCE_M:g} m (%)"
    columns["field_case"] = "15% at 5 m reads"
    rows = []
    for spacing_m in results.spacings_m:
        if not noisy and (paper := PUBLISHED[target].get(spacing_m)):
            cells = (_spread(key, *paper[key]) if key in paper else _NO_VALUE for key in columns)
            rows.append([f"{spacing_m:g}", "Paper, 3 seeds", *cells])
        for model in MODELS:
            seeds = results.of(model, target, noisy, spacing_m)
            cells = (_over_seeds(key, seeds) if seeds else "" for key in columns)
            rows.append([f"{spacing_m:g}", _label(model, seeds), *cells])
    return _table(["S (m)", "Model", *columns.values()], rows)


def _label(model: str, seeds: Sequence[Result]) -> str:
    if not seeds:
        return f"{model}: {NOT_RUN}"
    label = f"{model}, {len(seeds)} seed{'s' * (len(seeds) > 1)}" if model == RECIPE else model
    answered, asked = sum(r.scores.answered for r in seeds), len(seeds) * len(cases.TEST)
    if answered < asked:
        label += f" ({'found' if model == FINDING else 'answered'} {answered} of {asked})"
    return label


def _over_seeds(key: str, seeds: Sequence[Result]) -> str:
    values = [getattr(each.scores, key) for each in seeds]
    if not all(map(math.isfinite, values)):
        return "no crack" if key == "field_case" and seeds[0].model == FINDING else _NO_VALUE
    return _spread(key, statistics.mean(values), statistics.stdev(values) if values[1:] else None)


def _spread(key: str, mean: float, sd: float | None) -> str:
    form = ".2e" if abs(mean) >= 1e5 else f".{_DECIMALS.get(key, 2)}f"
    return f"{mean:{form}}" if sd is None else f"{mean:{form}} ± {sd:{form}}"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield f"| {' | '.join(heads)} |"
    yield "|---" * len(heads) + "|"
    yield from (f"| {' | '.join(row)} |" for row in rows)
