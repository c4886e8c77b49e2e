"""A deck's energy as a sum of weighted squares, by the Ritz method in B-splines.

The slab is a Mindlin plate that also stretches. Deflection is quadratic along the deck and cubic
across it. Each rotation is one degree lower in its own direction, so it can equal the slope exactly
and nothing locks. Girders hang below it. This shares nothing with the simulator's finite elements.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline

from spanperch_core.arrays import Floats, Integers
from spanperch_core.deck import Deck

CELLS_A_SPAN, SLAB_STRIPS = 24, 12
_POISSON = 0.2
_WIDEST_CELL_M = 1.5
_W, _TURN_ALONG, _TURN_ACROSS, _SHIFT_ALONG, _SHIFT_ACROSS = range(5)
_DEGREES = ((2, 3), (1, 3), (2, 2), (1, 3), (2, 2))
# Usual values of what no drawing says. Their priors are in `unknowns`.
_BARRIER_N_M2, _BEARING_N_M, _FRICTION_N_M, _GUIDE_N_M = 2.5e8, 2e9, 4e7, 1e8
_LEAST_SURFACING_KG_M2 = 30.0
_DIAPHRAGM_SHEAR_PER_M2 = 20.0
_PARKING_A_SPAN, _PARKING_ACROSS, _TRUCK_M = 8, 4, (3.0, 1.6)
TONNE = 1000.0


@dataclass(frozen=True, eq=False)
class Term:
    """Strains, or motions, as rows over the coefficients. `weights` are rigidities, or masses.

    `member` numbers the girder, edge, support or bearing. `patches` says where each row is, in the
    terms that can be damaged.
    """

    name: str
    rows: sparse.csr_array
    weights: Floats
    member: int = 0
    patches: Integers | None = None

    @property
    def is_mass(self) -> bool:
        return self.name.endswith("mass")


class Ritz:
    """Its patches are the cells of each girder or strip, then the bearings, then places to park."""

    def __init__(self, deck: Deck) -> None:
        self.deck, width_m = deck, deck.width_m
        self.along = _cells(deck.supports_m, [CELLS_A_SPAN] * len(deck.spans_m))
        self.across: Floats = np.linspace(0, width_m, SLAB_STRIPS + 1)
        if deck.girder_offsets_m:
            lines = np.unique(np.clip([0, *deck.lines_m, width_m], 0, width_m).round(2))
            self.across = _cells(lines, np.ceil(np.diff(lines) / _WIDEST_CELL_M).astype(int))
        # A second knot lets the slab's curvature jump at a girder, which resists twisting.
        doubled = np.sort([*self.across, *(lines[1:-1] if deck.girder_offsets_m else ())])
        self._splines = [(_basis(self.along, s), _basis(doubled, t)) for s, t in _DEGREES]
        self._starts = np.cumsum([0, *(len(s.c) * len(t.c) for s, t in self._splines)])
        self.bearings_m = deck.girder_offsets_m or deck.bearing_offsets_m or deck.lines_m
        self.cell_shape = (len(deck.girder_offsets_m) or SLAB_STRIPS, len(self.along) - 1)
        self.first_bearing = int(np.prod(self.cell_shape))
        self.first_parking = self.first_bearing + len(deck.supports_m) * len(self.bearings_m)
        stops = _cells(deck.supports_m, [2 * _PARKING_A_SPAN] * len(deck.spans_m))[1::2]
        lanes = np.linspace(0.15, 0.85, _PARKING_ACROSS) * width_m
        self.parking = [(float(s), float(t)) for s in stops for t in lanes]
        self.patch_count = self.first_parking + len(self.parking)
        self.terms = [
            *self._slab(),
            *self._beams(),
            *self._diaphragms(),
            *self._bearings(),
            *self._parked(),
        ]

    def deflections(self, places: Floats, slope: int = 0) -> sparse.csr_array:
        """At [point, along and across], or else the slopes along the deck there."""
        along, across = self._splines[_W]
        rows = along(places[:, 0], slope)[:, :, None] * across(places[:, 1])[:, None]
        return self._among_all(_W, sparse.csr_array(rows.reshape(len(places), -1)))

    def order_along(self) -> Integers:
        """The coefficients from one end of the deck to the other, which makes a narrow band."""
        steps = [(np.arange(len(s.c)) - s.k / 2).repeat(len(t.c)) for s, t in self._splines]
        return np.argsort(np.concatenate(steps), kind="stable")

    def _field(self, field: int, s: Any, t: Any, ds: int = 0, dt: int = 0) -> sparse.csr_array:
        """A field's derivative on a grid, in the skew coordinates."""
        along, across = self._splines[field]
        parts = (along(np.atleast_1d(s), ds), across(np.atleast_1d(t), dt))
        return self._among_all(field, sparse.kron(*map(sparse.csr_array, parts), format="csr"))

    def _among_all(self, field: int, rows: sparse.csr_array) -> sparse.csr_array:
        parts = (rows.data, rows.indices + self._starts[field], rows.indptr)
        return sparse.csr_array(parts, shape=(rows.shape[0], self._starts[-1]))

    def _square(self, along: int, s: Any, t: Any, ds: int = 0, dt: int = 0) -> tuple[Any, Any]:
        """The x and y components of the vector whose first skew component is `along`."""
        x = self._field(along, s, t, ds, dt)
        return x, self._field(along + 1, s, t, ds, dt) - self.deck.lean * x

    def _slab(self) -> Iterator[Term]:
        deck, lean, depth_m = self.deck, self.deck.lean, self.deck.slab_depth_m
        (s, lengths), (t, widths) = _gauss(self.along, 2), _gauss(self.across, 3)
        areas = np.outer(lengths, widths).ravel()
        cells = (np.arange(len(s))[:, None] // 2 + np.arange(len(t)) // 3 * (len(s) // 2)).ravel()
        patches = None if deck.girder_offsets_m else cells
        shear_n_m = deck.slab_modulus_pa * depth_m / (2 * (1 + _POISSON))
        for name, field, factor in (
            ("slab bending", _TURN_ALONG, depth_m**2 / 12),
            ("slab stretching", _SHIFT_ALONG, 1),
        ):
            (xx, yx), (xt, yt) = self._square(field, s, t, 1, 0), self._square(field, s, t, 0, 1)
            xy, yy, weights = xt - lean * xx, yt - lean * yx, factor * shear_n_m * areas
            yield Term(name, xx + yy, weights * (1 + _POISSON) / (1 - _POISSON), 0, patches)
            yield Term(name, xx - yy, weights, 0, patches)
            yield Term(name, xy + yx, weights, 0, patches)
        slope, turns = self._field(_W, s, t, 1), self._square(_TURN_ALONG, s, t)
        slopes = (slope, self._field(_W, s, t, 0, 1) - lean * slope)
        slab_kg = deck.slab_density_kg_m3 * depth_m * areas
        for each, turn in zip(slopes, turns, strict=True):
            yield Term("slab shear", each - turn, 5 / 6 * shear_n_m * areas, 0, patches)
            yield Term("slab mass", turn, slab_kg * depth_m**2 / 12)
        yield Term("slab mass", self._field(_W, s, t), slab_kg)
        surfacing_kg_m2 = max(deck.surfacing_kg_m2, _LEAST_SURFACING_KG_M2)
        yield Term("surfacing mass", self._field(_W, s, t), surfacing_kg_m2 * areas)

    def _beams(self) -> Iterator[Term]:
        deck, (s, lengths) = self.deck, _gauss(self.along, 2)
        middles, cells = _gauss(self.along, 1)
        modulus_pa, density = deck.girder_modulus_pa, deck.girder_density_kg_m3
        shear_pa = modulus_pa / (2 * (1 + _POISSON))
        for line, t in enumerate(deck.girder_offsets_m):
            patches = line * len(cells) + np.arange(len(cells))
            bend = self._field(_TURN_ALONG, middles, t, 1)
            stretch = self._field(_SHIFT_ALONG, middles, t, 1) - deck.eccentricity_m * bend
            yield Term("girder", bend, modulus_pa * deck.girder_inertia_m4 * cells, line, patches)
            yield Term("girder", stretch, modulus_pa * deck.girder_area_m2 * cells, line, patches)
            twist, turns = self._square(_TURN_ALONG, s, t, 1)[1], self._square(_TURN_ALONG, s, t)
            yield Term("girder torsion", twist, shear_pa * deck.girder_torsion_m4 * lengths, line)
            shear = self._field(_W, s, t, 1) - turns[0]
            yield Term("girder shear", shear, shear_pa * deck.girder_area_m2 / 2 * lengths, line)
            yield Term(
                "girder mass", self._field(_W, s, t), density * deck.girder_area_m2 * lengths
            )
            for turn in turns:
                yield Term("girder mass", turn, density * deck.girder_inertia_m4 * lengths)
        for side, t in enumerate((0, deck.width_m) if deck.barrier_kg_m else ()):
            bend, shear = self._field(_TURN_ALONG, middles, t, 1), self._field(_W, s, t, 1)
            shear -= self._field(_TURN_ALONG, s, t)
            yield Term("barrier", bend, _BARRIER_N_M2 * cells, side)
            yield Term("barrier", shear, _DIAPHRAGM_SHEAR_PER_M2 * _BARRIER_N_M2 * lengths, side)
            yield Term("barrier mass", self._field(_W, s, t), deck.barrier_kg_m * lengths, side)

    def _diaphragms(self) -> Iterator[Term]:
        deck = self.deck
        if at := [min(each, deck.length_m) for each in deck.diaphragm_positions_m]:
            (t, widths), slant = _gauss(self.across, 3), np.hypot(1, deck.lean)
            widths = widths * (t > deck.lines_m[0]) * (t < deck.lines_m[-1])
            weights = deck.diaphragm_rigidity_n_m2 * slant * np.tile(widths, len(at))
            shear = self._field(_W, at, t, 0, 1) - self._field(_TURN_ACROSS, at, t)
            yield Term("diaphragm", self._field(_TURN_ACROSS, at, t, 0, 1) / slant**2, weights)
            yield Term("diaphragm", shear / slant, _DIAPHRAGM_SHEAR_PER_M2 * weights)

    def _bearings(self) -> Iterator[Term]:
        deck, count = self.deck, len(self.bearings_m)
        shares: Floats = np.ones(count)
        t, lines = np.array(self.bearings_m), np.arange(count)
        if not (deck.girder_offsets_m or deck.bearing_offsets_m):  # along its whole width
            t, widths = _gauss(self.across, 3)
            shares, lines = widths * count / deck.width_m, (t * count / deck.width_m).astype(int)
        depth_m = deck.slab_depth_m / 2 + deck.girder_depth_m
        for support, s in enumerate(deck.supports_m):
            patches = self.first_bearing + support * count + lines
            slide, drift = self._square(_SHIFT_ALONG, s, t)
            slide -= depth_m * self._field(_TURN_ALONG, s, t)
            yield Term("bearing", self._field(_W, s, t), _BEARING_N_M * shares, support, patches)
            yield Term("friction", slide, _FRICTION_N_M * shares, support)
            yield Term("guide", drift, _GUIDE_N_M * shares)

    def _parked(self) -> Iterator[Term]:
        """A tonne at each place, on four wheels."""
        corners = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * _TRUCK_M / 2
        wheels = (np.array(self.parking)[:, None] + corners).reshape(-1, 2)
        wheels = np.clip(wheels, 0, (self.deck.length_m, self.deck.width_m))
        patches = self.first_parking + np.arange(len(wheels)) // 4
        weights = np.full(len(wheels), TONNE / 4)
        yield Term("parked mass", self.deflections(wheels), weights, 0, patches)


def _cells(lines: Any, counts: Any) -> Floats:
    parts = (
        np.linspace(a, b, n + 1)[1:] for (a, b), n in zip(pairwise(lines), counts, strict=True)
    )
    return np.concatenate([[0.0], *parts])


def _basis(edges: Floats, degree: int) -> Any:
    return BSpline(np.pad(edges, degree, "edge"), np.eye(len(edges) + degree - 1), degree)


def _gauss(edges: Floats, order: int) -> tuple[Floats, Floats]:
    """Points and weights, cell by cell."""
    points, weights = np.polynomial.legendre.leggauss(order)
    halves = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + halves * (1 + points)).ravel(), (halves * weights).ravel()
