import json
import subprocess
import sys

import h5py
import pytest


def test_simulate_then_analyze_goes_on_past_a_bad_file(cli, tmp_path):
    cracked, intact = tmp_path / "cracked.h5", tmp_path / "intact.h5"
    assert cli("simulate", "--crack", "3:40", "--ideal", "-o", cracked)[0] == 0
    assert cli("simulate", "--seed", 1, "-o", intact)[0] == 0
    status, out, err = cli("analyze", cracked, tmp_path / "absent.h5", intact, "--json")
    first, second = map(json.loads, out.splitlines())
    assert (status, first["file"], second["verdict"]) == (2, "cracked.h5", "intact")
    assert "absent.h5" in err
    assert first["damage"][0]["location_m"] == pytest.approx(3, abs=0.05)
    assert first["wavenet"].keys() == {"location_m", "severity_pct"}
    assert "DAMAGED (simulated data)" in cli("analyze", cracked)[1]


def test_any_section_can_be_simulated(cli, tmp_path):
    steel = ("--depth", 0.9, "--area", 0.03, "--inertia", 0.004, "--modulus-gpa", 210)
    assert cli("simulate", *steel, "--density", 7850, "--ideal", "-o", tmp_path / "a.h5")[0] == 0
    with h5py.File(tmp_path / "a.h5") as file:
        stored = [file["bridge"].attrs[n] for n in ("area_m2", "inertia_m4", "density_kg_m3")]
    assert stored == [0.03, 0.004, 7850]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--crack", "12:20"], "off the 10 m span"),
        (["--crack", "nan:20"], "off the 10 m span"),
        (["--crack", "5:100"], "severity"),
        (["--crack", "5"], "metres:percent"),
        (["--spacing", "0"], "more than zero"),
        (["--seed", "-1"], "seed"),
        (["--area", "0.3", "--depth", "1"], "together"),
    ],
)
def test_bad_simulations_are_refused_and_write_nothing(cli, tmp_path, words, cause):
    status, _, err = cli("simulate", *words, "-o", tmp_path / "a.h5")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert cause in err


@pytest.mark.parametrize("command", ["analyze", "modes", "window"])
def test_bad_files_are_named_with_their_cause(cli, tmp_path, command):
    cli("simulate", "--ideal", "-o", tmp_path / "nan.h5")
    (tmp_path / "cut.h5").write_bytes((tmp_path / "nan.h5").read_bytes()[:90_000])
    with h5py.File(tmp_path / "nan.h5", "r+") as file:
        file["passes/002/1"][77] = float("nan")
    (tmp_path / "empty.h5").touch()
    (tmp_path / "words.h5").write_text("not a recording")
    causes = {
        "nan": "NaN",
        "cut": "truncated",
        "empty": "is empty",
        "words": "not an HDF5",
        "gone": "no such",
    }
    for name, cause in causes.items():
        status, out, err = cli(command, tmp_path / f"{name}.h5")
        assert (status, out) == (2, "")
        assert f"{name}.h5" in err
        assert cause in err


@pytest.mark.parametrize("words", [["--help"], ["plan", "--limit"]])
def test_help_and_plan_load_neither_torch_nor_qt(words):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "spanperch", *words],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"torch", "PySide6"}
