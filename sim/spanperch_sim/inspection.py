"""A whole simulated visit to a girder: one crossing for each configuration."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.crack import Crack
from spanperch_core.errors import InputError
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.load_test_plan import REST_S
from spanperch_core.location import Configuration, Location
from spanperch_core.plan import Plan
from spanperch_core.recording import Channel, Pass, Recording, pass_name
from spanperch_core.vehicle import Vehicle
from spanperch_sim.conditions import FIELD, Conditions
from spanperch_sim.crossing import Crossing, modal_responses
from spanperch_sim.girder import GirderStructure, girder_modes
from spanperch_sim.quarter_car import QuarterCar
from spanperch_sim.road import SMOOTH_ROAD, Road
from spanperch_sim.sensor import DRIFTING, DroneSensors

MAX_CROSSING_S = 60.0
_MODE_COUNT = 10
_RING_DOWN_CYCLES = 17
_MAX_RING_DOWN_S = 4.0
_PASS_INTERVAL_S = 120.0
_BATCH = 16
_VEHICLE = Vehicle()


def simulate_inspection(
    girder: Girder = PAPER_GIRDER,
    cracks: Sequence[Crack] = (),
    configurations: Sequence[Configuration] | None = None,
    vehicle: Vehicle = _VEHICLE,
    conditions: Conditions = FIELD,
    seed: int = 0,
    direction: int = 1,
) -> Recording:
    """A visit to one bridge drawn from the conditions. The recording holds none of the truth."""
    rng = np.random.default_rng(seed)
    structure = replace(conditions.draw_structure(girder, rng), cracks=tuple(cracks))
    damping_ratios = draw_damping(conditions, rng)
    return simulate_visit(
        structure, damping_ratios, configurations, vehicle, conditions, rng, direction
    )


def simulate_load_test(
    girder: Girder,
    cracks: Sequence[Crack],
    plan: Plan,
    vehicle: Vehicle,
    conditions: Conditions = FIELD,
    seed: int = 0,
) -> Recording:
    """The vehicle has been weighed, and the sensors drift."""
    rng = np.random.default_rng(seed)
    structure = replace(conditions.draw_structure(girder, rng), cracks=tuple(cracks))
    damping_ratios, passes = draw_damping(conditions, rng), list[Pass]()
    sensor = conditions.sensor and DRIFTING
    conditions = replace(conditions, sensor=sensor, vehicle_spread=0, lead_in_s=(REST_S, REST_S))
    for speed_m_s, runs in groupby(
        zip(plan.speeds_m_s, plan.configurations, strict=True), itemgetter(0)
    ):
        driven, configurations = replace(vehicle, speed_m_s=speed_m_s), [each for _, each in runs]
        for one in simulate_visit(
            structure, damping_ratios, configurations, driven, conditions, rng
        ).passes:
            passes.append(replace(one, name=pass_name(len(passes)), speed_m_s=speed_m_s))
    return Recording(tuple(passes), girder, vehicle, simulated=True)


def draw_damping(conditions: Conditions, rng: np.random.Generator) -> Floats:
    return rng.uniform(*conditions.damping, _MODE_COUNT)


def simulate_visit(
    structure: GirderStructure,
    damping_ratios: Floats,
    configurations: Sequence[Configuration] | None,
    vehicle: Vehicle,
    conditions: Conditions,
    rng: np.random.Generator,
    direction: int = 1,
) -> Recording:
    """A visit to a given bridge, which lets a baseline and a later visit share one."""
    girder = structure.girder
    if girder.outside_beam_model:
        raise InputError(
            f"only a simple beam can be simulated, and this deck {girder.outside_beam_model[0]}"
        )
    if vehicle.crossing_s(girder.span_m) > MAX_CROSSING_S:
        raise InputError(f"a simulated crossing may take at most {MAX_CROSSING_S:g} s")
    if configurations is None:
        configurations = plan_leapfrog(girder.span_m, girder.span_m / 10).configurations
    crossings = draw_crossings(
        structure, damping_ratios, len(configurations), vehicle, conditions, rng, direction
    )
    fleet = _Fleet(conditions, girder.span_m, rng)
    passes = []
    for index, (configuration, crossing) in enumerate(zip(configurations, crossings, strict=True)):
        if index % _BATCH == 0:
            responses = modal_responses(crossings[index : index + _BATCH], conditions.rate_hz)
        channels = fleet.record(
            configuration, crossing, responses[index % _BATCH], index * _PASS_INTERVAL_S
        )
        passes.append(Pass(pass_name(index), channels, direction))
    return Recording(tuple(passes), girder, vehicle, simulated=True)


def draw_crossings(
    structure: GirderStructure,
    damping_ratios: Floats,
    count: int,
    vehicle: Vehicle,
    conditions: Conditions,
    rng: np.random.Generator,
    direction: int = 1,
) -> list[Crossing]:
    """One vehicle on one road, at a new speed each time."""
    span_m = structure.girder.span_m
    modes = girder_modes(structure, _MODE_COUNT)
    # What the sensor's anti-alias filter would remove must not fold back into the record.
    modes.nodal_shapes[:, modes.frequencies_hz > 0.45 * conditions.rate_hz] = 0
    factors = 1 + conditions.vehicle_spread * rng.uniform(-1, 1, 5)
    axles = tuple(
        QuarterCar.carrying(mass_kg, offset_m, tuple(factors))
        for mass_kg, offset_m in zip(vehicle.axle_masses_kg, vehicle.axle_offsets_m, strict=True)
    )
    road = SMOOTH_ROAD
    if conditions.roughness_m3 or conditions.joint_step_sd_m:
        step_m = rng.normal(0, conditions.joint_step_sd_m)
        road = Road.draw(span_m, conditions.roughness_m3, conditions.footprint_m, rng, step_m)
    ring_down_s = min(_RING_DOWN_CYCLES / modes.frequencies_hz[0], _MAX_RING_DOWN_S)
    crossings = []
    for _ in range(count):
        mean_speed = vehicle.speed_m_s * (1 + conditions.speed_spread * rng.uniform(-1, 1))
        change = mean_speed * np.clip(rng.normal(0, conditions.speed_change_sd), -0.4, 0.4)
        crossing_s = replace(vehicle, speed_m_s=mean_speed).crossing_s(span_m)
        entry_s = rng.uniform(*conditions.lead_in_s)
        frequency_factor = np.sqrt(rng.normal(1, conditions.modulus_drift_sd))
        crossing = Crossing(
            modes,
            damping_ratios,
            axles,
            speed_m_s=mean_speed - change / 2,
            entry_s=entry_s,
            duration_s=entry_s + crossing_s + ring_down_s,
            road=road,
            direction=direction,
            load_spread_m=conditions.footprint_m if conditions.spread_load else 0.0,
            speed_gain_m_s2=change / crossing_s,
            frequency_factor=frequency_factor,
        )
        crossings.append(crossing)
    return crossings


class _Fleet:
    """The drones' sensors. A drone that holds keeps its tilt and its position error."""

    def __init__(self, conditions: Conditions, span_m: float, rng: np.random.Generator) -> None:
        self._conditions = conditions
        self._span_m = span_m
        self._rng = rng
        self._sensors = DroneSensors(conditions.sensor, rng)
        self._planned_m: Configuration = {}
        self._actual_m: dict[int, float] = {}

    def record(
        self, configuration: Configuration, crossing: Crossing, response: Floats, start_s: float
    ) -> tuple[Channel, ...]:
        channels = []
        for drone, place in sorted(configuration.items()):
            if (position_m := Location.of(place).along_m) is None:
                raise InputError(f"{place!r} is not a distance along the girder")
            if self._planned_m.get(drone) != position_m:
                self._perch(drone, position_m)
            vertical = crossing.modes.at(np.array(self._actual_m[drone])) @ response
            channel = self._sensors.channel(drone, vertical, self._conditions.rate_hz, start_s)
            channels.append(channel.moved_to(Location(position_m)))
        self._planned_m = configuration
        return tuple(channels)

    def _perch(self, drone: int, position_m: float) -> None:
        if not 0 <= position_m <= self._span_m:
            raise InputError(f"the perch at {position_m:g} m is off the {self._span_m:g} m span")
        actual_m = self._rng.normal(position_m, self._conditions.position_sd_m)
        self._actual_m[drone] = float(np.clip(actual_m, 0, self._span_m))
        self._sensors.perch(drone)
