"""How hard each place shook, and what that is to people on a footbridge."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from scipy import fft

from spanperch_core.points import Points
from spanperch_core.recording import Channel, Recording
from spanperch_models.modal.channels import points_of, usable_channels
from spanperch_models.signals.alignment import on_clock

BAND_HZ = (0.2, 80.0)
COMFORT = (
    "CL1, maximum comfort",
    "CL2, medium comfort",
    "CL3, minimum comfort",
    "CL4, unacceptable",
)
# The peaks at which each class ends, from EUR 23984 EN (HiVoSS): vertical, and lateral.
_LIMITS_M_S2 = ((0.5, 1.0, 2.5), (0.1, 0.3, 0.8))
_RATE_HZ, _BLOCK_S, _MARGIN_S = 1000.0, 300.0, 10.0
_ORDER = 8


@dataclass(frozen=True)
class Vibration:
    """The worst of the passes at one place. `comfort_class` runs from 1, the best, to 4."""

    point: str
    position_m: float | None
    offset_m: float | None
    peak_m_s2: float
    rms_m_s2: float
    comfort_class: int | None = None


def vibration_of(recording: Recording, footbridge: bool = False) -> list[Vibration]:
    """The strongest first. A structure that is described as a footbridge needs no `footbridge`."""
    structure = recording.bridge if isinstance(recording.bridge, Points) else None
    worst: dict[str, Vibration] = {}
    for one in recording.passes:
        channels = list(usable_channels(one, []))
        for channel, point in zip(channels, points_of(one, channels), strict=True):
            peak, rms = _levels(channel)
            if earlier := worst.get(point.name):
                peak, rms = max(peak, earlier.peak_m_s2), max(rms, earlier.rms_m_s2)
            at, comfort = channel.location, None
            if footbridge or (structure and structure.footbridge):
                is_lateral = bool(
                    structure and at in structure.along_m and structure.is_lateral(at)
                )
                comfort = 1 + bisect_right(_LIMITS_M_S2[is_lateral], peak)
            worst[point.name] = Vibration(point.name, at.along_m, at.across_m, peak, rms, comfort)
    return sorted(worst.values(), key=lambda each: -each.peak_m_s2)


def _levels(channel: Channel) -> tuple[float, float]:
    """A block at a time, so that a day's record needs no more memory than five minutes'."""
    rate_hz = channel.rate_hz / max(channel.rate_hz // _RATE_HZ, 1)
    total, peak, squares, count = int(channel.duration_s * rate_hz), 0.0, 0.0, 0
    block, margin = round(_BLOCK_S * rate_hz) + 1, round(_MARGIN_S * rate_hz)
    for first in range(0, total, block):
        low, high = max(first - margin, 0), min(first + block + margin, total)
        values, lost = on_clock(channel, channel.start_s + low / rate_hz, high - low, rate_hz)
        # The cosine transform mirrors the ends, so a record that stops mid-swing does not ring.
        hertz = np.arange(len(values)) * rate_hz / (2 * len(values)) + 1e-9
        gains = 1 / (1 + (BAND_HZ[0] / hertz) ** _ORDER) / (1 + (hertz / BAND_HZ[1]) ** _ORDER)
        kept = slice(first - low, first - low + block)
        values = fft.idct(fft.dct(values) * gains)[kept][~lost[kept]]
        peak = max(peak, float(np.abs(values).max(initial=0)))
        squares, count = squares + float(values @ values), count + len(values)
    return peak, (squares / max(count, 1)) ** 0.5
