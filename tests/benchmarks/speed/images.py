"""GASF, MTF and recurrence plots, beside pyts."""

import numpy as np
from pier_speed import our_images, pyts_images

from speed.results import Cost, Growth, Race
from speed.timing import race, resident_growth

TITLE = "Encoded images, beside pyts"
TARGET = 10


def beside(name, series, size, rounds):
    (ours_s, ours), (theirs_s, theirs) = race(
        lambda: our_images(series, size), lambda: pyts_images(series, size), rounds=rounds
    )
    difference = max(np.abs(a.numpy() - b).max() for a, b in zip(ours, theirs, strict=True))
    words = f"{name}{len(series):,} series of {series.shape[1]:,} samples at {size} px"
    answers = f"Pixels differ by {difference:.0e} at most"
    result = Race(words, "API", ours_s, theirs_s, TARGET, answers, difference < 1e-3)
    return result, Cost(ours_s, resident_growth(lambda: our_images(series, size)))


def measure(seed):
    series = np.random.default_rng(0).normal(size=(1280, 1000)).astype(np.float32)
    usual, large = beside("", series[:128], 64, 3), beside("", series, 64, 2)
    rng = np.random.default_rng(seed)
    count, length, size = rng.integers((50, 600, 32), (200, 2000, 97)).tolist()
    walks = rng.normal(size=(count, length)).cumsum(axis=1).astype(np.float32)
    yield from (usual[0], large[0], beside("Fresh: ", walks, size, 2)[0])
    yield Growth("Encoded images", 10, usual[1], large[1])
