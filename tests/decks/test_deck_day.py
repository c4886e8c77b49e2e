"""A deck's day in the terminal, over the real link."""

import json
from argparse import Namespace
from dataclasses import replace

import pytest

from link_rig import ANY_PORT, spanperch, to, wait_for
from pdf_text import text_of
from spanperch import api
from spanperch.kinds.deck.options import DeckOptions
from spanperch.kinds.deck.simulation import DeckSimulation
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import open_recording
from spanperch.station.station import Station
from spanperch.station.traffic_watch import TrafficWatch
from spanperch.station.visit import Visit
from spanperch.station.visit_plan import VisitPlan, stored_plan
from spanperch_core.example_decks import DECKS
from spanperch_core.location import Location
from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.framing import Frame
from spanperch_firmware_bridge.missions.mission import plan_missions
from spanperch_firmware_bridge.missions.site import Site


def test_a_deck_is_described_planned_and_briefed(cli, tmp_path, qapp):
    folder = tmp_path / "route-9"
    words = ("--deck", "steel", "--spans", "60'+78'-9\"", "--girders", 5, "--section", "w36x150")
    status, out, _ = cli("bridge", folder, "--name", "Route 9", *words, "--skew", 15)
    assert status == 0 and "Deck on 5 girders, 18.29 + 24 m long, 12.4 m wide, skew 15°" in out
    assert "On continuous spans, expect to find only a severe loss" in out
    sheet = tmp_path / "sheet.pdf"
    status, out, _ = cli(
        "prepare", folder, "--excitation", "truck", "--perch-minutes", 9, "-o", sheet
    )
    assert status == 0 and "of 9:00 allowed" in out
    assert "on girder 2" in text_of(sheet) and "from the left edge" in text_of(sheet)
    plan = json.loads(cli("plan", "--bridge", folder, "--json")[1])
    assert 300 < plan["longest_perch_s"] <= 540 and len(plan["configurations"][0]["1"]) == 2


def test_a_folder_named_like_an_example_is_the_one_used_and_its_pilots_get_offsets(
    cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    cli("bridge", "slab", "--name", "Ours", "--deck", "slab", "--spans", 8, "--width", 8)
    out = cli("prepare", "slab", "--drones", 8, "--excitation", "truck")[1]
    assert "m, 1 m across" in out and "strip" not in out and "Every drone holds" in out
    assert DeckOptions(Namespace(bridge="slab")).usual_drones == 8
    plan = json.loads(cli("plan", "--bridge", "slab", "--json")[1])
    assert {place[1] for each in plan["configurations"] for place in each.values()} == {1, 3, 5, 7}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--zone", "6:9:2:55"), "a zone's girder"),
        (("--zone", "2:9:55"), "girder:metres:length:percent"),
        (("--bridge", "slab", "--zone", "2:19:2:55"), "a zone's position"),
        (("--bridge", "arch"), "no bridge folder"),
        (("--bridge", "tee", "--crack", "5:15"), "--crack is for a girder"),
        (("--bearing", "3:1"), "a bearing's support"),
        (("--bridge", "tee", "--drones", "2"), "number of drones"),
    ],
)
def test_bad_options_are_refused_with_the_cause(cli, tmp_path, words, cause):
    status, _, err = cli("simulate", *words, "-o", tmp_path / "a.h5")
    assert status == 2 and cause in err and not (tmp_path / "a.h5").exists()


def test_a_wrong_description_is_corrected_in_every_visit(cli, tmp_path, planted, visit, baseline):
    folder, true = tmp_path / "tee", replace(planted.bridge, identity="T")
    assert cli("bridge", folder, "--name", "T", "--deck", "tee", "--span", 18)[0] == 0
    wrong = BridgeFolder.open(folder).bridge
    for name, recording in (("2026-01-01.h5", baseline), ("2027-01-01.h5", visit)):
        api.save(replace(recording, bridge=wrong), folder / "visits" / name)
    cli("bridge", folder, "--baseline", "2026-01-01.h5")
    assert "still analysed as first described" in cli("bridge", folder, "--span", 14)[2]
    assert "still analysed" not in cli("bridge", folder, "--correct-visits")[2]
    path = folder / "visits" / "2027-01-01.h5"
    assert (open_recording(path).bridge, api.open(path).bridge) == (wrong, true)
    assert cli("report", path, "-o", tmp_path / "report.pdf")[0] == 0
    text = " ".join(text_of(tmp_path / "report.pdf").split())
    assert "Girder 4," in text and "new since the baseline" in text and "Damping, %" in text


def test_perches_move_with_their_girders_when_the_spacing_is_corrected(cli, tmp_path, visit):
    api.save(replace(visit, passes=visit.passes[:1]), path := tmp_path / "a.h5")
    cli("bridge", tmp_path / "b", "--name", "B", "--deck", "tee", "--girder-spacing", 2.5)
    assert cli("review", path, "--like", tmp_path / "b")[0] == 0
    assert {c.offset_m for c in api.open(path).passes[0].channels} == {1.0, 3.5, 6.0, 8.5}


