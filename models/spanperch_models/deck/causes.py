"""Everything that could explain a misfit: damage, and what must not be taken for damage."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy import sparse

from spanperch_core.arrays import Floats, Integers
from spanperch_models.deck.likelihood import Linearisation
from spanperch_models.deck.ritz import SLAB_STRIPS, Ritz

type Sort = Literal["zone", "bearing", "support", "parked"]

DAMAGE = ("zone", "bearing")

# Each sort's prior odds on one deck, the least effect that it comes in, and the greatest.
_SORTS: dict[Sort, tuple[float, float, float]] = {
    "zone": (0.25, 0.12, 9.0),
    "bearing": (0.05, 1.5, 100.0),
    "support": (0.01, 0.6, 100.0),
    "parked": (0.01, 1.5, 100.0),
}
_OLD_ODDS = 0.1  # of damage that the baseline has too, against new damage
# A zone's length in cells, of which a span has 24, and a slab's width in its twelve strips.
_LENGTHS = {1: 0.15, 2: 0.3, 3: 0.22, 4: 0.12, 6: 0.1, 9: 0.05, 14: 0.03, 24: 0.03}
_WIDTHS = {3: 0.7, 6: 0.2, SLAB_STRIPS: 0.1}
# Prior odds of each fault of the data, and its size as a share of a shape or of an eigenvalue.
_ROUGH_MODE, _FALSE_MODE, _BAD_PERCH, _WORKS = 0.15, 0.03, 0.002, 0.01
_CLEAR_MODES = 7  # a bad perch spoils these too, while a faint mode can go wrong alone
_BLURRED_NOISE = 10.0
_ROUGH_ERROR, _FALSE_ERROR, _FALSE_SHAPE, _PERCH_ERROR = 0.008, 0.08, 0.3, 0.6


@dataclass(frozen=True, slots=True)
class Place:
    """Where a loss may be. `line` is its girder or bearing, from 0; a slab's zones have none."""

    is_old: bool
    sort: Sort
    along_m: float
    across_m: float
    length_m: float = 0.0
    width_m: float = 0.0
    line: int | None = None


class Places:
    """Zones first, then the other sorts; with a baseline, all again as old.

    `patches` is [place, a state's size]: what a loss of size 1 there adds.
    """

    def __init__(self, ritz: Ritz, has_baseline: bool) -> None:
        self._ritz, self._ages = ritz, 1 + has_baseline
        stretches, self._along, lengthwise = zip(*_stretches(ritz), strict=True)
        bands, self._across, crosswise = zip(*_bands(ritz), strict=True)
        others, shares = zip(*_others(ritz), strict=True)
        self._others = np.array(shares)
        zones = [(("zone", x, y, length, *rest)) for y, *rest in bands for x, length in stretches]
        rows = [*zones, *others]
        self.places = tuple(Place(age > 0, *row) for age in range(self._ages) for row in rows)
        sorts = np.array([row[0] for row in rows])
        odds = np.append(np.outer(crosswise, lengthwise), np.ones(len(others)))
        for sort, (chance, _, _) in _SORTS.items():
            odds[sorts == sort] *= chance / odds[sorts == sort].sum()
        self.log_odds = np.log(np.outer((1, _OLD_ODDS)[: self._ages], odds)).ravel()
        cells = sparse.kron(*(sparse.csr_array(np.array(x)) for x in (self._across, self._along)))
        once = sparse.block_diag([cells, sparse.csr_array(self._others)])
        self.patches = sparse.kron(sparse.eye_array(self._ages, 2), once, format="csr")
        self.least, self.greatest = np.array([_SORTS[p.sort][1:] for p in self.places]).T

    def quadratic(self, gram: Floats) -> Floats:
        """The diagonal of patches @ gram @ patches.T. A zone is a stretch times a band."""
        ritz, along, across = self._ritz, np.array(self._along), np.array(self._across)
        pairs, parts = (across[:, :, None] * across[:, None]).reshape(len(across), -1), []
        for age in range(self._ages):
            block = gram[age * ritz.patch_count :, age * ritz.patch_count :]
            cells = block[: ritz.first_bearing, : ritz.first_bearing].reshape(2 * ritz.cell_shape)
            banded = np.tensordot(
                pairs, cells.transpose(0, 2, 1, 3).reshape(-1, *cells.shape[1::2]), 1
            )
            rest = block[
                ritz.first_bearing : ritz.patch_count, ritz.first_bearing : ritz.patch_count
            ]
            parts += [
                np.vecdot(along @ banded, along),
                np.vecdot(self._others @ rest, self._others),
            ]
        return np.concatenate(parts, axis=None)

    def column(self, name: str) -> Floats:
        return self._columns[name]

    @cached_property
    def _columns(self) -> dict[str, Floats]:
        return {n: np.array([getattr(p, n) for p in self.places]) for n in Place.__match_args__}


