from dataclasses import replace

from findings import INTACT
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder
from spanperch.records.review import Corrections
from spanperch_core.hdf5_writer import write_recording


def test_a_visit_can_be_signed_against_another_than_its_folders_baseline(
    person, recording, tmp_path
):
    folder = BridgeFolder.create(tmp_path / "bridge", recording.bridge, recording.vehicle)
    first, second, third = (folder.visit(f"202{year}-06-01.h5") for year in (4, 5, 6))
    for path, passes in ((first, slice(3)), (second, slice(1, 4)), (third, slice(4))):
        write_recording(replace(recording, passes=recording.passes[passes]), path)
    folder.with_baseline(first)
    page = person.open(third)
    person.will_choose(second)
    person.press(page.compare_button)
    person.settle()
    person.type(page.assessment.inspector, "Ana")
    person.press(page.sign_button)
    person.settle()
    assert page.revision.finding.baseline == second.name
    assert page.revision.sign_off


def test_a_stale_draft_is_made_again_and_a_lost_baseline_can_be_declined(
    person, recording, tmp_path
):
    folder = BridgeFolder.create(tmp_path / "bridge", recording.bridge, recording.vehicle)
    first, second = (folder.visit(f"202{year}-06-01.h5") for year in (4, 5))
    for path in (first, second):
        write_recording(recording, path)
    case = Case(second)
    case.add(case.revision_of(replace(INTACT, model_versions={}), Corrections()))
    case.save()
    folder.with_baseline(first)
    first.unlink()
    page = person.open(second)
    assert (page.revision.number, page.revision.finding.verdict) == (2, "damaged")
    assert "no such file" in page.busy.notice.text()
    person.press(page.alone_button)
    person.settle()
    assert (page.revision.number, page.revision.baseline_note) == (3, "")
    assert not page.alone_button.isVisible()
