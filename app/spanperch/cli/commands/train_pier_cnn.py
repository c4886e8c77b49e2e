"""Train the frame's pier CNN from nothing, as the bundled one was."""

import argparse
import sys

from spanperch.cli.options import add_output, add_seed
from spanperch_core.errors import require_between
from spanperch_core.files import require_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=int, default=7000, help="default %(default)s")
    parser.add_argument(
        "--records", type=int, default=220_000, help="to simulate; default %(default)s"
    )
    add_seed(parser)
    add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    require_between("the number of steps", arguments.steps, 1, 1e7)
    require_between("the number of records", arguments.records, 100, 3e6)
    require_writable(arguments.output, arguments.force)
    from spanperch_models.frame.training import train_cnn

    train_cnn(
        arguments.output,
        arguments.steps,
        arguments.records,
        arguments.seed,
        lambda line: print(line, file=sys.stderr, flush=True),
    )
    print(arguments.output)
