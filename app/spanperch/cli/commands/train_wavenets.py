"""Train the girder's location and severity WaveNets from nothing, as the bundled ones were."""

import argparse
import sys

from spanperch.cli.options import add_output, add_seed
from spanperch_core.errors import require_between
from spanperch_core.files import require_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=int, default=5000, help="default %(default)s")
    parser.add_argument(
        "--visits", type=int, default=500, help="inspections to simulate; default %(default)s"
    )
    parser.add_argument("--workers", type=int, default=0, help="processes that make examples")
    add_seed(parser)
    add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    require_between("the number of steps", arguments.steps, 1, 1e7)
    require_between("the number of visits", arguments.visits, 1, 1e5)
    require_between("the number of workers", arguments.workers, 0, 256)
    require_writable(arguments.output, arguments.force)
    from spanperch_models.girder.training import train_networks

    train_networks(
        arguments.output,
        arguments.steps,
        arguments.visits,
        arguments.seed,
        arguments.workers,
        lambda line: print(line, file=sys.stderr, flush=True),
    )
    print(arguments.output)
