"""Whether a pass under ordinary traffic holds enough yet, and what it is waiting for."""

from collections.abc import Collection

import numpy as np

from spanperch.station.track import Track
from spanperch_core.arrays import Floats
from spanperch_core.bridge import Bridge
from spanperch_core.recording import Channel, Pass
from spanperch_firmware_bridge.wire import BLOCK_SAMPLES, BLOCKS_PER_S

LONGEST = 2.0  # times the planned length
_ENOUGH = 3  # heavy vehicles; once the planned time is up, one will do
_STEP_BLOCKS = 2 * BLOCKS_PER_S
_RESENDING_BLOCKS = BLOCKS_PER_S // 2
_SHORTEST_S = 15.0  # the forces are judged against the quiet between them
_PERCH_RESERVE_S = 30.0


class TrafficWatch:
    """It keeps each block's mean, which even a slow link carries."""

    def __init__(self, bridge: Bridge, planned_s: float) -> None:
        self._bridge, self._planned_s = bridge, planned_s
        self._means: dict[Track, list[Floats]] = {}
        self._blocks = self._heavy = 0

    @property
    def words(self) -> str:
        wanted = _ENOUGH if self._elapsed_s < self._planned_s else 1
        return (
            f"Recording under traffic: {self._heavy} of {wanted} heavy vehicles have crossed and "
            "left the deck ringing."
        )

    def collect(self, tracks: Collection[Track]) -> bool:
        """Under the station's lock. Whether there is more to judge."""
        heard = (each.stream.next_block - each.first // BLOCK_SAMPLES for each in tracks)
        # One drone that has fallen silent must not hold up the rest.
        stop = max(heard, default=0) - _RESENDING_BLOCKS
        if stop < self._blocks + _STEP_BLOCKS:
            return False
        for track in tracks:
            first = track.first // BLOCK_SAMPLES
            means = track.stream.means(first + self._blocks, first + stop)[:, 0]
            self._means.setdefault(track, [np.full((self._blocks, 3), np.nan)]).append(means)
        self._blocks = stop
        return self._elapsed_s >= min(_SHORTEST_S, self._planned_s)

    def has_enough(self, perch_left_s: float) -> bool:
        from spanperch_models.method import method_for
        from spanperch_models.signals.alignment import runs

        channels = []
        for track, parts in self._means.items():
            lost = np.isnan((means := np.concatenate(parts))[:, 0])
            if lost.mean() < 0.25:
                channels.append(
                    Channel(track.name, np.nan_to_num(means), BLOCKS_PER_S, gaps=runs(lost))
                )
        if channels:
            self._heavy = method_for(self._bridge).heavy_vehicles(Pass("", tuple(channels))) or 0
        if self._elapsed_s < self._planned_s:
            return self._heavy >= _ENOUGH
        return self._heavy > 0 or perch_left_s < _PERCH_RESERVE_S

    @property
    def _elapsed_s(self) -> float:
        return self._blocks / BLOCKS_PER_S
