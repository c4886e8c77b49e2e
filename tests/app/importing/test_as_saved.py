"""Files as loggers, phones and spreadsheets really save them. Each sensor feels 7 Hz."""

import bz2
import gzip
import io
import json
import signal
import sys
import zipfile
from datetime import UTC, datetime, timedelta

import h5py
import numpy as np
import openpyxl
import pytest

from link_rig import spanperch, wait_for
from spanperch_core.hdf5_reader import read_recording

TIMES = np.arange(400) / 100
TRACE = (0.2 * np.sin(14 * np.pi * TIMES) + np.random.default_rng(0).normal(0, 0.01, 400)).round(5)
START = datetime(2024, 5, 31, 14)


def table(heading, row, order=1):
    rows = [
        row.format(
            t=t,
            k=k,
            a=a,
            b=-a,
            ms=10 * k,
            at=START + timedelta(seconds=t),
            ms3=10 * k % 1000,
            abs=abs(a),
            days=45443 + t / 86400,
            hours=t / 3600,
            t2=2 * t,
        )
        for k, (t, a) in enumerate(zip(TIMES.tolist(), TRACE.tolist(), strict=True))
    ]
    return "\n".join([heading, *rows[::order], ""])


def zipped(**members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.csv", text)
    return packed.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes about the day"])
    sheet = book.create_sheet("Data")
    for row in (["Mill Lane"], [], ["When", "az (m/s²)"]):
        sheet.append(row)
    for t, a in zip(TIMES.tolist(), TRACE.tolist(), strict=True):
        sheet.append([START + timedelta(seconds=t), a])
    book.save(packed := io.BytesIO())
    return packed.getvalue()


PLAIN = table("time (s),az (m/s2)", "{t},{a}")
UNIT = ("--unit", "m/s2")
ONE_SENSOR = {
    "magnitude": (table("t (s),az (m/s2),Total (m/s2)", "{t},{a},{abs}"), ()),
    "angles": (table("t,az,gz,pitch", "{t},{a},{b},{b}"), UNIT),
    "second clock": (table("t,az,uptime", "{t},{a},{t2}"), UNIT),
    "TimeMs": (table("TimeMs,az (m/s2)", "{ms},{a}"), ()),
    "hours": (table("Time [hours],az (m/s2)", "{hours:.12f},{a}"), ()),
    "days, when told": (table("Time,az (m/s2)", "{days:.11f},{a}"), ("--time-unit", "d")),
    "millivolts": (table("t (s),a (mV)", "{t},{a}"), ("--scale", 1000)),
    "a letter": (table("t (s),pier G", "{t},{a}"), UNIT),
    "closing comma": (table("t (s),az (m/s2)", "{t},{a},"), ()),
    "closing commas": (table("t (s),az (m/s2)", "{t},{a},,"), ()),
    "colons": (table("time,az (m/s2)", "{at:%H:%M:%S}:{ms3},{a}"), ()),
    "serial monitor": (table("", "{at:%H:%M:%S.%f} -> {a}"), UNIT),
    "keyed comment": (table("#Columns,t (s),az (m/s2)", "{t},{a}"), ()),
    "newest first": (table("time (s),az (m/s2)", "{t},{a}", -1), ()),
    "newest first, with a rate": (table("t,az (m/s2)", "{t},{a}", -1), ("--rate", 100)),
    "notes": (
        PLAIN.replace("\n1.01,", ",lorry, then a car\n1.01,").replace("\n3.0,", " # ok\n3.0,"),
        (),
    ),
    "wrapped": (
        "\n".join(" ".join(map(str, r)) for r in TRACE.reshape(-1, 4)),
        (*UNIT, "--rate", 100),
    ),
    "UTF-16": (PLAIN.encode("utf-16"), ()),
    "gzip": (gzip.compress(PLAIN.encode()), ()),
    "bzip2": (bz2.compress(PLAIN.encode()), ()),
    "phone": (
        zipped(
            Accelerometer=table("t,z", "{t},{a}"), Gyroscope=table("t,z", "{t},{b}"), meta="a,b"
        ),
        UNIT,
    ),
    "workbook": (workbook(), ()),
}


@pytest.mark.parametrize("form", ONE_SENSOR)
def test_each_gives_the_one_sensor(imported, saved, form):
    content, options = ONE_SENSOR[form]
    [one_pass] = imported(saved(content), *options)[0].passes
    [channel] = one_pass.channels
    assert channel.samples * channel.scale_m_s2 == pytest.approx(TRACE, abs=2e-3)
    assert channel.rate_hz == pytest.approx(100, rel=1e-4)
    assert not len(channel.gaps)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("Time,az (g)", "{days:.11f},{a}"), "--time-unit"),
        (table("time (ticks),az (g)", "{t},{a}"), "--time-unit"),
        (table("time (s),az (g)", "{ms},{a}"), "0.1 samples a second"),
        (table("t1 (s),t2 (s),a (g),b (g)", "{t},{t2},{a},{b}"), "different clocks"),
        (
            "t,a (g)\n"
            + "".join(f"{k // 10 / 10 + k % 10 / 5000},{a}\n" for k, a in enumerate(TRACE)),
            "bursts",
        ),
    ],
    ids=range(5),
)
def test_a_doubtful_clock_is_a_question(refused, saved, text, cause):
    assert cause in refused(saved(text))


