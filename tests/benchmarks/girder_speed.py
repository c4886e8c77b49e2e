"""Wall time to simulate and analyse a girder visit, after imports. Run it on an idle machine."""

import time

import numpy as np

from spanperch import api
from spanperch_sim.population import TWO_AXLES

CRACKS = [api.Crack(3.3, 45)]


def median_s(work, inputs):
    seconds = []
    for each in inputs:
        started = time.perf_counter()
        work(each)
        seconds.append(time.perf_counter() - started)
    return np.median(seconds[1:])  # the first call also imports


def main():
    for spacing_m in (1, 0.1):
        plan = api.plan(10, spacing_m).configurations

        def visit(seed, plan=plan):
            return api.simulate(cracks=CRACKS, configurations=plan, seed=seed)

        simulating_s = median_s(visit, range(6))
        analysing_s = median_s(api.analyze, map(visit, range(6)))
        print(f"S = {spacing_m} m: simulate {simulating_s:.2f} s, analyze {analysing_s:.2f} s")
    built = {"vehicle": TWO_AXLES, "conditions": api.CONDITIONS["asbuilt"]}
    pairs = (
        (api.simulate(cracks=CRACKS, seed=seed, **built), api.simulate(seed=seed, **built))
        for seed in range(8)
    )
    print(f"S = 1 m, with a baseline: analyze {median_s(lambda p: api.analyze(*p), pairs):.2f} s")


if __name__ == "__main__":
    main()
