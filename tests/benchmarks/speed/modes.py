"""Automatic modes, beside pyOMA2's covariance SSI and its automatic clustering.

pyOMA2 gets our own usual size: 12 block rows, and orders to 20, which hold as many poles as our
complex order of 10. It leaves out the uncertainties that ours always gives.
"""

import json
import logging
import os
import tempfile
import warnings
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"

import numpy as np
from pyoma2.algorithms import SSI
from pyoma2.algorithms.data.run_params import Clustering
from pyoma2.setup import SingleSetup

from ambient import DECK, POSITIONS_M, SPAN_M, Deck, ambient
from spanperch import api
from speed import in_window
from speed.results import Growth, Race
from speed.timing import command, cost, race, start_up_s

TITLE = "Automatic modes, beside pyOMA2"
TARGET, IN_WINDOW = 4, 2


def theirs(recording, block_rows=12, max_order=20, decimations=()):
    np.random.seed(0)  # for the Gaussian mixture in their clustering
    logging.disable(logging.WARNING)
    channels = recording.passes[0].channels
    data = np.nan_to_num(np.column_stack([api.acceleration(channel) for channel in channels]))
    with warnings.catch_warnings(action="ignore"):
        setup = SingleSetup(data, fs=channels[0].rate_hz)
        for factor in decimations:
            setup.decimate_data(q=factor)
        ssi = SSI(name="ssi", method="cov", br=block_rows, ordmax=max_order)
        setup.add_algorithms(ssi)
        setup.run_all()
        ssi.add_clustering(Clustering(name="auto", quick="hier_avg"))
        ssi.run_all_clustering()
    return np.sort(ssi.result.clustering_results["auto"].Fn)


def ours(recording):
    return [mode.frequency_hz for mode in api.modes(recording).modes]


def judge(deck, ours_hz, theirs_hz):
    """Only a mode that we miss is wrong: the peer's misses are told."""
    one, other = (
        np.abs(np.divide.outer(found_hz, deck.frequencies_hz) - 1).min(axis=0, initial=1)
        for found_hz in (ours_hz, theirs_hz)
    )
    words = f"Of {len(one)} modes, {sum(one < 0.01)} and {sum(other < 0.01)} are within 1%"
    return words, max(one) < 0.01


def beside(name, deck, positions_m, duration_s, rate_hz, seed, rounds=3):
    recording = ambient(deck, (positions_m,), duration_s, rate_hz, seed=seed)
    (ours_s, ours_hz), (theirs_s, theirs_hz) = race(
        lambda: ours(recording), lambda: theirs(recording), rounds=rounds
    )
    words = f"{name}{len(positions_m)} sensors for {duration_s / 60:.0f} min at {rate_hz:g} Hz"
    result = Race(words, "API", ours_s, theirs_s, TARGET, *judge(deck, ours_hz, theirs_hz))
    return result, recording, theirs_hz


def fresh(seed):
    rng = np.random.default_rng(seed)
    count, sensors = rng.integers((3, 5), (6, 11))
    frequencies_hz = rng.uniform(2, 4) * np.arange(1, count + 1) ** rng.uniform(1.2, 1.4)
    deck = Deck(tuple(frequencies_hz), tuple(rng.uniform(0.01, 0.02, count)))
    positions_m = tuple(SPAN_M * (np.arange(sensors) + rng.uniform(0.2, 0.8, sensors)) / sensors)
    shape = rng.uniform(480, 900), rng.choice([100, 128, 200])
    return beside("Fresh: ", deck, positions_m, *shape, seed)[0]


def measure(seed):
    usual, short, theirs_hz = beside("", DECK, POSITIONS_M, 600, 100, 10_000)
    large, long, _ = beside("", DECK, POSITIONS_M, 6000, 100, 10_000, rounds=2)
    yield from (usual, large, fresh(seed))
    costs = cost(lambda: ours(short), usual.ours_s), cost(lambda: ours(long), large.ours_s)
    yield Growth("Automatic modes", 10, *costs)

    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "short.h5"), Path(folder, "long.h5")
        for recording, path in zip((short, long), paths, strict=True):
            api.save(recording, path)
        (small, printed), (big, _) = (command("modes", path, "--json") for path in paths)
        shown, shown_hz = in_window.in_window(in_window.modes, paths[0])
        _, (open_s, open_hz) = in_window.in_window(in_window.once_open, "modes", paths[0])
    yield Race(
        usual.input,
        "Open window",
        open_s,
        usual.theirs_s,
        IN_WINDOW,
        *judge(DECK, open_hz, theirs_hz),
    )
    yield Growth("`spanperch modes`", 10, small, big)
    theirs_s = start_up_s("pyoma2.algorithms, pyoma2.setup") + usual.theirs_s
    printed_hz = [mode["frequency_hz"] for mode in json.loads(printed)["modes"]]
    for through, used, found_hz in (("Command", small, printed_hz), ("Window", shown, shown_hz)):
        yield Race(
            usual.input, through, used.cpu_s, theirs_s, None, *judge(DECK, found_hz, theirs_hz)
        )
