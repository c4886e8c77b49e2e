"""Give a load test's deflections, load distribution and dynamic allowance, each with an interval.

A test in a bridge folder is held against the one before it. It gives no load rating.
"""

import argparse
from pathlib import Path

from spanperch.cli import options, paper_options
from spanperch_core.errors import InputError
from spanperch_core.files import require_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    options.add_baseline(parser)
    options.add_output(parser, required=False)
    words = "write each run's deflections in time to the CSV, in place of the figures"
    parser.add_argument("--traces", action="store_true", help=words)
    paper_options.add_units_and_paper(parser)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.cli.finding_text import print_load_test
    from spanperch.records.load_tests import tested
    from spanperch.records.opening import corrected_recording

    output, units = arguments.output, paper_options.units(arguments)
    if output and len(arguments.files) > 1:
        raise InputError("-o takes one load test")
    if arguments.traces and not (output and output.suffix.lower() == ".csv"):
        raise InputError("--traces needs -o with a name that ends in .csv")
    if output:
        require_writable(output, arguments.force)
    for path in arguments.files:
        test = tested(recording := corrected_recording(path), arguments.baseline)
        if output:
            from spanperch.views.reports import write_load_test

            layout = units, arguments.paper, arguments.traces
            write_load_test(test, recording, output, arguments.force, *layout)
        print_load_test(test, recording.bridge, arguments.json, units)
