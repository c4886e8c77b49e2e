"""What shakes a simulated deck under a live fleet."""

from dataclasses import replace
from itertools import cycle, islice

import numpy as np
from scipy.signal import resample

from spanperch.kinds.deck.simulation import DeckSimulation
from spanperch_core.arrays import Floats
from spanperch_core.errors import require_between
from spanperch_core.location import Location
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_sim.deck_inspection import DECK_CONDITIONS, audible_modes, draw_deck
from spanperch_sim.deck_traffic import DeckDynamics, Journey, draw_traffic

_SETTLING_S, _TRAFFIC_S = 12.0, 12.0
_BUSY_PER_MINUTE, _TRUCK_SHARE = 15.0, 0.3  # while it lasts; then the deck is left to settle


class DeckTraffic:
    """In each period, the test truck takes the next lane, or else some ordinary traffic passes."""

    def __init__(self, simulation: DeckSimulation, seed: int, every_s: float | None) -> None:
        self._simulation, self._seed, deck = simulation, seed, simulation.bridge
        conditions, vehicle = DECK_CONDITIONS[simulation.conditions], simulation.vehicle
        structure, rng = draw_deck(deck, conditions, seed, simulation.season)
        planted = replace(structure, zones=simulation.zones, soft_bearings=simulation.soft_bearings)
        self._modes = audible_modes(planted)
        damping_ratios = rng.uniform(*conditions.damping, len(self._modes.frequencies_hz))
        self._dynamics = DeckDynamics(deck, self._modes, damping_ratios, rng)
        busy_s = 1 + deck.crossing_s(vehicle) if vehicle else _TRAFFIC_S
        self._period_s = round(busy_s + _SETTLING_S if every_s is None else every_s)
        require_between("the time between crossings", self._period_s, round(busy_s + 3), 120, "s")
        self.period = round(self._period_s * SAMPLE_RATE_HZ)
        self._latest: tuple[int, Floats] = (-1, np.empty(0))

    def perches(self, drones: int) -> list[Location]:
        """The plan's first. Any spare drone is on one of its other perches."""
        layouts = self._simulation.plan.layouts
        first = [layouts[0][drone] for drone in sorted(layouts[0])]
        others = (at for layout in layouts[1:] for at in layout.values())
        return list(islice(cycle(dict.fromkeys([*first, *others])), drones))

    def vertical_m_s2(self, cycle: int, perch: Location) -> Floats:
        deck, vehicle = self._simulation.bridge, self._simulation.vehicle
        if self._latest[0] != cycle:
            rng = np.random.default_rng([self._seed, 0, cycle])
            if vehicle:
                lanes_m = self._simulation.plan.lanes_m
                lane_m = lanes_m[cycle % len(lanes_m)]
                journeys = [Journey(vehicle, lane_m, deck.direction_in(lane_m), 1.0, weighed=True)]
            else:
                journeys = draw_traffic(deck, _TRAFFIC_S, _BUSY_PER_MINUTE, _TRUCK_SHARE, rng)
            self._latest = (cycle, self._dynamics.motion(journeys, self._period_s, rng))
        if not 0 <= (perch.along_m or 0) <= deck.length_m:
            return np.zeros(self.period)
        return np.asarray(resample(self._modes.at([perch])[0] @ self._latest[1], self.period))
