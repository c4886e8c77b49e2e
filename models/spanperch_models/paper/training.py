"""Train and test one of the girder paper's networks, as the paper does."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from spanperch_core.bridge import PAPER_GIRDER
from spanperch_core.crack import Crack
from spanperch_models.paper import cases
from spanperch_models.paper.network import PaperNetwork
from spanperch_models.paper.recipes import Outcome, Run
from spanperch_models.training import Batch, Epoch, Schedule, train
from spanperch_sim.conditions import IDEAL, Conditions

_JITTER = 0.02
_MASKED_SAMPLES = 32
_MASKED_SHARE = 0.1
_AVERAGE_FROM = 0.7
_WORST_PCT = 90.0


class Dataset:
    """A run's cases as tensors, standardised by the training cases alone."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._locates = run.recipe.target == "location"
        self.label_range = PAPER_GIRDER.span_m if self._locates else _WORST_PCT
        raw = self._raw(cases.TRAINING, IDEAL)
        self._sd, self._mean = torch.std_mean(raw, dim=(0, 2), keepdim=True)
        self.training = (raw - self._mean) / self._sd, self.labels(cases.TRAINING)

    def signals(self, cracks: Sequence[Crack], conditions: Conditions = IDEAL) -> Tensor:
        return (self._raw(cracks, conditions) - self._mean) / self._sd

    def truths(self, cracks: Sequence[Crack]) -> tuple[float, ...]:
        return tuple(each.location_m if self._locates else each.severity_pct for each in cracks)

    def labels(self, cracks: Sequence[Crack]) -> Tensor:
        return torch.tensor(self.truths(cracks)) / self.label_range

    def _raw(self, cracks: Sequence[Crack], conditions: Conditions) -> Tensor:
        spacing_m, samples = self._run.spacing_m, self._run.recipe.samples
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


def carry_out(
    run: Run, checkpoint: Path | None = None, report: Callable[[Epoch], None] = lambda _: None
) -> Outcome:
    """Resumes from the checkpoint if it exists, and leaves it for the caller to delete."""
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

    validation = [(data.signals(cases.VALIDATION), data.labels(cases.VALIDATION))]
    history = []
    for epoch in train(
        network, schedule, batches, lambda net, b: net.loss(*b), run.seed, validation, checkpoint
    ):
        history.append(epoch)
        report(epoch)
    with torch.no_grad():
        clean, noisy = (
            (
                network(data.signals((*cases.TEST, cases.FIELD_CASE), each)) * data.label_range
            ).tolist()
            for each in (IDEAL, cases.NOISY)
        )
    return Outcome(
        run,
        training_losses=tuple(epoch.training_loss for epoch in history),
        validation_losses=tuple(epoch.validation_loss or 0.0 for epoch in history),
        truths=data.truths(cases.TEST),
        estimates=tuple(clean[:-1]),
        noisy_estimates=tuple(noisy[:-1]),
        field_case=clean[-1],
        noisy_field_case=noisy[-1],
        seconds=sum(epoch.seconds for epoch in history),
    )
