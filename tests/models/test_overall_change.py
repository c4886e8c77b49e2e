"""A loss that is spread over the whole structure, against what the season allows."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings import INTACT
from spanperch.kinds.wording import wording_of
from spanperch.units import SI
from spanperch_core.change import ModalChange, ModeChange, OverallChange
from spanperch_core.crack import Crack
from spanperch_core.frame import PAPER_FRAME
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.vehicle import Vehicle
from spanperch_models.analysis import analyze
from spanperch_models.overall_change import judged_for_season
from spanperch_models.season import Season
from spanperch_sim.conditions import ASBUILT, FIELD
from spanperch_sim.frame_inspection import FRAME_CONDITIONS, simulate_frame_inspection
from spanperch_sim.inspection import draw_damping, simulate_visit

ALL_CLEAR = replace(INTACT, reasons=("No loss was found.",))


@cache
def visit(stiffness=1.0, temperature_c=None, cracks=(), conditions=FIELD, seed=1):
    """The same bridge every time, on a road of its own for each seed."""
    rng = np.random.default_rng(1)
    structure, damping = conditions.draw_structure(PAPER_GIRDER, rng), draw_damping(conditions, rng)
    modulus = stiffness * structure.modulus_factor
    structure = replace(structure, modulus_factor=modulus, cracks=cracks)
    rng = np.random.default_rng(seed)
    recording = simulate_visit(structure, damping, None, Vehicle(), conditions, rng)
    noted = {} if temperature_c is None else {"temperature_c": temperature_c}
    return replace(recording, attributes=noted)


@pytest.mark.parametrize(
    ("stiffness", "then_c", "now_c", "conditions"),
    [(0.75, 5, 6, FIELD), (0.85, None, None, ASBUILT), (0.5, 20, 10, ASBUILT)],
)
def test_a_loss_along_the_whole_span_is_damage(stiffness, then_c, now_c, conditions):
    later = visit(stiffness, now_c, conditions=conditions, seed=2)
    finding = analyze(later, visit(1.0, then_c, conditions=conditions))
    (loss,) = finding.damage
    assert (finding.verdict, loss.length_m, loss.since_baseline) == ("damaged", 10, "new")
    assert loss.severity_pct == pytest.approx(100 * (1 - stiffness), abs=2)
    assert loss.severity_90_pct[0] < 100 * (1 - stiffness) < loss.severity_90_pct[1]
    words = " ".join(
        [wording_of(finding).headline(), *wording_of(finding, SI).explanation(PAPER_GIRDER)]
    )
    assert "crack" not in words and "No loss" not in words
    assert finding.status == "changed" and "more than a season explains" in finding.change.summary


@pytest.mark.parametrize("stiffness", [0.35, 0.25])
def test_a_loss_too_great_to_fit_beside_the_baseline_is_no_all_clear(stiffness):
    finding = analyze(visit(stiffness, conditions=ASBUILT, seed=2), visit(conditions=ASBUILT))
    assert finding.verdict != "intact"


def test_a_crack_is_still_placed_in_a_span_that_has_softened():
    finding = analyze(visit(0.8, cracks=(Crack(3.0, 45),), seed=2), visit())
    crack, even = finding.damage
    assert (crack.location_m, crack.severity_pct) == pytest.approx((3, 45), rel=0.1)
    assert even.severity_pct == pytest.approx(20, abs=2)
    assert wording_of(finding, SI).short().startswith("20% throughout; 4")


def test_a_season_is_not_damage_and_the_all_clear_says_what_it_could_hide():
    finding = analyze(visit(0.94, seed=2), visit())
    assert finding.verdict == "intact"
    assert finding.overall_change.shift_pct == pytest.approx(100 * (0.94**0.5 - 1), abs=0.2)
    assert "even loss of up to 16%" in finding.reasons[0]


@pytest.mark.parametrize(("stiffness", "verdict"), [(0.75, "damaged"), (0.97, "intact")])
def test_a_frame_that_has_softened_throughout_is_damaged(stiffness, verdict):
    def record(factor, seed):
        moduli = {
            name: factor * getattr(PAPER_FRAME, name)
            for name in ("girder_modulus_pa", "pier_modulus_pa")
        }
        frame = replace(PAPER_FRAME, **moduli)
        recording = simulate_frame_inspection(frame, (), None, 120, FRAME_CONDITIONS["paper"], seed)
        return replace(recording, bridge=PAPER_FRAME)

    finding = analyze(record(stiffness, 1), record(1.0, 2))
    assert finding.verdict == verdict
    assert finding.even_loss_pct == (pytest.approx(25, abs=3) if stiffness < 0.9 else None)


@pytest.mark.parametrize(
    ("shift_pct", "season", "verdict"),
    [
        (-4.5, Season(), "intact"),
        (-5.5, Season(), "damaged"),
        (-4.5, Season(5, 6), "damaged"),
        (-4.5, Season(5, 30), "intact"),
        (-4.5, Season(30, 5), "damaged"),  # cooling stiffens
        (-7.5, Season(-8, 12), "intact"),  # a thaw
        (-7.5, Season(None, 12), "damaged"),  # no frost is assumed
        (-14, Season(-8, 12), "inconclusive"),  # a deep thaw, or a quarter of the stiffness
        (0, Season(12, -10), "inconclusive"),  # frost may be making up for a loss
        (12, Season(10, 12), "inconclusive"),  # seized bearings
    ],
)
def test_the_season_sets_how_far_the_frequencies_may_move(shift_pct, season, verdict):
    finding = replace(ALL_CLEAR, overall_change=OverallChange(shift_pct, 0.1))
    assert judged_for_season(finding, PAPER_GIRDER, season).verdict == verdict


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (ModalChange(tuple(ModeChange(f, 0.87 * f, -13, 0.3, True) for f in (14, 56))), "damaged"),
        (
            ModalChange((ModeChange(14, 14, 0, 0.3, False), ModeChange(56, 50, -11, 0.9, True))),
            "inconclusive",
        ),
        (ModalChange((), (14.0, 56.0), (7.0, 28.0)), "inconclusive"),
    ],
)
def test_a_visit_judged_alone_still_answers_to_its_baselines_modes(change, verdict):
    finding = judged_for_season(replace(ALL_CLEAR, change=change), PAPER_GIRDER, Season())
    assert finding.verdict == verdict and "No loss was found." not in finding.reasons


@given(st.none() | st.floats(-30, 50), st.none() | st.floats(-30, 50), st.floats(0, 1))
def test_in_no_weather_is_a_quarter_of_the_stiffness_lost_unseen(then_c, now_c, luck):
    season = Season(then_c, now_c)
    weather = 1 + np.interp(luck, (0, 1), season.allowed_pct) / 100
    for stiffness, never in ((0.75, "intact"), (1.0, "damaged")):
        overall = OverallChange(100 * (weather * stiffness**0.5 - 1), 0.1)
        finding = replace(ALL_CLEAR, overall_change=overall)
        assert judged_for_season(finding, PAPER_GIRDER, season).verdict != never
