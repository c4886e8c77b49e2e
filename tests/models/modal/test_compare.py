import json
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambient import DECK, POSITIONS_M, Deck, ambient
from comparing import compare_modes, compare_recordings
from spanperch_core.crack import Crack
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.location import Location
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.vehicle import Vehicle
from spanperch_models.modal.results import ModalAnalysis, Mode, Point
from spanperch_models.season import Season
from spanperch_sim.conditions import ASBUILT, FIELD
from spanperch_sim.inspection import draw_damping, simulate_inspection, simulate_visit


def scaled(*factors):
    return replace(DECK, frequencies_hz=tuple(np.multiply(DECK.frequencies_hz, factors)))


def flags(change):
    return [mode.flagged for mode in change.modes]


def analysis(frequencies_hz, shapes=None, positions_m=(5.0,)):
    shapes = np.ones((len(frequencies_hz), 1)) if shapes is None else shapes
    modes = [
        Mode(hz, hz / 1000, 0.01, 0.001, shape, np.full(len(shape), 0.002), ("001",))
        for hz, shape in zip(frequencies_hz, shapes, strict=True)
    ]
    return ModalAnalysis(tuple(Point(f"{x} m", Location(x)) for x in positions_m), tuple(modes))


@pytest.mark.parametrize("positions_m", [POSITIONS_M, (7.0,)], ids=["six sensors", "one sensor"])
def test_a_three_percent_drop_is_flagged_in_that_mode_alone(positions_m):
    baseline = ambient(configurations=(positions_m,))
    change = compare_recordings(ambient(scaled(1, 0.97, 1, 1, 1), (positions_m,), seed=1), baseline)
    assert flags(change) == [False, True, False, False, False]
    assert change.modes[1].shift_pct == pytest.approx(-3, abs=0.5)
    assert not compare_recordings(ambient(DECK, (positions_m,), seed=2), baseline).flagged


def test_a_deep_crack_is_matched_by_shape_across_a_large_shift():
    same = replace(FIELD, modulus_spread=0)
    baseline = simulate_inspection(conditions=same, seed=1)
    cracked = simulate_inspection(cracks=[Crack(5, 85)], conditions=same, seed=2)
    first = compare_recordings(cracked, baseline).modes[0]
    assert first.flagged
    assert first.shift_pct < -15
    assert first.mac > 0.98
    assert not compare_recordings(simulate_inspection(conditions=same, seed=3), baseline).flagged


@pytest.mark.parametrize("seed", range(4))
def test_two_visits_to_one_girder_on_bearings_are_not_flagged(seed):
    rng = np.random.default_rng(seed)
    girder = ASBUILT.draw_structure(PAPER_GIRDER, rng), draw_damping(ASBUILT, rng)
    change = compare_recordings(
        *(simulate_visit(*girder, None, Vehicle(), ASBUILT, rng) for _ in "ab")
    )
    assert len(change.modes) >= 4
    assert not change.flagged


def test_a_kink_shows_in_the_curvature():
    x = np.arange(2.0, 20, 2)
    smooth = np.sin(np.pi * x / 20)
    kinked = smooth + 0.25 * (x == 6)
    change = compare_modes(analysis([4], [kinked], x), analysis([4], [smooth], x))
    assert change.modes[0].curvature.peak_m == 6
    same = compare_modes(analysis([4], [-0.9 * smooth], x), analysis([4], [smooth], x)).modes[0]
    assert same.curvature.change_per_m2 == pytest.approx(np.zeros(7), abs=1e-12)
    assert (same.curvature.peak_m, same.mac) == (None, pytest.approx(1))


def test_a_neighbour_is_not_mistaken_for_a_shift():
    change = compare_modes(analysis([12, 45, 96, 104]), analysis([12, 45, 96, 100, 107]))
    assert not change.flagged
    assert change.modes[3].ambiguous
    assert "not all pairs are sure" in change.summary


@pytest.mark.parametrize(
    ("factor", "season", "fits"),
    [
        (0.975, Season(5, 26), True),
        (0.96, Season(26, 5), False),  # the wrong sign
        (0.96, Season(5, 6), False),
        (0.89, Season(5, 35), False),  # too large
        (0.97, Season(), True),
        (0.94, Season(), False),
        (0.91, Season(-10, 12), True),  # a thaw
        (1.08, Season(12, -10), True),
        (0.96, Season(12, -10), False),  # cold excuses no fall
    ],
)
def test_temperature_excuses_a_shift_only_where_its_size_and_sign_fit(factor, season, fits):
    then_hz = np.array([4.0, 12, 24])
    change = compare_modes(analysis(factor * then_hz), analysis(then_hz), season)
    assert change.status == ("unchanged" if fits else "changed")


