"""Keep only the poles that are significant in the spectrum.

Noise gives stable poles too. Around each pole, the spectrum along its shape is fitted with a smooth
floor and a Lorentzian for every pole, then again without this one's. The gain in log-likelihood is
its evidence. Two poles that explain one peak each gain little, so the weaker goes first.
"""

import numpy as np

from spanperch_models.modal.lorentzians import LocalSpectrum, apparent_width_hz, fit_lorentzians
from spanperch_models.modal.results import Pole, mac
from spanperch_models.modal.segments import OctaveBand

MIN_EVIDENCE = 6.5
# What a peak fitted to noise gains from each free entry of its shape, and from the choice of bins.
_CHANCE_A_COMPONENT = 2.0
_CHANCE_A_LOG_BIN = 0.8
_BINS_A_PLACE = 20
_MIN_PROMINENCE = 1.0
_MIN_RISE = 1.8
_EDGE_CELLS = 8
_TWIN_WIDTHS, _NEAR_WIDTHS = 1.5, 3.0
_TWIN_MAC = 0.7
_MIN_TWIN_EVIDENCE, _MIN_TWIN_SHARE = 25.0, 0.15


def significant_poles(
    band: OctaveBand, poles: list[Pole], fitted_gain: float = 0.0
) -> dict[int, float]:
    """The evidence of each pole that is kept. `fitted_gain` discounts a fit to this spectrum."""
    if not poles:
        return {}
    centres_hz = np.array([p.frequency_hz * np.sqrt(1 - p.damping_ratio**2) for p in poles])
    widths_hz = np.array([pole.half_width_hz for pole in poles])
    views = [
        LocalSpectrum.of(band, pole.shape, centre_hz, pole.half_width_hz)
        for pole, centre_hz in zip(poles, centres_hz, strict=True)
    ]
    power, counts = np.array([v.power for v in views]), np.array([v.counts for v in views])
    lorentzians = np.array([view.lorentzians(centres_hz, widths_hz) for view in views])
    chance = fitted_gain + _CHANCE_A_COMPONENT * (len(band.components) - 1)
    chance += _CHANCE_A_LOG_BIN * np.log(band.spectrum.shape[1] / _BINS_A_PLACE + 1)
    apparent_hz = apparent_width_hz(widths_hz, band.duration_s)
    near = np.abs(centres_hz[:, None] - centres_hz) < _NEAR_WIDTHS * np.add.outer(
        apparent_hz, apparent_hz
    )
    twins = np.zeros_like(near)
    for one, other in np.argwhere(np.triu(near, 1)):
        twins[one, other] = twins[other, one] = are_twins(poles[one], poles[other], band.duration_s)
    alive = np.arange(len(poles))
    while len(alive):
        pairs, own, twice = np.ix_(alive, alive), np.arange(len(alive)), np.tile(alive, 2)
        offered = lorentzians[np.ix_(twice, alive)]
        offered[own + len(own), own] = 0
        parts, model, likelihood = fit_lorentzians(power[twice], counts[twice], offered)
        evidence = likelihood[own] - likelihood[own + len(own)] - chance
        peak = offered[own, own, 0].argmax(axis=1)
        height = parts[own, own, peak]
        failing = height < _MIN_PROMINENCE * (model[own, peak] - height)
        # The shoulder of a logger's low-pass filter is a pole too, but it falls on one side only.
        cells = np.arange(model.shape[1])
        for side in (cells <= peak[:, None], cells >= peak[:, None]):
            valley = np.where(side, model[own], np.inf).min(axis=1)
            failing |= (model[own, peak] < _MIN_RISE * valley) & (side.sum(axis=1) > _EDGE_CELLS)
        # In a long record, a second Lorentzian gains something from any misfit of the first.
        rivals = np.maximum(_MIN_TWIN_EVIDENCE, _MIN_TWIN_SHARE * evidence)
        failing |= evidence < (twins[pairs] * rivals).max(axis=1)
        if not failing.any():
            return dict(zip(alive.tolist(), evidence.tolist(), strict=True))
        weaker_near = (near[pairs] & failing & (evidence < evidence[:, None])).any(axis=1)
        alive = alive[~failing | weaker_near]
    return {}


def are_twins(one: Pole, other: Pole, duration_s: float) -> bool:
    """Too close in both frequency and shape to tell apart without strong evidence."""
    widths_hz = np.array([one.half_width_hz, other.half_width_hz])
    reach_hz = _TWIN_WIDTHS * apparent_width_hz(widths_hz, duration_s).sum()
    close = abs(one.frequency_hz - other.frequency_hz) < reach_hz
    return bool(close and mac(one.shape, other.shape) > _TWIN_MAC)
