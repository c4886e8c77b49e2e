"""What the agent asks of a sensor, a clock and an airframe."""

import math
import time
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from spanperch_core.location import Location
from spanperch_firmware_bridge.wire import Order, Outcome

type Counts = NDArray[np.int16]  # [n, 3]


class Run(NamedTuple):
    """Unbroken 5 kHz samples. Sample i was taken at i × 200 µs on the agent's clock."""

    first: int
    counts: Counts


class SampleSource(Protocol):
    """`sampling_sd_s` is how well the samples are placed on the agent's clock.

    `interpolated` counts the sensor's lost samples that were bridged. `fault` is for the crew.
    """

    simulated: bool
    ended: bool
    scale_m_s2: float
    sensor_rate_hz: float
    sampling_sd_s: float
    interpolated: int = 0

    @property
    def fault(self) -> str:
        return ""

    def read(self) -> list[Run]:
        """What is new, in order. Never blocks. Samples that were lost are left out."""


class AgentClock:
    """A clock that never steps. `gnss_sd_s` is NaN unless GNSS gives the offset to UTC."""

    gnss_sd_s = math.nan

    def now_ns(self) -> int:
        return time.monotonic_ns()

    def utc_offset_ns(self) -> int:
        return time.time_ns() - self.now_ns()


@dataclass(frozen=True)
class CraftState:
    """`hazards` is None until the autopilot's parameters have been read."""

    has_autopilot: bool = False
    ready_to_fly: bool = False
    battery_pct: int | None = None
    hazards: tuple[str, ...] | None = ()
    autopilot_signs: bool = False


class Craft(Protocol):
    def state(self) -> CraftState: ...

    def begin(self, order: Order, perch: Location) -> None:
        """Start on an order, dropping any other."""

    def outcome(self) -> Outcome:
        """Of the last order."""


class PlacedByHand:
    """A sensor with no autopilot. Perching and releasing only note where it is."""

    def state(self) -> CraftState:
        return CraftState()

    def begin(self, order: Order, perch: Location) -> None:
        self._outcome = (
            Outcome.DONE if order in (Order.PERCH, Order.RELEASE) else Outcome.UNSUPPORTED
        )

    def outcome(self) -> Outcome:
        return self._outcome
