import threading
from contextlib import contextmanager

import h5py
import numpy as np
import pytest

from link_rig import ANY_PORT, drone, spanperch, to, wait_for
from spanperch.records.opening import open_recording
from spanperch.station.simulated_drone import SimulatedCraft
from spanperch.station.station import Station
from spanperch.station.trigger import onset
from spanperch.station.visit import Visit
from spanperch.station.visit_plan import VisitPlan, configurations_left
from spanperch_core.errors import InputError
from spanperch_core.finding import PassFault
from spanperch_core.frame import Frame
from spanperch_core.frame_plan import plan_frame
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.journal_recovery import finish
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.location import layouts_of
from spanperch_core.vehicle import Vehicle
from spanperch_core.vertical import measured_acceleration
from spanperch_sim.inspection import simulate_inspection

FRAME = Frame((45.0, 80.0, 45.0), (30.0, 30.0), 2500.0, 10.0, 20.0, 3e10, 8.0, 10.0, 3e10)


def obey(visit, until):
    """Be an operator who does as told, until the visit reaches one of these stages."""

    def act():
        state = visit.state()
        assert state.stage != "failed", state.instruction
        if state.stage in until:
            return state
        if state.stage == "move" and state.steps[0].action in ("perch", "release"):
            getattr(visit, state.steps[0].action)(state.steps[0].drone, confirmed=True)
        return None

    return wait_for(act, 120)


@pytest.fixture
def station():
    with Station([ANY_PORT]) as listening:
        yield listening


@pytest.fixture
def faults(monkeypatch):
    """What the pass check will say. The test drones' samples are numbers, and no vibration."""
    queued = []
    monkeypatch.setattr(
        "spanperch_models.analysis.check_pass", lambda *_: queued.pop(0) if queued else ()
    )
    return queued


def flier(station, system_id):
    return drone(to(station), system_id=system_id, craft=SimulatedCraft(0.0))


def test_a_whole_visit_to_the_fleet_finds_its_crack(tmp_path, station):
    from spanperch_models.analysis import analyze

    plan = VisitPlan(plan_leapfrog(10, 1, 5).layouts, PAPER_GIRDER, Vehicle())
    words = ("--drones", 5, "--crack", "3:35", "--every", 6, "--loss", 0.1)
    with (
        spanperch("fleet", "--link", to(station), *words),
        Visit(station, plan, tmp_path / "visit.h5") as visit,
    ):
        state = obey(visit, ["done"])
    assert state.passes_kept == 2
    assert {step.action for step in state.steps} == {"release"}
    recording = open_recording(visit.path)
    assert recording.simulated
    assert {c.position_m for one in recording.passes for c in one.channels} == set(range(1, 10))
    finding = analyze(recording)
    assert finding.verdict == "damaged", finding.reasons
    assert finding.damage[0].location_m == pytest.approx(3, abs=0.5)
    assert finding.damage[0].severity_pct == pytest.approx(35, abs=5)


def test_no_release_is_offered_before_the_instruction_names_it(
    tmp_path, station, faults, monkeypatch
):
    written = threading.Event()
    monkeypatch.setattr(
        "spanperch.station.recorder.finish", lambda journal: written.wait(60) and finish(journal)
    )
    plan = VisitPlan(layouts_of([{1: 1.0}]), PAPER_GIRDER, timed_s=0.1)
    with Visit(station, plan, tmp_path / "visit.h5") as visit, flier(station, 1):
        obey(visit, ["ready"])
        visit.start_pass()
        wait_for(lambda: visit.state().passes_kept)
        while_writing = visit.state()
        written.set()
        assert (while_writing.stage, while_writing.steps) == ("checking", ())
        assert "release it" in obey(visit, ["done"]).instruction


def test_a_faulty_pass_is_repeated_with_a_spare_drone_and_set_aside(tmp_path, station, faults):
    faults.append((PassFault("001", "2", "clipping", "Drone 2 clipped."),))
    plan = VisitPlan(layouts_of([{1: 1.0, 2: 2.0}]), PAPER_GIRDER, timed_s=0.2)
    with Visit(station, plan, tmp_path / "visit.h5") as visit:
        assert "Switch on drone 1" in visit.state().instruction
        with pytest.raises(InputError, match="cannot start now"):
            visit.start_pass()
        with flier(station, 1), flier(station, 2), flier(station, 7):
            obey(visit, ["ready"])
            visit.start_pass()
            assert obey(visit, ["repeat"]).faults[0].sensor == "2"
            with pytest.raises(InputError, match="not confirmed"):
                visit.release(1, confirmed=False)
            visit.release(1, confirmed=True)
            with pytest.raises(InputError, match="one drone moves at a time"):
                visit.release(2, confirmed=True)
            wait_for(lambda: visit.state().steps[0].action == "perch")
            visit.perch(1, confirmed=True, measured_m=1.07, source="laser")
            with pytest.raises(InputError, match="already has a part"):
                visit.swap(2, "1")
            visit.swap(2, "7")
            obey(visit, ["repeat"])
            visit.direction = -1
            visit.start_pass()
            obey(visit, ["done"])
    [kept] = open_recording(visit.path).passes
    assert kept.direction == -1
    assert [
        (c.name, c.position_m, c.position_sd_m, c.attributes["position_source"], len(c.samples))
        for c in kept.channels
    ] == [("1", 1.07, 0.005, "laser", 1000), ("7", 2.0, 0.05, "plan", 1000)]
    with h5py.File(visit.path) as file:
        assert file["set_aside/001"].attrs["set_aside"] == "Drone 2 clipped."


