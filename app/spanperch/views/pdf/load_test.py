"""A load test on paper: a report of its own, or a section of a visit's."""

from pathlib import Path

from spanperch.report import load_test as words
from spanperch.report import prose
from spanperch.units import Units
from spanperch.views.drawing import load_test as figures
from spanperch.views.pdf.document import PdfDocument
from spanperch.views.theme import LIGHT
from spanperch.wording import bridge_name, visit_date
from spanperch_core.load_test import LoadTest
from spanperch_core.recording import Recording
from spanperch_core.vehicle import Vehicle


def write_load_test_pdf(
    test: LoadTest, recording: Recording, path: Path, units: Units, paper: str
) -> None:
    name = bridge_name(recording)
    pdf = PdfDocument(f"Load test: {name}", f"Recording {test.file}", units, paper, test.simulated)
    pdf.heading(name, 24)
    if test.simulated:
        pdf.paragraph(prose.SIMULATED_WARNING, colour=LIGHT.warning)
    add_load_test(pdf, test, recording, units)
    pdf.heading("Bridge and truck")
    pdf.facts(prose.description_facts(recording, units))
    pdf.write(path)


def add_load_test(pdf: PdfDocument, test: LoadTest, recording: Recording, units: Units) -> None:
    assert recording.bridge is not None
    pdf.heading("Load test")
    pdf.facts([("Date of test", visit_date(test)), ("Result", words.headline(test, units))])
    for warning in test.warnings:
        pdf.paragraph(warning, colour=LIGHT.danger)
    pdf.bullets([*words.remarks(test, units), words.CAUTION])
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
