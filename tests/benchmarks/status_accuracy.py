"""The status figures of docs/change.md.

python tests/benchmarks/status_accuracy.py [--bridges 300] [--seed 1] [--z24 FOLDER]

FOLDER holds Z24's ambient records of states 1 to 8, named as `04setup01_R.mat`.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from comparing import compare_modes, compare_recordings
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_models.modal.history import history_of
from spanperch_models.modal.identify import identify_modes

sys.path.insert(0, str(Path(__file__).parents[1]))
from seasons import SeasonalBridge


def through_the_year(bridges, seed):
    for earlier in (1, 12):
        flags = []
        for index in range(bridges):
            bridge = SeasonalBridge(seed, earlier, index)
            visits = [bridge.visit() for _ in range(earlier + 1)] + [bridge.damaged_visit()]
            sound = history_of(visits[:-1])[-1]
            damaged = history_of([*visits[:-2], visits[-1]])[-1]
            flags.append((sound.status == "changed", damaged.status == "changed"))
        print(
            "{} earlier: sound flagged {:.1%}, a fall found {:.1%}".format(
                earlier, *np.mean(flags, 0)
            )
        )


def on_z24(folder):
    modes, falls, rng = {}, [], np.random.default_rng(0)
    for path in sorted(folder.glob("0[1-8]setup*.mat")):
        columns = next(v for v in loadmat(path).values() if np.size(v) > 1e4).T[-5:]
        channels = tuple(
            Channel(str(k), np.float32(9.81 * x), 100.0) for k, x in enumerate(columns)
        )
        modes[int(path.name[:2]), path.name] = identify_modes(Recording((Pass("1", channels),)))
        one = channels[rng.integers(5)]
        slower = replace(one, rate_hz=rng.uniform(60, 94))
        pair = (Recording((Pass("1", (each,)),)) for each in (slower, one))
        falls.append(compare_recordings(*pair).flagged)
    lowest = np.array([[m.frequency_hz for m in each.modes[:3]] for each in modes.values()])
    print(
        len(modes), "records; no fundamental:", (abs(lowest - 3.8) > 0.2).all(axis=1).sum(), end=""
    )
    print("; a mode below it:", (lowest[:, 0] < 3.6).sum())
    print("a fall of 6 to 40%, one sensor:", sum(falls), "of", len(falls))
    flags = defaultdict(list)
    for then, now in combinations(modes, 2):
        if then[0] == now[0] or (then[0] <= 3 and now[0] in (4, 5, 6)):
            flags[then[0], now[0]].append(compare_modes(modes[now], modes[then]).flagged)
    for (then, now), each in sorted(flags.items()):
        print(f"state {then} to {now}: {sum(each)} of {len(each)} flagged")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bridges", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--z24", type=Path)
    given = parser.parse_args()
    on_z24(given.z24) if given.z24 else through_the_year(given.bridges, given.seed)
