from dataclasses import replace

import pytest

from findings import FRAME
from spanperch.kinds.overview import doubts, overview_of
from spanperch.units import SI, US, parse_numbers
from spanperch.wording import with_local_lengths
from spanperch_core.errors import InputError
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.piers import MAX_PIERS
from spanperch_core.vehicle import Vehicle
from spanperch_models.analysis import analyze


@pytest.mark.parametrize(
    ("unit", "one_si"),
    [
        (US.length, 0.3048),
        (US.temperature, -17.222222),
        (US.modulus, 6.894757e6),
        (US.density, 16.01846),
        (US.speed, 0.44704),
        (US.inertia, 4.162314e-7),
    ],
)
def test_conversions_match_the_published_factors(unit, one_si):
    assert unit.to_si(1) == pytest.approx(one_si, rel=1e-6)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("0,9", (0.9,)), ("0,125", (0.125,)), ("45, 80; 45", (45, 80, 45)), (" 3e4 ", (3e4,))],
)
def test_numbers_as_people_type_them(text, numbers):
    assert parse_numbers("Span", text) == numbers


@pytest.mark.parametrize("text", ["5,000", "", "nan", "inf", "10 m", "1,2,3"])
def test_doubtful_numbers_are_not_guessed(text):
    with pytest.raises(InputError, match="Span"):
        parse_numbers("Span", text)


def test_lengths_and_speeds_are_given_in_local_units():
    assert with_local_lengths("Fly to 4 m at 3 m/s.", US) == "Fly to 4 m (13.1 ft) at 6.7 mph."


def test_ordinary_bridges_are_not_questioned():
    steel = Girder(24, 1.2, 0.034, 0.008, 205e9, 7850)
    for bridge in (PAPER_GIRDER, steel, FRAME):
        assert doubts(bridge, Vehicle((4000, 8000), (0, 4.2)), SI) == {}


@pytest.mark.parametrize(
    "slip", [{"span_m": 100}, {"modulus_pa": 3e9}, {"density_kg_m3": 150}, {"inertia_m4": 1.8}]
)
def test_a_slip_of_units_is_questioned(slip):
    assert slip.keys() <= doubts(replace(PAPER_GIRDER, **slip), Vehicle(), SI).keys()


@pytest.mark.parametrize("depth_m", [1.42, 1.44])
def test_the_form_promises_what_the_analysis_attempts_on_a_girder(visits, depth_m):
    girder = Girder.rectangular(10, 0.3, depth_m)
    reasons = analyze(replace(visits[0], passes=visits[0].passes[:1], bridge=girder)).reasons
    assert overview_of(girder).capability()[0] == all(
        "too deep" not in reason for reason in reasons
    )


@pytest.mark.parametrize("count", [MAX_PIERS, MAX_PIERS + 1])
def test_the_form_promises_what_the_analysis_attempts_on_a_frame(count):
    frame = replace(FRAME, spans_m=(50,) * (count + 1), pier_heights_m=(20,) * count)
    assert overview_of(frame).capability()[0] == (count <= MAX_PIERS)


def test_a_wide_slab_is_not_called_one_beam(cli, tmp_path):
    for name, section in (("solid", "--width 8.5"), ("voided", "--area 3 --inertia 0.08")):
        words = f"--name Slab --span 9 --depth 0.5 {section}".split()
        status, said, _ = cli("bridge", tmp_path / name, *words)
        assert status == 0 and "cannot be located here: the deck is too wide" in said
