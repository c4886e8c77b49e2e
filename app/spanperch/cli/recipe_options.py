"""Options that change the girder paper's recipe."""

import argparse
from dataclasses import replace
from typing import Any

from spanperch_core.errors import require_between
from spanperch_models.papers.recipes import LIMITS, TABLE_1, Recipe


def add_recipe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bfloat16", action="store_true", help="train in 16 bits, which some processors do faster"
    )
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"depart from table 1 in {', '.join(LIMITS)}; repeat for more",
    )


def recipe(arguments: argparse.Namespace, target: str) -> Recipe:
    return replace(TABLE_1[target], bfloat16=arguments.bfloat16, **dict(arguments.set))


def spacing_m(metres: float) -> float:
    """To the millimetre, so that a run's name says all of it."""
    require_between("the spacing", metres, 0.1, 2.5, "m")
    return round(metres, 3)


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    if name not in LIMITS:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(LIMITS)}")
    kind = type(LIMITS[name][0])
    try:
        return name, kind(value)
    except ValueError as error:
        number = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"{name} must be {number}, not {value!r}") from error
