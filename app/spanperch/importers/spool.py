"""Columns kept in a scratch file while a table is imported, so that memory stays small."""

from collections.abc import Iterable
from typing import Any

import h5py
import numpy as np

from spanperch.importers.limits import MAX_DROPOUTS
from spanperch_core.arrays import Floats, Integers
from spanperch_core.errors import InputError

_CHUNK_ROWS = 4096


def new_column(scratch: h5py.File, *row_shape: int) -> Any:
    return scratch.create_dataset(
        str(len(scratch)),
        (0, *row_shape),
        np.float64,
        maxshape=(None, *row_shape),
        chunks=(_CHUNK_ROWS, *row_shape),
    )


def append(column: Any, values: Floats) -> None:
    length = len(column)
    column.resize(length + len(values), axis=0)
    column[length:] = values


class FilledSamples:
    """A channel's samples with its NaNs held at the value before, and listed as gaps."""

    def __init__(self, scratch: h5py.File, blocks: Iterable[Floats], triaxial: bool) -> None:
        self.samples = new_column(scratch, *((3,) if triaxial else ()))
        self.repeated = 0
        self.varies = False
        self._edges: list[int] = []
        self._held: Floats | None = None
        for block in blocks:
            self._add(block, triaxial)
        if len(self._edges) % 2:
            self._edges.append(len(self.samples))

    @property
    def gaps(self) -> Integers:
        return np.array(self._edges, np.int64).reshape(-1, 2)

    def _add(self, block: Floats, triaxial: bool) -> None:
        missing = np.isnan(block).any(axis=1)
        edges = np.flatnonzero(np.diff(missing, prepend=bool(len(self._edges) % 2)))
        self._edges += (edges + len(self.samples)).tolist()
        if len(self._edges) > 2 * MAX_DROPOUTS:
            raise InputError(f"a channel has more than {MAX_DROPOUTS:,} dropouts")
        present = block[~missing]
        if len(present):
            known = np.vstack([present[:1] if self._held is None else self._held, present])
            same = (known[1:] == known[:-1]).all(axis=1)
            self.repeated += int(same.sum())
            self.varies |= not same.all()
            self._held = known[-1:]
            block = known[np.cumsum(~missing)]
        else:
            block = np.zeros_like(block) + (0 if self._held is None else self._held)
        append(self.samples, block if triaxial else block[:, 0])
