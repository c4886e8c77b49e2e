"""Ambient vibration of a deck whose modes are known, made without the product's simulators."""

from dataclasses import dataclass

import numpy as np

from spanperch_core.recording import Channel, Pass, Recording, pass_name

SPAN_M = 40.0
POSITIONS_M = (4.0, 10.0, 15.0, 22.0, 29.0, 35.0)


@dataclass(frozen=True)
class Deck:
    """Mode k has the shape sin(k π x / span), and is driven by its own white noise."""

    frequencies_hz: tuple = (2.3, 5.9, 11.4, 18.2, 27.5)
    damping_ratios: tuple = (0.02, 0.015, 0.01, 0.02, 0.012)
    slope: int = 2  # 2 for white forces, 0 for forces that fall with the square of the frequency

    def shapes(self, positions_m):
        orders = np.arange(1, len(self.frequencies_hz) + 1)
        return np.sin(np.pi * np.outer(orders, positions_m) / SPAN_M)

    def samples(self, positions_m, duration_s, rate_hz, noise, rng):
        """[sensor, time]. Each mode has unit rms, and `noise` is the sensors' rms beside it."""
        count = round(duration_s * rate_hz)
        f = np.fft.rfftfreq(2 * count, 1 / rate_hz)
        motion = np.zeros((len(positions_m), count))
        modes = zip(self.frequencies_hz, self.damping_ratios, self.shapes(positions_m), strict=True)
        for f0, damping, shape in modes:
            force = np.fft.rfft(rng.normal(size=2 * count))
            modal = np.fft.irfft(force * f**self.slope / (f0**2 - f**2 + 2j * damping * f0 * f))[
                :count
            ]
            motion += np.outer(shape, modal / modal.std())
        return motion + noise * rng.normal(size=motion.shape)


DECK = Deck()


def ambient(
    deck=DECK,
    configurations=(POSITIONS_M,),
    duration_s=600.0,
    rate_hz=100.0,
    noise=0.3,
    tones=(),
    seed=0,
    **recording_fields,
):
    """`tones` are (frequency, amplitude, share by which the frequency wanders)."""
    rng = np.random.default_rng(seed)
    passes = []
    for index, positions_m in enumerate(configurations):
        samples = deck.samples(positions_m, duration_s, rate_hz, noise, rng)
        for frequency_hz, amplitude, wander in tones:
            knots = rng.normal(1, wander, int(duration_s / 2) + 2)
            speed = np.interp(np.arange(samples.shape[1]) / rate_hz / 2, range(len(knots)), knots)
            tone = amplitude * np.sin(2 * np.pi * frequency_hz * np.cumsum(speed) / rate_hz)
            samples += np.outer(rng.uniform(0.3, 1, len(positions_m)), tone)
        channels = tuple(
            Channel(str(number + 1), row, rate_hz, scale_m_s2=0.01, position_m=position_m)
            for number, (row, position_m) in enumerate(zip(samples, positions_m, strict=True))
        )
        passes.append(Pass(pass_name(index), channels))
    return Recording(tuple(passes), simulated=True, **recording_fields)