@pytest.mark.parametrize("suffix", [".uff", ".mat"])
def test_offsets_survive_an_export_and_an_import(cli, tmp_path, visit, suffix):
    api.save(replace(visit, passes=visit.passes[:1]), tmp_path / "a.h5")
    cli("export", tmp_path / "a.h5", "--vertical", "-o", exported := tmp_path / f"a{suffix}")
    assert cli("import", exported, "-o", tmp_path / "b.h5")[0] == 0
    places = {c.location for one in api.open(tmp_path / "b.h5").passes for c in one.channels}
    assert places == {channel.location for channel in visit.passes[0].channels}


def test_the_demo_finds_its_zone_over_mavlink_and_analyze_agrees(cli, tmp_path, qapp):
    path = tmp_path / "demo.h5"
    status, out, _ = cli("demo", "--bridge", "slab", "--zone", "2:4:1.5:55", "--json", "-o", path)
    (loss,) = json.loads(out)["damage"]
    assert status == 0 and loss["location_m"] == pytest.approx(4, abs=1)
    assert DECKS["slab"].line_of(loss["offset_m"]) == 2
    assert json.loads(cli("analyze", path, "--json")[1])["damage"] == [loss]


def test_a_truck_pass_from_the_fleet_starts_by_itself_and_keeps_its_lane_and_offsets(tmp_path):
    simulation = DeckSimulation(bridge=DECKS["tee"])
    plan = simulation.plan
    orders = VisitPlan(plan.layouts[2:3], DECKS["tee"], simulation.vehicle, None, None, (6.7,), 600)

    def obey():
        state = visit.state()
        assert state.stage != "failed", state.instruction
        if state.stage == "move" and (step := state.steps[0]).action in ("perch", "release"):
            assert "on girder" in step.instruction
            getattr(visit, step.action)(step.drone, confirmed=True)
        return state if state.stage == "done" else None

    with (
        Station([ANY_PORT]) as station,
        spanperch("fleet", "--link", to(station), "--bridge", "tee", "--every", 9, "--drones", 7),
        Visit(station, orders, tmp_path / "visit.h5") as visit,
    ):
        state = wait_for(obey, 120)
        assert all(300 < drone.perch_left_s < 600 for drone in station.drones())
        spare = station.stream("7").perch
    wanted = {str(drone): at for drone, at in plan.layouts[2].items()}
    one = (recording := open_recording(visit.path)).passes[-1]
    assert {channel.name: channel.location for channel in one.channels} == wanted
    assert state.perches == wanted | {"7": spare}
    assert (one.excitation, one.lane_offset_m) == ("vehicle", 6.7)
    assert stored_plan(recording).lanes_m == (6.7,)


class Heard:
    """A track and its stream in one, which has heard a channel's block means so far."""

    def __init__(self, channel):
        self.name, self.first, self.stream, self.next_block = channel.name, 0, self, 0
        self._means = channel.samples.reshape(-1, 4, 3).mean(axis=1, keepdims=True)

    def means(self, first, stop):
        return self._means[first:stop]


@pytest.mark.parametrize(
    ("truck_share", "perch_left_s", "ends_s"),
    [(1.0, 600, (15, 59)), (0.0, 600, (120, 120)), (0.0, 10, (60, 63))],
    ids=["trucks", "cars only", "cars, and the perch runs out"],
)
def test_a_pass_under_traffic_ends_when_it_holds_enough(truck_share, perch_left_s, ends_s):
    from spanperch_sim.deck_inspection import DeckConditions

    deck = DECKS["tee"]
    plan = api.plan_deck(deck)
    conditions = DeckConditions(truck_share=truck_share)
    once = replace(plan, layouts=plan.layouts[:1])
    recording = api.simulate_deck(deck, once, rate_hz=500.0, conditions=conditions)
    tracks, watch = list(map(Heard, recording.passes[0].channels)), TrafficWatch(deck, 60.0)
    for second in range(1, 121):
        for track in tracks:
            track.next_block = 125 * second
        if watch.collect(tracks) and watch.has_enough(perch_left_s):
            break
    assert ends_s[0] <= second <= ends_s[1]
    assert f"{3 if truck_share else 0} of" in watch.words


def test_an_older_agents_status_has_no_offset_and_a_newer_ones_survives():
    for location in (Location(2.5), Location(2.5, 0.0), Location(2.5, 10.6), Location()):
        message_id, payload = wire.pack(wire.Command(1, 2, 3, *wire.perch_fields(location)))
        frame = Frame.__new__(Frame, *[None] * len(Frame._fields))
        frame = frame._replace(message_id=message_id, payload=payload.rstrip(b"\0"))
        assert wire.perch_of(wire.unpack(frame)) == location


def test_a_hold_point_is_level_with_its_perch_on_a_skewed_deck():
    deck = DECKS["prestressed"]
    site = Site((45.0, 9.0), (45.000216, 9.0), (45.0, 9.0004), deck.width_m, 3.0, "right")
    mission = plan_missions(api.plan_deck(deck), site, deck.lean)[0]
    along_m, across_m = mission.move.destination.place
    expected_m = along_m + deck.lean * (across_m - deck.width_m / 2)
    assert site.local_m(mission.items[-1].place)[0] == pytest.approx(expected_m, abs=0.01)
