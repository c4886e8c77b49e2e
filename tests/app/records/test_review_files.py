"""A review belongs to a recording's samples, and is never lost."""

import json
import shutil
from dataclasses import replace

from spanperch import api
from spanperch.records.case import Case
from spanperch.records.paths import review_path
from spanperch.records.review import Corrections
from spanperch_core.hdf5_writer import write_recording


def reviewed(path, notes):
    case = Case(path)
    case.correct(Corrections(("002",)))
    case.assess(notes=notes, rating=3)


def forget_digests(path):
    """As release 0.2 wrote it."""
    stored = json.loads(review_path(path).read_text())
    del stored["pass_digests"]
    review_path(path).write_text(json.dumps(stored))


def test_a_replaced_recording_starts_afresh_and_its_review_returns_with_it(cli, cracked, tmp_path):
    reviewed(cracked, "Of the first")
    first = shutil.copy(cracked, tmp_path / "kept.h5")
    assert cli("simulate", "--seed", 5, "-o", cracked, "--force")[0] == 0
    assert len(api.open(cracked).passes) == 4
    assert cli("report", cracked, "-o", tmp_path / "report.json")[0] == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["assessment"]["notes"], report["assessment"]["rating"]) == ("", None)
    Case(cracked).assess(notes="Of the second")
    second = shutil.copy(cracked, tmp_path / "kept-too.h5")
    for source, notes, passes in ((first, "Of the first", 3), (second, "Of the second", 4)) * 2:
        shutil.copy(source, cracked)
        assert Case(cracked).review.assessment.notes == notes
        assert len(api.open(cracked).passes) == passes
        Case(cracked).assess(inspector="Test")
    assert len(list(tmp_path.glob("*.review.json"))) == 2


def test_a_review_stays_when_passes_are_added_or_an_attribute_changes(tmp_path, visits):
    path = tmp_path / "visit.h5"
    write_recording(replace(visits[1], passes=visits[1].passes[:2]), path)
    reviewed(path, "Stopped for rain")
    write_recording(replace(visits[1], attributes={"temperature_c": 9}), path, force=True)
    assert Case(path).review.assessment.notes == "Stopped for rain"


def test_an_older_review_with_no_revision_is_tied_before_its_recording_goes(cracked, visits):
    reviewed(cracked, "From 0.2")
    forget_digests(cracked)
    assert Case(cracked).review.assessment.notes == "From 0.2"
    api.save(visits[0], cracked, force=True)
    assert Case(cracked).review.assessment.notes == ""
    api.save(visits[1], cracked, force=True)
    assert Case(cracked).review.assessment.notes == "From 0.2"


def test_an_older_review_is_told_by_its_revisions_checksums(cracked, visits):
    case = Case(cracked)
    case.current()
    case.assess(notes="From 0.2")
    forget_digests(cracked)
    assert Case(cracked).review.assessment.notes == "From 0.2"
    write_recording(visits[0], cracked, force=True)
    assert Case(cracked).revisions == ()
