"""Train the location and severity WaveNets from nothing."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from spanperch_core.errors import InputError
from spanperch_models.girder.examples import draw_batch, simulate_pooled_visit
from spanperch_models.girder.networks import Networks
from spanperch_models.girder.signature import PLACES

BATCH = 128
_LEARNING_RATE = 4e-3
_CHECKPOINT_STEPS = 250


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
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    networks = Networks().to(device)
    optimiser = torch.optim.AdamW(networks.parameters(), _LEARNING_RATE, weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    grid = torch.tensor(PLACES, dtype=torch.float32, device=device)
    losses = []
    batches = _made(partial(draw_batch, pool, BATCH, seed), range(steps), workers)
    for step, batch in enumerate(batches, 1):
        sequences, places, severities = (tensor.to(device, torch.float32) for tensor in batch)
        logits, estimates = networks(sequences)
        # Sharing the label between the two nearest steps lets their mean fall between them.
        labels = (1 - (grid - places[:, None]).abs() * len(grid)).clamp(min=0)
        place_loss = functional.cross_entropy(logits, labels * (severities > 0)[:, None])
        severity_loss = functional.l1_loss(estimates, severities)
        optimiser.zero_grad()
        torch.autograd.backward(place_loss + 10 * severity_loss)
        torch.nn.utils.clip_grad_norm_(networks.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        losses.append((place_loss.item(), 100 * severity_loss.item()))
        if step % _CHECKPOINT_STEPS == 0 or step == steps:
            networks.save(path, {"steps": step, "visits": visits, "seed": seed})
            place_mean, severity_mean = np.mean(losses[-_CHECKPOINT_STEPS:], axis=0)
            report(f"step {step} of {steps}: place {place_mean:.3f}, severity {severity_mean:.2f}")
    return networks.cpu().eval()


class _OnDemand(Dataset[Any]):
    def __init__(self, make: Callable[[int], Any]) -> None:
        self._make = make

    def __getitem__(self, index: int) -> Any:
        return self._make(index)


def _made(make: Callable[[int], Any], indices: range, workers: int) -> Iterable[Any]:
    """In order, by `workers` other processes. Arrays come back as tensors."""
    return DataLoader(_OnDemand(make), batch_size=None, sampler=indices, num_workers=workers)
