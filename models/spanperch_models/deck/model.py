"""A deck's stiffness and mass for given unknowns and damage, and its modes."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse.linalg import LinearOperator, eigsh

from spanperch_core.arrays import Floats
from spanperch_core.deck import Deck
from spanperch_models.deck.ritz import CELLS_A_SPAN, SLAB_STRIPS, Ritz
from spanperch_models.deck.unknowns import unknowns_of

_MODES, _MODES_A_SPAN = 20, 12
_STEP = 1e-4
_LEAST_SHARE = 0.02
_LOADS = 6  # the inertia of so many modes


@dataclass(frozen=True, eq=False)
class Solution:
    """`vectors` have unit modal mass. `remainder` is [coefficient, point]: the deflection under a
    unit load at each point, less what these modes carry.

    Load finds its way around a soft patch, so a compliance c has the effect c / (1 + ρc), where ρ
    is the patch's redundancy. `effects` has that for each patch. `sensitivities` is [unknown and
    then patch, row]: how each unknown, and each patch's effect, changes the weights.
    """

    eigenvalues: Floats
    vectors: Floats
    remainder: Floats
    mass: sparse.csr_array
    effects: Floats
    sensitivities: sparse.csr_array


class DeckModel:
    """`values` are those of `unknowns`. `sizes` has each patch's added compliance, which is
    loss / (1 - loss), or else its parked tonnes."""

    def __init__(self, deck: Deck) -> None:
        self.deck, self.ritz, self.unknowns = deck, Ritz(deck), unknowns_of(deck)
        terms = self.ritz.terms
        counts = [len(term.weights) for term in terms]
        rows = sparse.vstack([term.rows for term in terms], format="csr")
        self._order = self.ritz.order_along()
        self.rows = rows[:, self._order]
        self.is_mass = np.repeat([term.is_mass for term in terms], counts)
        self._stiff, self._heavy = self.rows[~self.is_mass], self.rows[self.is_mass]
        self._stiff_columns, self._heavy_columns = self._stiff.T.tocsr(), self._heavy.T.tocsr()
        self._weights = np.concatenate([term.weights for term in terms])
        self._patches = np.concatenate(
            [np.full(len(t.weights), -1) if t.patches is None else t.patches for t in terms]
        )
        scaled = [
            [t.name in each.terms and each.member in (None, t.member) for t in terms]
            for each in self.unknowns
        ]
        self._scaled = sparse.csr_array(np.repeat(scaled, counts, axis=1) * 1.0)

    def deflections(self, places: Floats, slope: int = 0) -> sparse.csr_array:
        return self.ritz.deflections(places, slope)[:, self._order]

    def weights(self, values: Floats, sizes: Floats) -> Floats:
        gains, factors = np.exp(values @ self._scaled), np.append(self._factors(sizes), 1)
        return np.asarray(
            self._weights * gains * factors[self._patches] * self._seated(gains, sizes)
        )

    @cached_property
    def usual_redundancy(self) -> float:
        """Of a zone of a twelfth of the first span, at its middle, that has lost half."""
        ritz, deck = self.ritz, self.deck
        sizes, middle = np.zeros(ritz.patch_count), CELLS_A_SPAN // 2
        strips = slice(1, 2) if deck.girder_offsets_m else slice(SLAB_STRIPS // 4, SLAB_STRIPS // 2)
        sizes[: ritz.first_bearing].reshape(ritz.cell_shape)[strips, middle - 1 : middle + 1] = 1
        places = np.array([(deck.spans_m[0] * x, y) for x in (0.3, 0.7) for y in deck.lines_m])
        loads = self.deflections(places).sum(axis=0)[:, None]
        shares = self._effective_shares(np.zeros(len(self.unknowns)), sizes, loads)
        return float((1 / shares - 1).sum() / sizes.sum())

    def bearing_left(self, values: Floats, support: int, size: float) -> float:
        """The share of its stiffness that a bearing keeps."""
        scales = [u.terms.count("bearing") * (u.member in (None, support)) for u in self.unknowns]
        return float(1 / (1 + size * np.exp(values @ scales)))

    def solve(self, values: Floats, sizes: Floats, points: sparse.csr_array) -> Solution:
        weights = self.weights(values, sizes)
        mass, inverse = self._mass(weights), self._flexibility(weights)
        count = _MODES + _MODES_A_SPAN * len(self.deck.spans_m)
        start = np.cos(np.arange(mass.shape[0]))
        eigenvalues, vectors = eigsh(inverse, count, mass, 0, v0=start, tol=1e-4, OPinv=inverse)
        remainder = inverse @ points.T.toarray() - vectors / eigenvalues @ (points @ vectors).T
        slopes = self._slopes(values, sizes)
        shares: Floats = np.ones(len(sizes))
        if sizes[: self.ritz.first_parking].any():
            shares = self._effective_shares(values, sizes, mass @ vectors[:, :_LOADS], inverse)
        seated = self._seated(np.exp(values @ self._scaled), sizes)
        parts = [self._scaled * (weights * seated), slopes * shares[:, None] ** -2.0]
        sensitivities = sparse.vstack(parts, format="csr")
        return Solution(eigenvalues, vectors, remainder, mass, sizes * shares, sensitivities)

    def statics(self, points: sparse.csr_array) -> tuple[Floats, Floats]:
        """As drawn: the deflection under a unit load at each point, [coefficient, point], and
        how each unknown changes it."""
        weights, inverse = self._as_drawn
        deflections = inverse @ points.T.toarray()
        stresses = weights[~self.is_mass, None] * (self._stiff @ deflections)
        scaled = self._scaled[:, ~self.is_mass].toarray()
        forces = [self._stiff.T @ (each[:, None] * stresses) for each in scaled]
        slopes = np.split(inverse @ np.hstack(forces), len(forces), axis=1)
        return deflections, -np.array(slopes)

    def first_mode(self) -> tuple[float, Floats]:
        """As drawn: its frequency in hertz, and its vector."""
        weights, inverse = self._as_drawn
        start = np.cos(np.arange(inverse.shape[0]))
        values, vectors = eigsh(
            inverse, 1, self._mass(weights), 0, v0=start, tol=1e-4, OPinv=inverse
        )
        return float(np.sqrt(values[0]) / (2 * np.pi)), vectors[:, 0]

    @cached_property
    def _as_drawn(self) -> tuple[Floats, Any]:
        weights = self.weights(np.zeros(len(self.unknowns)), np.zeros(self.ritz.patch_count))
        return weights, self._flexibility(weights)

    def _mass(self, weights: Floats) -> sparse.csr_array:
        return scaled_columns(self._heavy_columns, weights[self.is_mass]) @ self._heavy

    def _effective_shares(
        self, values: Floats, sizes: Floats, loads: Floats, flexibility: Any = None
    ) -> Floats:
        """1 / (1 + ρc) for each patch: from how much less these loads strain it than if sound."""
        flexibility = flexibility or self._flexibility(self.weights(values, sizes))
        sound = self._flexibility(self.weights(values, 0 * sizes))
        now, before = (
            self._slopes(values, each) @ ((self.rows @ (inverse @ loads)) ** 2).sum(axis=1)
            for each, inverse in ((sizes, flexibility), (0 * sizes, sound))
        )
        is_soft = (sizes > 0) & (np.arange(len(sizes)) < self.ritz.first_parking)
        ratios = np.divide(now, before, out=np.ones(len(sizes)), where=is_soft & (before != 0))
        return np.asarray(np.clip(np.sqrt(np.abs(ratios)), _LEAST_SHARE, 1))

    def _flexibility(self, weights: Floats) -> Any:
        whole = scaled_columns(self._stiff_columns, weights[~self.is_mass]) @ self._stiff
        stiffness = sparse.triu(whole)
        below = stiffness.col - stiffness.row
        band = np.zeros((int(below.max()) + 1, stiffness.shape[0]), order="F")
        band[below, stiffness.row] = stiffness.data
        factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False), True
        solve = partial(cho_solve_banded, factor, check_finite=False)
        return LinearOperator(stiffness.shape, solve, matmat=solve, dtype=float)

    def _slopes(self, values: Floats, sizes: Floats) -> sparse.csr_array:
        """[patch, row]: how a patch's size changes the weights."""
        slopes = (self.weights(values, sizes + _STEP) - self.weights(values, sizes)) / _STEP
        rows = np.flatnonzero(self._patches >= 0)
        return sparse.csr_array(
            (slopes[rows], (self._patches[rows], rows)), (len(sizes), len(slopes))
        )

    def _seated(self, gains: Floats, sizes: Floats) -> Floats:
        """A bearing's compliance is in units of a usual bearing's. Were it in its own, stiffer
        bearings all round would explain a lost one away."""
        is_bearing = (self._patches >= self.ritz.first_bearing) & (
            self._patches < self.ritz.first_parking
        )
        return np.asarray(1 / (1 + is_bearing * gains * sizes[self._patches]))

    def _factors(self, sizes: Floats) -> Floats:
        ritz, factors = self.ritz, 1 / (1 + sizes)
        factors[ritz.first_bearing :] = 1
        factors[ritz.first_parking :] = sizes[ritz.first_parking :]
        if self.deck.girder_offsets_m:
            cells = factors[: ritz.first_bearing].reshape(ritz.cell_shape)
            cells[:] = _bare_share(self.deck, cells)
        return factors


