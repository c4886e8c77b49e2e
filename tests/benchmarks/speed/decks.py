"""A deck's finding after its last pass, a stock of decks, and ten times the size."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from spanperch import api
from spanperch.fieldwork.acquisition import get_ready_for_finding
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder
from spanperch.records.visits import add_visit
from spanperch_core.sections import DUMP_TRUCK
from speed.results import Growth
from speed.timing import command, cost, timed

TITLE = "Decks"
ZONE = api.Zone(2, 6.0, 2.0, 50)


def folder_of(root, family, seed):
    deck = replace(api.DECKS[family], identity=family)
    folder = BridgeFolder.create(root / family, deck, DUMP_TRUCK)
    for season, zones in enumerate(((), (ZONE,))):
        visit = api.simulate_deck(deck, api.plan_deck(deck), zones, seed=seed, season=season)
        api.save(visit, root / "visit.h5", force=True)
        add_visit(folder, root / "visit.h5")
    (root / "visit.h5").unlink()
    return folder.open(folder.path)


def measure(seed):
    with tempfile.TemporaryDirectory() as scratch:
        for family in api.DECKS:
            get_ready_for_finding(folder := folder_of(Path(scratch), family, seed))
            cpu_s, _ = timed(Case(folder.visits()[-1]).analyse)
            size_mb = folder.visits()[-1].stat().st_size / 1e6
            print(f"{family}: {cpu_s:.1f} s after its last pass; {size_mb:.0f} MB a visit")
        for words in ("first", "again"):
            began = time.perf_counter()
            command("batch", scratch)
            print(f"`batch` on them all, {words}: {time.perf_counter() - began:.1f} s")
    deck = api.DECKS["tee"]
    plans = (api.plan_deck(deck, record_s=each) for each in (20, 200))
    visits = [api.simulate_deck(deck, plan, seed=seed, rate_hz=1000) for plan in plans]
    plans = (api.plan_load_test(deck, DUMP_TRUCK, api.Runs(count), 4) for count in (1, 10))
    tests = [api.simulate_deck(deck, plan, vehicle=DUMP_TRUCK, seed=seed) for plan in plans]
    for name, work, sizes in (
        ("A deck's finding", api.analyze, visits),
        ("A load test", api.load_test, tests),
    ):
        jobs = [lambda each=each, work=work: work(replace(each)) for each in sizes]
        yield Growth(name, 10, *(cost(job, timed(job)[0]) for job in jobs))
