"""A WaveNet: causal, dilated, gated convolutions with residual and skip paths.

Inside, a sequence is an image of one row. A CPU convolves fastest with each step's channels
together in memory, and torch has that layout only for images.
"""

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
    def forward(self, input: Tensor) -> Tensor:  # [batch, channels, 1, step]
        reach = self.dilation[0] * (self.kernel_size[0] - 1)
        padded = functional.pad(input, (reach, 0)) if reach else input
        kernels = self.weight[:, :, None]
        return functional.conv2d(padded, kernels, self.bias, dilation=(1, self.dilation[0]))


class Dropout(nn.Dropout):
    """Draws four lots from each random number. On a CPU, torch's own takes a fifth of a step."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):  # MPS cannot draw 64 bits
            return super().forward(input)
        bits = input.new_empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(1 << 63), None)
        lots = bits.view(torch.int16).as_strided(input.shape, torch.empty_like(input).stride())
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
        self.mixers = nn.ModuleList(CausalConvolution(width, 2 * width, 1) for _ in dilations)
        self.head = nn.Sequential(
            nn.ReLU(),
            CausalConvolution(width, width, 1),
            nn.ReLU(),
            CausalConvolution(width, config.outputs, 1),
        )

    def forward(self, sequence: Tensor) -> Tensor:  # [batch, inputs, step]
        layout = torch.channels_last if sequence.is_cpu else torch.contiguous_format
        state = self.stem(sequence[:, :, None].contiguous(memory_format=layout))
        skips = torch.zeros_like(state)
        for gate, norm, mixer in zip(self.gates, self.norms, self.mixers, strict=True):
            content, opening = norm(gate(state)).chunk(2, dim=1)
            gated = self.dropout(torch.tanh(content) * torch.sigmoid(opening))
            residual, skip = mixer(gated).chunk(2, dim=1)
            state, skips = state + residual, skips + skip
        result: Tensor = self.head(skips)[:, :, 0]  # [batch, outputs, step]
        return result


def _norm_of(gate: nn.Module, config: WaveNetConfig) -> nn.Module:
    """The norms look across time, so with one the network as a whole is not causal."""
    if config.norm == "batch":
        return nn.BatchNorm2d(2 * config.channels)
    if config.norm == "weight and group":
        weight_norm(gate)
        return nn.GroupNorm(_GROUPS, 2 * config.channels)
    return nn.Identity()
