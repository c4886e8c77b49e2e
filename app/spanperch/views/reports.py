"""Write a report as PDF, CSV or JSON, by its file's ending. Only a PDF loads Qt."""

from collections.abc import Callable, Sequence
from pathlib import Path

from spanperch.records.document import make_folder
from spanperch.records.folder import DESCRIPTION_FILE
from spanperch.records.listing import Entry
from spanperch.records.paths import REVIEW_ENDING
from spanperch.report import load_test
from spanperch.report.files import report_json, report_rows, write_csv, write_json
from spanperch.report.report import Report
from spanperch.units import SI, Units
from spanperch_core.errors import InputError
from spanperch_core.files import creating, fresh_path, sha256_of
from spanperch_core.load_test import LoadTest
from spanperch_core.recording import Recording

SUFFIXES = (".pdf", ".csv", ".json")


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
            write_csv(report_rows(report), scratch)
        elif path.suffix.lower() == ".json":
            write_json(report_json(report), scratch)
        else:
            from spanperch.views.pdf.inspection import write_inspection_pdf

            write_inspection_pdf(report, scratch)


def write_load_test(
    test: LoadTest,
    recording: Recording,
    path: Path,
    force: bool = False,
    units: Units = SI,
    paper: str = "A4",
    traces: bool = False,
) -> None:
    require_report_name(path)
    with creating(path, force) as scratch:
        if traces:
            write_csv(load_test.trace_rows(test), scratch, load_test.TRACE_COLUMNS)
        elif path.suffix.lower() == ".csv":
            write_csv(load_test.csv_rows(test), scratch, load_test.COLUMNS)
        elif path.suffix.lower() == ".json":
            write_json(test.to_json(), scratch)
        else:
            from spanperch.views.pdf.load_test import write_load_test_pdf

            write_load_test_pdf(test, recording, scratch, units, paper)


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
        rows.extend(report_rows(report))
        path = report.fresh_path(make_folder(folder))
        try:
            write_report(report, path)
            written.append(path)
        except InputError as error:
            problems.append(str(error))
    written.append(fresh_path(make_folder(folder), "summary", ".csv"))
    with creating(written[-1]) as scratch:
        write_csv(rows, scratch)
    return written, problems
