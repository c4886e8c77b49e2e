"""Real agents and a real station, over sockets and pseudo-terminals."""

import random
import socket
import sys
import time

import numpy as np
import pytest
from pymavlink import mavutil

from link_rig import (
    ANY_PORT,
    KEY,
    NumberedSource,
    Radio,
    assert_whole,
    cable,
    drone,
    first_number,
    free_port,
    numbered,
    process,
    recording,
    to,
    wait_for,
)
from spanperch.station.simulated_drone import SimulatedClock
from spanperch.station.station import Station
from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.framing import Sender, mavlink
from spanperch_firmware_bridge.tlog import Tlog

needs_terminals = pytest.mark.skipif(sys.platform == "win32", reason="needs pseudo-terminals")


@pytest.mark.parametrize("key", [None, KEY], ids=["unsigned", "signed"])
def test_loss_duplicates_reordering_and_an_outage_cost_nothing(tmp_path, key):
    with (
        Station([ANY_PORT], key) as station,
        Radio(station.udp_port, loss=0.2, duplicates=0.1, delayed=0.1) as radio,
        drone(radio.link, key=key),
        recording(station, tmp_path / "a.h5", 1.2) as channels,
    ):
        wait_for(lambda: channels.pass_recorder.fraction > 0.5)
        radio.cut_until = time.monotonic() + 1.2  # across the end of the pass
    assert radio.dropped > 100
    assert list(channels) == ["1"]
    assert_whole(channels["1"], count=6000)
    assert channels["1"].attributes["signed"] == bool(key)


def test_what_cannot_be_asked_for_again_is_a_marked_gap(tmp_path, monkeypatch):
    monkeypatch.setattr("spanperch.station.recorder._NO_PROGRESS_S", 0.3)
    with (
        Station([ANY_PORT]) as station,
        Radio(station.udp_port, loss=0.2, one_way=True) as radio,
        drone(radio.link, clock=SimulatedClock()),
        recording(station, tmp_path / "a.h5", 1.0) as channels,
    ):
        pass
    channel = channels["1"]
    filler = channel.is_filler()
    assert 0.05 < filler.mean() < 0.5
    expected = numbered(first_number(channel.samples), len(filler))
    np.testing.assert_array_equal(channel.samples, np.where(filler[:, None], 0, expected))
    assert "marked as gaps" in channels.pass_recorder.shortfalls()["1"]
    assert channel.attributes["clock_source"] == "arrival"
    assert channel.clock_sd_s > 0.1


def test_samples_that_the_sensor_lost_are_a_gap_of_whole_blocks(tmp_path):
    clock = SimulatedClock(1e-6)
    with Station([ANY_PORT]) as station:
        with recording(station, tmp_path / "a.h5", 0.5) as channels:
            source = NumberedSource(clock, lost=range(1010, 1490))
            with drone(to(station), clock=clock, source=source):
                channels.pass_recorder.done.wait(60)
        assert station.drones()[0].loss == 0
    assert (channels["1"].gaps + first_number(channels["1"].samples)).tolist() == [[1000, 1520]]


@needs_terminals
def test_a_noisy_serial_line_and_a_pulled_cable_cost_nothing(tmp_path):
    rng = random.Random(0)

    def noise(data):
        at = rng.randrange(len(data))
        return rng.choice([data, data[:at] + data[at + 1 :], data[:at] + b"\xfd" + data[at + 1 :]])

    plugged = cable(tmp_path, noise)
    air, ground = plugged.__enter__()
    with (
        Station([ground], KEY) as station,
        drone(air, key=KEY),
        recording(station, tmp_path / "a.h5", 1.0) as channels,
    ):
        wait_for(lambda: channels.pass_recorder.fraction > 0.3)
        plugged.__exit__(None, None, None)
        wait_for(lambda: "is down" in "".join(station.notices()))
        with cable(tmp_path, noise):
            channels.pass_recorder.done.wait(60)
            assert not station.notices()
    assert_whole(channels["1"], count=5000)


