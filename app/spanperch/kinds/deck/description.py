"""A deck from what its drawings give, so that nobody works out offsets or a second moment."""

from dataclasses import replace
from inspect import signature
from itertools import pairwise
from typing import Any

import numpy as np

from spanperch.units import parse_measures
from spanperch_core.bridge import NAMES
from spanperch_core.deck import MAX_GIRDERS, Deck
from spanperch_core.errors import InputError, require_between
from spanperch_core.example_decks import DECKS, evenly
from spanperch_core.girder import Girder
from spanperch_core.sections import SECTIONS, SHAPES, Section

_USUAL_SPACING_M, _OVERHANG_M = 2.4, 1.0
_DIAPHRAGM_N_M2 = 3e8


def section_named(text: str) -> Section:
    """Such as "AASHTO IV", "W36x150" or "tee:0.85+0.4"."""
    known = {_plain(name): section for name, section in SECTIONS.items()}
    if _plain(text) in known:
        return known[_plain(text)]
    name, _, sizes = text.partition(":")
    if shape := SHAPES.get(name.strip().lower()):
        wanted = list(signature(shape).parameters)
        sizes_m = parse_measures(f"the {name}'s dimensions", sizes)
        if len(sizes_m) != len(wanted):
            raise InputError(f"a {name} is given as {name}:{'+'.join(wanted)}")
        return shape(*sizes_m)
    raise InputError(
        f"{text!r} is none of the sections {', '.join(SECTIONS)}, "
        f"nor {' or '.join(f'{name}:...' for name in SHAPES)}"
    )


def girder_spacing_m(deck: Deck) -> float:
    lines_m = deck.girder_offsets_m
    return (
        round((lines_m[-1] - lines_m[0]) / (len(lines_m) - 1), 4) if lines_m else _USUAL_SPACING_M
    )


def diaphragm_bays(deck: Deck) -> int:
    """How many bays the diaphragms make of each span. With none, 0."""
    return round(max(len(deck.diaphragm_positions_m) - 1, 0) / len(deck.spans_m))


def diaphragms_at(spans_m: tuple[float, ...], bays: int) -> tuple[float, ...]:
    require_between("the number of bays between diaphragms", bays, 0, 19)
    ends = pairwise(np.cumsum([0, *spans_m]))
    places = {round(float(x), 2) for a, b in ends for x in np.linspace(a, b, bays + 1)}
    return tuple(sorted(places)) if bays else ()


def described_deck(changes: dict[str, Any], before: Deck) -> Deck:
    """`changes` has fields of `Deck`, and perhaps a `girder_count` (0 for a slab), a
    `girder_spacing_m`, a `section` and `diaphragm_bays`. What they leave open follows `before`."""
    fields = dict(changes)
    count = fields.pop("girder_count", len(before.girder_offsets_m))
    spacing_m = fields.pop("girder_spacing_m", girder_spacing_m(before))
    if count != 0:
        require_between("the number of girders", count, 2, MAX_GIRDERS)
        require_between("the girders' spacing", spacing_m, 0.2, 10, "m")
    if count and not before.girder_offsets_m and not {"section", "girder_area_m2"} & fields.keys():
        raise InputError("give the girders' section")
    if section := fields.pop("section", None):
        fields = section.deck_fields | fields
    if {"girder_count", "girder_spacing_m", "width_m"} & changes.keys():
        spread_m = (count - 1) * spacing_m
        if count and "width_m" not in fields:
            overhangs_m = before.width_m - np.ptp(before.lines_m)
            fields["width_m"] = round(spread_m + float(overhangs_m), 4)
        width_m = fields.get("width_m", before.width_m)
        if spread_m > width_m:
            raise InputError(
                f"{count} girders {spacing_m:g} m apart do not fit in a width of {width_m:g} m"
            )
        fields |= {"girder_offsets_m": evenly(count, spacing_m, width_m), "bearing_offsets_m": ()}
    if not count:
        fields |= dict.fromkeys(SECTIONS["AASHTO I"].deck_fields, 0.0)
    if {"diaphragm_bays", "spans_m"} & changes.keys() or not count:
        bays = fields.pop("diaphragm_bays", diaphragm_bays(before)) * bool(count)
        fields["diaphragm_positions_m"] = diaphragms_at(fields.get("spans_m", before.spans_m), bays)
        if bays and not before.diaphragm_rigidity_n_m2:
            fields.setdefault("diaphragm_rigidity_n_m2", _DIAPHRAGM_N_M2)
    return replace(before, **fields)


def as_deck(girder: Girder) -> Deck:
    """A start, from a beam that was marked as more than one. The slab and spacing are guesses."""
    count = min(max(girder.girder_count, 2), MAX_GIRDERS)
    torsion_m4 = girder.area_m2**4 / (40 * girder.inertia_m4) / 4  # Saint-Venant's, for a thin web
    material = (girder.modulus_pa, girder.density_kg_m3)
    depth_m = min(max(girder.depth_m, 0.1), 6)
    changes = {
        **{name: getattr(girder, name) for name in NAMES},
        "spans_m": (girder.span_m,) * (1 + girder.continuous),
        "skew_deg": girder.skew_deg,
        "girder_count": count,
        "width_m": min((count - 1) * _USUAL_SPACING_M + 2 * _OVERHANG_M, 40),
        "girder_spacing_m": min(_USUAL_SPACING_M, 38 / (count - 1)),
        "section": Section(
            depth_m, depth_m / 2, girder.area_m2, girder.inertia_m4, torsion_m4, *material
        ),
    }
    return described_deck(changes, DECKS["prestressed"])


def _plain(name: str) -> str:
    return "".join(name.lower().replace("×", "x").replace("-", " ").split())
