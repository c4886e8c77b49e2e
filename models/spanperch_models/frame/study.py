"""The pier paper's study: its CNN (tables 1 and 2) on six scenarios, with three kinds of input."""

import copy
from collections.abc import Callable, Iterator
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
    Circumstances,
    Shaker,
)
from spanperch_models.training import fastest_device, has_fast_bfloat16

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
    shaker, six = Shaker(device), torch.tensor(SCENARIO_COMBINATIONS, device=device)
    labels = torch.arange(records, device=device) % len(six)
    signals = torch.cat(
        [
            shaker.records(six[part], Circumstances.of_the_paper(len(part), device), _SAMPLES)[:, 0]
            for part in torch.split(labels, 32)
        ]
    )
    # The scenarios take turns, so each share of the records holds them equally.
    shares = torch.arange(records, device=device).tensor_split([records * 3 // 5, records * 4 // 5])
    for name, prepare in _INPUTS.items():
        inputs = torch.cat([_stored(prepare(part)) for part in torch.split(signals, _BATCH)])
        report(f"training on {name}")
        network, best_epoch = _train(inputs, labels, shares[0], shares[1], epochs, report)
        predicted = _predict(network, inputs[shares[2]])
        yield scored(name, labels[shares[2]].cpu().numpy(), predicted.cpu().numpy(), best_epoch)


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


def _logits(network: nn.Module, inputs: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=inputs.dtype == torch.bfloat16):
        logits: Tensor = network(inputs)
    return logits.float()


def _train(
    inputs: Tensor,
    labels: Tensor,
    training: Tensor,
    validation: Tensor,
    epochs: int,
    report: Callable[[str], None],
) -> tuple[nn.Module, int]:
    """Table 2. The epoch that does best on the validation records is kept."""
    network = paper_cnn(inputs.shape[1:]).to(inputs.device)
    for weights in network.parameters():
        if weights.ndim == 4:  # pooling is several times as fast in this layout on a processor
            weights.data = weights.data.to(memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(network.parameters(), 1e-4, (0.98, 0.95), weight_decay=_L2)
    best = (-1.0, network, 0)
    for epoch in range(1, epochs + 1):
        network.train()
        for batch in torch.split(training[torch.randperm(len(training))], _BATCH):
            optimiser.zero_grad()
            logits = _logits(network, inputs[batch])
            torch.autograd.backward(functional.cross_entropy(logits, labels[batch]))
            optimiser.step()
        right = _predict(network, inputs[validation]) == labels[validation]
        if (accuracy := float(right.float().mean())) > best[0]:
            best = (accuracy, copy.deepcopy(network), epoch)
        if epoch % 10 == 0:
            report(f"epoch {epoch} of {epochs}: {accuracy:.1%} on the validation records")
    return best[1:]


def _predict(network: nn.Module, inputs: Tensor) -> Tensor:
    network.eval()
    with torch.no_grad():
        return torch.cat([_logits(network, part).argmax(1) for part in torch.split(inputs, 64)])
