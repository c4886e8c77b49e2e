"""What an analysis concludes. Plain values, so that its JSON is the object itself."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from spanperch_core.change import ModalChange, OverallChange

type Verdict = Literal["damaged", "intact", "inconclusive"]
type CrackHistory = Literal["new", "grown", "unchanged"]
type PierState = Literal["intact", "minor", "moderate", "severe"]
type Interval = tuple[float, float]


@dataclass(frozen=True)
class Damage:
    """One crack, or a loss over `length_m` about its location.

    The location's intervals together hold 90% of the probability.
    """

    location_m: float
    location_90_m: tuple[Interval, ...]
    severity_pct: float
    severity_90_pct: Interval
    mirror_m: float | None = None
    since_baseline: CrackHistory | None = None
    baseline_severity_pct: float | None = None
    probability: float | None = None  # that it is there at all
    length_m: float | None = None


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
class PassFault:
    """Why a pass should be repeated. `sensor` is None where the whole pass is at fault."""

    pass_name: str
    sensor: str | None
    kind: str
    message: str


@dataclass(frozen=True)
class PierFinding:
    """The likeliest state, and the probability of each from intact to severe."""

    state: PierState
    probability: float
    probabilities: tuple[float, ...] = ()

    @property
    def is_settled(self) -> bool:
        return self.probability >= 0.9

    @property
    def is_doubtfully_intact(self) -> bool:
        return self.state == "intact" and not self.is_settled


@dataclass(frozen=True)
class CnnEstimate:
    piers: tuple[PierState, ...]
    scenario: int | None = None


@dataclass(frozen=True)
class Finding:
    """`damage` is None for a frame, and `piers` for a girder.

    `crack_probability` is the chance of a crack in each short stretch of the span.
    `detection_limit_pct` is the loss of bending stiffness that this visit would have found, and
    `new_damage_limit_pct` the smaller loss that it would have found if new since the baseline.
    `trained_model` names the bridge's own model where it stood in for the bundled networks, and
    `model_note` says why one was passed over. `baseline_note` says why a baseline was.
    """

    file: str
    verdict: Verdict
    reasons: tuple[str, ...] = ()
    damage: tuple[Damage, ...] | None = ()
    wavenet: NetworkEstimate | None = None
    frequencies_hz: tuple[float, ...] = ()
    crack_probability: AlongSpan | None = None
    detection_limit_pct: AlongSpan | None = None
    new_damage_limit_pct: AlongSpan | None = None
    not_examined: tuple[str, ...] = ()
    modes: tuple[FittedMode, ...] = ()
    pass_faults: tuple[PassFault, ...] = ()
    piers: tuple[PierFinding, ...] | None = None
    cnn: CnnEstimate | None = None
    scenario: int | None = None
    baseline: str | None = None
    change: ModalChange | None = None
    simulated: bool = False
    model_versions: dict[str, str] = field(default_factory=dict)
    trained_model: str | None = None
    model_note: str | None = None
    overall_change: OverallChange | None = None
    baseline_note: str | None = None

    @property
    def cracks(self) -> tuple[Damage, ...]:
        return tuple(loss for loss in self.damage or () if loss.length_m is None)

    @property
    def even_loss_pct(self) -> float | None:
        return self.overall_change.loss_pct if self.overall_change else None

    def to_json(self) -> dict[str, Any]:
        """Ready for `json.dumps`, with absent values left out."""
        values = asdict(self, dict_factory=lambda items: {k: v for k, v in items if v is not None})
        if self.piers is not None:
            values.pop("damage", None)
        return values
