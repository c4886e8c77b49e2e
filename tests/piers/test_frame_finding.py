import json
from dataclasses import replace

import numpy as np
import pytest

import frame_rig as rig
from spanperch_core.frame import PAPER_FRAME, Frame
from spanperch_core.frame_plan import plan_frame
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.piers import SCENARIOS, state_losses, state_names
from spanperch_core.recording import Channel
from spanperch_models.analysis import analyze, check_pass
from spanperch_models.signals.alignment import on_clock
from spanperch_sim.frame import FrameStructure, frame_modes
from spanperch_sim.frame_inspection import (
    FRAME_CONDITIONS,
    PAPER,
    audible,
    simulate_frame_inspection,
    simulate_frame_visit,
)
from spanperch_sim.oscillator import poles_of, respond

STATES = ("moderate", "intact", "severe", "minor")
INTACT = ("intact",) * 4


@pytest.fixture(scope="module")
def damaged():
    return simulate_frame_inspection(states=STATES, record_s=90, seed=1)


@pytest.fixture(scope="module")
def intact():
    return simulate_frame_inspection(record_s=90, seed=3)


def states_of(finding):
    return tuple(pier.state for pier in finding.evidence.piers)


def visit(structure, record_s=90, conditions=PAPER):
    return simulate_frame_visit(structure, None, record_s, conditions, np.random.default_rng(3))


def test_the_json_names_each_pier_s_state(damaged):
    values = json.loads(json.dumps(analyze(damaged).to_json(), allow_nan=False))
    assert values["verdict"] == "damaged" and "damage" not in values
    assert tuple(pier["state"] for pier in values["piers"]) == STATES
    assert all(sum(p["probabilities"]) == pytest.approx(1, abs=1e-3) for p in values["piers"])
    assert values["cnn"]["piers"][2] == "severe"
    first_hz = frame_modes(FrameStructure(PAPER_FRAME, (0.5, 0, 0.8, 0.2))).frequencies_hz[0]
    assert values["frequencies_hz"][0] == pytest.approx(first_hz, rel=0.02)


def test_an_intact_frame_is_intact_only_once_the_record_is_long_enough(intact):
    assert analyze(intact).verdict == "intact"
    brief = analyze(rig.at_points(intact, "", lambda samples: samples[:600]))
    assert brief.verdict == "inconclusive" and "longer" in brief.reasons[0]


@pytest.mark.parametrize("number", range(1, 7))
def test_the_fit_and_the_cnn_both_name_the_paper_s_scenarios(number):
    states = state_names(SCENARIOS[number - 1])
    finding = analyze(simulate_frame_inspection(states=states, seed=number))
    assert (finding.evidence.scenario, finding.evidence.cnn.scenario) == (number, number)


@pytest.mark.parametrize(
    ("modulus", "damping", "noise"), [(0.75, 0.05, 1.0), (1.25, 0.012, 1.0), (1.04, 0.03, 0.0)]
)
def test_stiffness_damping_and_noise_need_not_be_known(modulus, damping, noise):
    structure = FrameStructure(PAPER_FRAME, state_losses(PAPER_FRAME, STATES), modulus)
    finding = analyze(visit(structure, 280, replace(PAPER, damping=(damping,) * 2, noise=noise)))
    assert (finding.verdict, states_of(finding)) == ("damaged", STATES)


def test_records_integrated_from_rest_in_the_time_domain_fit_too(damaged):
    rng = np.random.default_rng(4)
    modes = audible(frame_modes(FrameStructure(PAPER_FRAME, state_losses(PAPER_FRAME, STATES))))
    ground, poles = rng.normal(size=9000), poles_of(modes.frequencies_hz, np.array(0.03))
    motions = ground - modes.residues @ respond(poles, np.tile(ground, (len(poles), 1)), 100)
    motions += motions.std(axis=1, keepdims=True) * rng.normal(size=motions.shape)
    finding = analyze(rig.changed(damaged, lambda c: replace(c, samples=motions[int(c.name) - 1])))
    assert (finding.verdict, states_of(finding)) == ("damaged", STATES)


