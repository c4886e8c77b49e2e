"""How likely one segment's spectra are, given the frame's modes.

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
from spanperch_models.frame.segments import Segment
from spanperch_sim.frame import FrameModes

BAND_WIDTH = 0.01  # as a share of the frequency: well inside a mode's peak
_LEVEL_BINS = 60  # the least that one level of noise or of ground motion is estimated from
_LEVEL_RATIO = 1.6
_MODEL_ERROR = 0.04  # no sensor is trusted to follow the model more closely, however quiet it is
_RINGING_MODES = 8


@dataclass(frozen=True, eq=False)
class ModalParameters:
    """What sensors can tell of a frame. As slopes, each field has a first axis of unknowns."""

    modes: FrameModes
    damping_ratios: Floats
    roll_off: Floats  # of the tops' sensors beyond the bases': 1 is that of linear interpolation

    def top_filter(self, at_hz: Floats) -> Floats:
        return np.exp(self.roll_off * _log_roll_off(at_hz))


@dataclass(frozen=True, eq=False)
class Response:
    """One candidate, in units of the noise. h and `ringing`, which is t, are [band, sensor].

    t is the sum of `shapes`, [band, sensor, shape], times amplitudes that are known so well.
    """

    parameters: ModalParameters
    receptances: Complexes
    h: Complexes
    ringing: Complexes
    cost: float  # the negative logarithm of the likelihood, less a constant
    ringing_modes: Integers
    decays: Complexes
    shapes: Complexes
    amplitudes: Floats
    amplitude_precision: Floats


class Spectra:
    """A segment's spectra in narrow bands, and the levels of ground motion and noise under them."""

    def __init__(self, segment: Segment, lowest_hz: float, highest_hz: float) -> None:
        self.segment = segment
        at_hz = fft.rfftfreq(segment.motions.shape[1], 1 / FRAME_RATE_HZ)
        used = (at_hz >= lowest_hz) & (at_hz <= min(highest_hz, segment.highest_hz))
        spectra = fft.rfft(segment.motions / segment.motions.std(), norm="ortho")
        self.bins: Complexes = spectra.T[used]
        steps = np.floor(np.log(at_hz[used]) / BAND_WIDTH)
        _, starts, self.band_of_bin, self.counts = np.unique(steps, True, True, True)
        self.at_hz: Floats = np.add.reduceat(at_hz[used], starts) / self.counts
        self._sums = np.add.reduceat(self.bins, starts)
        self._scatter = np.add.reduceat(self.bins[:, :, None] * self.bins[:, None].conj(), starts)
        self._level_starts = _level_starts(self.at_hz, self.counts)
        self._level_of_band = np.searchsorted(self._level_starts, range(len(starts)), "right") - 1
        self._ground, self._noise = self._first_levels()
        self._set_levels(np.ones(self._sums.shape))

    def strongest_modes(self, modes: FrameModes, count: int = _RINGING_MODES) -> Integers:
        energies = (modes.residues[self.segment.rows] ** 2).sum(axis=0)
        return np.argsort(energies * (modes.frequencies_hz < self.at_hz[-1]))[-count:]

    def respond(self, parameters: ModalParameters, ringing: Integers) -> Response:
        modes, ratios = parameters.modes, parameters.damping_ratios
        receptances = modes.receptances(self.at_hz, ratios)
        residues = modes.residues[self.segment.rows]
        relative = (residues @ receptances.view(float)).view(complex)
        h = self._filtered_gains(parameters) * (1 + self.at_hz**2 * relative).T
        natural_hz = modes.frequencies_hz[ringing]
        # A mode's variance at the start and at the end, as it shows in an orthonormal spectrum.
        spread = np.sqrt(natural_hz / (4 * np.pi * ratios[ringing] * self.segment.duration_s))
        decays = receptances[ringing].T * spread
        decays = np.hstack([decays * natural_hz, decays * 1j * self.at_hz[:, None]])
        residues = np.tile(residues[:, ringing], 2)
        shapes = self.gains[:, :, None] * residues * decays[:, None]
        share = self.counts / (1 + _squared(h).sum(axis=1))
        along = (h.conj() * self.gains) @ residues * decays
        sums = self._sums * self.weights
        own = sums - h * (np.vecdot(h, sums) * share / self.counts)[:, None]
        pull = 2 * ((own.conj() * self.gains) @ residues * decays).real.sum(axis=0)
        precision = np.eye(len(pull)) + 2 * (
            _gram(shapes * np.sqrt(self.counts)[:, None, None])
            - _gram(along * np.sqrt(share)[:, None])
        )
        amplitudes = np.linalg.solve(precision, pull)
        cost = self.steady_cost(h[:, :, None])[0]
        cost += (np.linalg.slogdet(precision)[1] - pull @ amplitudes) / 2
        t = self.gains * (decays * amplitudes @ residues.T)
        parts = (ringing, decays, shapes, amplitudes, precision)
        return Response(parameters, receptances, h, t, float(cost), *parts)

    def steady_cost(self, h: Complexes) -> Floats:
        """Without ringing, for h shaped [band, sensor, candidate]. It may lack the last bands."""
        bands = slice(len(h))
        power, weighted = 1 + np.vecdot(h.mT, h.mT).real, h * self.weights[bands, :, None]
        explained = np.vecdot(weighted.mT, (self._scatter[bands] @ weighted).mT).real
        costs: Floats = self.counts[bands] @ np.log(power) - (explained / power).sum(axis=0)
        return costs

    def cost_of_levels(self) -> float:
        """What a response's cost leaves out, since it depends only on the levels of noise."""
        white = np.einsum("bcc->bc", self._scatter).real * self.weights**2
        return float(white.sum() - 2 * self.counts @ np.log(self.weights).sum(axis=1))

    def score_and_information(self, at: Response, slopes: ModalParameters) -> tuple[Floats, Floats]:
        """The log likelihood's slopes, and Fisher's information, which leaves out the ringing."""
        h, counts, sums = at.h, self.counts[:, None], self._sums * self.weights
        power = 1 + _squared(h).sum(axis=1, keepdims=True)
        # The cost's slope is the mean of the slope that it would have if the amplitudes were known.
        moments = np.linalg.inv(at.amplitude_precision) + np.outer(at.amplitudes, at.amplitudes)
        along = np.vecmat(h, at.shapes)
        scattered = self.weights * np.matvec(self._scatter, h * self.weights)
        scattered -= sums * np.vecdot(at.ringing, h)[:, None]
        scattered -= at.ringing * np.vecdot(sums, h)[:, None]
        scattered += counts * np.matvec(at.shapes, along.conj() @ moments)
        by_h = (scattered - h * (counts + np.vecdot(h, scattered).real[:, None] / power)) / power
        left = counts[:, None] * (at.shapes.reshape(-1, len(moments)) @ moments).reshape(
            at.shapes.shape
        )
        left -= sums[:, :, None] * at.amplitudes
        left -= (h / power)[:, :, None] * np.vecmat(h, left)[:, None]

        changes = self._slopes_of_h(at, slopes)
        score = 2 * (changes.reshape(len(changes), -1) @ by_h.T.conj().ravel()).real
        turning = np.einsum("usb,sb->bu", changes, (h / power).T.conj().astype(np.complex64))
        changes *= np.sqrt(counts * (power - 1) / power).T.astype(np.float32)
        information = np.zeros((len(changes), len(changes)))
        for sensor in changes.view(np.float32).swapaxes(0, 1):
            exact = sensor.astype(float)
            information += exact @ exact.T
        turning = turning * np.sqrt(counts)
        information += (turning.T @ turning).real - _gram(turning * np.sqrt(power - 1))
        return score + self._ringing_score(at, slopes, -2 * left.conj()), 2 * information

    def _slopes_of_h(self, at: Response, slopes: ModalParameters) -> Complexes:
        """[unknown, sensor, band]. Single precision is ample here, and twice as fast."""
        natural_hz, ratios = at.parameters.modes.frequencies_hz, at.parameters.damping_ratios
        residues = at.parameters.modes.residues[self.segment.rows]
        rising = slopes.modes.frequencies_hz
        widening = ratios * rising + natural_hz * slopes.damping_ratios
        causes = np.concatenate(
            [
                slopes.modes.residues[:, self.segment.rows],
                residues * (-2 * natural_hz * rising)[:, None],
                residues * (-2 * widening)[:, None],
            ],
            axis=2,
            dtype=np.float32,
        )
        plain = at.receptances.astype(np.complex64)
        effects = np.vstack([plain, plain * plain, plain * plain * np.complex64(1j * self.at_hz)])
        parts = causes.reshape(-1, len(effects)) @ effects.view(np.float32)
        changes: Complexes = parts.view(np.complex64).reshape(*causes.shape[:2], -1)
        changes *= (self._filtered_gains(at.parameters).T * self.at_hz**2).astype(np.float32)
        rolled = at.h.T * ~self.segment.is_base[:, None] * _log_roll_off(self.at_hz)
        for unknown in np.flatnonzero(slopes.roll_off):
            changes[unknown] += slopes.roll_off[unknown] * rolled
        return changes

    def _ringing_score(self, at: Response, slopes: ModalParameters, by_shapes: Complexes) -> Floats:
        """A change of `shapes` adds the real part of its product with `by_shapes` to the score."""
        twice = np.tile(at.ringing_modes, 2)
        natural_hz = at.parameters.modes.frequencies_hz[twice]
        ratios, forcing = at.parameters.damping_ratios[twice], self.at_hz[:, None]
        by_residues = (by_shapes * self.gains[:, :, None] * at.decays[:, None]).real.sum(axis=0)
        by_logs, receptances = (by_shapes * at.shapes).sum(axis=1), at.receptances[twice].T
        powers = np.repeat([1.5, 0.5], len(at.ringing_modes))
        by_hz = powers / natural_hz - 2 * receptances * (natural_hz + 1j * ratios * forcing)
        by_ratios = -0.5 / ratios - 2j * receptances * natural_hz * forcing
        residues = slopes.modes.residues[:, self.segment.rows][:, :, twice]
        score: Floats = (residues * by_residues).sum(axis=(1, 2))
        score += slopes.modes.frequencies_hz[:, twice] @ (by_logs * by_hz).real.sum(axis=0)
        score += slopes.damping_ratios[:, twice] @ (by_logs * by_ratios).real.sum(axis=0)
        return score

    def _filtered_gains(self, parameters: ModalParameters) -> Floats:
        tops = self.gains * parameters.top_filter(self.at_hz)[:, None]
        return np.where(self.segment.is_base, self.gains, tops)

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
            power = 1 + _squared(h).sum(axis=1, keepdims=True)
            shared = (h.conj() * self.weights * np.matvec(steady, h * self.weights)).real / power
            ground = (shared.sum(axis=1, keepdims=True) + counts) / power
            own = np.einsum("bcc->bc", steady).real * self.weights**2
            left = own - 2 * shared + _squared(h) * ground
            trust = self._noise[self._level_of_band] * self.weights**2
            self._ground = self._ground * self._pooled(ground) / self._pooled(counts)
            self._noise = self._noise * self._pooled(trust * left) / self._pooled(trust * counts)
            self._set_levels(_squared(transfer))

    def _first_levels(self) -> tuple[Floats, Floats]:
        """The ground is what the bases share. A top's noise is its quieter bands."""
        powers = np.einsum("bcc->bc", self._scatter).real
        bases, counts = self.segment.is_base, self.counts[:, None]
        own = self._pooled(powers) / self._pooled(counts)
        typical = np.median(own[:, bases], axis=1, keepdims=True)
        ground = typical / 2
        if bases.sum() > 1:
            first, second = (np.flatnonzero(bases)[k] for k in np.triu_indices(bases.sum(), 1))
            between = self._pooled(self._scatter[:, first, second].real) / self._pooled(counts)
            # The better pairs, since a spoilt base shares nothing with the others.
            shared: Floats = np.quantile(between, 0.7, axis=1, keepdims=True)
            ground = np.maximum(shared, typical / 20)
        parts = np.split(powers / counts, self._level_starts[1:])
        quiet = np.array([np.median(part, axis=0) for part in parts])
        unshared = np.maximum(own - ground, own / 10)
        noise = np.where(bases, unshared, quiet)
        return ground + 1e-12, noise + 1e-12

    def _set_levels(self, squared_transfer: Floats) -> None:
        ground = self._ground[self._level_of_band]
        doubt = _MODEL_ERROR**2 + (2 * np.pi * self.at_hz * self.segment.clock_sd_s) ** 2
        floor = np.minimum(doubt, 10)[:, None] * (squared_transfer + 0.01) * ground
        self.weights: Floats = (self._noise[self._level_of_band] + floor) ** -0.5
        self.gains: Floats = self.weights * np.sqrt(ground)

    def _pooled(self, values: Floats | Integers) -> Floats:
        pooled: Floats = np.add.reduceat(values, self._level_starts)
        return pooled


def _squared(values: Complexes) -> Floats:
    return values.real**2 + values.imag**2


def _gram(columns: Complexes) -> Floats:
    """The real part of AᴴA, with every axis but the last as rows."""
    parts = np.ascontiguousarray(columns).reshape(-1, columns.shape[-1]).view(float)
    both: Floats = parts.T @ parts
    return both[::2, ::2] + both[1::2, 1::2]


def _log_roll_off(at_hz: Floats) -> Floats:
    logarithms: Floats = 2 * np.log(np.sinc(at_hz / FRAME_RATE_HZ))
    return logarithms


def _level_starts(at_hz: Floats, counts: Integers) -> Integers:
    before, starts = np.cumsum(counts) - counts, [0]
    for band in range(len(at_hz)):
        bins = min(before[band] - before[starts[-1]], counts.sum() - before[band])
        if bins >= _LEVEL_BINS and at_hz[band] >= _LEVEL_RATIO * at_hz[starts[-1]]:
            starts.append(band)
    return np.array(starts)
