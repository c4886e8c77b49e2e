from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from spanperch.records.listing import Entry
from spanperch.report.office import Standing
from spanperch_core.change import ModalChange, ModeChange
from spanperch_core.deck_evidence import DeckEvidence
from spanperch_core.finding import Damage, Finding
from spanperch_models.overall_change import judged_alone

STEADY = ModalChange((ModeChange(10.0, 10.01, 0.1, 0.1, flagged=False),))
MOVED = ModalChange((ModeChange(10.0, 9.6, -4.0, 0.1, flagged=True),))
VISIT = Finding("visit.h5", "inconclusive", baseline="first.h5", change=STEADY)


@pytest.mark.parametrize(
    ("histories", "change", "status"),
    [
        (["unchanged"], STEADY, "unchanged"),
        (["unchanged", "new"], STEADY, "changed"),
        ([None], STEADY, "baseline"),
        (["unchanged", None], STEADY, "baseline"),
        ([None], MOVED, "changed"),
    ],
)
def test_damage_is_unchanged_only_if_the_baseline_shows_it_too(histories, change, status):
    damage = tuple(Damage(5, ((4, 6),), 50, (40, 60), since_baseline=each) for each in histories)
    assert replace(VISIT, verdict="damaged", damage=damage, change=change).status == status


@pytest.mark.parametrize(
    ("change", "verdict", "status"),
    [(STEADY, "intact", "unchanged"), (MOVED, "inconclusive", "changed")],
)
def test_a_visit_judged_alone_is_not_cleared_against_its_modes(change, verdict, status):
    cleared = replace(VISIT, verdict="intact", reasons=("All clear.",), change=change)
    finding = judged_alone(cleared, "Alone.")
    assert (finding.verdict, finding.status, finding.reasons[-1]) == (verdict, status, "Alone.")
    assert ("All clear." in finding.reasons) == (verdict == "intact")


@pytest.mark.parametrize(("evidence", "words"), [(None, ""), (DeckEvidence(()), "Inconclusive")])
def test_steady_modes_excuse_no_verdict_only_where_none_can_be_had(evidence, words):
    revision = SimpleNamespace(finding=replace(VISIT, evidence=evidence))
    assert Standing(Entry(Path("x"), "x", revision=revision)).attention[1] == words
