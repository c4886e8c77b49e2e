"""How a bridge's modes differ from its baseline's. Plain values, as in a finding."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModeChange:
    baseline_hz: float
    frequency_hz: float
    shift_pct: float
    shift_sd_pct: float
    flagged: bool
    mac: float | None = None


@dataclass(frozen=True)
class ModalChange:
    modes: tuple[ModeChange, ...]
