from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import welch

from spanperch_core.crack import Crack
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_sim.conditions import IDEAL
from spanperch_sim.inspection import simulate_inspection
from spanperch_sim.sensor import Accelerometer, SensorGrade

LEVEL = Accelerometer(SensorGrade(), np.ones(3), np.zeros(3), np.array([0.0, 0.0, 1.0]))
QUIET = replace(LEVEL, grade=SensorGrade(noise_ug_rt_hz=0, bandwidth_hz=np.inf))
TIMES = np.arange(50_000) / 5000


def read(sensor, vertical):
    return sensor.measure(vertical, np.random.default_rng(0)) * sensor.grade.scale_m_s2


def test_noise_has_the_data_sheets_density():
    hertz, density = welch(read(LEVEL, 0 * TIMES), 5000, axis=0)
    in_band = np.sqrt(density[(hertz > 50) & (hertz < 800)].mean(axis=0))
    assert in_band == pytest.approx(75e-6 * GRAVITY_M_S2, rel=0.03)


def test_gravity_gain_tilt_and_bias_add_up():
    up, gains, bias = np.array([0.6, 0, 0.8]), np.array([1.1, 1, 0.9]), np.array([0, 0.3, 0])
    reading = read(replace(QUIET, up=up, gains=gains, bias_m_s2=bias), 0 * TIMES)
    assert reading[7] == pytest.approx(gains * up * GRAVITY_M_S2 + bias, abs=1e-3)


def test_it_clips_at_its_range_without_wrapping():
    reading = read(QUIET, 100 * np.sin(TIMES))[:, 2]
    assert (reading.min(), reading.max()) == pytest.approx((-39.2266, 39.2254), abs=1e-3)


def test_a_clock_error_moves_the_samples():
    early = replace(QUIET, clock_offset_s=3e-4, clock_drift=1e-4)
    reading = read(early, np.sin(600 * TIMES))[:, 2] - GRAVITY_M_S2
    assert reading[9:-20] == pytest.approx(np.sin(600 * (TIMES * 1.0001 + 3e-4))[9:-20], abs=2e-3)


def test_a_seed_fixes_the_samples():
    first, again, other = (simulate_inspection(seed=s).passes[2].channels[1] for s in (4, 4, 5))
    assert np.array_equal(first.samples, again.samples)
    assert not np.array_equal(first.samples[:99], other.samples[:99])


def test_ideal_ring_down_has_the_cracked_frequency():
    samples = simulate_inspection(cracks=[Crack(5, 15)], conditions=IDEAL).passes[1].channels[1]
    spectrum = np.abs(np.fft.rfft(samples.samples[-5000:] * np.hanning(5000), 1 << 20))
    assert spectrum.argmax() * 5000 / (1 << 20) == pytest.approx(14.0006 * (1 - 0.00613), rel=5e-4)
