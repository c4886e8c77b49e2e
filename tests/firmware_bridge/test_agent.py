import importlib.metadata
import io
import os
import re
import socket
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder

from link_rig import (
    ANY_PORT,
    KEY,
    NumberedSource,
    assert_whole,
    drone,
    free_port,
    process,
    recording,
    to,
    wait_for,
)
from spanperch.station.simulated_drone import SimulatedClock
from spanperch.station.station import Station
from spanperch_core.errors import InputError
from spanperch_firmware_bridge import agent_cli, wire
from spanperch_firmware_bridge.agent import Agent
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.framing import Sender
from spanperch_firmware_bridge.history import History
from spanperch_firmware_bridge.links import open_link
from spanperch_firmware_bridge.signing import Signer, read_key
from spanperch_firmware_bridge.sources import CraftState, Run


def test_the_agent_keeps_a_whole_five_minute_perch():
    history, second = History(), np.ones((5000, 3), np.int16)
    for count in range(400):
        history.add(Run(10**9 + count * 5000, second * count))
    oldest = history.next_block - 300 * wire.BLOCKS_PER_S
    assert history.first_block < oldest
    assert history.marks.has(np.arange(history.first_block, history.next_block)).all()
    assert history.first_block - 1 not in history.marks
    assert (history.get(oldest) == 100).all()


@pytest.mark.parametrize(("simulated", "local"), [(False, True), (True, False)])
def test_only_a_simulated_drone_on_loopback_runs_unsigned(simulated, local):
    source = NumberedSource(SimulatedClock())
    source.simulated = simulated
    with Endpoint([ANY_PORT]) as endpoint:
        endpoint.links[0].local = local
        with pytest.raises(InputError, match="pair first"):
            Agent(endpoint, 1, source)


def test_a_link_with_no_host_listens_on_loopback_alone():
    link = open_link("udpin::0")
    assert link.waitables()[0].getsockname()[0] == "127.0.0.1"
    link.close()


class CountingCraft:
    def __init__(self):
        self.positions = []

    def state(self):
        return CraftState()

    def begin(self, order, perch):
        self.positions.append(perch.along_m)

    def outcome(self):
        return wire.Outcome.DONE


def test_a_paired_agent_obeys_each_signed_command_once_and_no_other():
    craft, port, sender = CountingCraft(), free_port(), Sender(wire.STATION_SYSTEM, 190)
    with (
        drone(f"udpin:127.0.0.1:{port}", key=KEY, craft=craft) as agent,
        socket.socket(type=socket.SOCK_DGRAM) as station,
    ):

        def command(number, key, stream=agent.stream):
            message = wire.pack(wire.Command(stream, number, wire.Order.PERCH, number), 1)
            frame = sender.frame(*message, bool(key))
            return Signer(key).sign(frame, 0) if key else frame

        good = command(4, KEY)
        earlier_boot = command(3, KEY, agent.stream ^ 1)
        for frame in (command(1, None), command(2, KEY[::-1]), earlier_boot, good, good):
            station.sendto(frame, ("127.0.0.1", port))
        for frame in (command(4, KEY), command(2, KEY), command(5, KEY)):
            station.sendto(frame, ("127.0.0.1", port))
        wait_for(lambda: 5 in craft.positions)
    assert craft.positions == [4, 5]


def test_data_from_a_drone_with_another_key_is_kept_and_marked_unsigned(tmp_path):
    with Station([ANY_PORT], KEY) as station, drone(to(station), key=KEY[::-1]):
        wait_for(station.drones)
        with recording(station, tmp_path / "a.h5", 0.3) as channels:
            pass
        assert not station.drones()[0].signed
        assert "not signed with this station's key" in station.notices()[0]
    assert channels["1"].attributes["signed"] == 0


