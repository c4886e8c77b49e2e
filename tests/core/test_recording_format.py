from dataclasses import replace
from datetime import UTC, datetime

import h5py
import numpy as np
import pytest

from spanperch_core.errors import InputError
from spanperch_core.files import journal_path
from spanperch_core.frame import Frame
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.vehicle import Vehicle

SAMPLES = np.arange(300, dtype=np.int16).reshape(100, 3)
CHANNEL = Channel("7", SAMPLES, 5000, 12.5, 0.01, 3.0, gaps=np.array([[5, 9]]), clock_sd_s=1e-4)
RECORDING = Recording(
    (Pass("001", (CHANNEL,), -1, {"note": "北橋"}),),
    PAPER_GIRDER,
    Vehicle(),
    datetime(2026, 5, 1, 9, tzinfo=UTC),
    simulated=True,
)


def minimal(path, samples=(0.0, 1.0)):
    """As another program might write it: only what the format requires, with text as bytes."""
    file = h5py.File(path, "w")
    file.attrs.update(format=np.bytes_("spanperch-recording"), version=[1.0])
    file.create_dataset("passes/001/a", data=samples).attrs.update(
        rate_hz=100, start_s=0, scale_m_s2=1
    )
    return file


@pytest.mark.parametrize(
    "bridge",
    [
        replace(PAPER_GIRDER, identity="B-12", continuous=True),
        Girder(24, 1.6, 0.62, 0.21, 36e9, 2500),
        Frame((40.0, 50.0), (20.0,), 2500, 10, 25, 3e10, 9, 11, 3e10),
        None,
    ],
)
def test_a_recording_reads_back_whole(tmp_path, bridge):
    write_recording(replace(RECORDING, bridge=bridge), tmp_path / "a.h5")
    back = read_recording(tmp_path / "a.h5")
    assert (back.bridge, back.vehicle, back.simulated) == (bridge, Vehicle(), True)
    assert back.recorded_at == RECORDING.recorded_at
    ((one,), (channel,)) = back.passes, back.passes[0].channels
    assert (one.direction, one.attributes) == (-1, {"note": "北橋"})
    assert np.array_equal(channel.samples, SAMPLES)
    assert (channel.start_s, channel.position_m, channel.clock_sd_s) == (12.5, 3.0, 1e-4)
    assert channel.gaps.tolist() == [[5, 9]]


def test_plain_h5py_finds_the_documented_names(tmp_path):
    write_recording(RECORDING, tmp_path / "a.h5")
    with h5py.File(tmp_path / "a.h5") as file:
        assert (file.attrs["format"], file.attrs["version"]) == ("spanperch-recording", 1)
        assert (file["bridge"].attrs["kind"], file["bridge"].attrs["width_m"]) == ("girder", 0.3)
        assert file["vehicle"].attrs["axle_masses_kg"].tolist() == [5000]
        assert file["passes/001/7"].attrs["scale_m_s2"] == 0.01


def test_long_channels_and_many_gaps_survive(tmp_path):
    samples = np.arange(3_000_000, dtype=">f4")
    gaps = np.arange(40_000).reshape(-1, 2)
    write_recording(
        Recording((Pass("001", (Channel("1", samples, 5e3, gaps=gaps),)),)), tmp_path / "a"
    )
    (channel,) = read_recording(tmp_path / "a").passes[0].channels
    assert np.array_equal(channel.samples, samples)
    assert np.array_equal(channel.gaps, gaps)


def test_a_partly_described_bridge_opens_and_says_what_it_lacks(tmp_path):
    with minimal(tmp_path / "a.h5") as file:
        file.create_group("bridge").attrs.update(kind="girder", span_m=9, width_m=1, depth_m=1)
    recording = read_recording(tmp_path / "a.h5")
    assert (recording.bridge, recording.lacks) == (None, ("modulus_pa", "density_kg_m3"))


