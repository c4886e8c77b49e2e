"""Hammer blows, and the poles of the ringing after one.

A blow's spectrum has none of the scatter that random forces give, so each peak that stands clear
of the noise is a mode. Near one, X(f) = a / (f - p) + b + c f, which is linear in the pole p.
"""

from itertools import pairwise

import numpy as np

from spanperch_core.arrays import Complexes, Floats
from spanperch_models.modal.results import Pole

_WINDOW_S = 0.02
_SUDDEN = 300.0  # its power, over that of the moments before it
_LEAD, _CONTACT, _SHORTEST, _LONGEST = (15, 3), 5, 50, 500  # in windows
_FADED, _SHARE_OF_POWER = 0.3, 0.9
_MOST_BLOWS = 12
_LEAST_RISE, _OVER_NOISE = 2.0, 15.0  # of a peak's power, over its valleys and over the noise
_FEWEST_BINS, _WIDTHS = 3, 2.5  # on each side of a peak
_NOISE_BINS, _SURELY = 20, 2.0
_LEAST_CYCLES, _MOST_DAMPING = 10, 0.1


def ring_downs(values: Floats, rate_hz: float) -> list[slice]:
    """After each blow. Empty unless blows are nearly all that shook the bridge.

    `values` is [channel, time].
    """
    size = max(round(_WINDOW_S * rate_hz), 1)
    whole = values[:, : values.shape[1] // size * size]
    power = np.einsum("ct,ct->t", whole, whole).reshape(-1, size) @ np.ones(size)
    far, near = _LEAD
    if len(power) < far + _SHORTEST:
        return []
    before = np.convolve(power, np.ones(far - near) / (far - near), "valid")[: len(power) - far]
    sudden = far + np.flatnonzero(power[far:] > _SUDDEN * before)
    onsets = sudden[np.diff(sudden, prepend=-far) >= far]
    parts, explained = [], 0.0
    for first, stop in pairwise([*onsets, len(power) + near]):
        after = power[first : stop - near]
        # A vehicle pushes again within a crossing, and a blow only fades.
        if len(after) >= _SHORTEST and after[3 * _CONTACT :].max() < _FADED * after.max():
            explained += float((after - np.median(power))[:_LONGEST].sum())
            parts.append(slice((first + _CONTACT) * size, (stop - near) * size))
    is_struck = explained > _SHARE_OF_POWER * (power.sum() - len(power) * np.median(power))
    return parts[:_MOST_BLOWS] if is_struck else []


def rise(values: Floats, index: int) -> float:
    """How many times a point stands above the valleys between it and anything higher."""
    valleys = []
    for side in (values[index::-1], values[index:]):
        higher = np.flatnonzero(side > values[index])
        valleys.append(side[: higher[0] if len(higher) else None].min())
    return float(values[index] / (max(valleys) + 1e-300))


def blow_poles(spectrum: Complexes, frequencies_hz: Floats, floor: Floats) -> list[Pole]:
    """`spectrum` is [channel, bin] in units of `floor`, from a ring-down's first instant."""
    power = (np.abs(spectrum) ** 2).sum(axis=0)
    # The modes' part is smooth from bin to bin, and the noise's is not.
    roughness = (np.abs(np.diff(spectrum, 2)) ** 2).sum(axis=0) / 6 + 1e-4 * np.median(power)
    inner = power[1:-1]
    peaks = 1 + np.flatnonzero((inner > power[:-2]) & (inner >= power[2:]))
    bin_hz, poles = frequencies_hz[1] - frequencies_hz[0], []
    for peak in peaks.tolist():
        noise = np.median(roughness[max(peak - _NOISE_BINS, 0) : peak + _NOISE_BINS])
        ratio = rise(power, peak) if power[peak] > _OVER_NOISE * noise else 0
        if ratio < _LEAST_RISE or power[peak] * (1 - ratio**-0.5) ** 2 < _OVER_NOISE * noise:
            continue
        halves = [(side < power[peak] / 2).argmax() for side in (power[peak::-1], power[peak:])]
        reach = max(round(_WIDTHS * min(halves)), _FEWEST_BINS)
        if not reach <= peak < len(power) - reach:
            continue
        near = slice(peak - reach, peak + reach + 1)
        root, root_sd, shape, misfit = _fitted(spectrum[:, near], np.arange(-reach, reach + 1.0))
        frequency_hz = float(frequencies_hz[peak] + root.real * bin_hz)
        damping, sd_hz = root.imag * bin_hz / frequency_hz, root_sd * bin_hz
        fades = root.imag > _SURELY * root_sd and frequency_hz > _LEAST_CYCLES * bin_hz
        if fades and abs(root.real) < reach / 2 and damping < _MOST_DAMPING:
            shape_sd = floor * misfit / np.sqrt(2)
            numbers = frequency_hz, sd_hz, damping, sd_hz / frequency_hz
            poles.append(Pole(*numbers, shape * floor, shape_sd, float(power[peak] / noise)))
    return poles


def _fitted(spectrum: Complexes, offsets: Floats) -> tuple[complex, float, Complexes, Floats]:
    """The pole and its error, in bins, then its residue and that one's error on each channel."""
    smooth = np.linalg.qr(np.vander(offsets, 3))[0]
    plain, tilted = (x - x @ smooth @ smooth.T for x in (spectrum, spectrum * offsets))
    energy = np.vdot(plain, plain).real
    root = complex(np.vdot(plain, tilted) / energy)
    left = np.linalg.norm(tilted - root * plain) ** 2 / (len(offsets) - 4)
    terms = np.column_stack([1 / (offsets - root), np.vander(offsets, 2)])
    inverse = np.linalg.pinv(terms)
    residues = spectrum @ inverse.T
    misfit = (np.abs(spectrum - residues @ terms.T) ** 2).sum(axis=1) / (len(offsets) - 3)
    errors = np.sqrt(misfit) * np.linalg.norm(inverse[0])
    return root, float(np.sqrt(left / energy)), residues[:, 0], errors