def test_four_drones_at_5_khz_with_gaps_and_uneven_starts():
    configurations = plan_frame(PAPER_FRAME, 4).configurations
    recording = simulate_frame_inspection(
        PAPER_FRAME, STATES, configurations, 90, FRAME_CONDITIONS["field"], 5
    )

    def roughen(channel):
        skipped = 137 * int(channel.name)
        samples = channel.samples[skipped:].copy()
        gaps = np.array([[9000, 9040], [200_000, 230_000 if channel.name == "2" else 200_400]])
        for first, stop in gaps:
            samples[first:stop] = 0
        return replace(
            channel, samples=samples, start_s=channel.start_s + skipped / 5000, gaps=gaps
        )

    finding = analyze(rig.changed(recording, roughen))
    assert (finding.verdict, states_of(finding), finding.pass_faults) == ("damaged", STATES, ())


def test_decimation_keeps_what_is_under_50_hz_and_folds_nothing_back():
    times_s, wanted_s = np.arange(50_000) / 5000.7, 1.0031 + np.arange(800) / 100
    values = sum(np.sin(2 * np.pi * hertz * times_s) for hertz in (31, 70, 1210))
    np.testing.assert_allclose(
        on_clock(Channel("1", values, 5000.7), 1.0031, 800, 100)[0],
        np.sin(2 * np.pi * 31 * wanted_s),
        atol=0.02,
    )


def test_another_frame_is_fitted_from_its_description_without_the_cnn():
    frame = Frame((30, 55, 50, 35), (18, 26, 22), 2500, 7, 9, 36e9, 5, 3.5, 33e9)
    states = ("intact", "severe", "moderate")
    finding = analyze(simulate_frame_inspection(frame, states, record_s=120))
    assert (states_of(finding), finding.evidence.cnn, finding.evidence.scenario) == (
        states,
        None,
        None,
    )
    assert any("CNN was not trained" in reason for reason in finding.reasons)


@pytest.mark.parametrize(
    "departure",
    [
        {"shear": 2.0, "rotary": 1.0},
        {"rocking_rad_n_m": (3e-12,)},
        {"rocking_rad_n_m": (2e-11,), "sway_m_n": (3e-10,)},
        {"deck_mass_factor": 1.12},
    ],
)
def test_an_intact_frame_that_departs_from_its_drawings_is_not_called_damaged(departure):
    assert analyze(visit(FrameStructure(PAPER_FRAME, **departure))).verdict != "damaged"


def test_a_frame_unlike_its_description_is_inconclusive_and_unsure(intact):
    described = replace(PAPER_FRAME, spans_m=(45, 60, 100, 80, 45))
    finding = analyze(replace(intact, bridge=described))
    assert finding.verdict == "inconclusive" and "description" in finding.reasons[0]
    assert min(pier.probability for pier in finding.evidence.piers) < 0.9


@pytest.mark.parametrize("ending", ["base", "top", ""])
def test_without_shaking_there_is_no_verdict(damaged, ending):
    finding = analyze(rig.deaf(damaged, ending, np.random.default_rng(0)))
    assert finding.verdict == "inconclusive" and "do not follow" in finding.reasons[0]


@pytest.mark.parametrize(
    ("spoil", "kind"),
    [
        (np.zeros_like, "dead"),
        (np.negative, "reversed"),
        (lambda x: np.random.default_rng(0).permutation(x), "disagrees"),
        (lambda x: x * 9.81, "disagrees"),
        (lambda x: x[:2000], "gap"),
        (lambda x: x.clip(-0.05, 0.05), "clipping"),
    ],
)
def test_a_spoilt_base_is_named_and_left_out(damaged, spoil, kind):
    finding = analyze(rig.at_points(damaged, "pier2-base", spoil))
    assert [(fault.sensor, fault.kind) for fault in finding.pass_faults] == [("6", kind)]
    assert (finding.verdict, states_of(finding)) == ("damaged", STATES)


