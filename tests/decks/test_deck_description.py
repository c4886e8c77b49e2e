from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanperch.kinds.deck.description import as_deck, described_deck, section_named
from spanperch.units import US, parse_measures
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.location import Location
from spanperch_core.plan import Airframe
from spanperch_core.sections import DUMP_TRUCK, SECTIONS
from spanperch_models.deck.prediction import plan_visit, predicted_modes


@pytest.mark.parametrize(
    ("name", "area_m2", "inertia_m4"),
    [
        ("AASHTO II", 0.238, 0.0212),
        ("aashto-iii", 0.361, 0.0522),
        ("AASHTO IV", 0.509, 0.1085),
        ("AASHTO V", 0.654, 0.217),
        ("W36×150", 0.0286, 3.76e-3),
        ("tee:0.9+0.4", 0.36, 0.4 * 0.9**3 / 12),
    ],
)
def test_sections_have_their_published_properties(name, area_m2, inertia_m4):
    section = section_named(name)
    assert (section.area_m2, section.inertia_m4) == pytest.approx((area_m2, inertia_m4), rel=0.005)


@pytest.mark.parametrize(
    ("text", "metres"),
    [("78'-9\"", (24.003,)), ("20+26+20", (20, 26, 20)), ("60' + 78' 9\"", (18.288, 24.003))],
)
def test_lengths_are_read_as_drawings_give_them(text, metres):
    assert parse_measures("Spans", text) == pytest.approx(metres)


def test_bare_numbers_are_in_the_units_shown():
    assert parse_measures("Spans", "100+78'-9\"", US.length) == pytest.approx((30.48, 24.003))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"skew_deg": 50.0}, "skew"),
        ({"spans_m": (20.0,) * 6}, "number of a deck's spans"),
        ({"spans_m": (120.0,)}, "a deck's span"),
        ({"girder_count": 9, "width_m": 11.6}, "do not fit"),
        ({"girder_count": 1}, "number of girders"),
    ],
)
def test_a_deck_outside_the_limits_is_refused_with_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        described_deck(changes, DECKS["prestressed"])


def test_what_is_not_changed_follows_what_is():
    deck = described_deck({"spans_m": (18.0, 30.0), "girder_count": 6}, DECKS["prestressed"])
    assert deck.diaphragm_positions_m == (0, 9, 18, 33, 48)
    assert (deck.width_m, deck.girder_offsets_m[0], deck.girder_offsets_m[-1]) == (14, 1, 13)
    slab = described_deck({"girder_count": 0}, deck)
    assert (slab.girder_offsets_m, slab.diaphragm_positions_m, slab.width_m) == ((), (), 14)
    with pytest.raises(InputError, match="section"):
        described_deck({"girder_count": 4}, slab)
    again = described_deck({"girder_count": 4, "section": SECTIONS["BT-72"]}, slab)
    assert again.girder_depth_m == pytest.approx(72 * 0.0254)


def test_a_beam_marked_as_more_becomes_a_deck():
    deck = as_deck(replace(PAPER_GIRDER, girder_count=4, skew_deg=15, identity="B7"))
    assert (len(deck.lines_m), deck.skew_deg, deck.identity, deck.spans_m) == (4, 15, "B7", (10,))


def test_a_perch_off_the_deck_is_refused():
    with pytest.raises(InputError, match=r"off the deck, which is 24 m long and 11\.6 m wide"):
        DECKS["prestressed"].require_perch(Location(5, 12))
    with pytest.raises(InputError, match="offset"):
        DECKS["prestressed"].require_perch(Location(5))


@given(
    family=st.sampled_from(["prestressed", "steel", "slab"]),
    drones=st.integers(3, 32),
    minutes=st.sampled_from([5, 8, 120]),
    truck=st.booleans(),
)
def test_a_plan_covers_every_line_and_hands_its_references_on(family, drones, minutes, truck):
    deck = DECKS[family]
    airframe = Airframe(max_perch_s=60 * minutes)
    plan = plan_visit(deck, None, drones, DUMP_TRUCK if truck else None, airframe=airframe)
    assert plan.longest_perch_s <= 60 * minutes
    assert plan.locations == {Location(x, y) for x in plan.points_m for y in deck.lines_m}
    assert all(len(set(layout.values())) == len(layout) for layout in plan.layouts)
    assert len(plan.lanes_m) == truck * len(plan.layouts)
    references = set.intersection(*(set(layout.values()) for layout in plan.layouts))
    assert references
    if len(references) < len(plan.locations):
        gaps_m = [abs(at.along_m - x) for at in references for x in deck.supports_m]
        assert min(gaps_m) >= 0.1 * min(deck.spans_m)


@pytest.mark.parametrize("family", DECKS)
def test_the_references_are_at_no_low_modes_nodes(family):
    plan, drawn = plan_visit(DECKS[family]), predicted_modes(DECKS[family])
    references = set.intersection(*(set(layout.values()) for layout in plan.layouts))
    peaks = abs(drawn.at(plan.locations)).max(axis=0)
    assert (abs(drawn.at(references)).max(axis=0) / peaks)[:6].min() > 0.25
