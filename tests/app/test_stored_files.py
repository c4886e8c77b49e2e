"""Files of each stored version. They are never regenerated: every release must open them."""

import shutil
import zlib
from pathlib import Path

import pytest

from pdf_text import text_of
from spanperch import api
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder
from spanperch.records.review import Review


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "stored" / "version-1", tmp_path / "copy")


def checksums(recording):
    return [zlib.crc32(channel.samples.tobytes()) for channel in recording.passes[0].channels]


def test_an_unfinished_journal_is_recovered(stored):
    assert checksums(api.open(stored / "unfinished.h5")) == [707133729, 1154766834]


def test_a_bridge_folder_keeps_its_recording_and_signed_finding(stored, cli, qapp):
    folder = BridgeFolder.open(stored / "folder")
    assert (folder.bridge.identity, folder.bridge.span_m) == ("Stored test span", 10)
    (visit,) = folder.visits()
    assert checksums(api.open(visit)) == [3885212905, 3548200574, 3790917059]
    assert Case(visit).revision(1).finding.damage[0].location_m == 3.02
    assert cli("report", visit, "--revision", 1, "-o", stored / "report.pdf")[0] == 0
    assert "Test fixture" in text_of(stored / "report.pdf")


def test_a_folder_keeps_its_load_test_records_and_two_signatures(tmp_path, cli, qapp):
    stored = shutil.copytree(Path(__file__).parents[1] / "stored" / "version-3", tmp_path / "copy")
    folder = BridgeFolder.open(stored / "folder")
    assert (folder.register.coordinates, folder.description.plan.load_test.count) == ((45.5, 7), 1)
    [visit], [test] = folder.visits(), folder.load_tests()
    assert api.open(test).passes[0].speed_m_s == 10
    signed = Case(visit).revision(1).sign_off
    assert (signed.assessment.urgency, signed.register.owner) == ("month", "Stored owner")
    assert signed.assessment.elements[0].quantities == (9, 0, 1, 0)
    assert cli("report", visit, "--revision", 1, "-o", stored / "report.pdf")[0] == 0
    assert "Second fixture" in text_of(stored / "report.pdf")


def test_a_review_keeps_each_piers_history():
    (revision,) = Review.load(Path(__file__).parents[1] / "stored" / "review-4.json").revisions
    assert [pier.since_baseline for pier in revision.finding.evidence.piers] == [*[None] * 3, "new"]
    assert (revision.finding.status, revision.sign_off.assessment.inspector) == (
        "changed",
        "Test fixture",
    )


def test_a_decks_folder_keeps_its_offsets_correction_and_signed_finding(tmp_path, cli, qapp):
    stored = shutil.copytree(Path(__file__).parents[1] / "stored" / "version-2", tmp_path / "copy")
    folder = BridgeFolder.open(stored / "folder")
    assert (folder.bridge.spans_m, folder.description.plan.max_perch_s) == ((10,), 1200)
    (visit,) = folder.visits()
    recording, revision = api.open(visit), Case(visit).revision(1)
    assert (Case(visit).recording.bridge.surfacing_kg_m2, recording.bridge) == (0, folder.bridge)
    assert recording.passes[0].lane_offset_m == 6.8
    assert recording.passes[0].channels[0].offset_m == 3.375
    assert checksums(recording)[:3] == [3977469554, 74096237, 3013969467]
    assert revision.finding.damage[0].offset_m == 1.31
    assert cli("report", visit, "--revision", 1, "-o", stored / "report.pdf")[0] == 0
    assert "Test fixture" in text_of(stored / "report.pdf")