def test_a_paired_drone_with_no_date_is_still_recorded_as_signed(tmp_path, monkeypatch):
    monkeypatch.setattr("spanperch.station.stream._HANDSHAKE_S", 30)
    with (
        Station([ANY_PORT], KEY) as station,
        recording(station, tmp_path / "a.h5", 0.2) as channels,
    ):
        monkeypatch.setattr("spanperch_firmware_bridge.signing._EPOCH_S", time.time())
        with drone(to(station), key=KEY):
            channels.pass_recorder.done.wait(60)
        assert not station.notices()
    assert channels["1"].attributes["signed"] == 1
    assert_whole(channels["1"], count=1000)


def test_unsigned_frames_cannot_enter_a_signed_drones_channel(tmp_path):
    with (
        Station([ANY_PORT], KEY) as station,
        drone(to(station), key=KEY) as agent,
        socket.socket(type=socket.SOCK_DGRAM) as other,
        recording(station, tmp_path / "a.h5", 0.5) as channels,
    ):
        wait_for(lambda: channels.pass_recorder.started)
        for block in range(agent.history.next_block, agent.history.next_block + 60):
            message = wire.pack(wire.Samples(agent.stream, block % wire.WRAP, False, b"\1" * 240))
            other.sendto(Sender(1, 191).frame(*message), ("127.0.0.1", station.udp_port))
    assert_whole(channels["1"], count=2500)


def test_pairing_is_one_step_and_replaces_no_key_by_accident(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SPANPERCH_KEY_FILE", str(tmp_path / "station/pairing.key"))
    status, piped, said = cli("pair", "-o", "-")
    assert status == 0
    assert piped.strip() not in said

    def pair_agent(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return agent_cli.main(["--pair", "--key", str(tmp_path / "drone/pairing.key")])

    assert [pair_agent(text) for text in (piped, piped, "ab" * 32, "")] == [0, 0, 2, 2]
    assert cli("pair", "-o", tmp_path / "card.key")[0] == 0
    for name in ("station/pairing.key", "drone/pairing.key", "card.key"):
        assert read_key(tmp_path / name).hex() == piped.strip()
        assert os.name != "posix" or (tmp_path / name).stat().st_mode & 0o077 == 0


@pytest.mark.skipif(sys.platform == "win32", reason="the agent is for Linux")
def test_the_wheel_streams_with_only_the_agents_requirements(tmp_path, request):
    root, site = request.config.rootpath, tmp_path / "site"
    [wheel] = WheelBuilder(str(root)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site)
    wanted = re.findall(r"^\w+", (root / "packaging/agent-requirements.txt").read_text(), re.M)
    for name in wanted:
        installed = importlib.metadata.distribution(name)
        for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            (site / top).symlink_to(Path(installed.locate_file(top)))
    (tmp_path / "key").write_text(KEY.hex())
    script = (
        "import importlib.metadata as m, importlib.util as u, sys\n"
        "assert not any(map(u.find_spec, ['h5py', 'torch', 'PySide6', 'scipy']))\n"
        "sys.exit(m.entry_points(group='console_scripts')['spanperch-agent'].load()())"
    )
    with (
        Station([ANY_PORT], KEY) as station,
        process(
            *(sys.executable, "-S", "-B", "-c", script, "--id", 7, "--sensor", "simulated"),
            *("--link", to(station), "--key", tmp_path / "key", "--gnss"),
            env={"PYTHONPATH": str(site), "PATH": str(tmp_path)},
            cwd=tmp_path,
        ) as agent,
    ):
        assert "signed with key" in (line := agent.stderr.readline()), line + agent.stderr.read()
        with recording(station, tmp_path / "a.h5", 0.5) as channels:
            pass
        agent.terminate()
        assert agent.wait(30) == 0
    channel = channels["7"]
    spectrum = np.abs(np.fft.rfft(channel.samples[:, 2] * channel.scale_m_s2)) / 2500
    assert spectrum[[0, 7]] == pytest.approx([9.80665, 0.1], abs=0.005)  # 0.2 m/s² at 14 Hz
    assert channel.attributes["signed"] == 1
    assert channel.attributes["sensor_rate_hz"] == pytest.approx(26_667, rel=1e-5)
