"""From a sensor's own axes to acceleration along the direction that the analysis measures."""

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.recording import Channel

_MEAN_SEGMENTS = 64
_SEGMENT_SAMPLES = 2048


def resting_level(channel: Channel) -> Floats:
    """The mean reading in m/s², gaps left out: gravity and bias. Long channels are sampled."""
    count = len(channel.samples)
    stride = max(_SEGMENT_SAMPLES, count // _MEAN_SEGMENTS)
    segments = []
    for first in range(0, max(count, 1), stride):
        segment = channel.samples[first : first + _SEGMENT_SAMPLES]
        if len(channel.gaps):
            segment = segment[~channel.is_filler(first, first + _SEGMENT_SAMPLES)]
        segments.append(segment)
    data = np.concatenate(segments, dtype=np.float64)
    # As a product, because NumPy sums three columns ten times slower.
    level: Floats = np.ones(len(data)) @ data * channel.scale_m_s2 / max(len(data), 1)
    return level


def up_direction(resting_m_s2: Floats) -> Floats:
    """An accelerometer at rest reads +g upwards. A dead one gets its z axis."""
    size = np.linalg.norm(resting_m_s2)
    return resting_m_s2 / size if size > 0 else np.array([0.0, 0.0, 1.0])


def measured_direction(channel: Channel, resting_m_s2: Floats) -> Floats:
    """Along its `axis` if it has one, and otherwise up. On a deck, it is always up."""
    is_vertical = channel.axis is None or channel.offset_m is not None
    return up_direction(resting_m_s2 if is_vertical else np.array(channel.axis))


def measured_acceleration(channel: Channel, first: int = 0, stop: int | None = None) -> Floats:
    """samples[first:stop] in m/s² about their resting level, NaN in gaps.

    Triaxial data is projected on its `measured_direction`.
    """
    resting = resting_level(channel)
    samples = channel.samples[first:stop].astype(np.float64)
    samples[channel.is_filler(first, stop)] = np.nan
    if samples.ndim == 1:
        return samples * channel.scale_m_s2 - resting
    direction = measured_direction(channel, resting)
    along: Floats = samples @ (direction * channel.scale_m_s2) - resting @ direction
    return along
