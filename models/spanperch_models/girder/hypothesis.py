"""One hypothesis about a girder: a kind of beam, some cracks, and the numbers that go with them.

The numbers are logs (but for crack locations) with independent normal priors: the stiffness, the
six of `priors.PROPERTY_SD`, five drifts since the baseline, then four for each crack.
A softened zone counts as a crack with a length, whose compliance is that of a crack as flexible.
"""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Self

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.change import CrackHistory
from spanperch_core.girder import Girder
from spanperch_models.girder import beam, priors

CELLS = 40  # the uniform prior on a crack's location is a sum of this many Gaussians
# A hypothesis's numbers, up to its cracks. A drift is the baseline's value over this visit's.
STIFFNESS, PROPERTIES = 0, slice(1, 1 + beam.PROPERTY_COUNT)
MODULUS_DRIFT, MASS_DRIFT, BEARING_DRIFT, RESTRAINT_DRIFT, ROTARY_DRIFT, FIRST_CRACK = range(
    PROPERTIES.stop, PROPERTIES.stop + 6
)
# One visit's numbers are its frequency scale, the same `PROPERTIES`, and then its cracks.
FREQUENCY_SCALE, VISIT_CRACKS = 0, PROPERTIES.stop
A_CRACK = 4
LOCATION, COMPLIANCE, GROWTH, LENGTH = (
    slice(FIRST_CRACK + k, None, A_CRACK) for k in range(A_CRACK)
)
SHORTEST_ZONE = 0.03  # of the span
_NO_LENGTH = (-9.0, 0.01)
_ZONE_ODDS = 0.4  # against a crack
_GROWTH = {"new": (14.0, 0.01), "unchanged": (0.0, 0.04), "grown": (1.0, 0.7)}
_HISTORY_ODDS = {"new": 1.0, "unchanged": 0.6, "grown": 0.25}
_ABSENT = 8.0  # taken from a log, it leaves nothing that could be measured
_CRACK_ODDS = (1.0, 0.6, 0.3, 0.2)  # of each count, including the orders of its cracks


class BeamKind(Enum):
    """The values are prior probabilities."""

    AS_DRAWN = 0.3  # Euler-Bernoulli, even, on rigid pins
    WITHOUT_SHEAR = 0.03  # the same on real supports
    AS_BUILT = 0.67  # uneven, with shear, on real supports


class Drift(Enum):
    """What changed between visits, least first: each is a prior probability, and the standard
    deviations of modulus, mass, bearings, restraint and rotary inertia."""

    MODULUS = (0.75, (0.06, 0.003, 0.004, 0.02, 0.003))
    SURFACING = (0.15, (0.08, 0.08, 0.02, 0.04, 0.01))
    EVERYTHING = (0.1, (0.12, 0.08, 0.25, 0.25, 0.05))
    EVEN_LOSS = (0.01, (0.6, 0.08, 0.25, 0.25, 0.05))


