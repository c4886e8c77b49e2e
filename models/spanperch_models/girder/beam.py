"""The beam that is fitted: modes and their derivatives, for a batch of beams at once.

Lengths are in spans, and EI = m = 1. Inertia loads are expanded in Legendre polynomials, so the
eigenvalues of the flexibility matrix G = ∫ M Mᵀ / EI + s ∫ V Vᵀ + Σ b R Rᵀ are 1 / ω². Cracks,
shear (s) and bearings (b) all enter G linearly. End restraint adds two redundant moments.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.polynomial import legendre

from spanperch_core.arrays import Floats
from spanperch_core.crack import spread_integral

MAX_ORDER = 7
TERMS = 22  # polynomials for deflection
_ROTATION_TERMS = 14
_EDGES = np.linspace(0, 1, 161)
CELL_CENTRES = (_EDGES[1:] + _EDGES[:-1]) / 2
# Columns of a beam's `properties`, which are EI/κGAL², I/AL², EI/kL³ twice and kL/EI twice.
SHEAR, ROTARY, BEARINGS, RESTRAINTS = 0, 1, slice(2, 4), slice(4, 6)
PROPERTY_COUNT = 6


def polynomials(positions: Floats, derivative: int = 0) -> Floats:
    """[..., TERMS]; times a mode's coefficients, they give its shape (or slope)."""
    series = legendre.legder(_orthonormal(TERMS), derivative, scl=2)
    values: Floats = legendre.legvander(2 * positions - 1, len(series) - 1) @ series
    return values


def crack_softness(locations: Floats, decay: float | Floats) -> Floats:
    """[..., cell]: the flexibility that a crack of unit compliance adds to each cell."""
    return np.diff(spread_integral(_EDGES - locations[..., None], decay))


def crack_softness_slope(locations: Floats, decay: float) -> Floats:
    """Its derivative by the crack's location."""
    return -np.diff(np.exp(-np.abs(_EDGES - locations[..., None]) / decay))


def zone_softness(locations: Floats, lengths: Floats, decay: float) -> tuple[Floats, ...]:
    """As `crack_softness`, spread evenly over a length; then its derivatives by the location and
    by the log of the length. The ends are rounded over a cell, which keeps those smooth."""
    from_middle, half = _EDGES - locations[..., None], lengths[..., None] / 2
    past = np.array([from_middle + half, from_middle - half]) / _EDGES[1] * 2
    ramps, steps = np.logaddexp(0, past) * _EDGES[1] / 2, (1 + np.tanh(past / 2)) / 2
    softness = np.diff(ramps[0] - ramps[1]) * decay / half
    sliding = np.diff(steps[1] - steps[0]) * decay / half
    return softness, sliding, np.diff(steps[0] + steps[1]) * decay - softness


def wave_softness(count: int) -> Floats:
    """[wave, cell]: flexibility that varies as cos(k π x), for k = 1 to count."""
    waves: Floats = np.cos(np.pi * np.outer(np.arange(1, count + 1), CELL_CENTRES))
    return waves / len(CELL_CENTRES)


@dataclass(frozen=True, eq=False)
class _Statics:
    """A simple beam under each unit load: forces, couples, then the two end moments."""

    moments: Floats  # [cell, load]
    reactions: Floats  # [end, load]
    bending: Floats  # [load, load]
    shearing: Floats

    @cached_property
    def bending_by_cell(self) -> Floats:
        """[cell, load and load]"""
        return (self.moments[:, :, None] * self.moments[:, None]).reshape(len(self.moments), -1)


@dataclass(frozen=True, eq=False)
class BeamModes:
    """Every eigenpair of a batch, lowest frequency first; MAX_ORDER of them are accurate.

    Changes come back as [beam, change, 1 + TERMS, order], laid out like `features`.
    """

    properties: Floats
    statics: _Statics
    eigenvalues: Floats  # [beam, mode]
    vectors: Floats  # [beam, term, mode]
    loads: Floats  # [beam, load, mode], with the end moments that restraint calls up
    end_rotations: Floats  # [beam, end, mode]

    @property
    def features(self) -> Floats:
        """[beam, 1 + TERMS, order]: the log of f L² sqrt(m / EI), then the shape's coefficients."""
        log_frequencies = -np.log(self.eigenvalues[:, None, :MAX_ORDER]) / 2 - np.log(2 * np.pi)
        return np.concatenate([log_frequencies, self.vectors[:, :TERMS, :MAX_ORDER]], axis=1)

    def softening_changes(self, softness: Floats) -> Floats:
        """First-order effect of adding flexibility, given as [beam, change, cell]."""
        moments = self.statics.moments
        kinks = softness[:, :, None] * (self.loads[..., :MAX_ORDER].mT @ moments.T)[:, None]
        deflections = (kinks.reshape(-1, len(moments)) @ moments).reshape(*kinks.shape[:3], -1)
        return self._changes((deflections @ self.loads[:, None]).mT)

    def property_changes(self) -> Floats:
        """Derivatives by the log of each property."""
        loads, sizes = self.loads, self.properties[:, :, None, None]
        couples = self.vectors[:, TERMS:]
        overlap = couples.mT @ couples[..., :MAX_ORDER]
        means = (self.eigenvalues[:, :, None] + self.eigenvalues[:, None, :MAX_ORDER]) / 2
        shear = sizes[:, SHEAR] * (loads.mT @ (self.statics.shearing @ loads[..., :MAX_ORDER]))
        supports = [
            sizes[:, BEARINGS] * _outer(self.statics.reactions @ loads),
            -sizes[:, RESTRAINTS] * _outer(self.end_rotations),
        ]
        return self._changes(np.concatenate([np.stack([shear, overlap * means], 1), *supports], 1))

    def _changes(self, coupling: Floats) -> Floats:
        """Perturbation theory, from v_k · dG v_n as [beam, change, k, n]."""
        own = self.eigenvalues[:, None, None, :MAX_ORDER]
        gaps = own - self.eigenvalues[:, None, :, None]
        gaps[..., range(MAX_ORDER), range(MAX_ORDER)] = np.inf
        log_frequencies = -np.diagonal(coupling, 0, 2, 3)[:, :, None] / (2 * own)
        shapes = self.vectors[:, None, :TERMS] @ (coupling / gaps)
        return np.concatenate([log_frequencies, shapes], axis=2)


