import random
import socket
import time

import numpy as np
import pytest
from pymavlink import mavutil
from pymavlink.dialects.v10 import ardupilotmega as version_1

from link_rig import (
    ANY_PORT,
    NumberedSource,
    assert_whole,
    drone,
    first_number,
    free_port,
    recording,
    to,
    wait_for,
)
from spanperch.station.simulated_drone import SimulatedClock
from spanperch.station.station import Station
from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.agent import Agent
from spanperch_firmware_bridge.framing import Sender, mavlink, payload_of
from spanperch_firmware_bridge.links import UdpLink


@pytest.fixture
def station():
    with Station([ANY_PORT]) as listening:
        yield listening


@pytest.fixture
def inject(station):
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        yield lambda data: other.sendto(data, ("127.0.0.1", station.udp_port))


@pytest.mark.parametrize("device", [None, 5], ids=["different", "cloned from one card"])
def test_two_drones_with_one_system_id_are_kept_apart(tmp_path, station, device):
    with drone(to(station), salt=10, device=device):
        wait_for(station.drones)
        with drone(to(station), salt=20, device=device):
            wait_for(lambda: len(station.drones()) == 2)
            with recording(station, tmp_path / "a.h5", 0.4) as channels:
                pass
    assert list(channels) == ["1", "1-2"]
    assert_whole(channels["1"], salt=20 if device else 10)
    assert_whole(channels["1-2"], salt=10 if device else 20)
    assert "Two drones have system id 1" in "".join(station.notices())


def test_a_reboot_mid_pass_starts_a_new_channel_at_the_right_time(tmp_path, station, monkeypatch):
    monkeypatch.setattr(Agent, "sign_off", lambda _: None)  # its power is cut
    clocks = [SimulatedClock(1e-6), SimulatedClock(1e-6, offset_ns=-wire.BLOCK_NS * 100)]
    with recording(station, tmp_path / "a.h5", 2.0) as channels:
        sources = [NumberedSource(clocks[0], 10)]
        with drone(to(station), clock=clocks[0], source=sources[0], device=5):
            wait_for(lambda: channels.pass_recorder.fraction > 0.1)
        sources.append(NumberedSource(clocks[1], 20))
        with drone(to(station), clock=clocks[1], source=sources[1], device=5):
            channels.pass_recorder.done.wait(60)
            assert [status.sensor for status in station.drones()] == ["1"]
    assert_whole(channels["1"], salt=10)
    assert_whole(channels["1-2"], salt=20)
    later_s = (sources[1].origin + 4000 - sources[0].origin) / 5000
    assert channels["1-2"].start_s == pytest.approx(later_s, abs=1e-9)
    assert "stopped sending" in channels.pass_recorder.shortfalls()["1"]
    assert "restarted" in station.notices()[0]


def test_a_drone_that_changes_its_id_mid_pass_stays_one_channel(tmp_path, station):
    with drone(to(station)) as agent, recording(station, tmp_path / "a.h5", 0.6) as channels:
        wait_for(lambda: channels.pass_recorder.started)
        agent.sender.system_id = 9
        wait_for(station.notices)
    assert list(channels) == ["1"]
    assert_whole(channels["1"], count=3000)
    assert "changed its system id to 9" in station.notices()[0]


def test_station_first_gets_the_very_first_sample(tmp_path, station):
    with recording(station, tmp_path / "a.h5", 0.2) as channels, drone(to(station)):
        channels.pass_recorder.done.wait(60)
    assert first_number(channels["1"].samples) == 0
    assert_whole(channels["1"], count=1000)


def test_a_drone_that_is_shut_down_mid_pass_says_so(tmp_path, station, monkeypatch):
    monkeypatch.setattr("spanperch.station.recorder._SILENCE_S", 1000)
    with recording(station, tmp_path / "a.h5", 1.0) as channels, drone(to(station)):
        wait_for(lambda: channels.pass_recorder.fraction > 0)
    assert_whole(channels["1"])
    assert "stopped sending" in channels.pass_recorder.shortfalls()["1"]


def test_drone_first(tmp_path):
    port = free_port()
    with drone(f"udpout:127.0.0.1:{port}") as agent:
        wait_for(lambda: agent.history.next_block - agent.history.first_block > 40)
        with (
            Station([f"udpin:127.0.0.1:{port}"]) as station,
            recording(station, tmp_path / "a.h5", 0.2) as channels,
        ):
            pass
    assert_whole(channels["1"], count=1000)


def test_a_block_number_that_wraps_mid_pass(tmp_path, station):
    clock = SimulatedClock(1e-6, (wire.WRAP - 30) * wire.BLOCK_NS - time.monotonic_ns())
    with recording(station, tmp_path / "a.h5", 0.6) as channels:
        source = NumberedSource(clock)
        with drone(to(station), clock=clock, source=source):
            channels.pass_recorder.done.wait(60)
    assert source.origin < wire.WRAP * 40 < source.origin + 3000
    assert_whole(channels["1"], count=3000)


def test_mavlink_1_and_2_mixed_on_one_link(tmp_path, station, monkeypatch):
    old = version_1.MAVLink(None, 1, 1)
    heartbeat = old.heartbeat_encode(2, 3, 0, 0, 3).pack(old)
    send = UdpLink.send

    def send_mixed(link, frames, peer):
        send(link, [part for frame in frames for part in (heartbeat, frame)], peer)

    monkeypatch.setattr(UdpLink, "send", send_mixed)
    with drone(to(station)), recording(station, tmp_path / "a.h5", 0.6) as channels:
        pass
    assert station.drones()[0].loss == 0
    assert_whole(channels["1"], count=3000)


