import struct

import h5py
import nptdms
import numpy as np
import pytest
import pyuff
from pymavlink.dialects.v20 import ardupilotmega
from scipy.io import savemat
from scipy.signal import lfilter

from spanperch.importers import formats
from spanperch_models.modal.identify import identify_modes

G = 9.80665
VALUES = np.random.default_rng(1).normal(0, 0.3, (320, 2))
COUNTS = np.random.default_rng(2).integers(-50, 50, (320, 3)) + np.array([0, 0, -1000])


def only_pass(recording, rate_hz):
    (one,) = recording.passes
    assert [c.rate_hz for c in one.channels] == pytest.approx([rate_hz] * len(one.channels))
    return np.column_stack([channel.samples * channel.scale_m_s2 for channel in one.channels])


def test_tdms_takes_accelerations_and_names_the_rest(imported, tmp_path):
    path = tmp_path / "daq.tdms"
    with nptdms.TdmsWriter(path) as writer:
        for part in np.split(VALUES, 2):
            writer.write_segment(
                [
                    nptdms.ChannelObject(
                        "run", name, data.copy(), {"unit_string": unit, "wf_increment": 0.002}
                    )
                    for name, unit, data in (
                        ("a", "g", part[:, 0]),
                        ("gauge", "strain", part[:, 1]),
                    )
                ]
            )
    recording, said = imported(path)
    assert only_pass(recording, 500) == pytest.approx(G * VALUES[:, :1])
    assert "gauge (strain" in said


def write_uff(path, **changes):
    function = {
        **dict.fromkeys(("rsp_dir", "ref_node", "ref_dir", "orddenom_spec_data_type"), 0),
        **{"type": 58, "func_type": 1, "rsp_node": 7, "abscissa_spacing": 1},
        **{"ordinate_spec_data_type": 12, "ordinate_axis_units_lab": "g"},
        **{"x": np.arange(320) / 500, "data": VALUES[:, 0]},
    }
    pyuff.UFF(str(path)).write_datasets(function | changes)
    return path


@pytest.mark.parametrize("binary", [0, 1])
def test_uff(imported, refused, tmp_path, binary):
    path = write_uff(tmp_path / "test.uff", binary=binary)
    assert only_pass(imported(path)[0], 500) == pytest.approx(G * VALUES[:, :1])
    path.write_bytes(path.read_bytes()[:-500])
    assert "cut short" in refused(path)


def test_a_uff_sensor_that_faces_down_is_turned_up(imported, tmp_path):
    path = write_uff(tmp_path / "test.uff", rsp_dir=-3)
    assert only_pass(imported(path)[0], 500) == pytest.approx(-G * VALUES[:, :1])


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({"func_type": 9}, "power spectral density"),
        ({"ordinate_spec_data_type": 3}, "strain"),
        ({"rsp_dir": -5}, "rotation"),
        ({"abscissa_spec_data_type": 19}, "spectrum"),
    ],
)
def test_other_uff_functions_are_refused_as_what_they_are(refused, tmp_path, changes, kind):
    assert kind in refused(write_uff(tmp_path / "test.uff", **changes), "--unit", "g")


@pytest.mark.parametrize(
    "contents",
    [
        {"acc": VALUES, "fs": 500, "unit": "g", "calibration": np.eye(3)},
        {"run": {"acc_g": VALUES.T, "dt": 0.002}, "note": "dry"},
        {"t": np.arange(320) / 500, "a_g": VALUES[:, 0], "b_g": VALUES[:, 1]},
    ],
)
def test_matlab(imported, tmp_path, contents):
    savemat(tmp_path / "test.mat", contents, do_compression=True)
    assert only_pass(imported(tmp_path / "test.mat")[0], 500) == pytest.approx(G * VALUES)


def test_matlab_files_that_claim_or_unpack_too_much_are_refused(refused, tmp_path):
    path = tmp_path / "test.mat"
    savemat(path, {"acc": np.zeros(10_000_000)}, do_compression=True)
    assert "would expand" in refused(path)
    savemat(path, {"outer": {"cells": np.array([1.0, "a", 2.0], object)}})
    path.write_bytes(
        path.read_bytes().replace(struct.pack("<ii", 1, 3), struct.pack("<ii", 1, 1 << 30))
    )
    assert "claims an array" in refused(path)


def test_matlab_7_3(imported, tmp_path):
    path = tmp_path / "test.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        file["acc"], file["Fs"] = VALUES.T, [[500.0]]
        file["unit"] = np.array([[ord("g")]], np.uint16)
        file["unit"].attrs["MATLAB_class"] = np.bytes_("char")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert only_pass(imported(path)[0], 500) == pytest.approx(G * VALUES)


