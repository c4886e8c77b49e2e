"""Search the hyperparameters of one of the girder paper's networks, with Ray Tune.

The first trial is table 1's, and the others are random. They are ranked by validation loss, and
never see the test cases. What --set gives is not searched.
"""

import argparse
import json
import math
import sys
from functools import partial
from typing import Any

from spanperch.cli import recipe_options
from spanperch.cli.options import add_json, add_seed
from spanperch.cli.worker_options import add_workers
from spanperch_core.errors import InputError, require_between
from spanperch_models.papers.recipes import TABLE_1, Run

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
    from spanperch_models.papers.jobs import CHOICES, validation_loss

    require_between("the number of trials", arguments.trials, 1, 10_000)
    require_between("the seed", arguments.seed, 0, 1e9)
    recipe, fixed = recipe_options.recipe(arguments, arguments.target), dict(arguments.set)
    base = Run(recipe, recipe_options.spacing_m(arguments.spacing), arguments.seed)
    choices = {name: values for name, values in CHOICES.items() if name not in fixed}
    if not choices:
        raise InputError("--set leaves nothing to search")
    require_ray()
    finished = 0

    def report(settings: dict[str, Any], loss: float | None) -> None:
        nonlocal finished
        finished += 1
        line = f"Trial {finished} of {arguments.trials}: {_line(fixed | settings, loss)}"
        print(line, file=sys.stderr, flush=True)

    trials = search(
        partial(validation_loss, base),
        choices,
        {name: getattr(recipe, name) for name in choices},
        arguments.trials,
        arguments.seed,
        arguments.cluster,
        arguments.workers or (None if arguments.cluster else local_slots(_MOST_BY_DEFAULT)),
        report,
    )
    ranked = sorted(
        ((fixed | settings, math.inf if loss is None else loss) for settings, loss in trials),
        key=lambda trial: (trial[1], sorted(trial[0].items())),
    )
    if not ranked or ranked[0][1] == math.inf:
        raise InputError("no trial finished")
    if arguments.json:
        rows = [{"settings": s, "validation_loss": x if x < math.inf else None} for s, x in ranked]
        print(json.dumps({"trials": rows}, sort_keys=True))
        return
    print("Validation loss, best first, with the options for `spanperch study`:")
    for settings, loss in ranked:
        print(_line(settings, loss))


def _line(settings: dict[str, Any], loss: float | None) -> str:
    options = " ".join(f"--set {name}={value:g}" for name, value in sorted(settings.items()))
    return f"{'failed' if loss in (None, math.inf) else f'{loss:.5f}':<7}  {options}"
