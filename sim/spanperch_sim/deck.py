"""A deck as it really is: what its drawings leave out, and what is wrong with it."""

from dataclasses import dataclass, replace

import numpy as np

from spanperch_core.deck import Deck
from spanperch_core.errors import require_between


@dataclass(frozen=True)
class Zone:
    """A share of one composite girder's bending stiffness, or of one strip's, lost over a length.

    `line` counts from 1 at the left, and `location_m` is the middle of the length.
    """

    line: int
    location_m: float
    length_m: float
    severity_pct: float

    def __post_init__(self) -> None:
        require_between("a zone's length", self.length_m, 0.1, 400, "m")
        require_between("a zone's severity", self.severity_pct, 0, 90, "%")

    def require_on(self, deck: Deck) -> None:
        require_between(f"a zone's {deck.line_word}", self.line, 1, len(deck.lines_m))
        require_between("a zone's position", self.location_m, 0, deck.length_m, "m")


@dataclass(frozen=True)
class SoftBearing:
    """Supports and lines count from 1. `stiffness_pct` is what is left."""

    support: int
    line: int
    stiffness_pct: float = 5.0

    def __post_init__(self) -> None:
        require_between("a bearing's stiffness", self.stiffness_pct, 0, 100, "%")

    def require_on(self, deck: Deck) -> None:
        require_between("a bearing's support", self.support, 1, len(deck.supports_m))
        require_between(f"a bearing's {deck.line_word}", self.line, 1, len(deck.lines_m))


@dataclass(frozen=True)
class DeckStructure:
    """Factors multiply what `deck` says. Springs are those of one bearing, at the soffit.

    `slab_bending_factor` is for surfacing that stiffens in the cold, and `friction_n_m` is a
    bearing's stiffness along the bridge.
    """

    deck: Deck
    zones: tuple[Zone, ...] = ()
    soft_bearings: tuple[SoftBearing, ...] = ()
    slab_factor: float = 1.0
    slab_bending_factor: float = 1.0
    girder_factors: tuple[float, ...] = (1.0,)
    diaphragm_factor: float = 1.0
    surfacing_factor: float = 1.0
    barrier_rigidity_n_m2: float = 0.0
    bearing_n_m: float = 2.5e9
    friction_n_m: float = 4e7

    def __post_init__(self) -> None:
        for zone in self.zones:
            zone.require_on(self.deck)
        for bearing in self.soft_bearings:
            bearing.require_on(self.deck)


def draw_as_built(deck: Deck, rng: np.random.Generator) -> DeckStructure:
    """One sound deck that the drawings might describe."""
    concrete = rng.uniform(0.9, 1.2)
    scatter = rng.normal(1, 0.03, len(deck.lines_m))
    return DeckStructure(
        deck,
        slab_factor=concrete * rng.uniform(0.95, 1.05),
        girder_factors=tuple(concrete * scatter) if _has_concrete_girders(deck) else (1.0,),
        diaphragm_factor=rng.uniform(0.3, 1),
        surfacing_factor=rng.uniform(0.7, 1.5),
        barrier_rigidity_n_m2=rng.uniform(0, 7e8) * (deck.barrier_kg_m > 0),
        bearing_n_m=1e9 * 5 ** rng.random(),
        friction_n_m=1e7 * 20 ** rng.random(),
    )


def in_another_season(structure: DeckStructure, rng: np.random.Generator) -> DeckStructure:
    concrete = rng.uniform(0.96, 1.04)
    girders = concrete if _has_concrete_girders(structure.deck) else 1.0
    return replace(
        structure,
        slab_factor=structure.slab_factor * concrete,
        girder_factors=tuple(each * girders for each in structure.girder_factors),
        slab_bending_factor=rng.uniform(1, 1.1),
        bearing_n_m=structure.bearing_n_m * rng.uniform(0.85, 1.15),
        friction_n_m=structure.friction_n_m * 1.5 ** rng.uniform(-1, 1),
    )


def _has_concrete_girders(deck: Deck) -> bool:
    return 0 < deck.girder_modulus_pa < 1e11
