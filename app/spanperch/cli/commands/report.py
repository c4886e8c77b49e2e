"""Write the inspection report of a recording, as PDF, CSV or JSON by the output's ending.

The latest revision is reported if it still stands; otherwise the recording is analysed afresh and
the report is a draft. Nothing but the report is written.
"""

import argparse
import sys
from pathlib import Path

from spanperch.cli import options, paper_options
from spanperch_core.errors import InputError
from spanperch_core.files import require_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    options.add_baseline(parser)
    parser.add_argument("--revision", type=int, metavar="N", help="a stored revision")
    paper_options.add_units_and_paper(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.case import Case
    from spanperch.records.load_tests import tested
    from spanperch.report.report import Report
    from spanperch.views.reports import require_report_name, write_load_test, write_report

    if arguments.revision is not None and arguments.baseline is not None:
        raise InputError("a stored revision keeps its baseline; leave out --revision to change it")
    output = arguments.output
    require_report_name(output)
    require_writable(output, arguments.force)
    case = Case(arguments.file, arguments.baseline)
    units = paper_options.units(arguments)
    if case.recording.is_load_test:
        recording = case.review.corrections.applied_to(case.recording)
        test = tested(recording, arguments.baseline)
        write_load_test(test, recording, output, arguments.force, units, arguments.paper)
        return print(f"Saved {output}", file=sys.stderr)
    revision = case.current() if arguments.revision is None else case.revision(arguments.revision)
    report = Report(case, revision, units, arguments.paper)
    write_report(report, output, arguments.force)
    print(f"Saved {output}", file=sys.stderr)
