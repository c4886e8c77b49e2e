"""A whole simulated visit to a deck, under a test truck or ordinary traffic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.deck import Deck
from spanperch_core.errors import require_between
from spanperch_core.load_test_plan import REST_S
from spanperch_core.location import Layout, Location
from spanperch_core.plan import Plan
from spanperch_core.recording import SAMPLE_RATE_HZ, Channel, Pass, Recording, pass_name
from spanperch_core.sections import DUMP_TRUCK
from spanperch_core.vehicle import Vehicle
from spanperch_sim.conditions import Range
from spanperch_sim.deck import DeckStructure, SoftBearing, Zone, draw_as_built, in_another_season
from spanperch_sim.deck_modes import DeckModes, deck_modes
from spanperch_sim.deck_traffic import RATE_HZ, DeckDynamics, Journey, draw_traffic
from spanperch_sim.sensor import DRIFTING, DroneSensors, SensorGrade

_HIGHEST_HZ = 200.0
_RING_DOWN_CYCLES, _RING_DOWN_S = 25, (3.0, 8.0)
_PASS_INTERVAL_S = 300.0


@dataclass(frozen=True)
class DeckConditions:
    """With no `sensor`, channels are plain vertical accelerations. `as_built` departs from the
    drawings. Traffic is `per_minute` vehicles, of which `truck_share` are trucks."""

    sensor: SensorGrade | None = field(default_factory=SensorGrade)
    as_built: bool = True
    position_sd_m: float = 0.04
    damping: Range = (0.01, 0.03)
    speed_spread: float = 0.15
    frequency_drift_sd: float = 0.001  # between the passes of a visit
    per_minute: float = 8.0
    truck_share: float = 1 / 7


DECK_CONDITIONS = {
    "field": DeckConditions(),
    "asbuilt": DeckConditions(),
    "ideal": DeckConditions(None, False, 0.0, (0.02, 0.02), 0.0, 0.0),
}


def draw_deck(
    deck: Deck, conditions: DeckConditions, seed: int, season: int = 0
) -> tuple[DeckStructure, np.random.Generator]:
    """The seed's own bridge in one of its seasons, and the generator for that season's visit."""
    structure = DeckStructure(deck)
    rng = np.random.default_rng([seed, 1, season])
    if conditions.as_built:
        structure = in_another_season(draw_as_built(deck, np.random.default_rng(seed)), rng)
    return structure, rng


def simulate_deck(
    deck: Deck,
    plan: Plan,
    zones: Sequence[Zone] = (),
    soft_bearings: Sequence[SoftBearing] = (),
    vehicle: Vehicle | None = None,
    seed: int = 0,
    season: int = 0,
    rate_hz: float = SAMPLE_RATE_HZ,
    conditions: DeckConditions = DECK_CONDITIONS["field"],
) -> Recording:
    """One seed is one bridge as built, and each season is another visit to it."""
    require_between("the rate", rate_hz, 200, SAMPLE_RATE_HZ, "Hz")
    require_between("the season", season, 0, 1e6)
    structure, rng = draw_deck(deck, conditions, seed, season)
    structure = replace(structure, zones=tuple(zones), soft_bearings=tuple(soft_bearings))
    modes = audible_modes(structure, rate_hz)
    return simulate_deck_visit(deck, modes, plan, vehicle, conditions, rng, rate_hz)


def audible_modes(structure: DeckStructure, rate_hz: float = RATE_HZ) -> DeckModes:
    """Those that a sensor's anti-alias filter would let through."""
    count = 12 + 10 * len(structure.deck.spans_m)
    return deck_modes(structure, count).below(min(_HIGHEST_HZ, 0.45 * rate_hz))


def simulate_deck_visit(
    deck: Deck,
    modes: DeckModes,
    plan: Plan,
    vehicle: Vehicle | None,
    conditions: DeckConditions,
    rng: np.random.Generator,
    rate_hz: float = RATE_HZ,
) -> Recording:
    """Timed passes are under traffic. In the others, `vehicle` takes the plan's lanes."""
    damping_ratios = rng.uniform(*conditions.damping, len(modes.frequencies_hz))
    if plan.speeds_m_s and conditions.sensor:
        conditions = replace(conditions, sensor=DRIFTING)
    dynamics, fleet = DeckDynamics(deck, modes, damping_ratios, rng), _Fleet(conditions, rng)
    vehicle = None if plan.record_s else vehicle or DUMP_TRUCK
    passes = []
    for index, layout in enumerate(plan.layouts):
        one_pass = Pass(pass_name(index), (), excitation="ambient")
        if vehicle:
            lane_m = plan.lanes_m[index]
            direction = deck.direction_in(lane_m)
            ordered_m_s = plan.speeds_m_s[index] if plan.speeds_m_s else None
            speed_m_s = (ordered_m_s or vehicle.speed_m_s) * (
                1 + conditions.speed_spread * rng.uniform(-1, 1)
            )
            driven, entry_s = replace(vehicle, speed_m_s=speed_m_s), rng.uniform(0.8, 1.2)
            entry_s += REST_S * bool(ordered_m_s)
            ring_down_s = np.clip(_RING_DOWN_CYCLES / modes.frequencies_hz[0], *_RING_DOWN_S)
            journeys = [Journey(driven, lane_m, direction, entry_s, weighed=bool(ordered_m_s))]
            duration_s = entry_s + deck.crossing_s(driven) + ring_down_s
            one_pass = replace(
                one_pass,
                direction=direction,
                excitation="vehicle",
                lane_offset_m=lane_m,
                speed_m_s=ordered_m_s,
            )
        else:
            duration_s = plan.record_s or 0.0
            journeys = draw_traffic(
                deck, duration_s, conditions.per_minute, conditions.truck_share, rng
            )
        # Running the clock faster raises every frequency, as a cooler hour does.
        pace = rng.normal(1, conditions.frequency_drift_sd)
        motion = dynamics.motion(journeys, duration_s * pace, rng)
        for location in layout.values():
            deck.require_perch(location)
        count, start_s = round(duration_s * rate_hz), index * _PASS_INTERVAL_S
        channels = fleet.record(layout, modes, motion, count, rate_hz, start_s)
        passes.append(replace(one_pass, channels=tuple(channels)))
    return Recording(tuple(passes), deck, vehicle, simulated=True)


class _Fleet:
    """A drone that holds keeps its tilt and its position's error."""

    def __init__(self, conditions: DeckConditions, rng: np.random.Generator) -> None:
        self._conditions, self._rng = conditions, rng
        self._sensors = DroneSensors(conditions.sensor, rng)
        self._layout: Layout = {}
        self._actual: dict[int, Location] = {}

    def record(
        self,
        layout: Layout,
        modes: DeckModes,
        motion: Floats,
        count: int,
        rate_hz: float,
        start_s: float,
    ) -> Iterator[Channel]:
        from scipy.signal import resample

        drones = sorted(layout)
        for drone in (each for each in drones if self._layout.get(each) != layout[each]):
            error_m = self._rng.normal(0, self._conditions.position_sd_m)
            self._actual[drone] = replace(
                layout[drone], along_m=(layout[drone].along_m or 0) + error_m
            )
            self._sensors.perch(drone)
        self._layout = layout
        verticals = modes.at(self._actual[drone] for drone in drones) @ motion
        for drone, vertical in zip(drones, verticals, strict=True):
            channel = self._sensors.channel(drone, resample(vertical, count), rate_hz, start_s)
            yield channel.moved_to(layout[drone])
