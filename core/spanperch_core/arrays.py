"""Short names for the array types used everywhere."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Complexes = NDArray[np.complexfloating[Any, Any]]
type Integers = NDArray[np.integer[Any]]
type Flags = NDArray[np.bool_]
