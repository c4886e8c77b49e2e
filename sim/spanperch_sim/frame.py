"""The modes of a continuous rigid frame, and how its piers answer a motion of the ground.

With the ground's acceleration a, mode r obeys q'' + 2ζω q' + ω² q = -Γ a, so a point's absolute
acceleration is a (1 + Σ φ Γ Ω² / (ω² - Ω² + 2iζωΩ)) at the frequency Ω.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import linalg

from spanperch_core.arrays import Complexes, Floats
from spanperch_core.bridge import Frame
from spanperch_sim.frame_mesh import mesh_frame

_HIGHEST_HZ = 1e4  # a rigid footing's "mode" is at infinity


@dataclass(frozen=True)
class FrameStructure:
    """A frame as it really is. Tuples go by pier, and one value serves for all.

    `losses` are the shares of the modulus lost in each pier's lowest tenth. `shear` is 0 for
    Euler-Bernoulli members, 1 for solid sections and about 2 for hollow ones; `rotary` is 1 to
    count rotary inertia. The footings' flexibilities are 0 where they are rigid. A pier's
    flexibility factor applies to its bending.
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
    pier_flexibility_factors: tuple[float, ...] = (1.0,)
    pier_mass_factors: tuple[float, ...] = (1.0,)


@dataclass(frozen=True, eq=False)
class FrameModes:
    """`residues` is φ Γ, [point, mode], with the points in the order of `pier_points`."""

    frequencies_hz: Floats
    residues: Floats

    def stiffened(self, factor: float) -> Self:
        return replace(self, frequencies_hz=self.frequencies_hz * np.sqrt(factor))

    def receptances(self, at_hz: Floats, damping_ratios: Floats | float) -> Complexes:
        """1 / (ω² - Ω² + 2iζωΩ) in Hz⁻², [frequency, mode]."""
        natural, forcing = self.frequencies_hz, at_hz[:, None]
        return np.reciprocal(natural**2 - forcing**2 + forcing * (2j * damping_ratios * natural))

    def transfer(self, at_hz: Floats, damping_ratios: Floats | float) -> Complexes:
        """From the ground's acceleration to each point's, [frequency, point]."""
        relative = self.receptances(at_hz, damping_ratios) @ self.residues.T
        absolute: Complexes = 1 + at_hz[:, None] ** 2 * relative
        return absolute


class FrameModel:
    """The modes of any structure on one set of drawings.

    The force method gives the frame's flexibility under a set of inertia loads. With `basis_size`,
    these are the loads of that many modes of a middling structure, which takes under a millisecond
    a structure. Without it nothing is left out.
    """

    def __init__(self, frame: Frame, basis_size: int | None = None) -> None:
        mesh = mesh_frame(frame)
        self._piers = len(frame.pier_heights_m)
        size = len(mesh.along_bridge)
        orthogonal, triangle = linalg.qr(mesh.deformations)
        self_stresses = orthogonal[:, size:]
        # Forces in equilibrium with a unit load on each freedom.
        carrying = linalg.solve_triangular(triangle[:size], orthogonal[:, :size].T).T
        root = linalg.cholesky(mesh.masses[0] + mesh.masses[2:].sum(axis=0), lower=True)
        basis = np.eye(size)  # orthonormal, in coordinates where the mass is the identity
        ground = root.T @ mesh.along_bridge
        if basis_size is not None:
            weights = self._weights(_middling(frame))
            middling = sum(w * part for w, part in zip(weights, mesh.flexibilities, strict=True))
            forces = np.hstack([carrying @ root, self_stresses])
            flexibility = _compatible(forces.T @ (middling @ forces), size)
            lowest = np.linalg.eigh(flexibility)[1][:, -basis_size:]
            # The ground's own shape keeps the static share of the modes that are left out.
            basis = np.linalg.qr(np.column_stack([lowest, ground]))[0]
        shapes = linalg.solve_triangular(root.T, basis)
        self._masses = shapes.T @ mesh.masses @ shapes
        self._ground_loads = mesh.masses @ mesh.along_bridge @ shapes
        forces = np.hstack([carrying @ (root @ basis), carrying[:, mesh.points], self_stresses])
        self._parts, self._forces = mesh.flexibilities, forces
        self._energies = None
        if basis_size is not None:
            self._energies = np.array([forces.T @ (part @ forces) for part in self._parts])
        self._remembered = lru_cache(maxsize=1024)(self._solve)

    def modes(self, structure: FrameStructure) -> FrameModes:
        piers = np.broadcast_to(structure.pier_mass_factors, self._piers).tolist()
        masses = (structure.deck_mass_factor, structure.rotary, *piers)
        modes = self._remembered(tuple(self._weights(structure).tolist()), masses)
        return modes.stiffened(structure.modulus_factor)

    def _solve(self, weights: tuple[float, ...], mass_weights: tuple[float, ...]) -> FrameModes:
        count = self._masses.shape[1]
        if self._energies is None:
            whole = sum(weight * part for weight, part in zip(weights, self._parts, strict=True))
            energy = self._forces.T @ (whole @ self._forces)
        else:
            energy = np.tensordot(weights, self._energies, 1)
        flexibility = _compatible(energy, count + 2 * self._piers)
        root = np.linalg.cholesky(np.tensordot(mass_weights, self._masses, 1))
        slowness, vectors = np.linalg.eigh(root.T @ flexibility[:count, :count] @ root)
        slowness = np.maximum(slowness[::-1], (2 * np.pi * _HIGHEST_HZ) ** -2)  # 1 / ω²
        vectors = vectors[:, ::-1]
        shapes = flexibility[count:, :count] @ root @ vectors / slowness
        ground = linalg.solve_triangular(
            root, np.array(mass_weights) @ self._ground_loads, lower=True, check_finite=False
        )
        return FrameModes(slowness**-0.5 / (2 * np.pi), shapes * (ground @ vectors))

    def _weights(self, structure: FrameStructure) -> Floats:
        weights = np.empty(3 + 4 * self._piers)
        weights[:3] = 1 / structure.deck_modulus_factor, 1.0, structure.shear
        feet, rocking, sway, shafts = weights[3:].reshape(4, -1)
        shafts[:] = structure.pier_flexibility_factors
        feet[:] = shafts / (1 - np.array(structure.losses))
        # `modulus_factor` scales the answer afterwards, and the soil is not made of concrete.
        rocking[:] = structure.modulus_factor * np.array(structure.rocking_rad_n_m)
        sway[:] = structure.modulus_factor * np.array(structure.sway_m_n)
        return weights


@lru_cache(maxsize=4)
def frame_model(frame: Frame, basis_size: int | None = None) -> FrameModel:
    return FrameModel(frame, basis_size)


def frame_modes(structure: FrameStructure) -> FrameModes:
    return frame_model(structure.frame).modes(structure)


def sway_flexibility_m_n(frame: Frame) -> float:
    """Of a pier of the mean height, held against turning at both ends: a yardstick for footings."""
    height_m = float(np.mean(frame.pier_heights_m))
    return height_m**3 / (12 * frame.pier_modulus_pa * frame.pier_inertia_m4)


def _middling(frame: Frame) -> FrameStructure:
    return FrameStructure(frame, (0.5,), shear=0.5, sway_m_n=(0.003 * sway_flexibility_m_n(frame),))


def _compatible(energy: Floats, loads: int) -> Floats:
    """The flexibility under the first `loads` sets of forces, once the self-stresses close gaps."""
    coupling = energy[loads:, :loads]
    relief = coupling.T @ np.linalg.solve(energy[loads:, loads:], coupling)
    return energy[:loads, :loads] - relief
