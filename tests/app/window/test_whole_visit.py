"""Visits through the window and the terminal, against `spanperch fleet` in another process."""

import hashlib
import socket
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from findings import INTACT
from pdf_text import text_of
from spanperch.fieldwork.acquisition import interrupted_visit
from spanperch.records.folder import BridgeFolder, PlanChoice
from spanperch.records.opening import open_recording
from spanperch.report.prose import limits
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.vehicle import Vehicle

SPANPERCH = (sys.executable, "-m", "spanperch")


@pytest.fixture
def fleet():
    """Starts simulated drones on a cracked girder, and gives the link that hears them."""
    started = []

    def start(drones):
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        words = f"fleet --link udpout:{address} --drones {drones} --crack 3:50 --every 4"
        started.append(subprocess.Popen([*SPANPERCH, *words.split()]))
        return f"udpin:{address}"

    yield start
    for process in started:
        process.kill()
        process.wait()


def bridge_folder(tmp_path, choice):
    girder = replace(PAPER_GIRDER, identity="Mill Creek")
    return BridgeFolder.create(tmp_path / "bridge", girder, Vehicle()).planned_as(choice, Vehicle())


def connect(person, link, drones):
    page = person.window.pages["Acquire"]
    person.type(page.picker.link, link)
    person.press(page.picker.connect_button)
    person.wait(lambda: len(page.view.board.drones.cards) == drones)
    return page


def follow_instructions(person, page, until):
    """Presses the main button whenever it offers a move, as the window says to."""
    button = page.view.next_button

    def step():
        if page.visit and button.isVisible() and button.text().startswith(("Release", "Perch")):
            person.press(button)
            if dialog := QApplication.activeModalWidget():
                person.press(dialog.perch_button)
        return until()

    person.wait(step)


def test_from_an_empty_window_to_a_signed_pdf(person, fleet, qtbot, tmp_path):
    window, link = person.window, fleet(5)
    person.press(window.pages["Start"].new_tile)
    bridge = window.pages["Bridge"]
    person.type(bridge.form.texts["identity"], "Mill Creek <0417>")
    person.type(bridge.form.texts["first_abutment"], "North")
    person.press(bridge.save_button)
    plan = window.pages["Plan"]
    qtbot.keyClicks(plan.drones, "5")
    assert plan.plan.crossings == 2
    person.press(plan.acquire_button)

    page = connect(person, link, 5)
    assert window.simulated_badge.isVisible()
    person.type(page.view.temperature, "-3,5")
    person.press(page.view.next_button)
    follow_instructions(person, page, lambda: page.view.next_button.text() == "See the result")
    assert sum(question.startswith("Release drone") for question in person.asked) == 4 + 5
    assert len(page.view.board.plots.traces.by_sensor) == 5
    person.press(page.view.next_button)
    person.settle()

    result = window.pages["Result"]
    crack = result.revision.finding.damage[0]
    assert crack.location_m == pytest.approx(3, abs=0.5)
    assert crack.severity_pct == pytest.approx(50, abs=5)
    person.type(result.assessment.inspector, "Ana Inspector")
    qtbot.keyClicks(result.assessment.notes, "Rust staining at the soffit.")
    person.press(result.assessment.ratings_button)
    result.assessment.ratings.choices["condition_state"].setCurrentText("CS2 Fair")
    person.press(result.assessment.ratings.done_button)
    person.press(result.sign_button)
    person.settle()
    person.will_choose(tmp_path / "report.pdf")
    result.save_actions[".pdf"].trigger()
    person.settle()

    folder = BridgeFolder.open(tmp_path / "home" / "Mill-Creek-0417")
    assert folder.visits() == [folder.baseline]
    text = text_of(tmp_path / "report.pdf")
    for expected in (
        *("Mill Creek <0417>", "Damage found: 1 crack", "Ana Inspector", "CS2 Fair"),
        *("Rust staining at the soffit.", "Revision 1, signed off", "SIMULATED DATA"),
        f"{crack.severity_pct:.1f}%",
        "from North",
        "Temperature -3.5 °C",
        hashlib.sha256(folder.baseline.read_bytes()).hexdigest(),
    ):
        assert expected in text


