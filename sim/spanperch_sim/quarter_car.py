"""One axle: a body on a suspension, on a wheel, on a tyre."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from spanperch_core.arrays import Complexes


@dataclass(frozen=True)
class QuarterCar:
    body_kg: float = 4500.0
    wheel_kg: float = 500.0
    suspension_n_m: float = 4e5
    damper_n_s_m: float = 1e4
    tyre_n_m: float = 1.75e6
    offset_m: float = 0.0

    @classmethod
    def carrying(
        cls, mass_kg: float, offset_m: float, factors: tuple[float, ...] = (1,) * 5
    ) -> Self:
        """The 5 t axle scaled to another mass, then each property by its own factor."""
        usual = cls()
        scale = np.array(factors) * mass_kg / usual.mass_kg
        properties = (
            usual.body_kg,
            usual.wheel_kg,
            usual.suspension_n_m,
            usual.damper_n_s_m,
            usual.tyre_n_m,
        )
        body, wheel, suspension, damper, tyre = scale * properties
        return cls(body, wheel, suspension, damper, tyre, offset_m)

    @property
    def mass_kg(self) -> float:
        return self.body_kg + self.wheel_kg

    def wheel_response(self) -> tuple[Complexes, Complexes]:
        """Poles and residues: the wheel's height is Σ residue s, where s' = pole s + ground."""
        link = np.array([[1.0, -1.0], [-1.0, 1.0]])
        masses = np.array([[self.body_kg], [self.wheel_kg]])
        stiffness = self.suspension_n_m * link + np.diag([0, self.tyre_n_m])
        damping = self.damper_n_s_m * link
        system = np.eye(4, k=2)  # of the heights and then the velocities
        system[2:, :2] = -stiffness / masses
        system[2:, 2:] = -damping / masses
        poles, vectors = np.linalg.eig(system)
        ground = np.array([0, 0, 0, self.tyre_n_m / self.wheel_kg])
        return poles + 0j, vectors[1] * np.linalg.solve(vectors, ground) + 0j
