"""A load test on paper: a report of its own, or a section of a visit's."""

from importlib.metadata import version
from pathlib import Path

from spanperch.records.folder import BridgeFolder
from spanperch.records.register import Register
from spanperch.report import load_test as words
from spanperch.report import prose
from spanperch.units import Units
from spanperch.views.drawing import load_test as figures
from spanperch.views.pdf.document import PdfDocument
from spanperch.views.pdf.title import add_title
from spanperch.views.theme import LIGHT
from spanperch.wording import bridge_name, visit_date
from spanperch_core.files import sha256_of
from spanperch_core.load_test import LoadTest
from spanperch_core.recording import Recording
from spanperch_core.vehicle import Vehicle

_TO_SIGN = f"{'_' * 40}  Date {'_' * 18}"


def write_load_test_pdf(
    test: LoadTest, recording: Recording, path: Path, units: Units, paper: str
) -> None:
    name = bridge_name(recording)
    pdf = PdfDocument(f"Load test: {name}", f"Recording {test.file}", units, paper, test.simulated)
    folder = BridgeFolder.around(recording.path) if recording.path else None
    blanks = ((who, _TO_SIGN) for who in ("Tested by", "Checked by"))
    add_title(pdf, name, folder.register if folder else Register(), test.simulated, *blanks)
    add_load_test(pdf, test, recording, units)
    pdf.heading("Bridge and truck")
    pdf.facts([*prose.description_facts(recording, units), *words.truck_facts(recording, units)])
    pdf.heading("Record")
    checksum = [("SHA-256", sha256_of(recording.path))] if recording.path else []
    pdf.facts(
        [("Recording", test.file), *checksum, ("Software", f"Spanperch {version('spanperch')}")]
    )
    pdf.write(path)


def add_load_test(pdf: PdfDocument, test: LoadTest, recording: Recording, units: Units) -> None:
    assert recording.bridge is not None
    pdf.heading("Load test")
    pdf.facts([("Date of test", visit_date(test)), ("Result", words.headline(test, units))])
    for warning in test.warnings:
        pdf.paragraph(warning, colour=LIGHT.danger)
    pdf.bullets([*words.remarks(test, recording.bridge, units), words.CAUTION])
    track_m = (recording.vehicle or Vehicle()).track_m
    pdf.figure(figures.cross_sections(test, recording.bridge, track_m), 210, figures.SECTION_KEY)
    first = {run.lane_offset_m: run for run in reversed(test.runs) if run.traces}
    for run in reversed(first.values()):
        assert run.traces is not None
        caption = f"{words.lane_name(run.lane_offset_m, units)}, pass {run.pass_name}. "
        pdf.figure(
            figures.deflection_traces(run.traces, recording.bridge),
            160,
            caption + figures.TRACE_KEY,
        )
    for title, table in words.tables(test, recording.bridge, units).items():
        pdf.heading(title, 13)
        pdf.table(table)
