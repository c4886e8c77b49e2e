"""Give one finding for each recording.

Excluded passes and corrected positions from its review apply. A bad file is reported, and the rest
go on.
"""

import argparse
import sys
from pathlib import Path

from spanperch.cli.finding_text import print_finding
from spanperch.cli.options import add_json, add_model
from spanperch_core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="an earlier visit")
    add_model(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    from spanperch.records.case import corrected_recording
    from spanperch.records.trained import analyze

    baseline = corrected_recording(arguments.baseline) if arguments.baseline else None
    status = 0
    for path in arguments.files:
        try:
            finding = analyze(corrected_recording(path), baseline, arguments.model)
            print_finding(finding, arguments.json)
        except InputError as error:
            print(f"spanperch: {error}", file=sys.stderr)
            status = 2
    return status
