import numpy as np
import pytest
import torch

from spanperch_core.crack import Crack
from spanperch_models.analysis import analyze
from spanperch_models.girder.networks import BUNDLED, Networks, bundled_networks
from spanperch_models.girder.signature import CHANNELS, STEPS
from spanperch_models.networks.wavenet import WaveNet, WaveNetConfig
from spanperch_sim.inspection import simulate_inspection


@pytest.mark.parametrize(("stacks", "layers", "field"), [(3, 1, 9), (2, 3, 31)])
def test_an_output_sees_its_receptive_field_and_nothing_later(stacks, layers, field):
    torch.manual_seed(0)
    config = WaveNetConfig(2, kernel=3, stacks=stacks, layers=layers)
    sequence = torch.randn(1, 2, 100, requires_grad=True)
    WaveNet(config)(sequence)[0, 0, 60].backward()
    assert config.receptive_field == field
    assert sequence.grad.abs().sum((0, 1)).nonzero().flatten().tolist() == list(
        range(61 - field, 61)
    )


def test_reading_from_the_other_end_mirrors_the_answer():
    sequences = torch.randn(3, 2, CHANNELS, STEPS, generator=torch.Generator().manual_seed(0))
    places, severities = bundled_networks()[0](sequences)
    mirrored, same = bundled_networks()[0](sequences.flip(1))
    assert torch.allclose(places, mirrored.flip(1), atol=1e-4)
    assert torch.allclose(severities, same, atol=1e-6)


@pytest.mark.parametrize("crack", [Crack(2.4, 40), Crack(6.7, 75)])
def test_the_bundled_networks_work_on_noisy_sensors(crack):
    estimate = analyze(simulate_inspection(cracks=[crack], seed=3)).evidence.wavenet
    assert estimate.location_m == pytest.approx(crack.location_m, abs=0.5)
    assert estimate.severity_pct == pytest.approx(crack.severity_pct, abs=5)
    assert BUNDLED.stat().st_size < 20e6


@pytest.mark.usefixtures("cpu_only")
def test_training_runs_and_one_seed_gives_one_result(cli, tmp_path):
    weights = []
    for name, steps in (("a", 2), ("b", 2), ("c", 1)):
        assert cli("train-wavenets", "--steps", steps, "--visits", 1, "-o", tmp_path / name)[0] == 0
        weights.append(Networks.load(tmp_path / name).location.stem.weight.detach().numpy())
    assert np.array_equal(weights[0], weights[1])
    assert not np.array_equal(weights[0], weights[2])
