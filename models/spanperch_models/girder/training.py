"""Train the location and severity WaveNets, from nothing or onwards from their present weights."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from spanperch_core.errors import InputError
from spanperch_models.girder.examples import any_beams, draw_batch, simulate_pooled_visit
from spanperch_models.girder.networks import Networks
from spanperch_models.girder.signature import PLACES
from spanperch_models.networks.training import Batch, Epoch, Schedule, in_epochs, train

BATCH = 128
_LEARNING_RATE = 4e-3
_CHECKPOINT_STEPS = 250
_SEVERITY_WEIGHT = 10


def train_networks(
    path: Path, steps: int, visits: int, seed: int, workers: int, report: Callable[[str], None]
) -> Networks:
    """The file at `path` is a usable checkpoint all along. One seed gives one result on a CPU."""
    pool = []
    for index, visit in enumerate(
        _made(simulate_pooled_visit, range(seed * visits, (seed + 1) * visits), workers), 1
    ):
        pool += [visit] if visit else []
        if index % 100 == 0:
            report(f"simulated {index} of {visits} inspections")
    if not pool:
        raise InputError("none of the simulated inspections could be used; ask for more")
    torch.manual_seed(seed)
    networks = Networks()
    schedule = Schedule(
        *in_epochs(steps, _CHECKPOINT_STEPS), _LEARNING_RATE, 0.01, largest_gradient=2.0
    )
    draw = partial(draw_batch, pool, any_beams, BATCH, seed)
    for epoch in train_on(networks, schedule, draw, seed, workers):
        step = epoch.number * schedule.steps
        networks.save(path, {"steps": step, "visits": visits, "seed": seed})
        report(f"step {step} of {schedule.epochs * schedule.steps}: loss {epoch.training_loss:.3f}")
    return networks


def train_on(
    networks: Networks, schedule: Schedule, draw: Callable[[int], Any], seed: int, workers: int = 0
) -> Iterator[Epoch]:
    """`draw` makes each step's batch from the step's number."""

    def batches(epoch: int) -> Iterable[Batch]:
        steps = range((epoch - 1) * schedule.steps, epoch * schedule.steps)
        return ([tensor.float() for tensor in batch] for batch in _made(draw, steps, workers))

    return train(networks, schedule, batches, _loss, seed)


def _loss(networks: Networks, batch: Batch) -> Tensor:
    sequences, places, severities = batch
    logits, estimates = networks(sequences)
    # Sharing the label between the two nearest steps lets their mean fall between them.
    labels = (1 - (places.new_tensor(PLACES) - places[:, None]).abs() * len(PLACES)).clamp(min=0)
    place_loss = functional.cross_entropy(logits, labels * (severities > 0)[:, None])
    return place_loss + _SEVERITY_WEIGHT * functional.l1_loss(estimates, severities)


class _OnDemand(Dataset[Any]):
    def __init__(self, make: Callable[[int], Any]) -> None:
        self._make = make

    def __getitem__(self, index: int) -> Any:
        return self._make(index)


def _made(make: Callable[[int], Any], indices: range, workers: int) -> Iterable[Any]:
    """In order, by `workers` other processes. Arrays come back as tensors."""
    return DataLoader(_OnDemand(make), batch_size=None, sampler=indices, num_workers=workers)
