import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanperch_core.recording import Channel
from spanperch_core.tla import DEFAULT_CUTOFF_HZ, LiveTla, tla
from spanperch_core.vertical import measured_acceleration

TIMES = np.arange(20_000) / 5000


def test_exact_tla_is_the_second_derivative_of_a_cubic():
    assert tla(TIMES**3, 5000) == pytest.approx(6 * TIMES[1:-1], abs=1e-5)


@given(st.lists(st.integers(0, 600), max_size=12), st.sampled_from([None, DEFAULT_CUTOFF_HZ]))
def test_chunks_equal_the_whole_record_gaps_and_all(cuts, cutoff_hz):
    signal = np.random.default_rng(0).normal(9.8, 1, 600)
    signal[:5] = signal[200:230] = np.nan
    live = LiveTla(5000, cutoff_hz)
    chunked = np.concatenate([live.push(chunk) for chunk in np.split(signal, sorted(cuts))])
    assert np.array_equal(chunked, tla(signal, 5000, cutoff_hz), equal_nan=True)
    assert np.isfinite(chunked[230:]).all()


def test_band_limited_tla_shows_a_mode_that_the_exact_form_buries():
    mode = 0.3 * np.sin(2 * np.pi * 56 * TIMES)
    noisy = mode + 9.8 + np.random.default_rng(1).normal(0, 0.037, len(TIMES))

    def likeness(cutoff_hz):
        return np.corrcoef(tla(noisy, 5000, cutoff_hz), tla(mode, 5000, cutoff_hz))[0, 1]

    assert likeness(None) < 0.05
    assert likeness(DEFAULT_CUTOFF_HZ) > 0.95


@given(st.tuples(*[st.floats(-1, 1)] * 3).filter(lambda v: np.linalg.norm(v) > 0.1))
def test_the_vertical_is_found_at_any_mounting_angle(up):
    wave = np.sin(2 * np.pi * 10 * TIMES)
    samples = np.outer(9.81 + wave, np.array(up) / np.linalg.norm(up)) / 0.01
    samples[500:1000] = 0
    channel = Channel("1", samples, 5000, scale_m_s2=0.01, gaps=np.array([[500, 1000]]))
    wave[500:1000] = np.nan
    assert measured_acceleration(channel) == pytest.approx(wave, abs=1e-6, nan_ok=True)
