"""The clock and airframe of a simulated drone."""

import math
import time
from collections.abc import Callable

from spanperch.station.clock import UTC_OFFSET_NS
from spanperch_core.location import Location
from spanperch_firmware_bridge.sources import AgentClock, CraftState
from spanperch_firmware_bridge.wire import Order, Outcome

_DRAIN_PCT_S = 1 / 120


class SimulatedClock(AgentClock):
    """With no GNSS, it can be given an offset and a drift for TIMESYNC to find."""

    def __init__(self, gnss_sd_s: float = math.nan, offset_ns: int = 0, drift: float = 0.0) -> None:
        self.gnss_sd_s = gnss_sd_s
        self._offset_ns = offset_ns
        self._drift = drift
        self._started_ns = time.perf_counter_ns()

    def now_ns(self) -> int:
        return self.reading_at(time.perf_counter_ns())

    def reading_at(self, counter_ns: int) -> int:
        return counter_ns + self._offset_ns + round((counter_ns - self._started_ns) * self._drift)

    def utc_offset_ns(self) -> int:
        return UTC_OFFSET_NS - self._offset_ns


class SimulatedCraft:
    """Flies wherever it is told to perch. `moved` hears the new perch, or None for the air."""

    def __init__(
        self, flight_s: float, moved: Callable[[Location | None], None] = lambda _: None
    ) -> None:
        self._flight_s = flight_s
        self._moved = moved
        self._started_at = time.monotonic()
        self._arrival: tuple[float, Location] | None = None

    def state(self) -> CraftState:
        battery_pct = max(round(100 - (time.monotonic() - self._started_at) * _DRAIN_PCT_S), 0)
        return CraftState(has_autopilot=True, ready_to_fly=battery_pct > 0, battery_pct=battery_pct)

    def begin(self, order: Order, perch: Location) -> None:
        self._arrival = None
        if order in (Order.PERCH, Order.RELEASE):
            self._moved(None)
        if order == Order.PERCH:
            self._arrival = (time.monotonic() + self._flight_s, perch)

    def outcome(self) -> Outcome:
        if self._arrival:
            if time.monotonic() < self._arrival[0]:
                return Outcome.PENDING
            self._moved(self._arrival[1])
            self._arrival = None
        return Outcome.DONE
