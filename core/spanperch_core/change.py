"""How a bridge's modes differ from its baseline's. Plain values, as in a finding."""

from dataclasses import dataclass
from typing import Literal

type Status = Literal["baseline", "unchanged", "changed"]
type CrackHistory = Literal["new", "grown", "unchanged"]

MOVED_SDS = 3.5


@dataclass(frozen=True)
class CurvatureChange:
    """Of a shape that peaks at 1. `peak_m` is where it grew beyond its uncertainty, if at all."""

    positions_m: tuple[float, ...]
    change_per_m2: tuple[float, ...]
    sd_per_m2: tuple[float, ...]
    peak_m: float | None = None


@dataclass(frozen=True)
class ModeChange:
    """`flagged` means that the frequency moved by more than the season explains.

    An `ambiguous` pair may be two different modes. `expected_pct` holds 95% of a sound bridge's
    shifts.
    """

    baseline_hz: float
    frequency_hz: float
    shift_pct: float
    shift_sd_pct: float
    flagged: bool
    mac: float | None = None
    curvature: CurvatureChange | None = None
    ambiguous: bool = False
    expected_pct: tuple[float, float] | None = None

    @property
    def has_moved(self) -> bool:
        """By more than it does between two records on one day."""
        return abs(self.shift_pct) > MOVED_SDS * self.shift_sd_pct and not self.ambiguous


@dataclass(frozen=True)
class ModalChange:
    """`summary` is one sentence for the user, and `notes` are cautions on reading it.

    `lost_hz` are the baseline's modes whose absence is itself a change.
    """

    modes: tuple[ModeChange, ...]
    only_in_baseline_hz: tuple[float, ...] = ()
    only_in_visit_hz: tuple[float, ...] = ()
    summary: str = ""
    notes: tuple[str, ...] = ()
    lost_hz: tuple[float, ...] = ()

    @property
    def flagged(self) -> bool:
        return bool(self.lost_hz) or any(mode.flagged for mode in self.modes)

    @property
    def status(self) -> Status:
        if self.flagged:
            return "changed"
        return "unchanged" if self.modes or self.only_in_baseline_hz else "baseline"


@dataclass(frozen=True)
class OverallChange:
    """The shift that all frequencies share, beyond what local damage accounts for.

    `season_pct` is the range that a sound bridge could show. `loss_pct` is the stiffness lost
    throughout, where the shift is surely under that range.
    """

    shift_pct: float
    shift_sd_pct: float
    season_pct: tuple[float, float] | None = None
    loss_pct: float | None = None
