"""A load test's figures, against solutions that are not ours."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from load_tests import simulated_test, wheels
from opensees_shell_deck import shell_influence, shell_modes
from spanperch_core.deck import KERB_M, Deck
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS, evenly
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.load_test_plan import Runs, plan_load_test
from spanperch_core.points import EXAMPLE_POINTS
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.sections import DUMP_TRUCK
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_core.vehicle import Vehicle
from spanperch_models.load_test import aashto
from spanperch_models.load_test.analysis import load_test
from spanperch_models.load_test.forecast import forecast
from spanperch_models.load_test.runs import check_run
from spanperch_models.vibration import vibration_of
from spanperch_sim.conditions import IDEAL
from spanperch_sim.deck import Zone
from spanperch_sim.inspection import simulate_load_test

sound = cache(lambda: simulated_test("prestressed", 0))


def peaks(test):
    return np.array([[each.value for each in lane.deflections_mm] for lane in test.lanes])


def test_deflections_follow_the_static_solution_of_opensees():
    recording, truth = simulated_test("tee", 1, solver=lambda s: shell_modes(s, 24).below(180))
    test, deck = load_test(recording), recording.bridge
    surfaces = [shell_influence(truth.structure, at) for at in test.lanes[0].perches]
    front_m, wanted = np.arange(-8, deck.length_m + 8, 0.05), []
    for lane in test.lanes:
        loads = list(
            wheels(deck, DUMP_TRUCK, lane.offset_m, deck.direction_in(lane.offset_m), front_m)
        )
        under = [
            sum(
                w * each.on_line(y)(x)[:, 0] * (abs(2 * x / deck.length_m - 1) < 1)
                for w, x, y in loads
            )
            for each in surfaces
        ]
        wanted.append(1e3 * np.max(under, axis=1))
    assert np.abs(peaks(test) - wanted).mean() < 0.025 * np.max(wanted)
    shares = [[each.value for each in lane.shares] for lane in test.lanes]
    assert shares == pytest.approx(wanted / np.sum(wanted, axis=1, keepdims=True), abs=0.02)
    assert test.frequency_hz.value == pytest.approx(truth.frequencies_hz[0], rel=0.01)
    for run in test.runs:
        assert run.dynamic_allowance.value == pytest.approx(
            truth.allowances[run.pass_name], abs=0.05
        )
    assert not test.warnings


def test_the_published_sprung_mass_gives_its_static_and_dynamic_peaks(shared):
    times_s, moved_m = np.loadtxt(
        shared / "real/sprung-mass-midspan.csv", delimiter=",", skiprows=1, unpack=True
    )
    beam, history = Girder(25, 2, 7.3432, 1.3901, 35e9, 2500), CubicSpline(times_s, moved_m)
    # The published history stops as the mass leaves; the undamped beam then rings freely.
    omega, after_s = 2 * np.pi * beam.first_frequency_hz, np.arange(1, 3000) / 1000
    ringing = history(1) * np.cos(omega * after_s) + history(1, 1) / omega * np.sin(omega * after_s)
    whole_m = np.concatenate([np.zeros(3000), history(np.arange(1001) / 1000), ringing])
    channel = Channel("1", np.diff(whole_m, 2) * 1e6, 1000.0, position_m=12.5)
    test = load_test(Recording((Pass("001", (channel,)),), beam, Vehicle((5750.0,), (0.0,), 25)))
    static_mm = 1e3 * 5750 * GRAVITY_M_S2 * 25**3 / (48 * beam.rigidity_n_m2)
    assert peaks(test)[0, 0] == pytest.approx(static_mm, rel=0.03)
    assert test.runs[0].traces.measured_mm.max() == pytest.approx(0.41855, rel=0.02)
    assert test.runs[0].dynamic_allowance.value == pytest.approx(0.41855 / static_mm - 1, abs=0.03)


def test_a_beam_follows_the_closed_form_at_each_speed():
    plan = plan_load_test(PAPER_GIRDER, Vehicle(), Runs(2, (8.0, 16.0)), 3)
    test = load_test(simulate_load_test(PAPER_GIRDER, (), plan, Vehicle(), IDEAL))
    static_mm = 1e3 * 5000 * GRAVITY_M_S2 * 10**3 / (48 * PAPER_GIRDER.rigidity_n_m2)
    assert peaks(test).max() == pytest.approx(static_mm, rel=0.01)
    assert [each.speed_m_s for each in test.allowances] == pytest.approx([8, 16], rel=0.02)


@pytest.mark.parametrize("factor", [0.7, 1.3])
def test_wrong_drawings_and_weights_move_only_the_comparison(factor):
    recording, _ = sound()
    right, deck = load_test(recording), recording.bridge
    softer = replace(deck, girder_modulus_pa=factor * deck.girder_modulus_pa)
    softer = replace(softer, slab_modulus_pa=factor * deck.slab_modulus_pa)
    truck = replace(DUMP_TRUCK, axle_masses_kg=tuple(factor * np.array(DUMP_TRUCK.axle_masses_kg)))
    for changes, ratio, most in (
        ({"bridge": softer}, factor, 0.01),
        ({"vehicle": truck}, 1 / factor, 0.001),
    ):
        wrong = load_test(replace(recording, **changes))
        assert np.abs(peaks(wrong) - peaks(right)).max() < most * peaks(right).max()
        assert wrong.deflection_ratio.value / right.deflection_ratio.value == pytest.approx(
            ratio, rel=0.06
        )


def test_a_run_that_a_lorry_spoilt_is_set_aside_on_the_spot_and_afterwards():
    def lorry(deck, ours):
        vehicle = Vehicle((4000.0, 7000.0), (0.0, 4.0), 16.0)
        return [replace(ours, vehicle=vehicle, lane_m=deck.lanes_m[1], entry_s=ours.entry_s + 1)]

    recording, truth = simulated_test("prestressed", 0, others={2: lorry})
    test = load_test(recording)
    assert [run.pass_name for run in test.runs if run.set_aside] == ["003"]
    assert np.abs(peaks(test) - [*truth.static_mm.values()]).mean() < 0.03 * peaks(test).max()
    checks = [check_run(one, recording.bridge, DUMP_TRUCK) for one in recording.passes[:3]]
    assert checks[:2] == [[], []] and "other traffic" in checks[2][0].message


def test_slow_runs_are_refused_as_the_forecast_said():
    recording, _ = simulated_test("slab", 0, runs=Runs(speeds_m_s=(2.0,)))
    test = load_test(recording)
    assert all(lane.refusal and not lane.deflections_mm for lane in test.lanes)
    assert (
        "faster" in test.lanes[0].refusal + test.runs[0].set_aside and test.deflection_ratio is None
    )
    plan = plan_load_test(recording.bridge, DUMP_TRUCK, Runs(), 4)
    assert forecast(recording.bridge, DUMP_TRUCK, plan, 2.0) == np.inf


def test_the_forecast_is_near_to_the_interval_that_comes():
    recording, _ = sound()
    largest = max(load_test(recording).lanes[0].deflections_mm, key=lambda each: each.value)
    plan = plan_load_test(recording.bridge, DUMP_TRUCK, Runs(), 6)
    spread = (largest.high - largest.low) / 2 / largest.value
    assert forecast(recording.bridge, DUMP_TRUCK, plan) == pytest.approx(spread, rel=0.4)


def test_a_girder_that_has_failed_is_pointed_out_with_its_change():
    before, _ = sound()
    length_m = before.bridge.length_m
    after, _ = simulated_test("prestressed", 0, zones=(Zone(2, length_m / 2, length_m, 85),))
    test = load_test(after, before)
    assert test.odd_girders == (2,) and "Girder 2" in test.warnings[0]
    assert test.lanes[1].deflections_mm[1].change.low > 0 > test.stiffness_ratio.change.high
    assert not load_test(before, before).warnings


def test_a_direction_noted_wrongly_changes_nothing_on_a_continuous_deck():
    recording, _ = simulated_test("steel", 0, runs=Runs(2))
    turned = tuple(replace(one, direction=1) for one in recording.passes)
    assert peaks(load_test(replace(recording, passes=turned))) == pytest.approx(
        peaks(load_test(recording)), abs=0.05
    )


def test_a_sensor_with_a_gap_is_left_out_of_that_run_alone():
    recording, truth = sound()
    first, *others = recording.passes
    broken = replace(first.channels[0], gaps=np.array([[1500, 1600]]))
    passes = (replace(first, channels=(broken, *first.channels[1:])), *others)
    test = load_test(replace(recording, passes=passes))
    assert len(test.runs[0].traces.perches) == len(first.channels) - 1
    assert np.abs(peaks(test) - [*truth.static_mm.values()]).mean() < 0.03 * peaks(test).max()


def test_a_dead_sensor_is_noted_with_no_advice_to_repeat_the_run():
    recording, _ = sound()
    first = recording.passes[0]
    dead = replace(first.channels[0], samples=np.ones_like(first.channels[0].samples))
    test = load_test(
        replace(recording, passes=(replace(first, channels=(dead, *first.channels[1:])),))
    )
    note = f"Left out of pass {first.name}: sensor {dead.name} reads a constant value."
    assert note in test.notes


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"vehicle": None}, "no test vehicle"),
        ({"bridge": EXAMPLE_POINTS}, "a deck or a beam"),
        ({"bridge": replace(PAPER_GIRDER, girder_count=4)}, "describe it as a deck"),
        ({"bridge": DECKS["slab"]}, "off the deck|no lane_offset_m"),
    ],
)
def test_what_is_no_load_test_is_refused_with_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        load_test(replace(sound()[0], **changes))


def test_aashto_factors_follow_the_example_in_washington_states_library():
    """WSDOT/WBFL's own test of LldfTypeAEKIJ: 0.480 and 0.649 inside, 0.846 and 0.711 outside."""
    width_m = 8 + 2 * (0.91 + KERB_M)
    girder = {"depth_m": 1.8, "centroid_m": 0.788, "area_m2": 0.653587, "inertia_m4": 0.2169}
    girder |= {"modulus_pa": 1.32 * 30e9, "density_kg_m3": 2500, "offsets_m": evenly(5, 2, width_m)}
    deck = Deck((20,), width_m, 0.24, 30e9, 2500, **{f"girder_{k}": v for k, v in girder.items()})
    assert not aashto.why_not(deck, 20) and "boxes" in aashto.why_not(DECKS["boxes"], 18)
    assert aashto.factors(deck, 20, 3) == pytest.approx((0.480 / 1.2, 0.649), abs=0.001)
    for outer in (1, 5):
        assert aashto.factors(deck, 20, outer) == pytest.approx((0.846 / 1.2, 0.711), abs=0.001)