def test_a_frame_visit_closed_mid_pass_loses_nothing_and_resumes(tmp_path, station, faults):
    path = tmp_path / "visit.h5"
    plan = VisitPlan(plan_frame(FRAME, 3).layouts, FRAME, timed_s=30.0)
    with flier(station, 1), flier(station, 2):
        with Visit(station, plan, path) as visit:
            obey(visit, ["ready"])
            feed = station.feed()
            assert wait_for(feed.read)[0].location.name in {"pier1-base", "pier1-top"}
            visit.start_pass()
            wait_for(lambda: visit.state().fraction > 0.005)
            visit.stop_pass()
            assert obey(visit, ["move"]).configuration == 1
            obey(visit, ["ready"])
            visit.start_pass()
            wait_for(lambda: visit.state().fraction > 0.005)
        assert configurations_left(open_recording(path)) == 1
        faults.append((PassFault("003", None, "short", "Too short."),))
        with Visit.resume(station, path) as visit:
            assert obey(visit, ["ready"]).configuration == 1
            visit.start_pass()
            wait_for(lambda: visit.state().fraction > 0.005)
            visit.stop_pass()
            obey(visit, ["repeat"])
            visit.keep_pass()
            obey(visit, ["done"])
    recording = open_recording(path)
    assert configurations_left(recording) == 0
    assert recording.bridge == FRAME
    assert [[c.point for c in one.channels] for one in recording.passes] == [
        ["pier1-base", "pier1-top"],
        ["pier2-base", "pier2-top"],
    ]
    with h5py.File(path) as file:
        assert file["set_aside/001"].attrs["set_aside"] == "cut short"
        assert max(len(dataset) for dataset in file["set_aside/001"].values()) > 750


def test_the_operator_can_reject_a_pass_that_was_kept(tmp_path, station, faults):
    plan = VisitPlan(layouts_of([{1: 1.0}, {1: 2.0}]), PAPER_GIRDER, timed_s=0.1)
    with flier(station, 1), Visit(station, plan, tmp_path / "visit.h5") as visit:
        obey(visit, ["ready"])
        visit.start_pass()
        obey(visit, ["move"])
        assert visit.state().can_repeat
        visit.repeat_pass()
        assert not visit.state().can_repeat
        state = visit.state()
        assert (state.stage, state.configuration, state.passes_kept) == ("repeat", 0, 0)
    assert configurations_left(open_recording(visit.path)) == 2


def test_a_drone_that_does_not_hold_is_named(tmp_path, station):
    plan = VisitPlan(layouts_of([{1: 1.0, 2: 2.0}]), PAPER_GIRDER, Vehicle())
    with (
        flier(station, 1),
        drone(to(station), system_id=2),
        Visit(station, plan, tmp_path / "a.h5") as visit,
    ):
        wait_for(lambda: len(station.drones()) == 2)
        visit.hold_all()
        [warning] = wait_for(lambda: visit.state().warnings)
    assert "Drone 2 did not hold" in warning
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(3))
def test_the_trigger_fires_on_entry_and_not_on_noise_or_a_ring_down(seed):
    rng = np.random.default_rng(seed)
    for one in simulate_inspection(seed=seed).passes:
        vertical = measured_acceleration(one.channels[0])
        means = vertical[: len(vertical) // 40 * 40].reshape(-1, 40).mean(axis=1)
        quiet = rng.normal(0, means[:35].std(), 1000)
        # The simulator's vehicle enters 0.3 to 0.6 s into a pass.
        assert 0.1 <= onset(np.concatenate([quiet, means]), 25) / 125 - 8 <= 0.6
        assert onset(quiet, 25) is None
        assert onset(np.concatenate([means[-140:], quiet]), 25) is None


def test_the_computer_is_kept_awake_for_as_long_as_the_station_listens(monkeypatch):
    events = []

    @contextmanager
    def running(**_):
        events.append("awake")
        yield
        events.append("may sleep")

    monkeypatch.setattr("wakepy.keep.running", running)
    with Station(["udpin:127.0.0.1:0"]):
        assert wait_for(lambda: events) == ["awake"]
    assert wait_for(lambda: events[1:]) == ["may sleep"]
