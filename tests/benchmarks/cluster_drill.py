"""`study`, `tune`, `batch` and `history`, here and on a loopback cluster that loses a node in each.

The suite does the same for `analyze`. These take two minutes more, most of it in loading torch.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from scale_rig import TINY, loopback_cluster, no_web_requests, spanperch
from spanperch import api
from spanperch.records.folder import BridgeFolder
from spanperch.records.visits import add_visit
from spanperch.study.folder import StudyFolder
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.vehicle import Vehicle

CELLS = ("--models", "location", "severity", "--spacings", 2, "--seeds", 1, "--save-every", 0)
SEARCH = ("tune", "location", "--spacing", 2, "--trials", 4, "--json", *TINY)


def stock_in(root):
    """Two bridges, each cracked by its third visit."""
    for seed, name in enumerate(("north", "south")):
        girder = replace(PAPER_GIRDER, identity=name)
        path = BridgeFolder.create(root / "stock" / name, girder, Vehicle()).path
        for year, cracks in ((2024, []), (2025, [api.Crack(3, 2)]), (2026, [api.Crack(3, 30)])):
            visit = api.simulate(girder, cracks, seed=seed)
            dated = replace(visit, recorded_at=datetime(year, 5, 1, tzinfo=UTC))
            api.save(dated, root / "visit.h5", force=True)
            add_visit(BridgeFolder.open(path), root / "visit.h5")
    return root


def office():
    with tempfile.TemporaryDirectory() as scratch, loopback_cluster() as cluster:
        stock = stock_in(Path(scratch, "new"))
        for words in (("batch", "stock"), ("history", "stock/north", "stock/south")):
            here, there = (shutil.copytree(stock, Path(scratch, words[0], x)) for x in "ab")
            near = spanperch(*words, "--json", cwd=here)
            far = cluster.run_and_lose_a_node(".h5", *words, "--json", cwd=there)
            assert (near.returncode, far.returncode) == (0, 0), near.stderr + far.stderr
            assert near.stdout == far.stdout, (near.stdout, far.stdout)
            assert near.stdout.count('"changed"') == 2, near.stdout
            print(f"{words[0]}: the same findings")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        with no_web_requests() as environment:
            study = spanperch("study", "here", *CELLS, *TINY, "--workers", 1, cwd=scratch)
            search = spanperch(*SEARCH, "--workers", 1, env=environment)
        with loopback_cluster() as cluster:
            words = ("study", "there", *CELLS, *TINY)
            far_study = cluster.run_and_lose_a_node("/checkpoint", *words, cwd=scratch)
            in_a_trial = f"papers/__pycache__/training.{sys.implementation.cache_tag}.pyc"
            far_search = cluster.run_and_lose_a_node(in_a_trial, *SEARCH)
        for each in (study, search, far_study, far_search):
            assert each.returncode == 0, each.stderr
        here, there = (
            [replace(each, seconds=0) for each in StudyFolder(Path(scratch, name)).outcomes]
            for name in ("here", "there")
        )
    assert len(here) == 2
    assert (here, study.stdout) == (there, far_study.stdout)
    print("study: the same losses, estimates and tables")
    assert search.stdout == far_search.stdout, (search.stdout, far_search.stdout)
    assert far_search.stderr.count(" of 4: ") == 4
    print("tune: the same four trials with the same losses, each reported once")


if __name__ == "__main__":
    office()
    main()
