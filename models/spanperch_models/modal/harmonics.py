"""Tell machinery from structure: rotors and mains hum are steady, and a mode swells and fades."""

import numpy as np
from scipy import fft

from spanperch_models.modal.results import Harmonic, Pole
from spanperch_models.modal.segments import OctaveBand

_MIN_STRUCTURAL_DAMPING = 1e-3
_LIGHT_DAMPING = 5e-3
_SLOWEST_ROTOR_HZ = 10.0  # under it, a lightly damped mode is likelier than a tone
# Over a few decay times, a mode can stay fairly steady by chance.
_MIN_FADES, _AMPLE_FADES = 5, 50
# The mean fourth power of the envelope over its squared mean square: 1 for a tone, 2 for a mode.
_MAX_TONE_KURTOSIS = 1.45
_MAINS_HZ = (50.0, 60.0)
_MAINS_TOLERANCE = 0.004


def is_undamped(pole: Pole) -> bool:
    """A few cycles cannot tell: a mode's estimate then has a wide error too."""
    most = _LIGHT_DAMPING if pole.frequency_hz > _SLOWEST_ROTOR_HZ else _MIN_STRUCTURAL_DAMPING
    surely_light = pole.damping_ratio + 2 * pole.damping_sd < most
    return pole.damping_ratio < _MIN_STRUCTURAL_DAMPING and surely_light


def is_steady(band: OctaveBand, pole: Pole) -> bool:
    """A rotor's speed wanders, which looks like damping; but its amplitude does not fade."""
    fades = 2 * np.pi * pole.half_width_hz * band.duration_s
    if fades < _MIN_FADES:
        return False
    reach_hz = max(4 * pole.half_width_hz, 0.015 * pole.frequency_hz)
    spectrum = band.along(pole.shape, np.abs(band.frequencies_hz - pole.frequency_hz) < reach_hz)
    power = np.abs(fft.ifft(spectrum, fft.next_fast_len(2 * len(spectrum) + 1))) ** 2
    limit = 1 + (_MAX_TONE_KURTOSIS - 1) * min(fades / _AMPLE_FADES, 1) ** 0.75
    return bool((power**2).mean() < limit * power.mean() ** 2)


def harmonic_at(frequency_hz: float) -> Harmonic:
    for mains_hz in _MAINS_HZ:
        multiple_hz = mains_hz * round(frequency_hz / mains_hz)
        if abs(frequency_hz - multiple_hz) < _MAINS_TOLERANCE * frequency_hz:
            return Harmonic(frequency_hz, f"{mains_hz:g} Hz mains, or machinery in step with it")
    return Harmonic(frequency_hz, "a rotor or other machinery")