def test_hdf5_runs_become_passes(imported, tmp_path):
    with h5py.File(tmp_path / "test.hdf5", "w") as file:
        file.attrs["sample_rate"] = 500
        for run, values in zip(("run1", "run2"), VALUES.T, strict=True):
            file.create_dataset(f"{run}/deck", data=values, compression="gzip").attrs["units"] = "g"
        file["run1/loop"] = file["/"]
    recording, _ = imported(tmp_path / "test.hdf5")
    assert np.array([one.channels[0].samples for one in recording.passes]) == pytest.approx(
        VALUES.T
    )


def test_hdf5_tables_of_records(imported, tmp_path):
    with h5py.File(tmp_path / "test.hdf5", "w") as file:
        file["log"] = np.rec.fromarrays([np.arange(320) * 2, VALUES[:, 0]], names="time_ms,deck_g")
    assert only_pass(imported(tmp_path / "test.hdf5")[0], 500) == pytest.approx(G * VALUES[:, :1])


@pytest.mark.parametrize(
    ("trick", "cause"),
    [
        ("link", "links are not followed"),
        ("external", "another file"),
        ("virtual", "another file"),
        ("plugin", "plugins are not run"),
        ("sparse", "would expand"),
        ("wide", "limit of 1,024"),
    ],
)
def test_hdf5_reads_no_other_file_and_nothing_huge(refused, tmp_path, trick, cause):
    other, path = tmp_path / "other.h5", tmp_path / "test.hdf5"
    with h5py.File(other, "w") as file:
        file["a"] = VALUES[:, 0]
    with h5py.File(path, "w") as file:
        if trick == "link":
            file["a"] = h5py.ExternalLink(other, "a")
        elif trick == "external":
            file.create_dataset("a", (320,), "u1", external=[(other, 0, 320)])
        elif trick == "virtual":
            layout = h5py.VirtualLayout((320,), float)
            layout[:] = h5py.VirtualSource(other, "a", (320,))
            file.create_virtual_dataset("a", layout)
        elif trick == "plugin":
            file.create_dataset("a", (320,), float, compression=32001, allow_unknown_filter=True)
        else:
            file.create_dataset(
                "a", (1 << 40,) if trick == "sparse" else (2000, 2000), "u1", chunks=True
            )
    assert cause in refused(path, "--unit", "g", "--rate", "500")


def test_a_file_past_the_size_limit_is_refused_unread(refused, saved, monkeypatch):
    monkeypatch.setattr(formats, "_FORMATS", [(*row[:3], 1 << 20) for row in formats._FORMATS])
    assert "over the limit of 1 MiB" in refused(saved("0.1,0.2\n" * 300_000))


def ulog(topic, fields, rows):
    def message(kind, body):
        return struct.pack("<HB", len(body), ord(kind)) + body

    start = b"ULog\x01\x12\x35\x01" + bytes(8) + message("F", f"{topic}:{fields}".encode())
    start += message("A", struct.pack("<BH", 0, 1) + topic.encode())
    return start + b"".join(message("D", struct.pack("<H", 1) + row) for row in rows)


def test_ulog(imported, saved):
    rows = [struct.pack("<Q3f", 4000 * (k + 1), *xyz / 100) for k, xyz in enumerate(COUNTS)]
    log = ulog("sensor_combined", "uint64_t timestamp;float[3] accelerometer_m_s2;", rows)
    assert only_pass(imported(saved(log, "a.ulg"))[0], 250) == pytest.approx(COUNTS / 100)


def test_ulog_samples_take_the_accelerometers_own_time(imported, saved):
    fields = "uint64_t timestamp;int32_t accelerometer_timestamp_relative;"
    late_us = np.random.default_rng(0).integers(0, 3000, len(COUNTS))
    rows = [
        struct.pack("<Qi3f", 4000 * (k + 1) + late, -late, *xyz / 100)
        for k, (late, xyz) in enumerate(zip(late_us, COUNTS, strict=True))
    ]
    rows.append(struct.pack("<Qi3f", 4000 * 321, 2**31 - 1, 0, 0, 0))  # marked invalid
    log = ulog("sensor_combined", fields + "float[3] accelerometer_m_s2;", rows)
    assert only_pass(imported(saved(log, "a.ulg"))[0], 250) == pytest.approx(COUNTS / 100)


def test_ulog_bursts(imported, saved):
    fields = "uint64_t timestamp;uint64_t timestamp_sample;float dt;float scale;"
    fields += "int16_t[32] x;int16_t[32] y;int16_t[32] z;uint8_t samples;"
    rows = [
        struct.pack(
            "<QQff96hB",
            10**6,
            2500 * (k + 1),
            125,
            0.01,
            *np.pad(burst, ((0, 12), (0, 0))).T.ravel(),
            20,
        )
        for k, burst in enumerate(np.split(COUNTS, 16))
    ]
    recording, _ = imported(saved(ulog("sensor_accel_fifo", fields, rows), "a.ulg"))
    assert only_pass(recording, 8000) == pytest.approx(COUNTS / 100)


