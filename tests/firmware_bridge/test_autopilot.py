"""A station, an agent and a stand-in for its autopilot."""

import contextlib
import io
import json
import socket
import sys

import pytest

from autopilot_rig import ALT_HOLD, AUTO, DEFAULT_FAILSAFES, LAND, LOITER, RTL, SAFE, ArduCopter
from link_rig import ANY_PORT, KEY, drone, free_port, to, wait_for
from spanperch.station.station import Station
from spanperch.station.visit import Visit
from spanperch.station.visit_plan import VisitPlan
from spanperch_core.errors import InputError
from spanperch_core.location import Location
from spanperch_firmware_bridge import autopilot, preflight, wire
from spanperch_firmware_bridge.autopilot import AutopilotCraft
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.firmware import Control, control_of
from spanperch_firmware_bridge.framing import mavlink
from spanperch_firmware_bridge.sensors import resampled, tone
from spanperch_firmware_bridge.signing import write_key
from spanperch_firmware_bridge.sources import AgentClock

DO_GRIPPER, DO_SET_MODE = 211, 176


@pytest.fixture(autouse=True)
def quick_surveys(monkeypatch):
    monkeypatch.setattr(preflight, "ROUND_S", 0.05)
    monkeypatch.setattr(autopilot, "_SEEN_OPEN_S", 0.0)


@contextlib.contextmanager
def flying(copter, link=None, **options):
    with contextlib.ExitStack() as opened:
        opened.enter_context(copter.running())
        craft = AutopilotCraft(opened.enter_context(Endpoint([copter.link], KEY)), 1)
        station = None if link else opened.enter_context(Station([ANY_PORT], KEY))
        opened.enter_context(drone(link or to(station), key=KEY, craft=craft, **options))

        def become(**state):
            vars(copter).update(state)
            copter.battery_pct = state.get("battery_pct", copter.battery_pct - 1)
            wait_for(lambda: [d for d in station.drones() if d.battery_pct == copter.battery_pct])

        yield station, become


def refusal(ticket):
    assert ticket.done.wait(30)
    return ticket.refusal


@pytest.mark.parametrize("key", [None, KEY], ids=["unsigned", "signing"])
def test_release_needs_confirmation_and_a_drone_that_can_fly_even_with_no_position(key):
    with flying(copter := ArduCopter(key=key)) as (station, become):
        become()
        assert refusal(station.perch("1", 2.5, confirmed=True)) is None
        assert station.drones()[0].position_m == 2.5
        assert 270 < station.drones()[0].perch_left_s <= 300
        with pytest.raises(InputError, match="not confirmed"):
            station.release("1", confirmed=False)
        assert "armed or perched" in refusal(station.try_gripper("1", confirmed=True))
        for state in (
            {},
            {"armed": True, "battery_pct": 10},
            {"idling": True, "battery_pct": 75},
            {"idling": False, "healthy": False},
            {"healthy": True, "mode": LAND},
            {"mode": LOITER, "has_position": False},
        ):
            become(**state)
            assert "not ready to fly" in refusal(station.release("1", confirmed=True))
        assert (DO_GRIPPER, 0) not in copter.commands
        become(mode=ALT_HOLD)
        assert refusal(station.release("1", confirmed=True)) is None
        assert not station.drones()[0].perched
        assert {(DO_GRIPPER, 1), (DO_GRIPPER, 0)} <= set(copter.commands)


def test_an_autopilot_with_another_key_is_not_ready_and_says_why():
    with flying(ArduCopter(key=KEY[::-1])) as (station, become):
        become(armed=True)
        [hazard] = wait_for(lambda: station.drones()[0].hazards)
        assert "no other key" in hazard
        assert not station.drones()[0].ready_to_fly


def test_hold_changes_only_an_autonomous_mode_and_names_the_rest():
    with flying(copter := ArduCopter()) as (station, become):
        for mode, failsafe, words in (
            (ALT_HOLD, False, "pilot is flying it"),
            (LAND, False, "landing or on a failsafe"),
            (RTL, True, "landing or on a failsafe"),
        ):
            become(armed=True, mode=mode, failsafe=failsafe)
            assert words in refusal(station.hold_all()[0])
            assert copter.mode == mode
        become(mode=AUTO, failsafe=False, refuses=True)
        assert "pilot must take over" in refusal(station.hold_all()[0])
        become(refuses=False)
        assert (refusal(station.hold_all()[0]), copter.mode) == (None, LOITER)


@pytest.mark.parametrize(
    ("main", "sub", "state", "control"),
    [
        (2, 0, 4, Control.PILOT),
        (4, 4, 4, Control.AUTONOMOUS),
        (6, 0, 4, Control.AUTONOMOUS),
        (4, 5, 4, Control.RETURNING),
        (4, 5, 5, Control.FAILSAFE),
        (4, 6, 4, Control.FAILSAFE),
    ],
)
def test_who_flies_a_px4(main, sub, state, control):
    beat = mavlink.MAVLink_heartbeat_message(2, 12, 129, main << 16 | sub << 24, state, 3)
    assert control_of(beat) == control


