"""Repeat the pier paper's study: its CNN on raw signals and on fused images, beside its figures."""

import argparse
import json
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

from spanperch.cli.options import add_json, add_seed
from spanperch_core.errors import require_between

if TYPE_CHECKING:
    from spanperch_models.papers.pier_study import StudyResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--records", type=int, default=6000, help="split 6:2:2; default %(default)s"
    )
    parser.add_argument("--epochs", type=int, default=100, help="default %(default)s")
    add_seed(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    require_between("the number of records", arguments.records, 30, 30_000)
    require_between("the number of epochs", arguments.epochs, 1, 10_000)
    from spanperch_models.papers.pier_study import run_study

    results = run_study(
        arguments.records,
        arguments.epochs,
        arguments.seed,
        lambda line: print(line, file=sys.stderr, flush=True),
    )
    if arguments.json:
        print(json.dumps({"results": [asdict(result) for result in results]}))
        return
    for result in results:
        _print_result(result)


def _print_result(result: StudyResult) -> None:
    def line(name: str, values: Iterable[float], form: str) -> None:
        print(f"  {name:<16}" + "".join(f"{value:>7{form}}" for value in values))

    paper = f"; the paper has {result.paper_accuracy:.0%}" if result.paper_accuracy else ""
    print(f"{result.input}: {result.accuracy:.1%} right, from epoch {result.best_epoch}{paper}")
    line("called scenario", range(1, len(result.confusion) + 1), "d")
    for number, counts in enumerate(result.confusion, 1):
        line(f"truly {number}", counts, "d")
    line("precision", result.precision, ".3f")
    line("recall", result.recall, ".3f")
    line("F1", result.f1, ".3f")
    if result.paper_f1:
        line("the paper's F1", result.paper_f1, ".3f")
    print(flush=True)
