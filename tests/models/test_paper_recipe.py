from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from spanperch_core.errors import InputError
from spanperch_models.networks.training import Schedule, train
from spanperch_models.papers import cases
from spanperch_models.papers.network import PaperNetwork
from spanperch_models.papers.recipes import LOCATION, SEVERITY, SPACINGS_M, Run
from spanperch_models.papers.scores import score
from spanperch_models.papers.training import Dataset, augmented, carry_out

on_cpu = pytest.mark.skipif(torch.accelerator.is_available(), reason="only a CPU repeats exactly")


def tiny(recipe, seed=1):
    small = replace(recipe, channels=4, stacks=1, layers=2, samples=64, epochs=4, batch=32)
    return Run(replace(small, learning_rate=1e-3), 2.0, seed)


def timeless(outcome):
    return replace(outcome, seconds=0.0)


@pytest.mark.parametrize(("recipe", "field"), [(SEVERITY, 9), (LOCATION, 1533)])
def test_table_1_networks_see_their_receptive_field_and_nothing_later(recipe, field):
    torch.manual_seed(0)
    wavenet = PaperNetwork(replace(recipe, samples=32), 4).wavenet.double().eval()
    wavenet.norms = nn.ModuleList(nn.Identity() for _ in wavenet.norms)  # they look across time
    signals = torch.randn(1, 4, field + 20, dtype=torch.float64, requires_grad=True)
    wavenet(signals)[0, :, field + 9].sum().backward()
    seen = signals.grad.abs().sum((0, 1)).nonzero().flatten().tolist()
    assert seen == list(range(10, field + 10))
    assert wavenet.config.receptive_field == field


def test_table_1_networks_have_the_papers_parts():
    with torch.device("meta"):
        location, severity = PaperNetwork(LOCATION, 9), PaperNetwork(SEVERITY, 9)
    assert round(sum(each.numel() for each in location.parameters()) / 1e6) == 21
    assert [type(norm) for norm in location.wavenet.norms] == [nn.GroupNorm] * 24
    assert [type(norm) for norm in severity.wavenet.norms] == [nn.BatchNorm2d] * 3
    assert all(hasattr(gate, "parametrizations") for gate in location.wavenet.gates)
    assert isinstance(location.readout[-1], nn.Sigmoid)
    dropped = location.wavenet.dropout(torch.ones(200_000))
    assert (dropped == 0).float().mean() == pytest.approx(0.075, abs=0.003)
    assert dropped.mean() == pytest.approx(1, abs=0.004)


@pytest.mark.parametrize(
    ("recipe", "errors", "loss"),
    [(SEVERITY, [0.05, -0.2], 0.125), (LOCATION, [0.05, -0.2], (0.05**2 / 0.15 + 0.1625) / 2)],
)
def test_losses_are_equations_10_and_12(recipe, errors, loss):
    network, signals = PaperNetwork(tiny(recipe).recipe, 4).eval(), torch.randn(2, 4, 64)
    labels = network(signals) + torch.tensor(errors)
    assert network.loss(signals, labels).item() == pytest.approx(loss, rel=1e-4)


def test_the_82_cases_split_70_15_15_and_the_field_case_is_none_of_them():
    parts = (cases.TRAINING, cases.VALIDATION, cases.TEST)
    assert [len(part) for part in parts] == [57, 13, 12]
    assert len({case for part in parts for case in part} - {cases.FIELD_CASE}) == 82
    shapes = [cases.raw_tla(cases.FIELD_CASE, spacing_m, 5000).shape for spacing_m in SPACINGS_M]
    assert shapes == [(points, 5000) for points in (4, 9, 19, 33, 99)]


