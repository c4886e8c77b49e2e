"""Number samples from their timestamps, telling one that is stamped late from one that is lost."""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spanperch_core.arrays import Floats, Integers

_AHEAD, _CHUNK, _WARM_UP = 16, 32, 512
_FIFO_BELOW_NS, _FIFO_JITTER_NS = 150e3, 1e6  # so fast a sensor is stamped a burst at a time
_LAGS = (8, 24, 64)


class Numbering:
    """A late stamp is followed by prompt ones. After a loss, every stamp is late."""

    def __init__(self) -> None:
        self.period_ns = 0.0
        self._next = 0
        self._prompt: deque[tuple[int, int]] = deque(maxlen=128)  # numbers, and their stamps

    def number(self, times_ns: Integers) -> Integers:
        """Of the earliest stamps. The rest cannot be judged yet, and are to be given again."""
        parts: list[Integers] = [np.empty(0, np.int64)]
        if not self._prompt:
            if len(times_ns) < _WARM_UP:
                return parts[0]
            self.period_ns = _period_ns((times_ns - times_ns[0]).astype(float))
            steps_ns = np.rint(self.period_ns * np.arange(_AHEAD)).astype(np.int64)
            self._prompt.append((0, int((times_ns[:_AHEAD] - steps_ns).min())))
        for first in range(0, len(times_ns) - _CHUNK - _AHEAD + 1, _CHUNK):
            parts.append(self._chunk(times_ns[first : first + _CHUNK + _AHEAD]))
        return np.concatenate(parts)

    def _chunk(self, times_ns: Integers) -> Integers:
        known, known_ns = self._prompt[-1]
        numbers = self._next + np.arange(len(times_ns))
        late = (times_ns - known_ns) / self.period_ns - (numbers - known)
        lasting = sliding_window_view(late, _AHEAD + 1).min(axis=1)
        least = _FIFO_JITTER_NS / self.period_ns if self.period_ns < _FIFO_BELOW_NS else 0
        lost = np.maximum.accumulate(np.rint(lasting * (lasting > least))).astype(np.int64)
        numbers = numbers[:_CHUNK] + lost
        promptest = int((late[:_CHUNK] - lost).argmin())
        self._prompt.append((int(numbers[promptest]), int(times_ns[promptest])))
        self._next = int(numbers[-1]) + 1
        count, span_ns = np.subtract(self._prompt[-1], self._prompt[0])
        if count > _WARM_UP and span_ns > 0:
            self.period_ns = float(span_ns / count)
        return numbers


def _period_ns(times_ns: Floats) -> float:
    """The first lag is short enough to hold no loss, mostly. Later ones count theirs."""
    period_ns = np.inf
    for lag in _LAGS:
        spans_ns = times_ns[lag:] - times_ns[:-lag]
        steps = np.maximum(np.rint(spans_ns / period_ns), lag)
        period_ns = max(float(np.median(spans_ns / steps)), 1.0)
    return period_ns
