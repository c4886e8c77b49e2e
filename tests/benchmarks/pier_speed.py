"""The time of a frame's finding, on one thread."""

import time

import numpy as np
import pier_accuracy
import torch
from threadpoolctl import threadpool_limits

from spanperch_models.analysis import analyze
from spanperch_models.frame import search
from spanperch_sim.frame import frame_model

RECORDS = 4
CASES = ("six-10s", "any-60s", "5khz", "two-drones", "asbuilt", "dead", "tops-swapped")
CASES += ("asbuilt-5khz", "asbuilt-dead", "wrong-height", "asbuilt-wrong-height", "seven-piers")


def first_finding_s(recording):
    """Nothing about the frame is remembered from an earlier finding."""
    frame_model.cache_clear()
    search._transfer.cache_clear()
    began = time.process_time()
    analyze(recording)
    return time.process_time() - began


def finding_speed():
    analyze(pier_accuracy.visit(CASES[0], 0, 0)[2])  # loads the libraries and the network
    for name in CASES:
        cpu_s = [first_finding_s(pier_accuracy.visit(name, 0, k)[2]) for k in range(RECORDS)]
        print(f"{name}: {np.median(cpu_s):.2f} s of CPU, and {max(cpu_s):.2f} s at most")


def main():
    torch.set_num_threads(1)
    with threadpool_limits(1):
        finding_speed()


if __name__ == "__main__":
    main()
