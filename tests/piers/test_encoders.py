import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spanperch_core.errors import InputError
from spanperch_models.frame import encoders

ENCODERS = [encoders.gasf, encoders.gadf, encoders.mtf, encoders.recurrence_plot, encoders.fused]


@pytest.fixture(autouse=True)
def uncompiled_pyts(monkeypatch):
    """pyts's own code as plain Python: numba lags NumPy, and compiling outlasts these tests."""

    def njit(target=None, **_):
        return target if callable(target) else njit

    numba = SimpleNamespace(njit=njit, prange=range)
    monkeypatch.setitem(sys.modules, "numba", numba)
    monkeypatch.setitem(sys.modules, "numba.typed", SimpleNamespace(List=list))


def by_pyts(series, size):
    from pyts.approximation import PiecewiseAggregateApproximation
    from pyts.image import GramianAngularField, MarkovTransitionField, RecurrencePlot

    means = PiecewiseAggregateApproximation(None, size, overlapping=False).transform(series)
    summation = GramianAngularField(size).transform(series)
    markov = MarkovTransitionField(size, n_bins=8).transform(series)
    distances = RecurrencePlot().transform(means)
    reach = np.maximum(distances.max(axis=(1, 2), keepdims=True), 1e-300)
    difference = GramianAngularField(size, method="difference").transform(series)
    mixed = ((summation + 1) / 2 + markov + distances / reach) / 3
    return summation, difference, markov, distances, mixed


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(("length", "size"), [(300, 64), (200, 25), (97, 97), (33, 7), (2, 2)])
def test_the_images_equal_those_of_pyts(length, size, dtype):
    series = torch.tensor(np.random.default_rng(length).normal(size=(3, length)), dtype=dtype)
    for encode, expected in zip(ENCODERS, by_pyts(series.double().numpy(), size), strict=True):
        np.testing.assert_allclose(encode(series, size), expected, atol=1e-5, rtol=0)


@pytest.mark.filterwarnings("ignore:Some quantiles are equal")
def test_tied_quantiles_and_constants_give_the_images_of_pyts():
    series = np.random.default_rng(0).integers(0, 3, (4, 120)).astype(float)
    series[1], series[2, :100] = 2.0, 0.0
    for encode, expected in zip(ENCODERS, by_pyts(series, 30), strict=True):
        np.testing.assert_allclose(encode(torch.tensor(series), 30), expected, atol=1e-5, rtol=0)


def test_an_embedded_recurrence_plot_equals_that_of_pyts():
    from pyts.image import RecurrencePlot

    series = np.random.default_rng(1).normal(size=(3, 50))
    ours = encoders.recurrence_plot(torch.tensor(series), 50, dimension=3, delay=4)
    np.testing.assert_allclose(ours, RecurrencePlot(3, 4).transform(series), atol=1e-9)


@given(st.lists(st.floats(-1e6, 1e6, width=32), min_size=2, max_size=60), st.data())
def test_a_fused_image_of_any_series_lies_between_0_and_1(values, data):
    size = data.draw(st.integers(1, len(values)))
    image = encoders.fused(torch.tensor(values), size)
    assert image.shape == (size, size)
    assert image.min() >= -1e-6 and image.max() <= 1 + 1e-6


@pytest.mark.parametrize("encode", ENCODERS)
def test_a_constant_gives_a_flat_image_where_the_size_does_not_divide_it(encode):
    assert len(encode(torch.full((100,), 0.1), 7).unique()) == 1


@pytest.mark.parametrize("encode", ENCODERS)
def test_batches_of_any_shape_and_layout_give_each_series_its_own_image(encode):
    series = torch.randn(40, 3, 2, generator=torch.Generator().manual_seed(0)).permute(2, 1, 0)
    torch.testing.assert_close(encode(series, 8)[1, 2], encode(series[1, 2], 8))


@pytest.mark.parametrize("encode", ENCODERS)
@pytest.mark.parametrize(
    ("values", "size", "cause"),
    [
        ([1.0], 1, "needs 2 samples, not 1"),
        ([], 4, "needs 4 samples, not 0"),
        ([1.0, 2.0, 3.0], 4, "needs 4 samples, not 3"),
        ([1.0, 2.0], 0, "size of an image"),
        ([1.0, float("nan")], 2, "gaps"),
    ],
)
def test_a_series_with_no_image_is_refused(encode, values, size, cause):
    with pytest.raises(InputError, match=cause):
        encode(torch.tensor(values), size)


def test_a_row_step_gives_those_rows_of_the_whole_image():
    series = torch.randn(3, 90, generator=torch.Generator().manual_seed(0))
    whole = encoders.fused(series, 30)
    torch.testing.assert_close(encoders.fused(series, 30, row_step=7), whole[:, ::7])


def test_weights_must_add_up_to_one():
    with pytest.raises(InputError, match="add up to 1"):
        encoders.fused(torch.arange(9), 3, (0.5, 0.5, 0.5))
