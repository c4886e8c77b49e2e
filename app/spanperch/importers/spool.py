"""Columns kept in scratch files while a table is imported, so that memory stays small.

They are plain files, since the HDF5 library can crash the process when a write fails.
"""

import math
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from spanperch.importers.limits import MAX_DROPOUTS
from spanperch_core.arrays import Floats, Integers
from spanperch_core.errors import InputError


class SpoolError(Exception):
    """A scratch file cannot be written, which is no fault of the file being imported."""


class Scratch:
    """A temporary folder, made when first needed, that goes when this does."""

    @cached_property
    def folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="spanperch-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def new_file(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder), name.lstrip(".") or "data")


class SpooledColumn:
    """As much of an array as the importer and the recording's writer need."""

    dtype = np.dtype(np.float64)

    def __init__(self, folder: Path, *row_shape: int) -> None:
        self._path = folder / secrets.token_hex(8)
        self._row_bytes = self.dtype.itemsize * math.prod(row_shape)
        self.shape = (0, *row_shape)

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def nbytes(self) -> int:
        return len(self) * self._row_bytes

    def append(self, values: Floats) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(np.ascontiguousarray(values, self.dtype).data)
        except OSError as error:
            raise SpoolError(error.strerror) from error
        self.shape = (len(self) + len(values), *self.shape[1:])

    def __getitem__(self, rows: int | slice) -> Any:
        if not isinstance(rows, slice):
            return self[rows : rows + 1][0]
        first, stop, _ = rows.indices(len(self))
        shape = (max(stop - first, 0), *self.shape[1:])
        if not shape[0]:
            return np.empty(shape)
        offset = first * self._row_bytes
        return np.fromfile(self._path, self.dtype, math.prod(shape), offset=offset).reshape(shape)


class FilledSamples:
    """A channel's samples with its NaNs held at the value before, and listed as gaps."""

    def __init__(self, scratch: Path, blocks: Iterable[Floats], triaxial: bool) -> None:
        self.samples: Any = SpooledColumn(scratch, *((3,) if triaxial else ()))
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
        self.samples.append(block if triaxial else block[:, 0])
