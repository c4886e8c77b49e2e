import pytest

from spanperch.units import SI, US, parse_measure, parse_measures
from spanperch_core.errors import InputError


@pytest.mark.parametrize("unit", [SI.length, US.length, US.section])
@pytest.mark.parametrize(
    ("text", "inches"),
    [
        ("78'-9\"", [945]),
        ("78' 9\"", [945]),
        ("78\u2032-9 1/2\u2033", [945.5]),
        ("78'9''", [945]),
        ('5/8"', [0.625]),
        ("60'+78'-9\" + 60'", [720, 945, 720]),
        ("60' 80'", [720, 960]),
        ('8" 9"', [8, 9]),
    ],
)
def test_feet_and_inches_are_read_whatever_the_fields_unit(unit, text, inches):
    assert parse_measures("Spans", text, unit) == pytest.approx([0.0254 * n for n in inches])


def test_bare_numbers_are_in_the_fields_unit():
    assert parse_measures("Spans", "20+26,5+2e+1") == (20, 26.5, 20)
    assert parse_measures("Spans", "20 + 10'", US.length) == pytest.approx((6.096, 3.048))


@pytest.mark.parametrize(
    ("text", "unit", "cause"),
    [
        ("78'-13\"", US.length, "12 inches or more"),
        ("78'-9", US.length, "not a number"),
        ("-3'", US.length, "not a number"),
        ("1,5'", US.length, "not a number"),
        ("78'", US.mass, "not a number"),
        ("20+26", SI.length, "one number"),
    ],
)
def test_what_could_be_misread_is_refused(text, unit, cause):
    with pytest.raises(InputError, match=cause):
        parse_measure("Span", text, unit)
