"""How many modes a band's decays hold: each is added where the residuals ask, if it earns it."""

from dataclasses import replace

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_models.modal.decay_band import USUAL_DAMPING, DecayBand
from spanperch_models.modal.decay_fit import DecayFit

_MOST_MODES = 16
_GRID_STEP = 0.015  # in the logarithm of frequency
_OVER_CHANCE, _LEAST_GAIN = 1.3, 12.0
_MISFIT = 0.04  # a mode must explain more than this share of the motion at its frequency
_MOST_FAILURES = 2
_WORST_MISFIT = 2.5


def searched(fit: DecayFit) -> DecayFit | None:
    """`fit` may hold modes that the band below found in this one's margin.

    None where most decays fit far worse than noise allows: the bridge was not ringing freely.
    """
    fit, band = _grown(fit.refined(3)), fit.band
    counts = (band.bin_weights > 0).sum(axis=-1) * (band.channel_weights > 0).sum(axis=-1)[:, None]
    if np.median(fit.misfits[band.is_decay] / counts[band.is_decay]) > _WORST_MISFIT:
        return None
    fit = _pruned(replace(fit, band=band.doubting(fit.residuals)).refined(6))
    return _pruned(_grown(fit).refined(10))


def worth(fit: DecayFit) -> Floats:
    """Each mode's gain in log-likelihood, over what noise and slight misfit would give it."""
    return np.asarray(fit.removal_costs() / _price(fit.band, np.exp(fit.poles[0])))


def _grown(fit: DecayFit) -> DecayFit:
    band = fit.band
    low, high = np.log(band.range_hz)
    grid = 2 * np.pi * np.exp(np.arange(low, high, _GRID_STEP))
    filters = band.weighted(band.peaks(grid, USUAL_DAMPING))
    filters = filters.conj().mT / (np.linalg.norm(filters, axis=-1)[:, :, None] + 1e-30)
    prices, failures = _price(band, grid), 0
    chance = band.is_decay.sum(axis=1) + ((band.channel_weights > 0).sum(axis=1) + 1) / 2
    while fit.count < _MOST_MODES and failures < _MOST_FAILURES:
        matched = (fit.residuals @ filters).transpose(0, 3, 2, 1).copy().view(float)
        scatter = matched @ matched.mT  # [layout, candidate, channel, channel]
        # Near to each layout's largest eigenvalue, at a fraction of the cost.
        largest = (scatter**2).sum(axis=(2, 3)) / (scatter.trace(axis1=2, axis2=3) + 1e-30)
        promise = (largest - chance[:, None]).sum(axis=0) + chance.sum() / 2
        best = int(np.argmax(promise * (promise > 0.7 * prices)))
        if promise[best] <= 0.7 * prices[best]:
            break
        pole = np.array([np.log(grid[best]), 0])
        trial = fit.with_mode(pole, _joined(band, scatter[:, best]))
        trial = trial.refined(2).reseated().refined(5)
        if fit.cost - trial.cost > prices[best]:
            fit = trial
        else:
            failures += 1
            prices[np.abs(np.log(grid / grid[best])) < 3 * _GRID_STEP] = np.inf
    return fit


def _pruned(fit: DecayFit) -> DecayFit:
    while fit.count and (worths := worth(fit)).min() < 1:
        fit = fit.only(worths > worths.min()).refined(4)
    return fit


def _price(band: DecayBand, omega: Floats) -> Floats:
    """What a mode at each frequency must gain. By chance, it gains half its parameters."""
    nearness = np.abs(band.peaks(omega, USUAL_DAMPING)) ** 2
    nearness *= (USUAL_DAMPING * omega[:, None] / band.half_width) ** 2
    motion = np.matvec(nearness, (np.abs(band.spectra) ** 2).sum(axis=2)).sum(axis=(0, 1))
    chance = band.is_decay.sum() + band.point_count / 2
    return np.asarray(_OVER_CHANCE * chance + _LEAST_GAIN + _MISFIT**2 * motion)


def _joined(band: DecayBand, scatter: Floats) -> Floats:
    """One shape from each layout's strongest direction, scaled in turn to the points so far."""
    powers, directions = np.linalg.eigh(scatter)
    used = band.channel_weights > 0
    pieces = directions[..., -1] / np.where(used, band.channel_weights, np.inf)
    total, weight = np.zeros(band.point_count), np.full(band.point_count, 1e-30)
    greatest = np.abs(powers[:, -1])
    strengths = np.sqrt(greatest)
    left = list(range(len(pieces)))
    while left:
        known = (total / weight)[band.points] * used
        ties = (np.linalg.norm(known, axis=1) + 1e-6) * strengths
        left.remove(row := max(left, key=lambda each: ties[each]))
        overlap = pieces[row] * (known[row] != 0)
        scale = (known[row] @ overlap + 1e-9) / (overlap @ overlap + 0.01)
        points = band.points[row, used[row]]
        total[points] += powers[row, -1] * (scale if overlap.any() else 1) * pieces[row, used[row]]
        weight[points] += powers[row, -1]
    shape = total / weight
    return np.asarray(shape / (np.sqrt(np.mean(shape**2)) + 1e-30))
