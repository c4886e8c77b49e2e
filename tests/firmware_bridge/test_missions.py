import contextlib
import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from mavsdk import ComponentType, Configuration, Mavsdk
from mavsdk.plugins.mission_raw import MissionRaw
from mavsdk.plugins.mission_raw_server import MissionRawServer
from mavsdk.plugins.param_server import ParamServer
from pymavlink import mavwp

from autopilot_rig import DEFAULT_FAILSAFES, HOME, ArduCopter
from link_rig import free_port, wait_for
from spanperch_core.errors import InputError
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_firmware_bridge import preflight
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.missions import conversation, upload
from spanperch_firmware_bridge.missions.conversation import Conversation
from spanperch_firmware_bridge.missions.mission import plan_missions
from spanperch_firmware_bridge.missions.site import Site

TAKEOFF, WAYPOINT, LOITER = 22, 16, 17
# At 45° a degree is 111,131.78 m of latitude and 78,846.84 m of longitude, on WGS 84.
NORTH_DEG, EAST_DEG = 1 / 111_131.78, 1 / 78_846.84


def at(east_m, north_m):
    return (45 + north_m * NORTH_DEG, 7 + east_m * EAST_DEG)


def metres(place):
    return np.array([(place[1] - 7) / EAST_DEG, (place[0] - 45) / NORTH_DEG])


def box(west, south, east, north):
    return (at(west, south), at(east, south), at(east, north), at(west, north))


SITE = Site(at(0, 0), at(10, 0), at(5, 40), 8.0, 4.0, "left", keep_out=(box(-5, 20, 15, 25),))
SITE = replace(SITE, launch_altitude_m=400.0)
PLAN = plan_leapfrog(10, 1)
MISSIONS = plan_missions(PLAN, SITE)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(conversation, "_HEARTBEAT_S", 0.1)
    monkeypatch.setattr(preflight, "ROUND_S", 0.05)


@pytest.fixture
def site_file(tmp_path):
    path = tmp_path / "site.json"
    path.write_text(json.dumps(SITE.__dict__))
    return path


def test_each_move_is_one_mission_that_holds_outside_the_deck():
    assert [mission.move for mission in MISSIONS] == list(PLAN.moves)
    for mission in MISSIONS:
        first, *middle, last = mission.items
        assert first.command == (TAKEOFF if mission.move.from_m is None else WAYPOINT)
        assert {item.command for item in middle} <= {WAYPOINT}
        assert (last.command, last.height_m, last.heading_deg) == (LOITER, 4.0, 90.0)
        expected = (5, 40) if mission.move.to_m is None else (mission.move.to_m, 9)
        assert metres(last.place) == pytest.approx(expected, abs=0.01)


def test_the_right_side_of_a_bridge_across_the_date_line():
    first, second = (45.0, 180 - 5 * EAST_DEG), (45.0, -180 + 5 * EAST_DEG)
    site = Site(first, second, (45 - 30 * NORTH_DEG, 180.0), 8.0, -3.0, "right")
    items = plan_missions(PLAN, site)[0].items
    assert items[-1].place == pytest.approx((45 - 9 * NORTH_DEG, 180 - 4 * EAST_DEG), abs=1e-7)
    assert [item.height_m for item in items] == [2, 2, -3]  # it descends only at the hold point


@given(st.lists(st.tuples(st.floats(-30, 30), st.floats(5, 30), st.floats(1, 30)), max_size=3))
def test_no_leg_comes_near_a_keep_out_zone_or_the_deck(zones):
    boxes = [(x, y, x + size, y + 4) for x, y, size in zones]
    try:
        missions = plan_missions(
            plan_leapfrog(10, 4, 2), replace(SITE, keep_out=tuple(box(*b) for b in boxes))
        )
    except InputError:
        assume(False)
    for mission in missions:
        for start, end in itertools.pairwise(metres(item.place) for item in mission.items):
            points = np.linspace(start, end, 300)
            assert points[:, 1].min() > 5.99
            for corners in boxes:
                nearest = np.clip(points, corners[:2], corners[2:])
                assert np.linalg.norm(points - nearest, axis=1).min() > 1.99


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"side": "right"}, "launch point must be on the right"),
        ({"second_abutment": at(30, 0)}, "30.0 m apart"),
        ({"keep_out": [box(0, 8, 3, 10)]}, "hold point for 1 m"),
        ({"keep_out": [box(-20, 0, -15, 25), box(25, 0, 30, 25), box(-20, 20, 30, 25)]}, "no path"),
        ({"keepout": []}, "'keepout' is none of"),
        ({"launch": [7, 45]}, "distance to"),
        ({"launch": "45"}, "launch must be"),
        ({"height_m": float("nan")}, "the height"),
    ],
)
def test_a_bad_site_is_refused(cli, site_file, change, cause):
    site_file.write_text(json.dumps(SITE.__dict__ | change))
    status, _, error = cli("mission", site_file, "--span", 10)
    assert status == 2
    assert cause in error
    assert "site.json" in error


