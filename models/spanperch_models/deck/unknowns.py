"""What a deck's drawings do not say, and how far a season moves each thing.

Every unknown is the logarithm of a factor on some terms of the energy, with a normal prior.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from spanperch_core.deck import Deck

_SLAB = ("slab bending", "slab stretching", "slab shear")
_GIRDER = ("girder", "girder torsion", "girder shear")
_STEEL_PA = 1e11


@dataclass(frozen=True)
class Unknown:
    """`sd` is about the drawings, and `season_sd` between two visits.

    One with a `works` sentence changes only by such works, and then by about `works_sd`.
    """

    name: str
    terms: tuple[str, ...]
    sd: float
    season_sd: float
    member: int | None = None
    works: str = ""
    works_sd: float = 0.0


def unknowns_of(deck: Deck) -> list[Unknown]:
    return list(_unknowns(deck))


def _unknowns(deck: Deck) -> Iterator[Unknown]:
    is_concrete = deck.girder_modulus_pa < _STEEL_PA
    members = (*_SLAB, *_GIRDER, "barrier", "diaphragm")
    yield Unknown("overall stiffness", (*members, "bearing", "friction"), 0.05, 0.15)
    yield Unknown("concrete", _SLAB + _GIRDER * is_concrete, 0.15, 0.05)
    yield Unknown("slab", _SLAB, 0.1, 0.01)
    yield Unknown("slab's bending", ("slab bending",), 0.12, 0.06)
    yield Unknown("slab's shear", ("slab shear",), 1.2, 0.03)
    yield Unknown("surfacing", ("surfacing mass",), 0.45, 0.25)
    yield Unknown("bearings", ("bearing",), 1.0, 0.18)
    yield Unknown("friction", ("friction",), 1.2, 0.4)
    yield Unknown("side guides", ("guide",), 1.5, 0.15)
    for support in range(len(deck.supports_m)):
        yield Unknown(f"support {support + 1}", ("bearing",), 0.3, 0.04, support)
        yield Unknown(f"friction at support {support + 1}", ("friction",), 0.4, 0.08, support)
    if deck.diaphragm_positions_m:
        yield Unknown("diaphragms", ("diaphragm",), 0.9, 0.05)
    if deck.girder_offsets_m:
        yield Unknown("girders' shear", ("girder shear",), 1.2, 0.03)
        yield Unknown("girders' torsion", ("girder torsion",), 0.5, 0.02)
    for line in range(len(deck.girder_offsets_m)):
        yield Unknown(f"girder {line + 1}", _GIRDER, 0.04 if is_concrete else 0.02, 0.004, line)
    if deck.barrier_kg_m:
        yield Unknown("barriers", ("barrier",), 1.3, 0.05)
        for side, word in enumerate(("left", "right")):
            works = f"the {word} barrier has been changed"
            yield Unknown(f"{word} barrier", ("barrier",), 0.25, 0.02, side, works, 1.0)
            yield Unknown(f"{word} barrier's mass", ("barrier mass",), 0.1, 0.005, side, works, 0.5)
