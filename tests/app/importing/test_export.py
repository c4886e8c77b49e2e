from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import pyuff
from scipy.io import loadmat

from spanperch_core.hdf5_writer import write_recording
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.vertical import measured_acceleration

RNG = np.random.default_rng(0)
COUNTS = RNG.integers(-99, 99, (200, 3), np.int16) + np.array([0, 0, 8192], np.int16)
DRONE = Channel("1", COUNTS, 5000, 2.5, 9.80665 / 8192, position_m=3.0)
DECK = Channel("deck", RNG.normal(size=200), 5000, 2.5)
HOLED = Channel("=SUM(A1)", RNG.normal(size=90), 200, gaps=np.array([[10, 14]]))
COLUMNS = {
    **{f"1 {axis}": COUNTS[:, k] * DRONE.scale_m_s2 for k, axis in enumerate("xyz")},
    "deck": DECK.samples,
    "=SUM(A1)": np.where(HOLED.is_filler(), np.nan, HOLED.samples),
}


@pytest.fixture
def exported(cli, tmp_path):
    def run(name, *options, second=HOLED, simulated=False):
        source = tmp_path / "visit.h5"
        passes = Pass("001", (DRONE, DECK)), Pass("002", (second,))
        write_recording(Recording(passes, simulated=simulated), source)
        assert cli("export", source, "-o", tmp_path / name, *options)[0] == 0
        return tmp_path / name

    return run


def test_pandas_reads_the_csv_back_equal(exported):
    table = pd.read_csv(exported("out.csv"))
    for name, values in COLUMNS.items():
        formula = name.startswith("=")
        rows = table[table["pass"] == 1 + formula]
        np.testing.assert_allclose(rows["'" * formula + f"{name} (m/s2)"], values, rtol=1e-12)
    assert table["time (s)"][:200].tolist() == pytest.approx(2.5 + np.arange(200) / 5000)
    assert table["1 position (m)"][0] == 3


def test_pyuff_reads_the_uff_back_equal(exported):
    functions = pyuff.UFF(str(exported("out.uff"))).read_datasets()
    *whole, before_gap, after_gap = functions
    assert [function["id1"] for function in functions] == [*COLUMNS, HOLED.name]
    for function in whole:
        assert (function["data"] == COLUMNS[function["id1"]]).all()
    assert (before_gap["data"] == HOLED.samples[:10]).all()
    assert (after_gap["data"] == HOLED.samples[14:]).all()
    assert after_gap["abscissa_min"] == 14 / 200
    assert (functions[0]["abscissa_min"], functions[0]["abscissa_inc"]) == (2.5, 0.0002)


def test_scipy_reads_the_matlab_file_back_equal(exported):
    first, second = loadmat(exported("out.mat"), simplify_cells=True)["passes"]
    drone, deck = first["channels"]
    np.testing.assert_array_equal(drone["acceleration"], COUNTS * DRONE.scale_m_s2)
    np.testing.assert_array_equal(deck["acceleration"], DECK.samples)
    np.testing.assert_array_equal(second["channels"]["acceleration"], COLUMNS["=SUM(A1)"])
    assert (drone["name"], drone["rate_hz"], drone["position_m"]) == ("1", 5000, 3)


@pytest.mark.parametrize("name", ["out.csv", "out.uff", "out.mat"])
@pytest.mark.parametrize("simulated", [False, True])
def test_an_export_imports_again(exported, imported, name, simulated):
    later = replace(DECK, start_s=100.0, samples=DECK.samples[::-1])
    recording, _ = imported(exported(name, second=later, simulated=simulated))
    assert recording.simulated == simulated
    assert [len(one.channels) for one in recording.passes] == [2, 1]
    channels = [channel for one in recording.passes for channel in one.channels]
    for channel, original in zip(channels, (DRONE, DECK, later), strict=True):
        assert channel.samples * channel.scale_m_s2 == pytest.approx(
            original.samples * original.scale_m_s2
        )
        assert (channel.rate_hz, channel.start_s) == pytest.approx((5000, original.start_s))


def test_vertical_gives_what_the_analysis_sees(exported):
    table = pd.read_csv(exported("out.csv", "--vertical"))
    assert table["1 (m/s2)"][:200].tolist() == pytest.approx(measured_acceleration(DRONE))


def test_an_unknown_ending_or_an_existing_file_is_refused(exported, cli, tmp_path):
    path = exported("out.csv")
    assert "already exists" in cli("export", tmp_path / "visit.h5", "-o", path)[2]
    assert ".csv, .uff" in cli("export", tmp_path / "visit.h5", "-o", tmp_path / "out.xlsx")[2]
