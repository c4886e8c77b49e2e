import hashlib
import json
import shutil
import socket
import sys
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import pytest

from scale_rig import MISHAPS, OwnThread, loopback_cluster
from spanperch.jobs import analyses
from spanperch.jobs.analyses import NamedPath, finding_of, findings, sources_in
from spanperch.records.folder import BridgeFolder
from spanperch.records.paths import review_path
from spanperch.records.review import Corrections, Review
from spanperch_core.crack import Crack
from spanperch_core.errors import InputError
from spanperch_core.hdf5_writer import write_recording
from spanperch_sim.inspection import simulate_inspection

GOOD = ["b.h5", "north/visits/2027-01-04.h5"]


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    """A folder with two good recordings, one that is cut short and one that kills its worker."""
    root = tmp_path_factory.mktemp("station")
    visits = [simulate_inspection(cracks=[Crack(x_m, 40)], seed=1) for x_m in (3, 6)]
    named = visits[1].bridge.__class__(**vars(visits[1].bridge) | {"identity": "North"})
    north = BridgeFolder.create(root / "network" / "north", named, visits[1].vehicle)
    north.models.mkdir()
    (north.models / "2027.json").write_text("{}")
    for name, visit in zip(GOOD, visits, strict=True):
        write_recording(visit, root / "network" / name)
    good = root / "network" / GOOD[0]
    Review(corrections=Corrections(("002",))).save(review_path(good))
    good.with_name("cut.h5").write_bytes(good.read_bytes()[:9000])
    Review().save(review_path(shutil.copy(good, good.with_name("a-fatal.h5"))))
    good.with_name(".hidden.h5").touch()
    return root


@pytest.fixture(scope="module")
def alone(station):
    """Each good file's finding, made in this process."""
    made = {name: finding_of(station / "network" / name, None, None) for name in GOOD}
    return [json.loads(json.dumps(each.to_json() | {"file": name})) for name, each in made.items()]


def require_all_but_the_bad(status, out, err, alone):
    assert [json.loads(line) for line in out.splitlines()] == alone
    assert [round(each["damage"][0]["location_m"]) for each in alone] == [3, 6]
    assert "2027 was not used" in alone[1]["model_note"]
    fatal, cut = (line for line in err.splitlines() if line.startswith("spanperch: "))
    assert fatal.startswith(f"spanperch: {Path('network/a-fatal.h5')}: cannot be analysed: its wor")
    assert cut.startswith(f"spanperch: {Path('network/cut.h5')}: the HDF5 file is truncated")
    assert status == 2


def test_a_folder_is_analysed_in_order_past_bad_files(cli, station, alone, monkeypatch):
    monkeypatch.chdir(station)
    monkeypatch.setenv("PYTHONPATH", MISHAPS)
    require_all_but_the_bad(*cli("analyze", "network", "--json"), alone)


@pytest.mark.skipif(sys.platform != "linux", reason="Ray's clusters are for Linux")
def test_a_cluster_that_loses_a_node_gives_the_same_findings_once_each(station, alone):
    pytest.importorskip("ray")
    with loopback_cluster() as cluster:
        result = cluster.run_and_lose_a_node(".h5", "analyze", "network", "--json", cwd=station)
    require_all_but_the_bad(result.returncode, result.stdout, result.stderr, alone)


@pytest.mark.parametrize("model", [None, "bundled", Path("network/north/models/2027.json")])
def test_a_bundle_holds_all_that_an_analysis_reads(station, monkeypatch, model):
    worked_out = []

    def contents(path, chosen, model, read, since):
        baseline = read(chosen.path)
        folder = BridgeFolder.around(path)
        files = [path, review_path(path)]
        files += [*folder.models.iterdir()] if folder else []
        files += [model] if isinstance(model, Path) else []
        read = [(p.name, hashlib.sha256(p.read_bytes()).hexdigest()) for p in files if p.exists()]
        baseline.derive("modes", lambda: worked_out.append(path))
        earlier = baseline.path, [one.name for one in baseline.passes]
        return f"{path} {earlier} {model} {folder and folder.bridge} {read}"

    monkeypatch.chdir(station)
    monkeypatch.setattr(analyses, "finding_of", contents)
    sources = sources_in([Path("network"), Path("absent.h5")])
    with OwnThread() as near, OwnThread(share_our_disk=False) as far:
        here, there = (list(findings(sources, Path("network/b.h5"), model, w)) for w in (near, far))
    assert here == there
    assert len(here) == 5 and "['001', '003', '004']" in here[0]
    assert len(worked_out) == 2  # once for each command, not for each file


def test_a_file_too_large_to_send_or_a_fault_of_ours_stops_only_that_file(station, monkeypatch):
    monkeypatch.setattr(analyses, "MAX_BUNDLE_BYTES", 5_000_000)
    monkeypatch.setattr(analyses, "analyze_against", lambda *_, **__: 1 / 0)
    (large := station / "large.h5").write_bytes(bytes(5_000_001))
    sources = [NamedPath(path, "") for path in (large, station / "network" / GOOD[0])]
    with OwnThread(share_our_disk=False) as workers:
        first, second = findings(sources, None, None, workers)
    assert "too large to send" in first
    assert second.startswith(f"{sources[1].path}: the analysis failed: ZeroDivisionError")


def test_a_folder_stands_for_its_recordings_but_for_the_baseline(tmp_path):
    with pytest.raises(InputError, match="holds no recordings"):
        sources_in([tmp_path])
    for name in ("a.h5", "a.h5.journal", "b.h5.journal", "C.H5", "before.h5", "notes.txt"):
        (tmp_path / name).touch()
    names = {each.name: each for each in sources_in([tmp_path], tmp_path / "before.h5")}
    assert sorted(names) == ["C.H5", "a.h5", "b.h5"]


def test_a_cluster_that_is_not_there_is_refused_at_once(cli):
    pytest.importorskip("ray")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        for given, cause in ((address, "no Ray cluster answers"), ("auto", "HOST:PORT")):
            status, _, err = cli("analyze", "a.h5", "--cluster", given)
            assert (status, cause in err) == (2, True)


@pytest.mark.parametrize("words", [("tune", "severity"), ("analyze", "a.h5", "--cluster", "x")])
def test_without_ray_the_extra_is_named(cli, monkeypatch, words):
    monkeypatch.setitem(sys.modules, "ray", None)
    status, _, err = cli(*words)
    assert (status, 'pip install ".[ray]"' in err) == (2, True)


def test_a_batch_prints_to_standard_output_while_a_cluster_redirects_it(cli, station, monkeypatch):
    @contextmanager
    def cluster(*_):
        with redirect_stdout(sys.stderr), OwnThread(share_our_disk=False) as workers:
            yield workers

    monkeypatch.setattr("spanperch.cli.commands.batch.workers_for", cluster)
    out = cli("batch", station / "network", "--json")[1]
    assert "damaged" in [json.loads(line).get("verdict") for line in out.splitlines()]
