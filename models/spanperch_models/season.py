"""How far the weather alone can move a bridge's frequencies between two visits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from spanperch_core.recording import Recording
from spanperch_models.expectation import FROST_BELOW_C, Expectation, Reading


@dataclass(frozen=True)
class Season:
    """The deck's temperature at the baseline and at the visit. One not noted is taken as mild.

    `learnt` is what the visits since the baseline have shown, if there were any.
    """

    baseline_c: float | None = None
    visit_c: float | None = None
    learnt: Expectation | None = None

    @classmethod
    def between(cls, baseline: Recording, visit: Recording) -> Self:
        return cls(baseline.temperature_c, visit.temperature_c)

    @cached_property
    def allowed_pct(self) -> tuple[float, float]:
        """The least and the greatest shift that a sound bridge's modes would share."""
        known = self.learnt or Expectation.from_first(Reading.level(1, self.baseline_c))
        low, high = np.expm1(np.divide(known.shared_range(self.visit_c, self._is_noted), 100))
        if self.baseline_c is not None and self.baseline_c < FROST_BELOW_C:  # no thaw stiffens
            high = min(high, Season(FROST_BELOW_C, self.visit_c).allowed_pct[1] / 100)
        return 100 * float(low), 100 * float(high)

    @property
    def words(self) -> str:
        if not self._is_noted:
            return "with the temperature not noted on both visits"
        return f"from {self.baseline_c:.0f} °C to {self.visit_c:.0f} °C"

    @property
    def _is_noted(self) -> bool:
        return self.baseline_c is not None and self.visit_c is not None
