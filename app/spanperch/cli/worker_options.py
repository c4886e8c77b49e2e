"""Options of the commands that spread their work."""

import argparse

_MOST_WORKERS = 1024


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=_count, metavar="N", help="jobs at once; by default, to suit the cores"
    )
    parser.add_argument(
        "--cluster", metavar="HOST:PORT", help="run on this Ray cluster, which you must trust"
    )


def _count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _MOST_WORKERS):
        raise argparse.ArgumentTypeError(f"must be from 1 to {_MOST_WORKERS}, not {text!r}")
    return int(text)
