"""GASF, MTF and recurrence plots, beside pyts."""

from functools import partial

import numpy as np
import torch
from pyts.approximation import PiecewiseAggregateApproximation
from pyts.image import GramianAngularField, MarkovTransitionField, RecurrencePlot

from spanperch_models.frame import encoders
from speed.results import Cost, Growth, Race
from speed.timing import race, resident_growth

TITLE = "Encoded images, beside pyts"
TARGET = 10


def pyts_images(series, size):
    means = PiecewiseAggregateApproximation(None, size, overlapping=False).transform(series)
    return (
        GramianAngularField(size).transform(series),
        MarkovTransitionField(size, n_bins=8).transform(series),
        RecurrencePlot().transform(means),
    )


def our_images(series, size):
    tensor = torch.from_numpy(series)
    return [each(tensor, size) for each in (encoders.gasf, encoders.mtf, encoders.recurrence_plot)]


def beside(name, series, size, rounds):
    (ours_s, ours), (theirs_s, theirs) = race(
        lambda: our_images(series, size), lambda: pyts_images(series, size), rounds=rounds
    )
    difference = max(np.abs(a.numpy() - b).max() for a, b in zip(ours, theirs, strict=True))
    words = f"{name}{len(series):,} series of {series.shape[1]:,} samples at {size} px"
    answers = f"Pixels differ by {difference:.0e} at most"
    return Race(words, "API", ours_s, theirs_s, TARGET, answers, difference < 1e-3)


def measure(seed):
    series = np.random.default_rng(0).normal(size=(1280, 1000)).astype(np.float32)
    yield beside("", series[:128], 64, 3)
    yield beside("", series, 64, 2)
    rng = np.random.default_rng(seed)
    count, length, size = rng.integers((50, 600, 32), (200, 2000, 97)).tolist()
    walks = rng.normal(size=(count, length)).cumsum(axis=1).astype(np.float32)
    yield beside("Fresh: ", walks, size, 2)
    works = [partial(our_images, batch, 64) for batch in (series[:128], series)]
    timings = zip(works, race(*works, rounds=7), strict=True)
    yield Growth("Encoded images", 10, *(Cost(s, resident_growth(w)) for w, (s, _) in timings))
