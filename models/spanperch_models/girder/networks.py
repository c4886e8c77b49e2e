"""The location and severity WaveNets, which read a visit's signature from both abutments."""

import hashlib
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn

from spanperch_core.files import replacing
from spanperch_core.girder_evidence import NetworkEstimate
from spanperch_models.girder.signature import CHANNELS, PLACES, MeasurementModel
from spanperch_models.girder.survey import Survey
from spanperch_models.networks.wavenet import WaveNet, WaveNetConfig

BUNDLED = Path(__file__).with_name("wavenets.safetensors")
_CONFIG = WaveNetConfig(CHANNELS)
_WORST_PCT = 99.0  # the fit cannot start from a beam that is cut through


class Networks(nn.Module):
    """Adding the two readings makes the answer for a mirrored bridge the exact mirror image."""

    def __init__(self, config: WaveNetConfig = _CONFIG) -> None:
        super().__init__()
        self.location = WaveNet(config)
        self.severity = WaveNet(config)

    def forward(self, sequences: Tensor) -> tuple[Tensor, Tensor]:  # [visit, 2, channel, step]
        """Logits for the worst crack's place, [visit, step], and its severity from 0 to 1."""
        flat = sequences.flatten(0, 1)
        places = self.location(flat).view(len(sequences), 2, -1)
        severities = self.severity(flat).view(len(sequences), -1)
        return places[:, 0] + places[:, 1].flip(1), torch.sigmoid(severities.mean(dim=1))

    def estimate(self, survey: Survey) -> NetworkEstimate:
        measurement, log_frequencies, misfit = MeasurementModel.of(survey)
        with torch.inference_mode():
            logits, severity = self(
                torch.from_numpy(measurement.sequences(log_frequencies[None], misfit[None]))
            )
        chances = logits[0].softmax(0).numpy()
        near = np.abs(PLACES[:, None] - PLACES) < 0.06
        place = np.average(PLACES, weights=chances * near[(near @ chances).argmax()])
        severity_pct = min(100 * severity.item(), _WORST_PCT)
        return NetworkEstimate(
            round(float(place) * survey.girder.span_m, 2), round(severity_pct, 1)
        )

    def save(self, path: Path, training: dict[str, int]) -> None:
        metadata = {"config": asdict(self.location.config), "training": training}
        tensors = {name: tensor.cpu() for name, tensor in self.state_dict().items()}
        with replacing(path) as scratch:
            scratch.write_bytes(
                save(tensors, {name: json.dumps(v) for name, v in metadata.items()})
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "pt") as file:
            networks = cls(WaveNetConfig(**json.loads(file.metadata()["config"])))
            names = file.keys()
            networks.load_state_dict({name: file.get_tensor(name) for name in names})
        return networks.eval()


@cache
def bundled_networks() -> tuple[Networks, str]:
    """The networks, and the start of their file's SHA-256."""
    return Networks.load(BUNDLED), hashlib.sha256(BUNDLED.read_bytes()).hexdigest()[:12]
