"""Every speed figure of docs/speed.md, beside its peer where it has one, as Markdown. Linux only.

Needs the `test` and `benchmark` extras. Exits 1 if a target is missed or two answers differ.
"""

import argparse
import importlib
import multiprocessing
import os
import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from speed.results import Growth, table

ROWS = (
    "crossings",
    "deck_crossings",
    "parsing",
    "frames",
    "images",
    "wavenets",
    "modes",
    "findings",
    "decks",
    "window",
)


def run_row(name, seed):
    module = importlib.import_module(f"speed.{name}")
    return module.TITLE, list(module.measure(seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=ROWS, action="append", help="may be given again")
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="of the fresh inputs"
    )
    arguments = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    started, everything = time.monotonic(), []
    # A process for each row, so that one row's imports and garbage never weigh on the next.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for name in arguments.only or ROWS:
            title, results = pool.submit(run_row, name, arguments.seed).result()
            everything += results
            print(f"### {title}\n")
            for kind in dict.fromkeys(type(r) for r in results if not isinstance(r, Growth)):
                print(table([r for r in results if isinstance(r, kind)]), end="\n\n", flush=True)
    if growths := [result for result in everything if isinstance(result, Growth)]:
        print(f"### At ten times the size\n\n{table(growths)}\n")
    took_s, load = time.monotonic() - started, os.getloadavg()[0]
    print(f"This run had `--seed {arguments.seed}`, and took {took_s:.0f} s at load {load:.1f}.")
    return int(not all(result.met for result in everything))


if __name__ == "__main__":
    sys.exit(main())
