from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF, QRectF

from spanperch.kinds.deck.simulation import DeckSimulation
from spanperch.records.folder import BridgeFolder
from spanperch.views.kinds.deck.plan_view import PlanView
from spanperch.views.kinds.drawing import drawing_of
from spanperch_core.example_decks import DECKS
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.sections import DUMP_TRUCK
from spanperch_core.vehicle import Vehicle
from spanperch_sim.deck import SoftBearing, Zone


def choose(box, data):
    box.setCurrentIndex(box.findData(data))
    box.activated.emit(box.currentIndex())


def test_a_deck_is_described_by_its_dimensions_and_planned(person):
    person.window.new_inspection()
    page = person.window.pages["Bridge"]
    person.type(page.form.texts["identity"], "Route 9")
    choose(page.form.kind, "deck")
    form = page.form.structure
    person.type(form.fields["spans_m"], "18+78'-9\"")
    choose(form.section, "plate")
    person.type(form.fields["dimensions"], "1.1 0.012 0.4 0.03")
    person.type(form.fields["girder_count"], "7")
    assert "do not fit" in page.doubts.text() and not page.save_button.isEnabled()
    person.type(form.fields["girder_count"], "5")
    person.press(page.save_button)
    folder = person.window.workspace.folder
    deck = folder.bridge
    assert deck.spans_m == pytest.approx((18, 24.003)) and folder.vehicle == DUMP_TRUCK
    assert (deck.girder_area_m2, deck.girder_modulus_pa) == pytest.approx((0.0372, 200e9))
    plan = person.window.pages["Plan"]
    assert "on girder 1" in plan.orders.text() and plan.plan.record_s == 120
    choose(plan.excitation, True)
    assert "The truck crosses" in plan.orders.text()
    assert BridgeFolder.open(folder.path).description.plan.test_truck


@pytest.mark.parametrize("family", DECKS)
def test_the_form_gives_back_what_it_was_filled_with(person, family):
    person.window.new_inspection()
    form, deck = person.window.pages["Bridge"].form, DECKS[family]
    if deck.girder_offsets_m:
        deck = replace(deck, girder_offsets_m=(0.45, *deck.girder_offsets_m[1:]))
    form.fill(deck, replace(DUMP_TRUCK, track_m=2.0))
    assert form.read() == (deck, replace(DUMP_TRUCK, track_m=2.0))


def test_a_stored_beam_with_several_girders_offers_to_become_a_deck(person, tmp_path):
    beam = replace(PAPER_GIRDER, identity="Old", girder_count=4)
    person.open(BridgeFolder.create(tmp_path / "old", beam, Vehicle()).path)
    page = person.window.show_page("Bridge")
    person.press(page.deck_button)
    person.press(page.save_button)
    assert len(BridgeFolder.open(tmp_path / "old").bridge.girder_offsets_m) == 4


def test_the_first_demo_is_a_deck_where_a_click_plants_a_zone_or_a_bearing(person, tmp_path):
    form = person.window.show_page("Demo").form
    scene, rect = form.drawing.scene, QRectF(form.drawing.rect())
    view = PlanView.of_scene(scene.bridge, rect, scene)
    for place in ((17.0, 8.2), (24.0, 1.0)):
        form.drawing.clicked.emit(
            drawing_of(scene.bridge).location_at(rect, scene, QPointF(*view(*place)))
        )
    planted = form.demo(tmp_path / "demo.h5").simulation
    assert (planted.zones[1], planted.soft_bearings) == (Zone(4, 17, 2, 55), (SoftBearing(2, 1),))


def test_a_result_is_drawn_corrected_and_followed_by_closer_passes(person, tmp_path):
    deck = replace(DECKS["slab"], identity="Slab")
    simulation = DeckSimulation((Zone(1, 4, 1.5, 70),), bridge=deck, rate_hz=400.0)
    folder = BridgeFolder.create(tmp_path / "slab", deck, DUMP_TRUCK)
    misdescribed = replace(simulation.recording(1), bridge=replace(deck, surfacing_kg_m2=0.0))
    write_recording(misdescribed, path := folder.new_visit_path())
    page = person.open(path)
    person.press(page.describe_button)
    person.settle()
    assert page.revision.corrections.bridge == deck and not page.describe_button.isVisible()
    assert page.revision.finding.damage[0].location_m == pytest.approx(4, abs=1)
    view = person.window.show_page("Modes").view
    person.settle()
    assert view.table.horizontalHeaderItem(2).text() == "Drawings, Hz"
    assert float(view.table.item(0, 2).text()) == pytest.approx(view.modes[0].frequency_hz, rel=0.2)
    for step in ("Modes", "Replay", "Train", "Folder", "Result"):
        person.window.show_page(step).grab()
        person.settle()
    person.press(page.closer_button)
    assert len(person.window.pages["Plan"].plan.locations) > len(simulation.plan.locations)
    person.window.show_page("Result")
    person.settle()
    assert person.open(tmp_path).entries  # which closes the recording under the page on show
