"""The girder paper's two networks: a WaveNet, flattened into one number."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanperch_models.networks.wavenet import WaveNet, WaveNetConfig
from spanperch_models.papers.recipes import Recipe

_HIDDEN = 64
_SMOOTH_L1_BETA = 0.075


class PaperNetwork(nn.Module):
    def __init__(self, recipe: Recipe, points: int) -> None:
        super().__init__()
        self.locates = recipe.target == "location"
        self.wavenet = WaveNet(
            WaveNetConfig(
                inputs=points,
                outputs=recipe.channels,
                channels=recipe.channels,
                kernel=recipe.kernel,
                stacks=recipe.stacks,
                layers=recipe.layers,
                norm="weight and group" if self.locates else "batch",
                dropout=recipe.dropout,
            )
        )
        features = recipe.channels * recipe.samples
        self.readout: nn.Module = (
            nn.Sequential(
                nn.Linear(features, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1), nn.Sigmoid()
            )
            if self.locates
            else nn.Linear(features, 1)
        )

    def forward(self, signals: Tensor) -> Tensor:  # [case, point, sample] -> [case], 0 to 1
        # Only batch norm needs the cases together. One at a time fits a CPU's cache.
        parts = torch.split(signals, 1) if self.locates and signals.is_cpu else (signals,)
        features = torch.cat([self.wavenet(part).flatten(1) for part in parts])
        # bfloat16 would round a place to 4 cm.
        with torch.autocast(signals.device.type, enabled=False):
            estimates: Tensor = self.readout(features.float())
        return estimates[:, 0]

    def loss(self, signals: Tensor, labels: Tensor) -> Tensor:
        return self.loss_of(self(signals), labels)

    def loss_of(self, estimates: Tensor, labels: Tensor) -> Tensor:
        if self.locates:
            return functional.smooth_l1_loss(estimates, labels, beta=_SMOOTH_L1_BETA)
        return functional.l1_loss(estimates, labels)
