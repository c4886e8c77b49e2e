"""What modal analysis gives. Every `_sd` is one standard deviation."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from spanperch_core.arrays import Complexes, Floats, Integers
from spanperch_core.location import Location


@dataclass(frozen=True)
class Point:
    """A place that was measured, in one pass or several."""

    name: str
    location: Location = field(default_factory=Location)

    @property
    def position_m(self) -> float | None:
        return self.location.along_m


@dataclass(frozen=True, eq=False)
class Pole:
    """One resonance in one segment. `shape` has an entry for each of the segment's channels.

    `evidence` is the log-likelihood that the spectrum gains by it, beyond what chance would give.
    """

    frequency_hz: float
    frequency_sd_hz: float
    damping_ratio: float
    damping_sd: float
    shape: Complexes
    shape_sd: Floats
    evidence: float = 0.0

    @property
    def half_width_hz(self) -> float:
        return self.frequency_hz * abs(self.damping_ratio)


@dataclass(frozen=True, eq=False)
class Measurement:
    """A shape as the data alone give it, at any scale, for a model to be fitted to."""

    points: Integers
    shape: Floats
    covariance: Floats


@dataclass(frozen=True, eq=False)
class Mode:
    """`shape` has an entry for each point, peaks at 1, and is NaN where it could not be joined.

    `measurement` is known where all passes were fitted together. `confidence` runs from 0 to 1, and
    is a half where the evidence is just enough. It is a score, not a probability. A table's modes
    have a `name`, and need no pairing.
    """

    frequency_hz: float
    frequency_sd_hz: float
    damping_ratio: float
    damping_sd: float
    shape: Floats
    shape_sd: Floats
    pass_names: tuple[str, ...]
    measurement: Measurement | None = None
    confidence: float = 1.0
    name: str = ""

    @property
    def half_width_hz(self) -> float:
        return self.frequency_hz * abs(self.damping_ratio)


@dataclass(frozen=True)
class Harmonic:
    frequency_hz: float
    cause: str


@dataclass(frozen=True, eq=False)
class ModalAnalysis:
    """`modes` are sure. A `doubtful` one may be real, but is too faint or too odd to rely on."""

    points: tuple[Point, ...]
    modes: tuple[Mode, ...]
    harmonics: tuple[Harmonic, ...] = ()
    notes: tuple[str, ...] = ()
    doubtful: tuple[Mode, ...] = ()

    def below(self, top_hz: float) -> ModalAnalysis:
        def kept[Peak: (Mode, Harmonic)](peaks: tuple[Peak, ...]) -> tuple[Peak, ...]:
            return tuple(peak for peak in peaks if peak.frequency_hz <= top_hz)

        modes, doubtful = kept(self.modes), kept(self.doubtful)
        return replace(self, modes=modes, doubtful=doubtful, harmonics=kept(self.harmonics))

    def to_json(self) -> dict[str, Any]:
        return {
            "modes": [self._mode_json(mode) for mode in self.modes],
            "doubtful": [self._mode_json(mode) for mode in self.doubtful],
            "harmonics": [vars(harmonic) for harmonic in self.harmonics],
            "notes": list(self.notes),
        }

    def _mode_json(self, mode: Mode) -> dict[str, Any]:
        known = np.flatnonzero(np.isfinite(mode.shape))
        return {
            "frequency_hz": mode.frequency_hz,
            "frequency_sd_hz": mode.frequency_sd_hz,
            "damping_ratio": mode.damping_ratio,
            "damping_sd": mode.damping_sd,
            "confidence": round(mode.confidence, 3),
            "shape": mode.shape[known].tolist(),
            "shape_sd": mode.shape_sd[known].tolist(),
            "points": [self.points[index].name for index in known],
            "positions_m": [self.points[index].position_m for index in known],
            "offsets_m": [self.points[index].location.across_m for index in known],
            "passes": list(mode.pass_names),
        }


def mac(first: Floats | Complexes, second: Floats | Complexes) -> float:
    """The modal assurance criterion: 1 for shapes that differ only in scale, 0 for orthogonal."""
    norms = np.vdot(first, first).real * np.vdot(second, second).real
    return float(abs(np.vdot(first, second)) ** 2 / norms) if norms > 0 else 0.0
