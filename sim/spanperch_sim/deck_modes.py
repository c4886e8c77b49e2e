"""A deck's modes by finite elements: a shell slab, with beams that hang below it.

The mesh follows the skew. Girders, diaphragms and barriers are two-node Timoshenko beams, whose
axial strain at a depth e below the slab's middle is u' - e α'. Mass is lumped, and nothing has
inertia in the slab's plane, so every mode is a vertical one.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.interpolate import CubicSpline, PPoly, make_interp_spline
from scipy.sparse.linalg import eigsh

from spanperch_core.arrays import Floats, Integers
from spanperch_core.blas import one_blas_thread
from spanperch_core.crack import compliance_of
from spanperch_core.location import Location
from spanperch_sim.beam_element import assemble
from spanperch_sim.deck import DeckStructure, Zone
from spanperch_sim.shell_element import (
    ALPHA_SLOPE,
    FREEDOMS,
    POISSON,
    U,
    V,
    W,
    shell_stiffnesses,
)

_SPAN_ELEMENTS = 28
_WIDTH_ELEMENTS = 18  # at least; each bay between girders has three or more
_SHEAR_AREA_SHARE = 0.5  # of a girder's area: about its web
_SIDE_GUIDE_N_M = 1e8
_RIGID_N = 1e11


@dataclass(frozen=True, eq=False)
class DeckModes:
    """Mass-normalised deflections, [along, across, mode], on the mesh's lines."""

    frequencies_hz: Floats
    along_m: Floats
    across_m: Floats
    shapes: Floats

    def on_line(self, across_m: float) -> PPoly:
        """From metres along to [..., mode]."""
        across = make_interp_spline(self.across_m, self.shapes, axis=1)(across_m)
        return CubicSpline(self.along_m, across)

    def at(self, locations: Iterable[Location]) -> Floats:
        """[location, mode]"""
        line = cache(self.on_line)
        return np.array([line(each.across_m or 0)(each.along_m) for each in locations])

    def below(self, highest_hz: float) -> DeckModes:
        kept = self.frequencies_hz < highest_hz
        return replace(
            self, frequencies_hz=self.frequencies_hz[kept], shapes=self.shapes[..., kept]
        )


def deck_modes(structure: DeckStructure, count: int = 12) -> DeckModes:
    mesh = _Mesh(structure)
    stiffness, masses = mesh.stiffness().tocsc(), mesh.masses()
    with one_blas_thread():
        squares, vectors = eigsh(
            stiffness,
            count,
            sparse.diags_array(masses),
            sigma=0,
            v0=np.cos(np.arange(mesh.size)),
            tol=1e-8,
        )
    vectors = vectors[:, np.argsort(squares)]
    vectors /= np.sqrt(masses @ vectors**2)
    shapes = vectors[W::FREEDOMS]
    shapes = shapes * np.sign(shapes[np.abs(shapes).argmax(axis=0), range(count)])
    frequencies_hz = np.sqrt(np.sort(squares)) / (2 * np.pi)
    return DeckModes(frequencies_hz, mesh.along, mesh.across, shapes.reshape(*mesh.nodes.shape, -1))


