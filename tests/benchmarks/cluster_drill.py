"""A study and a search, here and on a loopback cluster that loses a node under each.

The suite does the same for `analyze`. These two take a minute more, most of it in loading torch.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from scale_rig import TINY, loopback_cluster, no_web_requests, spanperch
from spanperch.study.folder import StudyFolder

CELLS = ("--models", "location", "severity", "--spacings", 2, "--seeds", 1, "--save-every", 0)
SEARCH = ("tune", "location", "--spacing", 2, "--trials", 4, "--json", *TINY)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        with no_web_requests() as environment:
            study = spanperch("study", "here", *CELLS, *TINY, "--workers", 1, cwd=scratch)
            search = spanperch(*SEARCH, "--workers", 1, env=environment)
        with loopback_cluster() as cluster:
            words = ("study", "there", *CELLS, *TINY)
            far_study = cluster.run_and_lose_a_node("/checkpoint", *words, cwd=scratch)
            in_a_trial = f"paper/__pycache__/training.{sys.implementation.cache_tag}.pyc"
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
    main()
