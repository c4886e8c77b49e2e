"""A flat four-node shell: a bilinear membrane, and a Mindlin plate with MITC4's tied shear.

A node's freedoms are u, v, w, and the slopes α and β by which a point at height z moves z α along
and z β across. Shear strain is then (w,x + α, w,y + β).
"""

import numpy as np

from spanperch_core.arrays import Floats

FREEDOMS = 5
U, V, W, ALPHA_SLOPE, BETA_SLOPE = range(FREEDOMS)
POISSON = 0.2
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_PLANE_STRESS = np.array([[1, POISSON, 0], [POISSON, 1, 0], [0, 0, (1 - POISSON) / 2]]) / (
    1 - POISSON**2
)


def shell_stiffnesses(sides: Floats, depth_m: float) -> tuple[Floats, Floats]:
    """Of parallelograms with unit modulus: stretching, and bending with shear. [element, 20, 20]

    `sides` is [element, side, xy], for the two sides that leave the first corner.
    """
    jacobian = sides / 2
    inverse, area = np.linalg.inv(jacobian), np.abs(np.linalg.det(jacobian))[:, None, None]
    stretching = np.zeros((len(sides), 4 * FREEDOMS, 4 * FREEDOMS))
    bending = np.zeros_like(stretching)
    for point in _CORNERS / np.sqrt(3):
        gradients = inverse @ _shapes(point)[1]
        strain, curvature = _strains(gradients, U, V), _strains(gradients, ALPHA_SLOPE, BETA_SLOPE)
        # Each natural shear is taken from the middles of the two sides along it, so none locks.
        tied = [
            sum(
                (1 + end * point[1 - axis]) / 2 * _natural_shear(jacobian, axis, end)
                for end in (-1, 1)
            )
            for axis in (0, 1)
        ]
        shear = inverse @ np.stack(tied, axis=1)
        stretching += area * depth_m * strain.mT @ _PLANE_STRESS @ strain
        bending += area * depth_m**3 / 12 * curvature.mT @ _PLANE_STRESS @ curvature
        bending += area * depth_m * 5 / (12 * (1 + POISSON)) * shear.mT @ shear
    return stretching, bending


def _shapes(point: Floats) -> tuple[Floats, Floats]:
    """The four shape functions, and their natural derivatives [axis, node]."""
    factors = 1 + _CORNERS * point
    return factors.prod(axis=1) / 4, (_CORNERS * factors[:, ::-1]).T / 4


def _strains(gradients: Floats, along: int, across: int) -> Floats:
    strains = np.zeros((len(gradients), 3, 4, FREEDOMS))
    strains[:, 0, :, along] = strains[:, 2, :, across] = gradients[:, 0]
    strains[:, 1, :, across] = strains[:, 2, :, along] = gradients[:, 1]
    return strains.reshape(len(gradients), 3, -1)


def _natural_shear(jacobian: Floats, axis: int, end: int) -> Floats:
    values, derivatives = _shapes(np.roll([0.0, end], axis))
    shear = np.zeros((len(jacobian), 4, FREEDOMS))
    shear[:, :, W] = derivatives[axis]
    shear[:, :, ALPHA_SLOPE:] = values[:, None] * jacobian[:, None, axis]
    return shear.reshape(len(jacobian), -1)