@given(st.floats(0.6, 0.94), st.integers(1, 6))
def test_any_great_fall_of_all_modes_is_a_change_with_one_sensor(factor, count):
    then_hz = np.array([3.9, 5.1, 9.95, 10.4, 12.7, 17.5])[:count]
    assert compare_modes(analysis(factor * then_hz), analysis(then_hz)).status == "changed"


def test_a_great_fall_is_paired_mode_for_mode():
    then_hz = np.array([3.9, 5.1, 9.95, 10.4, 12.7])
    change = compare_modes(analysis(0.78 * then_hz), analysis(then_hz))
    assert [mode.shift_pct for mode in change.modes] == pytest.approx([-22] * 5)
    assert all(flags(change))


def test_strong_modes_that_vanish_are_a_change_and_one_that_hides_is_not():
    then = analysis([3.9, 5.1, 9.95, 12.7])
    assert compare_modes(analysis([]), then).lost_hz == (3.9, 5.1, 9.95, 12.7)
    assert compare_modes(analysis([2.9, 5.1, 9.95, 12.7]), then).lost_hz == (3.9,)
    assert compare_modes(analysis([3.9, 9.95, 12.7]), then).status == "unchanged"
    assert compare_modes(then, analysis([])).status == "baseline"


def test_a_weak_mode_does_not_decide_the_status():
    then, now = analysis([3.9, 5.1, 7.4, 9.95]), analysis([3.9, 5.1, 7.0, 9.95])
    assert compare_modes(now, then).status == "changed"
    modes = tuple(replace(m, confidence=0.55) if m.frequency_hz == 7 else m for m in now.modes)
    assert compare_modes(replace(now, modes=modes), then).status == "unchanged"


SIGNALS = {
    "zero": lambda t, rng: 0 * t,
    "ramp": lambda t, rng: t,
    "spike": lambda t, rng: (t == t[len(t) // 2]) * 1e30,
    "tone": lambda t, rng: np.sin(70 * t),
    "bits": lambda t, rng: rng.integers(0, 2, len(t)),
    "tiny": lambda t, rng: rng.normal(size=len(t)) * 1e-200,
    "decay": lambda t, rng: np.exp(-3 * t) * np.sin(88 * t),
}


@given(
    st.lists(
        st.tuples(
            st.sampled_from(sorted(SIGNALS)), st.integers(1, 3000), st.sampled_from([0, 0, 0.4, 50])
        ),
        max_size=3,
    ),
    st.sampled_from([0.5, 60, 1000]),
    st.booleans(),
)
def test_poor_data_never_raises_and_never_differs_from_itself(channels, rate_hz, described):
    rng = np.random.default_rng(0)
    made = tuple(
        Channel(
            str(k), SIGNALS[kind](np.arange(count) / rate_hz, rng), rate_hz, start_s, position_m=1.0
        )
        for k, (kind, count, start_s) in enumerate(channels)
    )
    recording = Recording((Pass("001", made),), *((PAPER_GIRDER, Vehicle()) if described else ()))
    change = compare_recordings(recording, recording)
    assert not change.flagged
    assert change.summary


def test_the_command_orders_visits_by_date(cli, tmp_path):
    for name, year, hz in (("late", 2026, 5.7), ("first", 2020, 6.0), ("middle", 2023, 6.0)):
        noted = {
            "recorded_at": datetime(year, 5, 1, tzinfo=UTC),
            "attributes": {"temperature_c": year - 2010},
        }
        write_recording(
            ambient(Deck((hz,), (0.01,)), rate_hz=20, seed=year, **noted), tmp_path / f"{name}.h5"
        )
    files = [tmp_path / f"{name}.h5" for name in ("late", "first", "middle")]
    status, printed, _ = cli("compare", *files, "--json")
    visits = [json.loads(line) for line in printed.splitlines()]
    assert status == 0
    assert [(visit["temperature_c"], visit["flagged"]) for visit in visits] == [
        (13, False),
        (16, True),
    ]
    assert "changed" in cli("compare", files[2], "--baseline", files[0])[1]
    assert cli("compare", files[0])[0] == 2
