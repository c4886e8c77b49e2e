"""What the beam's method shows for its finding. Plain values."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class NetworkEstimate:
    location_m: float
    severity_pct: float


@dataclass(frozen=True)
class AlongSpan:
    positions_m: tuple[float, ...]
    values: tuple[float, ...]


@dataclass(frozen=True)
class FittedMode:
    """A measured mode beside the fitted beam's. Shapes peak near 1."""

    order: int
    frequency_hz: float
    frequency_sd_hz: float
    damping_ratio: float
    fitted_frequency_hz: float
    measured_shape: AlongSpan
    fitted_shape: AlongSpan


@dataclass(frozen=True)
class GirderEvidence:
    """`crack_probability` is the chance of a crack in each short stretch of the span.

    `detection_limit_pct` is the loss of bending stiffness that this visit would have found, and
    `new_damage_limit_pct` the smaller loss that it would have found if new since the baseline.
    """

    kind: ClassVar[str] = "girder"
    places_losses: ClassVar[bool] = True

    wavenet: NetworkEstimate | None = None
    crack_probability: AlongSpan | None = None
    detection_limit_pct: AlongSpan | None = None
    new_damage_limit_pct: AlongSpan | None = None
    modes: tuple[FittedMode, ...] = ()
