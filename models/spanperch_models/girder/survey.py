"""A visit boiled down to its bending modes, with the uncertainty of every number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from spanperch_core.arrays import Flags, Floats, Integers
from spanperch_core.girder import Girder
from spanperch_core.vehicle import Vehicle
from spanperch_models.girder import priors
from spanperch_models.girder.decay import Decay, PassBand, fit_decay
from spanperch_models.girder.numbering import number_modes
from spanperch_models.signals.passage import Passage

_FREQUENCY_FLOOR = 6e-5  # relative, times the order
_SHAPE_FLOOR = 1.2e-3  # of the peak, times the order
_LEAST_CLARITY = 150.0  # a mode's signal-to-noise ratio in energy, over all passes
_NODE_INTRUSION = 0.006
_WORST_FREQUENCY_SD = 0.014
_WORST_SHAPE_SD = 0.25  # of the size of a pass's shape


@dataclass(frozen=True, eq=False)
class Survey:
    """One row of `shapes` is one sensor in one pass. A held drone's rows share a perch.

    Each pass's shapes have an unknown scale. A value that was not measured has an infinite `_sd`.
    """

    girder: Girder
    orders: Integers
    frequencies_hz: Floats
    frequency_sds: Floats  # relative
    damping_ratios: Floats
    shapes: Floats  # [row, mode]
    shape_sds: Floats
    row_passes: Integers
    row_perches: Integers
    positions_m: Floats  # [perch]
    position_sds_m: Floats
    perch_sensors: Integers
    row_names: tuple[tuple[str, str], ...] = ()  # pass, sensor
    stray_frequencies_hz: tuple[float, ...] = ()
    first_mode_beats: bool = False

    def without_rows(self, rows: Flags) -> Self:
        return replace(self, shape_sds=np.where(rows[:, None], np.inf, self.shape_sds))

    def up_to(self, order: int) -> Self:
        return self.with_modes(self.orders <= order)

    def with_modes(self, kept: Flags) -> Self:
        return replace(
            self,
            orders=self.orders[kept],
            frequencies_hz=self.frequencies_hz[kept],
            frequency_sds=self.frequency_sds[kept],
            damping_ratios=self.damping_ratios[kept],
            shapes=self.shapes[:, kept],
            shape_sds=self.shape_sds[:, kept],
        )


def survey_modes(passages: Sequence[Passage], girder: Girder, vehicle: Vehicle | None) -> Survey:
    first, frequency_factors = _first_mode(passages)
    numbering = number_modes(passages, girder)
    centres_hz = numbering.ratios * first.frequency_hz
    gaps_hz = np.diff(centres_hz)
    decays = {1: first}
    for order in numbering.found[1:]:
        centre_hz = centres_hz[order - 1]
        # The first mode is far stronger than its neighbour, and needs a deeper stop band.
        width_hz = gaps_hz[order - 2 : order].min() / (4.0 if order == 2 else 3.3)
        width_hz = max(width_hz, 0.03 * centre_hz)
        pass_bands = []
        for passage, frequency_factor in zip(passages, frequency_factors, strict=True):
            band = passage.traces.band(float(centre_hz * frequency_factor), float(width_hz))
            loaded = np.searchsorted(passage.loaded_s, band.times_s) == 1
            pass_bands.append(
                PassBand(band, passage.noise_density(centre_hz), loaded, frequency_factor)
            )
        decay = fit_decay(pass_bands, centre_hz, _loading_sd(girder, vehicle, centre_hz))
        stayed = abs(decay.frequency_hz / centre_hz - 1) < 0.04
        clear = sum(
            np.sum((shape / sds) ** 2)
            for shape, sds in zip(decay.shapes, decay.shape_sds, strict=True)
        )
        if (
            stayed
            and clear > _LEAST_CLARITY
            and decay.frequency_sd < _WORST_FREQUENCY_SD
            and decay.damping_ratio < 0.1
        ):
            decays[int(order)] = decay
    return replace(
        _assemble(passages, girder, decays),
        stray_frequencies_hz=tuple(numbering.stray_ratios * first.frequency_hz),
        first_mode_beats=_beats(passages),
    )


def _beats(passages: Sequence[Passage]) -> bool:
    """Whether the first mode is really two, too close together to show as separate peaks."""
    pushes, energy, noise = np.array([np.sum(p.ring_down_unrest(), axis=1) for p in passages]).T
    return bool(np.mean(pushes > 1.3 * noise + 7e-4 * energy) >= 0.5)


def _first_mode(passages: Sequence[Passage]) -> tuple[Decay, Floats]:
    """Also each pass's frequency factor: stiffness drifts with the sun during a visit."""
    typical_hz = float(np.median([passage.frequency_hz for passage in passages]))
    rough = np.array([passage.frequency_hz for passage in passages]) / typical_hz
    pass_bands = []
    for passage, frequency_factor in zip(passages, rough, strict=True):
        band = passage.first_mode()
        unloaded = np.zeros(len(band.times_s), np.bool_)
        pass_bands.append(
            PassBand(band, passage.noise_density(typical_hz), unloaded, frequency_factor)
        )
    decay = fit_decay(pass_bands, typical_hz, 0.0, drifting=True)
    shifts, variances = decay.pass_shifts + np.log(rough), decay.pass_shift_sds**2
    mean = np.average(shifts, weights=1 / variances)
    drift = max(np.mean((shifts - mean) ** 2 - 2 * variances), 0)
    frequency_factors = np.exp((shifts - mean) * drift / (drift + variances))
    return replace(decay, frequency_hz=decay.frequency_hz * np.exp(mean)), frequency_factors


