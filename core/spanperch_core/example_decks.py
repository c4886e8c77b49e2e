"""The decks that the demo and the form offer. None is a real bridge."""

from typing import Any

from spanperch_core.deck import Deck
from spanperch_core.sections import CONCRETE, SECTIONS, Section, box, tee


def evenly(count: int, spacing_m: float, width_m: float) -> tuple[float, ...]:
    """Offsets about the middle of the deck."""
    return tuple(round(width_m / 2 + spacing_m * (k - (count - 1) / 2), 4) for k in range(count))


def _on_girders(
    spans_m: tuple[float, ...], count: int, spacing_m: float, section: Section, **others: Any
) -> Deck:
    width_m = round((count - 1) * spacing_m + min(2.0, spacing_m), 4)
    usual: dict[str, Any] = {
        "slab_depth_m": 0.2,
        "girder_offsets_m": evenly(count, spacing_m, width_m),
    }
    return Deck(spans_m, width_m, **_FINISHES | usual | section.deck_fields | others)


_FINISHES: dict[str, Any] = {
    "slab_modulus_pa": CONCRETE[0],
    "slab_density_kg_m3": CONCRETE[1],
    "surfacing_kg_m2": 120.0,
    "barrier_kg_m": 500.0,
}
DECKS = {
    "prestressed": _on_girders(
        (24.0,),
        5,
        2.4,
        SECTIONS["AASHTO IV"],
        skew_deg=20.0,
        diaphragm_positions_m=(0.0, 12.0, 24.0),
        diaphragm_rigidity_n_m2=4e8,
    ),
    "steel": _on_girders(
        (20.0, 26.0, 20.0),
        4,
        2.6,
        SECTIONS["W36x194"],
        diaphragm_positions_m=(0.0, 6.7, 13.3, 20.0, 26.5, 33.0, 39.5, 46.0, 52.7, 59.3, 66.0),
        diaphragm_rigidity_n_m2=1e8,
    ),
    "tee": _on_girders(
        (14.0,),
        4,
        2.3,
        tee(0.85, 0.4),
        diaphragm_positions_m=(0.0, 14.0),
        diaphragm_rigidity_n_m2=3e8,
    ),
    "slab": Deck((10.0,), 9.0, 0.55, skew_deg=15.0, **_FINISHES),
    "boxes": _on_girders((18.0,), 8, 1.22, box(0.84, 1.22, 0.13), slab_depth_m=0.14),
}
