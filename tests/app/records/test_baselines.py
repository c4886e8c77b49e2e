"""Every way in chooses the same baseline, names it, and says when it could not be used."""

import csv
import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import h5py
import pytest

from spanperch import api
from spanperch.records.baselines import BaselineRule, kept_baseline
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder
from spanperch.records.review import Corrections
from spanperch.records.visits import add_visit
from spanperch_core.crack import Crack
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.journal import JournalWriter
from spanperch_core.recording import Pass
from spanperch_core.vehicle import Vehicle
from spanperch_sim.conditions import ASBUILT
from spanperch_sim.inspection import simulate_inspection
from spanperch_sim.population import TWO_AXLES


def printed(cli, *words):
    status, out, err = cli(*words, "--json")
    assert status == 0, err
    return [json.loads(line) for line in out.splitlines()]


def in_year(recording, year, **changes):
    return replace(recording, recorded_at=datetime(year, 6, 1, 12, tzinfo=UTC), **changes)


def test_a_baseline_is_kept_open_until_it_is_corrected(tmp_path):
    write_recording(simulate_inspection(), path := tmp_path / "a.h5")
    first = kept_baseline(path)
    assert kept_baseline(path) is first
    Case(path).correct(Corrections().excluding("001"))
    assert len(kept_baseline(path).passes) == len(first.passes) - 1


def test_a_faint_crack_is_found_by_every_way_in(cli, tmp_path, visits):
    girder = visits[0].bridge
    folder = BridgeFolder.create(tmp_path / "bridge", girder, TWO_AXLES)
    for year, cracks in ((2025, ()), (2026, (Crack(7, 22),))):
        made = simulate_inspection(girder, cracks, None, TWO_AXLES, ASBUILT, seed=6)
        write_recording(in_year(made, year), tmp_path / f"{year}.h5")
        visit = add_visit(folder, tmp_path / f"{year}.h5")
    findings = [
        *printed(cli, "analyze", visit),
        printed(cli, "analyze", folder.path)[-1],
        printed(cli, "batch", folder.path)[-1],
        api.analyze(api.open(visit)).to_json(),
        api.report(visit, tmp_path / "report.json").to_json(),
    ]
    assert {(f["verdict"], f["baseline"]) for f in findings} == {("damaged", "2025-06-01.h5")}
    assert "Baseline: 2025-06-01.h5" in cli("analyze", visit)[1]
    assert Path(printed(cli, "compare", visit)[0]["baseline"]).name == "2025-06-01.h5"
    declined = [
        *printed(cli, "analyze", visit, "--no-baseline"),
        printed(cli, "batch", folder.path, "--no-baseline")[-1],
        api.analyze(api.open(visit), baseline=False).to_json(),
        api.report(visit, tmp_path / "alone.json", baseline=False).to_json(),
    ]
    assert {(f["verdict"], f.get("baseline")) for f in declined} == {("intact", None)}


def test_a_loose_recording_takes_its_namesake_or_its_bridges_earliest(tmp_path, visits):
    def chosen(name):
        baseline = BaselineRule().choose(tmp_path / name)
        return baseline and baseline.path.name

    other = replace(visits[0].bridge, identity="Another")
    for name, recording in (
        ("c.h5", in_year(visits[0], 2026)),
        ("b.h5", in_year(visits[0], 2020)),
        ("a.h5", in_year(visits[0], 2023)),
        ("other.h5", in_year(visits[0], 2010, bridge=other)),
    ):
        write_recording(recording, tmp_path / name)
    assert [chosen(f"{name}.h5") for name in ("a", "b", "c", "other")] == [
        "b.h5",
        None,
        "b.h5",
        None,
    ]
    shutil.copy(tmp_path / "a.h5", tmp_path / "c-baseline.h5")
    assert chosen("c.h5") == "c-baseline.h5"


@pytest.mark.parametrize("command", ["analyze", "compare"])
def test_a_simulated_baseline_is_refused_for_measured_data(cli, tmp_path, visits, command):
    write_recording(visits[0], tmp_path / "rehearsal.h5")
    write_recording(replace(visits[1], simulated=False), tmp_path / "real.h5")
    status, out, err = cli(command, tmp_path / "real.h5", "--baseline", tmp_path / "rehearsal.h5")
    assert (status, out) == (2, "") and "rehearsal.h5: is simulated" in err
    assert cli("compare", tmp_path / "rehearsal.h5", tmp_path / "real.h5")[0] == 2
    with pytest.raises(api.InputError, match="is simulated"):
        api.analyze(api.open(tmp_path / "real.h5"), visits[0])


def test_the_first_measured_visit_takes_over_from_a_rehearsal(folder, tmp_path, visits):
    for year in (2027, 2028):
        write_recording(in_year(visits[0], year, simulated=False), tmp_path / f"{year}.h5")
        add_visit(folder, tmp_path / f"{year}.h5")
    assert BridgeFolder.open(folder.path).baseline.name == "2027-06-01.h5"


@pytest.mark.parametrize("lost", ["visits/2025-06-01.h5", "bridge.json"])
def test_without_its_lost_baseline_a_visit_gets_no_all_clear(cli, folder, visits, lost):
    write_recording(in_year(visits[0], 2027), visit := folder.visit("2027-06-01.h5"))
    (folder.path / lost).write_text("{")
    (finding,) = printed(cli, "analyze", visit)
    assert finding["verdict"] == "inconclusive"
    assert Path(lost).name in finding["baseline_note"] and str(folder.path) not in str(finding)
    assert printed(cli, "analyze", visit, "--no-baseline")[0]["verdict"] == "intact"


