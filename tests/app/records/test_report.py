import csv
import hashlib
import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from PIL import Image

from findings import AWKWARD_NAME, DAMAGED, FRAME, INCONCLUSIVE, INTACT, PIERS
from pdf_text import pages_of, text_of
from spanperch.records.case import Case
from spanperch.records.review import Corrections
from spanperch.report.report import Report
from spanperch.units import US
from spanperch.views.launch import save_result_picture
from spanperch.views.reports import write_report
from spanperch_core.finding import Damage, Finding
from spanperch_core.frame_evidence import FrameEvidence, PierFinding
from spanperch_core.girder_evidence import GirderEvidence
from spanperch_core.hdf5_writer import write_recording

pytestmark = pytest.mark.usefixtures("qapp")


def report_of(path, finding, **assessment):
    case = Case(path)
    revision = case.add(case.revision_of(finding, Corrections()))
    case.assess(**assessment)
    return Report(case, revision)


def pdf_text(report, tmp_path):
    write_report(report, tmp_path / "report.pdf", force=True)
    return text_of(tmp_path / "report.pdf")


def test_the_command_reports_with_no_display(folder, tmp_path):
    baseline, visit = folder.visits()
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    words = ["report", visit, "--baseline", baseline, "-o", tmp_path / "report.pdf"]
    subprocess.run(
        [sys.executable, "-m", "spanperch", *words],
        env={name: value for name, value in os.environ.items() if name not in hidden},
        check=True,
    )
    text = text_of(tmp_path / "report.pdf")
    for expected in (AWKWARD_NAME, "Damage found", "new since the baseline", "DRAFT"):
        assert expected in text
    for path in (visit, baseline):
        assert hashlib.sha256(path.read_bytes()).hexdigest() in text
    assert sorted(visit.parent.iterdir()) == [baseline, visit]


def test_the_pdf_holds_what_an_owner_files(cracked, tmp_path):
    report = report_of(cracked, DAMAGED, inspector="Ana <i>B</i>", condition_state=3, rating=0)
    text = pdf_text(report, tmp_path)
    for expected in (
        *("2026-06-0", "Ana <i>B</i>", "CS3 Poor", "Overall rating 0", "Look 3.1 m from North"),
        *("3 to 3.2 m or 6.8 to 7 m", "32.5 to 36.0%", "grown (was 20%)", "-1.43 ± 0.10%"),
        *("Not examined: bearings", "#1 at 1 m", "wavenet abc123", "A beam model is then fitted"),
    ):
        assert expected in text
    assert not any(page.images for page in pages_of(tmp_path / "report.pdf"))


def test_every_page_is_marked_simulated_however_long_the_notes(cracked, visits, tmp_path):
    notes = "\n".join(f"Line {k} " + "x" * (k % 7 * 30) for k in range(200))
    text = pdf_text(report_of(cracked, DAMAGED, notes=notes), tmp_path)
    count = len(pages_of(tmp_path / "report.pdf"))
    assert count > 5 and text.count("SIMULATED DATA") == count
    assert all(f"Line {k} " in text for k in range(200))
    write_recording(replace(visits[1], simulated=False), tmp_path / "measured.h5")
    assert "SIMULATED" not in pdf_text(report_of(tmp_path / "measured.h5", DAMAGED), tmp_path)


def test_inconclusive_claims_nothing_that_intact_does(cracked, tmp_path):
    claims = ("No damage detected", "No crack above", "Detection limit:", "limit varies")
    intact = pdf_text(report_of(cracked, INTACT), tmp_path)
    undecided = pdf_text(report_of(cracked, INCONCLUSIVE), tmp_path)
    assert all(claim in intact and claim not in undecided for claim in claims)
    assert "Repeat pass 002." in undecided and "Drone 1 rattled." in undecided


def test_a_frame_reports_each_pier_in_words(visits, tmp_path):
    write_recording(replace(visits[0], bridge=FRAME, vehicle=None), tmp_path / "frame.h5")
    text = pdf_text(report_of(tmp_path / "frame.h5", PIERS), tmp_path)
    for expected in (
        "Damage found in 3 piers",
        "Pier 1: intact 97% likely",
        "Pier 4: severe",
        "3 moderate 1% 1% 97% 1%",
    ):
        assert expected in text


def test_us_units_and_photos(cracked, tmp_path):
    report = report_of(cracked, DAMAGED)
    Image.new("RGB", (3000, 2000), "grey").save(tmp_path / "soffit.jpg")
    report.case.add_photo(tmp_path / "soffit.jpg", "At <midspan>")
    text = pdf_text(replace(report, units=US, paper="Letter"), tmp_path)
    assert "Look 10.2 ft" in text and "Photo 1. At <midspan>" in text
    pages = pages_of(tmp_path / "report.pdf")
    assert sum(len(page.images) for page in pages) == 1
    assert (pages[0].mediabox.width, pages[0].mediabox.height) == (612, 792)


