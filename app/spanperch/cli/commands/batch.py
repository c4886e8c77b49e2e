"""List a folder's bridges or recordings with their verdicts, each against its own baseline.

With --reports, it also writes a PDF for each and one CSV of them all. No file is replaced.
"""

import argparse
import json
import sys
from pathlib import Path

from spanperch.cli import options, paper_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--reports", type=Path, metavar="FOLDER", help="write the reports here")
    paper_options.add_units_and_paper(parser)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.survey import survey
    from spanperch.report.files import write_batch
    from spanperch.wording import short_finding

    units, entries = paper_options.units(arguments), []
    for entry in survey(arguments.folder):
        entries.append(entry)
        finding = entry.revision.finding if entry.revision else None
        if arguments.json:
            outcome = finding.to_json() if finding else {"problem": entry.problem}
            print(
                json.dumps({"bridge": entry.name, **outcome, "file": str(entry.path)}), flush=True
            )
        elif finding:
            verdict = finding.verdict + " (simulated)" * finding.simulated
            print(
                entry.name, entry.date, verdict, short_finding(finding, units), sep="\t", flush=True
            )
        else:
            print(entry.name, entry.date, "not analysed", entry.problem, sep="\t", flush=True)
    if arguments.reports:
        for path in write_batch(entries, arguments.reports, units, arguments.paper):
            print(f"Saved {path}", file=sys.stderr)
