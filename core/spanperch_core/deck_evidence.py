"""What the deck's method shows for its finding. Plain values."""

from dataclasses import dataclass
from typing import ClassVar

from spanperch_core.change import CrackHistory


@dataclass(frozen=True)
class OverDeck:
    """`values` has a row for each girder or strip, with an entry for each position."""

    positions_m: tuple[float, ...]
    offsets_m: tuple[float, ...]
    values: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class DeckMode:
    """A measured mode. Its shape peaks at 1, and has an entry for each position and offset.

    The predicted frequency is that of the drawings' likest mode, where one is like it.
    """

    frequency_hz: float
    frequency_sd_hz: float
    damping_ratio: float
    damping_sd: float
    positions_m: tuple[float, ...]
    offsets_m: tuple[float, ...]
    shape: tuple[float, ...]
    shape_sd: tuple[float, ...]
    predicted_frequency_hz: float | None = None


@dataclass(frozen=True)
class BearingLoss:
    """Soft or lost: `stiffness_pct` is what is left. Supports and girders count from 1."""

    support: int
    offset_m: float
    stiffness_pct: float
    probability: float
    girder: int | None = None
    since_baseline: CrackHistory | None = None


@dataclass(frozen=True)
class DeckEvidence:
    """`detection_limit_pct` is the loss over `limit_length_m` that this visit would have found.

    With a baseline, `new_damage_limit_pct` is the smaller one that it would have found if new.
    """

    kind: ClassVar[str] = "deck"
    places_losses: ClassVar[bool] = True

    modes: tuple[DeckMode, ...] = ()
    bearings: tuple[BearingLoss, ...] = ()
    detection_limit_pct: OverDeck | None = None
    new_damage_limit_pct: OverDeck | None = None
    limit_length_m: float | None = None
