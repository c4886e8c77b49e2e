from dataclasses import replace

import numpy as np
import pytest

from spanperch_core.crack import Crack
from spanperch_core.frame import PAPER_FRAME
from spanperch_core.frame_plan import plan_frame
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_models.analysis import analyze
from spanperch_models.finetune.card import Card, Measure
from spanperch_models.finetune.frame_calibration import FrameCalibration
from spanperch_models.finetune.girder_calibration import GirderCalibration
from spanperch_models.finetune.run import fine_tune, network_from
from spanperch_models.finetune.subject import FrameSubject, GirderSubject, outside_scope
from spanperch_sim.conditions import ASBUILT
from spanperch_sim.frame import FrameStructure
from spanperch_sim.frame_inspection import PAPER, simulate_frame_inspection, simulate_frame_visit
from spanperch_sim.girder import GirderStructure, girder_modes
from spanperch_sim.inspection import simulate_visit
from spanperch_sim.population import TWO_AXLES

THREE_PIERS = replace(PAPER_FRAME, spans_m=(50, 90, 90, 50), pier_heights_m=(35, 52, 26))


def test_a_girder_is_calibrated_around_its_crack_and_not_over_it():
    rng = np.random.default_rng(0)
    sound = GirderStructure(PAPER_GIRDER, (), 0.9, 1.0, 1.0, (2e9, 2e9), (1.6e7, 1.6e7))
    cracked = replace(sound, cracks=(Crack(4.0, 60),))
    baseline = simulate_visit(cracked, np.full(10, 0.03), None, TWO_AXLES, ASBUILT, rng)
    calibration = GirderCalibration.to(baseline, PAPER_GIRDER, rng)
    medians = [each.median for each in calibration.estimates]
    assert medians[0] == pytest.approx(0.9, rel=0.02)
    assert medians[1:] == pytest.approx([1.0, 0.5, 0.325, 3.0], rel=0.25)
    assert "crack of about" in calibration.notes[0]
    later = [calibration.later_structure(rng)[0] for _ in range(15)]
    cracks = [max(each.cracks, key=lambda c: c.severity_pct) for each in later if each.cracks]
    assert np.median([crack.location_m for crack in cracks]) == pytest.approx(4.0, abs=0.2)
    assert np.median(calibration.beams.severities_pct.max(axis=1)) == pytest.approx(60, abs=5)
    repaired_hz = [girder_modes(replace(each, cracks=()), 4).frequencies_hz for each in later]
    assert np.median(repaired_hz, 0) == pytest.approx(girder_modes(sound, 4).frequencies_hz, 0.02)


def test_a_frame_is_calibrated_around_its_damaged_pier():
    rng = np.random.default_rng(0)
    truth = FrameStructure(THREE_PIERS, (0, 0, 0.8), 1.1, shear=1.5, rotary=1.0)
    baseline = simulate_frame_visit(truth, None, 200, replace(PAPER, noise=0.5), rng)
    calibration = FrameCalibration.to(baseline, THREE_PIERS, rng)
    modulus, mass, shear, rocking, damping = (each.median for each in calibration.estimates)
    assert (modulus, mass) == pytest.approx((1.1, 1), rel=0.04)
    assert (shear, damping) == pytest.approx((1.5, 3), rel=0.15)
    assert rocking < 1  # the damage adds 29
    assert "severe damage in pier 3" in calibration.notes[0]
    assert calibration.later_structure(np.zeros(3, int), rng)[0].losses == (0, 0, 0)


@pytest.mark.parametrize(
    ("calibration", "bridge"), [(GirderCalibration, PAPER_GIRDER), (FrameCalibration, PAPER_FRAME)]
)
def test_a_baseline_that_fits_nothing_is_not_calibrated_to(calibration, bridge):
    baseline = simulate_frame_inspection(THREE_PIERS, record_s=20)
    made = calibration.to(baseline, bridge, np.random.default_rng(0))
    assert made.estimates == () and "baseline could not be fitted" in made.notes[0]


@pytest.mark.usefixtures("cpu_only")
def test_one_seed_gives_one_girder_model():
    subject = GirderSubject(PAPER_GIRDER, TWO_AXLES, plan_leapfrog(10, 2, 4).configurations)
    first, same, other = (fine_tune(subject, None, 2, 3, s, lambda *_: None) for s in (0, 0, 1))
    assert first[0] != other[0] and first == same
    assert all(weight.is_cpu for weight in network_from(*first).parameters())


def test_a_model_gives_a_first_guess_for_any_number_of_piers_and_passes():
    frame = replace(PAPER_FRAME, spans_m=(60,) * 6, pier_heights_m=(25, 30, 40, 35, 20))
    subject = FrameSubject(frame, plan_frame(frame, 4, 10).configurations, 10)
    weights, card = fine_tune(subject, None, 1, 2, 0, lambda *_: None)
    visit = simulate_frame_inspection(frame, (), subject.configurations, 10)
    finding = analyze(visit, trained=(network_from(weights, card), "abc"))
    assert len(finding.evidence.cnn.piers) == 5 and finding.model_versions["pier cnn"] == "abc"
    assert not any("not trained" in reason for reason in finding.reasons)
    assert outside_scope(subject, visit) is None
    assert "another plan" in outside_scope(replace(subject, record_s=60), visit)
    assert "another plan" in outside_scope(subject, replace(visit, passes=visit.passes[1:]))


def test_a_model_wins_only_by_a_clear_gain_with_no_loss():
    def wins(*measures):
        return Card(None, (), (), 100, measures, "", 1, 0, "cpu").beats_bundled

    def share(bundled, trained, needed=0):
        right = [None if count is None else np.arange(100) < count for count in (bundled, trained)]
        return Measure.share("", *right, needed)

    errors = np.random.default_rng(0).exponential(4, 100)
    halved, doubled = (Measure.error("", "", errors, errors * k) for k in (0.5, 2))
    assert wins(halved, share(90, 89)) and wins(share(80, 95)) and wins(share(None, 80, 70))
    assert not wins(share(90, 90)) and not wins(share(90, 93))
    assert not wins(halved, share(90, 80)) and not wins(doubled, share(80, 95))
    assert not wins(share(20, 60, 70)) and not wins(share(None, 60, 70))
