import json
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog, QLabel, QPushButton

from autopilot_rig import ArduCopter
from findings import AWKWARD_NAME, DAMAGED, FRAME, INCONCLUSIVE, INTACT, PIERS
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder
from spanperch.records.review import Corrections
from spanperch.views.quantities import choose_units
from spanperch.views.theme import THEMES, apply_theme
from spanperch_core.errors import InputError
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.location import layouts_of
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.vehicle import Vehicle


def show_finding(person, path, finding):
    case = Case(path)
    case.add(case.revision_of(finding, Corrections()))
    person.window.open_case(case)
    person.settle()
    return person.window.pages["Result"]


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no such file"), (b"", "empty"), (b"a,b\n1,2", "not an HDF5")]
)
def test_a_bad_file_exits_2_before_a_window_opens(cli, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.h5").write_bytes(content)
    status, _, errors = cli(tmp_path / "bad.h5")
    assert status == 2 and "bad.h5" in errors and cause in errors


def test_a_bad_file_in_the_window_is_explained(person, tmp_path):
    person.open(tmp_path / "missing.h5")
    assert person.window.step == "Start"
    assert "missing.h5: no such file" in person.window.busy.notice.text()


def test_the_form_questions_refuses_and_converts(person):
    person.window.new_inspection()
    page = person.window.pages["Bridge"]
    fields = page.form.fields
    person.type(fields["depth_m"], "9")
    assert "Is the depth" in page.doubts.text() and page.save_button.isEnabled()
    assert page.drawing.scene.bridge.depth_m == 9
    person.type(fields["depth_m"], "deep")
    assert "not a number" in page.doubts.text() and not page.save_button.isEnabled()
    person.type(fields["depth_m"], "0,9")
    person.type(fields["girder_count"], "4")
    assert "cannot be located here: the deck has 4 girders" in page.capability.text()
    choose_units("US")
    assert fields["span_m"].text() == "32.808"
    assert page.form.read() == (replace(PAPER_GIRDER, girder_count=4), Vehicle())
    person.type(fields["span_m"], "40")
    assert page.form.read()[0].span_m == pytest.approx(12.192)


def test_a_new_inspection_does_not_begin_with_the_last_bridge(person):
    person.window.new_inspection()
    page = person.window.pages["Bridge"]
    person.type(page.form.texts["identity"], "A1")
    person.type(page.form.fields["span_m"], "11")
    page.save()
    assert person.window.step == "Plan"
    person.window.new_inspection()
    assert page.form.read()[0] == PAPER_GIRDER


def test_the_plan_steps_compares_and_refuses(person, tmp_path):
    girder = replace(PAPER_GIRDER, identity="A1")
    person.window.open_path(BridgeFolder.create(tmp_path / "A1", girder, Vehicle()).path)
    page = person.window.pages["Plan"]
    person.press(page.next_button)
    assert page.diagram.scene.sensors == layouts_of([{"1": 4, "2": 5, "3": 3}])[0]
    assert [page.comparison.item(k, 2).text() for k in range(4)] == ["2", "3", "4", "9"]
    person.wait(lambda: page.comparison.item(2, 5).text().endswith("%, for a first visit"))
    person.type(page.spacing, "0")
    person.wait(lambda: "more than zero" in page.notice.text())
    assert not page.acquire_button.isEnabled()
    person.type(page.spacing, "2")
    person.wait(page.acquire_button.isEnabled)
    assert BridgeFolder.open(tmp_path / "A1").description.plan.spacing_m == 2

    page.comparing.cancel()
    person.press(page.missions_button)
    dialog = page.missions
    for line, text in zip(dialog.places, ("47, 8", "47.00009, 8", "47 7.9997"), strict=True):
        person.type(line, text)
    person.type(dialog.deck_width, "6")
    person.type(dialog.flight_height, "5")
    person.type(dialog.altitude, "400")
    person.press(dialog.make_button)
    person.settle()
    person.will_choose(tmp_path / "missions")
    person.press(dialog.export_button)
    person.settle()
    assert len(list((tmp_path / "missions").glob("*.plan"))) == len(page.plan.moves)
    with ArduCopter().running() as copter:
        person.type(dialog.link, copter.link)
        person.press(dialog.upload_button)
        assert dialog.controls.isEnabled() != dialog.busy.busy
        person.settle()
    assert dialog.controls.isEnabled()
    assert "uploaded and read back" in dialog.busy.notice.text()
    assert len(copter.mission) == 1 + len(dialog.missions[0].items)  # ArduPilot puts home first
    assert json.loads((tmp_path / "A1/site.json").read_text())["launch"] == [47, 7.9997]


def test_a_frame_is_described_and_planned(person):
    person.window.new_inspection()
    form = person.window.pages["Bridge"].form
    form.kind.setCurrentIndex(1)
    person.type(form.texts["identity"], "Viaduct")
    person.type(form.fields["spans_m"], "40 70 40")
    assert "4 piers has 5 spans" in person.window.pages["Bridge"].doubts.text()
    person.type(form.fields["pier_heights_m"], "20 25")
    person.press(person.window.pages["Bridge"].save_button)
    page = person.window.pages["Plan"]
    person.press(page.next_button)
    assert page.diagram.scene.sensors == layouts_of([{"1": "pier2-base", "2": "pier2-top"}])[0]
    assert page.orders.text().startswith("Drone 1 moves from pier 1 base to pier 2 base.")
    assert person.window.workspace.folder.bridge.pier_heights_m == (20, 25)


def test_replay_moves_the_vehicle_and_corrections_add_a_revision(person, cracked):
    raw = cracked.read_bytes()
    result = person.open(cracked)
    assert result.verdict.headline.text() == "Damage found: 1 crack"
    page = person.window.show_page("Replay")
    places_m = []
    for share in (0.0, 0.3, 0.4):
        page.slider.setValue(round(share * page.slider.maximum()))
        page.plots.tick()
        places_m.append(page.diagram.scene.vehicle_m)
    assert places_m[0] is None and 0 < places_m[1] < places_m[2] < 10
    person.press(person.window.specialist_button)
    person.press(page.plots.images_button)
    person.wait(lambda: page.plots.images.images)
    person.press(page.plots.images_button)
    page.select_pass(3)
    person.press(page.exclude)
    page.select_pass(0)
    person.press(page.correct_button)
    person.type(page.position_dialog.position, "1.02")
    person.press(page.position_dialog.apply_button)
    person.press(page.analyse_button)
    person.settle()
    first, second = Case(cracked).revisions
    assert first.corrections == Corrections() and result.revision == second
    assert second.corrections.excluded_passes == ("004",)
    assert [each.place for each in second.corrections.relocations] == [1.02]
    assert cracked.read_bytes() == raw


def test_a_recording_with_no_bridge_replays(person, tmp_path):
    noise = np.random.default_rng(0).normal(size=(40, 3000))
    channels = tuple(Channel(f"<b>{k}", row, 100.0 + k, k / 10) for k, row in enumerate(noise))
    empty = Pass("002", (Channel("none", np.zeros(0), 100.0),))
    write_recording(Recording((Pass("001", channels), empty)), tmp_path / "imported.h5")
    page = person.open(tmp_path / "imported.h5")
    person.press(page.play_button)
    person.wait(lambda: page.feed.time_s > 10.1)
    assert len(page.plots.traces.by_sensor) == 32 and page.channels.count() == 2
    page.select_pass(1)
    person.wait(lambda: not page.feed.playing)
    person.window.grab()
    result = person.window.show_page("Result")
    person.settle()
    assert result.verdict.headline.text().startswith("Inconclusive")


def test_a_logger_s_file_is_imported_and_replayed(person, tmp_path, monkeypatch):
    rows = (f"{k / 200},{np.sin(k / 3):.4f}" for k in range(2000))
    (source := tmp_path / "logger.csv").write_text("\n".join(["time (s),deck (g)", *rows]))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(source)], ""))
    start = person.window.pages["Start"]
    person.press(start.import_button)
    person.settle()
    start.importer.remember.setChecked(False)
    person.press(start.importer.import_button)
    person.settle()
    start.importer.accept()
    person.wait(lambda: person.window.step == "Replay")
    assert person.window.pages["Replay"].feed.duration_s == pytest.approx(10)