@pytest.mark.parametrize(
    ("peak", "classes"), [(0.09, (1, 1)), (0.4, (1, 3)), (0.7, (2, 3)), (2.6, (4, 4))]
)
def test_a_sine_has_its_peak_its_rms_and_its_comfort_class(peak, classes):
    swing = 9.81 + peak * np.cos(2 * np.pi * 1.9 * np.arange(140_000) / 200)
    channels = tuple(Channel(n, swing, 200.0, point=n) for n in ("Middle", "Middle, sideways"))
    recording = Recording((Pass("001", channels),), replace(EXAMPLE_POINTS, footbridge=True))
    places = sorted(vibration_of(recording), key=lambda each: each.point)
    assert tuple(each.comfort_class for each in places) == classes
    assert (places[0].peak_m_s2, places[0].rms_m_s2) == pytest.approx(
        (peak, peak / 2**0.5), rel=0.03
    )
    assert vibration_of(replace(recording, bridge=EXAMPLE_POINTS))[0].comfort_class is None


def test_a_run_on_the_wrong_side_of_a_slab_is_called_so():
    recording, _ = simulated_test("slab", 0, runs=Runs(1))
    right, left = recording.passes
    swapped = replace(right, lane_offset_m=left.lane_offset_m, direction=left.direction)
    assert not check_run(right, recording.bridge, DUMP_TRUCK)
    assert "other side" in check_run(swapped, recording.bridge, DUMP_TRUCK)[0].message