@lru_cache(2)
def model_of(deck: Deck) -> DeckModel:
    return DeckModel(deck)


def scaled_columns(matrix: sparse.csr_array, factors: Floats) -> sparse.csr_array:
    """`matrix * factors`, without the changes of format that SciPy makes for it."""
    parts = matrix.data * factors[matrix.indices], matrix.indices, matrix.indptr
    return sparse.csr_array(parts, matrix.shape)


def _bare_share(deck: Deck, composite_shares: Floats) -> Floats:
    """What is left of the bare girders, [girder, cell], where these shares of the composite
    sections' bending stiffness are. The transformed section makes it a quadratic."""
    lines = np.array(deck.lines_m)
    widths = np.diff([0, *(lines[1:] + lines[:-1]) / 2, deck.width_m])[:, None]
    slab = deck.slab_modulus_pa * deck.slab_depth_m * widths
    axial, own = deck.girder_modulus_pa * np.array([deck.girder_area_m2, deck.girder_inertia_m4])
    couple, plate = deck.eccentricity_m**2 * slab * axial, slab * deck.slab_depth_m**2 / 12
    wanted = composite_shares * (plate + own + couple / (slab + axial)) - plate
    wanted = np.maximum(wanted, 1e-3 * own * composite_shares)
    linear = own * slab + couple - wanted * axial
    root = np.sqrt(linear**2 + 4 * own * axial * wanted * slab)
    return np.asarray(2 * wanted * slab / (linear + root))