def test_notes_survive_closing_at_once(person, cracked, qtbot):
    page = show_finding(person, cracked, DAMAGED)
    qtbot.keyClicks(page.assessment.notes, "<b>wet</b>")
    person.window.close()
    assessment = Case(cracked).review.assessment
    assert (assessment.notes, assessment.condition_state) == ("<b>wet</b>", None)


def test_the_demo_reveals_the_truth_beside_the_finding(person):
    page = person.window.show_page("Demo")
    page.form.kind.setCurrentIndex(page.form.kind.findData("girder"))
    person.type(page.form.planting.rows[0].location, "6.5")
    person.type(page.form.planting.rows[0].severity, "45")
    page.form.pace.setCurrentIndex(1)
    page.form.loss.setCurrentIndex(1)
    person.press(page.form.run_button)
    person.wait(lambda: page.board.plots.traces.by_sensor)
    person.settle()
    result = person.window.pages["Result"]
    assert result.revision.finding.damage[0].location_m == pytest.approx(6.5, abs=0.5)
    assert person.window.simulated_badge.isVisible() and not result.verdict.truth.isVisible()
    person.press(result.reveal_button)
    assert result.verdict.truth.text().startswith("Planted: 45% at 6.5 m. The nearest")


def test_the_frame_demo_plants_the_piers_chosen(person, tmp_path):
    form = person.window.show_page("Demo").form
    form.kind.setCurrentIndex(form.kind.findData("frame"))
    form.planting.piers[3].setCurrentText("Severe")
    planted = ("moderate", "intact", "minor", "severe")
    assert (
        form.demo(tmp_path / "demo.h5").simulation.states
        == form.drawing.scene.planted.states
        == planted
    )


