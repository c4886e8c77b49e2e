"""A WaveNet: causal, dilated, gated convolutions with residual and skip paths."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class WaveNetConfig:
    inputs: int
    outputs: int = 1
    channels: int = 32
    kernel: int = 2
    stacks: int = 1
    layers: int = 6  # in each stack, with dilations 1, 2, 4, ...

    @property
    def receptive_field(self) -> int:
        """The girder paper's equation 7."""
        return 1 + (self.kernel - 1) * (1 + self.stacks * ((1 << self.layers) - 1))


class CausalConvolution(nn.Conv1d):
    def forward(self, input: Tensor) -> Tensor:
        reach = self.dilation[0] * (self.kernel_size[0] - 1)
        return super().forward(functional.pad(input, (reach, 0)))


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
        self.mixers = nn.ModuleList(nn.Conv1d(width, 2 * width, 1) for _ in dilations)
        self.head = nn.Sequential(
            nn.ReLU(), nn.Conv1d(width, width, 1), nn.ReLU(), nn.Conv1d(width, config.outputs, 1)
        )

    def forward(self, sequence: Tensor) -> Tensor:  # [batch, inputs, step]
        state = self.stem(sequence)  # [batch, channels, step]
        skips = torch.zeros_like(state)
        for gate, mixer in zip(self.gates, self.mixers, strict=True):
            content, opening = gate(state).chunk(2, dim=1)
            residual, skip = mixer(torch.tanh(content) * torch.sigmoid(opening)).chunk(2, dim=1)
            state, skips = state + residual, skips + skip
        result: Tensor = self.head(skips)  # [batch, outputs, step]
        return result
