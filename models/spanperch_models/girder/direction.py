"""Which way the vehicle went, which is what tells the first abutment from the second.

Between the first two modes, a load at x moves them in the ratio -k cos(π x / L), with k near 1.
"""

import numpy as np

from spanperch_models.signals.passage import Passage

_CENTRE, _WIDTH = 2.25, 0.28  # as shares of the first mode's frequency
_RATIO_SD = 0.2


def direction_score(passage: Passage, span_m: float) -> float:
    """Standard deviations by which the crossing agrees with its stated direction and positions."""
    positions = np.array([channel.position_m for channel in passage.traces.channels]) / span_m
    shapes = np.sin(np.pi * np.outer(positions, [1, 2]))
    if len(positions) < 2 or np.linalg.cond(shapes) > 30:
        return 0.0
    centre_hz = _CENTRE * passage.frequency_hz
    band = passage.traces.band(centre_hz, _WIDTH * passage.frequency_hz)
    loaded = (band.times_s > passage.entry_s) & (band.times_s < passage.exit_s) & ~band.spoilt
    if loaded.sum() < 3:
        return 0.0
    unmix = np.linalg.pinv(shapes)
    first, second = unmix @ band.values[:, loaded]
    noise = unmix**2 @ passage.noise_density(centre_hz) * band.noise_gain_hz
    power = np.abs(first) ** 2 + 1e-300
    ratios = np.clip((second * first.conj()).real / power, -2, 2)
    weights = 1 / (_RATIO_SD**2 + (noise[1] / 2 + noise[0] / 8 + 0.003 * power.max()) / power)
    times_s = band.times_s[loaded] - np.average(band.times_s[loaded], weights=weights)
    rise = weights @ (times_s * ratios) / np.sqrt(weights @ times_s**2)
    return float(rise * passage.source.direction)
