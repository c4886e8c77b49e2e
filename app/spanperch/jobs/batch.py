"""The office list's entries, with each analysis on a worker."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from spanperch.jobs.analyses import NamedPath, finder
from spanperch.jobs.workers import Workers
from spanperch.records.baselines import BaselineRule
from spanperch.records.case import Case
from spanperch.records.listing import Entry, entry_of
from spanperch.records.review import Revision
from spanperch_core.errors import InputError


def entries_of(
    sources: Sequence[Path], baseline: Literal[False] | None, workers: Workers | None
) -> Iterator[Entry]:
    entry = partial(entry_of, baseline=baseline, rule=BaselineRule(), drafts={})
    if workers is None:
        return map(entry, sources)
    find = finder(None, workers)

    def analyse(case: Case) -> Revision:
        against = case.baseline()
        if isinstance(finding := find(NamedPath(case.path, case.path.name), against), str):
            raise InputError(finding)
        return case.revision_against(finding, case.review.corrections, against)

    return workers.in_order(partial(entry, analyse=analyse), sources)