def test_closing_during_a_pass_loses_nothing_and_the_visit_resumes(person, fleet, qtbot, tmp_path):
    choice = PlanChoice(1.0, 2, (1.0, 3.0), max_perch_s=1200)
    folder, link = bridge_folder(tmp_path, choice), fleet(3)
    person.open(folder.path)
    person.window.show_page("Acquire")
    page = connect(person, link, 3)
    person.press(page.view.next_button)
    person.wait(lambda: page.visit and page.view.next_button.text() == "Release drone 1…")

    person.agrees = False
    person.press(page.view.next_button)
    assert all(drone.perched for drone in page.station.drones())
    person.press(page.view.other_button)
    assert person.asked[-1].startswith("Set the last pass aside")
    assert page.visit.state().passes_kept == 1
    assert not person.window.close()
    person.agrees = True
    qtbot.keyClick(person.window.show_page("Bridge").form.texts["identity"], Qt.Key.Key_F12)
    person.wait(lambda: page.busy.notice.text().startswith("Every drone confirmed the hold"))
    assert person.window.step == "Acquire"

    # The spare is already perched where drone 1 has to go.
    menu = page.view.board.drones.cards["3"].actions_button.menu()
    menu.aboutToShow.emit()
    next(a for a in menu.actions() if a.text() == "Swap in for drone 1").trigger()
    person.wait(lambda: page.visit.state().stage == "recording")
    assert person.window.close()
    stopped = interrupted_visit(folder)
    assert stopped.passes_left == 1
    assert "The visit lacks 1 pass that its plan called for." in limits(
        INTACT, open_recording(stopped.path)
    )
    first_pass = open_recording(stopped.path).passes[0]

    person.start_window()
    person.open(folder.path)
    page = connect(person, link, 3)
    assert page.view.next_button.text() == "Resume the visit"
    assert all(drone.perch_left_s > 600 for drone in page.station.drones())
    assert QApplication.testAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    person.type(page.view.temperature, "7")
    person.press(page.view.next_button)
    follow_instructions(person, page, lambda: page.visit and page.visit.state().stage == "done")
    passes = open_recording(stopped.path).passes
    assert [sorted(c.position_m for c in one.channels) for one in passes] == [[1, 2], [2, 3]]
    assert (passes[0].channels[0].samples == first_pass.channels[0].samples).all()
    assert open_recording(stopped.path).temperature_c == 7
    assert [one.temperature_c for one in passes] == [None, 7]

    # The drones stay up for another job, which must not inherit the temperature.
    person.wait(lambda: not page.workspace.visit_under_way)
    assert person.window.show_page("Acquire").view.next_button.text().startswith("Release")
    page.workspace.folder = folder.planned_as(replace(choice, drones=3), Vehicle())
    assert person.window.show_page("Acquire").view.next_button.text() == "Begin the visit"
    assert not page.view.temperature.text()


def test_a_visit_from_the_terminal(fleet, tmp_path):
    folder = bridge_folder(tmp_path, PlanChoice(1.0, 2, (1.0, 2.0)))
    command = [*SPANPERCH, "acquire", folder.path, "--link", fleet(2)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        deadline = threading.Timer(180, process.kill)
        deadline.start()
        print("yes", file=process.stdin, flush=True)  # typed ahead, so it must confirm nothing
        questions = []
        for line in process.stderr:
            if line.endswith("Type yes to confirm.\n"):
                questions.append(line)
                print("yes", file=process.stdin, flush=True)
        deadline.cancel()
        assert process.wait() == 0
        assert process.stdout.read().strip() == str(folder.visits()[0])
    assert len(questions) == 2
    assert [c.position_m for c in open_recording(folder.visits()[0]).passes[0].channels] == [1, 2]
