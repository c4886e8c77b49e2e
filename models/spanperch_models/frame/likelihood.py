"""How likely one stretch's spectra are, given the frame's modes.

At each frequency the sensors read y = h u + t + n. The ground's motion u is unknown, h is the
frame's transfer, and n is each sensor's own noise. t is the ringing that a record inherits at its
start and loses at its end, which is half of the first mode's motion in a 10 s record. With y in
units of the noise and u of unit variance, the covariance is I + h hᴴ: Whittle's likelihood with
one common factor. The amplitudes in t are Gaussian too, and are integrated out.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from spanperch_core.arrays import Complexes, Floats, Integers
from spanperch_core.piers import FRAME_RATE_HZ
from spanperch_models.frame.stretches import Stretch
from spanperch_sim.frame import FrameModes

BAND_WIDTH = 0.01  # as a share of the frequency: well inside a mode's peak
_LEVEL_BINS = 60  # the least that one level of noise or of ground motion is estimated from
_LEVEL_RATIO = 1.6
_MODEL_ERROR = 0.04  # no sensor is trusted to follow the model more closely, however quiet it is
_RINGING_MODES = 8


@dataclass(frozen=True, eq=False)
class Response:
    """One candidate, in units of the noise: h is [band, sensor], `ringing` is t."""

    h: Complexes
    ringing: Complexes
    cost: float  # the negative logarithm of the likelihood, less a constant


class Spectra:
    """A stretch's spectra in narrow bands, and the levels of ground motion and noise under them."""

    def __init__(self, stretch: Stretch, lowest_hz: float, highest_hz: float) -> None:
        self.stretch = stretch
        at_hz = fft.rfftfreq(stretch.motions.shape[1], 1 / FRAME_RATE_HZ)
        used = (at_hz >= lowest_hz) & (at_hz <= min(highest_hz, stretch.highest_hz))
        self.bins: Complexes = fft.rfft(stretch.motions / stretch.motions.std(), norm="ortho").T[
            used
        ]
        steps = np.floor(np.log(at_hz[used]) / BAND_WIDTH)
        _, starts, self.band_of_bin, self.counts = np.unique(steps, True, True, True)
        self.at_hz: Floats = np.add.reduceat(at_hz[used], starts) / self.counts
        self._sums = np.add.reduceat(self.bins, starts)
        self._scatter = np.add.reduceat(self.bins[:, :, None] * self.bins[:, None].conj(), starts)
        self._level_starts = _level_starts(self.at_hz, self.counts)
        self._level_of_band = np.searchsorted(self._level_starts, range(len(starts)), "right") - 1
        self._ground, self._noise = self._first_levels()
        self._set_levels(np.ones(self._sums.shape))

    def ringing_modes(self, modes: FrameModes) -> Integers:
        energies = (modes.residues[self.stretch.rows] ** 2).sum(axis=0)
        return np.argsort(energies * (modes.frequencies_hz < self.at_hz[-1]))[-_RINGING_MODES:]

    def top_filter(self, roll_off: float) -> Floats:
        """The tops' gain over the bases', [band, 1]. 1 is the loss of linear interpolation."""
        gains: Floats = np.sinc(self.at_hz[:, None] / FRAME_RATE_HZ) ** (2 * roll_off)
        return gains

    def respond(
        self, modes: FrameModes, damping_ratios: Floats, roll_off: float, ringing: Integers
    ) -> Response:
        receptances = modes.receptances(self.at_hz, damping_ratios)
        residues = modes.residues[self.stretch.rows]
        h = self.gains * (1 + self.at_hz[:, None] ** 2 * (receptances @ residues.T))
        h[:, ~self.stretch.is_base] *= self.top_filter(roll_off)
        natural_hz = modes.frequencies_hz[ringing]
        # A mode's variance at the start and at the end, as it shows in an orthonormal spectrum.
        spread = np.sqrt(
            natural_hz / (4 * np.pi * damping_ratios[ringing] * self.stretch.duration_s)
        )
        decays = receptances[:, ringing] * spread
        decays = np.hstack([decays * natural_hz, decays * 1j * self.at_hz[:, None]])
        shapes = self.gains[:, :, None] * np.tile(residues[:, ringing], 2) * decays[:, None]
        power = 1 + (h.real**2 + h.imag**2).sum(axis=1)
        along = (h.conj()[:, None] @ shapes) / power[:, None, None]
        weighted = (shapes - h[:, :, None] * along).reshape(-1, decays.shape[1]).conj().T
        counted = (shapes * self.counts[:, None, None]).reshape(-1, decays.shape[1])
        precision = 2 * (weighted @ counted).real + np.eye(decays.shape[1])
        pull = 2 * (weighted @ (self._sums * self.weights).ravel()).real
        amplitudes = np.linalg.solve(precision, pull)
        cost = self.steady_cost(h[:, :, None])[0]
        cost += (np.linalg.slogdet(precision)[1] - pull @ amplitudes) / 2
        return Response(h, shapes @ amplitudes, float(cost))

    def steady_cost(self, h: Complexes) -> Floats:
        """Without ringing, for h shaped [band, sensor, candidate]."""
        power = 1 + (h.real**2 + h.imag**2).sum(axis=1)
        explained = (h.conj() * (self._white_scatter @ h)).real.sum(axis=1)
        costs: Floats = self.counts @ np.log(power) - (explained / power).sum(axis=0)
        return costs

    def information(self, h: Complexes, slopes: Complexes) -> Floats:
        """Fisher's, of parameters that change h by `slopes`, [band, sensor, parameter]."""
        power = 1 + (np.abs(h) ** 2).sum(axis=1, keepdims=True)
        along = (h.conj()[:, None] @ slopes)[:, 0] / power
        share = self.counts[:, None] * (power - 1) / power
        scaled = (slopes * np.sqrt(share)[:, None]).reshape(-1, slopes.shape[2])
        total = scaled.conj().T @ scaled - (along * share * power).conj().T @ along
        information: Floats = 2 * (total + (along * self.counts[:, None]).T @ along).real
        return information

    def learn_levels(self, response: Response, rounds: int = 4) -> None:
        """Expectation-maximisation of the ground's and the noise's levels."""
        transfer, ringing = response.h / self.gains, response.ringing / self.weights
        offset = (
            ringing[:, :, None] * (self._sums - ringing * self.counts[:, None] / 2).conj()[:, None]
        )
        steady = self._scatter - offset - offset.conj().transpose(0, 2, 1)
        counts = self.counts[:, None]
        for _ in range(rounds):
            h = transfer * self.gains
            power = 1 + (np.abs(h) ** 2).sum(axis=1, keepdims=True)
            shared = (h.conj() * self.weights * np.matvec(steady, h * self.weights)).real / power
            ground = (shared.sum(axis=1, keepdims=True) + counts) / power
            own = np.einsum("bcc->bc", steady).real * self.weights**2
            left = own - 2 * shared + np.abs(h) ** 2 * ground
            trust = self._noise[self._level_of_band] * self.weights**2
            self._ground *= self._pooled(ground) / self._pooled(counts)
            self._noise *= self._pooled(trust * left) / self._pooled(trust * counts)
            self._set_levels(np.abs(transfer) ** 2)

    def _first_levels(self) -> tuple[Floats, Floats]:
        """The ground is what the bases share. A top's noise is its quieter bands."""
        powers = np.einsum("bcc->bc", self._scatter).real
        bases, counts = self.stretch.is_base, self.counts[:, None]
        own = self._pooled(powers) / self._pooled(counts)
        typical = np.median(own[:, bases], axis=1, keepdims=True)
        ground = typical / 2
        if bases.sum() > 1:
            first, second = (np.flatnonzero(bases)[k] for k in np.triu_indices(bases.sum(), 1))
            between = self._pooled(self._scatter[:, first, second].real) / self._pooled(counts)
            # The better pairs, since a spoilt base shares nothing with the others.
            ground = np.maximum(np.quantile(between, 0.7, axis=1, keepdims=True), typical / 20)
        parts = np.split(powers / counts, self._level_starts[1:])
        quiet = np.array([np.median(part, axis=0) for part in parts])
        return ground + 1e-12, np.where(bases, np.maximum(own - ground, own / 10), quiet) + 1e-12

    def _set_levels(self, squared_transfer: Floats) -> None:
        ground = self._ground[self._level_of_band]
        doubt = _MODEL_ERROR**2 + (2 * np.pi * self.at_hz * self.stretch.clock_sd_s) ** 2
        floor = np.minimum(doubt, 10)[:, None] * (squared_transfer + 0.01) * ground
        self.weights: Floats = (self._noise[self._level_of_band] + floor) ** -0.5
        self.gains: Floats = self.weights * np.sqrt(ground)
        self._white_scatter = self._scatter * self.weights[:, :, None] * self.weights[:, None]

    def _pooled(self, values: Floats | Integers) -> Floats:
        pooled: Floats = np.add.reduceat(values, self._level_starts)
        return pooled


def _level_starts(at_hz: Floats, counts: Integers) -> Integers:
    before, starts = np.cumsum(counts) - counts, [0]
    for band in range(len(at_hz)):
        bins = min(before[band] - before[starts[-1]], counts.sum() - before[band])
        if bins >= _LEVEL_BINS and at_hz[band] >= _LEVEL_RATIO * at_hz[starts[-1]]:
            starts.append(band)
    return np.array(starts)
