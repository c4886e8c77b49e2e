"""What the frame's method shows for its finding. Plain values."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from spanperch_core.change import CrackHistory

type PierState = Literal["intact", "minor", "moderate", "severe"]


@dataclass(frozen=True)
class PierFinding:
    """The likeliest state, and the probability of each from intact to severe."""

    state: PierState
    probability: float
    probabilities: tuple[float, ...] = ()
    since_baseline: CrackHistory | None = None

    @property
    def is_damaged(self) -> bool:
        return self.state != "intact"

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
class FrameEvidence:
    """`scenario` is the likeliest of the pier paper's six."""

    kind: ClassVar[str] = "frame"
    places_losses: ClassVar[bool] = False  # it grades piers instead

    piers: tuple[PierFinding, ...] | None = None
    cnn: CnnEstimate | None = None
    scenario: int | None = None
