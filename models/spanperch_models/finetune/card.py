"""What a model was trained for, and how it did on cases that it never saw. Plain values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from spanperch_core.arrays import Flags, Floats
from spanperch_models.finetune.subject import Subject

# In standard errors of the paired difference.
_CLEAR_GAIN = 2.5
_TOLERATED_LOSS = 1.5


@dataclass(frozen=True)
class Estimate:
    """One calibrated number, with the interval that holds 90% of its probability."""

    name: str
    unit: str
    median: float
    interval_90: tuple[float, float]

    @classmethod
    def of(cls, name: str, unit: str, draws: Floats | list[float]) -> Self:
        low, median, high = (float(f"{q:.3g}") for q in np.quantile(draws, [0.05, 0.5, 0.95]))
        return cls(name, unit, median, (low, high))


@dataclass(frozen=True)
class Measure:
    """Both models' means over the same cases. `bundled` is None where it cannot run at all.

    A trained model that is short of `needed` would mislead, whatever the bundled one does.
    """

    name: str
    unit: str
    more_is_better: bool
    bundled: float | None
    trained: float
    standard_error: float  # of their difference
    needed: float | None = None

    @classmethod
    def share(
        cls, name: str, bundled: Floats | Flags | None, trained: Floats | Flags, needed: float = 0
    ) -> Self:
        rival = None if bundled is None else 100.0 * bundled
        return cls(name, "%", True, *_paired(rival, 100.0 * trained), needed or None)

    @classmethod
    def error(cls, name: str, unit: str, bundled: Floats, trained: Floats) -> Self:
        return cls(name, unit, False, *_paired(bundled, trained))

    @property
    def gain(self) -> float:
        return (self.trained - (self.bundled or 0)) * (1 if self.more_is_better else -1)

    @property
    def is_better(self) -> bool:
        return self.gain > _CLEAR_GAIN * self.standard_error

    @property
    def is_worse(self) -> bool:
        return self.gain < -_TOLERATED_LOSS * self.standard_error

    @property
    def falls_short(self) -> bool:
        return self.needed is not None and self.trained < self.needed


@dataclass(frozen=True)
class Card:
    """With no `calibration`, the bridge was taken from its drawings, and `notes` say why."""

    subject: Subject
    calibration: tuple[Estimate, ...]
    notes: tuple[str, ...]
    cases: int
    measures: tuple[Measure, ...]
    bundled_version: str
    steps: int
    seed: int
    device: str

    @property
    def beats_bundled(self) -> bool:
        """Clearly better by one measure, and worse by none."""
        spoilt = any(each.is_worse or each.falls_short for each in self.measures)
        return not spoilt and any(each.is_better for each in self.measures)


def _paired(bundled: Floats | None, trained: Floats) -> tuple[float | None, float, float]:
    differences = trained if bundled is None else trained - bundled
    error = float(np.std(differences, ddof=1) / np.sqrt(len(differences)))
    rival = None if bundled is None else round(float(bundled.mean()), 3)
    return rival, round(float(trained.mean()), 3), round(error, 3)
