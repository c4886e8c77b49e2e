"""Fine-tune for any kind of bridge, with the weights as safetensors bytes."""

from importlib import import_module
from typing import Any, cast

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn

from spanperch_core.blas import one_blas_thread
from spanperch_core.errors import InputError
from spanperch_core.recording import Recording
from spanperch_models.analysis import require_modest
from spanperch_models.finetune.card import Card
from spanperch_models.finetune.progress import Progress
from spanperch_models.finetune.subject import Subject


def fine_tune(
    subject: Subject,
    baseline: Recording | None,
    steps: int | None,
    cases: int | None,
    seed: int,
    progress: Progress,
) -> tuple[bytes, Card]:
    """The weights and their card. On one CPU, one seed gives one result."""
    if baseline:
        require_modest(baseline)
    with one_blas_thread():
        network, card = _trainer(subject).fine_tune(subject, baseline, steps, cases, seed, progress)
    return weights_of(network), card


def weights_of(network: nn.Module) -> bytes:
    return save({name: tensor.cpu() for name, tensor in network.state_dict().items()})


def network_from(weights: bytes, card: Card) -> nn.Module:
    """On the CPU, wherever it was trained."""
    network: nn.Module
    network, version = _trainer(card.subject).blank_network(card.subject)
    if version != card.bundled_version:
        raise InputError("it was measured against the bundled model of another release")
    try:
        network.load_state_dict(tensors := load(weights))
    except (SafetensorError, RuntimeError) as error:
        raise InputError("its weights are not those of this bridge's kind of network") from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError("some of its weights are not numbers")
    return cast(nn.Module, network.eval())


def _trainer(subject: Subject) -> Any:
    return import_module(f"spanperch_models.finetune.{subject.bridge.kind}")