def test_the_folder_table_sorts_and_opens(person, recording, tmp_path):
    for name, finding in (("a.h5", INTACT), ("b.h5", DAMAGED), ("c.h5", INCONCLUSIVE)):
        write_recording(recording, tmp_path / name)
        case = Case(tmp_path / name)
        case.add(case.revision_of(finding, Corrections()))
        case.save()
    page = person.open(tmp_path)
    assert [page.table.item(k, 12).text() for k in range(3)] == ["b.h5", "c.h5", "a.h5"]
    person.type(page.filter, "c.h5")
    person.will_choose(tmp_path / "list.csv")
    person.press(page.export_button)
    person.settle()
    assert len((tmp_path / "list.csv").read_text("utf-8").splitlines()) == 2
    page.filter.clear()
    page.table.sortByColumn(3, Qt.SortOrder.DescendingOrder)
    assert page.table.item(0, 12).text() == "a.h5"
    page.table.selectRow(1)
    person.press(page.open_button)
    person.settle()
    assert person.window.pages["Result"].revision.finding.verdict == "inconclusive"


def test_every_page_fits_a_small_laptop_and_keeps_names_as_text(person, recording, tmp_path):
    long_name = replace(recording.bridge, identity=AWKWARD_NAME * 6, first_abutment="N" * 150)
    folder = BridgeFolder.create(tmp_path / "bridge", long_name, Vehicle())
    write_recording(replace(recording, bridge=long_name), path := folder.new_visit_path())
    write_recording(replace(recording, bridge=FRAME), tmp_path / "frame.h5")
    window = person.window
    show_finding(person, tmp_path / "frame.h5", PIERS).grab()
    show_finding(person, path, DAMAGED)
    person.press(window.specialist_button)
    for step, control in window.steps.items():
        person.press(control)
        window.grab()
        least = window.pages[step].minimumSizeHint()
        assert least.width() <= 1280 and least.height() <= window.pages[step].height(), step
        assert all(b.height() >= 36 for b in window.findChildren(QPushButton) if b.isVisible())
    named = [each for each in window.findChildren(QLabel) if "<b>" in each.text()]
    assert named and all(each.textFormat() == Qt.TextFormat.PlainText for each in named)
    for theme in THEMES.values():
        apply_theme(theme)
        assert window.grab().toImage().pixelColor(2, 690) == QColor(theme.window)


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_has_the_contrast_that_wcag_asks(theme):
    def luminance(colour):
        parts = np.array(QColor(colour).getRgbF()[:3])
        linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
        return linear @ (0.2126, 0.7152, 0.0722) + 0.05

    tones = (theme.accent, theme.good, theme.warning, theme.danger)
    pairs = [
        (c, b) for c in (theme.text, theme.muted, *tones) for b in (theme.surface, theme.window)
    ]
    pairs += [(c, theme.wash(c)) for c in tones] + [(c, theme.surface) for c in theme.series]
    for pair in [*pairs, (theme.on_accent, theme.accent)]:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= (7 if theme.name == "sunlight" else 4.5), pair


def test_long_work_shows_its_error_and_can_be_cancelled(person):
    bar, results, stopped = person.window.busy, [], threading.Event()

    def endless(progress):
        try:
            while not stopped.wait(0.01):
                progress(0.5)
        finally:
            stopped.set()

    def refuse(_):
        raise InputError("the card is full; free some room")

    bar.start("Working", endless, results.append)
    person.press(bar.cancel_button)
    assert stopped.wait(60)
    bar.start("Working", refuse, results.append)
    person.settle()
    assert bar.notice.text() == "The card is full; free some room" and results == []
