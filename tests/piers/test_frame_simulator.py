from dataclasses import fields, replace

import numpy as np
import pytest

import opensees_frame
from spanperch_core.errors import InputError
from spanperch_core.frame import PAPER_FRAME, Frame, pier_points
from spanperch_core.vertical import measured_acceleration
from spanperch_models.frame.fit import reduced_model
from spanperch_sim.frame import FrameModes, FrameStructure, frame_modes
from spanperch_sim.frame_inspection import (
    FRAME_CONDITIONS,
    PAPER,
    audible,
    respond_to_ground,
    simulate_frame_inspection,
)

SMALL = Frame((30, 52, 38), (14, 23), 2500, 7, 9, 36e9, 5, 3.5, 33e9)
STRUCTURES = {
    "intact": FrameStructure(PAPER_FRAME, (0, 0, 0, 0)),
    "scenario 6": FrameStructure(PAPER_FRAME, (0.8, 0.5, 0.5, 0.8)),
    "another frame": FrameStructure(SMALL, (0.2, 0.8), modulus_factor=1.1),
    "soft footings": FrameStructure(
        SMALL, (0.5, 0), 0.9, rocking_rad_n_m=(1e-11,), sway_m_n=(2e-10,)
    ),
    "shear": FrameStructure(PAPER_FRAME, (0, 0.5, 0, 0), shear=1.5, rotary=1),
}


@pytest.mark.parametrize("name", STRUCTURES)
def test_frequencies_agree_with_opensees(name):
    structure = STRUCTURES[name]
    ours = frame_modes(structure).frequencies_hz[:20]
    np.testing.assert_allclose(ours, opensees_frame.frequencies_hz(structure, 20), rtol=0.005)


def test_a_time_history_agrees_with_opensees():
    structure, rate_hz = FrameStructure(PAPER_FRAME, (0.8, 0.2, 0.2, 0.5)), 1000
    times_s = np.arange(2500) / rate_hz
    rng = np.random.default_rng(0)
    waves = np.sin(2 * np.pi * (rng.uniform(0.5, 15, (60, 1)) * times_s + rng.random((60, 1))))
    ground = waves.sum(axis=0) * np.sin(np.pi * times_s / times_s[-1]) ** 2
    modes = audible(frame_modes(structure))
    ours = respond_to_ground(modes, np.full(len(modes.frequencies_hz), 0.03), ground, rate_hz)
    theirs = opensees_frame.shaken(structure, 0.03, ground, rate_hz)
    errors = np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)
    assert errors.max() < 0.02


@pytest.mark.parametrize("name", STRUCTURES)
def test_the_reduced_model_answers_as_the_full_one_does(name):
    structure, at_hz = STRUCTURES[name], np.linspace(0.3, 49, 500)
    full = frame_modes(structure).transfer(at_hz, 0.03)
    reduced = reduced_model(structure.frame).modes(structure).transfer(at_hz, 0.03)
    assert np.abs(reduced - full).mean() < (0.03 if name == "soft footings" else 0.01)


OFF_THE_DRAWINGS = FrameStructure(
    PAPER_FRAME,
    (0.5, 0, 0.8, 0.2),
    shear=1.2,
    rotary=1,
    rocking_rad_n_m=(1e-11,),
    sway_m_n=(1e-10,),
    deck_inertia_factor=0.8,
    span_factors=(1, 1.1, 1, 0.9, 1),
    height_factors=(1.15, 1, 0.85, 1),
    pier_inertia_factors=(1.2,),
    pier_area_factors=(0.9,),
)


def test_factors_give_the_frame_that_they_describe():
    frame = replace(
        PAPER_FRAME,
        spans_m=(45, 88, 80, 72, 45),
        pier_heights_m=(32.2, 42, 39.1, 32),
        girder_inertia_m4=20,
        pier_inertia_m4=11.17 * 1.2,
        pier_area_m2=9.36 * 0.9,
    )
    same = FrameStructure(frame, OFF_THE_DRAWINGS.losses, 1, 1, 1, 1.2, 1, (1e-11,), (1e-10,))
    at_hz = np.linspace(0.3, 49, 500)
    reduced = reduced_model(PAPER_FRAME).modes(OFF_THE_DRAWINGS).transfer(at_hz, 0.03)
    assert np.abs(reduced - frame_modes(same).transfer(at_hz, 0.03)).mean() < 0.015


@pytest.mark.parametrize("name", [each.name for each in fields(FrameStructure)[1:]])
def test_the_modes_change_as_their_perturbation_says(name):
    model, at_hz = reduced_model(PAPER_FRAME), np.linspace(0.3, 49, 200)
    nudged = np.multiply(getattr(OFF_THE_DRAWINGS, name), 1 + 1e-5)
    neighbour = replace(OFF_THE_DRAWINGS, **{name: tuple(nudged) if nudged.ndim else float(nudged)})
    modes, by = model.changes(OFF_THE_DRAWINGS, [neighbour])
    moved = FrameModes(modes.frequencies_hz + by.frequencies_hz[0], modes.residues + by.residues[0])
    before, said, so = (m.transfer(at_hz, 0.03) for m in (modes, moved, model.modes(neighbour)))
    assert np.linalg.norm(said - so) < 0.01 * np.linalg.norm(so - before)


def test_bases_share_one_motion_under_noise_as_strong_as_it():
    channels = simulate_frame_inspection(record_s=120).passes[0].channels
    assert tuple(channel.point for channel in channels) == pier_points(PAPER_FRAME)
    assert {(channel.rate_hz, len(channel.samples)) for channel in channels} == {(100, 12_000)}
    between_bases = np.corrcoef([channel.samples for channel in channels[4:]])
    np.testing.assert_allclose(between_bases[np.triu_indices(4, 1)], 0.5, atol=0.03)


def test_a_drone_s_counts_hold_the_same_sway():
    plain, counts = (
        simulate_frame_inspection(record_s=5, conditions=conditions).passes[0].channels[0]
        for conditions in (PAPER, replace(PAPER, sensor=FRAME_CONDITIONS["field"].sensor))
    )
    assert (counts.samples.shape, counts.samples.dtype) == ((25_000, 3), np.int16)
    assert np.corrcoef(measured_acceleration(counts)[::50], plain.samples)[0, 1] > 0.85


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"states": ("minor",)}, "4 piers, but 1 states"),
        ({"record_s": float("nan")}, "length of a record"),
        ({"configurations": [{1: "pier5-top"}]}, "pier5-top"),
    ],
)
def test_an_impossible_visit_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        simulate_frame_inspection(**arguments)
