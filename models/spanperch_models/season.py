"""How far the weather alone can move a bridge's frequencies between two visits, in percent.

The rates bracket those of the Z24 bridge: about -0.1% a degree, and +0.7% a degree of frost.
"""

from dataclasses import dataclass
from typing import Self

from spanperch_core.recording import Recording

_FALL_PCT_A_DEGREE = (0.05, 0.2)
FROST_BELOW_C = 2.0
_RISE_PCT_A_DEGREE_OF_FROST = (0.0, 1.4)  # a deck with no surfacing may not stiffen at all
_SCATTER_PCT_A_DEGREE_OF_FROST = 0.3  # between two frosts of the same depth
_SCATTER_PCT = 3.0  # what the deck's temperature does not tell: gradients, moisture, bearings
_UNNOTED_PCT = 5.0


@dataclass(frozen=True)
class Season:
    """The deck's temperature at the baseline and at the visit. One not noted is taken as mild."""

    baseline_c: float | None = None
    visit_c: float | None = None

    @classmethod
    def between(cls, baseline: Recording, visit: Recording) -> Self:
        return cls(baseline.temperature_c, visit.temperature_c)

    @property
    def warming_c(self) -> float | None:
        if self.baseline_c is None or self.visit_c is None:
            return None
        return self.visit_c - self.baseline_c

    @property
    def thermal_pct(self) -> tuple[float, float]:
        """The least and the greatest shift that the temperatures themselves would give."""
        then, now = (
            0.0 if noted_c is None else max(FROST_BELOW_C - noted_c, 0.0)
            for noted_c in (self.baseline_c, self.visit_c)
        )
        frost = [rate * (now - then) for rate in _RISE_PCT_A_DEGREE_OF_FROST]
        scatter = _SCATTER_PCT_A_DEGREE_OF_FROST * min(then, now)
        mild = [-_UNNOTED_PCT, _UNNOTED_PCT]
        if self.warming_c is not None:
            mild = [-rate * self.warming_c for rate in _FALL_PCT_A_DEGREE]
        return min(mild) + min(frost) - scatter, max(mild) + max(frost) + scatter

    @property
    def allowed_pct(self) -> tuple[float, float]:
        """The least and the greatest shift of a sound bridge."""
        low, high = self.thermal_pct
        scatter = 0.0 if self.warming_c is None else _SCATTER_PCT
        return low - scatter, high + scatter

    @property
    def words(self) -> str:
        if self.warming_c is None:
            return "with the temperature not noted on both visits"
        return f"from {self.baseline_c:.0f} °C to {self.visit_c:.0f} °C"
