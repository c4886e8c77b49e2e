"""The footbridge's frequencies beside pyOMA2's. Needs the `benchmark` extra.

python tests/benchmarks/modal_footbridge.py FOOTBRIDGE_FOLDER
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from speed.modes import ours, theirs

from spanperch import api
from spanperch.importers.convert import import_sources
from spanperch.importers.formats import open_source
from spanperch.importers.mapping import Mapping

PEAKS_HZ = (12.0, 17.8, 26.0, 36.3)


def main(folder):
    with tempfile.TemporaryDirectory() as scratch:
        # The wired reference only: pyOMA2's clustering keeps no pole of a single channel.
        path = Path(scratch, "footbridge.h5")
        import_sources([(open_source(Path(folder, "VI1.txt")), Mapping())], path)
        recording = api.open(path)
        found = {"Spanperch": np.array(ours(recording))}
        for rows in (20, 30, 40, 50):
            found[f"pyOMA2, {rows} block rows"] = theirs(recording, rows, 50, decimations=(8, 8))
    for name, found_hz in found.items():
        nearest_hz = [found_hz[np.abs(found_hz - hz).argmin()] for hz in PEAKS_HZ]
        print(f"{name}: {np.round(nearest_hz, 2)} Hz")


if __name__ == "__main__":
    main(*sys.argv[1:])
