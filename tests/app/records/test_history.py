import json
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from ambient import DECK, ambient
from scale_rig import OwnThread
from seasons import SeasonalBridge
from spanperch import api
from spanperch.jobs.history import store_visits, unstored_visits
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder
from spanperch.records.visits import add_visit
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.points import EXAMPLE_POINTS
from spanperch_core.vehicle import Vehicle
from spanperch_models.modal import compare
from spanperch_models.modal.history import history_of

ROWS = [
    ("2020-01-15", 3.0, 3.95, 5.16),
    ("2020-07-20", 28.0, 3.86, 5.03),
    ("2021-02-03", -6.0, 4.19, 5.46),
    ("2021-10-14", 12.0, 3.91, 4.75),
    ("2022-05-16", 15.0, 3.90, 4.74),
]
STATUSES = ["baseline", "unchanged", "unchanged", "changed", "changed"]
HEADING = "date,temperature (°C),f1 (Hz),f2 (Hz)"


def table(heading=HEADING, line="{0},{1},{2},{3}", date="%Y-%m-%d", rows=ROWS, degrees=float):
    cells = [(f"{datetime.fromisoformat(d):{date}}", degrees(c), *hz) for d, c, *hz in rows]
    return "\n".join([heading, *(line.format(*each) for each in cells)])


def statuses(cli, source, *options):
    status, out, err = cli("history", source, "--json", *options)
    assert status == 0, err
    return [visit["status"] for visit in json.loads(out)["visits"]]


