"""List a folder's bridges or recordings with their verdicts, each against its own baseline.

With --reports, it also writes a PDF for each and one CSV of them all. No file is replaced.
-o writes the office list, most pressing first, as .csv or .geojson.
A recording that cannot be analysed has a row that says why, and the exit status is then 2.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from spanperch.cli import options, paper_options
from spanperch.cli.worker_options import add_time_limit, add_workers, workers_for
from spanperch.kinds.wording import wording_of
from spanperch.wording import baseline_text
from spanperch_core.files import require_writable

if TYPE_CHECKING:
    from spanperch.records.listing import Entry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--reports", type=Path, metavar="FOLDER", help="write the reports here")
    parser.add_argument("--filter", default="", metavar="WORDS", help="for the list that -o writes")
    options.add_output(parser, required=False)
    paper_options.add_units_and_paper(parser)
    options.add_baseline(parser, by_name=False)
    add_workers(parser)
    add_time_limit(parser)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    from spanperch.jobs.batch import entries_of
    from spanperch.records.listing import NO_VISIT, sources_under
    from spanperch.report.office import office_list, require_list_name, write_list
    from spanperch.views.reports import write_batch

    units, entries = paper_options.units(arguments), []
    if arguments.output:
        require_list_name(arguments.output)
        require_writable(arguments.output, arguments.force)
    sources, out = sources_under(arguments.folder), sys.stdout  # which a cluster redirects
    with workers_for(arguments, len(sources)) as workers:
        for entry in entries_of(sources, arguments.baseline, workers):
            entries.append(entry)
            print(_line(entry, arguments), file=out, flush=True)
    problems = [f"{e.path}: {e.problem}" for e in entries if e.problem not in ("", NO_VISIT)]
    if arguments.output:
        rows = [each.values() for each in office_list(entries, arguments.filter)]
        write_list(rows, arguments.output, arguments.force)
    if arguments.reports:
        written, unwritten = write_batch(entries, arguments.reports, units, arguments.paper)
        problems += unwritten
        for path in written:
            print(f"Saved {path}", file=sys.stderr)
    for problem in problems:
        print(f"spanperch: {problem}", file=sys.stderr)
    return 2 if problems else 0


def _line(entry: Entry, arguments: argparse.Namespace) -> str:
    finding = None
    if revision := entry.revision:  # one signed under 0.2 has the note only on itself
        finding = replace(revision.finding, baseline_note=revision.baseline_note or None)
    if arguments.json:
        outcome = finding.to_json() if finding else {"problem": entry.problem}
        return json.dumps({"bridge": entry.name, **outcome, "file": str(entry.path)})
    if not finding:
        return "\t".join((entry.name, entry.date, "not analysed", entry.problem))
    verdict = finding.verdict + " (simulated)" * finding.simulated
    found = wording_of(finding, paper_options.units(arguments)).short()
    return "\t".join(
        (entry.name, entry.date, verdict, found, baseline_text(finding), finding.status)
    )