def test_a_real_flight_log_plays_into_the_station_without_harm(tmp_path, station, inject, shared):
    log = mavutil.mavlink_connection(str(shared / "real/flight-logs/small.tlog"))
    frames = [bytes(message.get_msgbuf()) for message in iter(log.recv_msg, None)]
    log.close()
    assert len(frames) > 1000
    with drone(to(station)), recording(station, tmp_path / "a.h5", 0.6) as channels:
        for first in range(0, len(frames), 30):
            inject(b"".join(frames[first : first + 30]))
            time.sleep(0.002)
    assert list(channels) == ["1"]
    assert_whole(channels["1"], count=3000)
    assert not station.notices()


def test_timesync_places_drones_without_gnss_and_ignores_other_stations(tmp_path, station, inject):
    clocks = {
        1: SimulatedClock(1e-6),
        2: SimulatedClock(offset_ns=10**12 + 1234, drift=40e-6),
        3: SimulatedClock(1e-6),
        4: SimulatedClock(1e-6),
    }
    clocks[4].utc_offset_ns = lambda: clocks[1].utc_offset_ns() + 18 * 10**9  # GPS time, not UTC
    sources = {k: NumberedSource(clock, k) for k, clock in clocks.items()}
    drones = [
        drone(to(station), system_id=k, clock=c, source=sources[k]) for k, c in clocks.items()
    ]
    with drones[0], drones[1], drones[2], drones[3]:
        wait_for(lambda: len(station.drones()) == 4)
        with recording(station, tmp_path / "a.h5", 1.0) as channels:
            for _ in range(20):
                # Plausible in every way, but half a second out, and not an echo of our request.
                reply = mavlink.MAVLink_timesync_message(
                    clocks[2].now_ns() + 5 * 10**8, time.time_ns()
                )
                inject(Sender(2, wire.AGENT_COMPONENT).frame(*payload_of(reply)))
                time.sleep(0.02)

    def true_start_s(number):
        sample = sources[number].origin + first_number(channels[str(number)].samples)
        now_ns = time.monotonic_ns()
        return (sample * wire.SAMPLE_NS - clocks[number].reading_at(now_ns) + now_ns) / 1e9

    for number, source in {2: "timesync", 3: "gnss", 4: "timesync"}.items():
        channel = channels[str(number)]
        error_s = channel.start_s - channels["1"].start_s - true_start_s(number) + true_start_s(1)
        assert channel.attributes["clock_source"] == source
        assert channel.clock_sd_s < 0.05
        assert abs(error_s) < 4 * channel.clock_sd_s + 2e-4 * (number == 2) + 1e-5


def test_a_slow_consumer_is_skipped_forward_and_the_recording_is_whole(
    tmp_path, station, monkeypatch
):
    monkeypatch.setattr("spanperch.station.live_feed._BEHIND_BLOCKS", 40)
    feed = station.feed()
    with drone(to(station)), recording(station, tmp_path / "a.h5", 1.0) as channels:
        [before] = wait_for(feed.read)
        channels.pass_recorder.done.wait(60)
        [after] = wait_for(feed.read)
    assert after.restart
    assert after.start_s > before.end_s
    assert len(after.acceleration_m_s2) <= 40 * 40
    assert_whole(channels["1"], count=5000)


def test_the_feed_follows_on_without_a_break(station):
    feed, chunks = station.feed(), []
    with drone(to(station)):
        wait_for(lambda: chunks.extend(feed.read()) or len(chunks) >= 5)
        assert feed.sensors() == ("1",)
        assert feed.simulated
    assert [chunk.restart for chunk in chunks] == [True] + [False] * (len(chunks) - 1)
    assert [c.start_s for c in chunks[1:]] == pytest.approx([c.end_s for c in chunks[:-1]])
    assert not np.isnan(np.concatenate([chunk.acceleration_m_s2 for chunk in chunks])).any()


def test_fuzzed_messages_with_good_checksums_harm_no_other_drone(tmp_path, station, inject):
    rng, sender = random.Random(0), Sender(7, wire.AGENT_COMPONENT)
    sound = wire.Status(
        1, 1, 10**12, 0, 124_000, 125_000, 0, 0.001, 1.0, 1e-3, 0.0, 5e3, 0, 1, 1, 50
    )
    kinds = (wire.Samples, wire.Preview, wire.Absent, wire.Resend, wire.Command)
    feed = station.feed()
    with drone(to(station)):
        wait_for(station.drones)
        with recording(station, tmp_path / "a.h5", 1.0) as channels:
            wait_for(lambda: channels.pass_recorder.started)
            for count in range(1500):
                sound.stream = sound.device = rng.randrange(4)
                sound.clock_ns += 1
                kind, block = rng.choice(kinds), rng.choice([125_000 + count, rng.getrandbits(32)])
                other = kind(*kind.LAYOUT.unpack(rng.randbytes(kind.LAYOUT.size)))
                other.stream = sound.stream
                if kind is not wire.Command:
                    other.block = block
                payload = bytearray(wire.pack(rng.choice([sound, other]))[1])
                payload[rng.randrange(9, len(payload))] = rng.randrange(256)
                inject(sender.frame(wire.V2_EXTENSION, bytes(payload)))
                if count % 50 == 0:
                    feed.read(), station.drones(), time.sleep(0.01)
            wait_for(lambda: channels.pass_recorder.sampled)
            wait_for(lambda: next(iter(channels.pass_recorder.tracks.values())).received == 5000)
            station.abandon(channels.pass_recorder)
    assert channels.pass_recorder.error is None
    assert_whole(channels["1"], count=5000)
    assert (tmp_path / "a.h5").stat().st_size < 100e6
