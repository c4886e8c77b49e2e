"""The owner's side: the inventory, page one of the report, and the office list."""

import csv
import json
from dataclasses import replace

import pytest
from pypdf import PdfReader

from inventories import INVENTORY
from spanperch.importers.inventory import read_inventory
from spanperch.records.assessment import Element
from spanperch.records.folder import BridgeFolder
from spanperch.records.visits import add_visit
from spanperch_core.crack import Crack
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.vehicle import Vehicle
from spanperch_sim.inspection import simulate_inspection


@pytest.fixture
def inventory(tmp_path):
    (tmp_path / "nbi.txt").write_text(INVENTORY)
    return tmp_path / "nbi.txt"


def test_the_inventory_says_which_can_be_diagnosed(cli, inventory, tmp_path):
    rows = [json.loads(line) for line in cli("inventory", inventory, "--json")[1].splitlines()]
    assert [row["can"] for row in rows] == ["diagnose", "diagnose", "track", "neither"]
    assert (rows[0]["latitude"], rows[0]["longitude"]) == (39.5, -75.2525)
    assert rows[0]["due"] == "2022-04-01"
    assert cli("inventory", inventory, "--filter", "STEEL diagnose")[1].count("\n") == 1
    inventory.write_text(INVENTORY.replace("'", '"').replace("\n", "\r\n"))
    assert read_inventory(inventory)[0].name == "A 1, MILL ROAD, NORTH over MILL CREEK"


def test_a_bridge_starts_from_the_inventory_and_the_rest_is_asked_for(cli, inventory, tmp_path):
    words = ("bridge", tmp_path / "a", "--inventory", inventory, "--structure")
    status, _, said = cli(*words, "B2", "--girders", 4)
    assert (status, (tmp_path / "a").exists()) == (2, False)
    assert "give --span, --girder-spacing, --section, --slab-depth" in said
    assert "each --point" in cli(*words, "C3")[2]
    rest = ("--girders", 5, "--girder-spacing", 2.2, "--section", "AASHTO IV", "--slab-depth", 0.2)
    status, _, said = cli(*words, "a1", *rest, "--agency", "County Roads")
    folder = BridgeFolder.open(tmp_path / "a")
    deck, register = folder.bridge, folder.register
    assert (deck.spans_m, deck.width_m, deck.skew_deg) == ((24.5,), 11.0, 15)
    assert (register.structure_number, register.agency) == ("A 1", "County Roads")
    assert "which way it is skewed" in said


def test_named_points_take_the_whole_length_even_of_a_deck(cli, inventory, tmp_path):
    cli("bridge", tmp_path / "b", "--inventory", inventory, "--structure", "B2", "--point", "M:33")
    assert BridgeFolder.open(tmp_path / "b").bridge.length_m == 66


def test_delawares_inventory(shared):
    listed = read_inventory(shared / "real/nbi-delaware-2022.txt")
    assert len(listed) == 872
    assert sum(38 < s.register.coordinates[0] < 40 for s in listed) == 871  # one is mistyped
    assert all(-76 < s.register.coordinates[1] < -75 for s in listed)
    assert sum(each.capability[0] == "neither" for each in listed) == 203


@pytest.mark.parametrize(
    "text", ["Girder: 1 2 3", "Girder 1 2 3 4", "G: 1,000 2 3 4", "G: 1 2 3 4 5"]
)
def test_an_element_needs_four_plain_quantities(text):
    with pytest.raises(InputError, match="four states"):
        Element.typed(text)


def test_a_batch_on_workers_has_a_time_limit_and_repeats_no_analysis(cli, tmp_path, monkeypatch):
    folder = BridgeFolder.create(
        tmp_path / "all/a", replace(DECKS["slab"], identity="A"), Vehicle()
    )
    assert (
        cli("simulate", "--bridge", folder.path, "--excitation", "truck", "-o", tmp_path / "a.h5")[
            0
        ]
        == 0
    )
    add_visit(folder, tmp_path / "a.h5")
    status, _, said = cli("batch", tmp_path / "all", "--time-limit", 0.1)
    assert (status, "took over 0.1 s" in said) == (2, True)
    first = cli("batch", tmp_path / "all", "--workers", 1)
    monkeypatch.setattr("spanperch.records.case.analyze_against", None)
    assert cli("batch", tmp_path / "all") == first
    assert first[0] == 0
    assert "took over" in cli("history", folder.path, "--time-limit", 0.1)[2]


def test_page_one_and_the_office_list(cli, inventory, tmp_path, qapp):
    office, visits = tmp_path / "office", {}
    for name, cracks in (("Ash", ()), ("Birch", (Crack(3.0, 50),))):
        girder = replace(PAPER_GIRDER, identity=name)
        write_recording(simulate_inspection(girder, cracks), tmp_path / f"{name}.h5")
        folder = BridgeFolder.create(office / name, girder, Vehicle())
        visits[name] = add_visit(folder, tmp_path / f"{name}.h5")
    cli("bridge", office / "Slab", "--deck", "slab", "--name", "=Slab")
    owner = ("--structure", "B-7", "--owner", "Mill County", "--coordinates", "45.5,-7.25")
    assert cli("bridge", office / "Birch", *owner, "--agency", "County Roads")[0] == 0
    judged = ("--action", "Close lane 2", "--urgency", "month", "--next-visit", "2099-03-01")
    judged += ("--superstructure-rating", 5, "--element", "110 Girder: 8 0 2 0 m")
    assert "sign revision" in cli("review", visits["Birch"], "--analyze", "--countersign", "B")[2]
    assert cli("review", visits["Birch"], *judged, "--inspector", "First", "--sign")[0] == 0
    assert "not the inspector" in cli("review", visits["Birch"], "--countersign", "first ")[2]
    assert "reviewed by Second" in cli("review", visits["Birch"], "--countersign", "Second")[1]
    cli("bridge", office / "Birch", "--owner", "A later owner")

    assert cli("report", visits["Birch"], "-o", tmp_path / "a.pdf")[0] == 0
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "a.pdf").pages]
    wanted = ("County Roads", "B-7", "Mill County", "% at 3", "Close lane 2", "Within a month")
    wanted += ("2099-03-01", "Superstructure 5", "First, signed off", "Second, signed")
    assert [words for words in wanted if words not in pages[0]] == []
    assert "110 Girder m 10 8 0 2 0" in " ".join(pages)

    assert cli("batch", office, "-o", tmp_path / "a.csv")[0] == 0
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["bridge"], row["attention"], row["due"]) for row in rows] == [
        ("Birch", "Act within a month", "2099-03-01"),
        ("'=Slab", "No visit yet", ""),
        ("Ash", "", ""),
    ]
    assert cli("batch", office, "--filter", "damaged", "-o", tmp_path / "a.geojson")[0] == 0
    [feature] = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [-7.25, 45.5]}
