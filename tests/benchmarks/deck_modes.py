"""A deck's modes beside pyOMA2's multi-setup SSI. Needs the `benchmark` extra.

python tests/benchmarks/deck_modes.py [--visits 20] [--seed 1]

pyOMA2 is given more than a user could give it: of all its poles at every order, the best for each
true mode. Its data is decimated to three times the twelfth mode, outside its time.
"""

import argparse
import logging
import os
import sys
import time
import warnings
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"

import numpy as np
from pyoma2.algorithms import SSI_MS
from pyoma2.setup import MultiSetup_PreGER
from scipy.signal import resample_poly

from spanperch import api

sys.path.insert(0, str(Path(__file__).parents[1]))
from deck_cases import FAMILIES, DeckSite, modes_found

BLOCK_ROWS, MAX_ORDER = 50, 80


def their_setups(recording, step):
    """The references come first. Passes with one layout are joined end to end."""
    layouts = {}
    for one in recording.passes:
        channels = sorted(one.channels, key=lambda channel: channel.location.place)
        values = resample_poly([api.acceleration(c) for c in channels], 1, step, axis=1).T
        layouts.setdefault(tuple(c.location for c in channels), []).append(values)
    references = [at for at in next(iter(layouts)) if all(at in each for each in layouts)]
    places = references + [at for each in layouts for at in each if at not in references]
    indices = [[each.index(at) for at in references] for each in layouts]
    return places, indices, [np.vstack(each) for each in layouts.values()]


def theirs(recording, truth):
    rate_hz = recording.passes[0].channels[0].rate_hz
    step = max(int(rate_hz / 3 / truth.frequencies_hz[11]), 1)
    places, indices, datasets = their_setups(recording, step)
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        setup = MultiSetup_PreGER(rate_hz / step, indices, datasets)
        ssi = SSI_MS(name="ssi", method="cov", br=BLOCK_ROWS, ordmax=MAX_ORDER)
        setup.add_algorithms(ssi)
        setup.run_all()
    seconds, found_hz = time.process_time() - started, ssi.result.Fn_poles.ravel()
    shapes, hits = ssi.result.Phi_poles.reshape(len(found_hz), -1), 0
    for frequency_hz, shape in zip(truth.frequencies_hz[:6], truth.at(places).T, strict=False):
        near = shapes[np.abs(found_hz / frequency_hz - 1) <= 0.01]
        macs = np.abs(near @ shape) ** 2 / (np.abs(near) ** 2).sum(axis=1) / (shape @ shape)
        hits += bool((macs >= 0.9).any())
    return hits, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    given, rows = parser.parse_args(), []
    logging.disable(logging.WARNING)
    for index in range(given.visits):
        family, truck = FAMILIES[index % len(FAMILIES)], index // len(FAMILIES) % 2
        recording, truth = DeckSite(family, truck, "peer", given.seed, index).visit()
        started = time.process_time()
        analysis = api.modes(recording)
        seconds = time.process_time() - started
        rows.append((modes_found(analysis, truth)[0], seconds, *theirs(recording, truth)))
        print(family, ("traffic", "truck")[truck], np.round(rows[-1], 2), flush=True)
    for name, (hits, seconds) in zip(
        ("Spanperch", "pyOMA2"), np.split(np.array(rows).T, 2), strict=True
    ):
        print(f"{name}: misses {1 - hits.mean() / 6:.1%}, {seconds.mean():.2f} s a visit")


if __name__ == "__main__":
    main()
