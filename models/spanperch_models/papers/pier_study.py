"""The pier paper's study: its CNN (tables 1 and 2) on six scenarios, with three kinds of input."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spanperch_core.arrays import Integers
from spanperch_core.piers import SCENARIOS
from spanperch_models.frame.encoders import fused
from spanperch_models.frame.examples import (
    PIERS,
    SCENARIO_COMBINATIONS,
    BatchConditions,
    BatchSimulator,
)
from spanperch_models.networks.training import (
    Batch,
    Schedule,
    fastest_device,
    has_fast_bfloat16,
    train,
)

# Accuracy from its text, and F1 by scenario from its table 4.
PAPER_RESULTS = {
    "raw signals": (0.88, (0.873, 0.861, 0.847, 0.874, 0.888, 0.929)),
    "fused images": (0.92, (0.893, 0.901, 0.913, 0.917, 0.900, 0.942)),
}
_SAMPLES = 1000
_BATCH = 256
_DROPOUT = 0.3
# The paper gives none of these.
_IMAGE_SIZE = 64
_HIDDEN = (256, 64)
_L2 = 1e-4


@dataclass(frozen=True)
class StudyResult:
    """On the test records. The confusion matrix is [true scenario][predicted scenario]."""

    input: str
    accuracy: float
    confusion: list[list[int]]
    precision: list[float]
    recall: list[float]
    f1: list[float]
    best_epoch: int
    paper_accuracy: float | None = None
    paper_f1: tuple[float, ...] | None = None


def run_study(
    records: int, epochs: int, seed: int, report: Callable[[str], None]
) -> Iterator[StudyResult]:
    torch.manual_seed(seed)
    device = fastest_device()
    simulator, six = BatchSimulator(device), torch.tensor(SCENARIO_COMBINATIONS, device=device)
    labels = torch.arange(records, device=device) % len(six)
    signals = torch.cat(
        [
            simulator.records(six[part], BatchConditions.of_the_paper(len(part), device), _SAMPLES)[
                :, 0
            ]
            for part in torch.split(labels, 32)
        ]
    )
    # The scenarios take turns, so each share of the records holds them equally.
    shares = torch.arange(records, device=device).tensor_split([records * 3 // 5, records * 4 // 5])
    for name, prepare in _INPUTS.items():
        inputs = torch.cat([_stored(prepare(part)) for part in torch.split(signals, _BATCH)])
        report(f"training on {name}")
        network, best_epoch = _train(inputs, labels, shares, epochs, seed, report)
        with torch.no_grad():
            parts = torch.split(inputs[shares[2]].cpu(), 64)
            predicted = torch.cat([network(part.float()).argmax(1) for part in parts])
        yield scored(name, labels[shares[2]].cpu().numpy(), predicted.numpy(), best_epoch)


def scored(name: str, truth: Integers, predicted: Integers, best_epoch: int) -> StudyResult:
    count = len(SCENARIOS)
    confusion = np.bincount(truth * count + predicted, minlength=count**2).reshape(count, count)
    hits, called, actual = np.diag(confusion), confusion.sum(axis=0), confusion.sum(axis=1)
    return StudyResult(
        name,
        float(hits.sum() / len(truth)),
        confusion.tolist(),
        (hits / np.maximum(called, 1)).tolist(),
        (hits / np.maximum(actual, 1)).tolist(),
        (2 * hits / np.maximum(called + actual, 1)).tolist(),
        best_epoch,
        *PAPER_RESULTS.get(name, (None, None)),
    )


def paper_cnn(shape: torch.Size) -> nn.Module:
    """Table 1, for inputs of [channel, height, width]."""
    features = nn.Sequential(_stage(shape[0], 16, 3, 1), _stage(16, 32, 5, 2), nn.Flatten())
    flat = features.eval()(torch.zeros(1, *shape)).shape[1]
    return nn.Sequential(
        features,
        *(nn.Linear(flat, _HIDDEN[0]), nn.LeakyReLU(), nn.Dropout(_DROPOUT)),
        *(nn.Linear(*_HIDDEN), nn.LeakyReLU(), nn.Dropout(_DROPOUT)),
        nn.Linear(_HIDDEN[1], len(SCENARIOS)),
    )


def _stage(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    """The activation only rises, so pooling before it gives the same for a quarter of the work."""
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.MaxPool2d(2), nn.LeakyReLU())


def _impulse_images(signals: Tensor) -> Tensor:
    """With a white ground, a top's correlation with the bases is its impulse response."""
    tops, bases = torch.fft.rfft(signals, 2 * _SAMPLES).split(PIERS, 1)
    responses = torch.fft.irfft(tops * bases.mean(1, keepdim=True).conj())
    return fused(responses[..., : 4 * _IMAGE_SIZE], _IMAGE_SIZE)


_INPUTS: dict[str, Callable[[Tensor], Tensor]] = {
    "raw signals": lambda signals: signals[:, None],
    "fused images": lambda signals: fused(signals, _IMAGE_SIZE),
    "fused images of the impulse response": _impulse_images,
}


def _stored(inputs: Tensor) -> Tensor:
    """In the precision and layout that this device convolves fastest."""
    kind = torch.bfloat16 if has_fast_bfloat16() else torch.float32
    return inputs.to(kind, memory_format=torch.channels_last)


def _train(
    inputs: Tensor,
    labels: Tensor,
    shares: Sequence[Tensor],
    epochs: int,
    seed: int,
    report: Callable[[str], None],
) -> tuple[nn.Module, int]:
    """Table 2. The epoch that is most often right on the validation records is kept."""
    network = paper_cnn(inputs.shape[1:])
    for weights in network.parameters():
        if weights.ndim == 4:  # pooling is several times as fast in this layout on a processor
            weights.data = weights.data.to(memory_format=torch.channels_last)
    training, validation, _ = shares
    schedule = Schedule(
        epochs,
        math.ceil(len(training) / _BATCH),
        1e-4,
        _L2,
        bfloat16=has_fast_bfloat16(),
        annealed=False,
        betas=(0.98, 0.95),
        decoupled_decay=False,
    )

    def batches(_: int) -> Iterator[Batch]:
        for chosen in torch.split(training[torch.randperm(len(training))], _BATCH):
            yield inputs[chosen], labels[chosen]

    held_out = [(inputs[part], labels[part]) for part in torch.split(validation, 64)]
    errors = []
    for epoch in train(network, schedule, batches, _loss, seed, held_out, validation_loss=_error):
        errors.append(epoch.validation_loss or 0.0)
        if epoch.number % 10 == 0:
            report(
                f"epoch {epoch.number} of {epochs}: {1 - errors[-1]:.1%} on the validation records"
            )
    return network, 1 + errors.index(min(errors))


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    return functional.cross_entropy(network(batch[0]).float(), batch[1])


def _error(network: nn.Module, batch: Batch) -> Tensor:
    wrong: Tensor = network(batch[0]).argmax(1) != batch[1]
    return wrong.float().mean()
