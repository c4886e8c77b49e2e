"""Records of frames in batches, made in torch so that an accelerator can make them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from torch import Tensor

from spanperch_core.frame import PAPER_FRAME
from spanperch_core.piers import FRAME_RATE_HZ, SCENARIOS, STATE_LOSSES
from spanperch_models.frame.fit import reduced_model
from spanperch_sim.frame import FrameStructure


def combinations_of(piers: int) -> tuple[tuple[int, ...], ...]:
    return tuple(product(range(len(STATE_LOSSES)), repeat=piers))


PIERS = len(PAPER_FRAME.pier_heights_m)
COMBINATIONS = combinations_of(PIERS)
SCENARIO_COMBINATIONS = [COMBINATIONS.index(states) for states in SCENARIOS]
PERIOD = 8192  # samples; the frame forgets far sooner, so a periodic motion serves as a steady one


@dataclass(frozen=True, eq=False)
class BatchConditions:
    """One value for each frame in a batch. `roll_off` is as in the fit's unknowns."""

    modulus: Tensor
    damping: Tensor
    roll_off: Tensor
    noise: Tensor
    damping_sd: float = 0.0  # of its logarithm, from mode to mode

    @classmethod
    def of_the_paper(cls, count: int, device: torch.device) -> BatchConditions:
        ones = torch.ones(count, device=device)
        return cls(ones, 0.03 * ones, 0 * ones, ones)


class BatchSimulator:
    """Holds the modes of some structures; by default, the paper's frame in every combination."""

    def __init__(
        self, device: torch.device, structures: Sequence[FrameStructure] = (), period: int = PERIOD
    ) -> None:
        structures = structures or [
            FrameStructure(PAPER_FRAME, tuple(STATE_LOSSES[state] for state in states))
            for states in COMBINATIONS
        ]
        piers = len(structures[0].frame.pier_heights_m)
        every = [reduced_model(each.frame).modes(each) for each in structures]
        natural_hz = np.array([modes.frequencies_hz for modes in every])
        residues = np.array([modes.residues[:piers] for modes in every])
        felt = np.abs(residues).max(axis=1) / np.maximum(natural_hz / 50, 1) ** 2
        kept = np.argsort(felt)[:, -8 * (piers + 3) :]  # the rest barely move the tops
        self._natural_hz, self._residues = (
            torch.tensor(np.take_along_axis(values, order, -1), dtype=torch.float32, device=device)
            for values, order in ((natural_hz, kept), (residues, kept[:, None]))
        )
        self._at_hz = torch.fft.rfftfreq(period, 1 / FRAME_RATE_HZ, device=device)

    def records(self, structures: Tensor, given: BatchConditions, samples: int) -> Tensor:
        return shaken(self.transfers(structures, given), given.noise, samples)

    def transfers(self, structures: Tensor, given: BatchConditions) -> Tensor:
        """[frame, top, frequency], for the structures with these indices."""
        natural = (self._natural_hz[structures] * given.modulus[:, None].sqrt())[:, :, None]
        forcing, residues = self._at_hz, self._residues[structures]
        damping = given.damping[:, None, None]
        if given.damping_sd:
            damping = damping * (given.damping_sd * torch.randn_like(natural)).exp()
        real, imaginary = natural**2 - forcing**2, 2 * damping * natural * forcing
        scale = torch.addcmul(real * real, imaginary, imaginary).reciprocal_()
        relative = torch.complex(residues @ real.mul_(scale), -residues @ imaginary.mul_(scale))
        roll_off = torch.sinc(forcing / FRAME_RATE_HZ) ** (2 * given.roll_off[:, None, None])
        tops: Tensor = (1 + forcing**2 * relative) * roll_off
        return tops


def root_mean_square(motions: Tensor) -> Tensor:
    """Along time. On a processor, torch's standard deviation takes ten times as long."""
    sizes: Tensor = torch.linalg.vector_norm(motions, dim=-1, keepdim=True)
    return sizes / math.sqrt(motions.shape[-1])


def shaken(transfers: Tensor, noise: Tensor, samples: int) -> Tensor:
    """[frame, record, point, sample]: as many records of each frame as fit in the period."""
    ground = torch.randn(len(transfers), 1, 2 * (transfers.shape[-1] - 1), device=noise.device)
    tops = torch.fft.irfft(transfers * torch.fft.rfft(ground))
    motions = torch.cat([tops, ground.expand_as(tops)], 1).unfold(2, samples, samples)
    strengths = noise[:, None, None, None] * root_mean_square(motions)
    return (motions + strengths * torch.randn_like(motions)).transpose(1, 2)
