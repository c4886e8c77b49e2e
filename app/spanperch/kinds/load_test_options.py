"""The options that plan a load test in place of a visit."""

import argparse
from dataclasses import replace

from spanperch_core.errors import InputError
from spanperch_core.load_test_plan import Runs

NAMES = ("load_test", "runs", "speeds", "lanes")


def add_load_test(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("load test, of a deck or a beam").add_argument
    add("--load-test", action=argparse.BooleanOptionalAction, help="in place of a visit")
    add("--runs", type=int, metavar="N", help="in each lane at each speed; default 3")
    add("--speeds", type=float, nargs="+", metavar="M/S", help="default the vehicle's")
    add("--lanes", type=float, nargs="+", metavar="M", help="from the left edge")


def runs_from(arguments: argparse.Namespace, chosen: Runs | None = None) -> Runs | None:
    """None where it is a visit. `chosen` is what a folder's plan has, if that is a load test."""
    given = {"count": arguments.runs, "speeds_m_s": arguments.speeds, "lanes_m": arguments.lanes}
    given = {k: tuple(v) if isinstance(v, list) else v for k, v in given.items() if v is not None}
    is_load_test = chosen is not None if arguments.load_test is None else arguments.load_test
    if not is_load_test:
        if given:
            raise InputError("--runs, --speeds and --lanes are for a load test; add --load-test")
        return None
    return replace(chosen or Runs(), **given)
