import json
import math
import shutil
from dataclasses import replace

import pytest
from PIL import Image
from scipy.io import loadmat

from findings import DAMAGED, INCONCLUSIVE, PIERS
from spanperch.records.case import Case
from spanperch.records.paths import review_path
from spanperch.records.review import Corrections
from spanperch.records.review_files import photo_folder
from spanperch_core.errors import InputError
from spanperch_core.girder_evidence import AlongSpan, GirderEvidence
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.location import Location

UNSEEN = replace(
    DAMAGED, evidence=GirderEvidence(detection_limit_pct=AlongSpan((0.0, 5.0), (math.inf, 6.0)))
)


@pytest.mark.parametrize("finding", [DAMAGED, INCONCLUSIVE, PIERS, UNSEEN])
def test_a_stored_finding_comes_back_equal(cracked, finding):
    case = Case(cracked)
    revision = case.add(case.revision_of(finding, Corrections()))
    case.save()
    assert Case(cracked).revisions == (revision,)


def test_opening_and_analysing_write_nothing(cracked):
    before = sorted(cracked.parent.iterdir())
    assert Case(cracked).current().finding.verdict == "damaged"
    assert sorted(cracked.parent.iterdir()) == before


def test_a_signed_finding_stays_and_analysing_again_adds_a_revision(cli, cracked, tmp_path):
    raw = cracked.read_bytes()
    Image.new("RGB", (40, 30)).save(tmp_path / "soffit.jpg")
    assert "inspector's name" in cli("review", cracked, "--sign")[2]
    signing = ("--inspector", "Ana", "--notes", "first", "--photo", tmp_path / "soffit.jpg")
    assert cli("review", cracked, *signing, "--sign")[0] == 0
    signed = Case(cracked).latest
    assert signed.sign_off.assessment.condition_state is None
    assert "already signed" in cli("review", cracked, "--sign")[2]
    assert cli("review", cracked, "--exclude", "004", "--notes", "second")[0] == 0
    case = Case(cracked)
    assert case.revisions[0] == signed
    assert [case.assessment_of(each).notes for each in case.revisions] == ["first", "second"]
    assert case.revisions[1].corrections.excluded_passes == ("004",)
    assert case.revisions[1].finding != signed.finding
    assert (photo_folder(cracked) / signed.sign_off.assessment.photos[0].file).exists()
    assert cracked.read_bytes() == raw


def test_a_loose_recording_remembers_its_baseline_and_survives_losing_it(cli, cracked, visits):
    write_recording(visits[0], earlier := cracked.with_name("earlier.h5"))
    assert cli("review", cracked, "--baseline", earlier)[0] == 0
    assert Case(cracked).baseline().path == earlier
    earlier.unlink()
    assert Case(cracked).current().finding.baseline == "earlier.h5"


def test_two_open_copies_do_not_lose_a_signature(cracked):
    first, second = Case(cracked), Case(cracked)
    first.assess(inspector="Ana")
    signed = first.sign_off(first.add(first.revision_of(DAMAGED, Corrections())))
    second.add(second.revision_of(INCONCLUSIVE, Corrections()))
    second.assess(notes="later")
    assert [each.number for each in second.revisions] == [1, 2]
    assert Case(cracked).revisions[0] == signed


def test_a_finding_cannot_be_signed_once_its_inputs_change(cracked):
    case = Case(cracked)
    case.assess(inspector="Ana")
    revision = case.add(case.revision_of(DAMAGED, Corrections()))
    case.correct(Corrections(("002",)))
    with pytest.raises(InputError, match="corrections have changed"):
        case.sign_off(revision)


def test_a_held_drone_is_corrected_in_every_pass_it_held_through(visits):
    corrected = Corrections().relocating(visits[0], "002", "3", Location(3.2))
    places = [one.channels[2].position_m for one in corrected.applied_to(visits[0]).passes]
    assert places == [3.2, 3.2, 6.0, 9.0]
    assert corrected.relocating(visits[0], "001", "3", Location(3.0)) == Corrections()


def test_correcting_a_wrong_position_restores_the_finding(cli, visits, tmp_path):
    first, *rest = visits[1].passes
    wrong = replace(
        first, channels=(replace(first.channels[0], position_m=8.5), *first.channels[1:])
    )
    write_recording(replace(visits[1], passes=(wrong, *rest)), path := tmp_path / "slip.h5")
    assert Case(path).current().finding.pass_faults
    assert cli("review", path, "--position", "001", "1", "1.0")[0] == 0
    finding = Case(path).latest.finding
    assert not finding.pass_faults
    assert finding.damage[0].location_m == pytest.approx(3.0, abs=0.5)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--exclude", "9"), "has no pass 9"),
        ([w for k in "1234" for w in ("--exclude", f"00{k}")], "every pass is excluded"),
        (("--position", "001", "7", "2"), "has no sensor 7"),
        (("--position", "001", "1", "12"), "from 0 to 10"),
        (("--position", "001", "1", "nan"), "from 0 to 10"),
        (("--photo", __file__), "cannot be read as a photo"),
    ],
)
def test_bad_corrections_are_refused_and_nothing_is_stored(cli, cracked, words, cause):
    status, _, errors = cli("review", cracked, *words)
    assert status == 2 and cause in errors
    assert not review_path(cracked).exists()


def test_a_damaged_review_is_never_replaced(cli, cracked):
    review_path(cracked).write_text('{"format": "spanperch-rev')
    status, _, errors = cli("review", cracked, "--notes", "x")
    assert status == 2 and "review.json" in errors
    assert review_path(cracked).read_text() == '{"format": "spanperch-rev'


def test_modes_compare_and_export_follow_the_corrections(cli, cracked, tmp_path):
    original = shutil.copy(cracked, tmp_path / "original.h5")
    case = Case(cracked)
    case.correct(Corrections(("004",)).relocating(case.recording, "001", "1", Location(1.25)))
    modes = json.loads(cli("modes", cracked, "--json")[1])["modes"]
    assert 1.25 in modes[0]["positions_m"] and 1.0 not in modes[0]["positions_m"]
    assert not any("004" in mode["passes"] for mode in modes)
    change = json.loads(cli("compare", cracked, "--baseline", original, "--json")[1])
    assert change["modes"][0]["frequency_hz"] == modes[0]["frequency_hz"]
    assert change["modes"][0]["baseline_hz"] != modes[0]["frequency_hz"]
    assert "Pass 004" in cli("export", cracked, "--vertical", "-o", tmp_path / "all.mat")[2]
    passes = loadmat(tmp_path / "all.mat", simplify_cells=True)["passes"]
    assert (len(passes), passes[0]["channels"][0]["position_m"]) == (4, 1.25)
