import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from ambient import DECK, POSITIONS_M, Deck, ambient
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_models.modal.identify import identify_modes
from spanperch_models.modal.picture import picture_of
from spanperch_models.modal.results import mac
from spanperch_sim.conditions import FIELD
from spanperch_sim.inspection import simulate_inspection

NOTHING = Deck((), ())


def assert_finds(analysis, deck, frequency=0.005, damping=0.25):
    assert [mode.frequency_hz for mode in analysis.modes] == pytest.approx(
        deck.frequencies_hz, rel=frequency
    )
    assert [mode.damping_ratio for mode in analysis.modes] == pytest.approx(
        deck.damping_ratios, rel=damping
    )
    shapes = deck.shapes([point.position_m for point in analysis.points])
    assert min(mac(m.shape, shape) for m, shape in zip(analysis.modes, shapes, strict=True)) > 0.98


def changed(recording, **changes):
    """With each field of each channel replaced by a function of the channel and its number."""
    channels = [
        replace(channel, **{name: change(channel, number) for name, change in changes.items()})
        for number, channel in enumerate(recording.passes[0].channels)
    ]
    return Recording((Pass("001", tuple(channels)),))


@pytest.mark.parametrize("method", ["ssi", "fdd"])
@pytest.mark.parametrize("deck", [DECK, Deck(slope=0)], ids=["white forces", "red forces"])
def test_ambient_modes_are_found_and_no_others(deck, method):
    assert_finds(identify_modes(ambient(deck, duration_s=1500, noise=0.1, seed=1), method), deck)


def test_close_modes_are_told_apart_by_their_shapes():
    deck = Deck((4.0, 4.1, 9.0), (0.01, 0.015, 0.02))
    assert_finds(identify_modes(ambient(deck, rate_hz=50)), deck)


def test_stated_uncertainties_match_the_errors():
    deck, errors = Deck((4.0, 9.0), (0.01, 0.02)), []
    for seed in range(25):
        analysis = identify_modes(ambient(deck, duration_s=120, rate_hz=25, seed=seed))
        for k, shape in enumerate(deck.shapes(POSITIONS_M)):
            mode = min(analysis.modes, key=lambda m: abs(m.frequency_hz - deck.frequencies_hz[k]))
            scaled = shape * (shape @ mode.shape) / (shape @ shape)
            errors.append(
                (
                    (mode.frequency_hz - deck.frequencies_hz[k]) / mode.frequency_sd_hz,
                    (mode.damping_ratio - deck.damping_ratios[k]) / mode.damping_sd,
                    (mode.shape[1] - scaled[1]) / mode.shape_sd[1],
                )
            )
    assert np.sqrt(np.mean(np.square(errors), axis=0)) == pytest.approx([1, 1, 1], abs=0.45)


def test_shapes_join_through_the_held_sensor():
    leapfrog = ((4.0, 10.0, 15.0), (15.0, 22.0, 29.0), (29.0, 35.0, 37.0))
    analysis = identify_modes(ambient(configurations=leapfrog))
    assert [point.position_m for point in analysis.points] == [4, 10, 15, 22, 29, 35, 37]
    assert_finds(analysis, DECK)


def test_a_sensor_held_at_a_node_joins_nothing_rather_than_nonsense():
    deck = Deck((3.0, 8.0), (0.02, 0.02))
    analysis = identify_modes(ambient(deck, ((5.0, 12.0, 20.0), (20.0, 27.0, 34.0)), rate_hz=25))
    assert [int(np.isfinite(mode.shape).sum()) for mode in analysis.modes] == [5, 3]
    assert [len(mode["shape"]) for mode in analysis.to_json()["modes"]] == [5, 3]
    assert "only some points" in analysis.notes[0]


@pytest.mark.parametrize("method", ["ssi", "fdd"])
def test_noise_has_no_modes(method):
    analysis = identify_modes(ambient(NOTHING, duration_s=120), method)
    assert (analysis.modes, analysis.harmonics) == ((), ())
    assert "no resonance" in analysis.notes[0]


def test_mains_and_wandering_rotors_are_set_aside():
    tones = ((8.0, 2, 0), (37.0, 1, 0.005), (50.0, 1, 0), (74.0, 0.5, 0.005))
    analysis = identify_modes(ambient(rate_hz=200, tones=tones, seed=1))
    assert_finds(analysis, DECK)
    assert [h.frequency_hz for h in analysis.harmonics] == pytest.approx([8, 37, 50, 74], rel=0.005)
    assert ["mains" in harmonic.cause for harmonic in analysis.harmonics] == [
        False,
        False,
        True,
        False,
    ]


def test_a_mode_that_happens_to_stay_steady_for_a_while_is_no_harmonic():
    deck = Deck((1.0,), (0.03,))
    for seed in range(20):
        assert not identify_modes(ambient(deck, duration_s=60, rate_hz=10, seed=seed)).harmonics


