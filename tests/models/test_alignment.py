import numpy as np
import pytest

from spanperch_core.recording import Channel
from spanperch_models.signals.alignment import on_clock, runs


def tone(times_s):
    return np.sin(2 * np.pi * 13 * times_s)


@pytest.mark.parametrize(
    ("own_hz", "rate_hz"), [(5000.3, 5000), (5000, 400), (128, 100), (50, 100)]
)
def test_a_channel_is_read_at_the_ticks_of_another_clock(own_hz, rate_hz):
    channel = Channel("1", tone(0.0123 + np.arange(int(10 * own_hz)) / own_hz), own_hz, 0.0123)
    values, lost = on_clock(channel, 1.0, 8 * rate_hz, rate_hz)
    expected = tone(1 + np.arange(8 * rate_hz) / rate_hz)
    assert not lost.any()
    np.testing.assert_allclose(values[20:-20], expected[20:-20], atol=0.02)


def test_a_short_gap_is_bridged_and_a_long_one_is_lost_and_at_rest():
    gaps = np.array([[1000, 1010], [5000, 5500]])
    channel = Channel("1", tone(np.arange(10_000) / 5000), 5000.0, gaps=gaps)
    values, lost = on_clock(channel, 0, 10_000, 5000)
    assert runs(lost).tolist() == gaps.tolist() and not values[5000:5500].any()
    np.testing.assert_allclose(values[:5000], channel.samples[:5000], atol=0.02)
    assert runs(on_clock(channel, 0, 200, 100)[1]).tolist() == [[100, 110]]