@pytest.mark.parametrize(
    "content",
    [
        table().encode(),
        table(rows=ROWS[::-1]).encode("utf-8-sig"),
        table(date="%d/%m/%Y").encode("cp1252"),
        table(date="%m/%d/%y").encode(),
        table(date="%d %b %Y").replace("\n", "\r\n\r\n").encode(),
        table(HEADING.replace(",", ";"), "{0};{1};{2};{3}").replace(".", ",").encode(),
        ("Mill Creek, by consultants\n\n" + table(HEADING.upper()) + "\n,,,\n").encode(),
        table("Date,Temp [°F],Mode 1,Mode 2", degrees=lambda c: 1.8 * c + 32).encode(),
        table("notes,f2,damping (%),f1,T,date", "dry,{3},1.2,{2},{1},{0}").encode(),
    ],
)
def test_a_table_as_people_save_it_gives_one_history(cli, tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    assert statuses(cli, tmp_path / "t.csv") == STATUSES
    last = api.history(tmp_path / "t.csv")[-1].record
    assert (f"{last.recorded_at:%Y-%m-%d}", last.temperature_c) == (ROWS[-1][0], pytest.approx(15))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table(date="01/%m/%Y"), "day/month or month/day"),
        (table().replace("5.46", "5.4x"), "line 4: '5.4x' is not a number"),
        (table(degrees=lambda c: c + 60), "head it °F"),
        (table("date,temperature,depth (m),width (m)"), "no column of frequencies"),
        (table().replace("2021-02-03", ""), "line 4: '' is not a date"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(cli, tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    status, _, err = cli("history", tmp_path / "t.csv")
    assert status == 2 and "t.csv" in err and cause in err


def test_blanks_are_no_change_and_a_repair_starts_again(cli, tmp_path, qapp):
    path = tmp_path / "t.csv"
    path.write_text(table().replace("5.16", "").replace("4.19", "n/a"), encoding="utf-8")
    assert statuses(cli, path) == STATUSES
    repaired = statuses(cli, path, "--repair", "2021-06-01", "--plot", tmp_path / "t.pdf")
    assert repaired == [*STATUSES[:3], "baseline", "unchanged"]
    assert (tmp_path / "t.pdf").read_bytes().startswith(b"%PDF")


def test_a_history_learns_its_bridge_and_never_learns_the_damage():
    bridge = SeasonalBridge(1)
    bridge.slopes[:], bridge.scatter = -0.2, 0.3
    visits = [bridge.visit(temperature_c=c) for c in np.tile([15, 5, 25, 10, 30], 3)]
    visits += [bridge.visit([0, 3, 0, 0], 15) for _ in range(8)]
    judged = history_of(visits)
    assert [each.status for each in judged[1:]] == ["unchanged"] * 14 + ["changed"] * 8
    first, later = (judged[k].change.modes[0].expected_pct for k in (2, 14))
    assert np.ptp(later) < np.ptp(first) / 1.5
    assert np.mean(later) == pytest.approx(-3, abs=0.7)


def test_a_crack_that_only_the_fit_finds_is_a_change_in_the_history_too(cli, tmp_path):
    girder = replace(PAPER_GIRDER, identity="A1")
    folder = BridgeFolder.create(tmp_path / "A1", girder, api.Vehicle())
    for year, cracks in ((2024, []), (2025, [api.Crack(3.2, 25)])):
        when = datetime(year, 6, 1, 12, tzinfo=UTC)
        visit = replace(api.simulate(girder, cracks, seed=3), recorded_at=when)
        api.save(visit, tmp_path / "v.h5", force=True)
        add_visit(folder, tmp_path / "v.h5")
    assert not api.history(folder.path)[-1].change.flagged
    assert statuses(cli, folder.path) == ["baseline", "changed"]


def test_a_finding_is_judged_on_every_visit_since_the_baseline(cli, tmp_path):
    """This bridge feels the warmth far more than most do, as its earlier visits show."""
    structure = replace(EXAMPLE_POINTS, identity="A1")
    folder = BridgeFolder.create(tmp_path / "A1", structure, api.Vehicle())
    for year, temperature_c in enumerate((5, 12, 19, 26, 33, 40), 2020):
        factor = 1 - 0.003 * (temperature_c - 5)
        deck = replace(DECK, frequencies_hz=tuple(factor * np.array(DECK.frequencies_hz)))
        facts = {"recorded_at": datetime(year, 6, 1, 12, tzinfo=UTC)}
        visit = ambient(deck, seed=year, attributes={"temperature_c": temperature_c}, **facts)
        api.save(visit, tmp_path / "v.h5", force=True)
        add_visit(folder, tmp_path / "v.h5")
    first, *between, last = folder.visits()
    assert api.analyze(api.open(last), api.open(first)).status == "changed"
    finding = api.analyze(api.open(last))
    assert (finding.status, finding.visits_since) == ("unchanged", tuple(p.name for p in between))
    assert json.loads(cli("compare", last, "--json")[1])["status"] == "unchanged"
    assert statuses(cli, folder.path)[-1] == "unchanged"
    case = Case(last)
    revision = case.current()
    between[0].unlink()
    assert "visits since the baseline" in case.why_outdated(revision)


def test_a_folder_keeps_its_modes_and_its_repairs(cli, tmp_path, monkeypatch):
    girder = replace(PAPER_GIRDER, identity="A1")
    folder = BridgeFolder.create(tmp_path / "A1", girder, api.Vehicle())
    for year, factor in enumerate((1, 1, 0.9, 0.9), 2020):
        deck = replace(DECK, frequencies_hz=tuple(factor * np.array(DECK.frequencies_hz)))
        when = datetime(year, 6, 1, 12, tzinfo=UTC)
        api.save(replace(ambient(deck, seed=year), recorded_at=when), tmp_path / "v.h5", force=True)
        add_visit(folder, tmp_path / "v.h5")
    fresh = cli("history", folder.path, "--json")[1]
    assert json.loads(cli("analyze", folder.visits()[2], "--json")[1])["status"] == "changed"
    with monkeypatch.context() as patched:
        patched.setattr(compare, "identify_modes", None)
        assert cli("history", folder.path, "--json")[1] == fresh
    assert statuses(cli, folder.path) == ["baseline", "unchanged", "changed", "changed"]
    cli("bridge", folder.path, "--repaired", "2022-06-01.h5")
    cli("bridge", folder.path, "--baseline", "2020-06-01.h5")
    assert statuses(cli, folder.path) == ["baseline", "unchanged", "baseline", "unchanged"]


def test_workers_that_cannot_see_the_folder_leave_nothing_to_work_out(tmp_path, monkeypatch):
    folder = BridgeFolder.create(tmp_path / "span", replace(PAPER_GIRDER, identity="A"), Vehicle())
    for year, cracks in ((2025, []), (2026, [api.Crack(3, 20)])):
        visit = api.simulate(folder.bridge, cracks, seed=1)
        path = tmp_path / f"{year}.h5"
        api.save(replace(visit, recorded_at=datetime(year, 5, 1, tzinfo=UTC)), path)
        add_visit(folder.open(folder.path), path)
    with OwnThread(share_our_disk=False) as workers:
        store_visits(unstored_visits([folder.path]), workers)
    monkeypatch.setattr("spanperch.records.folder_history.analyze_against", None)
    monkeypatch.setattr(compare, "identify_modes", None)
    assert not unstored_visits([folder.path])
    assert [visit.status for visit in api.history(folder.path)] == ["baseline", "changed"]
