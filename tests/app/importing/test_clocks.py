import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanperch.importers import clock


def sine(times_s):
    return np.sin(2 * np.pi * 3 * times_s)


@pytest.fixture(params=[1 << 18, 331], ids=["one block", "many blocks"])
def logged(request, monkeypatch, imported, saved):
    monkeypatch.setattr(clock, "BLOCK_ROWS", request.param)

    def run(stamps_s, values):
        rows = "".join(f"{t:.6f},{value:.9f}\n" for t, value in zip(stamps_s, values, strict=True))
        recording, said = imported(saved(f"time (s),a (m/s2)\n{rows}"))
        return [one.channels[0] for one in recording.passes], said

    return run


@pytest.mark.parametrize(("rate_hz", "tick_s"), [(750, 1e-3), (400, 1e-3), (5000, 1e-3), (100, 1)])
def test_rounded_stamps_keep_every_sample(logged, rate_hz, tick_s):
    times_s = (np.arange(3000) + 37) / rate_hz
    (channel,), _ = logged(np.floor(times_s / tick_s + 1e-9) * tick_s, sine(times_s))
    assert channel.rate_hz == pytest.approx(rate_hz, rel=3e-4)
    assert channel.samples == pytest.approx(sine(times_s), abs=1e-8)


def test_dropouts_are_gaps_and_later_samples_keep_their_time(logged):
    times_s = np.delete(np.arange(3000), [500, *range(1000, 1400)]) / 200
    (channel,), _ = logged(times_s, sine(times_s))
    assert channel.gaps.tolist() == [[500, 501], [1000, 1400]]
    assert channel.samples[~channel.is_filler()] == pytest.approx(sine(times_s), abs=1e-8)


def test_one_late_stamp_is_no_dropout(logged):
    times_s = np.arange(500) / 200
    (channel,), _ = logged(times_s + 0.003 * (np.arange(500) == 250), sine(times_s))
    assert (len(channel.samples), len(channel.gaps)) == (500, 0)


def test_uneven_samples_are_interpolated_at_their_true_times(logged):
    times_s = np.cumsum(np.random.default_rng(0).uniform(0.002, 0.008, 3000))
    (channel,), said = logged(times_s, sine(times_s))
    even_s = channel.start_s + np.arange(len(channel.samples)) / channel.rate_hz
    assert channel.samples == pytest.approx(sine(even_s), abs=0.004)
    assert "uneven" in said


def test_rows_written_twice_are_dropped(logged):
    times_s = np.arange(1000) / 200
    written_s = np.concatenate([np.repeat(times_s[:300], 2), times_s[280:]])
    (channel,), said = logged(written_s, sine(written_s))
    assert channel.samples == pytest.approx(sine(times_s), abs=1e-8)
    assert "320 rows repeat" in said


def test_a_reset_clock_and_a_long_pause_start_new_passes(logged):
    times_s = np.arange(400) / 200
    channels, _ = logged(
        np.concatenate([times_s + 9, times_s, times_s + 9e8]), sine(np.tile(times_s, 3))
    )
    assert [(c.start_s, len(c.samples)) for c in channels] == [(9, 400), (0, 400), (9e8, 400)]


def test_a_few_rows_that_would_fill_gigabytes_are_refused(refused, saved):
    times_s = (np.arange(40)[:, None] * 25 + np.arange(30) * 1e-5).ravel()
    rows = "".join(f"{t:.6f},{np.sin(k)}\n" for k, t in enumerate(times_s))
    assert "would expand" in refused(saved(f"time (s),a (g)\n{rows}"))


@given(st.floats(10, 20_000), st.sets(st.integers(3, 996), max_size=30))
def test_the_grid_puts_every_row_back_in_its_place(rate_hz, lost):
    places = np.delete(np.arange(1000), sorted(lost))
    times_s, values = 5 + places / rate_hz, places.astype(float)
    grid = clock.Grid.fit(times_s, 0, len(places), clock.Pace.of(times_s, values[:, None]))
    even = np.concatenate(list(grid.resample(values)))
    assert 1 / grid.step_s == pytest.approx(rate_hz)
    assert set(np.flatnonzero(np.isnan(even))) == lost
    assert (even[places] == places).all()