def dataflash(*kinds):
    """Each kind is (name, ArduPilot's format, struct's format, columns, rows)."""
    kinds = [("FMT", "BBnNZ", "BB4s16s64s", "Type,Length,Name,Format,Columns", []), *kinds]
    log = b""
    for number, (name, letters, packing, columns, rows) in enumerate(kinds, 128):
        texts = (text.encode() for text in (name, letters, columns))
        log += b"\xa3\x95\x80" + struct.pack(
            "<BB4s16s64s", number, 3 + struct.calcsize(f"<{packing}"), *texts
        )
        log += b"".join(
            bytes([0xA3, 0x95, number]) + struct.pack(f"<{packing}", *row) for row in rows
        )
    return log


def test_ardupilot_bin(imported, saved):
    rows = [(40_000 * (k + 1), 0, *xyz / 100) for k, xyz in enumerate(COUNTS)]
    log = dataflash(("IMU", "QBfff", "QBfff", "TimeUS,I,AccX,AccY,AccZ", rows))
    assert only_pass(imported(saved(log, "a.BIN"))[0], 25) == pytest.approx(COUNTS / 100)


def test_ardupilot_batches(imported, saved):
    header = "TimeUS,N,type,instance,mul,smp_cnt,SampleUS,smp_rate"
    rows = [(9, 1, k, *part.T.ravel()) for k, part in enumerate(np.split(COUNTS, 10))]
    log = dataflash(
        ("ISBH", "QHBBHHQf", "QHBBHHQf", header, [(9, 1, 0, 0, 100, 320, 5, 1000)]),
        ("ISBD", "QHHaaa", "QHH96h", "TimeUS,N,seqno,x,y,z", rows),
    )
    assert only_pass(imported(saved(log, "a.BIN"))[0], 1000) == pytest.approx(COUNTS / 100)


def test_ardupilot_batches_with_rests_between_give_their_modes(imported, saved):
    header = "TimeUS,N,type,instance,mul,smp_cnt,SampleUS,smp_rate"
    rng, parts = np.random.default_rng(0), []
    counts = 100 * lfilter(
        [1], [1, -1.99 * np.cos(2 * np.pi * 0.03), 0.99], rng.normal(size=82_000)
    )
    for n in range(40):
        batch = (counts[2048 * n :][:1024, None] * [0, 0, 1] + [0, 0, 9810]).astype(int)
        rows = [(9, n, k, *part.T.ravel()) for k, part in enumerate(np.split(batch, 32))]
        parts += [
            (
                "ISBH",
                "QHBBHHQf",
                "QHBBHHQf",
                header,
                [(9, n, 0, 0, 1000, 1024, n * 2_048_000, 1000)],
            ),
            ("ISBD", "QHHaaa", "QHH96h", "TimeUS,N,seqno,x,y,z", rows),
        ]
    recording, _ = imported(
        saved(b"".join(dataflash(*parts[k : k + 2]) for k in range(0, 80, 2)), "a.BIN")
    )
    assert [len(one.channels[0].gaps) for one in recording.passes] == [0] * 40
    assert [mode.frequency_hz for mode in identify_modes(recording).modes] == pytest.approx(
        [30], rel=0.02
    )


def tlog(autopilot):
    link = ardupilotmega.MAVLink(None, 1, 1)
    messages = [link.heartbeat_encode(2, autopilot, 0, 0, 0)]
    messages += [
        link.raw_imu_encode(20_000 * k, *xyz, *[0] * 6) for k, xyz in enumerate(COUNTS.tolist())
    ]
    return b"".join(
        struct.pack(">Q", 16 * 10**14 + k) + m.pack(link) for k, m in enumerate(messages)
    )


def test_tlog_scales_raw_readings_only_for_ardupilot(imported, refused, saved):
    recording, _ = imported(saved(tlog(autopilot=3), "a.tlog"))
    assert only_pass(recording, 50) == pytest.approx(COUNTS * G / 1000)
    assert "--scale" in refused(saved(tlog(autopilot=12), "a.tlog"))


@pytest.mark.parametrize(
    "start",
    [
        b"TDSm",
        b"\x89HDF\r\n\x1a\n",
        b"MATLAB 5.0",
        b"ULog\x01\x12\x35",
        b"\xa3\x95\x80",
        b"    -1\n    58\n",
    ],
)
def test_a_damaged_file_of_any_format_is_refused(refused, saved, start):
    assert refused(saved(start + np.random.default_rng(3).bytes(3000), "damaged.dat"))


@pytest.mark.parametrize("method", ["get_dataset_types", "_read_dataset"])
def test_a_library_that_fails_is_not_blamed_on_the_file(cli, tmp_path, monkeypatch, method):
    assert cli("simulate", "--spacing", 4, "-o", tmp_path / "visit.h5")[0] == 0
    assert cli("export", tmp_path / "visit.h5", "-o", tmp_path / "sound.uff")[0] == 0
    monkeypatch.delattr(f"pyuff.UFF.{method}")
    status, _, said = cli("import", tmp_path / "sound.uff", "--preview")
    assert status == 2 and "reader itself failed" in said and method in said
    assert "damaged" not in said
