"""A finding on standard output."""

import json
from typing import TextIO

from spanperch.wording import UNDECIDED, baseline_text, pier_chance, pier_state
from spanperch_core.finding import Finding


def print_finding(finding: Finding, as_json: bool, file: TextIO | None = None) -> None:
    if as_json:
        print(json.dumps(finding.to_json(), allow_nan=False), file=file, flush=True)
        return
    origin = " (simulated data)" if finding.simulated else ""
    lines = [f"{finding.file}: {finding.verdict.upper()}{origin}", *finding.reasons]
    for crack in finding.cracks:
        low, high = crack.severity_90_pct
        stretches = " or ".join(f"{a:.2f}-{b:.2f}" for a, b in crack.location_90_m)
        lines.append(
            f"Crack: {crack.location_m:.2f} m (90%: {stretches}), "
            f"{crack.severity_pct:.1f}% (90%: {low:.1f}-{high:.1f})"
        )
    if finding.piers and pier_state(finding, finding.piers[0]) != UNDECIDED:
        for number, pier in enumerate(finding.piers, 1):
            lines.append(f"Pier {number}: {pier_state(finding, pier)} ({pier_chance(pier)})")
        if finding.cnn:
            lines.append(f"CNN alone: {', '.join(finding.cnn.piers)}")
    if (estimate := finding.wavenet) and finding.cracks:
        lines.append(f"Networks alone: {estimate.location_m:.2f} m, {estimate.severity_pct:.1f}%")
    if not finding.baseline_note:  # which is among the reasons
        lines.append(baseline_text(finding))
    if finding.trained_model:
        lines.append(f"Model: {finding.trained_model}, trained for this bridge")
    if finding.model_note:
        lines.append(finding.model_note)
    if finding.frequencies_hz:
        lines.append(f"Modes: {', '.join(f'{hertz:.2f}' for hertz in finding.frequencies_hz)} Hz")
    for mode in finding.change.modes if finding.change else ():
        if mode.flagged:
            lines.append(
                f"The mode at {mode.baseline_hz:.2f} Hz has moved by {mode.shift_pct:+.1f}%"
            )
    print("\n  ".join(lines), file=file, flush=True)
