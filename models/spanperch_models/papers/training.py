"""Train and test one of the girder paper's networks, as the paper does."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from spanperch_core.crack import Crack
from spanperch_core.girder import PAPER_GIRDER
from spanperch_models.networks.training import Batch, Epoch, Schedule, train
from spanperch_models.papers import cases
from spanperch_models.papers.network import PaperNetwork
from spanperch_models.papers.recipes import Run, RunResult
from spanperch_sim.conditions import IDEAL, Conditions

_JITTER = 0.02
_MASKED_SAMPLES = 32
_MASKED_SHARE = 0.1
_AVERAGE_FROM = 0.7
_WORST_PCT = 90.0
_LEARNT = 0.95  # of a constant answer's loss
_PATIENCE, _LEAST_EPOCHS = 0.25, 20


class Dataset:
    """A run's cases as tensors, standardised by the training cases alone."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.label_range = PAPER_GIRDER.span_m if run.recipe.target == "location" else _WORST_PCT
        raw = self._raw(cases.TRAINING, IDEAL)
        self._sd, self._mean = torch.std_mean(raw, dim=(0, 2), keepdim=True)
        self.training = (raw - self._mean) / self._sd, self.labels(cases.TRAINING)

    def signals(self, cracks: Sequence[Crack], conditions: Conditions = IDEAL) -> Tensor:
        return (self._raw(cracks, conditions) - self._mean) / self._sd

    def labels(self, cracks: Sequence[Crack]) -> Tensor:
        return torch.tensor(cases.truths(self._run.recipe.target, cracks)) / self.label_range

    def _raw(self, cracks: Sequence[Crack], conditions: Conditions) -> Tensor:
        return _simulated(tuple(cracks), self._run.spacing_m, self._run.recipe.samples, conditions)


@lru_cache(maxsize=4)  # one run's: training, validation, and the test clean and noisy
def _simulated(
    cracks: tuple[Crack, ...], spacing_m: float, samples: int, conditions: Conditions
) -> Tensor:
    series = [cases.raw_tla(each, spacing_m, samples, conditions) for each in cracks]
    return torch.from_numpy(np.array(series, np.float32))


def augmented(signals: Tensor) -> Tensor:
    """Each case gets its own amplitude, and now and then a short stretch of zeros."""
    count, _, samples = signals.shape
    gains = torch.empty(count, 1, 1).uniform_(1 - _JITTER, 1 + _JITTER)
    since_start = torch.arange(samples) - torch.randint(samples - _MASKED_SAMPLES + 1, (count, 1))
    chosen = torch.rand(count, 1) < _MASKED_SHARE
    masked = chosen & (since_start >= 0) & (since_start < _MASKED_SAMPLES)
    return signals * gains * ~masked[:, None]


def training(
    run: Run, checkpoint: Path | None = None, save_every_s: float = math.inf
) -> tuple[PaperNetwork, Dataset, Iterator[Epoch]]:
    """The network is trained once its epochs have been iterated to the end."""
    recipe, data = run.recipe, Dataset(run)
    signals, labels = data.training
    torch.manual_seed(run.seed)
    network = PaperNetwork(recipe, signals.shape[1])
    schedule = Schedule(
        recipe.epochs,
        math.ceil(len(labels) / recipe.batch),
        recipe.learning_rate,
        recipe.weight_decay,
        average_from=_AVERAGE_FROM,
        bfloat16=recipe.bfloat16,
    )

    def batches(_: int) -> Iterator[Batch]:
        for chosen in torch.split(torch.randperm(len(labels)), recipe.batch):
            yield augmented(signals[chosen]), labels[chosen]

    def loss(model: PaperNetwork, batch: Batch) -> Tensor:
        return model.loss(*batch)

    validation = [(data.signals(cases.VALIDATION), data.labels(cases.VALIDATION))]
    epochs = train(network, schedule, batches, loss, run.seed, validation, checkpoint, save_every_s)
    return network, data, epochs


def carry_out(
    run: Run, checkpoint: Path | None = None, for_s: float = math.inf
) -> RunResult | list[Epoch]:
    """Train and test. Past `for_s`, stop at the end of an epoch and give the epochs so far.

    The next call goes on from the checkpoint, which is left for the caller to delete.
    """

    def saved_bytes() -> int:  # each saving is longer than the last, by its epochs' losses
        return checkpoint.stat().st_size if checkpoint and checkpoint.exists() else 0

    network, data, epochs = training(run, checkpoint, for_s)
    history, before = [], saved_bytes()
    for epoch in epochs:
        history.append(epoch)
        if saved_bytes() != before and epoch.number < run.recipe.epochs:
            return history
    return _tested(run, network, data, history)


def try_out(run: Run) -> RunResult | list[Epoch]:
    """Train and test, but give up if it is no better than one constant answer after a while.

    That is judged on the training cases: the validation loss of a run that ends well can rise for
    half of its epochs.
    """
    network, data, epochs = training(run)
    labels, history = data.training[1], []
    constant_loss = network.loss_of(labels.median().expand_as(labels), labels).item()
    for epoch in epochs:
        history.append(epoch)
        has_learnt = any(each.training_loss < _LEARNT * constant_loss for each in history)
        if not has_learnt and epoch.number >= max(_PATIENCE * run.recipe.epochs, _LEAST_EPOCHS):
            return history
    return _tested(run, network, data, history)


def _tested(run: Run, network: PaperNetwork, data: Dataset, history: list[Epoch]) -> RunResult:
    with torch.no_grad():
        clean, noisy = (
            (
                network(data.signals((*cases.TEST, cases.FIELD_CASE), each)) * data.label_range
            ).tolist()
            for each in (IDEAL, cases.NOISY)
        )
    return RunResult(
        run,
        training_losses=tuple(epoch.training_loss for epoch in history),
        validation_losses=tuple(epoch.validation_loss or 0.0 for epoch in history),
        truths=cases.truths(run.recipe.target, cases.TEST),
        estimates=tuple(clean[:-1]),
        noisy_estimates=tuple(noisy[:-1]),
        field_case=clean[-1],
        noisy_field_case=noisy[-1],
        seconds=sum(epoch.seconds for epoch in history),
    )