def beam_modes(properties: Floats, softness: Floats) -> BeamModes:
    """`properties` is [beam, PROPERTY_COUNT], and `softness` is added flexibility, [beam, cell]."""
    statics = _statics(_ROTATION_TERMS if properties[:, ROTARY].any() else 0)
    size = len(statics.bending) - 2
    flexibility = (
        statics.bending
        + (softness @ statics.bending_by_cell).reshape(-1, size + 2, size + 2)
        + properties[:, SHEAR, None, None] * statics.shearing
        + (statics.reactions.T * properties[:, None, BEARINGS]) @ statics.reactions
    )
    scale = np.ones((len(properties), size + 2))
    scale[:, TERMS:size] = np.sqrt(properties[:, ROTARY, None])
    flexibility *= scale[:, :, None] * scale[:, None, :]
    restraints = properties[:, RESTRAINTS]
    rotations = np.linalg.solve(
        np.eye(2) + flexibility[:, size:, size:] * restraints[:, None, :],
        flexibility[:, size:, :size],
    )
    end_moments = -restraints[:, :, None] * rotations
    eigenvalues, vectors = np.linalg.eigh(
        flexibility[:, :size, :size] + flexibility[:, :size, size:] @ end_moments
    )
    eigenvalues, vectors = eigenvalues[:, ::-1], np.ascontiguousarray(vectors[:, :, ::-1])
    # Each shape keeps the sign of its sine, so that nearby beams have nearby features.
    agreement = np.einsum("bto,to->bo", vectors[:, :TERMS, :MAX_ORDER], sine_coefficients())
    vectors[:, :, :MAX_ORDER] *= np.where(agreement < 0, -1, 1)[:, None]
    loads = scale[:, :, None] * np.concatenate([vectors, end_moments @ vectors], axis=1)
    return BeamModes(properties, statics, eigenvalues, vectors, loads, rotations @ vectors)


@cache
def sine_coefficients() -> Floats:
    """[TERMS, order]: the shapes of a plain beam, sqrt(2) sin(n π x)."""
    points, weights = _quadrature()
    sines = np.sqrt(2) * np.sin(np.pi * np.outer(points, np.arange(1, MAX_ORDER + 1)))
    coefficients: Floats = (polynomials(points).T * weights) @ sines
    return coefficients


def _outer(values: Floats) -> Floats:
    return values[..., :, None] * values[..., None, :MAX_ORDER]


def _orthonormal(terms: int) -> Floats:
    return np.diag(np.sqrt(2 * np.arange(terms) + 1.0))


def _quadrature() -> tuple[Floats, Floats]:
    nodes, weights = legendre.leggauss(TERMS + 10)
    return (nodes + 1) / 2, weights / 2


@cache
def _statics(rotation_terms: int) -> _Statics:
    """From V' = -p and M' = V - μ, for forces p and couples μ, with M = 0 at both ends."""

    def integral(terms: int, times: int, x: Floats) -> Floats:
        series = legendre.legint(_orthonormal(TERMS), times, lbnd=-1, scl=0.5)
        values: Floats = legendre.legval(2 * x - 1, series).T[:, :terms]
        return values

    def cantilever_moments(x: Floats) -> Floats:
        return -np.hstack([integral(TERMS, 2, x), integral(rotation_terms, 1, x)])

    first_reactions = -cantilever_moments(np.ones(1))

    def moments(x: Floats) -> Floats:
        return np.column_stack([cantilever_moments(x) + x[:, None] * first_reactions, 1 - x, x])

    def shears(x: Floats) -> Floats:
        carried = np.pad(integral(TERMS, 1, x), ((0, 0), (0, rotation_terms + 2)))
        forces: Floats = np.append(first_reactions, [-1, 1]) - carried
        return forces

    points, weights = _quadrature()
    return _Statics(
        moments(CELL_CENTRES),
        shears(np.array([0.0, 1.0])),
        (moments(points).T * weights) @ moments(points),
        (shears(points).T * weights) @ shears(points),
    )
