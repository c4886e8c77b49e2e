import json
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanperch_core.errors import InputError
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.plan import MAX_PERCH_S


@pytest.mark.parametrize(("spacing", "points"), [(2, 4), (1, 9), (0.5, 19), (0.3, 33), (0.1, 99)])
def test_the_papers_spacings_give_its_channel_counts(spacing, points):
    assert len(plan_leapfrog(10, spacing).points_m) == points


def test_the_front_drone_holds_while_the_others_pass_it(cli):
    status, out, _ = cli("plan", "--span", 10, "--spacing", 1, "--drones", 3, "--json")
    assert status == 0
    assert json.loads(out)["configurations"] == [
        {"1": 1, "2": 2, "3": 3},
        {"1": 4, "2": 5, "3": 3},
        {"1": 7, "2": 5, "3": 6},
        {"1": 7, "2": 8, "3": 9},
    ]


def assert_sound(plan):
    assert {x for each in plan.configurations for x in each.values()} == set(plan.points_m)
    for before, after in pairwise(plan.configurations):
        assert len(before.items() & after.items()) == 1
    assert max(perch.duration_s for perch in plan.perches) <= MAX_PERCH_S
    for earlier, later in pairwise(plan.moves):
        assert earlier.start_s + earlier.duration_s <= later.start_s + 1e-9
    assert all(battery.energy_wh > 0 and battery.packs >= 1 for battery in plan.batteries)


@given(st.floats(4, 120), st.floats(2.1, 120), st.integers(2, 40))
def test_any_plan_covers_the_span_through_one_held_drone(span, parts, drones):
    assert_sound(plan_leapfrog(span, span / parts, drones))


@given(st.floats(0.05, 0.49), st.integers(2, 6))
def test_the_alternative_keeps_drones_apart_even_between_moves(spacing, drones):
    plan = plan_leapfrog(10, spacing, drones)
    assert "clearance" in plan.warnings[-1]
    assert_sound(plan.alternative)
    perched = {}
    for move in plan.alternative.moves:
        perched[move.drone] = move.to_m
        places = [x for x in perched.values() if x is not None]
        assert all(abs(a - b) > 0.5 - 1e-6 for a, b in combinations(places, 2))


def test_a_large_fleet_is_cut_to_what_can_perch_in_time():
    plan = plan_leapfrog(100, 1, 40)
    assert len(plan.configurations[0]) < 40
    assert "spares" in plan.warnings[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((10, 0), "more than zero"),
        ((10, float("nan")), "more than zero"),
        ((10, 10), "no point"),
        ((10, 1e-9), "more than 2000 points"),
        ((10, 1, 1), "number of drones"),
        ((-3, 1), "span"),
    ],
)
def test_bad_plans_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        plan_leapfrog(*arguments)
