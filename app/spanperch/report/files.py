"""A report as JSON, and as rows of CSV."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spanperch.exporters.series import spreadsheet_text
from spanperch.kinds.wording import wording_of
from spanperch.records.assessment import RATINGS
from spanperch.report.report import Report

_COLUMNS = (
    *("bridge", "file", "recorded_at", "simulated", "verdict"),
    *("location_m", "location_90_m", "mirror_m", "severity_pct", "severity_90_pct"),
    *("since_baseline", "pier", "pier_state", "pier_probability"),
    *("worst_detection_limit_pct", "frequencies_hz", "frequency_shifts_pct", "reasons", "baseline"),
    *("revision", "signed_at", "inspector", "condition_state", "rating", "notes", "sha256"),
    *("probability", "length_m", "baseline_note"),
    *("span", "girder", "offset_m", "width_m", "bearing_support", "bearing_stiffness_pct"),
    *("status", "structure_number", "action", "urgency", "next_visit", *RATINGS, "reviewer"),
)


def report_json(report: Report) -> dict[str, Any]:
    recording, revision = report.case.recording, report.revision
    bridge = revision.corrections.bridge or recording.bridge
    second = revision.sign_off and revision.sign_off.countersignature
    return {
        "format": "spanperch-report",
        "version": 1,
        "simulated": report.simulated,
        "bridge": bridge and {"kind": bridge.kind, **asdict(bridge)},
        "vehicle": recording.vehicle and asdict(recording.vehicle),
        "recorded_at": recording.recorded_at and recording.recorded_at.isoformat(),
        "recording_sha256": revision.recording_sha256,
        "baseline_sha256": revision.baseline_sha256,
        "baseline_note": revision.baseline_note or None,
        "software": revision.software,
        "revision": revision.number,
        "analysed_at": revision.analysed_at.isoformat(),
        "signed_at": revision.sign_off and revision.sign_off.signed_at.isoformat(),
        "reviewer": second and second.reviewer,
        "reviewed_at": second and second.signed_at.isoformat(),
        "particulars": asdict(report.case.register_of(revision)),
        "corrections": asdict(revision.corrections),
        "assessment": asdict(report.assessment),
        "finding": revision.finding.to_json(),
    }


def report_rows(report: Report) -> Iterator[dict[str, Any]]:
    """One for each loss, bearing or pier, or one for the visit if there is none."""
    finding, whole = report.revision.finding, report_json(report)
    change = finding.change
    visit = {
        **whole,
        **whole["assessment"],
        **whole["particulars"],
        "bridge": report.case.name,
        "file": finding.file,
        "verdict": finding.verdict,
        "status": finding.status,
        "frequencies_hz": "; ".join(f"{hz:.3f}" for hz in finding.frequencies_hz),
        "frequency_shifts_pct": change
        and "; ".join(f"{m.baseline_hz:.2f} Hz: {m.shift_pct:+.2f}" for m in change.modes),
        "reasons": " ".join(finding.reasons),
        "baseline": finding.baseline,
        "sha256": report.revision.recording_sha256,
    }
    return (visit | part for part in wording_of(finding).csv_rows() or [{}])


def write_csv(
    rows: Iterable[dict[str, Any]], path: Path, columns: Sequence[str] = _COLUMNS
) -> None:
    # The byte order mark is what makes Excel read non-Latin names.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_as_text(row.get(column)) for column in columns] for row in rows)


def write_json(values: dict[str, Any], path: Path) -> None:
    text = json.dumps(values, indent=1, ensure_ascii=False, default=str)
    path.write_text(text + "\n", encoding="utf-8")


def _as_text(value: object) -> object:
    return spreadsheet_text(value) if isinstance(value, str) else value
