"""How far a simulated inspection departs from the drawings and the driver's orders."""

from dataclasses import dataclass, replace

import numpy as np

from spanperch_core.girder import Girder
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_sim.girder import GirderStructure
from spanperch_sim.road import CLASS_A_M3
from spanperch_sim.sensor import SensorGrade

Range = tuple[float, float]
_UNEVEN_WAVES = 8


@dataclass(frozen=True)
class Conditions:
    """The defaults are the girder paper's. A `_spread` is a uniform ± share of the nominal."""

    sensor: SensorGrade | None = None
    position_sd_m: float = 0.0
    roughness_m3: float = 0.0
    footprint_m: float = 0.24
    spread_load: bool = False
    joint_step_sd_m: float = 0.0
    lead_in_s: Range = (0.3, 0.6)
    speed_spread: float = 0.0
    speed_change_sd: float = 0.0  # over one crossing, as a share of the speed
    vehicle_spread: float = 0.0
    modulus_spread: float = 0.0
    modulus_drift_sd: float = 0.0  # between the passes of a visit
    damping: Range = (0.02, 0.02)
    shear: Range = (0.0, 0.0)
    bearings_n_m: Range | None = None
    restraint_ei_l: Range = (0.0, 0.0)
    unevenness_sd: float = 0.0
    rate_hz: float = SAMPLE_RATE_HZ

    def draw_structure(self, girder: Girder, rng: np.random.Generator) -> GirderStructure:
        """One intact bridge that the drawings might describe."""
        shear = rng.uniform(*self.shear)
        bearings = np.full(2, np.inf)
        if self.bearings_n_m:
            softest, stiffest = self.bearings_n_m
            bearings = softest * (stiffest / softest) ** rng.random(2)
        restraints = rng.uniform(*self.restraint_ei_l, 2) * girder.rigidity_n_m2 / girder.span_m
        waves = rng.normal(size=_UNEVEN_WAVES) / np.arange(1, _UNEVEN_WAVES + 1) ** 0.5
        return GirderStructure(
            girder,
            modulus_factor=1 + self.modulus_spread * rng.uniform(-1, 1),
            shear=shear,
            rotary=float(shear > 0),
            bearings_n_m=(bearings[0], bearings[1]),
            restraints_n_m_rad=(restraints[0], restraints[1]),
            unevenness=tuple(self.unevenness_sd * waves),
        )


IDEAL = Conditions()
FIELD = Conditions(
    sensor=SensorGrade(),
    position_sd_m=0.02,
    roughness_m3=CLASS_A_M3,
    speed_spread=0.15,
    vehicle_spread=0.2,
    modulus_spread=0.1,
    damping=(0.01, 0.03),
)
ASBUILT = replace(
    FIELD, spread_load=True, shear=(0.8, 1.2), bearings_n_m=(1e9, 1e10), restraint_ei_l=(0.0, 0.5)
)
WEATHERED = replace(
    ASBUILT,
    roughness_m3=4 * CLASS_A_M3,
    joint_step_sd_m=0.002,
    speed_change_sd=0.1,
    modulus_drift_sd=0.003,
    shear=(0.6, 1.8),
    restraint_ei_l=(0.0, 1.5),
    unevenness_sd=0.02,
)
CONDITIONS = {"ideal": IDEAL, "field": FIELD, "asbuilt": ASBUILT, "weathered": WEATHERED}