class _Mesh:
    def __init__(self, structure: DeckStructure) -> None:
        self.structure, self.deck = structure, (deck := structure.deck)
        supports, widest = deck.supports_m, deck.width_m / _WIDTH_ELEMENTS
        self.along = _divided(supports, lambda _: _SPAN_ELEMENTS)
        self.bearings_m = deck.girder_offsets_m or deck.bearing_offsets_m
        fewest = 3 if deck.girder_offsets_m else 1
        edges = np.linspace(0, deck.width_m, 2 if deck.girder_offsets_m else len(deck.lines_m) + 1)
        lines = np.unique(np.round([*edges, *self.bearings_m], 3))
        self.across = _divided(lines, lambda m: max(math.ceil(m / widest), fewest if m > 1 else 1))
        self.nodes = np.arange(len(self.along) * len(self.across)).reshape(len(self.along), -1)
        self.size = FREEDOMS * self.nodes.size

    def stiffness(self) -> sparse.coo_array:
        return self._slab() + self._beams() + self._bearings()

    def masses(self) -> Floats:
        deck, slab_kg_m2 = self.deck, self.deck.slab_depth_m * self.deck.slab_density_kg_m3
        lengths = _tributary(self.along)
        areas = np.outer(lengths, _tributary(self.across))
        masses = np.zeros((*self.nodes.shape, FREEDOMS))
        masses[..., W] = areas * (
            slab_kg_m2 + deck.surfacing_kg_m2 * self.structure.surfacing_factor
        )
        masses[..., ALPHA_SLOPE:] = (areas * slab_kg_m2 * deck.slab_depth_m**2 / 12)[..., None]
        masses[:, [0, -1], W] += deck.barrier_kg_m * lengths[:, None]
        for offset_m in deck.girder_offsets_m:
            line = masses[:, _nearest(self.across, offset_m)]
            line[:, W] += deck.girder_density_kg_m3 * deck.girder_area_m2 * lengths
            line[:, ALPHA_SLOPE:] += (
                deck.girder_density_kg_m3 * deck.girder_inertia_m4 * lengths[:, None]
            )
        return masses.ravel()

    def _slab(self) -> sparse.coo_array:
        deck, structure, nodes = self.deck, self.structure, self.nodes
        lengths, widths = np.meshgrid(np.diff(self.along), np.diff(self.across), indexing="ij")
        sides = np.stack([lengths, 0 * lengths, deck.lean * widths, widths], -1).reshape(-1, 2, 2)
        stretching, bending = shell_stiffnesses(sides, deck.slab_depth_m)
        flexibility = np.ones(lengths.shape)
        for zone in () if deck.girder_offsets_m else structure.zones:
            strip_m = deck.width_m / len(deck.lines_m)
            inside = _coverage(self.across, deck.lines_m[zone.line - 1], strip_m)
            softer = 1 + compliance_of(zone.severity_pct) * self._covered(zone)
            flexibility /= 1 - np.outer(1 - 1 / softer, inside)
        moduli = deck.slab_modulus_pa * structure.slab_factor / flexibility.reshape(-1, 1, 1)
        corners = np.stack([nodes[:-1, :-1], nodes[1:, :-1], nodes[1:, 1:], nodes[:-1, 1:]], -1)
        matrices = moduli * (stretching + structure.slab_bending_factor * bending)
        return assemble(matrices, _freedoms(corners.reshape(-1, 4)), self.size)

    def _beams(self) -> sparse.coo_array:
        deck, structure = self.deck, self.structure
        lengths, ahead = np.diff(self.along), (1.0, 0.0)
        barrier = _Rigidities(bending=structure.barrier_rigidity_n_m2)
        total = sum(self._beam(self.nodes[:, edge], lengths, ahead, barrier) for edge in (0, -1))
        factors = np.broadcast_to(structure.girder_factors, len(deck.lines_m))
        for index, offset_m in enumerate(deck.girder_offsets_m):
            modulus_pa = deck.girder_modulus_pa * factors[index]
            flexibility = np.ones(len(lengths))
            for zone in (each for each in structure.zones if each.line == index + 1):
                flexibility += compliance_of(zone.severity_pct) * self._covered(zone)
            left = self._girder_share(index, modulus_pa, 1 / flexibility)
            shear_pa = modulus_pa / (2 * (1 + POISSON))
            girder = _Rigidities(
                left * modulus_pa * deck.girder_inertia_m4,
                left * modulus_pa * deck.girder_area_m2,
                shear_pa * deck.girder_torsion_m4,
                shear_pa * deck.girder_area_m2 * _SHEAR_AREA_SHARE,
                deck.eccentricity_m,
            )
            total += self._beam(
                self.nodes[:, _nearest(self.across, offset_m)], lengths, ahead, girder
            )
        diaphragm = _Rigidities(deck.diaphragm_rigidity_n_m2 * structure.diaphragm_factor)
        first, last = (_nearest(self.across, deck.lines_m[k]) for k in (0, -1))
        slant = math.hypot(deck.lean, 1)
        widths = slant * np.diff(self.across[first : last + 1])
        for position_m in deck.diaphragm_positions_m:
            nodes = self.nodes[_nearest(self.along, position_m), first : last + 1]
            total += self._beam(nodes, widths, (deck.lean / slant, 1 / slant), diaphragm)
        return total

    def _beam(
        self, nodes: Integers, lengths: Floats, direction: tuple[float, float], of: _Rigidities
    ) -> sparse.coo_array:
        """Its strains are constant, which keeps it from locking in shear."""
        cosine, sine = direction
        slope = np.array([0, 0, 0, cosine, sine])
        differences = (
            slope,
            np.array([cosine, sine, 0, 0, 0]) - of.eccentricity_m * slope,
            np.array([0, 0, 0, -sine, cosine]),
            np.eye(FREEDOMS)[W],
        )
        strains = np.array([np.concatenate([-d, d]) for d in differences]) / lengths[:, None, None]
        strains[:, -1] += np.tile(slope, 2) / 2
        shear = of.shear if of.shear else _RIGID_N * bool(np.any(of.bending))
        rigidities = np.stack(
            np.broadcast_arrays(of.bending, of.axial, of.torsion, shear, lengths)[:4], 1
        )
        matrices = strains.mT @ (strains * (rigidities * lengths[:, None])[..., None])
        return assemble(matrices, _freedoms(np.column_stack([nodes[:-1], nodes[1:]])), self.size)

    def _bearings(self) -> sparse.coo_array:
        deck, structure = self.deck, self.structure
        columns = [_nearest(self.across, offset_m) for offset_m in self.bearings_m]
        shares: Floats = np.ones(len(columns))
        if not columns:  # a strip bearing, as stiff as one bearing under each line
            columns = list(range(len(self.across)))
            shares = _tributary(self.across) * len(deck.lines_m) / deck.width_m
        left = np.ones((len(deck.supports_m), len(columns)))
        lines = np.array([deck.line_of(offset_m) for offset_m in self.across[columns]])
        for soft in structure.soft_bearings:
            left[soft.support - 1, lines == soft.line] = soft.stiffness_pct / 100
        depth_m = deck.slab_depth_m / 2 + deck.girder_depth_m
        motions = np.eye(FREEDOMS)[[W, U, V]]
        motions[1, ALPHA_SLOPE] = -depth_m
        springs = np.stack(
            np.broadcast_arrays(
                left * structure.bearing_n_m, structure.friction_n_m, _SIDE_GUIDE_N_M
            ),
            -1,
        )
        matrices = motions.T @ ((springs * shares[:, None]).reshape(-1, 3, 1) * motions)
        rows = [_nearest(self.along, support_m) for support_m in deck.supports_m]
        return assemble(
            matrices, _freedoms(self.nodes[np.ix_(rows, columns)].reshape(-1, 1)), self.size
        )

    def _covered(self, zone: Zone) -> Floats:
        return _coverage(self.along, zone.location_m, zone.length_m)

    def _girder_share(self, index: int, modulus_pa: float, composite_shares: Floats) -> Floats:
        """The share of the bare girder's modulus that leaves these shares of the composite EI."""
        deck, shares = self.deck, np.geomspace(1e-4, 1, 200)
        edges = [0, *(np.add(deck.lines_m[1:], deck.lines_m[:-1]) / 2), deck.width_m]
        slab = (
            deck.slab_modulus_pa
            * self.structure.slab_factor
            * np.diff(edges)[index]
            * deck.slab_depth_m
        )
        girder = shares * modulus_pa * deck.girder_area_m2
        composite = slab * deck.slab_depth_m**2 / 12 + shares * modulus_pa * deck.girder_inertia_m4
        composite += deck.eccentricity_m**2 * slab * girder / (slab + girder)
        return np.interp(composite_shares, composite / composite[-1], shares)


class _Rigidities(NamedTuple):
    """EI, EA, GJ and κGA. With no κGA, it does not shear."""

    bending: Floats | float
    axial: Floats | float = 0.0
    torsion: float = 0.0
    shear: float = 0.0
    eccentricity_m: float = 0.0


def _divided(lines: Iterable[float], parts: Callable[[float], int]) -> Floats:
    pieces = [np.linspace(a, b, parts(b - a) + 1)[1:] for a, b in pairwise(lines)]
    return np.concatenate([[0.0], *pieces])


def _tributary(lines: Floats) -> Floats:
    return np.convolve(np.diff(lines), [0.5, 0.5])


def _coverage(lines: Floats, middle_m: float, length_m: float) -> Floats:
    """The share of each interval between the lines that lies within the length."""
    inside = np.clip(lines, middle_m - length_m / 2, middle_m + length_m / 2)
    shares: Floats = np.diff(inside) / np.diff(lines)
    return shares


def _nearest(lines: Floats, value_m: float) -> int:
    return int(np.abs(lines - value_m).argmin())


def _freedoms(nodes: Integers) -> Integers:
    return (FREEDOMS * nodes[..., None] + np.arange(FREEDOMS)).reshape(len(nodes), -1)