def test_a_visit_keeps_a_drone_with_default_failsafes_on_the_ground(tmp_path, monkeypatch):
    monkeypatch.setattr(autopilot, "_SURVEY_EVERY_S", 0.3)
    copter = ArduCopter()
    copter.parameters |= DEFAULT_FAILSAFES
    plan = VisitPlan(({1: Location(2.0)},), timed_s=1.0)
    with flying(copter) as (station, _), Visit(station, plan, tmp_path / "a.h5") as visit:
        wait_for(lambda: "FS_THR_ENABLE" in "".join(visit.state().warnings))
        assert visit.state().steps[0].action == "check"
        assert "unsafe" in refusal(station.perch("1", 2.0, confirmed=True))
        assert not copter.commands.count((DO_GRIPPER, 1))
        copter.parameters |= SAFE
        wait_for(lambda: visit.state().steps[0].action == "perch")
        assert not visit.state().warnings


def test_the_gripper_is_worked_as_px4_expects():
    """Silent until a heartbeat, busy at a repeated order, and answering other callers too."""
    with socket.socket(type=socket.SOCK_DGRAM) as px4:
        px4.bind(("127.0.0.1", 0))
        px4.settimeout(30)
        codec = mavlink.MAVLink(None, 1, 1)
        with Endpoint([f"udpout:127.0.0.1:{px4.getsockname()[1]}"]) as endpoint:
            craft = AutopilotCraft(endpoint, 1)
            craft.state()
            first, agent = px4.recvfrom(2048)
            assert codec.parse_buffer(first)[0].get_type() == "HEARTBEAT"

            def say(message):
                px4.sendto(message.pack(codec), agent)
                endpoint.wait(30)
                return craft.outcome()

            def answer(result, caller=(1, wire.AGENT_COMPONENT)):
                return say(mavlink.MAVLink_command_ack_message(DO_GRIPPER, result, 0, 0, *caller))

            say(mavlink.MAVLink_heartbeat_message(2, 12, 1, 0, 3, 3))
            craft.begin(wire.Order.TRY_GRIPPER, Location())
            craft.outcome()
            assert answer(mavlink.MAV_RESULT_ACCEPTED) == wire.Outcome.PENDING
            assert answer(mavlink.MAV_RESULT_TEMPORARILY_REJECTED) == wire.Outcome.PENDING
            assert answer(mavlink.MAV_RESULT_ACCEPTED, (255, 190)) == wire.Outcome.PENDING
            assert answer(mavlink.MAV_RESULT_ACCEPTED) == wire.Outcome.DONE


@pytest.fixture
def paired(tmp_path, monkeypatch):
    write_key(KEY, tmp_path / "key")
    monkeypatch.setenv("SPANPERCH_KEY_FILE", str(tmp_path / "key"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.usefixtures("paired")
def test_an_autopilot_gets_its_key_by_cable_only(cli):
    with ArduCopter().running() as far, ArduCopter(usb=True).running() as copter:
        for link in (far.link, f"{copter.link},57600"):
            assert "radio" in cli("pair", "--autopilot", link)[2]
        assert far.key is copter.key is None
        assert cli("pair", "--autopilot", copter.link)[0] == 0
        assert copter.key == KEY


@pytest.mark.usefixtures("paired")
@pytest.mark.parametrize("is_sound", [True, False])
def test_the_bench_check_passes_a_sound_drone_and_says_what_to_change(cli, monkeypatch, is_sound):
    monkeypatch.setattr(resampled, "_WARM_UP_BUCKETS", 2)
    monkeypatch.setattr("spanperch.station.bench._SURVEY_S", 0 if not is_sound else 30)
    monkeypatch.setattr("spanperch.station.bench._MOST_CLOCK_SD_S", 0.1)
    monkeypatch.setattr(sys, "stdin", io.StringIO("yes\nyes\n" * is_sound))
    monkeypatch.setattr(
        "spanperch.station.bench._MOST_NOISE_UG_RT_HZ", 130
    )  # from so short a listen
    copter, port = ArduCopter(key=KEY), free_port()
    if not is_sound:
        copter.parameters["SERVO9_FUNCTION"] = 0
        monkeypatch.setattr(tone, "_NOISE_M_S2", 0.6)
        monkeypatch.setattr(tone, "GRAVITY_M_S2", 4.9)
    source = resampled.ResampledSource(tone.ToneSensor())
    with flying(copter, f"udpout:127.0.0.1:{port}", source=source, clock=AgentClock()):
        words = ("--link", f"udpin:127.0.0.1:{port}", "--seconds", 1.5, "--json")
        status, output, _ = cli("bench", *words)
    checks = {each["name"]: each for each in json.loads(output)}
    wrong = {name for name, each in checks.items() if each["result"] != "pass"}
    assert len(checks) == 8
    assert wrong == (set() if is_sound else {"Noise", "Gravity", "Parameters", "Gripper"})
    assert status == (not is_sound)
    assert [each for each in copter.commands if each[0] == DO_GRIPPER] == [
        (DO_GRIPPER, 0),
        (DO_GRIPPER, 1),
    ] * is_sound
    noise = float(checks["Noise"]["found"].split()[0])
    assert noise == pytest.approx(75 if is_sound else 530, rel=0.5)
