"""Stream one table's chosen columns into passes of evenly sampled channels."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from spanperch.importers.clock import BLOCK_ROWS, Grid, Pace, RowSorter
from spanperch.importers.limits import require_modest_expansion
from spanperch.importers.mapping import Mapping
from spanperch.importers.options import GAPS, RATE
from spanperch.importers.selection import Selection, listed
from spanperch.importers.spool import FilledSamples, SpooledColumn
from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError, phrase
from spanperch_core.recording import Channel

# No bridge shakes at 500 g. Loggers write -9999 or -1000000 for a sensor that does not answer.
_MAX_READING_M_S2 = 5000.0
_NO_READING = -1e6
_MARKER_TIMES, _MARKERS_A_SIDE = 20, 2


class TableImport:
    """After `read`, `stretches` gives the channels of each pass, and `notes` what was done."""

    def __init__(self, selection: Selection, mapping: Mapping, scratch: Path) -> None:
        self.notes: list[str] = []
        self._selection = selection
        self._mapping = mapping
        self._scratch = scratch
        self._indices = [index for indices in selection.channels.values() for index in indices]
        self._scales = np.array([selection.roles[index].scale_m_s2 for index in self._indices])
        self._values = {index: SpooledColumn(scratch) for index in self._indices}
        self._times_s = SpooledColumn(scratch)
        self._sorter: RowSorter | None = None
        self._pace: Pace | None = None
        self._first_unreadable = np.zeros(len(self._indices), int)
        self._readable = np.zeros(len(self._indices), bool)

    def read(self, progress: Callable[[float], None]) -> None:
        time_index = self._selection.time_index
        wanted = self._indices + ([] if time_index is None else [time_index])
        rows = untimed = 0
        for block, share in self._selection.table.blocks(wanted):
            numbers = rows + 1 + np.arange(len(block))
            rows += len(block)
            if time_index is not None:
                timed = np.isfinite(block[:, -1])
                untimed += int((~timed & np.isfinite(block).any(axis=1)).sum())
                block, numbers = block[timed], numbers[timed]
            if len(block):
                self._add(block, numbers)
            progress(share)
        if untimed:
            self.notes.append(f"{untimed:,} rows with no readable time were left out")
        if self._sorter and self._sorter.repeats:
            self.notes.append(f"{self._sorter.repeats:,} rows repeat an earlier time; left out")

    def stretches(self, progress: Callable[[float], None]) -> Iterator[tuple[Channel, ...]]:
        rows = len(self._values[self._indices[0]])
        if rows < 2:
            raise InputError("it has fewer than two rows of data")
        grids = self._grids(rows)
        channels = self._selection.channels
        for grid_number, grid in enumerate(grids):
            made = []
            for number, (name, indices) in enumerate(channels.items()):
                made.append(self._channel(name, indices, grid))
                progress((grid_number + (number + 1) / len(channels)) / len(grids))
            if dead := [name for name, one in zip(channels, made, strict=True) if one is None]:
                self.notes.append(f"left out {listed(dead)} (dead or constant)")
            if alive := tuple(channel for channel in made if channel):
                yield alive

    def _add(self, block: Floats, row_numbers: Any) -> None:
        values = block[:, : len(self._indices)]
        self._require_readable(values, row_numbers)
        if self._selection.time_index is not None:
            times_s = block[:, -1] * self._selection.time_unit_s
            if self._sorter is None:
                self._pace = Pace.of(times_s, values, self._selection.table.pause_s)
                self._sorter = RowSorter(self._pace)
            keep = self._sorter.keep(times_s)
            values = values[keep]
            self._times_s.append(times_s[keep])
        absent = (np.abs(values) > _MAX_READING_M_S2 / np.abs(self._scales)) | (
            values == _NO_READING
        )
        values = np.where(absent, np.nan, values)
        for spooled, column in zip(self._values.values(), values.T, strict=True):
            if not len(spooled) and _starts_blank(column):
                column[0] = np.nan
            spooled.append(_without_markers(column))

    def _require_readable(self, values: Floats, row_numbers: Any) -> None:
        """A column with nothing readable is a dead channel. One with some is a damaged file."""
        unreadable = np.isinf(values)
        found = unreadable.any(axis=0) & (self._first_unreadable == 0)
        self._first_unreadable[found] = row_numbers[unreadable.argmax(axis=0)][found]
        self._readable |= np.isfinite(values).any(axis=0)
        damaged = np.flatnonzero(self._readable & (self._first_unreadable > 0))
        if len(damaged) and not self._mapping.missing_as_gaps:
            name = self._selection.roles[self._indices[damaged[0]]].column.name
            raise InputError(
                phrase(
                    t"data row {self._first_unreadable[damaged[0]]:,} of {name} is NaN, "
                    t"infinite or not a number; {GAPS} imports such cells as gaps"
                )
            )

    def _grids(self, rows: int) -> list[Grid | None]:
        if self._sorter is None or self._pace is None:
            return [None]
        edges = [*self._sorter.stretch_starts, rows]
        fits = [
            Grid.fit(self._times_s, edges[i], edges[i + 1], self._pace)
            for i in range(len(edges) - 1)
        ]
        grids = [grid for grid in fits if grid]
        if not grids:
            raise InputError(
                phrase(t"its times are too few or too coarse to give a rate; give {RATE}")
            )
        row_bytes = 8 * len(self._indices)
        samples = sum(int(grid.span_s / grid.step_s) for grid in grids)
        require_modest_expansion(samples * row_bytes, rows * row_bytes)
        if len(fits) > 1:
            strays = rows - sum(grid.stop - grid.first for grid in grids)
            self.notes.append(
                f"its clock pauses or goes back, which gives {len(grids)} passes"
                + (f"; {strays:,} rows with stray times were left out" if strays else "")
            )
        for grid in grids:
            if grid.interpolated:
                self.notes.append(f"its times are uneven; resampled at {1 / grid.step_s:.6g} Hz")
            elif grid.pace.coarse:
                self.notes.append(
                    f"rows share timestamps, and were spaced evenly at {1 / grid.step_s:.6g} Hz "
                    f"(the stamps stray by up to {grid.wander_s:.2g} s)"
                )
        return [*grids]

    def _channel(self, name: str, indices: list[int], grid: Grid | None) -> Channel | None:
        selection = self._selection
        scales = np.array([selection.roles[index].scale_m_s2 for index in indices])
        axes = [
            grid.resample(self._values[i]) if grid else _sliced(self._values[i]) for i in indices
        ]
        blocks = (
            np.column_stack(parts) * (scales / scales[0]) for parts in zip(*axes, strict=True)
        )
        filled = FilledSamples(self._scratch, blocks, triaxial=len(indices) == 3)
        if not filled.varies:
            return None
        count, gaps = len(filled.samples), filled.gaps
        if len(gaps):
            self.notes.append(
                f"{name} lacks {int(np.diff(gaps).sum()):,} of {count:,} samples, marked as gaps"
            )
        if filled.repeated > count / 2:
            self.notes.append(
                f"{filled.repeated / count:.0%} of the samples of {name} repeat the one before, "
                "so its true bandwidth is lower than its rate suggests"
            )
        return Channel(
            name,
            filled.samples,
            rate_hz=float(f"{1 / grid.step_s:.10g}") if grid else selection.rate_hz or 0.0,
            start_s=grid.start_s if grid else selection.table.start_s,
            scale_m_s2=float(scales[0]),
            gaps=gaps,
        )


def _sliced(column: Any) -> Iterator[Floats]:
    return (column[first : first + BLOCK_ROWS] for first in range(0, len(column), BLOCK_ROWS))


def _without_markers(values: Floats) -> Floats:
    """A value such as -999, far outside all the rest, stands for no reading. A blow would ring."""
    rest = values[~np.isnan(values)]
    for _ in range(_MARKERS_A_SIDE):
        rest = rest[(rest > rest.min(initial=np.inf)) & (rest < rest.max(initial=-np.inf))]
    if len(rest) < 16 or not (reach := _MARKER_TIMES * np.ptp(rest)):
        return values
    return np.where(np.abs(values - rest.mean()) > reach, np.nan, values)


def _starts_blank(values: Floats) -> bool:
    """Some loggers write zero before the sensor's first answer, a whole g from what follows."""
    following = values[1:64][np.isfinite(values[1:64])]
    if len(following) < 16 or values[0] != 0:
        return False
    return bool(abs(following.mean()) > 20 * following.std() > 0)
