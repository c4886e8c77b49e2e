"""Vehicles crossing a bridge, with the tyre force coupling the two. Up is positive.

Coupling matters only at low frequencies, so a batch of crossings steps together at 1 kHz to find
the tyre forces. Those then drive each mode at the full rate, which needs no Python loop.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.interpolate import CubicSpline, PPoly

from spanperch_core.arrays import Complexes, Floats
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_sim.oscillator import poles_of, respond, step_weights
from spanperch_sim.quarter_car import QuarterCar
from spanperch_sim.road import SMOOTH_ROAD

_RUN_UP_S = 3.0


class WheelPaths(Protocol):
    """The bridge's modes under each wheel, which is on it from 0 to `span_m` at most."""

    @property
    def span_m(self) -> float: ...

    @property
    def frequencies_hz(self) -> Floats: ...

    def at(self, positions_m: Floats, spread_m: float = 0.0) -> Floats:
        """From [time, wheel] to [time, wheel, mode]."""


class Profile(Protocol):
    def at(self, positions_m: Floats) -> Floats:
        """The road's height under each wheel, [time, wheel]."""


@dataclass(frozen=True, eq=False)
class Crossing:
    """The record runs from 0 to `duration_s`, and the front axle enters at `entry_s`.

    `frequency_factor` scales every frequency, as a change of temperature does.
    """

    modes: WheelPaths
    damping_ratios: Floats
    axles: tuple[QuarterCar, ...]
    speed_m_s: float
    entry_s: float
    duration_s: float
    road: Profile = SMOOTH_ROAD
    direction: int = 1
    load_spread_m: float = 0.0
    speed_gain_m_s2: float = 0.0
    frequency_factor: float = 1.0

    @property
    def poles(self) -> Complexes:
        return poles_of(self.modes.frequencies_hz * self.frequency_factor, self.damping_ratios)

    def axle_positions_m(self, since_entry_s: Floats) -> Floats:
        """[time, axle]"""
        speed = self.speed_m_s + self.speed_gain_m_s2 * since_entry_s / 2
        travelled = (speed * since_entry_s)[:, None] - [axle.offset_m for axle in self.axles]
        return travelled if self.direction == 1 else self.modes.span_m - travelled


def modal_responses(
    crossings: Sequence[Crossing],
    rate_hz: float = SAMPLE_RATE_HZ,
    derivative: int = 2,
    coupling_step_s: float = 1e-3,
) -> list[Floats]:
    """Each crossing's modal accelerations (or displacements, for derivative 0). [mode, time]"""
    forces = modal_forces(crossings, rate_hz, coupling_step_s)
    return [
        respond(c.poles, f, rate_hz, derivative) for c, f in zip(crossings, forces, strict=True)
    ]


def modal_forces(
    crossings: Sequence[Crossing], rate_hz: float, coupling_step_s: float
) -> Iterator[Floats]:
    """Each one's, [mode, time]. The crossings have the same numbers of modes and of axles."""
    first_s = -max(c.load_spread_m / c.speed_m_s for c in crossings) - 2 * coupling_step_s
    last_s = max(_time_on_span_s(crossing) for crossing in crossings)
    coarse_s = np.arange(first_s, last_s + 3 * coupling_step_s, coupling_step_s)
    tyre_forces = CubicSpline(coarse_s, _tyre_forces(crossings, coarse_s, coupling_step_s))
    for index, crossing in enumerate(crossings):
        times_s = np.arange(round(crossing.duration_s * rate_hz)) / rate_hz - crossing.entry_s
        loaded = slice(*np.searchsorted(times_s, (coarse_s[0], coarse_s[-1])))
        shapes = crossing.modes.at(
            crossing.axle_positions_m(times_s[loaded]), crossing.load_spread_m
        )
        forces = np.zeros((shapes.shape[-1], len(times_s)))
        fine_forces = PPoly(tyre_forces.c[:, :, index], coarse_s)(times_s[loaded])
        forces[:, loaded] = np.einsum("ta,tam->mt", fine_forces, shapes)
        yield forces


def _time_on_span_s(crossing: Crossing) -> float:
    wheelbase_m = max(axle.offset_m for axle in crossing.axles)
    distance_m = crossing.modes.span_m + wheelbase_m + crossing.load_spread_m
    exit_speed = np.sqrt(crossing.speed_m_s**2 + 2 * crossing.speed_gain_m_s2 * distance_m)
    return float(2 * distance_m / (crossing.speed_m_s + exit_speed))


def _tyre_forces(crossings: Sequence[Crossing], times_s: Floats, step_s: float) -> Floats:
    """[time, crossing, axle]. A force moves nothing within its own step (by dt² / 6m)."""
    run_up_s = times_s[0] + np.arange(-_RUN_UP_S, -step_s / 2, step_s)
    positions = [c.axle_positions_m(times_s) for c in crossings]
    paired = list(zip(crossings, positions, strict=True))
    shapes = np.stack([c.modes.at(x, c.load_spread_m) for c, x in paired], axis=1)  # t, c, a, m
    road = np.stack([c.road.at(x) for c, x in paired], axis=1)
    approach = np.stack([c.road.at(c.axle_positions_m(run_up_s)) for c in crossings], axis=1)
    road, approach = road - approach[0], approach - approach[0]
    tyres = np.array([[axle.tyre_n_m for axle in c.axles] for c in crossings])
    weights = GRAVITY_M_S2 * np.array([[axle.mass_kg for axle in c.axles] for c in crossings])

    poles = np.array([c.poles for c in crossings])
    span_decay, span_gain = _recurrence(poles, -1j / poles.imag, step_s)
    wheels = np.array([[axle.wheel_response() for axle in c.axles] for c in crossings])
    wheel_decay, wheel_gain = _recurrence(wheels[:, :, 0], wheels[:, :, 1], step_s)
    span = np.zeros_like(poles)
    ageing = np.vander(wheel_decay.ravel(), len(approach)).reshape(*wheel_decay.shape, -1)
    wheel = wheel_gain * np.matvec(ageing, np.moveaxis(approach, 0, -1))

    forces: Floats = np.empty_like(road)
    for step, shape in enumerate(shapes):
        ground = road[step] + np.matvec(shape, span.real)
        force = forces[step] = tyres * (np.add.reduce(wheel.real, -1) - ground) - weights
        span = span_decay * span + span_gain * np.vecmat(force, shape)
        wheel = wheel_decay * wheel + wheel_gain * ground[..., None]
    return forces


def _recurrence(
    poles: Complexes, residues: Complexes, step_s: float
) -> tuple[Complexes, Complexes]:
    """For states whose real parts are displacements: s[k+1] = decay s[k] + gain f[k]."""
    decay, before, after = step_weights(poles, step_s)
    return decay, (before + decay * after) * residues
