"""A plane frame cut into beam elements, described by flexibility and not by stiffness.

An element deforms by a stretch and two end rotations, v = B u, and carries the forces s with
v = f s. Equilibrium is Bᵀ s = p. Damage, shear and soft footings all add to f in proportion, and
a rigid footing is simply f = 0.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from spanperch_core.arrays import Floats, Integers
from spanperch_core.bridge import Frame
from spanperch_core.piers import DAMAGED_SHARE

_SPAN_ELEMENTS = 16
_PIER_ELEMENTS = round(1 / DAMAGED_SHARE)  # so that the lowest element is the damaged one
_E_OVER_SHEAR_MODULUS = 2.88  # E / κG of a solid section, with ν = 0.2 and κ = 5/6
_ACROSS = np.ix_([1, 2, 4, 5], [1, 2, 4, 5])
_ALONG = np.ix_([0, 3], [0, 3])
_TRANSLATION = np.array(
    [[156, 22, 54, -13], [22, 4, 13, -3], [54, 13, 156, -22], [-13, -3, -22, 4]]
)
_ROTATION = np.array([[36, 3, -36, 3], [3, 4, -3, -1], [-36, -3, 36, -3], [3, -1, -3, 4]])


@dataclass(frozen=True, eq=False)
class FrameMesh:
    """`flexibilities` are the parts of f, and `masses` the parts of the mass matrix.

    Flexibilities: the deck; the piers' stretching above their lowest tenths; shear; each pier's
    lowest tenth; a unit rocking of each footing; a unit sway of each; each pier's other bending.
    Masses: the deck; rotary inertia; each pier.
    """

    deformations: Floats  # B
    flexibilities: list[sparse.csr_array]
    masses: Floats
    along_bridge: Floats  # 1 at each freedom that points along the bridge
    points: Integers  # those freedoms at every top, then at every base


def mesh_frame(frame: Frame) -> FrameMesh:
    piers = len(frame.pier_heights_m)
    deck_nodes = (piers + 1) * _SPAN_ELEMENTS + 1
    tops = _SPAN_ELEMENTS * np.arange(1, piers + 1)
    bases = deck_nodes + _PIER_ELEMENTS * np.arange(piers)
    # (first node, second node, length, the pier's index or None for the deck)
    elements: list[tuple[int, int, float, int | None]] = [
        (node, node + 1, frame.spans_m[node // _SPAN_ELEMENTS] / _SPAN_ELEMENTS, None)
        for node in range(deck_nodes - 1)
    ]
    for pier, height_m in enumerate(frame.pier_heights_m):
        nodes = [*range(bases[pier], bases[pier] + _PIER_ELEMENTS), tops[pier]]
        elements += [(low, high, height_m / _PIER_ELEMENTS, pier) for low, high in pairwise(nodes)]
    size, rows = 3 * (deck_nodes + piers * _PIER_ELEMENTS), 3 * len(elements) + 2 * piers
    deformations, masses = np.zeros((rows, size)), np.zeros((2 + piers, size, size))
    # Each row of f has three entries, in the columns of its own element.
    entries = np.zeros((3 + 4 * piers, rows, 3))
    columns = np.minimum(np.arange(rows)[:, None] // 3 * 3 + np.arange(3), rows - 1)
    for index, (first, second, length_m, owner) in enumerate(elements):
        freedoms = np.r_[3 * first : 3 * first + 3, 3 * second : 3 * second + 3]
        own = slice(3 * index, 3 * index + 3)
        natural, bending, shear, mass, rotary = _element(frame, length_m, owner is not None)
        deformations[own, freedoms] = natural
        entries[2, own] = shear
        if owner is None or first == bases[owner]:
            entries[0 if owner is None else 3 + owner, own] = bending
        else:
            entries[1, own][0], entries[3 + 3 * piers + owner, own][1:] = bending[0], bending[1:]
        masses[0 if owner is None else 2 + owner][np.ix_(freedoms, freedoms)] += mass
        masses[1][np.ix_(freedoms, freedoms)] += rotary
    for spring, freedom in enumerate((*(3 * bases + 2), *(3 * bases))):
        row = 3 * len(elements) + spring
        deformations[row, freedom] = entries[3 + piers + spring, row, row % 3] = 1
    free = np.setdiff1d(np.arange(size), 3 * np.array([0, deck_nodes - 1, *bases]) + 1)
    where = (np.repeat(np.arange(rows), 3), columns.ravel())
    return FrameMesh(
        deformations[:, free],
        [sparse.csr_array((part.ravel(), where), (rows, rows)) for part in entries],
        masses[:, free][:, :, free],
        (free % 3 == 0).astype(float),
        np.searchsorted(free, 3 * np.r_[tops, bases]),
    )


def _element(frame: Frame, length_m: float, is_pier: bool) -> tuple[Floats, ...]:
    """B, f without shear, f of shear, the mass and the rotary mass, in the bridge's axes."""
    area, inertia, modulus = (
        (frame.pier_area_m2, frame.pier_inertia_m4, frame.pier_modulus_pa)
        if is_pier
        else (frame.girder_area_m2, frame.girder_inertia_m4, frame.girder_modulus_pa)
    )
    turn = np.kron(np.eye(2), [[0, 1, 0], [-1, 0, 0], [0, 0, 1]]) if is_pier else np.eye(6)
    chord = 1 / length_m
    natural = np.array(
        [[-1, 0, 0, 1, 0, 0], [0, chord, 1, 0, -chord, 0], [0, chord, 0, 0, -chord, 1]]
    )
    bending, shear = np.zeros((2, 3, 3))
    bending[0, 0] = length_m / (modulus * area)
    bending[1:, 1:] = length_m / (6 * modulus * inertia) * np.array([[2, -1], [-1, 2]])
    shear[1:, 1:] = _E_OVER_SHEAR_MODULUS / (modulus * area * length_m)
    lengths = np.outer(*2 * [np.array([1, length_m, 1, length_m])])
    mass, rotary = np.zeros((2, 6, 6))
    # Along the element, the mean of the lumped and consistent masses cancels their errors.
    mass[_ALONG] = np.array([[5, 1], [1, 5]]) / 12
    mass[_ACROSS] = _TRANSLATION * lengths / 420
    mass *= frame.density_kg_m3 * area * length_m
    rotary[_ACROSS] = frame.density_kg_m3 * inertia / (30 * length_m) * _ROTATION * lengths
    return natural @ turn, bending, shear, turn.T @ mass @ turn, turn.T @ rotary @ turn
