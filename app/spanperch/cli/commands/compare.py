"""Compare visits' modes with a baseline's, on any bridge.

Each is compared with the baseline that `analyze` would use. Those that have none are compared with
the earliest of the files, or the first where some have no date.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from spanperch.cli.options import add_baseline, add_json
from spanperch_core.errors import InputError

if TYPE_CHECKING:
    from spanperch_core.recording import Recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    add_baseline(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.baselines import BaselineRule
    from spanperch.records.opening import corrected_recording
    from spanperch_models.modal.history import in_date_order

    rule = BaselineRule()
    recordings = in_date_order([corrected_recording(path) for path in arguments.files])
    by_baseline: dict[Path | None, list[Recording]] = {}
    for recording in recordings:
        found = rule.choose(recording.path, arguments.baseline) if recording.path else None
        if found and found.problem:
            raise InputError(found.problem)
        by_baseline.setdefault(found.path if found else None, []).append(recording)
    baselines = {path.resolve() for path in by_baseline if path}
    others = [
        each
        for each in by_baseline.pop(None, [])
        if each is not recordings[0] and each.path and each.path.resolve() not in baselines
    ]
    groups = [(corrected_recording(path), each) for path, each in by_baseline.items() if path]
    groups += [(recordings[0], others)] * bool(others)
    if not groups:
        raise InputError(
            f"{arguments.files[0]}: give another visit, or --baseline, to compare with"
        )
    for baseline, visits in groups:
        _print_comparisons(baseline, visits, arguments.json)


def _print_comparisons(baseline: Recording, recordings: list[Recording], as_json: bool) -> None:
    from spanperch.cli.change_text import print_modes, title, visit_json
    from spanperch.records.stored_modes import visits_since
    from spanperch_models.modal.compare import ModalRecord, judge
    from spanperch_models.modal.history import JudgedVisit

    changes = [
        judge(each, baseline, visits_since(baseline.path, each.path))[0] for each in recordings
    ]
    reference = replace(ModalRecord.of(baseline), name=baseline.label)
    if not as_json:
        print(f"Baseline: {title(reference)}")
    for recording, change in zip(recordings, changes, strict=True):
        record = replace(ModalRecord.of(recording), name=recording.label)
        visit = JudgedVisit(record, reference, change)
        if as_json:
            print(json.dumps(visit_json(visit)))
        else:
            print(f"\n{title(record)}: {visit.status.upper()}\n  {visit.change.summary}")
            print_modes(visit.change)