@pytest.mark.parametrize("marker", [-999, 99.99])
def test_a_lone_value_far_outside_the_record_is_a_gap(imported, saved, marker):
    text = PLAIN.replace(f",{TRACE[50]}\n", f",{marker}\n")
    text = text.replace(f",{TRACE[70]}\n", ",327.67\n")
    assert imported(saved(text))[0].passes[0].channels[0].gaps.tolist() == [[50, 51], [70, 71]]


@pytest.mark.parametrize(
    ("text", "names", "rates_hz"),
    [
        (table("t,node,a (m/s2)", "{t},1,{a}\n{t},2,{b}"), [["node 1", "node 2"]], [100, 100]),
        (table("t,Ort,a (m/s2)", "{t},1,{a}\n{t},2,{b}"), [["Ort 1", "Ort 2"]], [100, 100]),
        (table("t,who,a (m/s2)", "{t},N,{a}\n{t},S,{b}"), [["N", "S"]], [100, 100]),
        (table("t,id,a (m/s2)", "{t},N,{a}") + table("", "{t},S,{b}"), [["N", "S"]], [100, 100]),
        (table("t1,a (m/s2),t2,b (m/s2)", "{t},{a},{t2},{b}"), [["a"], ["b"]], [100, 50]),
    ],
    ids=["numbered", "cycling", "named", "stacked", "two clocks"],
)
def test_two_sensors_stay_two(imported, saved, text, names, rates_hz):
    passes = imported(saved(text))[0].passes
    channels = [channel for one in passes for channel in one.channels]
    assert [[channel.name for channel in one.channels] for one in passes] == names
    assert [channel.rate_hz for channel in channels] == pytest.approx(rates_hz)
    assert np.array([c.samples for c in channels]) == pytest.approx(np.array([TRACE, -TRACE]))


@pytest.mark.parametrize(
    ("heading", "row", "hour"),
    [
        ("time (UTC+09:00)", "{at:%Y-%m-%d %H:%M:%S.%f}", 5),
        ("Time GMT-05:00", "{at:%m/%d/%Y %H:%M:%S.%f}", 19),
        ("Date,Time (UTC)", "{at:%d.%m.%Y},{at:%H:%M:%S.%f}", 14),
    ],
)
def test_a_headings_zone_and_a_separate_date_are_kept(imported, saved, heading, row, hour):
    recording, _ = imported(saved(table(f"{heading},a (g)", row + ",{a}")))
    assert recording.recorded_at == datetime(2024, 5, 31, hour, tzinfo=UTC)


@pytest.mark.parametrize(("name", "encoding"), [("Brücke Süd", "cp1252"), ("Пролёт", "cp1251")])
def test_a_name_is_right_or_is_said_to_be_in_doubt(imported, saved, name, encoding):
    recording, said = imported(saved(table(f"t,{name} (g)", "{t},{a}").encode(encoding)))
    assert (recording.passes[0].channels[0].name == name) == (encoding == "cp1252")
    assert "save it as UTF-8" in said


