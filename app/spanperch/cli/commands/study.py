"""Repeat the girder paper's study, spacings by seeds, beside its figures and the bundled models.

Each finished run is a file in FOLDER, and the same command goes on from wherever it stopped. The
whole study takes a day of one core. The folder's study-*.md and .png are written afresh each time.
"""

import argparse
import sys
from pathlib import Path

from spanperch.cli import recipe_options
from spanperch.cli.options import add_json
from spanperch.cli.worker_options import add_workers
from spanperch_core.errors import InputError, require_between
from spanperch_models.papers.recipes import SEEDS, SPACINGS_M, TABLE_1, Run

_MODELS = (*TABLE_1, "bundled")
_MOST_BY_DEFAULT = 2  # a location run needs 3 GB or more


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--models", nargs="+", choices=_MODELS, default=_MODELS)
    parser.add_argument("--spacings", nargs="+", type=float, default=SPACINGS_M, metavar="METRES")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS, metavar="N")
    recipe_options.add_recipe(parser)
    parser.add_argument(
        "--no-training", action="store_true", help="only write up what is already finished"
    )
    parser.add_argument(
        "--save-every",
        type=float,
        default=120.0,
        metavar="SECONDS",
        help="between checkpoints; default %(default)g",
    )
    add_workers(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    from spanperch.study.folder import StudyFolder

    problems = [] if arguments.no_training else _fill(arguments)
    for problem in problems:
        print(f"spanperch: {problem}", file=sys.stderr)
    folder = StudyFolder(arguments.folder)
    if not (folder.outcomes or folder.bundled):
        raise InputError(f"{folder.path}: holds no finished runs")
    from spanperch.study.tables import tables
    from spanperch.study.writing import as_json, write_results

    write_results(folder)
    print(as_json(folder) if arguments.json else tables(folder).rstrip())
    return 2 if problems else 0


def _fill(arguments: argparse.Namespace) -> list[str]:
    from spanperch.jobs.choice import open_workers
    from spanperch.records.document import make_folder
    from spanperch.study.folder import StudyFolder
    from spanperch.study.running import fill

    require_between("the time between checkpoints", arguments.save_every, 0, 86_400, "s")
    for seed in arguments.seeds:
        require_between("a seed", seed, 0, 1e9)
    spacings_m = list(dict.fromkeys(map(recipe_options.spacing_m, arguments.spacings)))
    recipes = [recipe_options.recipe(arguments, t) for t in TABLE_1 if t in arguments.models]
    folder = StudyFolder(arguments.folder)
    folder.require_same(recipes)
    done = {each.run for each in folder.outcomes} | {each.spacing_m for each in folder.bundled}
    # Seeds last, so that a study cut short has every spacing.
    cells = (Run(r, s, seed) for seed in arguments.seeds for s in spacings_m for r in recipes)
    runs = [each for each in dict.fromkeys(cells) if each not in done]
    bundled = [s for s in spacings_m if "bundled" in arguments.models and s not in done]
    if not (runs or bundled):
        return []
    with open_workers(arguments.cluster, arguments.workers, _MOST_BY_DEFAULT, gpus=True) as workers:
        make_folder(folder.path)
        return fill(folder, runs, bundled, workers, arguments.save_every, _say)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
