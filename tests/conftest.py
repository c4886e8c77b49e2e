import os
import threading
from pathlib import Path

import pytest
from hypothesis import settings

if not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Other people's files, which are kept beside the checkout and not in it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference files in ../shared are absent")
    return folder


@pytest.fixture
def cli(capsys):
    """Run the command in this process; gives (exit status, standard output, standard error)."""
    from spanperch.cli.main import main

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def cpu_only(monkeypatch):
    """One seed gives one result only on a CPU, so any GPU is hidden."""
    monkeypatch.setattr("torch.accelerator.current_accelerator", lambda **_: None)


@pytest.fixture(autouse=True)
def no_real_key(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("SPANPERCH_KEY_FILE", str(tmp_path_factory.getbasetemp() / "absent.key"))


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    started = [
        thread
        for thread in set(threading.enumerate()) - before
        if not isinstance(thread, threading._DummyThread)
    ]
    for thread in started:
        thread.join(2)
    assert not [thread.name for thread in started if thread.is_alive()]
