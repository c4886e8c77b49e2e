"""`fleet`, `record`, `recover` and `demo`, mostly as processes of their own."""

import json
import random
import signal
import sys
import threading

import h5py
import numpy as np
import pytest

from link_rig import cable, drone, free_port, kill_while_recording, read_until, spanperch, wait_for
from spanperch.kinds.girder.simulation import GirderSimulation
from spanperch.records.opening import open_recording
from spanperch.station.demo import Demo, DemoSettings
from spanperch_core.crack import Crack
from spanperch_core.files import journal_path
from spanperch_sim.inspection import simulate_inspection

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture(autouse=True)
def no_pairing_key(tmp_path, monkeypatch):
    monkeypatch.setenv("SPANPERCH_KEY_FILE", str(tmp_path / "none.key"))


@posix_only
def test_one_seed_gives_one_fleet_over_a_lossy_socket_and_a_terminal(tmp_path):
    port, paths = free_port(), [tmp_path / "udp.h5", tmp_path / "serial.h5"]
    with (
        cable(tmp_path) as (air, ground),
        spanperch(
            "record", "--link", f"udpin:127.0.0.1:{port}", "--seconds", 1, "-o", paths[0]
        ) as one,
        spanperch(
            "record", "--link", ground, "--seconds", 1, "--at", "2=4.5", "-o", paths[1]
        ) as two,
    ):
        read_until(one, "Listening"), read_until(two, "Listening")
        with (
            spanperch(
                "fleet", "--link", f"udpout:127.0.0.1:{port}", "--loss", 0.2, "--seconds", 1
            ) as lossy,
            spanperch("fleet", "--link", air, "--seconds", 1),
        ):
            assert [child.wait(90) for child in (one, two, lossy)] == [0, 0, 0]
    recordings = [open_recording(path) for path in paths]
    assert all(recording.simulated for recording in recordings)
    udp, serial = (recording.passes[0].channels for recording in recordings)
    assert [(c.name, c.position_m, c.attributes["position_source"]) for c in serial] == [
        ("1", 1.0, "drone"),
        ("2", 4.5, "operator"),
        ("3", 3.0, "drone"),
    ]
    for first, second in zip(udp, serial, strict=True):
        assert first.samples.shape == (5000, 3)
        assert not len(first.gaps)
        np.testing.assert_array_equal(first.samples, second.samples)


@posix_only
def test_a_killed_recorder_loses_only_its_last_moments(tmp_path):
    rng = random.Random(0)
    for count in range(2):
        # The benchmark holds this to 0.25 s. Here the machine may be busy.
        assert kill_while_recording(tmp_path / f"{count}.h5", rng.uniform(0.1, 0.6)) < 2


@posix_only
def test_ctrl_c_finishes_the_file_and_nothing_else_touches_it_meanwhile(cli, tmp_path):
    port, path = free_port(), tmp_path / "a.h5"
    link = f"udpin:127.0.0.1:{port}"
    with (
        drone(f"udpout:127.0.0.1:{port}"),
        spanperch("record", "--link", link, "--at", "1=pier2-top", "-o", path) as record,
    ):
        read_until(record, "Recording")
        assert "still being recorded" in cli("recover", path)[2]
        assert "unfinished" in cli("record", "--link", link, "-o", path, "--force")[2]
        assert "in use" in cli("record", "--link", link, "-o", tmp_path / "b.h5")[2]
        record.send_signal(signal.SIGINT)
        assert record.wait(60) == 0
    assert list(tmp_path.iterdir()) == [path]
    [channel] = open_recording(path).passes[0].channels
    assert (channel.point, channel.axis) == ("pier2-top", (1, 0, 0))


@posix_only
def test_a_full_disk_stops_the_recording_and_keeps_what_was_written(cli, tmp_path):
    import resource

    port, path = free_port(), tmp_path / "a.h5"
    with spanperch("record", "--link", f"udpin:127.0.0.1:{port}", "-o", path) as record:
        read_until(record, "Listening")
        if not hasattr(resource, "prlimit"):
            pytest.skip("needs prlimit")
        resource.prlimit(record.pid, resource.RLIMIT_FSIZE, (12_000, 12_000))
        with drone(f"udpout:127.0.0.1:{port}"):
            assert record.wait(60) == 2
        said = record.stderr.read()
    assert "recording stopped: File too large" in said
    assert "samples are safe" in said
    assert "Traceback" not in said
    assert list(tmp_path.iterdir()) == [journal_path(path)]
    assert cli("recover", path)[0] == 0
    assert len(open_recording(path).passes[0].channels[0].samples) > 500


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("record --link nonsense -o a.h5", "is not a link"),
        ("record --link udpin:127.0.0.1:99999 -o a.h5", "the port"),
        ("record --link ./no-such-port -o a.h5", "No such file"),
        ("record --link udpin:127.0.0.1:0 --seconds nan -o a.h5", "time to record"),
        ("record --link udpin:127.0.0.1:0 --wait 0.1 -o a.h5", "no drone was heard"),
        ("record --link udpin:127.0.0.1:0 --at 1=middle -o a.h5", "'middle' is not"),
        ("fleet --link udpin:127.0.0.1:0 --drones 0", "number of drones"),
        ("fleet --link udpin:127.0.0.1:0 --loss 1", "the loss"),
        ("fleet --link udpin:127.0.0.1:0 --signed", "no pairing key"),
        ("demo --json --crack 12:10", "off the 10 m span"),
        ("demo --json --loss -1", "the loss"),
        ("recover a.h5", "no such file"),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing(cli, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    status, _, error = cli(*words.split())
    assert status == 2
    assert cause in error
    assert not list(tmp_path.iterdir())


def test_the_demo_records_the_simulators_samples_through_loss_and_finds_the_crack(
    cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    status, output, _ = cli("demo", "--crack", "3:35", "--seed", 2, "--loss", 0.2, "--json")
    assert status == 0
    [crack] = json.loads(output)["damage"]
    assert crack["location_m"] == pytest.approx(3, abs=0.5)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["demo.h5", "demo.png"]
    recording = open_recording(tmp_path / "demo.h5")
    script = simulate_inspection(cracks=[Crack(3, 35)], seed=2)
    assert recording.simulated
    for recorded, simulated in zip(recording.passes, script.passes, strict=True):
        for got, sent in zip(recorded.channels, simulated.channels, strict=True):
            assert (got.name, got.position_m, got.start_s) == (sent.name, sent.position_m, 0)
            assert (got.rate_hz, got.scale_m_s2, len(got.gaps)) == (5000, sent.scale_m_s2, 0)
            np.testing.assert_array_equal(got.samples, sent.samples)
    with h5py.File(tmp_path / "demo.h5") as file:
        assert set(file) == {"bridge", "vehicle", "passes"}
        assert set(file.attrs) == {"format", "version", "simulated", "recorded_at", "journal_id"}


def test_a_demo_can_be_watched_and_cancelled(tmp_path):
    demo = Demo(GirderSimulation(conditions="ideal"), DemoSettings(speed=5), tmp_path / "demo.h5")
    thread = threading.Thread(target=demo.run)
    thread.start()
    chunks = []
    try:
        wait_for(lambda: chunks.extend(demo.feed.read()) or demo.progress().configuration > 0)
    finally:
        demo.cancel()
        thread.join()
    assert demo.result is None
    assert {(chunk.sensor, chunk.location.along_m) for chunk in chunks} >= {("1", 1.0), ("3", 3.0)}
    assert [status.sensor for status in demo.drones()] == ["1", "2", "3"]
    assert len(open_recording(demo.path).passes[0].channels) == 3
