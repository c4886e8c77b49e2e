from dataclasses import replace

import numpy as np
import pytest

from spanperch_core.frame import PAPER_FRAME
from spanperch_core.piers import state_losses
from spanperch_models.analysis import analyze
from spanperch_models.frame.fit import fit_frame, reduced_model
from spanperch_models.frame.segments import segments_of
from spanperch_models.frame.unknowns import Unknowns
from spanperch_sim.frame import FrameStructure
from spanperch_sim.frame_inspection import PAPER, simulate_frame_inspection, simulate_frame_visit

INTACT = ("intact",) * 4
DAMAGED = ("moderate", "intact", "severe", "intact")


def finding_on(really, states, **departures):
    """Of a frame that is `really` so, and is described as the paper's."""
    structure = FrameStructure(
        replace(PAPER_FRAME, **really), state_losses(PAPER_FRAME, states), **departures
    )
    recording = simulate_frame_visit(structure, None, 60, PAPER, np.random.default_rng(3))
    return analyze(replace(recording, bridge=PAPER_FRAME))


@pytest.mark.parametrize(
    ("really", "states", "named"),
    [
        ({"pier_heights_m": (28, 42, 46, 35.5)}, INTACT, "the height of pier 4"),
        ({"pier_heights_m": (28, 46, 46, 32)}, INTACT, "the height of pier 2"),
        ({"pier_heights_m": (29.4, 42, 46, 32)}, INTACT, "of pier 1"),
        ({"pier_heights_m": (28, 42, 40, 32)}, DAMAGED, "the height of pier 3"),
        ({"spans_m": (45, 88, 80, 80, 45)}, DAMAGED, "the length of span 2"),
        ({"pier_area_m2": 7.0}, INTACT, "the piers' area"),
        ({"girder_inertia_m4": 32.0}, DAMAGED, "the deck's second moment of area"),
    ],
)
def test_what_is_wrongly_described_is_named_and_not_taken_for_damage(really, states, named):
    finding = finding_on(really, states)
    assert finding.verdict == ("inconclusive" if states == INTACT else "damaged")
    assert tuple(pier.state for pier in finding.evidence.piers) == states
    assert any("not as described" in reason and named in reason for reason in finding.reasons)


@pytest.mark.parametrize(
    "departures",
    [
        {"pier_inertia_factors": (1, 0.7, 1, 1)},
        {"pier_inertia_factors": (0.8,)},
        {"height_factors": (1.04, 0.97, 1.03, 1.05), "deck_mass_factor": 1.08},
        {"height_factors": (1.1, 1, 1, 1), "shear": 1.5, "rocking_rad_n_m": (2e-12,)},
    ],
)
def test_piers_that_are_weak_all_the_way_up_are_neither_graded_nor_passed(departures):
    assert finding_on({}, INTACT, **departures).verdict == "inconclusive"


@pytest.mark.parametrize("sway_m_n", [1.4e-10, 8e-10])
def test_soft_soil_is_named_and_not_taken_for_damage(sway_m_n):
    finding = finding_on({}, INTACT, rocking_rad_n_m=(2.2e-11,), sway_m_n=(sway_m_n,))
    assert finding.verdict == "inconclusive"
    assert any("footings may be softer" in reason for reason in finding.reasons)


@pytest.mark.parametrize("seed", range(2))
def test_quiet_sensors_are_not_misled_by_modes_that_differ_in_damping(seed):
    states = ("severe", "intact", "minor", "minor")
    conditions = replace(PAPER, noise=0.1, damping_spread=0.25, shear=(1.0, 2.0))
    finding = analyze(simulate_frame_inspection(states=states, conditions=conditions, seed=seed))
    assert (finding.verdict, tuple(pier.state for pier in finding.evidence.piers)) == (
        "damaged",
        states,
    )


def test_unlikely_combinations_of_many_piers_are_left_out():
    frame = replace(PAPER_FRAME, spans_m=(50,) * 7, pier_heights_m=(22, 30, 38, 42, 34, 26))
    states = ("intact", "severe", "intact", "moderate", "intact", "moderate")
    finding = analyze(simulate_frame_inspection(frame, states, record_s=120))
    assert tuple(pier.state for pier in finding.evidence.piers) == states


def test_minor_damage_comes_with_what_else_it_may_be():
    finding = finding_on({}, ("minor", "intact", "minor", "moderate"))
    assert any("hardly tell minor damage" in reason for reason in finding.reasons)


def test_a_frame_far_off_in_many_ways_is_not_graded():
    finding = finding_on({"pier_heights_m": (32, 36, 52, 28)}, DAMAGED)
    assert finding.verdict == "inconclusive" and "description" in finding.reasons[0]


def test_the_score_is_the_slope_of_the_likelihood():
    recording = simulate_frame_inspection(states=DAMAGED, record_s=10)
    fit = fit_frame(PAPER_FRAME, segments_of(recording.passes[0], PAPER_FRAME)[0])
    unknowns, ringing = Unknowns(PAPER_FRAME), fit.responses[0].ringing_modes

    def cost(vector):
        behaviour = unknowns.parameters(reduced_model(PAPER_FRAME), vector)
        return fit.spectra[0].respond(behaviour, ringing).cost

    nudges = 1e-6 * np.eye(len(fit.vector))
    slopes = [(cost(fit.vector) - cost(fit.vector + nudge)) / 1e-6 for nudge in nudges]
    np.testing.assert_allclose(fit.score, slopes, atol=0.2)
