import json
from datetime import datetime, timedelta

import numpy as np
import pytest

G = 9.80665
VALUES = np.random.default_rng(0).normal(0, 0.3, (80, 2)).round(4)
START = datetime(2023, 2, 20, 23, 59, 59, 800_000)


def table(heading="time (s),a (g),b (g)", row="{t:.3f},{a:.4f},{b:.4f}", end="\n", comma=False):
    rows = [
        row.format(t=k / 200, ms=5 * k, k=k, a=a, b=b, date=START + timedelta(seconds=k / 200))
        for k, (a, b) in enumerate(VALUES)
    ]
    rows = [line.replace(".", ",") if comma else line for line in rows]
    return end.join([heading, *rows] if heading else rows) + end


def in_g(recording):
    return np.column_stack([c.samples * c.scale_m_s2 / G for c in recording.passes[0].channels])


FORMS = {
    "plain": (table(), []),
    "windows": ("\ufeff" + table(end="\r\n"), []),
    "semicolons": (table("Zeit [s];a [g];b [g]", "{t:.3f};{a:.4f};{b:.4f}", comma=True), []),
    "tabs": (table("t\ta_g\tb_g", "{t:.3f}\t{a}\t{b}", comma=True), []),
    "spaces": (table("# time (s)  a (g)  b (g)", "  {t:.3f} {a:9.4f} {b:9.4f}"), []),
    "bars": (table("time|a/g|b/g", "{t}|{a:.5e}|{b:.5e}"), []),
    "quoted commas": (table(row='"{t:.3f}","{a:.4f}","{b:.4f}"', comma=True), []),
    "titles and units": (
        table("Mill Lane,,\nOperator: Li\n\nTime,a,b\nms,g,g", "{ms},{a},{b}"),
        [],
    ),
    "blank rows": (table(end="\n,,\n\n"), []),
    "trailing separator": (table(end=",\n"), []),
    "no heading": (table(""), ["--unit", "g"]),
    "numbered heading": (table("0,1,2"), ["--unit", "g"]),
    "no time": (table("a,b", "{a},{b}"), ["--unit", "g", "--rate", "200"]),
    "a count": (table("", "{k},{a},{b}"), ["--unit", "g", "--rate", "200"]),
    "rate in the title": (table("Sample rate: 200 Hz\na (g),b (g)", "{a},{b}"), []),
    "bare milliseconds": (table("time,a (g),b (g)", "{ms},{a},{b}"), ["--time-unit", "ms"]),
    "iso dates": (
        table(",ts,a (g),b (g),event", "{k},{date:%Y-%m-%dT%H:%M:%S.%f},{a},{b},none"),
        [],
    ),
    "day first": (table("when;a (g);b (g)", "{date:%d.%m.%Y %H:%M:%S.%f};{a};{b}"), []),
    "month first": (table("when,a (g),b (g)", "{date:%m/%d/%Y %I:%M:%S.%f %p},{a},{b}"), []),
    "date and time": (
        table("day,clock,a (g),b (g)", "{date:%Y-%m-%d},{date:%H:%M:%S.%f},{a},{b}"),
        [],
    ),
    "cut in a number": (table() + "0.400,0.1234,0.5", []),
    "cut between cells": (table() + "0.400,0.12", []),
    "no last newline": (table()[:-1], []),
    "footer": (table() + "End of data\n", []),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_samples(imported, saved, form):
    text, options = FORMS[form]
    recording, _ = imported(saved(text), *options)
    assert len(recording.passes) == 1
    assert in_g(recording) == pytest.approx(VALUES)
    assert recording.passes[0].channels[0].rate_hz == pytest.approx(200)


def test_one_column_of_decimal_commas_is_not_two_of_whole_numbers(imported, saved):
    recording, _ = imported(saved(table("", "{a:.4f}", comma=True)), "--unit", "g", "--rate", "50")
    assert in_g(recording) == pytest.approx(VALUES[:, :1])


def test_a_legacy_code_page_keeps_its_unit(imported, saved):
    recording, _ = imported(saved(table("t (s),a (m/s²),b (µg)").encode("cp1252")))
    assert [c.scale_m_s2 for c in recording.passes[0].channels] == pytest.approx([1, G / 1e6])


def test_dates_are_kept_only_where_they_read_one_way(imported, saved):
    recording, _ = imported(saved(FORMS["iso dates"][0]))
    assert recording.recorded_at == datetime(2023, 2, 20, 23, 59, 59).astimezone()
    recording, said = imported(saved(table("when,a (g)", "01/02/2024 10:00:{t:06.3f},{a}")))
    assert recording.recorded_at is None
    assert "day/month" in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("t,a,b"), "--unit"),
        (table("a (g),b (g)", "{a},{b}"), "--rate"),
        (table("time,a (g),b (g)", "{ms},{a},{b}"), "--time-unit"),
        (table("Frequency (Hz),a (g),b (g)"), "a spectrum"),
        (table("time (s),gauge (µε),strain 2"), "strain"),
        (table("time (s),a (V),b (V)"), "voltage"),
        (table(row="{a},{a},{b}"), "do not increase"),
        (table(row="{t:.3f},1,1"), "dead"),
        (table().replace(f"{VALUES[40, 1]:.4f}", "NaN"), "data row 41 of b is NaN"),
        (table().replace(f"{VALUES[0, 1]:.4f}", "#DIV/0!"), "data row 1 of b"),
        ("time (s),a (g)\n", "not a table"),
        ("Dear inspector,\nthe bridge is fine.\n", "not a table"),
        ("", "empty"),
        (b"PK\x03\x04", "spreadsheet"),
        (bytes(range(1, 256)) + bytes(9), "not a format"),
        ((",".join(["0.5"] * 1100) + "\n") * 3, "limit of 1,024"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_ambiguous_or_foreign_is_refused_with_its_cause(refused, saved, text, cause):
    assert cause in refused(saved(text))


def test_a_given_unit_never_turns_strain_into_acceleration(refused, saved):
    assert "strain" in refused(saved(table("time (s),a (microstrain),b (ue)")), "--unit", "g")


def test_a_scale_calibrates_volts(imported, saved):
    recording, _ = imported(saved(table("time (s),a (V),b (V)")), "--scale", G)
    assert in_g(recording) == pytest.approx(VALUES)


def test_blank_cells_no_reading_marks_and_allowed_nans_become_gaps(imported, saved):
    text = table()
    for row, cell in ((10, ""), (11, "-1000000"), (50, "nan")):
        text = text.replace(f",{VALUES[row, 1]:.4f}\n", f",{cell}\n")
    recording, said = imported(saved(text), "--missing-as-gaps")
    first, second = recording.passes[0].channels
    assert (first.gaps.tolist(), second.gaps.tolist()) == ([], [[10, 12], [50, 51]])
    assert "b lacks 3 of 80" in said


def test_a_dead_channel_is_left_out_and_named(imported, saved):
    recording, said = imported(saved(table(row="{t:.3f},{a},-1000000")))
    assert [channel.name for channel in recording.passes[0].channels] == ["a"]
    assert "b (dead" in said


def test_a_dead_file_is_refused_though_a_sound_one_has_its_name(refused, saved, tmp_path):
    for node in ("north", "south"):
        (tmp_path / node).mkdir()
    dead = saved(table(row="{t:.3f},1,1"), "north/logger.csv")
    assert f"{dead}: every channel is dead" in refused(dead, saved(table(), "south/logger.csv"))


def test_three_axes_that_feel_gravity_are_one_sensor(imported, saved):
    text = table("t (s),accX (g),accY (g),accZ (mg)", "{t},{a},{b},1000.{k}")
    (channel,) = imported(saved(text))[0].passes[0].channels
    assert channel.samples[0] * channel.scale_m_s2 / G == pytest.approx([*VALUES[0], 1])


def test_files_are_separate_passes_with_their_own_places(imported, saved):
    nodes = [saved(table("", "{t},{a}"), f"node{k}.csv") for k in (1, 2)]
    recording, _ = imported(*nodes, "--unit", "g", "--position", "node2=4.5", "--temperature", 12)
    places = [[(c.name, c.position_m) for c in one.channels] for one in recording.passes]
    assert places == [[("node1", None)], [("node2", 4.5)]]
    assert recording.attributes["temperature_c"] == 12


def test_a_saved_mapping_reads_the_next_file(imported, refused, saved, tmp_path):
    mapping = tmp_path / "logger.json"
    choices = ["--unit", "g", "--channels", "b", "--position", "b=3", "--time-unit", "ms"]
    imported(saved(table("time,a,b", "{ms},{a},{b}")), *choices, "--save-mapping", mapping)
    assert json.loads(mapping.read_text())["unit"] == "g"
    recording, _ = imported(saved(table("time,a,b", "{ms},{b},{a}")), "--mapping", mapping)
    assert in_g(recording) == pytest.approx(VALUES[:, :1])
    assert recording.passes[0].channels[0].position_m == 3
    assert "no column 'b'" in refused(saved(table("time,c,d")), "--mapping", mapping)


@pytest.mark.parametrize(
    "option", [("--rate", "0"), ("--rate", "nan"), ("--unit", "furlong"), ("--position", "c=1")]
)
def test_bad_options_are_refused(cli, saved, tmp_path, option):
    assert cli("import", saved(table()), *option, "-o", tmp_path / "x.h5")[0] == 2
    assert not (tmp_path / "x.h5").exists()


def test_nothing_is_overwritten(cli, saved):
    source, other = saved(table()), saved("kept", "other.h5")
    assert cli("import", source, "-o", other)[0] == 2
    assert cli("import", source, "-o", source, "--force")[0] == 2
    assert (source.read_text(), other.read_text()) == (table(), "kept")


def test_a_preview_writes_nothing(cli, saved, tmp_path):
    status, printed, _ = cli("import", saved(table()), "--preview")
    assert (status, len(list(tmp_path.iterdir()))) == (0, 1)
    assert "2 channels at about 200 Hz" in printed


def labview(x_columns="One", delta="0.005000", dimension="Time", segments=1):
    def rows(first):
        for k, (a, b) in list(enumerate(VALUES))[first : first + 80 // segments]:
            time = "" if x_columns == "No" else f"{k / 200:.6f}"
            yield f"{time}\t{a:.6f}" + f"\t{time}" * (x_columns == "Multi") + f"\t{b:.6f}\n"

    gap = "\t" * (1 + (x_columns == "Multi"))
    second = "X_Value\tb" if x_columns == "Multi" else "b"
    heading = (
        f"\t\nChannels\t2\t\t\nSamples\t80{gap}80\t\nY_Unit_Label\tg{gap}g\t\n"
        f"X_Dimension\t{dimension}{gap}{dimension}\t\nDelta_X\t{delta}{gap}{delta}\t\n"
        f"***End_of_Header***\t\t\t\nX_Value\ta\t{second}\tComment\n"
    )
    body = "".join(heading + "".join(rows(first)) for first in range(0, 80, 80 // segments))
    return f"LabVIEW Measurement\t\nX_Columns\t{x_columns}\n***End_of_Header***\t\n{body}"


@pytest.mark.parametrize("segments", [1, 4])
@pytest.mark.parametrize("x_columns", ["One", "Multi", "No"])
def test_labview_text(imported, saved, x_columns, segments):
    recording, _ = imported(saved(labview(x_columns, segments=segments).replace(".", ",")))
    assert in_g(recording) == pytest.approx(VALUES)
    assert recording.passes[0].channels[1].rate_hz == pytest.approx(200)


def test_labview_spectra_and_rounded_steps_are_refused(refused, saved):
    assert "spectrum" in refused(saved(labview(dimension="Frequency")))
    assert "--rate" in refused(saved(labview("No", delta="0.000137")))


def test_an_import_says_what_it_took_and_can_take_a_bridge_folder(cli, imported, saved, tmp_path):
    source = saved("t,a (g)\n" + "".join(f"{k / 200},{k * 7 % 11 / 10}\n" for k in range(400)))
    said = imported(source)[1]
    assert "1 channel(s) at 200 Hz, 2.0 s" in said
    assert "give --like" in said
    shape = ("--span", 12, "--depth", 1, "--width", 0.4)
    assert cli("bridge", tmp_path / "mill", "--name", "Mill", *shape, "--speed", 7)[0] == 0
    recording, said = imported(source, "--like", tmp_path / "mill")
    assert (recording.bridge.identity, recording.vehicle.speed_m_s) == ("Mill", 7)
    assert "give --like" not in said


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!"])
def test_a_spreadsheets_error_is_no_comment(imported, refused, saved, error):
    cells = [f"{k * 7 % 11 / 10}" for k in range(400)]
    source = saved("\n".join(["a (g)", *cells[:200], error, "# a note", *cells[200:], ""]))
    assert "row 201" in refused(source, "--rate", 100)
    recording, _ = imported(source, "--rate", 100, "--missing-as-gaps")
    assert recording.passes[0].channels[0].gaps.tolist() == [[200, 201]]
