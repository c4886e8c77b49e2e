"""What is believed about a girder before it is measured. All are logs, normally distributed."""

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.crack import decay_length
from spanperch_core.girder import Girder

# Shear, rotary inertia, the bearings' mean and difference, the restraints' mean and difference.
PROPERTY_SD = np.array([0.4, 0.35, 1.2, 0.6, 1.1, 0.7])
TO_PROPERTIES = np.array(
    [
        [1, 0, 0, 0, 0, 0],
        [0, 1, 0, 0, 0, 0],
        [0, 0, 1, 1, 0, 0],
        [0, 0, 1, -1, 0, 0],
        [0, 0, 0, 0, 1, 1],
        [0, 0, 0, 0, 1, -1],
    ],
    np.float64,
)
_BEARING_FLEXIBILITY = 1.7e-4  # EI / kL³: 3e9 N/m under the girder paper's beam
_RESTRAINT = 0.25  # kL / EI
_THIN_WEB_SHEAR = 1.7  # times a solid section's
STIFFNESS_SD = 0.35
# A crack's compliance: nearly uniform in severity.
CRACK_MEAN, CRACK_SD = -0.2, 1.5
ZONE_LENGTH = (float(np.log(0.2)), 0.7)  # in spans: its mean and standard deviation
# Flexibility varies along a real span; this is the size of each cosine in it.
UNEVENNESS_SD = 0.02 / np.sqrt(np.arange(1, 17))
POSITION_SD_M = 0.02
GAIN_SD = 0.01
TYRE_N_M_PER_KG = 350.0


def zone_mean(girder: Girder) -> float:
    """The compliance of a crack as flexible as a usual zone."""
    width = 2 * decay_length(girder.depth_m / girder.span_m)
    return CRACK_MEAN + ZONE_LENGTH[0] - float(np.log(width))


def property_means(girder: Girder) -> Floats:
    shear_m2 = girder.shear_length_m2 * (1 if girder.width_m else _THIN_WEB_SHEAR)
    rotary_m2 = girder.inertia_m4 / girder.area_m2
    square_m2 = girder.span_m**2
    return np.log(
        [shear_m2 / square_m2, rotary_m2 / square_m2, _BEARING_FLEXIBILITY, 1, _RESTRAINT, 1]
    )
