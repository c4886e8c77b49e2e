"""The encoders against pyts on one batch, and the time of a frame's finding. One thread each."""

import time
from functools import partial

import numpy as np
import torch
from pyts.approximation import PiecewiseAggregateApproximation
from pyts.image import GramianAngularField, MarkovTransitionField, RecurrencePlot
from threadpoolctl import threadpool_limits

from spanperch_core.frame_plan import plan_frame
from spanperch_core.piers import PAPER_FRAME, SCENARIOS, state_names
from spanperch_models.analysis import analyze
from spanperch_models.frame import encoders
from spanperch_sim.frame_inspection import FRAME_CONDITIONS, simulate_frame_inspection

SIZE = 64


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


def finding_cases():
    for conditions, seconds, drones in (
        ("paper", 10, 8),
        ("paper", 60, 8),
        ("field", 60, 8),
        ("field", 60, 2),
    ):
        recording = simulate_frame_inspection(
            states=state_names(SCENARIOS[3]),
            configurations=plan_frame(PAPER_FRAME, drones).configurations,
            record_s=seconds,
            conditions=FRAME_CONDITIONS[conditions],
        )
        yield f"{conditions}, {seconds} s, {drones} drones", recording


def finding_speed():
    for name, recording in finding_cases():
        cpu_s, wall_s = timed(partial(analyze, recording))
        print(f"{name}: {cpu_s:.2f} s CPU, {wall_s:.2f} s")


def main():
    torch.set_num_threads(1)
    with threadpool_limits(1):
        encoder_speed()
        finding_speed()


if __name__ == "__main__":
    main()
