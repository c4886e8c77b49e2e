"""Which spectral peak is which bending mode.

Shear and soft bearings move the fifth mode by a third, and the road adds peaks of its own. So the
peaks are matched, by frequency and by shape, against many beams that the drawings could describe.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from spanperch_core.arrays import Flags, Floats, Integers
from spanperch_core.crack import compliance_of, decay_length
from spanperch_core.girder import Girder
from spanperch_models.girder import beam, priors
from spanperch_models.signals.passage import Passage
from spanperch_models.signals.traces import Traces

_BIN = 0.005  # in log frequency
_SMOOTHING, _PEAK_REACH, _VALLEY_REACH = 3.5, 12, 24  # in bins
_HIGHEST_RATIO = 62
_MISMATCH = 0.045
_LIBRARY_SIZE = 240


@dataclass(frozen=True, eq=False)
class Peaks:
    ratios: Floats  # to the first mode's frequency
    contrasts: Floats  # log height above the higher valley beside it
    powers: Floats


@dataclass(frozen=True, eq=False)
class Numbering:
    """`ratios` has every order of the likeliest beam; `found` lists those that were seen."""

    ratios: Floats
    found: Integers
    stray_ratios: Floats  # strong resonances that no simple beam has


def number_modes(passages: Sequence[Passage], girder: Girder) -> Numbering:
    peaks = _find_peaks(passages, [passage.traces for passage in passages])
    features = plausible_beams(girder)
    expected = np.exp(features[:, 0] - features[:, 0, :1])  # [beam, order]
    if not len(peaks.ratios):
        return Numbering(expected[0], np.array([1]), np.empty(0))
    mismatch = np.log(expected[:, 1:, None] / peaks.ratios) / _MISMATCH
    agreement = _shape_agreement(passages, peaks.ratios, features[:, 1:, 1:], girder.span_m)
    scores = 4 + np.minimum(peaks.contrasts, 3) - mismatch**2 / 2 - 9 * (1 - agreement)
    best = np.maximum(scores.max(axis=2), 0).sum(axis=1).argmax()
    seen = np.append(True, scores[best].max(axis=1) > 0)
    matched = np.append(1, peaks.ratios[scores[best].argmax(axis=1)])
    ratios = np.where(seen, matched, expected[best])
    return Numbering(ratios, np.flatnonzero(seen) + 1, _strays(passages, ratios, seen))


def _strays(passages: Sequence[Passage], ratios: Floats, seen: Flags) -> Floats:
    """Only the bridge rings after the vehicle has left, so peaks there must all be its modes."""
    free = [p.traces.between(p.exit_s, p.traces.duration_s) for p in passages]
    peaks = _find_peaks(passages, free)
    distances = np.abs(np.log(peaks.ratios[:, None] / ratios[seen])).min(axis=1)
    known = peaks.powers[(distances < 0.08) & (peaks.ratios < 1.1 * ratios[2])]
    strong = (peaks.contrasts > 1.2) & (
        peaks.powers > 0.1 * known.min(initial=np.inf if len(known) else 0)
    )
    strays: Floats = peaks.ratios[strong & (distances > 0.08) & (peaks.ratios < ratios[2])]
    return strays


def _find_peaks(passages: Sequence[Passage], traces: Sequence[Traces]) -> Peaks:
    """Peaks above the first mode, in the spectrum pooled over all channels."""
    top = min(_HIGHEST_RATIO, *(0.42 * p.traces.rate_hz / p.frequency_hz for p in passages))
    count = max(int(np.log(top) / _BIN), 1)
    totals, samples = np.zeros((2, count))
    for passage, trace in zip(passages, traces, strict=True):
        ratios = trace.frequencies_hz / passage.frequency_hz
        kept = (ratios > 1) & (ratios < np.exp(count * _BIN))
        bins = np.minimum((np.log(ratios[kept]) / _BIN).astype(np.intp), count - 1)
        noise = passage.noise_density(9 * passage.frequency_hz)
        weights = np.minimum(np.median(noise) / noise, 1)  # a noisy sensor counts for less
        totals += np.bincount(bins, weights @ np.abs(trace.spectra[:, kept]) ** 2, count)
        samples += np.bincount(bins, minlength=count) * weights.sum()
    totals, samples = gaussian_filter1d([totals, samples], _SMOOTHING, mode="nearest")
    level = np.log(totals / (samples + 1e-9) + 1e-300)
    valleys = [
        minimum_filter1d(level, _VALLEY_REACH + 1, origin=side * _VALLEY_REACH // 2, mode="nearest")
        for side in (-1, 1)
    ]
    contrasts = level - np.maximum(*valleys)
    chance = (samples * _SMOOTHING * 3.5 + 1e-9) ** -0.5
    found = np.flatnonzero(
        (level == maximum_filter1d(level, 2 * _PEAK_REACH + 1, mode="nearest"))
        & (contrasts > np.maximum(4.5 * chance, 0.08))
    )
    return Peaks(np.exp((found + 0.5) * _BIN), contrasts[found], np.exp(level[found]))


def _shape_agreement(
    passages: Sequence[Passage], ratios: Floats, coefficients: Floats, span_m: float
) -> Floats:
    """[beam, order, peak]: the share of a peak's power that lies along a beam's shape."""
    along = np.zeros((*coefficients.shape[::2], len(ratios)))
    most = np.full(len(ratios), 1e-300)
    for passage in passages:
        traces = passage.traces
        positions = np.array([channel.position_m for channel in traces.channels]) / span_m
        shapes = coefficients.mT @ beam.polynomials(positions).T
        shapes /= np.linalg.norm(shapes, axis=2, keepdims=True) + 1e-9
        for peak, ratio in enumerate(ratios):
            near = np.abs(traces.frequencies_hz / (ratio * passage.frequency_hz) - 1) < 0.025
            cross = (traces.spectra[:, near] @ traces.spectra[:, near].conj().T).real
            eigenvalues = np.linalg.eigvalsh(cross)
            floor = eigenvalues[0] if len(eigenvalues) > 1 else 0
            along[..., peak] += np.vecdot(shapes @ cross, shapes) - floor
            most[peak] += eigenvalues[-1] - floor
    agreement: Floats = along / most
    return agreement


@lru_cache(maxsize=8)
def plausible_beams(girder: Girder) -> Floats:
    """Their features. The first is the plain, intact one."""
    rng = np.random.default_rng(0)
    # Severe cracks move the modes furthest, so they need beams of their own.
    usual, severe = _draw_beams(girder, 0, 92, 0.75, rng), _draw_beams(girder, 78, 96, 1, rng)
    return np.concatenate([usual, severe])


def _draw_beams(
    girder: Girder, least_pct: float, most_pct: float, cracked: float, rng: np.random.Generator
) -> Floats:
    logs = rng.normal(priors.property_means(girder), priors.PROPERTY_SD, (_LIBRARY_SIZE, 6))
    properties = np.exp(logs @ priors.TO_PROPERTIES.T)
    severities_pct = rng.uniform(least_pct, most_pct, _LIBRARY_SIZE) * (
        rng.random(_LIBRARY_SIZE) < cracked
    )
    severities_pct[0] = 0
    softness = compliance_of(severities_pct)[:, None] * beam.crack_softness(
        rng.random(_LIBRARY_SIZE), decay_length(girder.depth_m / girder.span_m)
    )
    plain = _LIBRARY_SIZE // 3
    return np.concatenate(
        [
            beam.beam_modes(0 * properties[:plain], softness[:plain]).features,
            beam.beam_modes(properties[plain:], softness[plain:]).features,
        ]
    )
