"""A load test from its plan to its report."""

import csv
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from link_rig import ANY_PORT, spanperch, to, wait_for
from load_tests import static_mm
from pdf_text import text_of
from spanperch import api
from spanperch.fieldwork.acquisition import begin_visit
from spanperch.kinds.deck.simulation import DeckSimulation
from spanperch.records.folder import BridgeFolder
from spanperch.records.register import Register
from spanperch.records.visits import add_visit, adopt_visit
from spanperch.station.station import Station
from spanperch_core.files import sha256_of
from spanperch_core.plan import Airframe
from spanperch_sim.deck_inspection import DECK_CONDITIONS, audible_modes, draw_deck


def test_the_contracts_json_on_an_independent_simulators_file(cli, shared):
    truth = json.loads((shared / "decks/truth.json").read_text())["steel-01"]["load_test"]
    status, out, _ = cli("load-test", shared / "decks/steel-01-load-test.h5", "--json")
    assert status == 0
    for lane, true in zip(json.loads(out)["lanes"], truth, strict=True):
        assert lane["lane_offset_m"] == true["lane_offset_m"]
        assert (lane["positions_m"], lane["offsets_m"]) == ([10.6] * 4, [1.0, 3.4, 5.8, 8.2])
        assert lane["deflection_mm"] == pytest.approx(true["deflection_mm"], abs=0.2)


def test_a_plan_keeps_to_the_perch_limit_and_says_which_speeds_serve(cli, tmp_path, qapp):
    plan = api.plan_load_test(api.DECKS["boxes"], api.Vehicle(), api.Runs(5), 6, Airframe())
    assert plan.longest_perch_s <= 300 and len(plan.locations) == 8 and plan.crossings == 20
    cli("bridge", folder := tmp_path / "b", "--name", "B", "--deck", "slab")
    words = ("--load-test", "--runs", 2, "--speeds", 10, 16, "-o", tmp_path / "sheet.pdf")
    status, out, _ = cli("prepare", folder, *words)
    assert status == 0 and "Passes: 8" in out
    uses = {line.split("  ")[1]: line.split("  ")[-1].strip() for line in out.splitlines()[-7:]}
    assert (uses["10 km/h"], uses["70 km/h"]) == ("Too slow", "Serves")
    assert "steady 57.6 km/h" in " ".join(text_of(tmp_path / "sheet.pdf").split())
    assert "--load-test" in cli("prepare", folder, "--no-load-test", "--runs", 2)[2]
    assert "is for a girder" in cli("plan", "--frame", "--load-test")[2]


def test_a_folders_tests_are_compared_and_reported_and_are_never_its_visits(cli, tmp_path, qapp):
    deck = replace(api.DECKS["tee"], identity="T")
    folder = BridgeFolder.create(tmp_path / "T", deck, api.Vehicle())
    simulation = DeckSimulation(bridge=deck, rate_hz=400.0, drones=8)
    for days, runs in ((400, api.Runs()), (2, api.Runs()), (1, None)):
        recording = replace(simulation, runs=runs, season=days).recording(0)
        when = datetime.now(UTC) - timedelta(days)
        api.save(replace(recording, recorded_at=when), tmp_path / "a.h5", force=True)
        add_visit(folder, tmp_path / "a.h5")
    (first, second), (visit,) = folder.load_tests(), folder.visits()
    assert BridgeFolder.open(folder.path).baseline == visit
    test = api.load_test(api.open(second))
    assert test.previous == first.name and abs(test.stiffness_ratio.change.value) < 0.15
    assert api.load_test(api.open(second), False).previous is None
    assert cli("load-test", second, "-o", tmp_path / "figures.csv")[0] == 0
    rows = list(csv.DictReader((tmp_path / "figures.csv").open(encoding="utf-8-sig")))
    values = [float(row["value"]) for row in rows if row["quantity"] == "deflection_mm"]
    assert values == pytest.approx(
        [x.value for y in test.lanes for x in y.deflections_mm], abs=1e-3
    )
    assert cli("load-test", second, "--traces", "-o", tmp_path / "traces.csv")[0] == 0
    static = np.loadtxt(tmp_path / "traces.csv", delimiter=",", skiprows=1, encoding="utf-8")[:, -1]
    assert static.max() == pytest.approx(max(values), rel=0.01)
    folder.registered_as(Register(structure_number="1001 279"))
    status, _, err = cli("review", second, "--inspector", "Ana", "--sign")
    assert status == 2 and "is a load test" in err
    assert "Inconclusive" not in cli("review", second, "--exclude", "001")[1]
    for path in (visit, second):
        assert cli("report", path, "-o", tmp_path / "report.pdf", "--force")[0] == 0
        text = " ".join(text_of(tmp_path / "report.pdf").split())
        assert "Load distribution" in text and "no load rating" in text and "AASHTO" in text
        assert "1001 279" in text and "from the left edge only" in text
    assert "Tested by" in text and "Axles" in text and sha256_of(second) in text


def test_the_demo_points_out_its_failed_girder(cli, tmp_path):
    words = ("--bridge", "prestressed", "--load-test", "--json", "-o", tmp_path / "demo.h5")
    status, out, _ = cli("demo", *words)
    assert status == 0 and json.loads(out)["odd_girders"] == [2]
    assert json.loads(cli("load-test", tmp_path / "demo.h5", "--json")[1]) == json.loads(out)


def test_runs_from_the_fleet_are_caught_and_checked_and_tired_drones_rest(cli, tmp_path):
    cli("bridge", path := tmp_path / "b", "--name", "B", "--deck", "tee")
    cli("prepare", path, "--load-test", "--runs", 2, "--lanes", 6.7, "--perch-minutes", 3)
    folder, said = BridgeFolder.open(path), set()

    def obey():
        state = visit.state()
        assert state.stage != "failed", state.instruction
        said.add(state.instruction)
        station.roster.max_perch_s = 600 if state.passes_kept else 1
        if state.stage == "move" and (step := state.steps[0]).action in ("perch", "release"):
            said.add((step.action, state.passes_kept))
            getattr(visit, step.action)(step.drone, confirmed=True)
        return state.stage == "done"

    with (
        Station([ANY_PORT]) as station,
        spanperch("fleet", "--link", to(station), "--bridge", path, "--every", 9),
        begin_visit(station, folder) as visit,
    ):
        wait_for(obey, 150)
    assert ("release", 1) in said and ("perch", 1) in said
    assert "Send the vehicle, 6.7 m from the left edge, from First abutment at 12 m/s." in said
    assert adopt_visit(folder, visit.path).description.plan.load_test is None
    (lane,) = api.load_test(api.open(folder.load_tests()[0])).lanes
    measured = [each.value for each in lane.deflections_mm]
    modes = audible_modes(draw_deck(folder.bridge, DECK_CONDITIONS["field"], 0, 1)[0])
    true = static_mm(folder.bridge, modes, folder.vehicle, 6.7, 1, lane.perches)
    assert measured == pytest.approx(true, abs=0.1 * true.max())