def test_every_case_is_standardised_by_the_training_cases_alone():
    data = Dataset(tiny(SEVERITY))
    sd, mean = torch.std_mean(data.training[0], dim=(0, 2))
    assert (sd.tolist(), mean.tolist()) == (
        pytest.approx([1] * 4),
        pytest.approx([0] * 4, abs=1e-5),
    )
    # The map that takes a training case to its input takes a held-out one to its own.
    known, unseen = (cases.raw_tla(part[0], 2.0, 64) for part in (cases.TRAINING, cases.VALIDATION))
    given = data.signals(cases.VALIDATION)[0]
    for point in range(4):
        line = np.polyfit(known[point], data.training[0][0, point].double(), 1)
        assert given[point].numpy() == pytest.approx(np.polyval(line, unseen[point]), abs=1e-4)


def test_jitter_is_2_percent_and_one_case_in_ten_loses_32_samples():
    torch.manual_seed(0)
    result = augmented(torch.ones(4000, 2, 100))
    gains = result.amax(dim=(1, 2))
    assert (gains.min(), gains.max()) == pytest.approx((0.98, 1.02), abs=1e-4)
    assert ((result == gains[:, None, None]) | (result == 0)).all()
    assert torch.equal(result[:, 0], result[:, 1])
    stretches = [row.nonzero().flatten().tolist() for row in result[:, 0] == 0 if row.any()]
    assert len(stretches) == pytest.approx(400, abs=60)
    assert all(each == list(range(each[0], each[0] + 32)) for each in stretches)
    assert {0, 68} <= {each[0] for each in stretches}


def walk(schedule, best=None):
    """One weight under a constant gradient. Gives it after each epoch, and at the end."""
    network = nn.Linear(1, 1, bias=False)
    nn.init.zeros_(network.weight)

    def loss(model, batch):
        return -model.weight.sum() if model.training else (model.weight.sum() - best).abs()

    batch = [(torch.zeros(1),)]
    epochs = train(network, schedule, lambda _: batch, loss, 0, () if best is None else batch)
    return [network.weight.item() for _ in epochs], network.weight.item()


def test_the_learning_rate_anneals_as_torchs_own_cosine_does():
    optimiser = torch.optim.SGD([torch.zeros(1)], lr=0.1)
    annealing, rates = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 10), []
    for _ in range(10):
        rates += annealing.get_last_lr()
        optimiser.step()
        annealing.step()
    assert walk(Schedule(10, 1, 0.1))[0] == pytest.approx(np.cumsum(rates), rel=1e-5)


def test_weights_are_averaged_from_70_percent_of_the_epochs():
    path, final = walk(Schedule(10, 1, 0.1, average_from=0.7))
    assert final == pytest.approx(np.mean(path[7:]), rel=1e-6)


def test_the_best_epoch_is_restored():
    path, final = walk(Schedule(10, 1, 0.1, average_from=0.7), best=0.3)
    assert final == path[2] < path[3]


@on_cpu
@pytest.mark.parametrize("recipe", [LOCATION, SEVERITY])
def test_one_seed_gives_one_result_however_often_it_is_resumed(recipe, tmp_path):
    whole, checkpoint = timeless(carry_out(tiny(recipe))), tmp_path / "state"
    *stints, resumed = (carry_out(tiny(recipe), checkpoint, for_s=0) for _ in range(4))
    assert [len(epochs) for epochs in stints] == [1, 2, 3]
    assert timeless(resumed) == whole
    assert carry_out(tiny(recipe, seed=10)).estimates != whole.estimates != whole.noisy_estimates
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    with pytest.raises(InputError, match="not a checkpoint"):
        carry_out(tiny(recipe), checkpoint)


def test_scores_are_as_worked_by_hand_and_no_answer_is_a_miss():
    scores = score([1, 2, 3, 6, 9], [1.5, 2, 2, 8, np.nan], 5.1)
    assert vars(scores) == pytest.approx(
        {"answered": 4, "r2": 1 - 5.25 / 14, "mae": 0.875, "p90": 1.7, "p95": 1.85}
        | {"within_pct": 40, "field_case": 5.1}
    )
