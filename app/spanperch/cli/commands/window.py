"""Open the window, on a recording, a bridge folder or a folder of either if one is given.

`spanperch` and `spanperch FILE` are short for this.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE")


def run(arguments: argparse.Namespace) -> None:
    from spanperch.views.launch import show_window

    show_window(arguments.file)
