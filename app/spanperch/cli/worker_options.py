"""Options of the commands that spread their work."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from spanperch_core.errors import require_between

if TYPE_CHECKING:
    from spanperch.jobs.workers import Workers

_MOST_WORKERS = 1024
_FEW_JOBS, _USUAL_LIMIT_S = 4, 600.0


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=_count, metavar="N", help="jobs at once; by default, to suit the cores"
    )
    words = "run on this Ray cluster, which you must trust"
    parser.add_argument("--cluster", metavar="HOST:PORT", help=words)


def add_time_limit(parser: argparse.ArgumentParser) -> None:
    words = f"for each job; {_USUAL_LIMIT_S:g} by default"
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help=words)


def workers_for(arguments: argparse.Namespace, jobs: int) -> AbstractContextManager[Workers | None]:
    """None where a few jobs are done sooner in this process."""
    from spanperch.jobs.choice import open_workers

    cluster, limit_s = arguments.cluster, arguments.time_limit
    if jobs < _FEW_JOBS and not (cluster or arguments.workers or limit_s is not None):
        return nullcontext()
    limit_s = _USUAL_LIMIT_S if limit_s is None else limit_s
    require_between("the time limit", limit_s, 0.1, 1e6, "s")
    workers = open_workers(cluster, arguments.workers, jobs)
    workers.limit_s = limit_s
    return workers


def _count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _MOST_WORKERS):
        raise argparse.ArgumentTypeError(f"must be from 1 to {_MOST_WORKERS}, not {text!r}")
    return int(text)