@contextlib.contextmanager
def mavsdk_autopilot(port, **parameters):
    with Mavsdk(Configuration.create_with_component_type(ComponentType.AUTOPILOT)) as sdk:
        sdk.add_any_connection(f"udpout://127.0.0.1:{port}")
        server, received = sdk.server_component(), []
        values, missions = ParamServer(server), MissionRawServer(server)
        values.set_protocol(False)
        for name, value in parameters.items():
            values.provide_param_int(name, value)
        missions.subscribe_incoming_mission(lambda _, plan, __: received.append(plan))
        yield received


def assert_same(items, mission):
    assert [item.command for item in items] == [item.command for item in mission.items]
    assert {item.frame for item in items} <= {0, 5}  # above sea level
    places = [(item.x / 1e7, item.y / 1e7, item.z) for item in items]
    np.testing.assert_allclose(
        places, [(*i.place, 400 + i.height_m) for i in mission.items], atol=2e-7, rtol=0
    )


PX4_SAFE = {"PWM_AUX_FUNC3": 430, "PWM_AUX_MIN3": 1100, "PWM_AUX_MAX3": 1900, "PWM_AUX_REV": 4}
PX4_SAFE |= {"PWM_AUX_DIS3": 1100, "PWM_AUX_FAIL3": 1100}
PX4_SAFE |= {"NAV_RCL_ACT": 3, "NAV_DLL_ACT": 0, "COM_LOW_BAT_ACT": 2}


def test_a_mission_uploads_to_mavsdk_and_reads_back(cli, site_file):
    port = free_port()
    words = ("--span", 10, "--upload", 1, "--firmware", "px4", "--link", f"udpin:127.0.0.1:{port}")
    with mavsdk_autopilot(port, **PX4_SAFE) as received:
        status, output, error = cli("mission", site_file, *words)
        assert (status, error) == (0, "")
        assert "read back" in output
        assert_same(wait_for(lambda: received)[0].mission_items, MISSIONS[0])


def test_a_px4_gripper_that_opens_on_failsafe_stops_the_upload(cli, site_file):
    port = free_port()
    words = ("--span", 10, "--upload", 1, "--firmware", "px4", "--link", f"udpin:127.0.0.1:{port}")
    with mavsdk_autopilot(port, **PX4_SAFE | {"PWM_AUX_FAIL3": -1, "NAV_RCL_ACT": 2}) as received:
        status, _, error = cli("mission", site_file, *words)
    assert (status, received) == (2, [])
    assert "PWM_AUX_FAIL3 can open the gripper on failsafe; set it to 1100" in error
    assert "NAV_RCL_ACT can fly it up into the deck" in error


def test_the_check_alone_names_the_unsafe_drone(cli, site_file):
    with ArduCopter().running() as copter:
        copter.parameters["FS_OPTIONS"] = 32
        status, _, error = cli("mission", site_file, "--span", 10, "--check", "--link", copter.link)
    assert status == 2
    assert "drone 1 is not safe to perch: FS_OPTIONS" in error


