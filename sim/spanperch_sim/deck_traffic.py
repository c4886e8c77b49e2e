"""Vehicles with sprung wheels in a deck's lanes, and the motion that they give it.

Each vehicle is coupled to the deck as if it were alone there, and their forces then add.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.deck import Deck
from spanperch_core.sections import DUMP_TRUCK
from spanperch_core.vehicle import Vehicle
from spanperch_sim.crossing import Crossing, modal_forces
from spanperch_sim.deck_modes import DeckModes
from spanperch_sim.oscillator import poles_of, respond
from spanperch_sim.quarter_car import QuarterCar
from spanperch_sim.road import CLASS_A_M3, Road

RATE_HZ = 1000.0
_COUPLING_STEP_S = 2e-3
_TABLE_STEP_M = 0.02
_FOOTPRINT_M = 0.24
_WANDER_M = 0.3  # of a driver about the middle of the lane
_BATCH = 24
_CAR = Vehicle((850.0, 650.0), (0.0, 2.7), track_m=1.55)
_TRAFFIC_SPEEDS_M_S = (12.0, 24.0)


@dataclass(frozen=True)
class Journey:
    """`entry_s` is when its front axle comes to the first corner of the deck that it passes.

    Unless it has been `weighed`, its masses are as uncertain as its springs.
    """

    vehicle: Vehicle
    lane_m: float
    direction: int
    entry_s: float
    weighed: bool = False


def draw_traffic(
    deck: Deck, duration_s: float, per_minute: float, truck_share: float, rng: np.random.Generator
) -> list[Journey]:
    """Poisson arrivals, driving on the right."""
    journeys = []
    for entry_s in rng.uniform(0, duration_s, rng.poisson(per_minute * duration_s / 60)):
        kind, load = _CAR, rng.uniform(0.8, 1.6)
        if rng.random() < truck_share:
            kind, load = DUMP_TRUCK, rng.uniform(0.5, 1.2)
        masses_kg = tuple(load * each for each in kind.axle_masses_kg)
        vehicle = replace(
            kind, axle_masses_kg=masses_kg, speed_m_s=rng.uniform(*_TRAFFIC_SPEEDS_M_S)
        )
        side = int(rng.integers(2))
        lane_m = deck.lanes_m[-side] + rng.uniform(-_WANDER_M, _WANDER_M)
        journeys.append(Journey(vehicle, lane_m, 1 - 2 * side, entry_s))
    return journeys


class DeckDynamics:
    """One deck in one season, with its road."""

    def __init__(
        self, deck: Deck, modes: DeckModes, damping_ratios: Floats, rng: np.random.Generator
    ) -> None:
        self.deck, self.modes, self._damping_ratios = deck, modes, damping_ratios
        roughness_m3, step_m = CLASS_A_M3 * 4 ** rng.random(), rng.normal(0, 0.002)
        # One for each wheel track of each direction.
        self._roads = [
            Road.draw(deck.length_m, roughness_m3, _FOOTPRINT_M, rng, step_m) for _ in range(4)
        ]

    def motion(
        self, journeys: Sequence[Journey], duration_s: float, rng: np.random.Generator
    ) -> Floats:
        """Modal accelerations at `RATE_HZ`, [mode, time]."""
        return self.response(self.forces(journeys, duration_s, rng))

    def response(self, forces: Floats, derivative: int = 2) -> Floats:
        poles = poles_of(self.modes.frequencies_hz, self._damping_ratios)
        return respond(poles, forces, RATE_HZ, derivative)

    def forces(
        self, journeys: Sequence[Journey], duration_s: float, rng: np.random.Generator
    ) -> Floats:
        count = round(duration_s * RATE_HZ)
        total = np.zeros((len(self._damping_ratios), count))
        ordered = sorted(journeys, key=lambda each: self.deck.crossing_s(each.vehicle))
        for axles in {len(each.vehicle.axle_masses_kg) for each in journeys}:
            alike = (each for each in ordered if len(each.vehicle.axle_masses_kg) == axles)
            for batch in batched(alike, _BATCH, strict=False):
                crossings = [self._crossing(each, rng) for each in batch]
                forces = modal_forces(crossings, RATE_HZ, _COUPLING_STEP_S)
                for journey, force in zip(batch, forces, strict=True):
                    during = total[:, round(journey.entry_s * RATE_HZ) :][:, : force.shape[1]]
                    during += force[:, : during.shape[1]]
        return total

    def _crossing(self, journey: Journey, rng: np.random.Generator) -> Crossing:
        deck, vehicle = self.deck, journey.vehicle
        tracks_m = np.clip(
            journey.lane_m + np.array([-0.5, 0.5]) * vehicle.track_m, 0, deck.width_m
        )
        factors = tuple(rng.uniform(0.8, 1.2, 5).tolist())
        if journey.weighed:
            factors = (1.0, 1.0, *factors[2:])
        wheels = tuple(
            QuarterCar.carrying(mass_kg / 2, offset_m, factors)
            for mass_kg, offset_m in zip(
                vehicle.axle_masses_kg, vehicle.axle_offsets_m, strict=True
            )
            for _ in tracks_m
        )
        starts_m = deck.lean * tracks_m - (deck.lean * tracks_m).min()
        paths = _Paths(self.modes, tracks_m, starts_m)
        road = _Tracks(self._roads[journey.direction == 1 :: 2], starts_m)
        duration_s = deck.crossing_s(vehicle) + 0.05
        return Crossing(
            paths,
            self._damping_ratios,
            wheels,
            vehicle.speed_m_s,
            0.02,
            duration_s,
            road,
            journey.direction,
        )


class _Paths:
    """Left and right wheels alternate. On a skewed deck, their tracks start at different places."""

    def __init__(self, modes: DeckModes, tracks_m: Floats, starts_m: Floats) -> None:
        length_m = modes.along_m[-1]
        self.frequencies_hz, self.span_m = modes.frequencies_hz, length_m + starts_m.max()
        self._steps = math.ceil(self.span_m / _TABLE_STEP_M) + 2
        along_m = _TABLE_STEP_M * (np.arange(self._steps + 1) - 1) - starts_m[:, None]
        # A tyre comes onto the deck over the length of its footprint.
        on_deck = np.clip(np.minimum(along_m, length_m - along_m) / _FOOTPRINT_M, 0, 1)
        lines = [modes.on_line(y)(x) for y, x in zip(tracks_m, along_m, strict=True)]
        self._table = (lines * on_deck[..., None]).astype(np.float32)

    def at(self, positions_m: Floats, spread_m: float = 0.0) -> Floats:
        steps = np.clip(positions_m / _TABLE_STEP_M + 1, 0, self._steps - 1)
        low, sides = steps.astype(np.intp), np.arange(positions_m.shape[-1]) % 2
        behind, share = self._table[sides, low], (steps - low).astype(np.float32)[..., None]
        shapes: Floats = behind + share * (self._table[sides, low + 1] - behind)
        return shapes


@dataclass(frozen=True, eq=False)
class _Tracks:
    roads: Sequence[Road]
    starts_m: Floats

    def at(self, positions_m: Floats) -> Floats:
        heights = np.empty_like(positions_m)
        for side, (road, start_m) in enumerate(zip(self.roads, self.starts_m, strict=True)):
            heights[:, side::2] = road.at(positions_m[:, side::2] - start_m)
        return heights
