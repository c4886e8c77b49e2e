"""Products of columns and data, weighted by an inverse covariance that can gain terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular

from spanperch_core.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Gram:
    """The columns' products are `base` less `explained` times its transpose. They are kept
    apart because only a few blocks are ever needed. `pulls` are the products with the data."""

    base: Floats
    explained: Floats
    pulls: Floats
    chi_square: float

    @classmethod
    def of(cls, products: Floats) -> Self:
        """The data are the last column."""
        return cls(products, np.empty((len(products), 0)), products[-1], float(products[-1, -1]))

    def block(self, columns: Integers | slice) -> Floats:
        """An array of columns may have a row for each of many blocks."""
        explained = self.explained[columns]
        if isinstance(columns, slice):
            return np.asarray(self.base[columns, columns] - explained @ explained.T)
        inside = self.base[columns[..., None], columns[..., None, :]]
        return np.asarray(inside - explained @ explained.mT)

    def allowing(self, columns: Integers, spread: Floats) -> Self:
        """With these columns times `spread` as further standard errors, by Woodbury's identity."""
        rows = self._rows(columns, spread)
        factor = np.linalg.cholesky(rows[:, columns] @ spread + np.eye(len(rows)))
        rows, pull = (
            solve_triangular(factor, each, lower=True, check_finite=False)
            for each in (rows, self.pulls[columns] @ spread)
        )
        explained = np.hstack([self.explained, rows.T])
        return type(self)(
            self.base, explained, self.pulls - pull @ rows, self.chi_square - pull @ pull
        )

    def less(self, columns: Integers, amounts: Floats) -> Self:
        """With so much of these columns taken from the data."""
        (row,) = self._rows(columns, amounts[:, None])
        chi_square = self.chi_square + float(amounts @ (row - 2 * self.pulls)[columns])
        return type(self)(self.base, self.explained, self.pulls - row, chi_square)

    def _rows(self, columns: Integers, spread: Floats) -> Floats:
        taken = spread.T @ self.explained[columns] @ self.explained.T
        return np.asarray(spread.T @ self.base[columns] - taken)
