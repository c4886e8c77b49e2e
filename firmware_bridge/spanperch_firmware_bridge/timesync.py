"""An agent's clock against the station's, from TIMESYNC round trips."""

import math

import numpy as np

_BUCKET_NS = 2 * 10**9
_BUCKETS = 300
_CRYSTAL_SD = 50e-6
_UNMEASURED_SD_S = 0.25
_STEP_S = 0.01
_UNIFORM_SD = 1 / math.sqrt(12)


class ClockFit:
    """agent = station + offset + drift × time, fitted to the quickest exchange of every 2 s.

    A reply was stamped somewhere within its round trip. Steady asymmetry between the two
    directions never averages out, so the quickest round trip sets a floor on the uncertainty.
    Until a reply comes, the arrival times of status messages stand in.
    """

    def __init__(self, agent_ns: int, arrived_ns: int) -> None:
        self._origin_ns = arrived_ns
        self._base_offset_ns = agent_ns - arrived_ns
        self._exchanges: dict[int, tuple[float, float, float]] = {}
        self._offset_s = self.drift = self._floor_s = 0.0
        self._covariance = np.diag([_UNMEASURED_SD_S**2, _CRYSTAL_SD**2])

    @property
    def synchronised(self) -> bool:
        return bool(self._exchanges)

    def note_arrival(self, agent_ns: int, arrived_ns: int) -> None:
        if not self.synchronised:
            self._base_offset_ns = max(self._base_offset_ns, agent_ns - arrived_ns)

    def note_exchange(self, sent_ns: int, agent_ns: int, received_ns: int) -> None:
        middle_ns = (sent_ns + received_ns) // 2
        round_trip_s = max(received_ns - sent_ns, 1000) / 1e9
        error_s = abs(agent_ns - self.agent_ns(middle_ns)) / 1e9
        if error_s > round_trip_s + 5 * self.sd_s(middle_ns) + _STEP_S:
            # The station's clock stands still while its laptop sleeps. That is no drift.
            self._exchanges.clear()
        bucket = middle_ns // _BUCKET_NS
        if bucket in self._exchanges and self._exchanges[bucket][2] <= round_trip_s:
            return
        offset_s = (agent_ns - middle_ns - self._base_offset_ns) / 1e9
        self._exchanges[bucket] = (self._since_s(middle_ns), offset_s, round_trip_s)
        if len(self._exchanges) > _BUCKETS:
            del self._exchanges[min(self._exchanges)]
        times_s, offsets_s, round_trips_s = np.array(list(self._exchanges.values())).T
        design = np.stack([np.ones_like(times_s), times_s])
        weighted = design / (round_trips_s * _UNIFORM_SD) ** 2
        self._covariance = np.linalg.inv(weighted @ design.T + np.diag([0, _CRYSTAL_SD**-2]))
        self._offset_s, drift = (self._covariance @ weighted @ offsets_s).tolist()
        self.drift = min(max(drift, -0.01), 0.01)
        self._floor_s = float(round_trips_s.min()) * _UNIFORM_SD

    def agent_ns(self, station_ns: int) -> int:
        offset_s = self._offset_s + self.drift * self._since_s(station_ns)
        return station_ns + self._base_offset_ns + round(offset_s * 1e9)

    def station_ns(self, agent_ns: int) -> int:
        since_s = self._since_s(agent_ns - self._base_offset_ns)
        return self._origin_ns + round((since_s - self._offset_s) / (1 + self.drift) * 1e9)

    def sd_s(self, station_ns: int) -> float:
        at = np.array([1, self._since_s(station_ns)])
        return math.sqrt(max(at @ self._covariance @ at, 0) + self._floor_s**2)

    def _since_s(self, station_ns: int) -> float:
        return (station_ns - self._origin_ns) / 1e9
