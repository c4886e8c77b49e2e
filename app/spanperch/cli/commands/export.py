"""Write a recording's samples as CSV, UFF or MATLAB.

The format follows the ending of the output's name: .csv, .uff, .unv or .mat. Values are in m/s².
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from spanperch.cli.options import add_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    add_output(parser)
    parser.add_argument(
        "--vertical",
        action="store_true",
        help="one column a sensor, along the measured direction and without gravity",
    )


def run(arguments: argparse.Namespace) -> None:
    from spanperch.exporters.writers import export_recording
    from spanperch.records.opening import open_recording
    from spanperch.records.review_files import load_review

    stored = open_recording(arguments.file)
    corrections = load_review(stored).corrections
    recording = replace(corrections, excluded_passes=()).applied_to(stored)
    for note in export_recording(recording, arguments.output, arguments.force, arguments.vertical):
        print(note, file=sys.stderr)
    for name in corrections.excluded_passes:
        print(f"Pass {name} is exported too, though its review excludes it", file=sys.stderr)
    print(f"Wrote {arguments.output}")
