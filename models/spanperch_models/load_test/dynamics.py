"""What a run shows above the static deflection: its trace, its allowance, and the first mode."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from spanperch_core.arrays import Floats
from spanperch_core.load_test import Estimate, Traces
from spanperch_models.load_test.curves import Curves, Loading
from spanperch_models.load_test.records import RATE_HZ, Record, fading
from spanperch_models.modal.blows import rise

_CUT_HZ = np.geomspace(0.35, 1.4, 13)
_NOISE_SHARE, _LEAST_SD = 0.012, 0.008  # of the static peak
_SHOWN_S = (0.5, 1.5)  # before the crossing and after it
_FREQUENCY_REACH, _RING_DOWN_CYCLES, _FREQUENCY_STEP = (0.6, 1.7), 25, 5e-4
_LEAST_RISE, _LEAST_SHARE, _OVER_NOISE = 4.0, 0.005, 10.0
_LEAST_FREQUENCY_SD = 0.004


def traces_of(
    loading: Loading, record: Record, curves: Curves, values: Floats, size_sd: float
) -> tuple[Traces, Estimate]:
    """The fitted static deflection, plus the rest of the acceleration integrated twice, down to
    the frequency at which noise would show. The allowance is of the perch that deflects most."""
    window = record.window(curves)
    times_s = record.times_s[window] - record.entry_s
    static, sensed = (
        np.array(
            [np.interp(times_s * record.speed_m_s, curves.travel_m, each, 0, 0) for each in lines]
        )
        for lines in (
            np.tensordot(values, terms, 1)[list(record.perches)]
            for terms in (curves.terms, curves.sensed)
        )
    )
    most, peak_m = static.max(axis=1).argmax(), static.max()
    size = fft.next_fast_len(2 * len(times_s), real=True)
    hertz = np.maximum(fft.rfftfreq(size, 1 / RATE_HZ), 1e-3)
    passes = -np.expm1(-((hertz / _CUT_HZ[:, None]) ** 6))
    gains = passes / (2 * np.pi * hertz) ** 2
    noises_m = np.sqrt(2 * record.densities[most] * (gains**2).sum(axis=1) * hertz[1])
    cut = min(int((noises_m > _NOISE_SHARE * peak_m).sum()), len(_CUT_HZ) - 1)
    faded = record.values[:, window] * fading(times_s, times_s[-1], 0.5)
    rest = -fft.rfft(faded, size) * gains[cut] - fft.rfft(sensed, size) * passes[cut]
    measured = static + fft.irfft(rest, size)[:, : len(times_s)]
    duration_s = record.exit_s(curves) - record.entry_s
    allowance = measured[most, (times_s > 0) & (times_s < duration_s)].max() / peak_m - 1
    sd = np.linalg.norm([noises_m[cut] / peak_m, allowance * size_sd, size_sd / 2, _LEAST_SD])
    shown = (times_s > -_SHOWN_S[0]) & (times_s < duration_s + _SHOWN_S[1])
    perches = tuple(loading.perches[each] for each in record.perches)
    traces = Traces(perches, times_s[shown], 1e3 * measured[:, shown], 1e3 * static[:, shown])
    return traces, Estimate.normal(allowance, float(sd))


def first_frequency(loading: Loading, records: Sequence[Record]) -> Estimate | None:
    """The lowest clear peak of the ring-downs, along the shape that the drawings give it."""
    drawn_hz, powers, noise = loading.influence.first_hz, [], 0.0
    hertz = drawn_hz * np.arange(*_FREQUENCY_REACH, _FREQUENCY_STEP)
    size = round(RATE_HZ / drawn_hz / _FREQUENCY_STEP)
    bins = np.rint(hertz * size / RATE_HZ).astype(int).clip(max=size // 2)
    for record in records:
        curves = loading.curves(record.source.lane_offset_m, record.source.direction)
        shape = loading.influence.first_shape[list(record.perches)]
        ringing = (shape @ record.values)[round(record.exit_s(curves) * RATE_HZ) :]
        ringing = ringing[: round(_RING_DOWN_CYCLES * RATE_HZ / drawn_hz)]
        taper = np.cos(np.linspace(0, np.pi / 2, len(ringing)))
        powers.append(np.abs(fft.rfft(ringing * taper, size)[bins]) ** 2)
        noise += shape**2 @ record.densities * RATE_HZ * (taper @ taper)
    total = np.sum(powers, axis=0)
    inner = total[1:-1]
    is_peak = (inner > total[:-2]) & (inner >= total[2:])
    is_peak &= inner > max(_LEAST_SHARE * total.max(), _OVER_NOISE * noise)
    clear = (k for k in (1 + np.flatnonzero(is_peak)).tolist() if rise(total, k) > _LEAST_RISE)
    if (peak := next(clear, None)) is None:
        return None
    near = np.abs(hertz / hertz[peak] - 1) < 0.03
    each_hz = hertz[near][np.array(powers)[:, near].argmax(axis=1)]
    sd_hz = np.hypot(each_hz.std() / np.sqrt(len(each_hz)), _LEAST_FREQUENCY_SD * hertz[peak])
    return Estimate.normal(bins[peak] * RATE_HZ / size, sd_hz)
