import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from spanperch_models.modal.segments import OctaveBand
from spanperch_models.modal.ssi import Subspace, _stack_products


@pytest.mark.parametrize(("channels", "count", "depth"), [(1, 48, 13), (4, 500, 25), (2, 14, 13)])
def test_products_by_lag_equal_those_of_every_stack(channels, count, depth):
    signal = np.random.default_rng(0).normal(size=(channels, 2 * count)).view(complex)
    stacks = sliding_window_view(signal, depth, axis=1).transpose(2, 0, 1)
    stacks = stacks.reshape(depth * channels, -1)
    np.testing.assert_allclose(_stack_products(signal, depth), stacks @ stacks.conj().T, atol=1e-6)


@pytest.mark.parametrize("at", [0, 3, 399])
def test_a_lone_spike_at_either_end_has_no_poles(at):
    spectrum = np.outer([1, 0.5], np.exp(-2j * np.pi * at * np.arange(400) / 400))
    assert Subspace(OctaveBand(spectrum, np.ones(2), 400, 10.0, (40, 80))).poles() == []
