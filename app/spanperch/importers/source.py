"""What every reader gives: tables of named columns, read a block at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from spanperch.importers.limits import require_columns
from spanperch.importers.spool import Scratch, SpoolError
from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError, phrase
from spanperch_core.location import Location, Place

HEAD_ROWS = 2000
# Exports of simulated data carry these words near their start, so that they stay marked.
SIMULATED_MARK = "simulated by Spanperch"
# What a missing, changed or deprecated part of a library raises, and a machine short of memory.
_CODE_FAULTS = (
    AttributeError,
    ImportError,
    MemoryError,
    NameError,
    NotImplementedError,
    TypeError,
    Warning,
)
_BLOCK_CELLS = 1 << 19
# In a block, NaN is a cell left empty, and this is one that holds "NaN", infinity or text.
UNREADABLE = np.inf
# Given columns and a block length, yields ([rows, columns], the share of the table read so far).
type BlockReader = Callable[[Sequence[int], int], Iterator[tuple[Floats, float]]]


@dataclass(frozen=True)
class Column:
    """`quantity` is what the format itself says the column holds, such as "time" or "strain".

    Three columns with the same `sensor` are its x, y and z. A column that is not `labelled` has
    no heading in the file, and is named by its place. One of text has a number for each of its
    `labels`, which grow as it is read.
    """

    name: str
    unit: str = ""
    quantity: str = ""
    labelled: bool = True
    sensor: str = ""
    position_m: float | None = None
    offset_m: float | None = None
    point: str = ""
    labels: dict[str, int] = field(default_factory=dict, compare=False)

    @property
    def place(self) -> Place | None:
        if self.position_m is None:
            return self.point or None
        return Location(self.position_m, self.offset_m).place

    def label(self, code: float) -> str:
        return list(self.labels)[int(code)]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns that share a clock. `rate_hz` is the rate that the file states, if it does.

    Tables of one file with the same `clock` share it too. A `node` is the unit that made it.
    Any step over `pause_s` starts a new pass. `wraps` says that its rows run on from each other.
    """

    columns: tuple[Column, ...]
    read: BlockReader
    name: str = ""
    rate_hz: float | None = None
    start_s: float = 0.0
    recorded_at: datetime | None = None
    notes: tuple[str, ...] = ()
    clock: str = ""
    node: str = ""
    pause_s: float = np.inf
    wraps: bool = False

    def __post_init__(self) -> None:
        require_columns(len(self.columns))

    @cached_property
    def head(self) -> Floats:
        """The first rows of every column."""
        with library_errors():
            for block, _ in self.read(range(len(self.columns)), HEAD_ROWS):
                return block
        return np.empty((0, len(self.columns)))

    @cached_property
    def readings(self) -> list[Floats]:
        """Each column's numbers among those rows."""
        return [column[np.isfinite(column)] for column in self.head.T]

    def with_columns(self, indices: Sequence[int]) -> Table:
        return replace(
            self,
            columns=tuple(self.columns[index] for index in indices),
            read=lambda wanted, rows: self.read([indices[index] for index in wanted], rows),
        )

    def blocks(self, indices: Sequence[int]) -> Iterator[tuple[Floats, float]]:
        with library_errors():
            yield from self.read(indices, max(HEAD_ROWS, _BLOCK_CELLS // len(self.columns)))


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    format_name: str
    tables: tuple[Table, ...]
    simulated: bool = False
    scratch: Scratch | None = None  # holds what was unpacked or rearranged


def array_reader(arrays: Sequence[Any]) -> BlockReader:
    """For columns of one length that can be sliced, in memory or on disk."""

    def read(indices: Sequence[int], rows: int) -> Iterator[tuple[Floats, float]]:
        count = min(len(array) for array in arrays)
        for first in range(0, count, rows):
            stop = min(first + rows, count)
            block = np.column_stack([arrays[index][first:stop] for index in indices])
            yield mark_unreadable(block), stop / count

    return read


def mark_unreadable(block: Floats) -> Floats:
    return np.where(np.isfinite(block), block.astype(np.float64), UNREADABLE)


def unique_name(name: str, taken: Sequence[str]) -> str:
    candidates = (name if n == 1 else f"{name} ({n})" for n in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def named_apart(columns: Sequence[Column]) -> tuple[Column, ...]:
    """Mappings refer to columns by name, so repeats are numbered."""
    require_columns(len(columns))
    names: list[str] = []
    for column in columns:
        names.append(unique_name(column.name, names))
    return tuple(replace(column, name=name) for column, name in zip(columns, names, strict=True))


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(phrase(t"{path}: {error}")) from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from error


@contextmanager
def library_errors(format_name: str = "data") -> Iterator[None]:
    """The format libraries fail on damaged files with many kinds of exception, bare ones too."""
    try:
        yield
    except InputError, PermissionError, SpoolError:
        raise
    except Exception as error:
        if fault := _fault_of_code(error):
            raise InputError(
                f"the {format_name} reader itself failed ({type(fault).__name__}: {fault}). The "
                "file may be sound; install the versions in packaging/constraints.txt, and if it "
                "still fails, report this"
            ) from error
        cause = str(error).strip() or type(error).__name__
        raise InputError(f"damaged, or not a readable {format_name} file ({cause})") from error


def _fault_of_code(error: BaseException) -> BaseException | None:
    while type(error) is Exception and error.__context__:  # pyuff wraps whatever it meets so
        error = error.__context__
    return error if isinstance(error, _CODE_FAULTS) else None
