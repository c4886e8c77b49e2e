"""Slips of the hand, and files that go bad while the window is in use."""

import json
from dataclasses import replace

import pytest
from PIL import Image

from findings import DAMAGED
from link_rig import free_port
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder
from spanperch.records.preferences import prefer
from spanperch.records.review import Corrections
from spanperch.records.review_files import photo_folder
from spanperch.units import parse_number
from spanperch_core.errors import InputError
from spanperch_core.frame import PAPER_FRAME
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.vehicle import Vehicle


def folder_of(bridge, parent):
    return BridgeFolder.create(parent / bridge.kind, replace(bridge, identity="B-1"), Vehicle())


def result_page(person, case):
    case.add(case.revision_of(DAMAGED, Corrections()))
    person.window.open_case(case)
    person.settle()
    return person.window.pages["Result"]


def test_a_damaged_photo_is_listed_and_can_be_removed(person, cracked, tmp_path):
    case = Case(cracked)
    for colour in ("red", "blue"):
        Image.new("RGB", (40, 30), colour).save(tmp_path / f"{colour}.png")
        case.add_photo(tmp_path / f"{colour}.png")
    (photo_folder(cracked) / case.review.assessment.photos[0].file).write_bytes(b"cut short")
    card = result_page(person, case).assessment
    person.press(card.photos_button)
    person.settle()
    assert card.photos.busy.notice.text() == "Missing or damaged: red."
    card.photos.list.item(1).setText("Soffit")
    card.photos.list.setCurrentRow(0)
    person.press(card.photos.remove_button)
    person.settle()
    card.photos.accept()
    assert [photo.caption for photo in Case(cracked).review.assessment.photos] == ["Soffit"]


def test_a_report_says_when_it_lacks_the_notes_on_screen(person, cracked, tmp_path, monkeypatch):
    page = result_page(person, Case(cracked))

    def refuse(**_):
        raise InputError("the folder is read-only")

    monkeypatch.setattr(page.case, "assess", refuse)
    page.assessment.notes.setPlainText("Spalling")
    person.will_choose(tmp_path / "report.json")
    page.save_report(".json")
    person.settle()
    assert json.loads((tmp_path / "report.json").read_text())["assessment"]["notes"] == ""
    assert "without your unsaved assessment" in page.busy.notice.text()


def test_a_run_sheet_never_replaces_a_recording(person, cracked, tmp_path):
    before = cracked.read_bytes()
    page = person.open(folder_of(PAPER_GIRDER, tmp_path).path)
    person.will_choose(cracked)
    person.press(page.sheet_button)
    person.settle()
    assert cracked.read_bytes() == before
    assert (tmp_path / "cracked.h5.pdf").read_bytes().startswith(b"%PDF")


def test_the_plots_follow_a_change_of_bridge_while_connected(person, tmp_path):
    window = person.window
    window.workspace.folder = folder_of(PAPER_GIRDER, tmp_path)
    page = window.show_page("Acquire")
    person.type(page.picker.link, f"udpin:127.0.0.1:{free_port()}")
    person.press(page.picker.connect_button)
    assert page.view.board.plots.traces.window_s == 5
    window.workspace.folder = folder_of(PAPER_FRAME, tmp_path)
    assert window.show_page("Acquire").view.board.plots.traces.window_s == 10


def test_a_recent_path_that_cannot_be_looked_at_is_left_out(person, cracked, tmp_path):
    prefer(recent=(tmp_path / ("x" * 300), cracked))
    assert person.window.show_page("Start").recent.rowCount() == 1


def test_two_numbers_are_not_taken_for_one():
    assert parse_number("Position", " 4,5 ") == 4.5
    with pytest.raises(InputError, match="one number"):
        parse_number("Position", "4 5")
