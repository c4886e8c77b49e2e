"""A finding or a load test on standard output."""

import json
from typing import TextIO

from spanperch.kinds.wording import wording_of
from spanperch.report import load_test
from spanperch.units import SI, Units
from spanperch.wording import TextTable, baseline_text
from spanperch_core.bridge import Bridge
from spanperch_core.finding import Finding
from spanperch_core.load_test import LoadTest


def print_finding(finding: Finding, as_json: bool, file: TextIO | None = None) -> None:
    if as_json:
        print(json.dumps(finding.to_json(), allow_nan=False), file=file, flush=True)
        return
    origin = " (simulated data)" if finding.simulated else ""
    lines = [f"{finding.file}: {finding.verdict.upper()}{origin}", *finding.reasons]
    lines += wording_of(finding).terminal_lines()
    if not finding.baseline_note:  # which is among the reasons
        lines.append(baseline_text(finding))
    lines.append(f"Status: {finding.status}")
    if finding.trained_model:
        lines.append(f"Model: {finding.trained_model}, trained for this bridge")
    if finding.model_note:
        lines.append(finding.model_note)
    if finding.frequencies_hz:
        lines.append(f"Modes: {', '.join(f'{hertz:.2f}' for hertz in finding.frequencies_hz)} Hz")
    if finding.change and finding.change.lost_hz:
        lines.append(finding.change.summary)
    for mode in finding.change.modes if finding.change else ():
        if mode.flagged:
            lines.append(
                f"The mode at {mode.baseline_hz:.2f} Hz has moved by {mode.shift_pct:+.1f}%"
            )
    print("\n  ".join(lines), file=file, flush=True)


def print_load_test(
    test: LoadTest, bridge: Bridge | None, as_json: bool, units: Units = SI
) -> None:
    if as_json:
        print(json.dumps(test.to_json(), allow_nan=False), flush=True)
        return
    origin = " (simulated data)" * test.simulated
    lines = *test.warnings, *load_test.remarks(test, bridge, units), load_test.CAUTION
    print(f"{test.file}: {load_test.headline(test, units)}{origin}", *lines, sep="\n  ")
    for title, table in load_test.tables(test, bridge, units).items():
        print_table(f"\n{title}", table)


def print_table(title: str, table: TextTable) -> None:
    rows = [table.headings, *table.rows]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    print(
        title,
        *("  ".join(map(str.ljust, cells, widths, strict=True)).rstrip() for cells in rows),
        sep="\n  ",
    )