def test_a_frame_is_not_intact_while_a_top_is_unseen(intact):
    finding = analyze(rig.changed(intact, lambda c: None if c.point == "pier3-top" else c))
    assert (finding.verdict, finding.evidence.cnn) == ("inconclusive", None)
    assert any("top of pier 3" in reason for reason in finding.reasons)


@pytest.mark.parametrize("other", ["pier2-top", "pier4-top", "pier1-base"])
def test_swapped_sensors_give_no_verdict_on_an_intact_frame(intact, other):
    finding = analyze(rig.swapped(intact, "pier1-top", other))
    assert finding.verdict == "inconclusive"
    assert any("the top of pier 1" in fault.message for fault in finding.pass_faults)


def test_swapped_tops_are_not_explained_away_in_a_short_record():
    recording = simulate_frame_inspection(record_s=10, seed=7)
    finding = analyze(rig.swapped(recording, "pier2-top", "pier3-top"))
    assert finding.verdict == "inconclusive" and "changed about" in finding.reasons[0]


def test_a_pass_that_cannot_be_used_says_why(damaged):
    def kinds(change):
        recording = rig.changed(damaged, change)
        assert analyze(recording).verdict == "inconclusive"
        return {fault.kind for fault in check_pass(recording.passes[0], PAPER_FRAME, None)}

    def triaxial(channel):
        return replace(
            channel, samples=np.outer(channel.samples, [1, 0, 0]) + np.array([0, 0, 9.8])
        )

    assert kinds(lambda c: c if c.point.endswith("top") else None) == {"unpaired"}
    assert kinds(lambda c: replace(c, samples=c.samples[:300])) == {"short"}
    assert kinds(lambda c: replace(c, start_s=100.0 * int(c.name))) == {"short"}
    assert kinds(lambda c: replace(c, point="deck")) == {"position", "unpaired"}
    assert kinds(triaxial) == {"axis", "unpaired"}
    assert kinds(lambda c: replace(triaxial(c), axis=(0, 0, 1))) == {"axis", "unpaired"}


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (replace(PAPER_FRAME, spans_m=(40,) * 9, pier_heights_m=(20,) * 8), "7 of them at most"),
        (replace(PAPER_FRAME, spans_m=(4,) * 5, pier_heights_m=(2,) * 4), "sways too fast"),
    ],
)
def test_a_frame_past_the_method_s_limits_is_inconclusive(damaged, frame, cause):
    finding = analyze(replace(damaged, bridge=frame))
    assert finding.verdict == "inconclusive" and cause in finding.reasons[0]


def test_records_from_the_independent_simulator(shared):
    truth = json.loads((shared / "inspections/truth.json").read_text())
    scenarios_right = 0
    for path in sorted((shared / "inspections").glob("frame-*.h5")):
        finding, states = analyze(read_recording(path)), tuple(truth[path.name]["piers"])
        assert finding.verdict != ("damaged" if states == INTACT else "intact")
        if "60s" in path.name:
            assert (finding.verdict, states_of(finding)) == ("damaged", states)
        else:
            scenarios_right += state_names(SCENARIOS[finding.evidence.scenario - 1]) == states
    assert scenarios_right >= 5


def test_a_pier_is_dated_by_its_grade_at_the_baseline(damaged):
    earlier = simulate_frame_inspection(
        states=("minor", "intact", "severe", "intact"), record_s=90, seed=1
    )
    finding = analyze(damaged, earlier)
    histories = [pier.since_baseline for pier in finding.evidence.piers]
    assert (histories, finding.status) == (["grown", None, "unchanged", "new"], "changed")


def test_a_new_loss_is_a_change_though_the_frequencies_pass_for_a_season(intact):
    states = ("intact", "intact", "intact", "moderate")
    finding = analyze(simulate_frame_inspection(states=states, record_s=90, seed=3), intact)
    assert not finding.change.flagged
    assert (finding.verdict, finding.status) == ("damaged", "changed")
