"""Ways to spoil a frame's recording, for tests and benchmarks."""

from dataclasses import replace

import numpy as np


def changed(recording, change):
    """`change` takes a channel and gives another, or None to leave it out."""
    passes = tuple(
        replace(one, channels=tuple(filter(None, map(change, one.channels))))
        for one in recording.passes
    )
    return replace(recording, passes=passes)


def at_points(recording, ending, change):
    """Changes the samples at each point whose name ends so."""
    return changed(
        recording,
        lambda c: replace(c, samples=change(c.samples)) if c.point.endswith(ending) else c,
    )


def deaf(recording, ending, rng, level=0.7):
    """Those sensors give only noise."""
    return at_points(recording, ending, lambda x: rng.normal(0, level * x.std(), len(x)))


def swapped(recording, first, second):
    other = {first: second, second: first}
    return changed(recording, lambda c: replace(c, point=other.get(c.point, c.point)))


def delayed(recording, ending, delay_s):
    """Those sensors' clocks are wrong, and do not say so."""

    def delay(samples):
        turn = np.exp(-2j * np.pi * np.fft.rfftfreq(len(samples), 0.01) * delay_s)
        return np.fft.irfft(np.fft.rfft(samples) * turn, len(samples))

    return at_points(recording, ending, delay)
