"""Frequency domain decomposition: peaks of the cross-spectral matrix's first singular value.

The singular vector at a peak is the shape. Frequency and damping come from a Lorentzian fitted to
the spectrum along that shape, and their uncertainty from how its likelihood falls away.
"""

from dataclasses import replace

import numpy as np

from spanperch_core.arrays import Complexes, Floats
from spanperch_models.modal.blows import rise
from spanperch_models.modal.evidence import significant_poles
from spanperch_models.modal.lorentzians import LocalSpectrum, fit_lorentzians
from spanperch_models.modal.results import Pole
from spanperch_models.modal.segments import OctaveBand
from spanperch_models.modal.ssi import MAX_DAMPING

_RESOLUTION = 0.004
_MIN_AVERAGED_BINS = 3
_MAX_PEAKS = 10
_MIN_RISE = 2.5
_GRID = np.linspace(-1, 1, 9)
_ZOOMS = 4
_FITTED_GAIN = 4.0


def singular_values(
    spectrum: Complexes, duration_s: float, frequencies_hz: Floats, count: int = 3
) -> Floats:
    """Of the one-sided spectral density, in (m/s²)²/Hz, largest first. [value, frequency]

    `frequencies_hz` count from the spectrum's first bin; each is averaged as far as its neighbours.
    """
    centres = frequencies_hz * duration_s
    reaches = np.maximum(np.gradient(centres), _MIN_AVERAGED_BINS / 2)
    firsts = np.rint(centres - reaches).clip(0).astype(int)
    widths = np.minimum(np.rint(centres + reaches).astype(int) + 1, spectrum.shape[1]) - firsts
    values = np.zeros((min(count, len(spectrum)), len(centres)))
    for width in np.unique(widths[widths > 0]):
        chosen = widths == width
        bins = spectrum[:, firsts[chosen, None] + np.arange(width)].swapaxes(0, 1).astype(complex)
        bins = bins if len(spectrum) <= width else bins.mT  # either product has the same values
        found = np.linalg.eigvalsh(bins @ bins.conj().mT).T[::-1][: len(values)]
        values[: len(found), chosen] = 2 * np.abs(found) / (duration_s * width)
    return values


def spaced_frequencies_hz(low_hz: float, high_hz: float, duration_s: float) -> Floats:
    """Steps of a fixed share of the frequency, but no finer than the record resolves."""
    frequencies_hz = [low_hz]
    while frequencies_hz[-1] < high_hz:
        frequencies_hz.append(
            frequencies_hz[-1] + max(_RESOLUTION * frequencies_hz[-1], 1 / duration_s)
        )
    return np.array(frequencies_hz[:-1])


def peak_poles(band: OctaveBand) -> list[Pole]:
    at_hz = spaced_frequencies_hz(band.low_hz, band.frequencies_hz[-1], band.duration_s)
    first = singular_values(band.components @ band.spectrum, band.duration_s, at_hz - band.low_hz)[
        0
    ]
    rises = np.array([rise(first, index) for index in range(len(first))])
    peaks = [index for index in np.argsort(-rises)[:_MAX_PEAKS] if rises[index] > _MIN_RISE]
    poles = [_fitted(band, at_hz[index]) for index in peaks]
    poles = [pole for pole in poles if pole.damping_ratio < MAX_DAMPING]
    significant = significant_poles(band, poles, _FITTED_GAIN)
    return [replace(poles[index], evidence=evidence) for index, evidence in significant.items()]


def _fitted(band: OctaveBand, peak_hz: float) -> Pole:
    bin_hz = 1 / band.duration_s
    centre_hz, log_width = peak_hz, float(np.log(0.008 * peak_hz))
    centre_reach_hz, log_reach = max(0.02 * peak_hz, bin_hz), 3.0
    for _ in range(_ZOOMS):
        shape, shape_sd = _shape(band, centre_hz, max(np.exp(log_width), 1.5 * bin_hz))
        view = LocalSpectrum.of(band, shape, centre_hz, np.exp(log_width) / 2)
        centres_hz = np.repeat(centre_hz + centre_reach_hz * _GRID, len(_GRID)).clip(bin_hz)
        log_widths = np.tile(log_width + log_reach * _GRID, len(_GRID))
        *_, likelihood = fit_lorentzians(
            np.tile(view.power, (len(centres_hz), 1)),
            np.tile(view.counts, (len(centres_hz), 1)),
            view.lorentzians(centres_hz, np.exp(log_widths))[
                :, None, :2
            ],  # with their whole skirts
        )
        weights = np.exp(likelihood - likelihood.max())
        centre_hz, centre_sd_hz = _mean_and_sd(centres_hz, weights, centre_reach_hz)
        log_width, log_sd = _mean_and_sd(log_widths, weights, log_reach)
        centre_reach_hz = min(centre_reach_hz, max(3 * centre_sd_hz, centre_reach_hz / 3))
        log_reach = min(log_reach, max(3 * log_sd, log_reach / 3))
    damping = float(np.exp(log_width) / centre_hz)
    return Pole(centre_hz, centre_sd_hz, damping, damping * log_sd, shape, shape_sd)


def _mean_and_sd(values: Floats, weights: Floats, reach: float) -> tuple[float, float]:
    mean = np.average(values, weights=weights)
    rounding = (2 * reach / (len(_GRID) - 1)) ** 2 / 12
    return float(mean), float(np.sqrt(np.average((values - mean) ** 2, weights=weights) + rounding))


def _shape(band: OctaveBand, centre_hz: float, reach_hz: float) -> tuple[Complexes, Floats]:
    distance_hz = np.abs(band.frequencies_hz - centre_hz)
    bins = band.spectrum[:, distance_hz <= distance_hz.min() + reach_hz]
    left, values, right = np.linalg.svd(bins, full_matrices=False)
    residual = bins - values[0] * np.outer(left[:, 0], right[0])
    noise = (np.abs(residual) ** 2).sum(axis=1) / max(bins.shape[1] - 1, 1)
    return left[:, 0] * band.floor, np.sqrt(noise / 2) / (values[0] + 1e-300) * band.floor
