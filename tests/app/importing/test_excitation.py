"""A bridge's description brings a test vehicle with it, which may or may not have crossed."""

import json
from dataclasses import replace

import pytest

from ambient import SPAN_M, Deck, ambient
from spanperch import api
from spanperch.exporters.writers import export_recording
from spanperch.records.folder import BridgeFolder
from spanperch_core.girder import Girder
from spanperch_core.vehicle import Vehicle
from spanperch_models.modal.identify import identify_modes

GIRDER = replace(Girder.rectangular(SPAN_M, 1.0, 1.85), identity="Long span")
DECK = Deck((1.8, 7.1, 15.9), (0.01, 0.01, 0.01))


def frequencies_hz(recording):
    return [mode.frequency_hz for mode in identify_modes(recording).modes]


@pytest.mark.parametrize("seed", range(4))
def test_a_stored_vehicle_does_not_make_a_ring_down_of_ambient_vibration(seed):
    plain = ambient(DECK, [(10, 20, 30)], 300, seed=seed)
    assert frequencies_hz(replace(plain, bridge=GIRDER, vehicle=Vehicle())) == frequencies_hz(plain)


def test_an_ambient_import_is_marked_and_gives_its_modes(cli, imported, tmp_path):
    export_recording(ambient(DECK, [(10, 20, 30)]), source := tmp_path / "traffic.csv")
    BridgeFolder.create(tmp_path / "bridge", GIRDER, Vehicle())
    recording, said = imported(source, "--like", tmp_path / "bridge", "--position", "2=20")
    assert recording.is_ambient and "marked as ambient" in said
    finding = json.loads(cli("analyze", recording.path, "--json")[1])
    assert finding["verdict"] == "inconclusive" and "No test vehicle" in finding["reasons"][0]
    assert finding["frequencies_hz"] == pytest.approx(DECK.frequencies_hz, rel=0.005)
    insisted, _ = imported(source, "--like", tmp_path / "bridge", "--excitation", "vehicle")
    assert not insisted.is_ambient


def test_an_imported_crossing_keeps_its_vehicle_and_its_crack(imported, tmp_path):
    api.save(visit := api.simulate(cracks=[api.Crack(3, 50)]), tmp_path / "visit.h5")
    export_recording(visit, tmp_path / "visit.csv", vertical=True)
    recording, _ = imported(tmp_path / "visit.csv", "--like", tmp_path / "visit.h5")
    assert {one.excitation for one in recording.passes} == {"vehicle"}
    assert identify_modes(recording).modes[0].frequency_hz == pytest.approx(
        identify_modes(visit).modes[0].frequency_hz, rel=1e-3
    )
