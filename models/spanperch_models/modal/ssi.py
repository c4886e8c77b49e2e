"""Covariance-driven stochastic subspace identification of one band, with clustering.

With `past` and `future` stacks of samples, each whitened (canonical variate weighting),
H = Σ future past* = U S V*. At model order n the state matrix is A = S⁻¹ U* H⁺ V, where H⁺ has the
future one step later, and its eigenvalues are the poles.
Each pole's eigenvectors filter the past and the future into modal signals p and q, for which
λ = Σ q(t+1) p*(t) / Σ q(t) p*(t). The scatter of that sum's terms is the pole's uncertainty.
"""

import math
import statistics
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spanperch_core.arrays import Complexes, Floats, Integers
from spanperch_models.modal.evidence import significant_poles
from spanperch_models.modal.results import Pole
from spanperch_models.modal.segments import OctaveBand

MAX_DAMPING = 0.1
_SAMPLES_A_ROW = 10
_MIN_LAGS, _MAX_LAGS, _MAX_ROWS = 6, 20, 48
_LOW_ORDER, _MAX_ORDER = 10, 16
_SAMPLES_AN_ORDER = 24
_MAX_CHANCE = 0.5
_SPARE_ORDERS = 4
_FINEST_SHARE = 5e-5
_MAX_SAMPLES = 1 << 15
_MIN_STABLE_SHARE = 0.25
_MIN_MAC = 0.9
_REPLACED_WIDTHS = 4.0
_RIDGE = 1e-3


@dataclass(frozen=True, eq=False)
class Diagram:
    """Every plausible pole of every order. `agree[i, j]` says that two are the same mode."""

    orders: Integers
    frequencies_hz: Floats
    damping_ratios: Floats
    agree: Floats


