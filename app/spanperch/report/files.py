"""Write a report as PDF, CSV or JSON, by its file's ending."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from spanperch.exporters.series import spreadsheet_text
from spanperch.opening import REVIEW_ENDING
from spanperch.records.case import Case
from spanperch.records.document import make_folder
from spanperch.records.folder import DESCRIPTION_FILE, file_stem
from spanperch.records.review import Assessment, Revision
from spanperch.records.survey import Entry
from spanperch.units import SI, Units
from spanperch.wording import pier_state
from spanperch_core.errors import InputError
from spanperch_core.files import creating, fresh_path, sha256_of

SUFFIXES = (".pdf", ".csv", ".json")
_COLUMNS = (
    *("bridge", "file", "recorded_at", "simulated", "verdict"),
    *("location_m", "location_90_m", "mirror_m", "severity_pct", "severity_90_pct"),
    *("since_baseline", "pier", "pier_state", "pier_probability"),
    *("worst_detection_limit_pct", "frequencies_hz", "frequency_shifts_pct", "reasons", "baseline"),
    *("revision", "signed_at", "inspector", "condition_state", "rating", "notes", "sha256"),
    *("probability", "length_m", "baseline_note"),
)


@dataclass(frozen=True)
class Report:
    """One revision of one recording. The PDF uses `units`; CSV and JSON are always SI."""

    case: Case
    revision: Revision
    units: Units = SI
    paper: str = "A4"

    @property
    def assessment(self) -> Assessment:
        return self.case.assessment_of(self.revision)

    @property
    def simulated(self) -> bool:
        return self.case.recording.simulated or self.revision.finding.simulated

    def fresh_path(self, folder: Path, suffix: str = ".pdf") -> Path:
        names = dict.fromkeys((self.case.name, self.case.path.stem))
        stem = "-".join((*map(file_stem, names), f"rev{self.revision.number}"))
        return fresh_path(folder, stem, suffix) if folder.is_dir() else folder / (stem + suffix)


def require_report_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a report's name must end in .pdf, .csv or .json")
    if path.name == DESCRIPTION_FILE or path.name.endswith(REVIEW_ENDING):
        raise InputError(f"{path}: this name is kept for a bridge's own records; choose another")


def write_report(report: Report, path: Path, force: bool = False) -> None:
    require_report_name(path)
    if sha256_of(report.case.path) != report.revision.recording_sha256:
        raise InputError(
            f"{report.case.path}: has changed since revision {report.revision.number} was "
            "analysed; restore the original, or analyse it again"
        )
    with creating(path, force) as scratch:
        if path.suffix.lower() == ".csv":
            _write_csv(_rows(report), scratch)
        elif path.suffix.lower() == ".json":
            text = json.dumps(report_json(report), indent=1, ensure_ascii=False, default=str)
            scratch.write_text(text + "\n", encoding="utf-8")
        else:
            from spanperch.views.pdf.inspection import write_inspection_pdf

            write_inspection_pdf(report, scratch)


def write_batch(
    entries: Sequence[Entry],
    folder: Path,
    units: Units = SI,
    paper: str = "A4",
    progress: Callable[[float], None] = lambda _: None,
) -> tuple[list[Path], list[str]]:
    """A PDF for each entry that has a finding, then one CSV of them all. Nothing is replaced.

    Gives the files written, and why any was not.
    """
    written, problems, rows = [], [], []
    for index, entry in enumerate(entries):
        progress(index / len(entries))
        if entry.revision is None:
            rows.append({"bridge": entry.name, "file": entry.path.name, "reasons": entry.problem})
            continue
        report = Report(entry.open(), entry.revision, units, paper)
        rows.extend(_rows(report))
        path = report.fresh_path(make_folder(folder))
        try:
            write_report(report, path)
            written.append(path)
        except InputError as error:
            problems.append(str(error))
    written.append(fresh_path(make_folder(folder), "summary", ".csv"))
    with creating(written[-1]) as scratch:
        _write_csv(rows, scratch)
    return written, problems


def report_json(report: Report) -> dict[str, Any]:
    recording, revision = report.case.recording, report.revision
    bridge = recording.bridge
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
        "corrections": asdict(revision.corrections),
        "assessment": asdict(report.assessment),
        "finding": revision.finding.to_json(),
    }


def _rows(report: Report) -> Iterator[dict[str, Any]]:
    """One for each crack or pier, or one for the visit if there is neither."""
    finding, whole = report.revision.finding, report_json(report)
    limit, change = finding.detection_limit_pct, finding.change
    decided = finding.verdict != "inconclusive"
    visit = {
        **whole,
        **whole["assessment"],
        "bridge": report.case.name,
        "file": finding.file,
        "verdict": finding.verdict,
        "worst_detection_limit_pct": max(limit.values, default=None) if limit and decided else None,
        "frequencies_hz": "; ".join(f"{hz:.3f}" for hz in finding.frequencies_hz),
        "frequency_shifts_pct": change
        and "; ".join(f"{m.baseline_hz:.2f} Hz: {m.shift_pct:+.2f}" for m in change.modes),
        "reasons": " ".join(finding.reasons),
        "baseline": finding.baseline,
        "sha256": report.revision.recording_sha256,
    }
    parts: list[dict[str, Any]] = [
        asdict(crack)
        | {
            "location_90_m": "; ".join(f"{a:.3f} to {b:.3f}" for a, b in crack.location_90_m),
            "severity_90_pct": "{:.1f} to {:.1f}".format(*crack.severity_90_pct),
        }
        for crack in finding.damage or ()
    ]
    parts += [
        {
            "pier": number,
            "pier_state": pier_state(finding, pier),
            "pier_probability": pier.probability,
        }
        for number, pier in enumerate(finding.piers or (), 1)
        if decided
    ]
    return (visit | part for part in parts or [{}])


def _write_csv(rows: Iterable[dict[str, Any]], path: Path) -> None:
    # The byte order mark is what makes Excel read non-Latin names.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        writer.writerows([_as_text(row.get(column)) for column in _COLUMNS] for row in rows)


def _as_text(value: object) -> object:
    return spreadsheet_text(value) if isinstance(value, str) else value
