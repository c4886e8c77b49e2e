"""The one way that a pass's channels are put on a common clock, and their gaps filled."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import fft

from spanperch_core.arrays import Flags, Floats, Integers
from spanperch_core.recording import Channel
from spanperch_core.vertical import measured_acceleration

_BRIDGED_GAP_S = 0.01  # a straight line across it keeps most of what lies under 50 Hz
_OVERSAMPLING = 4  # so that a cubic spline errs by under 0.2%, even at the Nyquist frequency
_MARGIN_S = 0.05


def stopped_early(channels: Sequence[Channel]) -> list[Channel]:
    """Those that would cut the others to under half of their length."""
    longest_s = max((channel.duration_s for channel in channels), default=0.0)
    return [channel for channel in channels if channel.duration_s <= longest_s / 2]


def shared_time_s(channels: Sequence[Channel]) -> tuple[float, float]:
    """When the last channel starts, and for how long they then all run."""
    start_s = max(channel.start_s for channel in channels)
    return start_s, max(min(c.start_s - start_s + c.duration_s for c in channels), 0.0)


def is_on_clock(channel: Channel, start_s: float, rate_hz: float) -> bool:
    """Whether it has a sample at each tick, to a thousandth of a step."""
    offset = (start_s - channel.start_s) * rate_hz
    drift = (channel.rate_hz - rate_hz) * channel.duration_s
    return abs(offset - round(offset)) + abs(drift) < 1e-3


def on_clock(channel: Channel, start_s: float, count: int, rate_hz: float) -> tuple[Floats, Flags]:
    """Its acceleration at `count` ticks from `start_s`, and which ticks are lost.

    A short gap is bridged by a straight line, and a long one reads as rest. A tick is lost if it
    lies in a gap at least one tick long. What lies above half of `rate_hz` is removed.
    """
    step, offset = channel.rate_hz / rate_hz, (start_s - channel.start_s) * channel.rate_hz
    is_exact = is_on_clock(channel, start_s, rate_hz)
    margin = 0 if is_exact else math.ceil(_MARGIN_S * channel.rate_hz)
    first = max(round(offset) - margin, 0)
    values = measured_acceleration(channel, first, round(offset + count * step) + margin)
    lost = ~np.isfinite(values)
    for low, high in runs(lost):
        is_short = low > 0 and high < len(values) and high - low <= _BRIDGED_GAP_S * channel.rate_hz
        before, after = values[[low - 1, high]] if is_short else np.zeros(2)
        values[low:high] = np.linspace(before, after, high - low + 2)[1:-1]
        lost[low:high] = high - low > step - 0.5
    if (is_exact and len(values) == count) or not count:
        return values[:count], lost[:count]
    places = offset - first + step * np.arange(count)
    return resampled(values, places, step), lost.take(np.rint(places).astype(int), mode="clip")


def resampled(values: Floats, places: Floats, step: float) -> Floats:
    """Band-limited values at fractional indices that are `step` apart. Nothing is delayed."""
    from scipy.ndimage import map_coordinates

    length = fft.next_fast_len(len(values), real=True)
    fine = fft.next_fast_len(math.ceil(_OVERSAMPLING * length / max(step, 1)), real=True)
    # Not scipy.signal.resample: importing that takes as long as a whole visit does here.
    spectrum = fft.rfft(values.astype(np.float32), length)[: int(length / 2 / step) + 1]
    # Dividing by a cubic B-spline's own response gives the coefficients of the spline.
    spectrum *= 3 * fine / length / (2 + np.cos(2 * np.pi / fine * np.arange(len(spectrum))))
    coefficients, at = fft.irfft(spectrum, fine), [places * fine / length]
    return np.asarray(map_coordinates(coefficients, at, float, mode="grid-wrap", prefilter=False))


def runs(flags: Flags) -> Integers:
    """The half-open ranges over which the flags are set."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
