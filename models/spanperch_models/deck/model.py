"""A deck's stiffness and mass for given unknowns and damage, and its modes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse.linalg import LinearOperator, eigsh

from spanperch_core.arrays import Floats
from spanperch_core.deck import Deck
from spanperch_models.deck.ritz import Ritz
from spanperch_models.deck.unknowns import unknowns_of

_MODES, _MODES_A_SPAN = 20, 12
_STEP = 1e-4


@dataclass(frozen=True, eq=False)
class Solution:
    """`vectors` have unit modal mass. `remainder` is [coefficient, point]: the deflection under a
    unit load at each point, less what these modes carry. `sensitivities` is [unknown and then
    patch, row]: how each changes the weights."""

    eigenvalues: Floats
    vectors: Floats
    remainder: Floats
    mass: sparse.csr_array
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
        factors = np.append(self._factors(sizes), 1)[self._patches]
        return np.asarray(self._weights * np.exp(values @ self._scaled) * factors)

    def solve(self, values: Floats, sizes: Floats, points: sparse.csr_array) -> Solution:
        weights = self.weights(values, sizes)
        stiffness = sparse.triu(self._stiff.T @ (self._stiff * weights[~self.is_mass, None]))
        mass = (self._heavy.T @ (self._heavy * weights[self.is_mass, None]).tocsr()).tocsr()
        reach, size = int((stiffness.col - stiffness.row).max()), mass.shape[0]
        band = np.zeros((reach + 1, size), order="F")
        band[stiffness.col - stiffness.row, stiffness.row] = stiffness.data
        factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False), True

        def deflected(loads: Floats) -> Floats:
            return np.asarray(cho_solve_banded(factor, loads, check_finite=False))

        inverse = LinearOperator(mass.shape, deflected, dtype=float)
        count, start = _MODES + _MODES_A_SPAN * len(self.deck.spans_m), np.cos(np.arange(size))
        eigenvalues, vectors = eigsh(inverse, count, mass, 0, v0=start, tol=1e-5, OPinv=inverse)
        remainder = deflected(points.T.toarray()) - vectors / eigenvalues @ (points @ vectors).T
        slopes = (self._factors(sizes + _STEP) - self._factors(sizes)) / _STEP
        damaged = np.flatnonzero(self._patches >= 0)
        patches = self._patches[damaged]
        entries = (self._weights * np.exp(values @ self._scaled))[damaged] * slopes[patches]
        local = sparse.csr_array((entries, (patches, damaged)), (len(sizes), len(weights)))
        sensitivities = sparse.vstack([self._scaled * weights, local], format="csr")
        return Solution(eigenvalues, vectors, remainder, mass, sensitivities)

    def _factors(self, sizes: Floats) -> Floats:
        ritz, factors = self.ritz, 1 / (1 + sizes)
        factors[ritz.first_parking :] = sizes[ritz.first_parking :]
        if self.deck.girder_offsets_m:
            cells = factors[: ritz.first_bearing].reshape(ritz.cell_shape)
            cells[:] = _bare_share(self.deck, cells)
        return factors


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
