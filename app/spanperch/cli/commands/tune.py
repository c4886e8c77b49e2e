"""Search the hyperparameters of one of the girder paper's networks, with Ray Tune.

The first trial is table 1's, and the others are random. They are ranked by validation loss, and
test figures are shown for the best and the first alone. What --set gives is not searched.
"""

import argparse
import json
import math
import sys
from dataclasses import fields
from functools import partial
from typing import Any

from spanperch.cli import recipe_options
from spanperch.cli.options import add_json, add_seed
from spanperch.cli.worker_options import add_workers
from spanperch_core.errors import InputError, require_between
from spanperch_models.papers.recipes import TABLE_1, Run
from spanperch_models.papers.scores import TOLERANCE_M, Scores

_MOST_BY_DEFAULT = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", choices=TABLE_1)
    parser.add_argument("--spacing", type=float, default=1.0, help="metres; default %(default)g")
    parser.add_argument("--trials", type=int, default=16, help="default %(default)s")
    recipe_options.add_recipe(parser)
    add_seed(parser)
    add_workers(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.jobs.choice import local_slots, require_ray
    from spanperch.jobs.cluster import search
    from spanperch_models.papers.jobs import CHOICES, trial

    require_between("the number of trials", arguments.trials, 1, 10_000)
    require_between("the seed", arguments.seed, 0, 1e9)
    recipe, fixed = recipe_options.recipe(arguments, arguments.target), dict(arguments.set)
    base = Run(recipe, recipe_options.spacing_m(arguments.spacing), arguments.seed)
    choices = {
        name: values for name, values in CHOICES[arguments.target].items() if name not in fixed
    }
    if not choices:
        raise InputError("--set leaves nothing to search")
    require_ray()
    finished = 0

    def report(settings: dict[str, Any], metrics: dict[str, Any]) -> None:
        nonlocal finished
        finished += 1
        line = f"Trial {finished} of {arguments.trials}: {_line(fixed | settings, metrics)}"
        print(line, file=sys.stderr, flush=True)

    first = {name: getattr(recipe, name) for name in choices}
    trials = search(
        partial(trial, base),
        choices,
        first,
        arguments.trials,
        arguments.seed,
        arguments.cluster,
        arguments.workers or (None if arguments.cluster else local_slots(_MOST_BY_DEFAULT)),
        report,
    )
    ranked = sorted(
        ((fixed | settings, metrics) for settings, metrics in trials),
        key=lambda each: (_loss(each[1]), sorted(each[0].items())),
    )
    if not ranked or _loss(ranked[0][1]) == math.inf:
        raise InputError("no trial finished")
    published = next((metrics for settings, metrics in trials if settings == first), {})
    tested = {"best": _scores(ranked[0][1]), "first": _scores(published)}
    if arguments.json:
        rows = [
            {"settings": s, "validation_loss": _loss(m) if _loss(m) < math.inf else None}
            for s, m in ranked
        ]
        print(json.dumps({"trials": rows, "test": tested}, sort_keys=True))
        return
    print("Validation loss, best first, with the options for `spanperch study`:")
    for settings, metrics in ranked:
        print(_line(settings, metrics))
    for name, scores in tested.items():
        if scores:
            within = f", {scores['within_pct']:.0f}% within {TOLERANCE_M:g} m"
            figures = "R² {r2:.2f}, MAE {mae:.2f}, P90 {p90:.2f}".format(**scores)
            print(f"The {name} trial's test: {figures}{within * (arguments.target == 'location')}")


def _loss(metrics: dict[str, Any]) -> float:
    return float(metrics.get("loss", math.inf))


def _scores(metrics: dict[str, Any]) -> dict[str, float] | None:
    """None for a trial that failed, or was given up."""
    names = [each.name for each in fields(Scores)]
    return {name: metrics[name] for name in names} if metrics.get("answered") else None


def _line(settings: dict[str, Any], metrics: dict[str, Any]) -> str:
    options = " ".join(f"--set {name}={value:g}" for name, value in sorted(settings.items()))
    if (loss := _loss(metrics)) == math.inf:
        return f"failed   {options}"
    return f"{loss:.5f}  {options}" + "  # given up" * (not _scores(metrics))
