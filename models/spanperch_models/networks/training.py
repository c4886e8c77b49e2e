"""The training loop of every network: Adam, in epochs that can resume."""

import copy
import json
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from spanperch_core.errors import InputError
from spanperch_core.files import replacing

Batch = Sequence[Tensor]


@dataclass(frozen=True)
class Schedule:
    """By default, AdamW under cosine annealing."""

    epochs: int
    steps: int  # batches in an epoch
    learning_rate: float
    weight_decay: float = 0.0
    warm_up_steps: int = 0
    largest_gradient: float | None = None
    average_from: float | None = None  # the share of the epochs after which weights are averaged
    bfloat16: bool = False
    annealed: bool = True
    betas: tuple[float, float] = (0.9, 0.999)
    decoupled_decay: bool = True  # otherwise it is an L2 penalty

    def rate_at(self, step: int) -> float:
        share = (
            (1 + math.cos(math.pi * step / (self.epochs * self.steps))) / 2 if self.annealed else 1
        )
        return self.learning_rate * share * min(1, (step + 1) / (self.warm_up_steps + 1))


@dataclass(frozen=True)
class Epoch:
    number: int  # from 1
    training_loss: float
    validation_loss: float | None
    seconds: float


def in_epochs(steps: int, most_steps: int) -> tuple[int, int]:
    """The fewest equal epochs that hold so many steps, and the steps in each."""
    epochs = math.ceil(steps / most_steps)
    return epochs, math.ceil(steps / epochs)


def fastest_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_fast_bfloat16() -> bool:
    """Whether training runs on a processor that multiplies them natively, at twice the speed."""
    return fastest_device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def train[Network: nn.Module](
    network: Network,
    schedule: Schedule,
    batches: Callable[[int], Iterable[Batch]],
    loss: Callable[[Network, Batch], Tensor],
    seed: int,
    validation: Sequence[Batch] = (),
    checkpoint: Path | None = None,
    checkpoint_every_s: float = 120.0,
    validation_loss: Callable[[Network, Batch], Tensor] | None = None,
) -> Iterator[Epoch]:
    """Train in place, and yield every epoch, those of a resumed checkpoint first.

    `batches` gives an epoch's batches from its number. Stop iterating to cancel. Otherwise the
    network ends on the CPU, in eval mode, with the weights that did best on `validation`, or the
    last if there is none. Each epoch seeds torch afresh, so a resumed run equals a whole one.
    """
    device = fastest_device()
    kept = nn.ModuleDict({"live": network, "best": copy.deepcopy(network)})
    if schedule.average_from is not None:
        kept["average"] = AveragedModel(network, use_buffers=True)
    kept.to(device)
    optimiser = torch.optim.Adam(
        network.parameters(),
        betas=schedule.betas,
        weight_decay=schedule.weight_decay,
        decoupled_weight_decay=schedule.decoupled_decay,
        fused=True,
    )

    def loss_of(model: Network, batch: Batch) -> Tensor:
        with torch.autocast(device.type, torch.bfloat16, enabled=schedule.bfloat16):
            measure = loss if model.training else validation_loss or loss
            return measure(model, [tensor.to(device) for tensor in batch])

    history = _resume(checkpoint, kept, optimiser) if checkpoint and checkpoint.exists() else []
    yield from history
    saved_at = time.monotonic()
    for number in range(len(history) + 1, schedule.epochs + 1):
        began = time.monotonic()
        torch.manual_seed(int(np.random.SeedSequence([seed, number]).generate_state(1)[0]))
        network.train()
        losses = []
        for step, batch in enumerate(batches(number), (number - 1) * schedule.steps):
            optimiser.param_groups[0]["lr"] = schedule.rate_at(step)
            value = loss_of(network, batch)
            torch.autograd.backward(value)
            if schedule.largest_gradient:
                nn.utils.clip_grad_norm_(network.parameters(), schedule.largest_gradient)
            optimiser.step()
            optimiser.zero_grad()
            losses.append((value.item(), len(batch[0])))
        judged = network
        if schedule.average_from is not None and number > schedule.average_from * schedule.epochs:
            average = kept["average"]
            assert isinstance(average, AveragedModel) and isinstance(average.module, type(network))
            average.update_parameters(network)
            judged = average.module
        judged.eval()
        with torch.no_grad():
            checked = _mean([(loss_of(judged, each).item(), len(each[0])) for each in validation])
        if not any(
            earlier.validation_loss is not None and not checked < earlier.validation_loss
            for earlier in history
        ):
            kept["best"].load_state_dict(judged.state_dict())
        seconds = time.monotonic() - began
        history.append(Epoch(number, _mean(losses), checked if validation else None, seconds))
        if checkpoint and time.monotonic() - saved_at >= checkpoint_every_s:
            _save(checkpoint, kept, optimiser, history)
            saved_at = time.monotonic()
        yield history[-1]
    network.load_state_dict(kept["best"].state_dict())
    network.cpu().eval()


def _mean(losses_and_sizes: Sequence[tuple[float, int]]) -> float:
    total = sum(size for _, size in losses_and_sizes)
    return sum(loss * size / total for loss, size in losses_and_sizes)


def _save(
    path: Path, kept: nn.Module, optimiser: torch.optim.Optimizer, history: list[Epoch]
) -> None:
    tensors = kept.state_dict()
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser.{index}.{name}": value for name, value in moments.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(
            save(tensors, {"history": json.dumps([asdict(each) for each in history])})
        )


def _resume(path: Path, kept: nn.Module, optimiser: torch.optim.Optimizer) -> list[Epoch]:
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
            history = [Epoch(**each) for each in json.loads(file.metadata()["history"])]
        state = optimiser.state_dict()
        for key in [key for key in tensors if key.startswith("optimiser.")]:
            _, index, name = key.split(".")
            state["state"].setdefault(int(index), {})[name] = tensors.pop(key)
        kept.load_state_dict(tensors)
        optimiser.load_state_dict(state)
    except (SafetensorError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: is not a checkpoint of this training; delete it to start the run again"
        ) from error
    return history
