"""One damped mode, integrated exactly for a force that is linear over each step.

With the pole λ = ω (-ζ + i sqrt(1 - ζ²)), the equation q'' + 2ζω q' + ω² q = f becomes
s' = λ s + f, and q = Im(s) / Im(λ).
"""

import numpy as np

from spanperch_core.arrays import Complexes, Floats


def poles_of(frequencies_hz: Floats, damping_ratios: Floats) -> Complexes:
    poles: Complexes = (
        2 * np.pi * frequencies_hz * (-damping_ratios + 1j * np.sqrt(1 - damping_ratios**2))
    )
    return poles


def step_weights(poles: Complexes, step_s: float) -> tuple[Complexes, Complexes, Complexes]:
    """(decay, before, after) in s[k+1] = decay s[k] + before f[k] + after f[k+1]."""
    growth = np.expm1(poles * step_s)
    after = (growth - poles * step_s) / (poles**2 * step_s)
    return growth + 1, growth / poles - after, after


def respond(poles: Complexes, forces: Floats, rate_hz: float, derivative: int = 2) -> Floats:
    """Displacement (0), velocity (1) or acceleration (2) of each mode, from rest. [mode, time]"""
    from scipy.signal import lfilter

    response = np.empty_like(forces)
    weights = step_weights(poles, 1 / rate_hz)
    for mode, (pole, decay, before, after) in enumerate(zip(poles, *weights, strict=True)):
        denominator = np.array([1, -2 * decay.real, abs(decay) ** 2])
        numerator = np.convolve([after, before], [1, -decay.conjugate()]) * pole**derivative
        direct = denominator if derivative == 2 else 0
        response[mode] = lfilter(numerator.imag / pole.imag + direct, denominator, forces[mode])
    return response