def test_nodes_that_head_their_files_alike_are_two_sensors(imported, saved):
    nodes = [saved(PLAIN, f"node{k}.csv") for k in (1, 2)]
    for options, places in (((), [None, None]), (("--position", "node2=9"), [None, 9])):
        channels = [one.channels[0] for one in imported(*nodes, *options)[0].passes]
        assert [(c.name, c.position_m) for c in channels] == [
            ("node1", places[0]),
            ("node2", places[1]),
        ]


def test_our_csv_comes_back_with_its_passes_and_places(cli, imported, refused, tmp_path):
    visit, exported = tmp_path / "visit.h5", tmp_path / "visit.csv"
    assert cli("simulate", "--spacing", 2.5, "--drones", 2, "-o", visit)[0] == 0
    assert cli("export", visit, "-o", exported)[0] == 0
    layouts = [
        [{c.name: (c.position_m, c.samples.shape) for c in one.channels} for one in each.passes]
        for each in (read_recording(visit), imported(exported)[0])
    ]
    assert layouts[0] == layouts[1]
    assert "position" in refused(exported, "--like", visit, "--position", "1=12")


def test_matlab_7_3_cells_and_struct_arrays(imported, tmp_path):
    with h5py.File(path := tmp_path / "a.mat", "w", userblock_size=512) as file:

        def references(*values):
            stored = [file.create_dataset(f"#refs#/{id(v)}", data=v) for v in values]
            for dataset in (each for each in stored if each.dtype == np.uint16):
                dataset.attrs["MATLAB_class"] = np.bytes_("char")
            return np.array([[each.ref for each in stored]], h5py.ref_dtype)

        kept = [np.array([[ord(c)] for c in name], np.uint16) for name in ("north", "south")]
        kept += [TRACE[None], -TRACE[None], 2 * TRACE[None]]
        file["fs"], file["runs"] = [[100.0]], references(kept[4])
        file["runs"].attrs["MATLAB_class"] = np.bytes_("cell")
        file["ch/name"], file["ch/data"] = references(*kept[:2]), references(*kept[2:4])
    found = {c.name: c.samples[5] / TRACE[5] for c in imported(path, *UNIT)[0].passes[0].channels}
    assert found == pytest.approx({"north": 1, "south": -1, "runs 1": 2})


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_a_terminated_import_leaves_nothing(saved, tmp_path):
    source = saved("a (g)\n" + "0.1\n0.25\n" * 8_000_000)
    with spanperch("import", source, "--rate", 100, "-o", tmp_path / "a.h5") as running:
        wait_for(lambda: list(tmp_path.glob(".import-*")))
        running.terminate()
        assert running.wait(30) == 128 + signal.SIGTERM
    assert list(tmp_path.iterdir()) == [source]


def test_the_shared_files(cli, shared, tmp_path):
    for name, wanted in json.loads((shared / "typed/expected.json").read_text()).items():
        output = tmp_path / f"{name}.h5"
        status, _, said = cli("import", shared / "typed" / name, *wanted["options"], "-o", output)
        if status == 2 and wanted["may_refuse"]:
            continue
        assert status == 0, said
        channels = [c for one in read_recording(output).passes for c in one.channels]
        assert len({c.name for c in channels}) in wanted["sensors"], name
        assert sum(c.samples[0].size for c in channels) == wanted["axes"], name
        values = np.reshape(channels[-1].samples, (len(channels[-1].samples), -1))[:, -1]
        spectrum = np.abs(np.fft.rfft(values - values.mean())) * 2 / len(values)
        assert spectrum.argmax() / channels[-1].duration_s == pytest.approx(7, abs=0.1), name
        assert spectrum.max() * channels[-1].scale_m_s2 == pytest.approx(0.2, rel=0.05), name


def test_a_recording_opens_while_plain_h5py_has_it_open(imported, saved):
    recording, _ = imported(saved(PLAIN))
    with h5py.File(recording.path):
        assert len(read_recording(recording.path).passes) == 1
