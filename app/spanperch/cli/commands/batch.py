"""List a folder's bridges or recordings with their verdicts, each against its own baseline.

With --reports, it also writes a PDF for each and one CSV of them all. No file is replaced.
A recording that cannot be analysed has a row that says why, and the exit status is then 2.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from spanperch.cli import options, paper_options
from spanperch.kinds.wording import wording_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--reports", type=Path, metavar="FOLDER", help="write the reports here")
    paper_options.add_units_and_paper(parser)
    options.add_baseline(parser, by_name=False)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    from spanperch.records.listing import NO_VISIT, list_bridges
    from spanperch.views.reports import write_batch
    from spanperch.wording import baseline_text

    units, entries = paper_options.units(arguments), []
    for entry in list_bridges(arguments.folder, baseline=arguments.baseline):
        entries.append(entry)
        finding = None
        if revision := entry.revision:  # one signed under 0.2 has the note only on itself
            finding = replace(revision.finding, baseline_note=revision.baseline_note or None)
        if arguments.json:
            outcome = finding.to_json() if finding else {"problem": entry.problem}
            print(
                json.dumps({"bridge": entry.name, **outcome, "file": str(entry.path)}), flush=True
            )
        elif finding:
            verdict = finding.verdict + " (simulated)" * finding.simulated
            words = wording_of(finding, units).short(), baseline_text(finding), finding.status
            print(entry.name, entry.date, verdict, *words, sep="\t", flush=True)
        else:
            print(entry.name, entry.date, "not analysed", entry.problem, sep="\t", flush=True)
    problems = [f"{e.path}: {e.problem}" for e in entries if e.problem not in ("", NO_VISIT)]
    if arguments.reports:
        written, unwritten = write_batch(entries, arguments.reports, units, arguments.paper)
        problems += unwritten
        for path in written:
            print(f"Saved {path}", file=sys.stderr)
    for problem in problems:
        print(f"spanperch: {problem}", file=sys.stderr)
    return 2 if problems else 0
