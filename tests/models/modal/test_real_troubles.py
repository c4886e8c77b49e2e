"""Faults that measured records showed, made again from simulated ones."""

from dataclasses import replace

import numpy as np
import pytest

from ambient import DECK, ambient
from spanperch_models.modal.decays import Noise
from spanperch_models.modal.harmonics import is_undamped
from spanperch_models.modal.identify import identify_modes
from spanperch_models.modal.results import Pole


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
