"""A girder as it really is, and its modes by finite elements.

Each element's stiffness is the inverse of its flexibility, integrated along it, so a crack may lie
anywhere. With no shear and rigid pinned supports, f_n = n² π / (2 L²) sqrt(EI / m).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline, PPoly
from scipy.linalg import eigh

from spanperch_core.arrays import Floats
from spanperch_core.crack import Crack, compliance_of, decay_length, spread_integral
from spanperch_core.girder import Girder
from spanperch_sim.beam_element import assemble, bending_masses

_SLICES = 12  # of an element, for its flexibility


@dataclass(frozen=True)
class GirderStructure:
    """The drawings, and what they leave out.

    `shear` scales the shear flexibility of a solid section, and `rotary` the rotary inertia: both
    0 is Euler-Bernoulli, both 1 is Timoshenko. `surfacing` is added mass as a share of the
    girder's. `unevenness[k]` is the share by which flexibility varies as cos((k + 1) π x / L).
    """

    girder: Girder
    cracks: tuple[Crack, ...] = ()
    modulus_factor: float = 1.0
    shear: float = 0.0
    rotary: float = 0.0
    bearings_n_m: tuple[float, float] = (np.inf, np.inf)
    restraints_n_m_rad: tuple[float, float] = (0.0, 0.0)
    surfacing: float = 0.0
    unevenness: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        for crack in self.cracks:
            crack.require_on(self.girder.span_m)


@dataclass(frozen=True, eq=False)
class GirderModes:
    """Mass-normalised modes; `nodal_shapes` is [node, mode] on equally spaced nodes."""

    span_m: float
    frequencies_hz: Floats
    nodal_shapes: Floats

    @cached_property
    def _spline(self) -> PPoly:
        return CubicSpline(np.linspace(0, self.span_m, len(self.nodal_shapes)), self.nodal_shapes)

    @cached_property
    def _integral(self) -> PPoly:
        return self._spline.antiderivative()

    def at(self, positions_m: Floats, spread_m: float = 0.0) -> Floats:
        """[..., mode], averaged over a stretch of `spread_m`, and zero off the span."""
        shapes: Floats
        if spread_m:
            ahead = self._integral(np.clip(positions_m + spread_m / 2, 0, self.span_m))
            behind = self._integral(np.clip(positions_m - spread_m / 2, 0, self.span_m))
            shapes = (ahead - behind) / spread_m
        else:
            on_span = np.clip(positions_m, 0, self.span_m)
            shapes = self._spline(on_span) * (on_span == positions_m)[..., None]
        return shapes


def girder_modes(structure: GirderStructure, count: int = 10, elements: int = 80) -> GirderModes:
    size = 2 * elements + 2  # deflection and rotation at each node
    freedoms = 2 * np.arange(elements)[:, None] + np.arange(4)
    stiffness = assemble(_element_stiffnesses(structure, elements), freedoms, size).toarray()
    mass = assemble(_element_mass(structure, elements), freedoms, size).toarray()

    free = np.ones(size, np.bool_)
    supports = zip((0, size - 2), structure.bearings_n_m, structure.restraints_n_m_rad, strict=True)
    for end, bearing, restraint in supports:
        free[end] = np.isfinite(bearing)
        stiffness[end, end] += bearing if free[end] else 0
        stiffness[end + 1, end + 1] += restraint
    # Solving for 1/ω² keeps the lowest modes the most accurate.
    kept, last = np.ix_(free, free), int(free.sum()) - 1
    inverse_squares, vectors = eigh(
        mass[kept], stiffness[kept], subset_by_index=(last - count + 1, last)
    )
    shapes = np.zeros((size, count))
    shapes[free] = (vectors / np.sqrt(inverse_squares))[:, ::-1]
    frequencies_hz = 1 / (2 * np.pi * np.sqrt(inverse_squares[::-1]))
    return GirderModes(structure.girder.span_m, frequencies_hz, shapes[::2] * np.sign(shapes[2]))


def _element_stiffnesses(structure: GirderStructure, elements: int) -> Floats:
    girder = structure.girder
    length = girder.span_m / elements
    edges = np.linspace(0, girder.span_m, elements * _SLICES + 1)
    width = length / _SLICES
    softness: Floats = np.full(elements * _SLICES, width)  # ∫ EI_0 / EI over each slice
    for order, share in enumerate(structure.unevenness, 1):
        softness += width * share * np.cos(order * np.pi * (edges[:-1] + width / 2) / girder.span_m)
    for crack in structure.cracks:
        spread = spread_integral(edges - crack.location_m, decay_length(girder.depth_m))
        if crack.length_m:
            spread = np.clip(edges - crack.location_m, -crack.length_m / 2, crack.length_m / 2)
        softness += compliance_of(crack.severity_pct) * np.diff(spread)
    softness = softness.reshape(elements, _SLICES)
    arm = length - (np.arange(_SLICES) + 0.5) * width
    flexibility = np.empty((elements, 2, 2))  # of a cantilever's tip: force, moment
    flexibility[:, 0, 0] = softness @ (arm**2 + width**2 / 12)
    flexibility[:, 0, 0] += structure.shear * girder.shear_length_m2 * length
    flexibility[:, 0, 1] = flexibility[:, 1, 0] = softness @ arm
    flexibility[:, 1, 1] = softness.sum(axis=1)
    relative = np.array([[-1, -length, 1, 0], [0, -1, 0, 1]])
    rigidity = girder.rigidity_n_m2 * structure.modulus_factor
    stiffnesses: Floats = rigidity * relative.T @ np.linalg.inv(flexibility) @ relative
    return stiffnesses


def _element_mass(structure: GirderStructure, elements: int) -> Floats:
    girder = structure.girder
    moving, turning = bending_masses(
        girder.span_m / elements, structure.shear * girder.shear_length_m2
    )
    rotary_kg_m = structure.rotary * girder.density_kg_m3 * girder.inertia_m4
    return girder.mass_kg_m * (1 + structure.surfacing) * moving + rotary_kg_m * turning
