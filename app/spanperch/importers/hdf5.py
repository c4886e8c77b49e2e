"""Other people's HDF5, and MATLAB 7.3, which is HDF5. Nothing outside the file is ever read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from spanperch.importers.limits import require_modest_expansion, require_size
from spanperch.importers.source import Table
from spanperch.importers.variables import Variable, as_setting, is_series, tables_of
from spanperch_core.errors import InputError
from spanperch_core.hdf5_reader import local_members
from spanperch_core.hdf5_writer import FORMAT

_MAX_MEMBERS = 5000
_MAX_CHUNK_BYTES = 128 << 20
_MAX_TEXT = 64


@dataclass(frozen=True)
class _Dataset:
    """Opened for each read, so that a preview holds no file open."""

    path: Path
    name: str
    shape: tuple[int, ...]
    dtype: Any

    def __getitem__(self, rows: Any) -> Any:
        with h5py.File(self.path, "r", locking=False) as file:
            return file[self.name][rows]


def read_hdf5(path: Path) -> list[Table]:
    with h5py.File(path, "r", locking=False) as file:
        if as_setting(file.attrs.get("format")) == FORMAT:
            raise InputError("is already a Spanperch recording; open it as it is")
        variables = list(_variables(path, file, (), set()))
    # Every number becomes eight bytes.
    unpacked_bytes = sum(8 * variable.rows * variable.width for variable in variables)
    require_modest_expansion(unpacked_bytes, path.stat().st_size)
    return tables_of(variables)


def _variables(
    path: Path, group: h5py.Group, outer: tuple[dict[str, Any], ...], seen: set[Any]
) -> Iterator[Variable]:
    if len(seen) + len(group) > _MAX_MEMBERS:
        raise InputError(f"it has more than {_MAX_MEMBERS:,} groups and datasets")
    members = {
        name: member
        for name, member in local_members(group).items()
        if member.id not in seen and not name.startswith("#")  # MATLAB's own bookkeeping
    }
    seen |= {group.id, *(member.id for member in members.values())}
    datasets = {
        name: m
        for name, m in members.items()
        if isinstance(m, h5py.Dataset) and m.shape is not None
    }
    for dataset in datasets.values():
        _require_small_chunks(dataset)
    settings = (_attributes(group) | {n: _small_value(d) for n, d in datasets.items()}, *outer)
    for name, dataset in datasets.items():
        if is_series(dataset) and not _is_matlab_text(dataset):
            array = _Dataset(path, dataset.name, dataset.shape, dataset.dtype)
            yield Variable(group.name.strip("/"), name, array, (_attributes(dataset), *settings))
    for member in members.values():
        if isinstance(member, h5py.Group):
            yield from _variables(path, member, settings, seen)


def _require_small_chunks(dataset: h5py.Dataset) -> None:
    chunk_bytes = int(np.prod(dataset.chunks or (1,), dtype=float)) * dataset.dtype.itemsize
    require_size(chunk_bytes, _MAX_CHUNK_BYTES, f"one chunk of {dataset.name}")


def _attributes(node: h5py.HLObject) -> dict[str, Any]:
    return {name: as_setting(value) for name, value in node.attrs.items()}


def _is_matlab_text(dataset: h5py.Dataset) -> bool:
    return bool(as_setting(dataset.attrs.get("MATLAB_class")) == "char")


def _small_value(dataset: h5py.Dataset) -> Any:
    if dataset.size <= _MAX_TEXT and _is_matlab_text(dataset):
        return "".join(map(chr, dataset[()].ravel()))
    return as_setting(dataset[()]) if dataset.size == 1 and dataset.nbytes <= _MAX_TEXT else None