def _loading_sd(girder: Girder, vehicle: Vehicle | None, frequency_hz: float) -> float:
    """The share by which the tyres, as springs, raise a mode's frequency."""
    tyres_n_m = priors.TYRE_N_M_PER_KG * (sum(vehicle.axle_masses_kg) if vehicle else 2e4)
    stiffness_n_m = girder.mass_kg_m * girder.span_m / 2 * (2 * np.pi * frequency_hz) ** 2
    return tyres_n_m / (3 * stiffness_n_m)


def _assemble(passages: Sequence[Passage], girder: Girder, decays: dict[int, Decay]) -> Survey:
    orders = np.array(list(decays))
    frequencies_hz = np.array([decay.frequency_hz for decay in decays.values()])
    perches: dict[tuple[str, float | None], int] = {}
    positions, sensors, row_perches, row_passes, names, shapes, sds = [], [], [], [], [], [], []
    for index, passage in enumerate(passages):
        held, perches = perches, {}
        for channel in passage.traces.channels:
            key = channel.name, channel.position_m
            if key not in held:
                sensors.append(channel.name)
                stated_m = channel.position_sd_m
                positions.append((channel.position_m, max(stated_m or priors.POSITION_SD_M, 0.005)))
            perches[key] = held.get(key, len(positions) - 1)
            row_perches.append(perches[key])
            row_passes.append(index)
            names.append((passage.source.name, channel.name))
        values = np.column_stack([decay.shapes[index] for decay in decays.values()])
        noise = np.column_stack([decay.shape_sds[index] for decay in decays.values()])
        sizes = np.linalg.norm(values, axis=0) + 1e-300
        values, noise = values / sizes, noise / sizes
        # With every sensor near a node, what the band holds is mostly the other modes.
        places = (
            np.array([channel.position_m for channel in passage.traces.channels]) / girder.span_m
        )
        reach = np.mean(np.sin(np.pi * np.outer(places, orders)) ** 2, axis=0)
        intrusion = _NODE_INTRUSION * (orders > 1) * np.maximum(1 / (reach + 1e-6) - 2.5, 0)
        errors = np.sqrt(noise**2 + intrusion**2 + (_SHAPE_FLOOR * orders) ** 2)
        shapes.append(values)
        sds.append(
            np.where(np.hypot(noise.min(axis=0), intrusion) < _WORST_SHAPE_SD, errors, np.inf)
        )
    positions_m, position_sds_m = np.array(positions).T
    damping = np.array([decay.damping_ratio for decay in decays.values()])
    frequency_sds = np.hypot(
        [decay.frequency_sd for decay in decays.values()], _FREQUENCY_FLOOR * orders
    )
    # A peak far broader than the others may be two modes, and its centre neither's frequency.
    is_broad = damping > max(0.045, 2.5 * np.median(damping))
    return Survey(
        girder,
        orders,
        frequencies_hz,
        np.where(is_broad, damping, frequency_sds),
        damping,
        np.vstack(shapes),
        np.vstack(sds),
        np.array(row_passes),
        np.array(row_perches),
        positions_m,
        position_sds_m,
        np.unique(sensors, return_inverse=True)[1],
        tuple(names),
    )
