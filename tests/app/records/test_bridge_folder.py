import json
import shutil
from dataclasses import replace
from datetime import date

import pytest

from findings import AWKWARD_NAME, FRAME
from spanperch.kinds.planner import plan_for, repeat_last_visit
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder, file_stem
from spanperch.records.listing import list_bridges
from spanperch.records.review import Corrections
from spanperch_core.errors import InputError
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.location import Location
from spanperch_core.vehicle import Vehicle


def test_a_moved_folder_still_finds_its_baseline(folder, tmp_path):
    moved = BridgeFolder.open(shutil.move(folder.path, tmp_path / "elsewhere"))
    finding = Case(moved.visits()[-1]).current().finding
    assert moved.bridge.identity == AWKWARD_NAME
    assert finding.baseline == "2025-06-01.h5"
    assert finding.damage[0].since_baseline == "new"


def test_the_baseline_is_not_compared_with_itself(folder):
    assert Case(folder.baseline).baseline() is None


def test_a_later_baseline_is_left_out_and_the_revision_says_so(folder):
    folder.with_baseline(folder.visits()[-1])
    revision = Case(folder.visits()[0]).current()
    assert revision.finding.baseline is None
    assert "baseline was not used" in revision.baseline_note


def test_a_simulation_is_never_the_baseline_of_measured_data(folder, visits, tmp_path):
    write_recording(replace(visits[1], simulated=False), tmp_path / "measured.h5")
    with pytest.raises(InputError, match="is simulated"):
        Case(tmp_path / "measured.h5", folder.baseline).analyse()


def test_visits_on_one_day_stay_in_order(folder):
    made = []
    for _ in range(11):
        made.append(folder.new_visit_path(date(2027, 1, 4)))
        made[-1].touch()
    assert folder.visits()[2:] == made


def test_a_frame_round_trips(tmp_path):
    assert BridgeFolder.create(tmp_path / "frame", FRAME, Vehicle()).bridge == FRAME


def test_a_bridge_is_not_created_over_another(folder):
    with pytest.raises(InputError, match="already holds a bridge"):
        BridgeFolder.create(folder.path, FRAME, Vehicle())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda d: d.update(version=4), "version 4"),
        (lambda d: d["girder"].update(span_m=-1), "the span must be"),
        (lambda d: d["girder"].update(skew=40), "skew"),
        (lambda d: d.update(girder=None), "either a girder or a frame"),
        (lambda d: d.update(baseline="../../other.h5"), "baseline"),
    ],
)
def test_a_bad_description_is_refused_by_name(folder, cli, spoil, cause):
    path = folder.path / "bridge.json"
    description = json.loads(path.read_text(encoding="utf-8"))
    spoil(description)
    path.write_text(json.dumps(description))
    for command in ("bridge", "window"):
        status, _, errors = cli(command, folder.path)
        assert status == 2 and "bridge.json" in errors and cause in errors


@pytest.mark.parametrize(
    ("name", "stem"), [("../A1: N/S", "A1-N-S"), ("Мост 7", "Мост-7"), ("...", "bridge")]
)
def test_a_name_becomes_one_safe_folder_name(name, stem):
    assert file_stem(name) == stem


def test_repeating_restores_the_perches_vehicle_and_speed(folder, visits):
    repeated = repeat_last_visit(folder)
    recorded = [{int(c.name): c.position_m for c in one.channels} for one in visits[1].passes]
    assert list(plan_for(repeated).configurations) == recorded
    assert repeated.vehicle.speed_m_s == 12 != folder.vehicle.speed_m_s


def test_repeating_keeps_the_perches_of_an_excluded_pass_and_takes_corrected_ones(folder, visits):
    case = Case(folder.visits()[-1])
    case.correct(Corrections(("002",)).relocating(case.recording, "001", "1", Location(1.25)))
    recorded = [{int(c.name): c.position_m for c in one.channels} for one in visits[1].passes]
    recorded[0][1] = 1.25
    assert list(plan_for(repeat_last_visit(folder)).configurations) == recorded


def test_closer_passes_surround_the_crack(folder, cli):
    assert cli("prepare", folder.path, "--closer")[0] == 0
    plan = plan_for(BridgeFolder.open(folder.path))
    perches = {x for each in plan.configurations for x in each.values()}
    assert {*range(1, 10), 2.5, 3.5} <= perches and 8.5 not in perches


def test_a_folder_lists_each_bridge_against_its_own_baseline(folder, visits, tmp_path):
    for name, visit in zip(("old.h5", "new.h5"), visits, strict=True):
        write_recording(visit, tmp_path / name)
    (tmp_path / "broken.h5").write_bytes(b"not HDF5")
    before = sorted(tmp_path.rglob("*"))
    entries = {entry.path.name: entry for entry in list_bridges(tmp_path)}
    baselines = {n: e.revision.finding.baseline for n, e in entries.items() if e.revision}
    assert baselines == {"2026-06-01.h5": "2025-06-01.h5", "new.h5": "old.h5", "old.h5": None}
    assert "not an HDF5" in entries["broken.h5"].problem
    added = {path.name for path in tmp_path.rglob("*") if path not in before}
    assert added == {"modes", "2026-06-01.draft.json"}


def test_the_bridge_command_creates_changes_and_questions(cli, tmp_path, cracked):
    path = tmp_path / "new"
    size = ("--span", 10, "--depth", 0.9, "--width", 0.3)
    assert cli("bridge", path, "--name", "A1", "--span", 10)[0] == 2
    assert not path.exists()
    assert "can be located" in cli("bridge", path, "--name", "A1", *size)[1]
    status, said, asked = cli("bridge", path, "--girders", 4, "--depth", 3)
    assert status == 0 and "cannot be located" in said and "Is the depth" in asked
    assert BridgeFolder.open(path).bridge.width_m == pytest.approx(0.3)
    assert "not of the girder A1" in cli("bridge", path, "--add", cracked)[2]


def test_the_first_visit_added_becomes_the_baseline(cli, tmp_path, cracked):
    _, said, _ = cli("bridge", tmp_path / "new", "--like", cracked, "--add", cracked, "--json")
    assert json.loads(said)["baseline"] == "2026-06-01.h5"
    assert (tmp_path / "new/visits/2026-06-01.h5").read_bytes() == cracked.read_bytes()


def test_correcting_the_baseline_outdates_a_draft_that_used_it(folder):
    earlier, later = map(Case, folder.visits())
    draft = later.current()
    later.save()
    earlier.correct(Corrections(("002",)))
    assert "baseline's corrections" in Case(later.path).why_outdated(draft)
    fresh = later.current()
    assert fresh.finding != draft.finding and not later.why_outdated(fresh)


def test_a_draft_without_its_baseline_stands_only_until_that_is_put_right(folder):
    whole = folder.baseline.read_bytes()
    folder.baseline.write_bytes(whole[:9000])
    case = Case(folder.visits()[-1])
    draft = case.current()
    assert draft.baseline_note and not case.why_outdated(draft)
    folder.baseline.write_bytes(whole)
    assert case.current().finding.baseline == folder.baseline.name
