"""The station's own clock.

It counts with `perf_counter`: before Python 3.13, Windows' `monotonic` moves in steps of 16 ms.
"""

import time

UTC_OFFSET_NS = time.time_ns() - time.perf_counter_ns()


def station_now_ns() -> int:
    """UTC as this computer had it at start-up. Setting the date does not move it."""
    return time.perf_counter_ns() + UTC_OFFSET_NS
