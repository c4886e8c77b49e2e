from dataclasses import replace

from spanperch.records.folder import BridgeFolder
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
