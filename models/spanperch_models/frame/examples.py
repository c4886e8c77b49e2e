"""Records of the paper's frame in batches, made in torch so that an accelerator can make them."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from torch import Tensor

from spanperch_core.piers import FRAME_RATE_HZ, PAPER_FRAME, SCENARIOS, STATE_LOSSES
from spanperch_models.frame.fit import reduced_model
from spanperch_sim.frame import FrameStructure


def combinations_of(piers: int) -> tuple[tuple[int, ...], ...]:
    return tuple(product(range(len(STATE_LOSSES)), repeat=piers))


PIERS = len(PAPER_FRAME.pier_heights_m)
COMBINATIONS = combinations_of(PIERS)
SCENARIO_COMBINATIONS = [COMBINATIONS.index(states) for states in SCENARIOS]
_MODES = 56  # the rest barely move the tops along the bridge
PERIOD = 8192  # samples; the frame forgets far sooner, so a periodic motion serves as a steady one


@dataclass(frozen=True, eq=False)
class Circumstances:
    """One value for each frame in a batch. `roll_off` is as in the fit's unknowns."""

    modulus: Tensor
    damping: Tensor
    roll_off: Tensor
    noise: Tensor

    @classmethod
    def of_the_paper(cls, count: int, device: torch.device) -> "Circumstances":
        return cls(*(torch.full((count,), value, device=device) for value in (1.0, 0.03, 0.0, 1.0)))


class Shaker:
    """Holds the modes of every combination of states."""

    def __init__(self, device: torch.device) -> None:
        model = reduced_model(PAPER_FRAME)
        every = [
            model.modes(FrameStructure(PAPER_FRAME, tuple(STATE_LOSSES[state] for state in states)))
            for states in COMBINATIONS
        ]
        natural_hz = np.array([modes.frequencies_hz for modes in every])
        residues = np.array([modes.residues[:PIERS] for modes in every])
        felt = np.abs(residues).max(axis=1) / np.maximum(natural_hz / 50, 1) ** 2
        kept = np.argsort(felt)[:, -_MODES:]
        self._natural_hz, self._residues = (
            torch.tensor(np.take_along_axis(values, order, -1), dtype=torch.float32, device=device)
            for values, order in ((natural_hz, kept), (residues, kept[:, None]))
        )
        self._at_hz = torch.fft.rfftfreq(PERIOD, 1 / FRAME_RATE_HZ, device=device)

    def records(self, combinations: Tensor, given: Circumstances, samples: int) -> Tensor:
        """[frame, record, point, sample]: as many records of each frame as fit in the period."""
        natural = (self._natural_hz[combinations] * given.modulus[:, None].sqrt())[:, :, None]
        forcing, residues = self._at_hz, self._residues[combinations]
        real, imaginary = (
            natural**2 - forcing**2,
            2 * given.damping[:, None, None] * natural * forcing,
        )
        scale = torch.addcmul(real * real, imaginary, imaginary).reciprocal_()
        relative = torch.complex(residues @ real.mul_(scale), -residues @ imaginary.mul_(scale))
        tops = 1 + forcing**2 * relative
        tops *= torch.sinc(forcing / FRAME_RATE_HZ) ** (2 * given.roll_off[:, None, None])
        ground = torch.randn(len(combinations), 1, PERIOD, device=forcing.device)
        shaken = torch.fft.irfft(tops * torch.fft.rfft(ground))
        motions = torch.cat([shaken, ground.expand_as(shaken)], 1).unfold(2, samples, samples)
        strengths = given.noise[:, None, None, None] * motions.std(-1, keepdim=True)
        return (motions + strengths * torch.randn_like(motions)).transpose(1, 2)


def fastest_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
