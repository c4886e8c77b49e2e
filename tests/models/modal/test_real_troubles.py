"""Faults that measured records showed, made again from simulated ones."""

from dataclasses import replace

import numpy as np
import pytest

from ambient import DECK, ambient
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_models.modal.decays import Noise
from spanperch_models.modal.harmonics import is_undamped
from spanperch_models.modal.identify import identify_modes
from spanperch_models.modal.results import Pole

STRUCK_HZ = (9.1, 14.2, 24.5, 27.7, 29.9)


def test_a_slow_mode_whose_damping_reads_low_is_no_rotor():
    pole = Pole(1.23, 0.001, 0.0008, 0.0007, np.ones(2), np.zeros(2))
    assert not is_undamped(pole)
    assert is_undamped(replace(pole, frequency_hz=83.0))
    assert is_undamped(replace(pole, damping_ratio=0.0, damping_sd=0.0001))


def test_bursts_in_unbroken_shaking_are_not_taken_for_free_decays():
    recording = ambient(DECK)
    (one,) = recording.passes
    swell = 1 + 6 * (np.arange(len(one.channels[0].samples)) % 1000 < 150)
    channels = tuple(replace(each, samples=each.samples * swell) for each in one.channels)
    values = np.array([each.samples for each in channels], float)
    lost = np.zeros(len(swell), bool)
    hiss = np.random.default_rng(0).normal(size=values.shape)
    assert (
        Noise.of(hiss, lost, 100).restlessness < 3 < 10 < Noise.of(values, lost, 100).restlessness
    )
    modes = identify_modes(replace(recording, passes=(replace(one, channels=channels),))).modes
    assert [mode.frequency_hz for mode in modes] == pytest.approx(DECK.frequencies_hz, rel=0.02)


def struck(blows_s, sensors, seed=0):
    """Close, lightly damped modes under a sharp blow that overloads the sensors for an instant."""
    rng, time_s = np.random.default_rng(seed), np.arange(24_000) / 1000
    samples = 2e-3 * rng.normal(size=(sensors, len(time_s)))
    shapes = rng.uniform(0.4, 1, (len(STRUCK_HZ), sensors)) * rng.choice([-1, 1], sensors)
    for blow_s in blows_s:
        since_s = np.maximum(time_s - blow_s, 0)
        samples[:, round(1000 * blow_s) + 1] += 30
        for hertz, shape in zip(STRUCK_HZ, shapes, strict=True):
            turns = 2 * np.pi * hertz * since_s
            samples += np.outer(0.2 * shape, np.exp(-0.008 * turns) * np.sin(turns))
    channels = tuple(Channel(str(k), row, 1000.0) for k, row in enumerate(samples))
    return Recording((Pass("001", channels),))


@pytest.mark.parametrize(("blows_s", "sensors"), [([1], 3), ([1], 1), ([2, 9, 16], 3)])
def test_hammer_blows_give_every_mode_and_no_other(blows_s, sensors):
    modes = identify_modes(struck(blows_s, sensors)).modes
    assert [mode.frequency_hz for mode in modes] == pytest.approx(STRUCK_HZ, rel=0.003)
    assert [mode.damping_ratio for mode in modes] == pytest.approx([0.008] * 5, rel=0.3)


@pytest.mark.parametrize("recording", [struck([1], 3), ambient(duration_s=60)])
def test_the_highest_frequency_sought_does_not_change_the_modes_below_it(recording):
    every = [mode.frequency_hz for mode in identify_modes(recording).modes]
    for top_hz in (15, 20, 31):
        modes = identify_modes(recording, max_frequency_hz=top_hz).modes
        assert [mode.frequency_hz for mode in modes] == pytest.approx(
            [hertz for hertz in every if hertz < top_hz], rel=1e-3
        )
