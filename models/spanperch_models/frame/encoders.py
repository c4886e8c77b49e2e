"""Series as images, after Wang and Oates. Each takes [..., time] and gives [..., size, size].

A series longer than the image is cut into `size` nearly equal windows, and each pixel stands for
a pair of windows. A constant series counts as lying at the bottom of its range.
"""

import numpy as np
import torch
from torch import Tensor

from spanperch_core.errors import InputError, require_between

EQUAL_WEIGHTS = (1 / 3, 1 / 3, 1 / 3)
MAX_SIZE = 4096
QUANTILE_BINS = 8


def gasf(series: Tensor, size: int) -> Tensor:
    """The Gramian angular summation field, cos(φi + φj), where cos φ is the series in [-1, 1]."""
    cosines, sines = _angles(_levels(series, size))
    return torch.stack([cosines, -sines], -1) @ torch.stack([cosines, sines], -2)


def gadf(series: Tensor, size: int) -> Tensor:
    """The Gramian angular difference field, sin(φi - φj)."""
    cosines, sines = _angles(_levels(series, size))
    return torch.stack([sines, -cosines], -1) @ torch.stack([cosines, sines], -2)


def mtf(series: Tensor, size: int, bins: int = QUANTILE_BINS) -> Tensor:
    """The Markov transition field: the chance of a step from the quantile of xi to that of xj."""
    transitions, occupancy = _markov_factors(_checked(series, size), size, bins)
    return occupancy.mT @ (transitions @ occupancy)


def recurrence_plot(series: Tensor, size: int, dimension: int = 1, delay: int = 1) -> Tensor:
    """Unthresholded distances between states. An embedding takes (dimension - 1) delay off size."""
    means = _window_means(_checked(series, size), size)
    require_between("the embedding's dimension", dimension, 1, size)
    require_between("the embedding's delay", delay, 1, max((size - 1) // max(dimension - 1, 1), 1))
    if dimension == 1:
        return _distances(means)
    states = means.unfold(-1, (dimension - 1) * delay + 1, 1)[..., ::delay]
    return torch.cdist(states, states, compute_mode="donot_use_mm_for_euclid_dist")


def fused(
    series: Tensor,
    size: int,
    weights: tuple[float, float, float] = EQUAL_WEIGHTS,
    bins: int = QUANTILE_BINS,
    row_step: int = 1,
) -> Tensor:
    """The weighted sum of the GASF, the MTF and the recurrence plot, each brought into [0, 1].

    With a `row_step`, only the rows [::row_step] are made.
    """
    if min(weights) < 0 or not abs(sum(weights) - 1) < 1e-6:
        raise InputError(f"the weights must not be negative and must add up to 1, not {weights}")
    angular, markov, recurrent = weights
    series = _checked(series, size)
    levels = _unit_range(_window_means(series, size))
    cosines, sines = _angles(levels)
    transitions, occupancy = _markov_factors(series, size, bins)
    # The first two images have a low rank, so one product adds both to the third.
    right = torch.cat([torch.stack([cosines, sines, torch.ones_like(levels)], -2), occupancy], -2)
    rows = right[..., ::row_step]
    signs = series.new_tensor([[1.0], [-1.0], [1.0]]) * angular / 2
    left = torch.cat([signs * rows[..., :3, :], markov * transitions.mT @ rows[..., 3:, :]], -2)
    images = _distances(recurrent * levels, row_step)
    _one_batch(images).baddbmm_(_one_batch(left).mT, _one_batch(right))
    return images


def _checked(series: Tensor, size: int) -> Tensor:
    require_between("the size of an image", size, 1, MAX_SIZE)
    length = series.shape[-1] if series.ndim else 0
    if length < max(size, 2):
        raise InputError(f"an image of size {size} needs {max(size, 2)} samples, not {length}")
    series = series if series.is_floating_point() else series.float()
    if not series.sum().isfinite():
        raise InputError("a series with gaps or infinite values has no image")
    return series


def _window_means(series: Tensor, size: int) -> Tensor:
    length = series.shape[-1]
    if length % size == 0:
        return torch.unflatten(series, -1, (size, -1)).mean(-1)
    windows, widths = _windows(series, size)
    # Summing about the first sample keeps a constant series exactly constant.
    first = series[..., :1]
    sums = series.new_zeros(*series.shape[:-1], size)
    return sums.scatter_add_(-1, windows.expand_as(series), series - first) / widths + first


def _windows(series: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Each sample's window, and each window's width."""
    widths = torch.from_numpy(np.diff(np.linspace(0, series.shape[-1], size + 1).astype(int)))
    return torch.repeat_interleave(widths).to(series.device), widths.to(series)


def _levels(series: Tensor, size: int) -> Tensor:
    return _unit_range(_window_means(_checked(series, size), size))


def _unit_range(values: Tensor) -> Tensor:
    low, high = values.amin(-1, keepdim=True), values.amax(-1, keepdim=True)
    return (values - low) / torch.where(high > low, high - low, 1)


def _angles(levels: Tensor) -> tuple[Tensor, Tensor]:
    return 2 * levels - 1, 2 * (levels * (1 - levels)).sqrt()


def _distances(values: Tensor, row_step: int = 1) -> Tensor:
    values = values.contiguous()
    return (values[..., ::row_step, None] - values[..., None, :]).abs_()


def _one_batch(matrices: Tensor) -> Tensor:
    return matrices.reshape(-1, *matrices.shape[-2:])


def _markov_factors(series: Tensor, size: int, bins: int) -> tuple[Tensor, Tensor]:
    """The transition matrix W, and O, the share of each window that lies in each quantile.

    The field averaged over windows is Oᵀ W O, so the full field is never built. Tied quantiles
    leave empty bins, which change nothing.
    """
    require_between("the number of quantile bins", bins, 2, 100)
    batch, length = series.shape[:-1], series.shape[-1]
    # On a processor, numpy sorts ten times as fast as torch.
    ordered = torch.from_numpy(np.sort(series.numpy())) if series.is_cpu else series.sort().values
    small = torch.zeros_like(series, dtype=torch.uint8)
    for edge in range(1, bins):
        small += (series > ordered[..., edge * (length - 1) // bins, None]).view(torch.uint8)
    quantiles, ones = small.long(), series.new_ones(1).expand_as(series)
    pairs = quantiles[..., 1:].add(quantiles[..., :-1], alpha=bins)
    steps = series.new_zeros(*batch, bins * bins).scatter_add_(-1, pairs, ones)
    steps = steps.view(*batch, bins, bins)
    windows, widths = _windows(series, size)
    counts = series.new_zeros(*batch, size * bins)
    counts.scatter_add_(-1, torch.add(windows, quantiles, alpha=size), ones)
    occupancy = counts.view(*batch, bins, size) / widths
    return steps / steps.sum(-1, keepdim=True).clamp(min=1), occupancy
