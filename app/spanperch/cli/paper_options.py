"""Options of the commands that print documents."""

import argparse

from spanperch.units import UNITS, Units


def add_units_and_paper(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--units", choices=UNITS, default="SI", help="of the PDF; CSV and JSON are always SI"
    )
    parser.add_argument("--paper", choices=("A4", "Letter"), default="A4")


def units(arguments: argparse.Namespace) -> Units:
    return UNITS[arguments.units]
