"""When a crossing began, from the rise of the vibration over the quietest recent stretch."""

import math
from collections.abc import Mapping
from statistics import median_low

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spanperch.station.stream import RING_BLOCKS, Stream
from spanperch_core.arrays import Floats
from spanperch_core.vertical import up_direction
from spanperch_firmware_bridge.wire import BLOCKS_PER_S

_RISE = 3.0
_QUIET_WINDOWS = 3
_SMALLEST_M_S2 = 5e-4


def onset(vertical_m_s2: Floats, window: int) -> int | None:
    """The start of the window in which the rise began. A ring-down only falls, so it has none."""
    windows = vertical_m_s2[: len(vertical_m_s2) // window * window].reshape(-1, window)
    usable = np.flatnonzero(np.isnan(windows).mean(axis=1) <= 0.5)
    if len(usable) <= _QUIET_WINDOWS:
        return None
    sds: Floats = np.nanstd(windows[usable], axis=1)
    levels = np.maximum(sds, _SMALLEST_M_S2)
    quietest = np.minimum.accumulate(sliding_window_view(levels[:-1], _QUIET_WINDOWS).mean(axis=1))
    risen = np.flatnonzero(levels[_QUIET_WINDOWS:] > _RISE * quietest)
    if not len(risen):
        return None
    index = risen[0] + _QUIET_WINDOWS
    while index > _QUIET_WINDOWS and levels[index - 1] > _RISE / 2 * quietest[risen[0]]:
        index -= 1
    return int(usable[index]) * window


def find_crossing(
    armed_at: Mapping[Stream, int], first_frequency_hz: float
) -> tuple[Stream, int] | None:
    """A stream and its block at the onset. More than half the drones must feel it: a knock on
    one is no crossing. Only blocks from each stream's `armed_at` on are looked at."""
    window = math.ceil(BLOCKS_PER_S * min(max(0.2, 1 / first_frequency_hz), 1.0))
    onsets = {}
    for stream, armed_block in armed_at.items():
        first = max(armed_block, stream.next_block - RING_BLOCKS // 2)
        means = stream.means(first, stream.next_block)[:, 0] * stream.status.scale_m_s2
        if not np.isnan(means).all():
            found = onset(means @ up_direction(np.nanmean(means, axis=0)), window)
            if found is not None:
                onsets[stream] = first + found
    if 2 * len(onsets) <= len(armed_at):
        return None
    ages = {stream.next_block - block: stream for stream, block in onsets.items()}
    middle = ages[median_low(ages)]
    return middle, onsets[middle]
