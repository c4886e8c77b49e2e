"""What an analysis concludes. Plain values."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self, get_args

from spanperch_core.change import CrackHistory, ModalChange, OverallChange, Status
from spanperch_core.deck_evidence import DeckEvidence
from spanperch_core.frame_evidence import FrameEvidence
from spanperch_core.girder_evidence import GirderEvidence

type Verdict = Literal["damaged", "intact", "inconclusive"]
type Evidence = GirderEvidence | FrameEvidence | DeckEvidence
type Interval = tuple[float, float]

EVIDENCE = {each.kind: each for each in get_args(Evidence.__value__)}
_ADVICE = "Repeat pass {}: "


@dataclass(frozen=True)
class Damage:
    """One crack, or a loss over `length_m` about its location.

    The location's intervals together hold 90% of the probability. On a deck, the loss is of one
    `girder`, or of `width_m` of the slab about `offset_m`. Spans and girders count from 1.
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
    offset_m: float | None = None
    width_m: float | None = None
    girder: int | None = None
    span: int | None = None
    mirror_probability: float | None = None  # that it is at `mirror_m` instead


@dataclass(frozen=True)
class PassFault:
    """Why a pass should be repeated. `sensor` is None where the whole pass is at fault."""

    pass_name: str
    sensor: str | None
    kind: str
    message: str

    @classmethod
    def caused_by(cls, pass_name: str, sensor: str | None, kind: str, cause: str) -> Self:
        return cls(pass_name, sensor, kind, _ADVICE.format(pass_name) + cause)

    @property
    def cause(self) -> str:
        """Without the advice to repeat it. Not a field, since stored findings hold the message."""
        return self.message.removeprefix(_ADVICE.format(self.pass_name))


@dataclass(frozen=True)
class Finding:
    """`evidence` is what its method shows for it, and None where only modes were found.

    `trained_model` names the bridge's own model where it stood in for the bundled networks, and
    `model_note` says why one was passed over. `baseline_note` says why a baseline was.
    """

    file: str
    verdict: Verdict
    reasons: tuple[str, ...] = ()
    damage: tuple[Damage, ...] = ()
    evidence: Evidence | None = None
    frequencies_hz: tuple[float, ...] = ()
    not_examined: tuple[str, ...] = ()
    pass_faults: tuple[PassFault, ...] = ()
    baseline: str | None = None
    change: ModalChange | None = None
    simulated: bool = False
    model_versions: dict[str, str] = field(default_factory=dict)
    trained_model: str | None = None
    model_note: str | None = None
    overall_change: OverallChange | None = None
    baseline_note: str | None = None
    baseline_temperature_c: float | None = None
    visits_since: tuple[str, ...] = ()  # the baseline, from which its seasons were learnt

    @property
    def cracks(self) -> tuple[Damage, ...]:
        """Every loss that has a place: all but an even one over the whole structure."""
        return tuple(x for x in self.damage if x.length_m is None or x.probability is not None)

    @property
    def status(self) -> Status:
        """Against the baseline. Damage is no change only where it is known to have been there."""
        piers = [each for each in getattr(self.evidence, "piers", None) or () if each.is_damaged]
        losses = (*self.damage, *getattr(self.evidence, "bearings", ()), *piers)
        histories = {loss.since_baseline for loss in losses}
        if histories & {"new", "grown"} or self.even_loss_pct is not None:
            return "changed"
        if self.verdict == "intact" and self.baseline is not None:
            return "unchanged"
        status = self.change.status if self.change else "baseline"
        is_undated = self.verdict == "damaged" and histories != {"unchanged"}
        return "baseline" if status == "unchanged" and is_undated else status

    @property
    def even_loss_pct(self) -> float | None:
        return self.overall_change.loss_pct if self.overall_change else None

    def to_json(self) -> dict[str, Any]:
        """Ready for `json.dumps`, with the evidence's keys beside the rest and None left out."""
        values = asdict(self, dict_factory=lambda items: {k: v for k, v in items if v is not None})
        if self.evidence:
            values["method"] = self.evidence.kind
            if not self.evidence.places_losses:
                del values["damage"]
        shown: dict[str, Any] = values.pop("evidence", {})
        return values | {"status": self.status, "modes": ()} | shown
