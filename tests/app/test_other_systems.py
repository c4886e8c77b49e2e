"""What Windows, macOS and network drives do differently, acted out on Linux."""

import errno
import os
import socket
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
import serial

from link_rig import ANY_PORT, numbered, spanperch, wait_for
from spanperch.records.folder import file_stem
from spanperch.station.clock import station_now_ns
from spanperch.views.viewer import open_in_viewer
from spanperch_core.errors import InputError
from spanperch_core.files import creating, fresh_path
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.journal import JournalWriter
from spanperch_core.journal_recovery import finish
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_firmware_bridge.links import open_link

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the others are acted on Linux")


@pytest.fixture
def windows_renames(monkeypatch):
    """A file that is open or mapped can be neither moved nor replaced."""
    replace = Path.replace

    def refusing(source, target):
        held = Path("/proc/self/maps").read_text().split()
        held += map(os.path.realpath, Path("/proc/self/fd").iterdir())
        if {str(source), str(target)} & {*held}:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)


def test_a_visit_with_long_passes_can_be_resumed(tmp_path, windows_renames):
    path = tmp_path / "visit.h5"
    for name, count in (("001", 800_000), ("002", 40_000)):
        writer = JournalWriter(path, Recording(()), extend=path.exists())
        writer.describe_pass(Pass(name, ()))
        writer.describe_channel(0, name, Channel("1", numbered(0, 0), 5000.0), 0)
        for first in range(0, count, 40_000):
            writer.add_samples(0, first, numbered(first, 40_000).tobytes())
        assert finish(writer)
    assert [len(p.channels[0].samples) for p in read_recording(path).passes] == [800_000, 40_000]


def test_a_report_that_is_open_in_a_viewer_is_kept(tmp_path, windows_renames):
    (path := tmp_path / "report.pdf").write_text("old")
    with path.open(), pytest.raises(InputError, match="close it"), creating(path, True) as scratch:
        scratch.write_text("new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_drive_that_syncs_no_folder_still_takes_files(tmp_path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    with creating(tmp_path / "a.txt") as scratch:
        scratch.write_text("kept")
    assert (tmp_path / "a.txt").read_text() == "kept"


def test_a_drive_with_no_locks_is_refused_before_recording(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", flock)
    with pytest.raises(InputError, match="use a local disk"):
        JournalWriter(tmp_path / "a.h5", Recording(()))
    assert not list(tmp_path.iterdir())


def test_names_suit_every_file_system(tmp_path):
    (tmp_path / "MU\u0308HLE.pdf").touch()
    assert fresh_path(tmp_path, "M\u00fchle", ".pdf").name == "M\u00fchle-2.pdf"
    stems = [file_stem(name) for name in ("Aux", "COM1.", "Con 2")]
    assert stems == ["Aux-bridge", "COM1-bridge", "Con-2"]


def test_the_stations_clock_is_finer_than_windows_monotonic(monkeypatch):
    monkeypatch.setattr(time, "monotonic_ns", lambda: 0)
    before_ns = station_now_ns()
    time.sleep(0.001)
    assert station_now_ns() - before_ns >= 10**6


def test_udp_is_read_past_windows_reports_of_unheard_datagrams(monkeypatch):
    events = [ConnectionResetError(), (b"frame", "drone"), BlockingIOError()]

    def recvfrom(*_):
        if isinstance(event := events.pop(0), OSError):
            raise event
        return event

    link = open_link(ANY_PORT)
    monkeypatch.setattr(socket.socket, "recvfrom", recvfrom)
    assert link.receive() == [("drone", b"frame")]
    link.close()


def test_a_windows_serial_port_gets_one_write_at_a_time(monkeypatch):
    class Port:
        """It has no `fileno` for `select`, and `write` returns before the bytes have left."""

        out_waiting = 0

        def write(self, data):
            written.append(data)
            self.out_waiting = len(data)
            return len(data)

        def read(self, _):
            return b""

    written, port = [], Port()
    monkeypatch.setattr(serial, "Serial", lambda *_, **__: port)
    monkeypatch.setattr(sys, "platform", "win32")
    link = open_link("com12,57600")
    link.send([b"one"], None)
    link.send([b"two"], None)
    assert (written, link.waitables()) == ([b"one"], [])
    port.out_waiting = 0
    link.receive()
    assert written == [b"one", b"two"]


def test_a_serial_port_has_one_reader():
    master, slave = os.openpty()
    link = open_link(os.ttyname(slave))
    with pytest.raises(InputError, match="another program is using it"):
        open_link(os.ttyname(slave))
    link.close(), os.close(master), os.close(slave)


def test_results_are_utf_8_whatever_the_code_page(tmp_path):
    words = ("bridge", tmp_path, "--name", "橋", "--span", 10, "--depth", 0.9, "--width", 0.3)
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    with spanperch(*words, env=legacy, stdout=subprocess.PIPE, encoding="utf-8") as child:
        assert child.communicate()[0].startswith("橋: ")


def test_a_closed_pipe_is_no_fault():
    reader, writer = os.pipe()
    os.close(reader)
    with spanperch("plan", stdout=writer) as child:
        os.close(writer)
        assert child.communicate()[1] == ""


def test_a_name_that_the_system_refuses_is_bad_input(cli, tmp_path):
    status, _, said = cli("simulate", "-o", tmp_path / ("n" * 300))
    assert status == 2
    assert "name too long" in said


def test_the_built_program_keeps_its_libraries_from_the_viewer(tmp_path, monkeypatch, qapp):
    viewer, seen = tmp_path / "xdg-open", tmp_path / "a report.pdf"
    viewer.write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH;$QT_PLUGIN_PATH" > "$1"\n')
    viewer.chmod(0o755)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH"):
        monkeypatch.setenv(name, "/ours")
    monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", "/theirs")
    open_in_viewer(seen)
    assert wait_for(lambda: seen.exists() and seen.read_text()) == "/theirs;\n"