@needs_terminals
def test_a_slow_radio_previews_and_then_downloads_the_whole_pass(tmp_path):
    carried = []
    with (
        cable(tmp_path, lambda data: carried.append(len(data)) or data) as (air, ground),
        Station([ground]) as station,
    ):
        feed, started_at = station.feed(), time.monotonic()
        with drone(f"{air},57600"):
            assert wait_for(feed.read)[0].rate_hz == 125
            with recording(station, tmp_path / "a.h5", 0.2) as channels:
                wait_for(lambda: channels.pass_recorder.sampled)
                assert station.drones()[0].preview
        assert sum(carried) < 5760 * (time.monotonic() - started_at) + 600
    assert channels.pass_recorder.fraction == 1
    assert_whole(channels["1"], count=1000)


def test_behind_a_slow_relay_it_slows_down_by_itself_and_the_pass_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("spanperch.station.station._RECEIPT_S", 0.4)
    with (
        Station([ANY_PORT], KEY) as station,
        Radio(station.udp_port, baud=57600) as radio,
        drone(radio.link, key=KEY),
        recording(station, tmp_path / "a.h5", 0.3) as channels,
    ):
        wait_for(lambda: [each for each in station.drones() if each.preview])
    assert_whole(channels["1"], count=1500)


def test_what_a_drone_sends_is_addressed_to_the_station():
    frame = Sender(1, 191).frame(*wire.pack(wire.Samples(1, 2, False, b"")))
    [message] = mavlink.MAVLink(None).parse_buffer(frame)
    assert (message.target_system, message.target_component) == (253, 190)


def test_tcp_reconnects_and_several_links_work_at_once(tmp_path):
    port = free_port(socket.SOCK_STREAM)
    with drone(f"tcp:127.0.0.1:{port}", system_id=2, salt=2):  # before anything listens
        with Station([f"tcpin:127.0.0.1:{port}"]) as first:
            wait_for(first.drones)
        with (
            Station([ANY_PORT, f"tcpin:127.0.0.1:{port}"]) as station,
            drone(to(station), f"tcp:127.0.0.1:{port}"),
        ):
            wait_for(lambda: len(station.drones()) == 2)
            with recording(station, tmp_path / "a.h5", 0.4) as channels:
                pass
    assert list(channels) == ["1", "2"]
    assert_whole(channels["1"])
    assert_whole(channels["2"], salt=2, count=2000)


def test_samples_pass_whole_through_mavproxy(tmp_path):
    port = free_port()
    with (
        Station([ANY_PORT], KEY) as station,
        process(
            *(sys.executable, "-m", "MAVProxy.mavproxy", f"--master=udpin:127.0.0.1:{port}"),
            *(f"--out=127.0.0.1:{station.udp_port}", "--default-modules=output", "--daemon"),
            *("--non-interactive", "--no-state", "--mav20", "--streamrate=-1"),
            cwd=tmp_path,
            env={"HOME": str(tmp_path)},
        ),
        Radio(port, loss=0.1) as radio,
        drone(radio.link, key=KEY),
    ):
        wait_for(lambda: [d for d in station.drones() if d.signed], 60)
        with recording(station, tmp_path / "a.h5", 0.8) as channels:
            pass
    assert_whole(channels["1"], count=4000)
    assert channels["1"].attributes["signed"]


def test_pymavlink_opens_our_tlog_and_no_key_is_in_it(tmp_path):
    log = tmp_path / "a.tlog"
    setup = mavlink.MAVLink(None, 255, 190)
    with Station([ANY_PORT], KEY) as station, socket.socket(type=socket.SOCK_DGRAM) as other:
        station.keep_log(Tlog(log))
        message = setup.setup_signing_encode(1, 1, KEY, 1).pack(setup)
        other.sendto(message, ("127.0.0.1", station.udp_port))
        with drone(to(station), key=KEY), recording(station, tmp_path / "a.h5", 0.5):
            pass
    reader = mavutil.mavlink_connection(str(log))
    messages = list(iter(reader.recv_msg, None))
    reader.close()
    assert {m.get_type() for m in messages} == {"HEARTBEAT", "TIMESYNC", "V2_EXTENSION"}
    assert abs(messages[-1]._timestamp - time.time()) < 60
    for path in (log, tmp_path / "a.h5"):
        assert KEY not in path.read_bytes()
        assert KEY.hex().encode() not in path.read_bytes()
