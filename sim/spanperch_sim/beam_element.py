"""The two-node beam element's mass, and the assembly of elements into a structure."""

import numpy as np
from scipy import sparse

from spanperch_core.arrays import Floats, Integers


def bending_masses(length_m: float, shear_m2: float = 0.0) -> tuple[Floats, Floats]:
    """∫ w wᵀ and ∫ ψ ψᵀ, for (w, ψ) at each end. Times ρA and ρI, they are consistent masses.

    The shapes are the static ones: w is cubic, and ψ = w' + (EI / κGA) w'''.
    """

    def deflection(x: Floats) -> Floats:
        return np.stack([x**0, x, x**2, x**3], axis=1)

    def rotation(x: Floats) -> Floats:
        return np.stack([0 * x, x**0, 2 * x, 3 * x**2 + 6 * shear_m2], axis=1)

    ends = np.array([0, length_m])
    coefficients = np.linalg.inv(np.stack([deflection(ends), rotation(ends)], axis=1).reshape(4, 4))
    nodes, weights = np.polynomial.legendre.leggauss(4)
    points, weights = (nodes + 1) * length_m / 2, weights * length_m / 2
    w, psi = deflection(points) @ coefficients, rotation(points) @ coefficients
    return (w.T * weights) @ w, (psi.T * weights) @ psi


def assemble(matrices: Floats, freedoms: Integers, size: int) -> sparse.coo_array:
    """The sum of the elements' matrices, or of one that they share. A freedom of -1 is fixed."""
    rows, columns, values = np.broadcast_arrays(freedoms[:, :, None], freedoms[:, None], matrices)
    free = (rows >= 0) & (columns >= 0)
    return sparse.coo_array((values[free], (rows[free], columns[free])), (size, size))
