"""Other people's HDF5, and MATLAB 7.3, which is HDF5. Nothing outside the file is ever read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from spanperch.importers.limits import require_modest_expansion, require_size
from spanperch.importers.source import Table
from spanperch.importers.variables import as_setting, is_series, tables_of
from spanperch_core.errors import InputError
from spanperch_core.hdf5_reader import local_members, open_hdf5, require_self_contained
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
    attributes: dict[str, Any]

    def __getitem__(self, rows: Any) -> Any:
        with open_hdf5(self.path) as file:
            return file[self.name][rows]


def read_hdf5(path: Path) -> list[Table]:
    with open_hdf5(path) as file:
        if as_setting(file.attrs.get("format")) == FORMAT:
            raise InputError("is already a Spanperch recording; open it as it is")
        return tables_of(_Contents(path, file).of(file))


class _Contents:
    """As `tables_of` takes them. MATLAB keeps cells, and a struct array's fields, as references."""

    def __init__(self, path: Path, file: h5py.File) -> None:
        self._path, self._file = path, file
        self._seen: set[Any] = set()
        self._count = self._unpacked_bytes = 0

    def of(self, node: h5py.Group | h5py.Dataset) -> Any:
        if isinstance(node, h5py.Dataset):
            return self._dataset(node)
        if not isinstance(node, h5py.Group) or not self._is_new(node, len(node)):
            return None
        members = {n: m for n, m in local_members(node).items() if not n.startswith("#")}
        fields = {name: self.of(member) for name, member in members.items()}
        if fields and all(_refers(m) and "MATLAB_class" not in m.attrs for m in members.values()):
            elements = zip(*(each or () for each in fields.values()), strict=False)
            return [dict(zip(fields, values, strict=True)) for values in elements]
        return _attributes(node) | fields

    def _dataset(self, dataset: h5py.Dataset) -> Any:
        require_self_contained(dataset)
        _require_small_chunks(dataset)
        if dataset.shape is None:
            return None
        if _refers(dataset):
            references = dataset[()].ravel() if self._is_new(dataset, dataset.size) else ()
            return [self.of(self._file[each]) if each else None for each in references]
        if not is_series(dataset) or _is_matlab_text(dataset):
            return _small_value(dataset)
        if not self._is_new(dataset, 0):
            return None
        # Every number becomes eight bytes.
        self._unpacked_bytes += 8 * dataset.size * len(dataset.dtype.names or [0])
        require_modest_expansion(self._unpacked_bytes, self._path.stat().st_size)
        return _Dataset(
            self._path, dataset.name, dataset.shape, dataset.dtype, _attributes(dataset)
        )

    def _is_new(self, node: h5py.HLObject, members: int) -> bool:
        is_new = node.id not in self._seen
        self._seen.add(node.id)
        self._count += members * is_new
        if self._count > _MAX_MEMBERS:
            raise InputError(f"it has more than {_MAX_MEMBERS:,} groups and datasets")
        return is_new


def _refers(node: h5py.HLObject) -> bool:
    return isinstance(node, h5py.Dataset) and h5py.check_ref_dtype(node.dtype) is h5py.Reference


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
