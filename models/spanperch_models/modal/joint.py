"""A visit's modes from the free decays of all its passes at once, an octave at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from spanperch_core.arrays import Flags, Floats
from spanperch_models.modal.decay_band import DecayBand
from spanperch_models.modal.decay_fit import DecayFit
from spanperch_models.modal.decay_search import searched, worth
from spanperch_models.modal.decays import Decay
from spanperch_models.modal.results import Mode, mac

_LOWEST_HZ = 0.9
_BELOW, _ABOVE = 0.72, 1.3  # margins, in which modes are fitted and left to the next band
_CUT = (1.7, 2.1)  # where a band may end, in multiples of where it starts
_ENOUGH_MODES = 16
_DAMPING_RANGE = (0.002, 0.1)
_MOST_SHAPE_ERROR = 0.3  # of its norm
_LEAST_WORTH = 1.5
_TWIN_MAC, _TWIN_HALF_WIDTHS = 0.8, 3.0


def joint_modes(
    decays: Sequence[Decay],
    point_count: int,
    top_hz: float,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[list[Mode], list[Mode]]:
    """The sure modes, and the doubtful. No band is begun once there are enough sure ones."""
    sure: list[Mode] = []
    doubtful: list[Mode] = []
    low_hz, below = _LOWEST_HZ, None
    while low_hz < top_hz and len(sure) < _ENOUGH_MODES:
        progress(np.log(low_hz / _LOWEST_HZ) / np.log(top_hz / _LOWEST_HZ))
        high_hz = _CUT[1] * low_hz
        if band := DecayBand.of(decays, point_count, _BELOW * low_hz, _ABOVE * high_hz):
            below = fit = searched(_started(band, below))
            high_hz = _widest_gap(fit.frequencies_hz, _CUT[0] * low_hz, high_hz)
            for mode, is_sure in _modes_of(fit):
                if low_hz <= mode.frequency_hz < min(high_hz, top_hz):
                    (sure if is_sure else doubtful).append(mode)
        low_hz = high_hz
    return sure, doubtful


def _started(band: DecayBand, below: DecayFit | None) -> DecayFit:
    empty = DecayFit.empty(band)
    if below is None:
        return empty
    near = below.only((below.frequencies_hz > 0.85 * band.range_hz[0]) & _is_plausible(below))
    return replace(empty, poles=near.poles, shapes=near.shapes)


def _widest_gap(frequencies_hz: Floats, low_hz: float, high_hz: float) -> float:
    """A frequency as far from any mode as can be, so that both bands agree whose each one is."""
    cuts = np.linspace(high_hz, low_hz, 21)
    return float(cuts[np.abs(cuts[:, None] - frequencies_hz).min(axis=1, initial=1e9).argmax()])


def _is_plausible(fit: DecayFit) -> Flags:
    return (fit.damping_ratios > _DAMPING_RANGE[0]) & (fit.damping_ratios < _DAMPING_RANGE[1])


def _modes_of(fit: DecayFit) -> Iterator[tuple[Mode, bool]]:
    if not fit.count:
        return
    (variances, covariances), worths, joined = fit.covariances(), worth(fit), _joined(fit.band)
    for index in np.argsort(fit.frequencies_hz):
        shape, covariance = fit.shapes[:, index] * joined, covariances[index]
        # A shape has no scale, so its error is what lies square to it.
        square = np.diag(joined * 1.0) - np.outer(shape, shape) / (shape @ shape + 1e-30)
        peak = shape[np.abs(shape).argmax()] or 1.0
        shape_sd = np.sqrt(np.abs((square @ covariance @ square).diagonal())) / abs(peak)
        frequency_hz, damping = fit.frequencies_hz[index], fit.damping_ratios[index]
        frequency_sd, damping_sd = np.sqrt(np.abs(variances[:, index]))
        mode = Mode(
            float(frequency_hz * np.hypot(1, damping)),
            float(frequency_hz * frequency_sd),
            float(damping),
            float(damping * damping_sd),
            np.where(joined, shape / peak, np.nan),
            np.where(joined, shape_sd, np.nan),
            fit.band.pass_names,
            covariance / peak**2,
        )
        is_clear = np.linalg.norm(shape_sd) < _MOST_SHAPE_ERROR * np.linalg.norm(shape / peak)
        is_sure = is_clear and _is_plausible(fit)[index] and worths[index] > _LEAST_WORTH
        yield mode, bool(is_sure and not _has_stronger_twin(fit, index, worths))


def _has_stronger_twin(fit: DecayFit, index: int, worths: Floats) -> bool:
    """A mode whose frequency wanders with its size takes two poles of one shape to fit."""
    reach = _TWIN_HALF_WIDTHS * (fit.damping_ratios + fit.damping_ratios[index])
    near = (np.abs(fit.poles[0] - fit.poles[0, index]) < reach) & (worths > worths[index])
    return any(mac(shape, fit.shapes[:, index]) > _TWIN_MAC for shape in fit.shapes.T[near])


def _joined(band: DecayBand) -> Flags:
    """The largest set of points that shared perches tie together."""
    groups: list[set[int]] = []
    for points, weights in zip(band.points, band.channel_weights, strict=True):
        group = set(points[weights > 0].tolist())
        tied = [each for each in groups if each & group]
        groups = [*(each for each in groups if each not in tied), group.union(*tied)]
    return np.isin(np.arange(band.point_count), list(max(groups, key=len)))
