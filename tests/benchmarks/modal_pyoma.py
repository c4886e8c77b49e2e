"""Our frequencies and time beside pyOMA2's automatic SSI. Needs the `benchmark` extra.

    python tests/benchmarks/modal_pyoma.py [FOOTBRIDGE_FOLDER]

pyOMA2 has no default for its size, so it gets the settings below, and for the footbridge its data
decimated to the band of interest. Times are CPU seconds, the lesser of two, with imports excluded.
"""

import logging
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
from pyoma2.algorithms import SSI
from pyoma2.algorithms.data.run_params import Clustering
from pyoma2.setup import SingleSetup

from ambient import DECK, ambient
from spanperch.importers.convert import import_sources
from spanperch.importers.formats import open_source
from spanperch.importers.mapping import Mapping
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.vertical import measured_acceleration
from spanperch_models.modal.identify import identify_modes

BLOCK_ROWS, MAX_ORDER, CLUSTERING = 30, 50, "hier_avg"
OTHER_BLOCK_ROWS = (20, 40, 50)
FOOTBRIDGE_HZ = (12.0, 17.8, 26.0, 36.3)


def theirs(recording, decimations, uncertainty=False, rows=BLOCK_ROWS):
    channels = recording.passes[0].channels
    data = np.nan_to_num(np.column_stack([measured_acceleration(c) for c in channels]))
    setup = SingleSetup(data, fs=channels[0].rate_hz)
    for factor in decimations:
        setup.decimate_data(q=factor)
    ssi = SSI(name="ssi", method="cov", br=rows, ordmax=MAX_ORDER, calc_unc=uncertainty)
    setup.add_algorithms(ssi)
    setup.run_all()
    ssi.add_clustering(Clustering(name="auto", quick=CLUSTERING))
    ssi.run_all_clustering()
    return np.sort(ssi.result.clustering_results["auto"].Fn)


def ours(recording):
    return np.array([mode.frequency_hz for mode in identify_modes(recording).modes])


def timed(work):
    times_s = []
    for _ in range(2):
        started = time.process_time()
        result = work()
        times_s.append(time.process_time() - started)
    return result, min(times_s)


def beside(name, recording, expected_hz, decimations=()):
    our_hz, our_s = timed(lambda: ours(recording))
    their_hz, plain_s = timed(lambda: theirs(recording, decimations, False))
    _, full_s = timed(lambda: theirs(recording, decimations, True))
    print(f"{name}: {our_s:.2f} s; pyOMA2 {plain_s:.2f} s, or {full_s:.2f} s with uncertainties")
    others_hz = [theirs(recording, decimations, rows=rows) for rows in OTHER_BLOCK_ROWS]
    for hz in expected_hz:
        one, other, *rest = (f[np.abs(f - hz).argmin()] for f in (our_hz, their_hz, *others_hz))
        print(
            f"  {hz:5.1f} Hz: ours {one:7.3f}, pyOMA2 {other:7.3f}, {one / other - 1:+.2%}; "
            f"with {OTHER_BLOCK_ROWS} block rows it gives {np.round(rest, 3)}"
        )


def main():
    np.random.seed(0)  # for the Gaussian mixture in their clustering
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    for seed in (10_000, 10_001):
        beside(f"Ambient, seed {seed}", ambient(seed=seed), DECK.frequencies_hz)
    for folder in map(Path, sys.argv[1:]):
        # The wired reference only: pyOMA2's clustering keeps no pole of a single channel.
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "footbridge.h5"
            import_sources([(open_source(folder / "VI1.txt"), Mapping())], path)
            beside("Footbridge", read_recording(path), FOOTBRIDGE_HZ, decimations=(8, 8))


if __name__ == "__main__":
    main()
