"""Train the pier CNN from nothing on the paper's frame, or onwards from its present weights."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from spanperch_models.frame.cnn import PierCnn, band_spectra
from spanperch_models.frame.examples import (
    COMBINATIONS,
    PIERS,
    SCENARIO_COMBINATIONS,
    BatchConditions,
    BatchSimulator,
)
from spanperch_models.networks.training import (
    Batch,
    Epoch,
    Schedule,
    fastest_device,
    in_epochs,
    train,
)

_BATCH = 128
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.2
_CHECKPOINT_STEPS = 1000
_FRAMES_AT_ONCE = 16
_SCENARIO_SHARE = 0.4
# Samples in a record, and the share of the frames that are recorded for so long.
_LENGTHS = ((1000, 0.625), (2700, 0.25), (6000, 0.125))


def train_cnn(
    path: Path, steps: int, records: int, seed: int, report: Callable[[str], None]
) -> PierCnn:
    """The file at `path` is a usable checkpoint all along. One seed gives one result on a CPU."""
    torch.manual_seed(seed)
    device = fastest_device()
    simulator, network = BatchSimulator(device), PierCnn().to(device)
    spectra, combinations = _draw_pool(simulator, records, device)
    report(f"simulated {records} records")
    network.standardise_on(spectra[:20_000].float())
    schedule = Schedule(*in_epochs(steps, _CHECKPOINT_STEPS), _LEARNING_RATE, _WEIGHT_DECAY, 100)
    for epoch in train_on(network, schedule, spectra, combinations, seed):
        step = epoch.number * schedule.steps
        network.save(path, {"steps": step, "records": records, "seed": seed})
        accuracy = _scenario_accuracy(network, simulator, min(records // 8, 120), device)
        report(
            f"step {step} of {schedule.epochs * schedule.steps}: loss {epoch.training_loss:.3f}, "
            f"six scenarios at 10 s {accuracy:.1%}"
        )
    return network


def train_on(
    network: PierCnn, schedule: Schedule, spectra: Tensor, combinations: Tensor, seed: int
) -> Iterator[Epoch]:
    """From a pool of records' spectra, which is gone through in one shuffled order."""
    order = torch.randperm(len(spectra))

    def batches(epoch: int) -> Iterator[Batch]:
        for step in range((epoch - 1) * schedule.steps, epoch * schedule.steps):
            chosen = order[(step * _BATCH + torch.arange(_BATCH)) % len(order)]
            yield spectra[chosen].float(), combinations[chosen]

    return train(network, schedule, batches, _loss, seed)


def _loss(network: PierCnn, batch: Batch) -> Tensor:
    return functional.cross_entropy(network(network.images(batch[0])), batch[1])


def _draw_pool(
    simulator: BatchSimulator, records: int, device: torch.device
) -> tuple[Tensor, Tensor]:
    batches, count = [], 0
    while count < records:
        spectra, combinations = _draw_batch(simulator, _FRAMES_AT_ONCE, device)
        batches.append((spectra.half(), combinations))
        count += len(spectra)
    return torch.cat([each for each, _ in batches]), torch.cat([each for _, each in batches])


def _draw_batch(
    simulator: BatchSimulator, frames: int, device: torch.device
) -> tuple[Tensor, Tensor]:
    """Spectra and their combinations of states. Half of the frames are nearly the paper's."""

    def uniform(low: float, high: float) -> Tensor:
        return torch.empty(frames, device=device).uniform_(low, high)

    def rarely(share: float, unusual: Tensor, usual: Tensor | float) -> Tensor:
        return torch.where(uniform(0, 1) < share, unusual, usual)

    six = torch.tensor(SCENARIO_COMBINATIONS, device=device)
    combinations = rarely(
        _SCENARIO_SHARE,
        six[torch.randint(len(six), (frames,), device=device)],
        torch.randint(len(COMBINATIONS), (frames,), device=device),
    )
    modulus = rarely(0.5, uniform(0.92, 1.08), uniform(0.99, 1.01))
    damping = rarely(0.4, uniform(math.log(0.015), math.log(0.05)).exp(), 0.03)
    roll_off, noise = rarely(0.5, uniform(0, 1.1), 0.0), rarely(0.2, uniform(0, 1.3), 1.0)
    spectra, labels, first = [], [], 0
    for samples, share in _LENGTHS:
        part = slice(first, first := first + round(share * frames))
        given = BatchConditions(modulus[part], damping[part], roll_off[part], noise[part])
        records = simulator.records(combinations[part], given, samples)
        labels.append(combinations[part].repeat_interleave(records.shape[1]))
        spectra.append(_as_flown(records.flatten(0, 1)))
    return torch.cat(spectra), torch.cat(labels)


def _as_flown(records: Tensor) -> Tensor:
    """Spectra of [record, point, time], now and then as if from passes of one or two piers."""
    together = PIERS if torch.rand(()) < 0.9 else int(torch.randint(1, 3, ()))
    tops, bases = torch.unflatten(records, 1, (2, -1, together)).unbind(1)
    spectra = band_spectra(tops.flatten(0, 1), bases.mean(2).flatten(0, 1))
    return spectra.view(len(records), PIERS, *spectra.shape[2:])


def _scenario_accuracy(
    network: PierCnn, simulator: BatchSimulator, frames: int, device: torch.device
) -> float:
    six = torch.tensor(SCENARIO_COMBINATIONS, device=device)
    truth = torch.arange(frames, device=device) % len(six)
    records = simulator.records(six[truth], BatchConditions.of_the_paper(frames, device), 1000)
    tops, bases = records.flatten(0, 1).chunk(2, 1)
    with torch.no_grad():
        logits = network(network.images(band_spectra(tops, bases.mean(1))))
    return float((logits[:, six].argmax(1).view(frames, -1) == truth[:, None]).float().mean())
