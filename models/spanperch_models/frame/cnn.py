"""The bundled CNN: fused images of each top's spectra against the bases, to the piers' states.

Images of the raw response mostly show the random ground. These show the frame: how each top
answers the bases at each frequency, on an axis where overall stiffness is nearly a shift.
"""

import hashlib
import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from spanperch_core.arrays import Floats
from spanperch_core.files import replacing
from spanperch_core.piers import FRAME_RATE_HZ, PIER_STATES
from spanperch_models.frame.encoders import fused
from spanperch_models.frame.examples import PIERS, combinations_of
from spanperch_models.frame.segments import Segment

BUNDLED = Path(__file__).with_name("pier_cnn.safetensors")
SPECTRA = 4  # for each top
SIZE = 127
# With equal weights, the GASF and the recurrence plot cancel at the ends of the range.
FUSION_WEIGHTS = (0.8, 0.05, 0.15)
_BANDS = SIZE - 2
_RANGE_SDS = 3.5
_QUANTILE_BINS = 4
_DILATION = 18
_WIDTH, _HIDDEN, _DIRECT = 48, 192, 64
_MOST_WEIGHED_TOGETHER = 256  # combinations; with more, the piers are graded each on its own


def band_spectra(tops: Tensor, base: Tensor) -> Tensor:
    """[record, top, spectrum, band] from the tops' records and the mean of the bases'.

    The spectra are the two parts of the top times the base, and the power of each.
    """
    level = base.std(-1, keepdim=True)
    y = torch.fft.rfft(tops / level[:, None], norm="ortho")
    u = torch.fft.rfft(base / level, norm="ortho")[:, None].expand_as(y)
    cross = y * u.conj()
    parts = (cross.real, cross.imag, (y * y.conj()).real, (u * u.conj()).real)
    return torch.stack(parts, 2) @ _band_weights(tops.shape[-1], tops.device)


@lru_cache(maxsize=4)
def _band_weights(samples: int, device: torch.device) -> Tensor:
    """[bin, band], from 0.55 to 49 Hz. A band is 0.1 Hz or 2.7% wide, whichever is more."""
    narrow = 31
    edges = np.append(0.55 + 0.1 * np.arange(narrow), np.geomspace(3.65, 49, _BANDS + 1 - narrow))
    bins = (np.arange(samples // 2 + 2)[:, None] - 0.5) * FRAME_RATE_HZ / samples
    lows = np.maximum(bins[:-1], edges[:-1])
    highs = np.minimum(bins[1:], edges[1:])
    overlaps = (highs - lows).clip(0)
    return torch.tensor(overlaps / np.diff(edges), dtype=torch.float32, device=device)


def _block(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    layer = nn.Conv1d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm1d(outputs), nn.GELU())


class PierCnn(nn.Module):
    """A column of an image is one frequency against the others, so the first kernels span one.

    They are dilated, and the rows that they skip are never made. Later layers convolve along
    frequency. A linear path runs beside them, since the log likelihood is linear in the spectra.
    """

    centre: Tensor
    spread: Tensor
    states: Tensor

    def __init__(self, piers: int = PIERS) -> None:
        super().__init__()
        self.piers = piers
        images, combinations = piers * SPECTRA, combinations_of(piers)
        self.register_buffer("centre", torch.zeros(images, _BANDS))
        self.register_buffer("spread", torch.ones(images, _BANDS))
        one_hot = functional.one_hot(torch.tensor(combinations)).flatten(1).float()
        self.register_buffer("states", one_hot.T, persistent=False)
        kernels = torch.zeros(images, SIZE // _DILATION + 1, 1)
        kernels[:, 0], kernels[:, -1] = -1, 1  # starts by reading each column against the two ends
        self.column_kernels = nn.Parameter(kernels)
        self.column_norm = nn.BatchNorm1d(images)
        self.along_frequency = nn.Sequential(
            _block(images, _WIDTH, 5, 2), _block(_WIDTH, _WIDTH, 3, 2), nn.Flatten()
        )
        self.deep = nn.Linear(_WIDTH * math.ceil(SIZE / 4), _HIDDEN, bias=False)
        self.direct = nn.Linear(images * SIZE, _DIRECT, bias=False)
        self.hidden = nn.Sequential(
            nn.BatchNorm1d(_HIDDEN + _DIRECT),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(_HIDDEN + _DIRECT, _HIDDEN),
            nn.GELU(),
        )
        self.each_pier = nn.Linear(_HIDDEN + _DIRECT, piers * len(PIER_STATES))
        are_few = len(combinations) <= _MOST_WEIGHED_TOGETHER
        self.together = nn.Linear(_HIDDEN, len(combinations)) if are_few else None

    def standardise_on(self, spectra: Tensor) -> None:
        self.spread, self.centre = torch.std_mean(spectra.flatten(1, 2).asinh(), 0)

    def images(self, spectra: Tensor) -> Tensor:  # [record, top × spectrum, row, column]
        standard = (spectra.flatten(1, 2).asinh() - self.centre) / (_RANGE_SDS * self.spread)
        # Ends of -1 and 1 fix the encoders' scale, which would otherwise forget the amplitude.
        series = functional.pad(standard.tanh(), (1, 1), value=1.0)
        series[..., 0] = -1
        return fused(series, SIZE, FUSION_WEIGHTS, _QUANTILE_BINS, _DILATION)

    def forward(self, images: Tensor) -> Tensor:
        """Logits of each combination of states."""
        columns = self.column_norm((images * self.column_kernels).sum(2))
        direct = self.direct(columns.flatten(1))
        hidden = self.hidden(torch.cat([self.deep(self.along_frequency(columns)), direct], 1))
        each_pier = self.each_pier(torch.cat([hidden, direct], 1))
        logits: Tensor = each_pier @ self.states
        return logits + self.together(hidden) if self.together else logits

    def joint(self, segments: Sequence[Segment]) -> Floats | None:
        """Probabilities with an axis of states for each pier. None unless every top is recorded."""
        totals, seconds = torch.zeros(self.piers, SPECTRA, _BANDS), torch.zeros(self.piers)
        for segment in segments:
            motions = torch.from_numpy(segment.motions / segment.motions.std()).float()
            tops, bases = (
                motions[torch.from_numpy(f)] for f in (~segment.is_base, segment.is_base)
            )
            piers = torch.from_numpy(segment.rows[~segment.is_base])
            spectra = band_spectra(tops[None], bases.mean(0)[None])[0]
            totals.index_add_(0, piers, spectra * segment.duration_s)
            seconds.index_add_(0, piers, torch.full((len(piers),), segment.duration_s))
        if not math.isfinite((means := totals / seconds[:, None, None]).sum()):
            return None
        with torch.inference_mode():
            chances: Floats = self(self.images(means[None])).double().softmax(1).numpy()
        return chances.reshape((len(PIER_STATES),) * self.piers)

    def save(self, path: Path, training: dict[str, int]) -> None:
        tensors = {name: values.cpu() for name, values in self.state_dict().items()}
        with replacing(path) as scratch:
            scratch.write_bytes(save(tensors, {"training": json.dumps(training)}))

    @classmethod
    def load(cls, path: Path) -> Self:
        network = cls()
        network.load_state_dict(load_file(path))
        return network.eval()


@cache
def bundled_cnn() -> tuple[PierCnn, str]:
    """The network, and the start of its file's SHA-256."""
    return PierCnn.load(BUNDLED), hashlib.sha256(BUNDLED.read_bytes()).hexdigest()[:12]