@dataclass(frozen=True, eq=False)
class Hypothesis:
    kind: BeamKind
    drift: Drift
    cells: tuple[int, ...]
    histories: tuple[CrackHistory, ...]
    values: Floats
    # What a fit found. `cost` is the squared misfit of the data and the priors together.
    cost: float = np.inf
    log_evidence: float = -np.inf
    sds: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def intact(cls, girder: Girder, kind: BeamKind, drift: Drift) -> Self:
        blank = cls(kind, drift, (), (), np.empty(0))
        return replace(blank, values=blank.prior(girder)[0])

    @property
    def key(self) -> tuple[object, ...]:
        return (
            self.kind,
            self.drift,
            *sorted(zip(self.cells, self.histories, self.is_zone, strict=True)),
        )

    @property
    def locations(self) -> Floats:
        return self.values[LOCATION]

    @property
    def compliances(self) -> Floats:
        return np.exp(self.values[COMPLIANCE])

    @property
    def lengths(self) -> Floats:
        return np.exp(self.values[LENGTH])

    @property
    def is_zone(self) -> list[bool]:
        return [bool(each > np.log(SHORTEST_ZONE / 2)) for each in self.values[LENGTH]]

    @property
    def log_odds(self) -> float:
        odds = self.kind.value * self.drift.value[0] * _CRACK_ODDS[len(self.cells)]
        odds *= _ZONE_ODDS ** sum(self.is_zone)
        return float(np.log(odds * np.prod([_HISTORY_ODDS[h] / CELLS for h in self.histories])))

    def prior(self, girder: Girder) -> tuple[Floats, Floats]:
        """Means and standard deviations."""
        properties = priors.property_means(girder)
        if self.kind is BeamKind.WITHOUT_SHEAR:
            properties[[beam.SHEAR, beam.ROTARY]] -= _ABSENT
        means = [0, *properties, 0, 0, 0, 0, 0]
        sds = [priors.STIFFNESS_SD, *priors.PROPERTY_SD, *self.drift.value[1]]
        for cell, history, is_zone in zip(self.cells, self.histories, self.is_zone, strict=True):
            length = priors.ZONE_LENGTH if is_zone else _NO_LENGTH
            size = priors.zone_mean(girder) if is_zone else priors.CRACK_MEAN
            means += [(cell + 0.5) / CELLS, size, _GROWTH[history][0], length[0]]
            sds += [0.6 / CELLS, priors.CRACK_SD, _GROWTH[history][1], length[1]]
        return np.array(means), np.array(sds)

    def with_crack(
        self, location: float, compliance: float, history: CrackHistory = "new", length: float = 0.0
    ) -> Self:
        log_length = np.log(length) if length >= SHORTEST_ZONE / 2 else _NO_LENGTH[0]
        crack = [location, np.log(compliance), _GROWTH[history][0], log_length]
        cell = int(np.clip(location * CELLS, 0, CELLS - 1))
        return type(self)(
            self.kind,
            self.drift,
            (*self.cells, cell),
            (*self.histories, history),
            np.append(self.values, crack),
        )

    def without_crack(self, index: int) -> Self:
        return type(self)(
            self.kind,
            self.drift,
            self.cells[:index] + self.cells[index + 1 :],
            self.histories[:index] + self.histories[index + 1 :],
            np.delete(self.values, FIRST_CRACK + A_CRACK * index + np.arange(A_CRACK)),
        )

    def without_cracks(self) -> Self:
        return type(self)(self.kind, self.drift, (), (), self.values[:FIRST_CRACK])


def are_all_new(values: Floats) -> bool:
    """Whether the baseline has none of the cracks of these hypotheses, [hypothesis, number]."""
    return bool((values[:, GROWTH] > _ABSENT).all())


def visit_map(crack_count: int, is_baseline: bool) -> Floats:
    """From a hypothesis's numbers to one visit's: its log frequency scale, the logs of the beam's
    properties, then each crack's location, each one's log compliance, and each one's log length."""
    locations = slice(VISIT_CRACKS, VISIT_CRACKS + crack_count)
    compliances = slice(locations.stop, locations.stop + crack_count)
    matrix = np.zeros((compliances.stop + crack_count, FIRST_CRACK + A_CRACK * crack_count))
    scale, properties, identity = matrix[FREQUENCY_SCALE], matrix[PROPERTIES], np.eye(crack_count)
    scale[STIFFNESS] = 0.5
    properties[:, PROPERTIES] = priors.TO_PROPERTIES
    matrix[locations, LOCATION] = matrix[compliances, COMPLIANCE] = identity
    matrix[compliances.stop :, LENGTH] = identity
    if is_baseline:
        matrix[compliances, GROWTH] = -identity
        scale[MODULUS_DRIFT], scale[MASS_DRIFT] = 0.5, -0.5
        properties[beam.ROTARY, MASS_DRIFT], properties[beam.ROTARY, ROTARY_DRIFT] = -1, 1
        # A stiffer beam finds the same bearings softer, and the same restraint weaker.
        properties[beam.BEARINGS, MODULUS_DRIFT] = properties[beam.BEARINGS, BEARING_DRIFT] = 1
        properties[beam.RESTRAINTS, MODULUS_DRIFT] = -0.6
        properties[beam.RESTRAINTS, RESTRAINT_DRIFT] = 1
    return matrix
