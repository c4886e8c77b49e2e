"""Named arrays and numbers, as MATLAB and HDF5 files hold them, sorted into tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spanperch.importers.limits import require_columns
from spanperch.importers.source import (
    BlockReader,
    Column,
    Table,
    mark_unreadable,
    named_apart,
)
from spanperch.importers.units import split_headings
from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError

# Shorter arrays are settings and calibration matrices.
_MIN_SAMPLES = 16
_RATE = re.compile(r"(fs|sr|rate|sampl(e|ing)?(rate|freq|frequency))(hz)?")
_STEP = re.compile(r"(dt|deltat|sampl(e|ing)(interval|period))s?")
_UNIT = re.compile(r"(acc\w*)?units?(string)?")


@dataclass(frozen=True)
class Variable:
    """`array` is anything with a shape and a dtype that can be sliced.

    `settings` holds the numbers and texts attached to it or lying beside it, nearest first.
    """

    folder: str
    name: str
    array: Any
    settings: Sequence[Mapping[str, Any]] = field(default_factory=tuple)

    @property
    def rows(self) -> int:
        """Time runs along the longer side."""
        return int(max(self.array.shape))

    @property
    def width(self) -> int:
        return len(self.array.dtype.names or ()) or int(np.prod(self.array.shape)) // self.rows

    def block(self, first: int, stop: int) -> Floats:
        along = int(np.argmax(self.array.shape))
        values = self.array[(slice(None),) * along + (slice(first, stop),)]
        if names := values.dtype.names:
            blank = np.full(len(values), np.nan)
            return np.column_stack(
                [values[n] if _is_real(values.dtype[n]) else blank for n in names]
            )
        return np.asarray(np.moveaxis(values, along, 0).reshape(stop - first, -1))

    def setting(self, pattern: re.Pattern[str], kind: Any) -> Any:
        for settings in self.settings:
            for name, value in settings.items():
                if pattern.fullmatch(re.sub(r"[\W_]", "", name.lower())) and isinstance(
                    value, kind
                ):
                    return value
        return None

    @property
    def rate_hz(self) -> float | None:
        step_s = self.setting(_STEP, int | float)
        return self.setting(_RATE, int | float) or (1 / step_s if step_s else None)

    def columns(self, siblings: list[str]) -> list[Column]:
        require_columns(self.width)
        stated = self.setting(_UNIT, str) or ""
        named = (
            split_headings(self.array.dtype.names or ())
            or split_headings([self.name, *siblings])[:1]
        )
        if len(named) < self.width:
            name, unit = named[0]
            marks = "xyz" if self.width == 3 else [str(n + 1) for n in range(self.width)]
            named = [(f"{name} {mark}", unit) for mark in marks]
        position_m = self.setting(re.compile("positionm"), int | float)
        offset_m = self.setting(re.compile("offsetm"), int | float)
        return [
            Column(name, unit or stated, position_m=position_m, offset_m=offset_m)
            for name, unit in named
        ]


def is_series(array: Any) -> bool:
    shape = array.shape or (0,)
    if array.dtype.names:
        usable = len(shape) == 1 and any(_is_real(array.dtype[n]) for n in array.dtype.names)
    else:
        usable = len(shape) <= 2 and _is_real(array.dtype)
    return bool(usable and max(shape) >= _MIN_SAMPLES and min(shape) > 0)


def as_setting(value: Any) -> Any:
    """A lone number or text, or None."""
    array = np.asarray(value)
    item = array.item() if array.size == 1 else None
    return item.decode(errors="replace") if isinstance(item, bytes) else item


def read_numpy(path: Path) -> list[Table]:
    return tables_of({path.stem.strip("_"): np.load(path, mmap_mode="r", allow_pickle=False)})


def tables_of(contents: dict[str, Any]) -> list[Table]:
    """Arrays of one length and rate share a clock, unless their names repeat, as in two runs."""
    if not (variables := list(_variables("", contents, ()))):
        raise InputError(f"holds no array of at least {_MIN_SAMPLES} real numbers")
    require_columns(sum(variable.width for variable in variables))
    folders_of: dict[str, set[str]] = {}
    for variable in variables:
        folders_of.setdefault(variable.name, set()).add(variable.folder)
    apart = {folder for folders in folders_of.values() if len(folders) > 1 for folder in folders}
    clocks: dict[tuple[str, int, float | None, float], list[Variable]] = {}
    for variable in variables:
        folder = variable.folder if variable.folder in apart else ""
        start_s = variable.setting(re.compile("starts"), int | float) or 0.0
        clocks.setdefault((folder, variable.rows, variable.rate_hz, start_s), []).append(variable)
    return [
        Table(
            named_apart(
                [c for variable in members for c in variable.columns([m.name for m in members])]
            ),
            _reader(members),
            name=folder,
            rate_hz=rate_hz,
            start_s=start_s,
        )
        for (folder, _, rate_hz, start_s), members in clocks.items()
    ]


def _variables(
    folder: str, contents: dict[str, Any], outer: tuple[dict[str, Any], ...]
) -> Iterator[Variable]:
    """A struct or a group is a dictionary, and cells are a list."""
    plain = {n: v for n, v in contents.items() if isinstance(v, str | int | float | np.number)}
    settings = ({name: as_setting(value) for name, value in plain.items()}, *outer)
    arrays = [name for name, v in contents.items() if name not in plain and hasattr(v, "shape")]
    for name, value in contents.items():
        if name.startswith("__"):
            continue
        if isinstance(value, list) or (type(value) is np.ndarray and value.dtype == object):
            value = {f"{name} {number}": item for number, item in enumerate(value, 1)}
        if isinstance(value, dict):
            yield from _variables(f"{folder}/{name}".lstrip("/"), value, settings)
        elif name in arrays and not hasattr(value, "nnz") and is_series(value):
            own = (getattr(value, "attributes", {}), *settings)
            # A struct of one array and its `name` is a channel, beside the others in its list.
            if folder and len(arrays) == 1 and isinstance(plain.get("name"), str):
                yield Variable(folder.rpartition("/")[0], str(plain["name"]), value, own)
            else:
                yield Variable(folder, name, value, own)


def _is_real(dtype: Any) -> bool:
    return bool(dtype.kind in "iuf" and not dtype.shape)


def _reader(variables: list[Variable]) -> BlockReader:
    def read(indices: Sequence[int], rows: int) -> Iterator[tuple[Floats, float]]:
        count = variables[0].rows
        for first in range(0, count, rows):
            stop = min(first + rows, count)
            block = np.hstack([variable.block(first, stop) for variable in variables])
            yield mark_unreadable(block[:, list(indices)]), stop / count

    return read