def test_channels_may_start_apart_and_have_gaps():
    recording = changed(
        ambient(seed=1),
        samples=lambda channel, number: channel.samples[7 * number :],
        start_s=lambda channel, number: 7 * number / channel.rate_hz,
        gaps=lambda channel, number: np.array([[5000 * number, 5000 * number + 300]]),
    )
    assert_finds(identify_modes(recording), DECK)


def test_a_sensor_that_stopped_early_does_not_cut_the_rest_short():
    recording = changed(
        ambient(seed=1), samples=lambda c, number: c.samples[: None if number else 900]
    )
    assert_finds(identify_modes(recording), DECK)


def test_repeated_samples_bring_no_mirror_images():
    recording = changed(
        ambient(seed=1), samples=lambda c, _: np.repeat(c.samples, 4), rate_hz=lambda *_: 400
    )
    assert_finds(identify_modes(recording), DECK)


def test_a_loggers_low_pass_filter_is_no_mode():
    deck = Deck((3.0, 8.0), (0.02, 0.02))
    sharp = signal.ellip(8, 0.05, 80, 25, fs=100, output="sos")
    recording = changed(
        ambient(deck, seed=1), samples=lambda c, _: signal.sosfilt(sharp, c.samples)
    )
    assert_finds(identify_modes(recording), deck)


def test_a_chain_of_masses_shaken_at_one_end():
    stiffness = 2500 * (2 * np.eye(5) - np.eye(5, k=1) - np.eye(5, k=-1))
    squares, shapes = np.linalg.eigh(stiffness)
    force = np.random.default_rng(0).normal(size=60_000)
    motion = 0
    for square, shape in zip(squares, shapes.T, strict=True):
        top, bottom, _ = signal.cont2discrete(
            ([1, 0, 0], [1, 0.02 * square**0.5, square]), 0.01, "foh"
        )
        motion = motion + np.outer(shape, signal.lfilter(top[0], bottom, shape[0] * force))
    channels = tuple(Channel(str(number), row, 100) for number, row in enumerate(motion))
    modes = identify_modes(Recording((Pass("001", channels),))).modes
    assert [mode.frequency_hz for mode in modes] == pytest.approx(
        squares**0.5 / (2 * np.pi), rel=0.005
    )
    assert min(mac(mode.shape, shape) for mode, shape in zip(modes, shapes.T, strict=True)) > 0.98


def test_a_dead_channel_is_left_out():
    recording = changed(
        ambient(seed=1), samples=lambda channel, number: channel.samples * (number != 2)
    )
    analysis = identify_modes(recording)
    assert_finds(analysis, DECK)
    assert "3 left out" in analysis.notes[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_girders_crossings_give_its_own_modes_not_the_vehicles(seed):
    analysis = identify_modes(
        simulate_inspection(conditions=replace(FIELD, modulus_spread=0), seed=seed)
    )
    found_hz = [mode.frequency_hz for mode in analysis.modes]
    assert found_hz == pytest.approx(
        PAPER_GIRDER.first_frequency_hz * np.arange(1, 6) ** 2, rel=0.015
    )
    assert found_hz[0] == pytest.approx(PAPER_GIRDER.first_frequency_hz, rel=0.001)
    assert mac(analysis.modes[0].shape, np.sin(np.pi * np.arange(1, 10) / 10)) > 0.995


@pytest.mark.parametrize(("name", "sway_hz"), [("1", 0.9471), ("6", 0.7638)])
def test_an_independently_simulated_frame_gives_its_sway_mode(shared, name, sway_hz):
    analysis = identify_modes(read_recording(shared / f"inspections/frame-scenario-{name}.h5"))
    sway = analysis.modes[0]
    assert sway.frequency_hz == pytest.approx(sway_hz, rel=0.02)
    tops = np.array([point.name.endswith("top") for point in analysis.points], float)
    assert mac(sway.shape, tops) > 0.95


def test_singular_values_are_a_spectral_density():
    recording = ambient(NOTHING, ((7.0,),), noise=100)  # 1 m/s² rms over 50 Hz
    picture = picture_of(recording, recording.passes[0])
    assert picture.singular_values[0].mean() == pytest.approx(1 / 50, rel=0.1)


def test_the_command_prints_the_contracts_json(cli, tmp_path):
    write_recording(ambient(duration_s=200), tmp_path / "deck.h5")
    status, printed, _ = cli("modes", tmp_path / "deck.h5", "--json", "--max-frequency", 8)
    first, second = json.loads(printed)["modes"]
    assert status == 0
    assert (first["frequency_hz"], second["frequency_hz"]) == pytest.approx((2.3, 5.9), rel=0.01)
    assert first["damping_ratio"] == pytest.approx(0.02, rel=0.5)
    assert mac(np.array(first["shape"]), DECK.shapes(POSITIONS_M)[0]) > 0.99
    assert "Frequency (Hz)" in cli("modes", tmp_path / "deck.h5")[1]
    assert cli("modes", tmp_path / "absent.h5")[0] == 2


def test_a_short_record_says_so():
    recording = Recording((Pass("001", (Channel("a", np.arange(13.0), 20_000),)),))
    assert "too short" in identify_modes(recording).notes[0]
