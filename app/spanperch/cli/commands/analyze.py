"""Give one finding for each recording, or for each under a folder.

Each is judged against its own baseline, with the corrections in its review. A bad file is reported,
and the rest go on. Findings come in order, however many workers make them.
"""

import argparse
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TextIO

from spanperch.cli.finding_text import print_finding
from spanperch.cli.options import add_baseline, add_json, add_model
from spanperch.cli.worker_options import add_workers
from spanperch_core.finding import Finding

_FILES_A_WORKER = 8  # starting one takes as long as this many analyses
_MOST_BY_DEFAULT = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="or a folder")
    add_baseline(parser)
    add_model(parser)
    add_workers(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    from spanperch.jobs.analyses import finding_of, findings, sources_in
    from spanperch.jobs.choice import open_workers
    from spanperch.records.baselines import BaselineRule
    from spanperch.records.opening import corrected_recording

    baseline, model, out = arguments.baseline, arguments.model, sys.stdout
    read = cache(corrected_recording)
    if baseline:
        read(baseline)  # a bad one is refused at once
    sources = sources_in(arguments.files, baseline)
    if [each.path for each in sources] == arguments.files[:1] and not arguments.cluster:
        path = sources[0].path
        finding = finding_of(path, BaselineRule().choose(path, baseline), model, read)
        return _print([finding], arguments.json, out)
    worthwhile = min(len(sources) // _FILES_A_WORKER, _MOST_BY_DEFAULT)
    with open_workers(arguments.cluster, arguments.workers, worthwhile) as workers:
        return _print(findings(sources, baseline, model, workers), arguments.json, out)


def _print(results: Iterable[Finding | str], as_json: bool, out: TextIO) -> int:
    status = 0
    for result in results:
        if isinstance(result, str):
            print(f"spanperch: {result}", file=sys.stderr)
            status = 2
        else:
            print_finding(result, as_json, out)
    return status