def test_every_report_says_that_the_baseline_was_not_used(cli, folder, tmp_path):
    visit = folder.visits()[1]
    folder.baseline.unlink()
    note = "The baseline was not used. 2025-06-01.h5: no such file."
    assert note in cli("batch", folder.path)[1]
    for name in ("report.json", "report.csv"):
        assert cli("report", visit, "-o", tmp_path / name)[0] == 0
    assert json.loads((tmp_path / "report.json").read_text())["baseline_note"] == note
    (row,) = csv.DictReader((tmp_path / "report.csv").read_text("utf-8-sig").splitlines())
    assert (row["verdict"], row["baseline_note"]) == ("damaged", note)


def test_batch_lists_everything_and_exits_2_for_what_it_cannot_read(cli, tmp_path, visits, request):
    office = tmp_path / "office"
    office.mkdir()
    shutil.copy(request.config.rootpath / "tests/stored/version-1/unfinished.h5.journal", office)
    for name, stamp in (("first.h5", "0001-01-01T00:00+14:00"), ("last.h5", "9999-12-31T23:59")):
        write_recording(visits[1], office / name)
        with h5py.File(office / name, "r+") as file:
            file.attrs["recorded_at"] = stamp
    assert [row["verdict"] for row in printed(cli, "batch", office)] == [
        "damaged",
        "damaged",
        "inconclusive",
    ]
    (office / "broken.h5").write_text("not HDF5")
    status, out, err = cli("batch", office)
    assert (status, len(out.splitlines())) == (2, 4) and "broken.h5" in err


def test_a_draft_by_another_analysis_is_made_again_and_a_signed_one_stands(folder, monkeypatch):
    draft, signed = (Case(visit) for visit in folder.visits())
    for case in (draft, signed):
        case.current()
        case.assess(inspector="Test")
    signed.sign_off(signed.latest)
    assert Case(draft.path).current().number == 1
    for module in ("spanperch.records.case", "spanperch_models.analysis"):
        monkeypatch.setattr(f"{module}.analysis_version", lambda: "next")
    assert [Case(case.path).current().number for case in (draft, signed)] == [2, 1]


def test_a_visit_that_is_added_late_but_was_made_first_is_the_baseline(tmp_path, visits):
    folder = BridgeFolder.create(tmp_path / "bridge", visits[0].bridge, Vehicle())
    for year in (2026, 2024, 2025):
        write_recording(in_year(visits[0], year), tmp_path / f"{year}.h5")
        add_visit(folder, tmp_path / f"{year}.h5")
    assert BridgeFolder.open(folder.path).baseline.name == "2024-06-01.h5"
    folder.with_baseline(folder.visit("2026-06-01.h5"))
    add_visit(folder, tmp_path / "2024.h5")
    assert BridgeFolder.open(folder.path).baseline.name == "2026-06-01.h5"


def test_an_edited_description_does_not_turn_into_an_all_clear(folder, visits):
    skewed = in_year(visits[0], 2027, bridge=replace(visits[0].bridge, skew_deg=2))
    write_recording(skewed, visit := folder.visit("2027-06-01.h5"))
    finding = api.analyze(api.open(visit))
    assert finding.verdict == "inconclusive" and "skew_deg" in finding.reasons[0]


def test_the_baseline_is_the_same_through_a_link_or_after_a_change_of_folder(
    folder, tmp_path, monkeypatch
):
    (tmp_path / "latest.h5").symlink_to(folder.visits()[1])
    assert BaselineRule().choose(tmp_path / "latest.h5").path == folder.baseline
    monkeypatch.chdir(folder.visit(""))
    recording = api.open("2026-06-01.h5")
    monkeypatch.chdir(tmp_path)
    assert api.analyze(recording).baseline == folder.baseline.name


def test_a_draft_keeps_its_baseline_when_declined_once_or_copied_away(cli, cracked, visits):
    write_recording(visits[0], earlier := cracked.with_name(".earlier.h5"))
    for choice in (["--baseline", earlier], ["--no-baseline"], ["--analyze"]):
        assert cli("review", cracked, *choice)[0] == 0
    used = [revision.finding.baseline for revision in Case(cracked).revisions]
    assert used == [".earlier.h5", None, ".earlier.h5"]
    folder = BridgeFolder.create(cracked.parent / "new", visits[0].bridge, Vehicle())
    assert Case(add_visit(folder, cracked)).current().finding.baseline == ".earlier.h5"


def test_an_unfinished_earliest_visit_is_still_the_baseline(tmp_path, visits):
    writer = JournalWriter(tmp_path / "first.h5", replace(visits[0], passes=()))
    writer.describe_pass(Pass("001", ()))
    writer.describe_channel(0, "001", visits[0].passes[0].channels[0], 10)
    writer.add_samples(0, 0, bytes(60))
    writer.flush()
    writer.stop()
    writer.file.close()
    write_recording(visits[1], tmp_path / "a.h5")
    assert BaselineRule().choose(tmp_path / "a.h5").path.name == "first.h5"