def test_mavsdk_and_pymavlink_import_the_exported_files(cli, site_file, tmp_path):
    folder, port = tmp_path / "missions", free_port()
    assert cli("mission", site_file, "--span", 10, "--firmware", "px4", "-o", folder)[0] == 0
    assert cli("mission", site_file, "--span", 10, "-o", folder)[0] == 2
    assert cli("mission", site_file, "--span", 10, "--spacing", 2, "-o", folder, "--force")[0] == 2
    stem = folder / "move-001-drone-1"
    ground = Configuration.create_with_component_type(ComponentType.GROUND_STATION)
    with Mavsdk(ground) as sdk:
        sdk.add_any_connection(f"udpin://127.0.0.1:{port}")
        with mavsdk_autopilot(port):
            importer = MissionRaw(wait_for(sdk.get_systems)[0])
            plan = importer.import_qgroundcontrol_mission(f"{stem}.plan")
            waypoints = importer.import_mission_planner_mission(f"{stem}.waypoints")
    assert_same(plan.mission_items, MISSIONS[0])
    assert not plan.geofence_items
    assert_same(waypoints.mission_items[-len(MISSIONS[0].items) :], MISSIONS[0])
    assert mavwp.MAVWPLoader().load(f"{stem}.waypoints") == len(MISSIONS[0].items) + 1


def test_ardupilot_keeps_its_home_in_item_0_over_a_lossy_link(monkeypatch):
    monkeypatch.setattr(upload, "ANSWER_S", 0.1)
    monkeypatch.setattr(upload, "_ITEM_S", 0.02)
    for module in (upload, conversation):
        monkeypatch.setattr(module, "TRIES", 60)
    monkeypatch.setattr(preflight, "ROUNDS", 60)
    with ArduCopter(loss=0.2).running() as copter, Endpoint([copter.link]) as endpoint:
        upload.upload(Conversation(endpoint, 1), MISSIONS[0])
    assert (copter.mission[0].x, copter.mission[0].y) == HOME
    assert_same(copter.mission[1:], MISSIONS[0])
    assert not copter.commands


@pytest.mark.parametrize(("told_m", "reads_m"), [(400.0, None), (None, 403.0), (400.0, 403.0)])
def test_heights_hold_when_arming_on_a_perch_moves_home(told_m, reads_m):
    home = plan_missions(PLAN, replace(SITE, height_m=-5.0, launch_altitude_m=told_m))[-1]
    with ArduCopter().running() as copter, Endpoint([copter.link]) as endpoint:
        copter.home_m -= 5
        if reads_m:
            copter.origin = (*(round(1e7 * x) for x in SITE.launch), round(1e3 * reads_m))
        upload.upload(Conversation(endpoint, 1), home)
    assert set(copter.flown_altitudes_m()) == {(reads_m or told_m) + 2}


def test_no_mission_is_exported_without_an_altitude(cli, site_file, tmp_path):
    site_file.write_text(json.dumps(SITE.__dict__ | {"launch_altitude_m": None}))
    assert cli("mission", site_file, "--span", 10)[0] == 0
    status, _, error = cli("mission", site_file, "--span", 10, "-o", tmp_path / "out")
    assert (status, (tmp_path / "out").exists()) == (2, False)
    assert "launch_altitude_m" in error


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"FS_OPTIONS": 48}, "FS_OPTIONS opens.*set it to 16"),
        ({"FLIGHT_OPTIONS": 4}, "on loss of thrust"),
        ({"FS_OPTIONS": None}, "FS_OPTIONS could not be read"),
        ({"GRIP_TYPE": 0}, "has no gripper"),
        ({"GRIP_NEUTRAL": 1500}, "opens the gripper if it restarts"),
        (DEFAULT_FAILSAFES, r"FS_THR_ENABLE .* set it to 3 \(Land\).*FS_EKF_ACTION.*FS_DR_ENABLE"),
        ({"FS_GCS_ENABLE": 1, "BATT_FS_LOW_ACT": 2}, "FS_GCS_ENABLE.*BATT_FS_LOW_ACT"),
        ({"SERVO9_FUNCTION": 0}, "no output drives the gripper"),
        ({"FENCE_ENABLE": 1}, "stops it arming"),
        ({"origin": (*(round(1e7 * x) for x in SITE.launch), 450_000)}, "450 m above sea level"),
        ({"armed": True, "mode": 3}, "flying a mission"),
        ({"shifts_items": True}, "differs from what was sent"),
    ],
)
def test_an_unsafe_drone_is_left_with_no_mission(state, cause):
    copter = ArduCopter()
    (copter.parameters if min(state).isupper() else vars(copter)).update(state)
    with (
        copter.running(),
        Endpoint([copter.link]) as endpoint,
        pytest.raises(InputError, match=cause),
    ):
        upload.upload(Conversation(endpoint, 1), MISSIONS[0])
    assert copter.mission == []
