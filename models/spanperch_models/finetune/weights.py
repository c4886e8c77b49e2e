"""A fine-tuned network as safetensors bytes, and back."""

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn

from spanperch_core.errors import InputError
from spanperch_models.finetune.card import Card, FrameSubject
from spanperch_models.frame.cnn import PierCnn, bundled_cnn
from spanperch_models.girder.networks import Networks, bundled_networks


def weights_of(network: nn.Module) -> bytes:
    return save({name: tensor.cpu() for name, tensor in network.state_dict().items()})


def network_from(weights: bytes, card: Card) -> nn.Module:
    """On the CPU, wherever it was trained."""
    network: nn.Module
    if isinstance(card.subject, FrameSubject):
        network, version = PierCnn(len(card.subject.bridge.pier_heights_m)), bundled_cnn()[1]
    else:
        network, version = Networks(), bundled_networks()[1]
    if version != card.bundled_version:
        raise InputError("it was measured against the bundled model of another release")
    try:
        network.load_state_dict(tensors := load(weights))
    except (SafetensorError, RuntimeError) as error:
        raise InputError("its weights are not those of this bridge's kind of network") from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError("some of its weights are not numbers")
    return network.eval()
