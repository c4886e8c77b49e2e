"""A channel's encoded images, as plain arrays for display."""

import numpy as np
import torch

from spanperch_core.arrays import Floats
from spanperch_core.piers import FRAME_RATE_HZ
from spanperch_models.frame import encoders
from spanperch_models.signals.alignment import resampled

_LARGEST = 200
_SMALLEST = 8


def encoded_images(acceleration_m_s2: Floats, rate_hz: float) -> dict[str, Floats]:
    """By name, each scaled into [0, 1]. Gaps count as rest. Empty if there are too few samples."""
    values: Floats = np.nan_to_num(acceleration_m_s2, posinf=0, neginf=0).astype(np.float64)
    count = int(len(values) * min(FRAME_RATE_HZ / rate_hz, 1))
    if count < _SMALLEST:
        return {}
    if count < len(values):
        step = rate_hz / FRAME_RATE_HZ
        values = resampled(values - values.mean(), step * np.arange(count), step)
    series, size = torch.from_numpy(values), min(count, _LARGEST)
    images = {
        "GASF": encoders.gasf(series, size),
        "GADF": encoders.gadf(series, size),
        "MTF": encoders.mtf(series, size),
        "Recurrence": encoders.recurrence_plot(series, size),
        "Fused": encoders.fused(series, size),
    }
    return {
        name: ((image - image.min()) / (image.max() - image.min()).clamp(min=1e-30)).numpy()
        for name, image in images.items()
    }
