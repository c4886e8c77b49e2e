"""Judge each visit to a bridge on those before it: baseline, unchanged or changed.

A source is a bridge folder, or a table headed like: date, temperature (°C), f1 (Hz), f2 (Hz).
"""

import argparse
import json
from pathlib import Path

from spanperch.cli import paper_options
from spanperch.cli.options import add_json
from spanperch.cli.worker_options import add_time_limit, add_workers, workers_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", type=Path, nargs="+", metavar="SOURCE")
    parser.add_argument(
        "--repair",
        action="append",
        default=[],
        metavar="DATE",
        help="the first visit from this date on is a new reference",
    )
    parser.add_argument("--plot", type=Path, metavar="PDF", help="of one source's history")
    parser.add_argument("--force", action="store_true", help="replace the plot")
    paper_options.add_units_and_paper(parser)
    add_workers(parser)
    add_time_limit(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.cli.change_text import title, visit_json
    from spanperch.importers.dates import typed_date
    from spanperch.jobs.history import read_history, store_visits, unstored_visits
    from spanperch_core.errors import InputError

    if arguments.plot and len(arguments.sources) > 1:
        raise InputError("--plot takes one source")
    repairs = [typed_date(text) for text in arguments.repair]
    with workers_for(arguments, len(unstored := unstored_visits(arguments.sources))) as workers:
        if workers:
            store_visits(unstored, workers)
    for source in arguments.sources:
        visits = read_history(source, repairs)
        if arguments.plot:
            from spanperch.views.pdf.history import write_history

            layout = paper_options.units(arguments), arguments.paper
            write_history(source.resolve().name, visits, arguments.plot, arguments.force, *layout)
        if arguments.json:
            listed = [visit_json(visit) for visit in visits]
            print(json.dumps({"source": str(source), "visits": listed}), flush=True)
            continue
        print(source)
        for visit in visits:
            print(f"  {title(visit.record)}: {visit.status.upper()}. {visit.change.summary}")
        for note in visits[-1].change.notes:
            print(f"  {note}")
