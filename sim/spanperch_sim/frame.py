"""The modes of a continuous rigid frame, and how its piers answer a motion of the ground.

With the ground's acceleration a, mode r obeys q'' + 2ζω q' + ω² q = -Γ a, so a point's absolute
acceleration is a (1 + Σ φ Γ Ω² / (ω² - Ω² + 2iζωΩ)) at the frequency Ω.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg, sparse

from spanperch_core.arrays import Complexes, Floats
from spanperch_core.frame import Frame
from spanperch_sim.frame_mesh import mesh_frame

_HIGHEST_HZ = 1e4  # a rigid footing's "mode" is at infinity
_FREQUENCIES_AT_ONCE = 256  # so that the work stays in the processor's cache


@dataclass(frozen=True)
class FrameStructure:
    """A frame as it really is. Tuples go by pier or by span, and one value serves for all.

    `losses` are the shares of the modulus lost in each pier's lowest tenth. `shear` is 0 for
    Euler-Bernoulli members, 1 for solid sections and about 2 for hollow ones; `rotary` is 1 to
    count rotary inertia. The footings' flexibilities are 0 where they are rigid. Factors multiply
    what `frame` says.
    """

    frame: Frame
    losses: tuple[float, ...] = (0.0,)
    modulus_factor: float = 1.0
    deck_modulus_factor: float = 1.0
    deck_mass_factor: float = 1.0
    shear: float = 0.0
    rotary: float = 0.0
    rocking_rad_n_m: tuple[float, ...] = (0.0,)
    sway_m_n: tuple[float, ...] = (0.0,)
    deck_inertia_factor: float = 1.0
    span_factors: tuple[float, ...] = (1.0,)
    height_factors: tuple[float, ...] = (1.0,)
    pier_inertia_factors: tuple[float, ...] = (1.0,)
    pier_area_factors: tuple[float, ...] = (1.0,)


@dataclass(frozen=True, eq=False)
class FrameModes:
    """`residues` is φ Γ, [point, mode], with the points in the order of `pier_points`."""

    frequencies_hz: Floats
    residues: Floats

    def stiffened(self, factor: float) -> Self:
        return replace(self, frequencies_hz=self.frequencies_hz * np.sqrt(factor))

    def receptances(self, at_hz: Floats, damping_ratios: Floats | float) -> Complexes:
        """1 / (ω² - Ω² + 2iζωΩ) in Hz⁻², [mode, frequency]. Real division is the faster."""
        real = self.frequencies_hz[:, None] ** 2 - at_hz**2
        imaginary = np.outer(-2 * damping_ratios * self.frequencies_hz, at_hz)
        size = real * real + imaginary * imaginary
        receptances = np.empty(real.shape, complex)
        np.divide(real, size, out=receptances.real)
        np.divide(imaginary, size, out=receptances.imag)
        return receptances

    def transfer(self, at_hz: Floats, damping_ratios: Floats | float) -> Complexes:
        """From the ground's acceleration to each point's, [frequency, point]."""
        relative = [
            self.residues @ self.receptances(part, damping_ratios).view(float)
            for part in np.array_split(at_hz, 1 + len(at_hz) // _FREQUENCIES_AT_ONCE)
        ]
        absolute: Complexes = (1 + at_hz**2 * np.hstack(relative).view(complex)).T
        return absolute


class _Weights(NamedTuple):
    flexibilities: Floats
    masses: Floats
    lengths: Floats  # of each member, over the drawings'


class _Solution(NamedTuple):
    """`forces` and `turns`, of the joints, are under each basis load and then at each point."""

    modes: FrameModes
    forces: Floats
    turns: Floats
    mass_root: Floats
    vectors: Floats
    shapes: Floats
    participations: Floats


class FrameModel:
    """The modes of any structure near one set of drawings.

    The force method gives the frame's flexibility under a set of inertia loads. At first nothing
    is left out. A `reduced` model has only the loads of some modes of a middling structure, and
    takes about a millisecond a structure.

    A member that is longer than drawn carries the same forces, with moments longer in proportion.
    That unbalances only the joints, so a moment at each joins the redundants and restores them.
    """

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._mesh = mesh = mesh_frame(frame)
        self._piers = len(frame.pier_heights_m)
        size = len(mesh.along_bridge)
        orthogonal, triangle = linalg.qr(mesh.deformations)
        # Forces in equilibrium with a unit load on each freedom.
        self._carrying = linalg.solve_triangular(triangle[:size], orthogonal[:, :size].T).T
        self._redundants = np.hstack([orthogonal[:, size:], self._carrying[:, mesh.joints]])
        self._at_joints = mesh.deformations[:, mesh.joints].T
        self._masses = sparse.vstack([part.reshape((1, -1)) for part in mesh.masses], "csr")
        self._load(np.eye(size))

    def reduced(self, basis_size: int) -> Self:
        model, root = copy(self), self._middling.mass_root
        # The ground's own shape keeps the static share of the modes that are left out.
        wanted = np.column_stack([self._middling.vectors[:, :basis_size], self._ground @ root])
        basis = np.linalg.qr(wanted)[0]
        shapes = linalg.solve_triangular(root.T, basis)
        model._masses = np.array([(shapes.T @ (m @ shapes)).ravel() for m in self._mesh.masses])
        model._load(root @ basis)
        return model

    @property
    def highest_hz(self) -> float:
        """Up to where a reduced model is nearly exact. Its last modes are the rigid footings'."""
        frequencies_hz = self.modes(FrameStructure(self._frame)).frequencies_hz
        return 0.53 * float(frequencies_hz[-4 - self._piers])

    def modes(self, structure: FrameStructure) -> FrameModes:
        # Overall stiffness only scales the answer, but the soil is not made of concrete.
        factor = structure.modulus_factor
        unscaled = replace(
            structure,
            modulus_factor=1.0,
            rocking_rad_n_m=tuple(factor * each for each in structure.rocking_rad_n_m),
            sway_m_n=tuple(factor * each for each in structure.sway_m_n),
        )
        return self._remembered(unscaled).stiffened(factor)

    def changes(
        self, structure: FrameStructure, neighbours: Sequence[FrameStructure]
    ) -> tuple[FrameModes, FrameModes]:
        """The modes, and to first order how each neighbour's differ, along a new first axis."""
        here = self._weights(structure)
        at, count = self._solve(here), len(self._ground)
        into_modes = linalg.block_diag(at.mass_root @ at.vectors, np.eye(2 * self._piers))
        forces, turns = at.forces @ into_modes, at.turns @ into_modes
        motions = linalg.solve_triangular(at.mass_root.T, at.vectors, check_finite=False)
        slowness = (2 * np.pi * at.modes.frequencies_hz) ** -2.0
        gaps = slowness - slowness[:, None]
        nearness = gaps / (gaps**2 + (1e-7 * slowness) ** 2)
        frequencies_hz, residues = [], []
        for there in map(self._weights, neighbours):
            softer = (there.flexibilities - here.flexibilities) @ self._mesh.flexibilities
            felt = forces[softer != 0]
            coupling = (felt.T * softer[softer != 0]) @ felt[:, :count]
            if (longer := there.lengths - here.lengths).any():
                work = turns.T @ (self._at_joints * longer[self._mesh.members] @ forces)
                coupling += (work + work.T)[:, :count]
            mass = np.zeros((count, count))
            if (heavier := there.masses - here.masses).any():
                added = heavier[heavier != 0] @ self._masses[heavier != 0]
                mass = motions.T @ added.reshape(count, count) @ motions
                coupling[:count] += mass * slowness
            slowing, mixing = coupling.diagonal() / slowness, coupling[:count] * nearness
            np.fill_diagonal(mixing, mass.diagonal() / 2)
            shapes = (coupling[count:] + (at.shapes * slowness) @ mixing) / slowness
            participations = at.participations @ mixing - at.participations * slowing
            residues.append(shapes * at.participations + at.shapes * participations)
            frequencies_hz.append(-at.modes.frequencies_hz * slowing / 2)
        return at.modes, FrameModes(np.array(frequencies_hz), np.array(residues))

    @cached_property
    def _middling(self) -> _Solution:
        sway_m_n = 0.02 * sway_flexibility_m_n(self._frame)
        structure = FrameStructure(self._frame, (0.5,), shear=0.5, sway_m_n=(sway_m_n,))
        return self._solve(self._weights(structure))

    def _load(self, loads: Floats) -> None:
        self._forces = np.hstack([self._carrying @ loads, self._carrying[:, self._mesh.points]])
        self._ground = self._mesh.along_bridge @ loads
        self._remembered = lru_cache(maxsize=4096)(lambda at: self._solve(self._weights(at)).modes)

    def _solve(self, weights: _Weights) -> _Solution:
        count, joints, redundants = len(self._ground), self._piers, self._redundants
        flexibilities = weights.flexibilities @ self._mesh.flexibilities
        # The least energy with every joint in balance. The multipliers are the joints' turns.
        unbalance = self._at_joints * (weights.lengths[self._mesh.members] - 1)
        gaps = np.vstack([redundants.T * flexibilities, unbalance])
        system = np.zeros((len(gaps), len(gaps)))
        system[:, :-joints] = gaps @ redundants
        system[-joints:, -2 * joints : -joints] += np.eye(joints)
        system[:-joints, -joints:] = system[-joints:, :-joints].T
        closing = np.linalg.solve(system, -gaps @ self._forces)
        forces = self._forces + redundants @ closing[:-joints]
        strains = forces * np.sqrt(flexibilities)[:, None]
        flexibility = strains.T @ strains
        root = np.linalg.cholesky((weights.masses @ self._masses).reshape(count, count))
        slowness, vectors = np.linalg.eigh(root.T @ flexibility[:count, :count] @ root)
        slowness = np.maximum(slowness[::-1], (2 * np.pi * _HIGHEST_HZ) ** -2)  # 1 / ω²
        vectors = vectors[:, ::-1].copy()
        shapes = flexibility[count:, :count] @ root @ vectors / slowness
        participations = self._ground @ root @ vectors
        modes = FrameModes(slowness**-0.5 / (2 * np.pi), shapes * participations)
        return _Solution(modes, forces, closing[-joints:], root, vectors, shapes, participations)

    def _weights(self, structure: FrameStructure) -> _Weights:
        piers = self._piers
        lengths, inertias, areas, moduli = factors = np.ones((4, 3 * piers + 1))
        lengths[: piers + 1] = structure.span_factors
        inertias[: piers + 1] = structure.deck_inertia_factor
        moduli[: piers + 1] = structure.deck_modulus_factor
        lengths[piers + 1 : -piers] = structure.height_factors
        inertias[piers + 1 : -piers] = structure.pier_inertia_factors
        areas[piers + 1 : -piers] = structure.pier_area_factors
        factors[:, -piers:] = factors[:, piers + 1 : -piers]
        masses = lengths * areas
        masses[: piers + 1] *= structure.deck_mass_factor
        shear = structure.shear / structure.modulus_factor * lengths / (areas * moduli)
        moduli[-piers:] -= structure.losses
        stretching = lengths / (structure.modulus_factor * moduli)
        parts = (stretching / areas, stretching * lengths**2 / inertias, shear)
        springs = np.zeros((2, piers))
        springs[0], springs[1] = (
            lengths[-piers:] ** 2 * structure.rocking_rad_n_m,
            structure.sway_m_n,
        )
        return _Weights(
            np.concatenate([*parts, *springs]),
            np.concatenate([masses, structure.rotary * inertias / lengths]),
            lengths,
        )


@lru_cache(maxsize=9)
def frame_model(frame: Frame, basis_size: int | None = None) -> FrameModel:
    return frame_model(frame).reduced(basis_size) if basis_size else FrameModel(frame)


def frame_modes(structure: FrameStructure) -> FrameModes:
    return frame_model(structure.frame).modes(structure)


def sway_flexibility_m_n(frame: Frame) -> float:
    """Of a pier of the mean height, held against turning at both ends: a yardstick for footings."""
    height_m = sum(frame.pier_heights_m) / len(frame.pier_heights_m)
    return height_m**3 / (12 * frame.pier_modulus_pa * frame.pier_inertia_m4)
