"""Compare visits' modes with a baseline's, on any bridge.

Each is compared with the baseline that `analyze` would use. Those that have none are compared with
the earliest of the files, or the first where some have no date.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from spanperch.cli.options import add_baseline, add_json
from spanperch_core.errors import InputError

if TYPE_CHECKING:
    from spanperch_core.recording import Recording
    from spanperch_models.modal.compare import Comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    add_baseline(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.baselines import BaselineRule
    from spanperch.records.opening import corrected_recording
    from spanperch_models.modal.compare import history_of, in_date_order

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
    histories = [
        history_of(each, corrected_recording(path)) for path, each in by_baseline.items() if path
    ]
    if others:
        histories.append(history_of(others, recordings[0]))
    if not histories:
        raise InputError(
            f"{arguments.files[0]}: give another visit, or --baseline, to compare with"
        )
    for baseline, *visits in histories:
        _print_history(baseline, visits, arguments.json)


def _print_history(baseline: Comparison, visits: list[Comparison], as_json: bool) -> None:
    if not as_json:
        print(f"Baseline: {_title(baseline)}")
    for visit in visits:
        if as_json:
            date = visit.recording.recorded_at
            described = {
                "file": visit.recording.label,
                "baseline": baseline.recording.label,
                "recorded_at": date and date.isoformat(),
                "temperature_c": visit.temperature_c,
                "flagged": visit.change.flagged,
            }
            print(json.dumps(described | asdict(visit.change)))
        else:
            _print_visit(visit)


def _title(visit: Comparison) -> str:
    date, temperature_c = visit.recording.recorded_at, visit.temperature_c
    parts = [
        date and f"{date.astimezone():%Y-%m-%d}",
        temperature_c is not None and f"{temperature_c:g} °C",
    ]
    return ", ".join([visit.recording.label, *(part for part in parts if part)])


def _print_visit(visit: Comparison) -> None:
    change = visit.change
    print(f"\n{_title(visit)}\n  {change.summary}")
    if change.modes:
        print("  Baseline (Hz)  Now (Hz)       Shift (%)    MAC")
    for mode in change.modes:
        remarks = ["changed"] * mode.flagged + ["uncertain pairing"] * mode.ambiguous
        if mode.curvature and mode.curvature.peak_m is not None:
            remarks.append(f"bends more at {mode.curvature.peak_m:g} m")
        print(
            f"  {mode.baseline_hz:13.3f} {mode.frequency_hz:9.3f}  {mode.shift_pct:+7.2f} ± "
            f"{mode.shift_sd_pct:4.2f}  {'    -' if mode.mac is None else f'{mode.mac:.3f}'}  "
            f"{', '.join(remarks)}".rstrip()
        )
    for words, frequencies_hz in (
        ("Only in the baseline", change.only_in_baseline_hz),
        ("Only in this visit", change.only_in_visit_hz),
    ):
        if frequencies_hz:
            print(f"  {words}: {', '.join(f'{hz:.4g}' for hz in frequencies_hz)} Hz")
    for note in change.notes:
        print(f"  {note}")
