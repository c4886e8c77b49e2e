"""A visit's modes from the free decays of all its passes at once, an octave at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from spanperch_core.arrays import Flags, Floats
from spanperch_models.modal.decay_band import DecayBand
from spanperch_models.modal.decay_fit import DecayFit
from spanperch_models.modal.decay_search import searched, worth
from spanperch_models.modal.decays import Decay
from spanperch_models.modal.kriging import kriged
from spanperch_models.modal.results import Measurement, Mode

_LOWEST_HZ = 0.9
_BELOW, _ABOVE = 0.72, 1.3  # margins, in which modes are fitted and left to the next band
_CUT = (1.7, 2.1)  # where a band may end, in multiples of where it starts
_ENOUGH_MODES = 12
DAMPING_RANGE = (0.002, 0.1)  # under it lies machinery
_MOST_SHAPE_ERROR = 0.33  # of its norm
# A mode must be twice as clear if it is as damped as a vehicle's own, or explains little.
_HEAVY_DAMPING, _AMPLE_WORTH = 0.04, 7.0
_LEAST_WORTH = 2.7
_ECHO_REACH, _ECHO_SHARE = 0.2, 0.25


def joint_modes(
    decays: Sequence[Decay],
    places: Floats,
    top_hz: float,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[list[Mode], list[Mode]]:
    """The sure modes, and the doubtful. No band is begun once there are enough sure ones.

    `places` is [point, metres along and across], NaN where they are not known.
    """
    sure: list[Mode] = []
    doubtful: list[Mode] = []
    low_hz, below = _LOWEST_HZ, None
    while low_hz < top_hz and len(sure) < _ENOUGH_MODES:
        progress(np.log(low_hz / _LOWEST_HZ) / np.log(top_hz / _LOWEST_HZ))
        high_hz = _CUT[1] * low_hz
        if band := DecayBand.of(decays, len(places), _BELOW * low_hz, _ABOVE * high_hz):
            if (fit := searched(_started(band, below))) is None:
                # Pass by pass, a deck's close modes are lost, so what was found here is better.
                return ([], []) if np.isnan(places).any() else (sure, doubtful)
            below = fit
            high_hz = _widest_gap(fit.frequencies_hz, _CUT[0] * low_hz, high_hz)
            for mode, is_sure in _modes_of(fit, places):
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
    return (fit.damping_ratios > DAMPING_RANGE[0]) & (fit.damping_ratios < DAMPING_RANGE[1])


def _modes_of(fit: DecayFit, places: Floats) -> Iterator[tuple[Mode, bool]]:
    if not fit.count:
        return
    (variances, covariances), worths, joined = fit.covariances(), worth(fit), _joined(fit.band)
    for index in np.argsort(fit.frequencies_hz):
        raw, covariance = fit.shapes[joined, index], covariances[index][np.ix_(joined, joined)]
        # A shape has no scale, so its error is what lies square to it.
        square = np.eye(len(raw)) - np.outer(raw, raw) / (raw @ raw + 1e-30)
        measured = Measurement(np.flatnonzero(joined), raw, square @ covariance @ square)
        shape, shape_sd = np.full((2, len(joined)), np.nan)
        shape[joined], shape_sd[joined] = kriged(places[joined], raw, measured.covariance)
        peak = shape[np.nanargmax(np.abs(shape))] or 1.0
        shape, shape_sd = shape / peak, np.sqrt(np.abs(shape_sd)) / abs(peak)
        frequency_hz, damping = fit.frequencies_hz[index], fit.damping_ratios[index]
        frequency_sd, damping_sd = np.sqrt(np.abs(variances[:, index]))
        mode = Mode(
            float(frequency_hz * np.hypot(1, damping)),
            float(frequency_hz * frequency_sd),
            float(damping),
            float(damping * damping_sd),
            shape,
            shape_sd,
            fit.band.pass_names,
            measured,
        )
        is_suspect = damping > _HEAVY_DAMPING or worths[index] < _AMPLE_WORTH
        allowed = _MOST_SHAPE_ERROR / (2 if is_suspect else 1)
        is_clear = np.nansum(shape_sd**2) < allowed**2 * np.nansum(shape**2)
        is_sure = is_clear and _is_plausible(fit)[index] and worths[index] > _LEAST_WORTH
        is_sure = is_sure and not _is_echo(fit, index, worths)
        confidence = min(worths[index] / (worths[index] + _LEAST_WORTH), 1 if is_sure else 0.49)
        yield replace(mode, confidence=float(confidence)), bool(is_sure)


def _is_echo(fit: DecayFit, index: int, worths: Floats) -> bool:
    """Two modes are never alike in shape. One that stronger neighbours add up to is only them,
    moved by a vehicle's mass or by the size of the motion."""
    near = (np.abs(fit.poles[0] - fit.poles[0, index]) < _ECHO_REACH) & (worths > worths[index])
    order = np.argsort(np.abs(fit.poles[0, near] - fit.poles[0, index]))
    basis = np.linalg.qr(fit.shapes[:, near][:, order[: len(fit.shapes) // 3]])[0]
    shape = fit.shapes[:, index]
    return bool(((shape @ basis) ** 2).sum() > _ECHO_SHARE * shape @ shape)


def _joined(band: DecayBand) -> Flags:
    """The largest set of points that shared perches tie together."""
    groups: list[set[int]] = []
    for points, weights in zip(band.points, band.channel_weights, strict=True):
        group = set(points[weights > 0].tolist())
        tied = [each for each in groups if each & group]
        groups = [*(each for each in groups if each not in tied), group.union(*tied)]
    largest = max(groups, key=len)
    return np.isin(np.arange(band.point_count), list(largest))