def test_filler_may_be_nan_but_data_may_not(tmp_path):
    with minimal(tmp_path / "a.h5", [0, np.nan, 1, np.inf]) as file:
        file["passes/001/a"].attrs["gaps"] = [[1, 2]]
    with pytest.raises(InputError, match=r"a\.h5: pass 001: sensor a: sample 3 is NaN"):
        read_recording(tmp_path / "a.h5")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda f: f.attrs.pop("format"), "not a Spanperch recording"),
        (lambda f: f.attrs.create("version", 3), "version 3"),
        (lambda f: f.pop("passes"), "no passes"),
        (lambda f: f["passes/001/a"].attrs.pop("rate_hz"), "lacks rate_hz"),
        (lambda f: f["passes/001/a"].attrs.create("rate_hz", np.nan), "rate_hz must be"),
        (lambda f: f["passes/001/a"].attrs.create("position_m", "left"), "wrong type"),
        (lambda f: f["passes/001"].attrs.create("direction", 0), "direction"),
        (lambda f: f.update({"passes/001/b": h5py.ExternalLink("b.h5", "/")}), "link"),
        (lambda f: f.create_dataset("passes/001/b", (9,), "f4", external="b.bin"), "another file"),
        (lambda f: f.create_dataset("passes/001/b", (1 << 40,), "f4", chunks=(99,)), "unpack"),
        (
            lambda f: f.create_dataset("passes/001/b", (3 * 10**8,), "i2", chunks=True),
            "never written",
        ),
    ],
)
def test_bad_recordings_are_refused_with_the_cause(tmp_path, spoil, cause):
    with minimal(tmp_path / "a.h5") as file:
        spoil(file)
    with pytest.raises(InputError, match=cause):
        read_recording(tmp_path / "a.h5")


def test_every_truncation_is_refused(tmp_path):
    write_recording(RECORDING, tmp_path / "a.h5")
    whole = (tmp_path / "a.h5").read_bytes()
    for size in range(0, len(whole), 97):
        (tmp_path / "cut.h5").write_bytes(whole[:size])
        with pytest.raises(InputError, match=r"cut\.h5"):
            read_recording(tmp_path / "cut.h5")


def test_nothing_is_overwritten_unasked_and_a_journal_never(tmp_path):
    path = tmp_path / "a.h5"
    path.write_text("mine")
    with pytest.raises(InputError, match="--force"):
        write_recording(RECORDING, path)
    with pytest.raises(InputError, match="slash"):
        write_recording(Recording((Pass("001", (replace(CHANNEL, name="a/b"),)),)), path, True)
    journal_path(path).write_text("samples")
    with pytest.raises(InputError, match="unfinished"):
        write_recording(RECORDING, path, force=True)
    assert sorted(each.read_text() for each in tmp_path.iterdir()) == ["mine", "samples"]


@pytest.mark.parametrize("trick", ["20 bits in 32", "plugin"])
def test_samples_that_hdf5_must_decode(tmp_path, trick):
    path, counts = tmp_path / "visit.h5", np.arange(-(2**19), 2**19, dtype="<i4").repeat(2)
    with h5py.File(path, "w") as file:
        file.attrs.update(format="spanperch-recording", version=1)
        if trick == "plugin":
            file.create_dataset("passes/1/a", 9, "i2", compression=32001, allow_unknown_filter=True)
        else:
            stored = h5py.h5t.STD_I32LE.copy()
            stored.set_precision(20)
            stored.set_offset(4)
            file.create_dataset("passes/1/a", counts.shape, h5py.Datatype(stored))[:] = counts
        file["passes/1/a"].attrs.update(rate_hz=5000, start_s=0, scale_m_s2=1)
    if trick == "plugin":
        with pytest.raises(InputError, match="plugins are not run"):
            read_recording(path)
    else:
        np.testing.assert_array_equal(read_recording(path).passes[0].channels[0].samples, counts)
