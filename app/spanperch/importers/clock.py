"""From a logger's timestamps to evenly spaced samples, a block at a time.

Rows whose stamps stay within half a step of a straight line were sampled evenly and stamped
roughly, so they are kept as they are. Otherwise the stamps are believed, and the rows interpolated.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spanperch.importers.limits import MAX_PASSES
from spanperch.importers.options import RATE
from spanperch_core.arrays import Flags, Floats
from spanperch_core.errors import InputError, phrase

BLOCK_ROWS = 1 << 18
# A pause longer than both of these starts a new pass, as does a clock that is set back.
_PAUSE_S = 30.0
_PAUSE_STEPS = 1000
_RESTART_STEPS = 50


@dataclass(frozen=True)
class Pace:
    """How stamps advance. `coarse` stamps are shared by several rows, as whole seconds are."""

    tick_s: float
    dropout_s: float
    coarse: bool
    pause_s: float = np.inf

    @classmethod
    def of(cls, times_s: Floats, rows: Floats, pause_s: float = np.inf) -> Pace:
        steps = np.diff(times_s)
        rising = steps[steps > 0]
        if not len(rising):
            raise InputError(phrase(t"its times never advance; give {RATE}"))
        usual, long = np.quantile(rising, [0.5, 0.9], method="lower")
        # Equal stamps on equal values are a row written twice. On new values, they are coarse.
        changed = (np.diff(np.nan_to_num(rows, posinf=0), axis=0) != 0).any(axis=1)
        coarse = ((steps == 0) & changed).mean() > 0.02
        return cls(float(usual), float(1.5 * usual + 2 * (long - usual)), bool(coarse), pause_s)

    def restarts(self, steps_s: Floats) -> Flags:
        usual_s = max(_PAUSE_S, _PAUSE_STEPS * self.tick_s * (not self.coarse))
        paused = steps_s > min(usual_s, self.pause_s)
        restarted: Flags = paused | (
            steps_s < -(1.5 if self.coarse else _RESTART_STEPS) * self.tick_s
        )
        return restarted


class RowSorter:
    """Splits rows into stretches on one clock, and drops those that repeat an earlier time."""

    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._last_s = np.nan
        self._latest_s = -np.inf
        self._count = 0
        self.stretch_starts = [0]
        self.repeats = 0

    def keep(self, times_s: Floats) -> Flags:
        restarts = np.flatnonzero(self._pace.restarts(np.diff(times_s, prepend=self._last_s)))
        if len(self.stretch_starts) + len(restarts) > MAX_PASSES:
            raise InputError(f"its clock pauses or goes back more than {MAX_PASSES:,} times")
        kept = []
        for number, part in enumerate(np.split(times_s, restarts)):
            if number:
                self.stretch_starts.append(self._count)
                self._latest_s = -np.inf
            latest_s = np.maximum.accumulate(np.append(self._latest_s, part))
            kept.append(part >= latest_s[:-1] if self._pace.coarse else part > latest_s[:-1])
            self._latest_s = latest_s[-1]
            self._count += int(kept[-1].sum())
        self._last_s = times_s[-1]
        keep = np.concatenate(kept)
        self.repeats += int((~keep).sum())
        return keep


@dataclass(frozen=True)
class Grid:
    """The even samples that stand for rows [first, stop) of `times_s`, which may be on disk."""

    times_s: Any
    first: int
    stop: int
    pace: Pace
    step_s: float
    interpolated: bool = False
    wander_s: float = 0.0

    @classmethod
    def fit(cls, times_s: Any, first: int, stop: int, pace: Pace) -> Grid | None:
        """None for a stretch too short to have a rate."""
        grid = cls(times_s, first, stop, pace, np.nan)
        rough_s = grid._mean_step_s()
        if not rough_s > 0:
            return None
        grid = replace(grid, step_s=rough_s)
        if not pace.coarse:
            _, last_times_s, slots, _ = deque(grid._counted(), maxlen=1).pop()
            grid = replace(grid, step_s=float((last_times_s[-1] - grid.start_s) / slots[-1]))
        low_s, high_s = np.inf, -np.inf
        for _, block_s, slots, _ in grid._counted():
            residual_s = block_s - slots * grid.step_s
            low_s = min(low_s, float(residual_s.min()))
            high_s = max(high_s, float(residual_s.max()))
        wander_s = float(high_s - low_s)
        interpolated = not pace.coarse and wander_s > 1.001 * grid.step_s
        return replace(grid, interpolated=interpolated, wander_s=wander_s)

    @property
    def start_s(self) -> float:
        return float(self.times_s[self.first])

    @property
    def span_s(self) -> float:
        return float(self.times_s[self.stop - 1]) - self.start_s

    def resample(self, values: Any) -> Iterator[Floats]:
        """Consecutive blocks of even samples, NaN in dropouts."""
        done = 0
        for row, block_s, slots, dropouts in self._counted():
            if self.interpolated:
                slots = (block_s - self.start_s) / self.step_s
            block = values[row : row + len(slots)]
            stop = int(slots[-1] + 1e-6) + 1
            for low in range(done, stop, BLOCK_ROWS):
                wanted = np.arange(low, min(low + BLOCK_ROWS, stop))
                even = np.interp(wanted, slots, block)
                if dropouts.any():
                    before = np.clip(np.searchsorted(slots, wanted) - 1, 0, len(dropouts) - 1)
                    inside = (wanted > slots[before] + 1e-6) & (wanted < slots[before + 1] - 1e-6)
                    even[dropouts[before] & inside] = np.nan
                yield even
            done = stop

    def _blocks(self) -> Iterator[tuple[int, Floats]]:
        """Each block starts on the row that ended the one before."""
        for row in range(self.first, self.stop - 1, BLOCK_ROWS):
            yield row, self.times_s[row : min(row + BLOCK_ROWS + 1, self.stop)]

    def _counted(self) -> Iterator[tuple[int, Floats, Floats, Flags]]:
        """With each row's place on the grid if every step but a dropout is one sample."""
        slot = 0.0
        for row, block_s in self._blocks():
            steps_s = np.diff(block_s)
            dropouts = steps_s > self.pace.dropout_s
            if dropouts.any() and not self.pace.coarse:
                dropouts &= _lasting_delay(block_s / self.step_s) > 0.5
            jumps = np.where(dropouts, np.round(steps_s / self.step_s), 1)
            slots = np.cumsum(np.append(slot, jumps))
            slot = slots[-1]
            yield row, block_s, slots, dropouts

    def _mean_step_s(self) -> float:
        total_s = total_rows = 0.0
        for _, block_s in self._blocks():
            # Only a change of stamp dates a row, so coarse stamps are timed between changes.
            changes = np.flatnonzero(np.diff(block_s, prepend=block_s[0] - (not self.pace.coarse)))
            steps_s = np.diff(block_s[changes])
            usual = steps_s <= self.pace.dropout_s
            total_s += float(steps_s[usual].sum())
            total_rows += np.diff(changes)[usual].sum()
        return total_s / total_rows if total_rows else np.nan


def _lasting_delay(times: Floats) -> Floats:
    """In steps, across each interval. After one late stamp the rest catch up; after a loss, not."""
    late = np.pad(times - np.arange(len(times)), 1, mode="edge")
    before: Floats = np.maximum(late[:-3], late[1:-2])
    after: Floats = np.minimum(late[2:-1], late[3:])
    return after - before
