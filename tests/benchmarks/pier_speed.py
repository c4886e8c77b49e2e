"""The encoders against pyts on one batch, and the time of a frame's finding. One thread each."""

import time
from functools import partial

import numpy as np
import pier_accuracy
import torch
from pyts.approximation import PiecewiseAggregateApproximation
from pyts.image import GramianAngularField, MarkovTransitionField, RecurrencePlot
from threadpoolctl import threadpool_limits

from spanperch_models.analysis import analyze
from spanperch_models.frame import encoders, search
from spanperch_sim.frame import frame_model

SIZE = 64
RECORDS = 4
CASES = ("six-10s", "any-60s", "5khz", "two-drones", "asbuilt", "dead", "tops-swapped")
CASES += ("asbuilt-5khz", "asbuilt-dead", "wrong-height", "asbuilt-wrong-height", "seven-piers")


def timed(work, repeats=5):
    """The median CPU time and wall time, after one run to warm up."""
    work()
    times = []
    for _ in range(repeats):
        began = np.array([time.process_time(), time.perf_counter()])
        work()
        times.append([time.process_time(), time.perf_counter()] - began)
    return np.median(times, axis=0)


def pyts_images(series, size=SIZE):
    means = PiecewiseAggregateApproximation(None, size, overlapping=False).transform(series)
    return (
        GramianAngularField(size).transform(series),
        MarkovTransitionField(size, n_bins=8).transform(series),
        RecurrencePlot().transform(means),
    )


def our_images(series, size=SIZE):
    tensor = torch.from_numpy(series)
    return [each(tensor, size) for each in (encoders.gasf, encoders.mtf, encoders.recurrence_plot)]


def encoder_speed():
    series = np.random.default_rng(0).normal(size=(512, 1000)).astype(np.float32)
    theirs, ours = partial(pyts_images, series), partial(our_images, series)
    slow, fast = (timed(work)[0] / len(series) * 1e6 for work in (theirs, ours))
    print(f"Three images: pyts {slow:.0f} µs a series, ours {fast:.0f}: {slow / fast:.0f} times")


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
        encoder_speed()
        finding_speed()


if __name__ == "__main__":
    main()