class Subspace:
    def __init__(self, band: OctaveBand) -> None:
        self._band = band
        self._signal = signal = _strongest_part(band)
        count = signal.shape[1]
        self._reduced = reduced = band.components @ signal
        components = len(reduced)
        rows = min(_MAX_ROWS, count // _SAMPLES_A_ROW)
        self._lags = lags = int(np.clip(rows // components, _MIN_LAGS, _MAX_LAGS))
        self._columns = count - 2 * lags
        products, size = _stack_products(reduced, 2 * lags + 1), lags * components
        hankel, later = products[size : 2 * size, :size], products[-size:, :size]
        whiten_past = _whitener(products[:size, :size])
        whiten_future = _whitener(products[size : 2 * size, size : 2 * size])
        left, values, right = np.linalg.svd(whiten_future @ hankel @ whiten_past.conj().T)
        self._needed_order, order = _orders(values, count, band.steady_share)
        self.max_order = order
        root = np.sqrt(values[:order])
        self._to_future = left[:, :order].conj().T @ whiten_future / root[:, None]
        self._to_past = right[:order] @ whiten_past / root[:, None]
        self._state = self._to_future @ later @ self._to_past.conj().T
        self._output = hankel[:components] @ self._to_past.conj().T
        self._vectors: dict[int, Complexes] = {}
        self._solve_orders()

    def _solve_orders(self) -> None:
        orders, places, roots, shapes = [], [], [], []
        for order in range(1, self.max_order + 1):
            values, self._vectors[order] = np.linalg.eig(self._state[:order, :order])
            orders.append(np.full(order, order))
            places.append(np.arange(order))
            roots.append(values)
            shapes.append(self._output[:, :order] @ self._vectors[order])
        band = self._band
        root = np.concatenate([np.empty(0), *roots])
        damped_hz = band.low_hz + np.angle(root) % (2 * np.pi) / (2 * np.pi) * band.rate_hz
        width_hz = -np.log(np.abs(root) + 1e-300) * band.rate_hz / (2 * np.pi)
        frequency_hz = np.hypot(damped_hz, width_hz)
        resolution_hz = max(0.2 / band.duration_s, _FINEST_SHARE * band.rate_hz)
        # A pure tone's damping is zero, give or take the resolution.
        kept = (width_hz < MAX_DAMPING * frequency_hz) & (width_hz > -1.5 * resolution_hz)
        shape = np.hstack([self._output[:, :0], *shapes])[:, kept]
        shape /= np.linalg.norm(shape, axis=0) + 1e-300
        frequency_hz, width_hz = frequency_hz[kept], width_hz[kept]
        distance_hz = np.hypot(
            frequency_hz[:, None] - frequency_hz, (width_hz[:, None] - width_hz) / 2
        )
        reach_hz = 0.5 * np.minimum(width_hz[:, None], width_hz).clip(0) + resolution_hz
        alike = np.abs(shape.conj().T @ shape) ** 2 > _MIN_MAC
        self._roots, self._shapes = root[kept], shape
        self._places = np.concatenate([np.empty(0, int), *places])[kept]
        self.diagram = Diagram(
            np.concatenate([np.empty(0, int), *orders])[kept],
            frequency_hz,
            width_hz / frequency_hz,
            np.maximum(1 - distance_hz / reach_hz, 0) * alike,
        )

    def clusters(self) -> list[tuple[int, Integers]]:
        """Each stable column of the diagram: its most central pole, and all its members."""
        free = np.ones(len(self.diagram.orders), bool)
        found: list[tuple[int, Integers]] = []
        while free.any():
            centre = int(np.argmax((self.diagram.agree @ free) * free))
            members = np.flatnonzero(free & (self.diagram.agree[centre] > 0))
            if len(set(self.diagram.orders[members])) < max(3, _MIN_STABLE_SHARE * self.max_order):
                break
            found.append((centre, members))
            free[members] = False
        return found

    def poles(self) -> list[Pole]:
        """The stable poles that are significant in the spectrum."""
        clusters = self._needed(self.clusters())
        significant = significant_poles(
            self._band, [self._outline(*cluster) for cluster in clusters]
        )
        return [replace(self.pole(*clusters[i]), evidence=gain) for i, gain in significant.items()]

    def _needed(self, clusters: list[tuple[int, Integers]]) -> list[tuple[int, Integers]]:
        """Poles that come only later fit noise. One that goes before was two modes as one, if
        another takes its place; otherwise it has only drifted."""
        diagram, needed = self.diagram, self._needed_order
        if needed >= self.max_order:
            return clusters
        early = [each for each in clusters if diagram.orders[each[1]].min() <= needed]
        kept = [each for each in early if self._lasts(each[1])]
        for centre, members in early:
            frequency_hz = diagram.frequencies_hz[centre]
            reach_hz = _REPLACED_WIDTHS * diagram.damping_ratios[centre] * frequency_hz
            others_hz = diagram.frequencies_hz[[index for index, _ in kept]]
            is_long = len(set(diagram.orders[members])) > self.max_order / 2
            if is_long and (np.abs(others_hz - frequency_hz) > abs(reach_hz)).all():
                kept.append((centre, members))
        return kept

    def _lasts(self, members: Integers) -> bool:
        orders, needed = self.diagram.orders[members], self._needed_order
        return len(set(orders[orders >= needed])) > (self.max_order - needed) / 2

    def _outline(self, index: int, members: Integers) -> Pole:
        """Enough of a pole to weigh its evidence: its scatter over orders, and a rough shape."""
        frequencies_hz = self.diagram.frequencies_hz[members]
        damping_ratios = self.diagram.damping_ratios[members]
        shape = self._band.floor * (self._band.components.conj().T @ self._shapes[:, index])
        return Pole(
            *_median_and_sd(frequencies_hz),
            *_median_and_sd(damping_ratios),
            shape,
            np.zeros(len(shape)),
        )

    def pole(self, index: int, members: Integers | None = None) -> Pole:
        """One pole of the diagram in full, with its shape on every channel."""
        band, diagram, lags, columns = self._band, self.diagram, self._lags, self._columns
        outline = self._outline(index, np.array([index]) if members is None else members)
        order, place, root = diagram.orders[index], self._places[index], self._roots[index]
        vectors = self._vectors[int(order)]
        filters = np.array(
            [
                np.linalg.pinv(vectors)[place] @ self._to_future[:order],
                vectors[:, place].conj() @ self._to_past[:order],
            ]
        ).reshape(2, lags, -1)
        future = _filtered(self._reduced[:, lags:], filters[0])
        past = _filtered(self._reduced[:, : -lags - 1], filters[1]).conj()
        past = past / (future[:-1] @ past)
        # Fitting `order` poles takes up some of the residual, which matters in a short record.
        inflation = columns / max(columns - order, 1)
        root_variance = inflation * _variance_of_sum(
            (future[1:] - complex(root) * future[:-1]) * past, lags
        )
        sd_hz = float(np.sqrt(root_variance / 2) / abs(root) * band.rate_hz / (2 * np.pi))

        # Each sample in the future's window measures the shape, less as the mode dies away.
        decay = root ** np.arange(lags)
        ahead = np.convolve(past, decay.conj() / np.vdot(decay, decay)).astype(past.dtype)
        signal = self._signal[:, lags : lags + len(ahead)]
        shape: Complexes = signal @ ahead
        across = signal - np.outer(shape, shape.conj() @ signal) / np.vdot(shape, shape)
        shape_sd = np.sqrt(inflation * _variance_of_sum(across * ahead, 2) / 2)

        return Pole(
            outline.frequency_hz,
            float(np.hypot(sd_hz, outline.frequency_sd_hz)),
            outline.damping_ratio,
            float(np.hypot(sd_hz / outline.frequency_hz, outline.damping_sd)),
            shape.astype(complex) * band.floor,
            shape_sd * band.floor,
        )


def _median_and_sd(values: Floats) -> tuple[float, float]:
    """Of a handful, for which NumPy's own take ten times as long."""
    listed = values.tolist()
    mean = statistics.fmean(listed)
    return statistics.median(listed), math.dist(listed, [mean] * len(listed)) / len(listed) ** 0.5


def _orders(correlations: Floats, count: int, steady_share: float) -> tuple[int, int]:
    """The order by which every real pole has appeared, and the highest to try.

    Chance alone correlates past and future by up to 2 sqrt(rows / samples). In a long record
    that is far below any mode, so the correlations above it count the poles.
    """
    chance = 2 * np.sqrt(len(correlations) / (count * steady_share + 1e-9))
    most = min(len(correlations) - 1, int((correlations > 1e-6 * correlations[0]).sum()))
    if chance > _MAX_CHANCE:
        order = min(most, _MAX_ORDER, max(_LOW_ORDER, count // _SAMPLES_AN_ORDER))
        return order, order
    needed = int((correlations > chance).sum()) + 1
    return needed, min(most, 2 * _MAX_ORDER, max(_LOW_ORDER, needed + _SPARE_ORDERS))


def _strongest_part(band: OctaveBand) -> Complexes:
    """Tens of thousands of cycles fix a pole far more finely than a bridge keeps to it."""
    if (signal := band.signal).shape[1] <= _MAX_SAMPLES:
        return signal
    energy = np.cumsum(band.power, dtype=float)
    first = int(np.argmax(energy[_MAX_SAMPLES:] - energy[:-_MAX_SAMPLES]))
    return signal[:, first : first + _MAX_SAMPLES]


def _stack_products(signal: Complexes, depth: int) -> Complexes:
    """Σ s s* over every stack s of `depth` successive samples, oldest first.

    With zeros beyond both ends, each block would depend on its lag alone, which is far less work.
    So that is found first, and the stacks that overhang an end are then taken away.
    """
    channels, count = signal.shape
    lagged = [np.vecdot(signal[:, : count - lag], signal[:, None, lag:]) for lag in range(depth)]
    by_lag = np.array(lagged, complex)
    by_lag = np.concatenate([by_lag, by_lag[:0:-1].conj().mT])  # negative lags count from the end
    blocks = by_lag[np.subtract.outer(range(depth), range(depth))]
    reach = depth - 1
    ends = np.hstack([signal[:, -reach:], np.zeros((channels, reach)), signal[:, :reach]])
    overhanging = sliding_window_view(ends, 2 * reach, axis=1).swapaxes(0, 1).reshape(-1, 2 * reach)
    whole = blocks.swapaxes(1, 2).reshape(depth * channels, -1)
    # So that rounding leaves no negative power.
    whole[np.diag_indices_from(whole)] *= 1 + np.finfo(signal.real.dtype).eps ** 0.6
    return np.asarray(whole - overhanging @ overhanging.conj().T)


def _filtered(signal: Complexes, taps: Complexes) -> Complexes:
    """`taps` [lag, channel] applied to every stack of `signal` [channel, time]."""
    mixed = taps.astype(signal.dtype) @ signal
    count = signal.shape[1] - len(taps) + 1
    return np.asarray(sum(row[lag : lag + count] for lag, row in enumerate(mixed)))


def _whitener(covariance: Complexes) -> Complexes:
    ridge = _RIDGE * np.trace(covariance).real / len(covariance) + 1e-30
    return np.asarray(
        np.linalg.inv(np.linalg.cholesky(covariance + ridge * np.eye(len(covariance))))
    )


def _variance_of_sum(terms: Complexes, reach: int) -> Floats:
    """Newey and West's estimate, for terms that are correlated over `reach` samples."""
    margin = np.zeros((*terms.shape[:-1], reach), terms.dtype)
    running = np.cumsum(np.concatenate([margin, terms, margin], axis=-1), axis=-1)
    sums = running[..., reach:] - running[..., :-reach]
    return np.asarray(np.vecdot(sums, sums).real / reach, float)
