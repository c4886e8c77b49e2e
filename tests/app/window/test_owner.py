from contextlib import ExitStack
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from inventories import INVENTORY
from link_rig import drone, to
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder
from spanperch.station import bench
from spanperch.views.quantities import choose_units
from spanperch_core.example_decks import DECKS
from spanperch_core.sections import DUMP_TRUCK


def test_a_bridge_from_the_inventory_survives_a_restart_half_filled(person, tmp_path):
    (tmp_path / "nbi.txt").write_text(INVENTORY)
    start = person.window.pages["Start"]
    person.will_choose(tmp_path / "nbi.txt")
    person.press(start.inventory_button)
    person.settle()
    person.type(start.inventory.filter, "prestressed")
    person.press(start.inventory.choose_button)
    page = person.window.pages["Bridge"]
    assert not page.save_button.isEnabled()
    person.type(page.form.fields["girder_count"], "5")
    person.type(page.form.fields["girder_spacing_m"], "2.2")
    person.window.finish()

    choose_units("US")
    person.start_window().new_inspection()
    page = person.window.pages["Bridge"]
    person.type(page.form.fields["slab_depth_m"], "8")
    assert "section" in page.doubts.text()
    (section := page.form.structure.section).setCurrentText("AASHTO IV")
    section.activated.emit(section.currentIndex())
    person.press(page.save_button)
    folder = person.window.workspace.folder
    choose_units("SI")
    assert [round(each, 2) for each in folder.bridge.girder_offsets_m] == [1.1, 3.3, 5.5, 7.7, 9.9]
    assert (folder.register.structure_number, str(folder.register.due)) == ("A 1", "2022-04-01")
    person.window.new_inspection()
    assert not page.form.texts["identity"].text()


def test_the_engineer_and_the_reviewer_sign_and_the_networks_stay_out_of_the_way(person, cracked):
    page = person.open(cracked)
    card = page.assessment
    assert not (page.verdict.network.isVisible() or person.window.steps["Train"].isVisible())
    person.press(person.window.specialist_button)
    assert page.verdict.network.isVisible() and person.window.steps["Train"].isVisible()
    for line, text in (
        (card.inspector, "First"),
        (card.action, "Shore it"),
        (card.next_visit, "x"),
    ):
        person.type(line, text)
    person.press(card.ratings_button)
    card.ratings.choices["deck_rating"].setCurrentText("6")
    card.ratings.elements.setPlainText("12 Deck: 90 10 0 0 m²")
    person.press(card.ratings.done_button)
    person.press(page.sign_button)
    assert "next visit is not saved" in card.problem.text()
    person.type(card.next_visit, "2099-01-31")
    person.press(page.sign_button)
    person.settle()
    assert all(line.isReadOnly() for line in card.findChildren(QLineEdit))
    person.press(page.sign_button)
    person.type(page.review.answer, "Second")
    person.press(page.review.yes_button)
    person.settle()
    signed = Case(cracked).latest.sign_off
    assert (signed.assessment.action, signed.assessment.deck_rating) == ("Shore it", 6)
    assert signed.assessment.elements[0].quantities == (90, 10, 0, 0)
    assert signed.countersignature.reviewer == "Second"


def test_eight_drones_fit_and_the_bench_check_names_what_to_change(person, tmp_path):
    person.open(
        BridgeFolder.create(tmp_path / "a", replace(DECKS["boxes"], identity="A"), DUMP_TRUCK).path
    )
    page = person.window.show_page("Acquire")
    page.picker.link.setText("udpin:127.0.0.1:0")
    person.press(page.picker.connect_button)
    cards = page.view.board.drones
    with ExitStack() as drones:
        for number in range(1, 9):
            drones.enter_context(drone(to(page.station), system_id=number))
        person.wait(lambda: len(cards.cards) == 8 and cards.cards["8"].y() > cards.cards["7"].y())
        assert cards.cards["8"].geometry().bottom() <= cards.viewport().height()
        person.press(page.view.bench_button)
        page.bench.seconds = 1
        person.press(page.bench.check_button)
        person.settle()
    assert (
        bench.Check("8", "Signing", "change", "Unsigned", "Pair it with this station.")
        in page.bench.checks
    )
    assert page.bench.summary.text().startswith("Not fit to go")
