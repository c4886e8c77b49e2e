"""Everything that could explain a misfit: damage, and what must not be taken for damage."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np
from scipy import sparse

from spanperch_core.arrays import Floats, Integers
from spanperch_models.deck.likelihood import Linearisation
from spanperch_models.deck.ritz import SLAB_STRIPS, Ritz

type Sort = Literal["zone", "bearing", "support", "parked"]

# Each sort's prior odds on one deck, the least size that it comes in, and the greatest.
_SORTS: dict[Sort, tuple[float, float, float]] = {
    "zone": (0.25, 0.14, 19.0),
    "bearing": (0.05, 2.5, 500.0),
    "support": (0.01, 0.6, 100.0),
    "parked": (0.01, 1.5, 100.0),
}
_OLD_ODDS = 0.1  # of damage that the baseline has too, against new damage
# A zone's length in cells, of which a span has 24, and a slab's width in its twelve strips.
_LENGTHS = {1: 0.15, 2: 0.3, 3: 0.22, 4: 0.12, 6: 0.1, 9: 0.05, 14: 0.03, 24: 0.03}
_WIDTHS = {3: 0.7, 6: 0.2, SLAB_STRIPS: 0.1}
# Prior odds of each fault of the data, and its size as a share of a shape or of an eigenvalue.
_ROUGH_MODE, _FALSE_MODE, _BAD_PERCH, _WORKS = 0.15, 0.03, 0.002, 0.01
_ROUGH_ERROR, _FALSE_ERROR, _FALSE_SHAPE, _PERCH_ERROR = 0.008, 0.08, 0.3, 0.6


@dataclass(frozen=True, slots=True)
class Place:
    """Where a loss may be. `line` is its girder or bearing, from 0; a slab's zones have none."""

    sort: Sort
    along_m: float
    across_m: float
    length_m: float = 0.0
    width_m: float = 0.0
    line: int | None = None
    is_old: bool = False


class Places:
    """`patches` is [place, a state's size]: what a loss of size 1 there adds."""

    def __init__(self, ritz: Ritz, has_baseline: bool) -> None:
        found = [*_zones(ritz), *_others(ritz)]
        totals = {sort: sum(w for p, w, *_ in found if p.sort == sort) for sort in _SORTS}
        rows = [
            (place, weight / totals[place.sort] * _SORTS[place.sort][0], patches, shares)
            for place, weight, patches, shares in found
        ]
        if has_baseline:
            rows += [
                (_older(place), odds * _OLD_ODDS, patches + ritz.patch_count, shares)
                for place, odds, patches, shares in rows
            ]
        self.places: tuple[Place, ...] = tuple(row[0] for row in rows)
        self.log_odds = np.log([row[1] for row in rows])
        starts = np.cumsum([0, *(len(row[2]) for row in rows)])
        entries = (np.concatenate([row[k] for row in rows]) for k in (3, 2))
        self.patches = sparse.csr_array((*entries, starts), (len(rows), 2 * ritz.patch_count))
        self.least, self.greatest = np.array([_SORTS[p.sort][1:] for p in self.places]).T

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

    sort: Literal["rough mode", "false mode", "perch", "works"]
    subject: int | tuple[int, int] | str
    log_odds: float
    columns: Integers
    spread: Floats


def allowances(fit: Linearisation) -> Iterator[Allowance]:
    for index, each in enumerate(fit.responses):
        rows, power = np.flatnonzero(fit.modes == index), np.mean(each.shape**2)
        forced = each.observed.eigenvalue * each.forced @ each.forced.T
        floor = power * np.eye(len(rows))
        rough = 3 * each.noise + _ROUGH_ERROR**2 * (forced + floor)
        yield Allowance("rough mode", index, np.log(_ROUGH_MODE), rows, np.linalg.cholesky(rough))
        false = np.linalg.cholesky(_FALSE_ERROR**2 * forced + _FALSE_SHAPE**2 * floor)
        yield Allowance("false mode", index, np.log(_FALSE_MODE), rows, false)
    sizes = np.array([np.mean(each.shape**2) ** 0.5 for each in fit.responses])
    for visit, survey in enumerate(fit.surveys):
        for perch in range(len(survey.places)):
            if len(rows := np.flatnonzero((fit.visits == visit) & (fit.perches == perch))):
                spread = np.diag(_PERCH_ERROR * sizes[fit.modes[rows]])
                yield Allowance("perch", (visit, perch), np.log(_BAD_PERCH), rows, spread)
    unknowns = fit.model.unknowns
    for works in sorted({each.works for each in unknowns if each.works and len(fit.surveys) > 1}):
        changed = [index for index, each in enumerate(unknowns) if each.works == works]
        columns = fit.values.start + len(unknowns) + np.array(changed)
        spread = np.diag([unknowns[index].works_sd for index in changed])
        yield Allowance("works", works, np.log(_WORKS), columns, spread)


type _Found = Iterator[tuple[Place, float, Integers, Floats]]


def _zones(ritz: Ritz) -> _Found:
    deck, (lines, cells) = ritz.deck, ritz.cell_shape
    strip_m, edges = deck.width_m / SLAB_STRIPS, np.arange(cells + 1)
    bands = [(line, 1, 1.0) for line in range(lines)]
    if not deck.girder_offsets_m:
        bands = [
            (first, width, odds / (lines - width + 1))
            for width, odds in _WIDTHS.items()
            for first in range(lines - width + 1)
        ]
    for length, odds in _LENGTHS.items():
        starts = np.arange(0, cells - length + 0.1, 0.5 if length < 4 else 1)
        for start in starts:
            shares = np.diff(np.clip(edges, start, start + length))
            inside = np.flatnonzero(shares)
            low_m, high_m = np.interp([start, start + length], edges, ritz.along).tolist()
            for first, width, chance in bands:
                across_m, line = (first + width / 2) * strip_m, None
                if deck.girder_offsets_m:
                    across_m, line = deck.lines_m[first], first
                width_m = width * strip_m * (line is None)
                place = Place("zone", (low_m + high_m) / 2, across_m, high_m - low_m, width_m, line)
                patches = (cells * np.arange(first, first + width)[:, None] + inside).ravel()
                yield place, odds * chance / len(starts), patches, np.tile(shares[inside], width)


def _others(ritz: Ritz) -> _Found:
    deck, count, one = ritz.deck, len(ritz.bearings_m), np.ones(1)
    bearings = product(deck.supports_m, enumerate(ritz.bearings_m))
    for patch, (along_m, (line, across_m)) in enumerate(bearings, ritz.first_bearing):
        yield Place("bearing", along_m, across_m, line=line), 1.0, np.array([patch]), one
    for support, along_m in enumerate(deck.supports_m):
        patches = ritz.first_bearing + support * count + np.arange(count)
        yield Place("support", along_m, deck.width_m / 2), 1.0, patches, np.ones(count)
    for patch, at in enumerate(ritz.parking, ritz.first_parking):
        yield Place("parked", *at), 1.0, np.array([patch]), one


def _older(place: Place) -> Place:
    at = (place.along_m, place.across_m, place.length_m, place.width_m)
    return Place(place.sort, *at, place.line, True)
