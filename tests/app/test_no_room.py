"""With no room to write, every command keeps the old file, leaves nothing else, and exits 2."""

import resource
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from spanperch_core.errors import InputError
from spanperch_firmware_bridge.tlog import Tlog
from spanperch_models.girder.networks import bundled_networks

OLD = b"the old file"


@contextmanager
def limited(limit_bytes=4096):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def site(cli, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    for words in (
        "simulate --spacing 2.5 -o visit.h5",
        "export visit.h5 -o logger.csv",
        "bridge mill --name Mill --like visit.h5",
    ):
        assert cli(*words.split())[0] == 0
    return tmp_path


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("report visit.h5", "out.pdf"),
        ("report visit.h5", "out.json"),
        ("prepare mill", "out.pdf"),
        ("import logger.csv", "out.h5"),
        ("simulate", "out.h5"),
        ("export visit.h5", "out.csv"),
        ("export visit.h5", "out.uff"),
        ("export visit.h5", "out.mat"),
    ],
)
def test_a_command_keeps_the_old_file(cli, site, command, output):
    (site / output).write_bytes(OLD)
    before = files(site)
    with limited():
        status, _, said = cli(*command.split(), "-o", output, "--force")
    cause = "cannot be unpacked" if "import" in command else f"{output}: cannot be written"
    assert status == 2 and cause in said and "Saved" not in said
    assert files(site) == before


def test_a_visit_is_added_whole_or_not_at_all(cli, site):
    assert cli("review", "visit.h5", "--notes", "Seen")[0] == 0
    before = files(site)
    with limited():
        assert cli("bridge", "mill", "--add", "visit.h5")[0] == 2
    assert files(site) == before


def test_weights_and_pictures_keep_the_old_file(site):
    from spanperch import api
    from spanperch.views.picture import write_picture

    recording = api.open("visit.h5")
    finding = api.analyze(recording)
    (path := site / "out.png").write_bytes(OLD)
    for write in (
        lambda: bundled_networks()[0].save(path, {}),
        lambda: write_picture(recording, finding, path, force=True),
    ):
        with limited(), pytest.raises(InputError, match="cannot be written"):
            write()
        assert path.read_bytes() == OLD


@pytest.mark.parametrize(("frames", "replaced"), [(0, False), (2, True), (200, False)])
def test_a_telemetry_log_replaces_another_only_when_whole(tmp_path, frames, replaced):
    (path := tmp_path / "flight.tlog").write_bytes(OLD)
    with limited():
        log = Tlog(path, force=True)
        log.write([SimpleNamespace(message_id=0, raw=bytes(100))] * frames)
        log.close()
    assert (path.read_bytes() != OLD) == replaced


def test_results_that_cannot_be_printed_are_an_error():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [sys.executable, "-m", "spanperch", "plan", "--json"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "spanperch: the output: No space left on device\n")


def test_part_of_a_forced_recording_never_costs_the_old_one(cli, site):
    old = (site / "visit.h5").read_bytes()
    with limited(50_000):
        assert cli("demo", "--headless", "-o", "visit.h5", "--force")[0] == 2
    assert (site / "visit.h5").read_bytes() == old
    assert cli("recover", "visit.h5")[0] == 0
    assert (site / "visit-replaced.h5").read_bytes() == old