@dataclass(frozen=True, eq=False)
class Allowance:
    """More error than usual in some of the gram's columns: `spread` times its own transpose.

    `subject` is a response's index, a visit and a perch, or a sentence about works.
    """

    sort: Literal["rough mode", "blurred shape", "false mode", "perch", "works"]
    subject: int | tuple[int, int] | str
    log_odds: float
    columns: Integers
    spread: Floats
    witnesses: int | None = None  # only so many of its columns are evidence for it


def allowances(fit: Linearisation) -> Iterator[Allowance]:
    for index, each in enumerate(fit.responses):
        rows, power = np.flatnonzero(fit.modes == index), np.mean(each.shape**2)
        forced = each.observed.eigenvalue * each.forced @ each.forced.T
        floor = power * np.eye(len(rows))
        rough = 3 * each.noise + _ROUGH_ERROR**2 * (forced + floor)
        yield Allowance("rough mode", index, np.log(_ROUGH_MODE), rows, np.linalg.cholesky(rough))
        blurred = np.linalg.cholesky(_BLURRED_NOISE * each.noise + _ROUGH_ERROR**2 * floor)
        yield Allowance("blurred shape", index, np.log(_ROUGH_MODE), rows, blurred)
        false = np.linalg.cholesky(_FALSE_ERROR**2 * forced + _FALSE_SHAPE**2 * floor)
        yield Allowance("false mode", index, np.log(_FALSE_MODE), rows, false)
    sizes = np.array([np.mean(each.shape**2) ** 0.5 for each in fit.responses])
    for visit, survey in enumerate(fit.surveys):
        for perch in range(len(survey.places)):
            if len(rows := np.flatnonzero((fit.visits == visit) & (fit.perches == perch))):
                spread = np.diag(_PERCH_ERROR * sizes[fit.modes[rows]])
                yield Allowance(
                    "perch", (visit, perch), np.log(_BAD_PERCH), rows, spread, _CLEAR_MODES
                )
    unknowns = fit.model.unknowns
    for works in sorted({each.works for each in unknowns if each.works and len(fit.surveys) > 1}):
        changed = [index for index, each in enumerate(unknowns) if each.works == works]
        columns = fit.values.start + len(unknowns) + np.array(changed)
        spread = np.diag([unknowns[index].works_sd for index in changed])
        yield Allowance("works", works, np.log(_WORKS), columns, spread)


def _stretches(ritz: Ritz) -> Iterator[tuple[tuple[float, float], Floats, float]]:
    """Each one's middle and length, its share of each cell, and its prior weight."""
    edges = np.arange(len(ritz.along))
    for length, odds in _LENGTHS.items():
        starts = np.arange(0, edges[-1] - length + 0.1, 0.5 if length < 4 else 1)
        for start in starts:
            low_m, high_m = np.interp([start, start + length], edges, ritz.along).tolist()
            shares = np.diff(np.clip(edges, start, start + length))
            yield ((low_m + high_m) / 2, high_m - low_m), shares, odds / len(starts)


def _bands(ritz: Ritz) -> Iterator[tuple[tuple[float, float, int | None], Floats, float]]:
    """The same across the deck: a middle, a width and a girder."""
    deck, rows = ritz.deck, np.eye(ritz.cell_shape[0])
    for line, line_m in enumerate(deck.girder_offsets_m):
        yield (line_m, 0.0, line), rows[line], 1.0
    strip_m = deck.width_m / SLAB_STRIPS
    for width, odds in () if deck.girder_offsets_m else _WIDTHS.items():
        for first in range(count := SLAB_STRIPS - width + 1):
            band = ((first + width / 2) * strip_m, width * strip_m, None)
            yield band, rows[first : first + width].sum(axis=0), odds / count


def _others(ritz: Ritz) -> Iterator[tuple[tuple[Any, ...], Floats]]:
    """A place's fields, and its share of each patch that is not a cell."""
    deck, count = ritz.deck, len(ritz.bearings_m)
    rows = np.eye(ritz.patch_count - ritz.first_bearing)
    for support, along_m in enumerate(deck.supports_m):
        bearings = rows[support * count :][:count]
        for line, across_m in enumerate(ritz.bearings_m):
            yield ("bearing", along_m, across_m, 0.0, 0.0, line), bearings[line]
        yield ("support", along_m, deck.width_m / 2), bearings.sum(axis=0)
    for at, row in zip(ritz.parking, rows[-len(ritz.parking) :], strict=True):
        yield ("parked", *at), row
