"""One clock for several drones: GNSS time where any of them has it, and else the station's."""

import math
from collections.abc import Iterable

from spanperch.station.status import ClockSource
from spanperch.station.stream import Stream
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_firmware_bridge.wire import SAMPLE_NS

_GNSS_DISAGREEMENT_S = 0.5


class Timebase:
    """A drone without GNSS reaches GNSS time through the station's clock and a drone with it.

    A drone whose GNSS time is out by a second, as after a missed leap second, is not believed.
    """

    def __init__(self, streams: Iterable[Stream]) -> None:
        claimed = sorted((stream for stream in streams if stream.has_gnss), key=_ahead_s)
        self._reference = claimed[len(claimed) // 2] if claimed else None

    def source(self, stream: Stream) -> ClockSource:
        if self._reference and stream.has_gnss:
            doubt_s = sum(_link_sd_s(s, s.status.clock_ns) for s in (stream, self._reference))
            apart_s = abs(_ahead_s(stream) - _ahead_s(self._reference))
            if apart_s < _GNSS_DISAGREEMENT_S + 3 * doubt_s:
                return "gnss"
        return "timesync" if stream.clock.synchronised else "arrival"

    def time_ns(self, stream: Stream, sample: int) -> int:
        if self.source(stream) == "gnss":
            return sample * SAMPLE_NS + stream.status.utc_offset_ns
        station_ns = stream.clock.station_ns(sample * SAMPLE_NS)
        if reference := self._reference:
            return reference.clock.agent_ns(station_ns) + reference.status.utc_offset_ns
        return station_ns

    def sample_at(self, stream: Stream, time_ns: int) -> int:
        near = stream.status.clock_ns // SAMPLE_NS
        return near + round((time_ns - self.time_ns(stream, near)) / 1e9 * self.rate_hz(stream))

    def rate_hz(self, stream: Stream) -> float:
        if self.source(stream) == "gnss":
            return SAMPLE_RATE_HZ
        shared_drift = self._reference.clock.drift if self._reference else 0.0
        return SAMPLE_RATE_HZ * (1 + stream.clock.drift) / (1 + shared_drift)

    def sd_s(self, stream: Stream, sample: int) -> float:
        parts = [stream.status.sampling_sd_s]
        if self.source(stream) == "gnss":
            return math.hypot(*parts, stream.status.gnss_sd_s)
        station_ns = stream.clock.station_ns(sample * SAMPLE_NS)
        parts.append(stream.clock.sd_s(station_ns))
        if reference := self._reference:
            parts += [reference.clock.sd_s(station_ns), reference.status.gnss_sd_s]
        return math.hypot(*parts)


def _ahead_s(stream: Stream) -> float:
    """How far its idea of UTC is ahead of the station's."""
    status = stream.status
    return (status.clock_ns + status.utc_offset_ns - stream.clock.station_ns(status.clock_ns)) / 1e9


def _link_sd_s(stream: Stream, agent_ns: int) -> float:
    return stream.clock.sd_s(stream.clock.station_ns(agent_ns))
