"""A plane frame cut into beam elements, described by flexibility and not by stiffness.

An element stretches, bends and shears, v = B u, under its axial force, its mean moment and its
shear force, s. Each has a flexibility of its own, v = f s, and equilibrium is Bᵀ s = p. Damage,
shear and soft footings all add to f in proportion, and a rigid footing is simply f = 0.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from spanperch_core.arrays import Floats, Integers
from spanperch_core.frame import Frame
from spanperch_core.piers import DAMAGED_SHARE
from spanperch_sim.beam_element import assemble, bending_masses

_SPAN_ELEMENTS = 16
_PIER_ELEMENTS = round(1 / DAMAGED_SHARE)  # so that the lowest element is the damaged one
_E_OVER_SHEAR_MODULUS = 2.88  # E / κG of a solid section, with ν = 0.2 and κ = 5/6
_ACROSS = np.ix_([1, 2, 4, 5], [1, 2, 4, 5])
_ALONG = np.ix_([0, 3], [0, 3])


@dataclass(frozen=True, eq=False)
class FrameMesh:
    """The members are the spans, then the piers, then the piers' lowest tenths.

    `flexibilities` are the parts of f: each member's stretching, its bending and its shear, then a
    unit rocking of each footing and a unit sway. `masses` are the parts of the mass matrix: each
    member's mass, then its rotary inertia.
    """

    deformations: Floats  # B
    flexibilities: Floats  # [part, row of B]
    masses: list[sparse.coo_array]
    members: Integers  # of each row of B
    along_bridge: Floats  # 1 at each freedom that points along the bridge
    points: Integers  # those freedoms at every top, then at every base
    joints: Integers  # the freedoms by which the tops turn


def mesh_frame(frame: Frame) -> FrameMesh:
    piers = len(frame.pier_heights_m)
    members, deck_nodes = 3 * piers + 1, (piers + 1) * _SPAN_ELEMENTS + 1
    tops = _SPAN_ELEMENTS * np.arange(1, piers + 1)
    bases = deck_nodes + _PIER_ELEMENTS * np.arange(piers)
    chains = [
        (range(span * _SPAN_ELEMENTS, (span + 1) * _SPAN_ELEMENTS + 1), span_m / _SPAN_ELEMENTS)
        for span, span_m in enumerate(frame.spans_m)
    ]
    shafts = [
        ([*range(base, base + _PIER_ELEMENTS), top], height_m / _PIER_ELEMENTS)
        for base, top, height_m in zip(bases, tops, frame.pier_heights_m, strict=True)
    ]
    pieces = [*chains, *((n[1:], m) for n, m in shafts), *((n[:2], m) for n, m in shafts)]
    size = 3 * (deck_nodes + piers * _PIER_ELEMENTS)
    free = np.setdiff1d(np.arange(size), 3 * np.array([0, deck_nodes - 1, *bases]) + 1)
    numbers = np.full(size, -1)
    numbers[free] = range(len(free))
    owners = [member for member, (nodes, _) in enumerate(pieces) for _ in 3 * list(nodes[1:])]
    springs = len(owners) + np.arange(2 * piers)
    deformations = np.zeros((springs[-1] + 1, size))
    flexibilities = np.zeros((3 * members + 2 * piers, len(deformations)))
    masses, row = [], 0
    for member, (nodes, length_m) in enumerate(pieces):
        natural, parts, inertias = _element(frame, length_m, member > piers)
        freedoms = (3 * np.array(list(pairwise(nodes)))[:, :, None] + np.arange(3)).reshape(-1, 6)
        for own in freedoms:
            deformations[row : row + 3, own] = natural
            flexibilities[member : 3 * members : members, row : row + 3] = parts
            row += 3
        masses += [assemble(each, numbers[freedoms], len(free)) for each in inertias]
    deformations[springs, np.r_[3 * bases + 2, 3 * bases]] = 1
    flexibilities[3 * members + np.arange(2 * piers), springs] = 1
    return FrameMesh(
        deformations[:, free],
        flexibilities,
        masses[::2] + masses[1::2],
        np.r_[owners, np.tile(np.arange(members - piers, members), 2)],
        (free % 3 == 0).astype(float),
        numbers[3 * np.r_[tops, bases]],
        numbers[3 * tops + 2],
    )


def _element(frame: Frame, length_m: float, is_pier: bool) -> tuple[Floats, Floats, Floats]:
    """B; f of stretching, of bending and of shear; and both masses, in the bridge's axes."""
    area, inertia, modulus = (
        (frame.pier_area_m2, frame.pier_inertia_m4, frame.pier_modulus_pa)
        if is_pier
        else (frame.girder_area_m2, frame.girder_inertia_m4, frame.girder_modulus_pa)
    )
    turn = np.kron(np.eye(2), [[0, 1, 0], [-1, 0, 0], [0, 0, 1]]) if is_pier else np.eye(6)
    half_m = length_m / 2
    natural = np.array([[-1, 0, 0, 1, 0, 0], [0, 0, -1, 0, 0, 1], [0, 1, half_m, 0, -1, half_m]])
    parts = np.array(
        [
            [1 / area, 0, 0],
            [0, 1 / inertia, length_m**2 / (12 * inertia)],
            [0, 0, _E_OVER_SHEAR_MODULUS / area],
        ]
    )
    mass, rotary = inertias = np.zeros((2, 6, 6))
    # Along the element, the mean of the lumped and consistent masses cancels their errors.
    mass[_ALONG] = np.array([[5, 1], [1, 5]]) * length_m / 12
    mass[_ACROSS], rotary[_ACROSS] = bending_masses(length_m)
    mass *= frame.density_kg_m3 * area
    rotary *= frame.density_kg_m3 * inertia
    return natural @ turn, parts * length_m / modulus, turn.T @ inertias @ turn
