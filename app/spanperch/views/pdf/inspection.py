"""The inspection report that an owner files."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage

from spanperch.display.tla_map import tla_map
from spanperch.kinds.overview import overview_of
from spanperch.kinds.wording import wording_of
from spanperch.records.load_tests import latest_test
from spanperch.records.review_files import photo_folder
from spanperch.report import prose, tables
from spanperch.report.report import Report
from spanperch.views.diagram import finding_diagram, recorded_scene
from spanperch.views.drawing import charts
from spanperch.views.drawing.canvas import Canvas, Figure
from spanperch.views.drawing.verdict import verdict_banner
from spanperch.views.kinds.drawing import drawing_of
from spanperch.views.pdf.document import PdfDocument
from spanperch.views.pdf.load_test import add_load_test
from spanperch.views.pdf.title import add_title
from spanperch.views.photos import read_photo
from spanperch.wording import capitalised, visit_date
from spanperch_core.recording import Recording
from spanperch_models.vibration import vibration_of

_STRIP_HEIGHT = 85
_STRONGEST_PLACES = 3
_PHOTO_PX = 1400
_PHOTO_HEIGHT = 300

_LOAD_TEST_UNSIGNED = (
    "The load test is worked out anew for each report. This visit's signatures do not cover it."
)


def write_inspection_pdf(report: Report, path: Path) -> None:
    revision = report.revision
    recording = revision.corrections.applied_to(report.case.recording)
    status = "signed off" if revision.sign_off else "DRAFT, not signed off"
    pdf = PdfDocument(
        f"Inspection report: {report.case.name}",
        f"Revision {revision.number}, {status}. Recording {revision.recording_sha256[:12]}",
        report.units,
        report.paper,
        report.simulated,
    )
    _add_finding(pdf, report, recording)
    pdf.heading("Inspector's assessment")
    pdf.facts(prose.assessment_facts(report.assessment))
    if report.assessment.elements:
        pdf.table(tables.elements_table(report.assessment.elements))
    pdf.heading("Limits")
    pdf.bullets(prose.limits(revision.finding, recording, report.units))
    pdf.heading("Bridge and method")
    pdf.facts(prose.description_facts(recording, report.units))
    pdf.paragraph(overview_of(recording.bridge).method(recording))
    _add_evidence(pdf, report, recording)
    _add_vibration(pdf, report, recording)
    if (folder := report.case.folder) and (
        test := latest_test(folder, revision.analysed_at, report.simulated)
    ):
        add_load_test(pdf, test, recording, report.units)
        pdf.paragraph(_LOAD_TEST_UNSIGNED)
    pdf.heading("Layout and data quality")
    pdf.table(
        tables.pass_table(
            report.case.recording, revision.corrections, revision.finding, report.units
        )
    )
    _add_photos(pdf, report)
    _add_provenance(pdf, report)
    pdf.write(path)


def _add_finding(pdf: PdfDocument, report: Report, recording: Recording) -> None:
    revision, finding = report.revision, report.revision.finding
    register, wording = report.case.register_of(revision), wording_of(finding, report.units)
    dated = ("Date of visit", visit_date(recording))
    add_title(pdf, report.case.name, register, report.simulated, dated)
    pdf.figure(verdict_banner(finding), 52)
    found = [("Found", capitalised(wording.short()))] * (finding.verdict == "damaged")
    pdf.facts(
        [*found, ("Status", prose.STATUSES[finding.status]), *prose.action_facts(report.assessment)]
    )
    pdf.facts(prose.signature_facts(revision, report.assessment))
    drawing = drawing_of(recording.bridge)
    caption = f"{drawing.view}. Dots mark where a sensor was."
    if finding.cracks:
        caption += " A bracket marks the 90% interval of a loss's middle."
    if any(loss.length_m is None for loss in finding.cracks):
        caption += " A crack is a symbol, not to scale."
    height = drawing.height + _STRIP_HEIGHT * len(drawing.strips(finding))
    pdf.figure(
        finding_diagram(replace(recorded_scene(recording), finding=finding)), height, caption
    )
    for paragraph in wording.explanation(recording.bridge):
        pdf.paragraph(paragraph)
    if (table := wording.damage_table()).rows:
        pdf.table(table)


def _add_photos(pdf: PdfDocument, report: Report) -> None:
    if report.assessment.photos:
        pdf.heading("Photos")
    for number, photo in enumerate(report.assessment.photos, 1):
        image = read_photo(photo_folder(report.case.path) / photo.file, _PHOTO_PX)
        pdf.figure(_photo(image), _PHOTO_HEIGHT, f"Photo {number}. {photo.caption}")


def _add_evidence(pdf: PdfDocument, report: Report, recording: Recording) -> None:
    finding, bridge = report.revision.finding, recording.bridge
    pdf.heading("Evidence")
    guess = wording_of(finding, report.units).network_text()
    if guess:
        pdf.paragraph(guess)
    if (table := wording_of(finding).modes_table()).rows:
        pdf.table(table)
    if shapes := drawing_of(bridge).fitted_shapes(finding):
        pdf.figure(shapes[0], 22 + 95 * charts.shape_rows(shapes[1], pdf.width))
    if tla := tla_map(recording):
        pdf.figure(charts.tla_heat_map(tla), 220, prose.TLA_CAPTION)
    pdf.heading("Change since the baseline")
    pdf.paragraph(prose.change_summary(report.revision, recording, report.units))
    if finding.change and finding.change.modes:
        pdf.table(tables.change_table(finding.change, report.units, not finding.evidence))
        height = min(48 + 20 * len(finding.change.modes), 600)
        pdf.figure(charts.frequency_shifts(finding.change), height)


def _add_vibration(pdf: PdfDocument, report: Report, recording: Recording) -> None:
    if places := vibration_of(recording):
        pdf.heading("Vibration")
        pdf.paragraph(prose.vibration_summary(places))
        shown = places if places[0].comfort_class else places[:_STRONGEST_PLACES]
        pdf.table(tables.vibration_table(shown, report.units, recording.bridge))


def _add_provenance(pdf: PdfDocument, report: Report) -> None:
    revision, finding = report.revision, report.revision.finding
    facts = [("Recording", report.case.path.name), ("SHA-256", revision.recording_sha256)]
    if revision.baseline_sha256:
        facts += [("Baseline", finding.baseline or ""), ("SHA-256", revision.baseline_sha256)]
    models = "; ".join(f"{name} {version}" for name, version in finding.model_versions.items())
    if finding.trained_model:
        facts.append(("Trained model", finding.trained_model))
    facts += [
        ("Software", f"Spanperch {revision.software}"),
        ("Model versions", models or "None used"),
    ]
    pdf.heading("Record")
    pdf.facts([*facts, ("Analysed", f"{revision.analysed_at:%Y-%m-%d %H:%M %Z}")])
    if len(report.case.revisions) > 1:
        pdf.table(tables.revision_table(report.case.revisions, report.units))


def _photo(image: QImage) -> Figure:
    def draw(canvas: Canvas, rect: QRectF) -> None:
        size = QSizeF(image.size()).scaled(rect.size(), Qt.AspectRatioMode.KeepAspectRatio)
        canvas.painter.drawImage(QRectF(rect.topLeft(), size), image)

    return draw
