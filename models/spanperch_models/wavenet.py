"""A WaveNet: causal, dilated, gated convolutions with residual and skip paths."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import weight_norm

_GROUPS = 8


@dataclass(frozen=True)
class WaveNetConfig:
    inputs: int
    outputs: int = 1
    channels: int = 32
    kernel: int = 2
    stacks: int = 1
    layers: int = 6  # in each stack, with dilations 1, 2, 4, ...
    norm: Literal["none", "batch", "weight and group"] = "none"
    dropout: float = 0.0

    @property
    def receptive_field(self) -> int:
        """The girder paper's equation 7."""
        return 1 + (self.kernel - 1) * (1 + self.stacks * ((1 << self.layers) - 1))


class CausalConvolution(nn.Conv1d):
    def forward(self, input: Tensor) -> Tensor:
        reach = self.dilation[0] * (self.kernel_size[0] - 1)
        return super().forward(functional.pad(input, (reach, 0)))


class Dropout(nn.Dropout):
    """Draws four lots from each random number. On a CPU, torch's own takes a fifth of a step."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):  # MPS cannot draw 64 bits
            return super().forward(input)
        bits = input.new_empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(1 << 63), None)
        lots = bits.view(torch.int16)[: input.numel()].view(input.shape)
        kept = (lots >= round((self.p - 0.5) * (1 << 16))).to(input.dtype)
        return input * kept.div_(1 - self.p)


class WaveNet(nn.Module):
    def __init__(self, config: WaveNetConfig) -> None:
        super().__init__()
        self.config = config
        width, kernel = config.channels, config.kernel
        dilations = [1 << layer for _ in range(config.stacks) for layer in range(config.layers)]
        self.stem = CausalConvolution(config.inputs, width, kernel)
        self.gates = nn.ModuleList(
            CausalConvolution(width, 2 * width, kernel, dilation=dilation) for dilation in dilations
        )
        self.norms = nn.ModuleList(_norm_of(gate, config) for gate in self.gates)
        self.dropout = Dropout(config.dropout)
        self.mixers = nn.ModuleList(nn.Conv1d(width, 2 * width, 1) for _ in dilations)
        self.head = nn.Sequential(
            nn.ReLU(), nn.Conv1d(width, width, 1), nn.ReLU(), nn.Conv1d(width, config.outputs, 1)
        )

    def forward(self, sequence: Tensor) -> Tensor:  # [batch, inputs, step]
        state = self.stem(sequence)  # [batch, channels, step]
        skips = torch.zeros_like(state)
        for gate, norm, mixer in zip(self.gates, self.norms, self.mixers, strict=True):
            content, opening = norm(gate(state)).chunk(2, dim=1)
            gated = self.dropout(torch.tanh(content) * torch.sigmoid(opening))
            residual, skip = mixer(gated).chunk(2, dim=1)
            state, skips = state + residual, skips + skip
        result: Tensor = self.head(skips)  # [batch, outputs, step]
        return result


def _norm_of(gate: nn.Module, config: WaveNetConfig) -> nn.Module:
    """The norms look across time, so with one the network as a whole is not causal."""
    if config.norm == "batch":
        return nn.BatchNorm1d(2 * config.channels)
    if config.norm == "weight and group":
        weight_norm(gate)
        return nn.GroupNorm(_GROUPS, 2 * config.channels)
    return nn.Identity()
