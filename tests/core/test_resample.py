import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

from spanperch_core.resample import Resampler

PAIR = Resampler(8000, 5000), Resampler(8000, 5000)


def resampled(values, rate_hz):
    resampler = Resampler(rate_hz, 5000.0)
    resampler.push(values[:, None])
    positions = np.arange(*resampler.span, rate_hz / 5000)
    return positions / rate_hz, resampler.take(positions)[:, 0]


def tone(frequency_hz, times_s):
    return np.sin(2 * np.pi * frequency_hz * times_s)


@pytest.mark.parametrize("rate_hz", [4000.0, 5000.0, 26_667.0, 32_000.0])
@pytest.mark.parametrize("share", [0.003, 0.1, 0.4])
def test_the_pass_band_is_flat_and_undelayed(rate_hz, share):
    frequency_hz = share * min(rate_hz, 5000)
    times_s, values = resampled(tone(frequency_hz, np.arange(6000) / rate_hz), rate_hz)
    assert np.abs(values - tone(frequency_hz, times_s)).max() < 4e-4


def test_nothing_above_2500_hz_folds_back():
    for frequency_hz in np.geomspace(2500, 13_000, 15):
        _, values = resampled(tone(frequency_hz, np.arange(3000) / 26_667), 26_667)
        assert np.sqrt(2) * values.std() < 1e-4


def test_agrees_with_scipy_on_a_whole_ratio():
    rng = np.random.default_rng(0)
    times_s = np.arange(8000) / 20_000
    values = sum(tone(frequency_hz, times_s + 1) for frequency_hz in rng.uniform(5, 1500, 20))
    resampler = Resampler(20_000, 5000)
    resampler.push(values[:, None])
    ours = resampler.take(np.arange(400.0, 7600, 4))[:, 0]
    theirs = resample_poly(values, 1, 4, window=("kaiser", 9))[100:1900]
    assert np.abs(ours - theirs).max() < 1e-3 * values.std()


@given(st.lists(st.integers(1, 900), min_size=1, max_size=20))
def test_chunks_give_the_whole_records_result(sizes):
    whole, chunked = map(copy.copy, PAIR)
    values = np.random.default_rng(0).normal(size=(2000, 3))
    whole.push(values)
    waiting = np.arange(*whole.span, 1.6)
    expected, parts = whole.take(waiting), []
    for chunk in np.split(values, np.cumsum(sizes)):
        chunked.push(chunk)
        ready, waiting = np.split(waiting, [np.searchsorted(waiting, chunked.span[1])])
        parts += [chunked.take(ready)] if len(ready) else []
    np.testing.assert_allclose(np.concatenate(parts), expected, atol=1e-5)
