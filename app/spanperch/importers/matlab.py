"""MATLAB files up to version 7, through SciPy. Only numbers and text are taken; nothing is run."""

import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from spanperch.importers.limits import MAX_LOADED_BYTES, require_modest_expansion, require_size
from spanperch.importers.source import Table
from spanperch.importers.variables import tables_of
from spanperch_core.errors import InputError

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_SPARSE_CLASS, _OPAQUE_CLASS = 5, 17
_MAX_MATRICES = 20_000
_UNPACK_BYTES = 16 << 20


def read_matlab(path: Path) -> list[Table]:
    _SizeCheck(path.read_bytes())
    contents = loadmat(path, appendmat=False, simplify_cells=True)
    return tables_of(contents)


class _SizeCheck:
    """SciPy allocates whatever a file claims, so every claim is first held against its bytes."""

    def __init__(self, data: bytes) -> None:
        self._order = "<" if data[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">"
        self._stored_bytes = len(data)
        self._unpacked_bytes = self._matrices = 0
        self._walk(memoryview(data)[_HEADER_BYTES:])

    def _elements(self, data: memoryview) -> Iterator[tuple[int, memoryview]]:
        at = 0
        while at + 8 <= len(data):
            kind, size = struct.unpack_from(f"{self._order}II", data, at)
            if kind >> 16:  # a small element, packed into its own tag
                yield kind & 0xFFFF, data[at + 4 : at + 4 + (kind >> 16)]
                at += 8
                continue
            if not kind or at + 8 + size > len(data):
                raise InputError("this MATLAB file is cut short or damaged")
            yield kind, data[at + 8 : at + 8 + size]
            at += 8 + size + (0 if kind == _COMPRESSED else -size % 8)

    def _walk(self, data: memoryview) -> None:
        for kind, body in self._elements(data):
            if kind == _COMPRESSED:
                self._walk(self._unpacked(body))
            elif kind == _MATRIX:
                self._matrices += 1
                if self._matrices > _MAX_MATRICES:
                    raise InputError(f"it has more than {_MAX_MATRICES:,} variables and cells")
                self._require_honest_shape(body)
                self._walk(body)

    def _require_honest_shape(self, matrix: memoryview) -> None:
        parts = self._elements(matrix)
        if not (flags := next(parts, None)):
            return
        if struct.unpack_from(f"{self._order}I", flags[1])[0] & 0xFF in (
            _SPARSE_CLASS,
            _OPAQUE_CLASS,
        ):
            return
        count = math.prod(np.frombuffer(next(parts)[1], f"{self._order}u4").tolist())
        if count > len(matrix):
            raise InputError(f"it claims an array of {count:,} values in {len(matrix):,} bytes")

    def _unpacked(self, packed: memoryview) -> memoryview:
        unpacker = zlib.decompressobj()
        data = bytearray()
        rest: bytes | memoryview = packed
        while part := unpacker.decompress(rest, _UNPACK_BYTES):
            self._unpacked_bytes += len(part)
            require_modest_expansion(self._unpacked_bytes, self._stored_bytes)
            require_size(self._unpacked_bytes, MAX_LOADED_BYTES, "its unpacked data")
            data += part
            rest = unpacker.unconsumed_tail
        return memoryview(data)