def test_spreadsheets_get_text_and_json_gets_it_exactly(cracked, tmp_path):
    report = report_of(cracked, DAMAGED, notes=' @cmd,"x"\n2', inspector="-Ana")
    write_report(report, tmp_path / "r.csv")
    write_report(report, tmp_path / "r.json")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["bridge"], row["inspector"]) == (f"'{AWKWARD_NAME}", "'-Ana")
    assert row["notes"] == '\' @cmd,"x"\n2'
    assert (row["location_m"], row["simulated"], row["condition_state"]) == ("3.1", "True", "")
    whole = json.loads((tmp_path / "r.json").read_text(encoding="utf-8"))
    assert whole["bridge"]["identity"] == AWKWARD_NAME
    assert whole["finding"]["damage"][0]["location_90_m"] == [[3.0, 3.2], [6.8, 7.0]]


def test_a_signed_revision_is_reported_as_signed_and_only_for_its_own_samples(
    cli, cracked, visits, tmp_path
):
    report = report_of(cracked, INTACT, inspector="Ana")
    report.case.sign_off(report.revision)
    assert cli("report", cracked, "-o", tmp_path / "a.json")[0] == 0
    assert json.loads((tmp_path / "a.json").read_bytes())["finding"]["verdict"] == "intact"
    report.case.add(report.case.revision_of(DAMAGED, Corrections()))
    text = pdf_text(report, tmp_path)
    assert "No damage detected" in text and "intact – Ana 2 " in text
    for recording, cause in (
        (replace(visits[1], bridge=None), "has changed since revision 1"),
        (visits[0], "has no revision 1"),
    ):
        write_recording(recording, cracked, force=True)
        status, _, errors = cli("report", cracked, "--revision", 1, "-o", tmp_path / "b.pdf")
        assert status == 2 and cause in errors
    assert not (tmp_path / "b.pdf").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("kept.pdf", "already exists"), ("r.docx", "must end in"), ("no/r.pdf", "does not exist")],
)
def test_bad_outputs_are_refused(cli, cracked, tmp_path, name, cause):
    (tmp_path / "kept.pdf").write_text("kept")
    status, _, errors = cli("report", cracked, "-o", tmp_path / name)
    assert status == 2 and cause in errors
    assert (tmp_path / "kept.pdf").read_text() == "kept"


def test_batch_reports_and_the_run_sheet(cli, folder, tmp_path):
    status, said, _ = cli("batch", folder.path, "--reports", tmp_path / "out", "--json")
    assert status == 0
    assert [json.loads(line)["verdict"] for line in said.splitlines()] == ["intact", "damaged"]
    assert sorted(p.suffix for p in (tmp_path / "out").iterdir()) == [".csv", ".pdf", ".pdf"]
    assert cli("prepare", folder.path, "--spacing", 2, "-o", tmp_path / "run.pdf")[0] == 0
    text = text_of(tmp_path / "run.pdf")
    assert "Drone 1 moves from 2 m to 8 m" in text and "Cross from North" in text


def test_the_picture_shows_the_crack_where_it_is(visits, tmp_path):
    crack = Damage(3.1, ((3.0, 3.2),), 34.2, (32.5, 36.0))
    finding = Finding("visit.h5", "damaged", damage=(crack,), evidence=GirderEvidence())
    save_result_picture(visits[1], finding, tmp_path / "result.png")
    image = Image.open(tmp_path / "result.png").convert("RGB")
    lower = range(image.height // 2, image.height, 2)
    reds = [x for x in range(image.width) for y in lower if image.getpixel((x, y)) == (179, 48, 11)]
    # The span is drawn from 8.8% to 91.2% of the width.
    assert sorted(reds)[len(reds) // 2] / image.width == pytest.approx(
        0.088 + 0.824 * 0.31, abs=0.02
    )


def test_a_pier_that_is_not_settled_is_not_called_intact(cracked, tmp_path, qapp):
    doubtful = PierFinding("intact", 0.62, (0.62, 0.36, 0.01, 0.01))
    finding = replace(PIERS, evidence=FrameEvidence((doubtful, *PIERS.evidence.piers[1:])))
    recording = replace(Case(cracked).recording, bridge=FRAME)
    write_recording(recording, tmp_path / "frame.h5")
    case = Case(tmp_path / "frame.h5")
    report = Report(case, case.add(case.revision_of(finding, Corrections())))
    for name in ("report.pdf", "report.csv"):
        write_report(report, tmp_path / name)
    text = text_of(tmp_path / "report.pdf")
    assert "Pier 1: unsettled" in text and "Pier 1: intact" not in text
    assert ",1,unsettled,0.62," in (tmp_path / "report.csv").read_text()
