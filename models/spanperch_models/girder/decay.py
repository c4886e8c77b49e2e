"""One mode's frequency, damping and shapes, from the whole of every crossing.

In its band a mode obeys u[k] = a u[k-1] + w[k], and is seen through noise. The drive w is unknown:
large where an axle meets a joint, small on the road, and nothing after the vehicle has left. Its
variance is learnt sample by sample, so no model of the vehicle or the road is needed. The
differences z[k] - a z[k-1] have a tridiagonal covariance, which makes the likelihood cheap.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import zpttrf, zpttrs

from spanperch_core.arrays import Complexes, Flags, Floats
from spanperch_models.signals.traces import Band

_ROUNDS = 14
_SPARSITY = 6.0  # a jolt must stand this far above chance to be kept
_SMEAR, _MOST_SMEAR = 0.05, 3.0  # of a jolt into its neighbours, by the band filter
# The road's drive is not white, and is the same in every pass, so its errors do not average out.
_ROAD_VARIANCE_FACTOR = 8.0
_CROSSTALK = 0.003  # share of a jolt that other modes put into the band
_USUAL_SHARPNESS = 5.5  # the second mode's frequency over its band's width; higher modes crowd
_DYNAMIC_RANGE = 2e-3
_DAMPING_RANGE = (5e-4, 0.15)
# The likelihood's curvature undersells a clear peak and flatters a faint one. These are the
# deviation as a share of the peak's half width, and the simulated errors as a multiple of it.
_SD_CALIBRATION = ((0.04, 0.1, 0.2), (0.72, 1.0, 1.4))
_IGNORED = 1e8


@dataclass(frozen=True, eq=False)
class PassBand:
    """One pass's band. `frequency_factor` scales every frequency, as that hour's heat did."""

    band: Band
    noise_density: Floats
    loaded: Flags
    frequency_factor: float = 1.0


@dataclass(frozen=True, eq=False)
class Decay:
    """`shapes` and their standard deviations have one array a pass, each in a scale of its own."""

    frequency_hz: float
    frequency_sd: float  # relative
    damping_ratio: float
    pass_shifts: Floats  # each pass's own frequency, relative to the common one
    pass_shift_sds: Floats
    shapes: list[Floats]
    shape_sds: list[Floats]


def fit_decay(
    pass_bands: Sequence[PassBand], frequency_hz: float, loading_sd: float, drifting: bool = False
) -> Decay:
    """`loading_sd` is how far the vehicle raises the frequency, give or take as much again.

    With `drifting`, each pass follows a frequency of its own.
    """
    model = _StateSpace(pass_bands, frequency_hz)
    for done in range(_ROUNDS):
        model.learn_drive(sparsity=_SPARSITY if done > 1 else 1.0)
        model.step_frequency(drifting)
        model.step_damping()
        if done in (2, 6):
            model.estimate_shapes()
    model.settle_drive()
    for _ in range(2):
        model.step_frequency(drifting)
    model.estimate_shapes()
    shifts, sds = model.pass_frequencies(loading_sd)
    weights = sds**-2
    mean = np.average(shifts, weights=weights)
    scatter = weights @ (shifts - mean) ** 2 / max(len(shifts) - 1, 1)
    # Passes that disagree by more than chance show an error that the model has missed.
    inflation = 1.0 if drifting else max(1.0, scatter / (1 + np.sqrt(2 / len(shifts))))
    # What the road drove is repeated in every pass, error and all.
    inflation *= (1 + model.loaded_share / 2) ** 2
    inflation *= max(model.crowding / 2, 1) ** 3
    sd, damping = np.sqrt(inflation / weights.sum()), np.exp(model.log_damping)
    return Decay(
        frequency_hz * float(np.exp(mean)),
        float(sd if drifting else sd * np.interp(sd / damping, *_SD_CALIBRATION)),
        damping,
        shifts - mean,
        sds,
        model.shapes,
        model.shape_sds,
    )


class _StateSpace:
    """All the passes end to end, each projected on its shape and scaled to unit noise."""

    def __init__(self, pass_bands: Sequence[PassBand], frequency_hz: float) -> None:
        lengths = [len(pass_band.loaded) for pass_band in pass_bands]
        self.starts = np.cumsum([0, *lengths[:-1]])
        self.parts = [slice(a, a + n) for a, n in zip(self.starts, lengths, strict=True)]
        self.owner = np.repeat(np.arange(len(lengths)), lengths)
        self.loaded = np.concatenate([pass_band.loaded for pass_band in pass_bands]).astype(np.intp)
        self.noise = np.concatenate([np.where(s.band.spoilt, _IGNORED, 1.0) for s in pass_bands])
        self.turns = (
            2
            * np.pi
            * frequency_hz
            * np.array([s.band.step_s * s.frequency_factor for s in pass_bands])
        )
        self.crowding = frequency_hz / pass_bands[0].band.width_hz / _USUAL_SHARPNESS
        self.crosstalk = _CROSSTALK * self.crowding**2
        self.shifts = np.zeros(len(pass_bands))
        self.log_damping = np.log(0.02)
        self.noise_sds = [_noise_sds(pass_band) for pass_band in pass_bands]
        self.whitened = [
            pass_band.band.values * ~pass_band.band.spoilt / sds[:, None]
            for pass_band, sds in zip(pass_bands, self.noise_sds, strict=True)
        ]
        self.shapes: list[Floats] = []
        self.shape_sds: list[Floats] = []
        self._project([np.linalg.eigh((w @ w.conj().T).real)[1][:, -1] for w in self.whitened])
        self.impulses = np.abs(self._differences(self._ratios())) ** 2
        self.loaded_share = 0.0  # of all the drive
        self.floors = np.array([0.02, 0.2])  # the steady drive: unloaded, then loaded

    def learn_drive(self, sparsity: float) -> None:
        """MacKay's update: scale each variance by how much more it explains than it should."""
        solved, precision = self._whitened_differences(self._ratios())
        explained = np.abs(solved) ** 2
        self.impulses *= np.minimum(explained / (sparsity * precision), 10)
        self.impulses += 1e-3 * (explained > 10 * precision) / precision
        gain = (np.bincount(self.loaded, explained, 2) + 1e-30) / (
            np.bincount(self.loaded, precision, 2) + 1e-30
        )
        self.floors = np.maximum(self.floors * np.clip(gain, 0.2, 5), 1e-6)

    def settle_drive(self) -> None:
        """Undo the shrinking that made the impulses sparse."""
        drive = np.where(self.noise == 1, self.impulses * _SPARSITY + self.floors[self.loaded], 0)
        self.loaded_share = float(drive @ self.loaded / (drive.sum() + 1e-9))
        smeared = np.convolve(self.impulses, [_SMEAR, 0, _SMEAR], "same")
        self.impulses = self.impulses * _SPARSITY + np.minimum(smeared, _MOST_SMEAR)
        self.floors[1] *= _ROAD_VARIANCE_FACTOR

    def step_frequency(self, drifting: bool) -> None:
        damping = np.exp(self.log_damping)
        step, middle = 0.02 * damping, self._costs()
        slope, curvature = _derivatives(self._costs(-step), middle, self._costs(step), step)
        if not drifting:
            slope, curvature = slope.sum(keepdims=True), curvature.sum(keepdims=True)
        self.shifts += np.clip(-slope / np.maximum(curvature, 1e-9), -damping / 2, damping / 2)

    def step_damping(self) -> None:
        costs = (self._costs(log_damping=change) for change in (-0.05, 0, 0.05))
        less, middle, more = (np.asarray(each.sum()) for each in costs)
        slope, curvature = _derivatives(less, middle, more, 0.05)
        self.log_damping = np.clip(
            self.log_damping + np.clip(-slope / np.maximum(curvature, 1e-9), -0.4, 0.4),
            *np.log(_DAMPING_RANGE),
        )

    def pass_frequencies(self, loading_sd: float) -> tuple[Floats, Floats]:
        """Each pass's log frequency when unloaded, and its standard deviation."""
        step, middle = 0.02 * np.exp(self.log_damping), self._costs()

        def along(free: float, loaded: float) -> tuple[Floats, Floats]:
            behind, ahead = (self._costs(s * free, s * loaded) for s in (-step, step))
            return _derivatives(behind, middle, ahead, step)

        slope, curvature = along(1, 0)
        if self.loaded.any():
            loaded_slope, loaded_curvature = along(0, 1)
            cross = (along(1, 1)[1] - curvature - loaded_curvature) / 2
            # The vehicle's effect is the same in every pass, so more passes do not shrink it.
            belief = 1 / (len(middle) * loading_sd**2)
            stiffness = np.maximum(loaded_curvature, 0) + belief
            loaded_slope = loaded_slope - belief * loading_sd
            slope = slope - cross * loaded_slope / stiffness
            curvature = curvature - cross**2 / stiffness
        curvature = np.maximum(curvature, max(0.02 * float(curvature.mean()), 1.0))
        return self.shifts - slope / curvature, curvature**-0.5

    def estimate_shapes(self) -> None:
        """Regress each channel on the smoothed mode, trusting it less where it is being driven."""
        ratios = self._ratios()
        solved, precision = self._whitened_differences(ratios)
        smoothed = self.series - self.noise * (solved - np.append(ratios.conj() * solved, 0)[1:])
        drive = np.minimum(self.impulses + self.floors[self.loaded], np.abs(self.series) ** 2 + 1)
        weights = 1 / (self.noise + self.crosstalk * np.convolve(drive, [1, 1, 0.1], "same"))
        freedoms = weights * precision * (self.impulses + self.floors[self.loaded])
        directions, self.shapes, self.shape_sds = [], [], []
        for part, whitened, sds in zip(self.parts, self.whitened, self.noise_sds, strict=True):
            probe = weights[part] * smoothed[part].conj()
            products = (whitened @ probe).real
            size = np.linalg.norm(products) + 1e-300
            directions.append(products / size)
            self.shapes.append(sds * products / size)
            # The smoother follows noise too, which would make a faint mode look well measured.
            signal = max(size - 2 * freedoms[part].sum() - _SPARSITY * weights[part].max(), 1e-9)
            self.shape_sds.append(sds * np.sqrt((probe @ smoothed[part]).real / 2 + 1e-9) / signal)
        self._project(directions)

    def _project(self, directions: list[Floats]) -> None:
        pairs = zip(directions, self.whitened, strict=True)
        self.series: Complexes = np.concatenate([along @ whitened for along, whitened in pairs])

    def _ratios(
        self, shift: float = 0, loaded_shift: float = 0, log_damping: float = 0
    ) -> Complexes:
        damping = np.exp(self.log_damping + log_damping)
        log_frequencies = self.shifts[:, None] + [shift, shift + loaded_shift]
        poles = np.exp(log_frequencies) * (1j * np.sqrt(1 - damping**2) - damping)
        ratios: Complexes = np.exp(poles * self.turns[:, None])[self.owner, self.loaded]
        ratios[self.starts] = 0
        return ratios

    def _differences(self, ratios: Complexes) -> Complexes:
        differences = self.series.copy()
        differences[1:] -= ratios[1:] * self.series[:-1]
        return differences

    def _covariance(self, ratios: Complexes) -> tuple[Floats, Complexes]:
        lower = -ratios[1:] * self.noise[:-1]
        diagonal = self.impulses + self.floors[self.loaded] + self.noise
        diagonal[1:] -= (lower * ratios[1:].conj()).real
        diagonal[self.starts] += _IGNORED**2
        return diagonal, lower

    def _whitened_differences(self, ratios: Complexes) -> tuple[Complexes, Floats]:
        """C⁻¹ d, and the diagonal of C⁻¹."""
        diagonal, lower = self._covariance(ratios)
        forward, solved = _solve(diagonal, lower, self._differences(ratios))
        backward = zpttrf(diagonal[::-1], lower[::-1])[0][::-1]
        return solved, 1 / (forward + backward - diagonal)

    def _costs(self, shift: float = 0, loaded_shift: float = 0, log_damping: float = 0) -> Floats:
        """Each pass's negative log likelihood."""
        ratios = self._ratios(shift, loaded_shift, log_damping)
        differences = self._differences(ratios)
        pivots, solved = _solve(*self._covariance(ratios), differences)
        costs: Floats = np.add.reduceat(
            (differences.conj() * solved).real + np.log(pivots), self.starts
        )
        return costs


def _noise_sds(pass_band: PassBand) -> Floats:
    measured = np.sqrt(pass_band.noise_density * pass_band.band.noise_gain_hz)
    sds: Floats = np.hypot(measured, _DYNAMIC_RANGE * np.abs(pass_band.band.values).max())
    return sds


def _solve(diagonal: Floats, lower: Complexes, right: Complexes) -> tuple[Floats, Complexes]:
    pivots, factors, _ = zpttrf(diagonal, lower)
    return pivots, zpttrs(pivots, factors, right[:, None], lower=1)[0][:, 0]


def _derivatives(
    behind: Floats, middle: Floats, ahead: Floats, step: float
) -> tuple[Floats, Floats]:
    return (ahead - behind) / (2 * step), (ahead - 2 * middle + behind) / step**2
