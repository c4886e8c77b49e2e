"""Simulated drones under a simulated bridge, in real time, with vehicles crossing regularly."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from spanperch.station.simulated_drone import SimulatedClock, SimulatedCraft
from spanperch_core.arrays import Floats
from spanperch_core.crack import Crack
from spanperch_core.errors import require_between
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.location import Location
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_core.vehicle import Vehicle
from spanperch_firmware_bridge.agent import Agent, run_agents
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.sources import Counts, Run, SampleSource
from spanperch_firmware_bridge.wire import BLOCK_NS, BLOCK_SAMPLES, SAMPLE_NS
from spanperch_sim.conditions import FIELD
from spanperch_sim.crossing import modal_responses
from spanperch_sim.inspection import MAX_CROSSING_S, draw_crossings, draw_damping
from spanperch_sim.sensor import Accelerometer, SensorGrade

MAX_DRONES = 64
_GRADE = SensorGrade()
_FLIGHT_S = 0.3
_SETTLING_CYCLES = 50
_LONGEST_S = 120
_ROTOR_SHAKE_M_S2 = 4.0


@dataclass(frozen=True)
class FleetSettings:
    """The vehicle crosses once in `every_s`, or by default once the bridge is still again.

    Without `gnss`, each drone's clock is offset and drifts.
    """

    drones: int = 3
    first_id: int = 1
    seconds: float = math.inf
    seed: int = 0
    cracks: Sequence[Crack] = ()
    girder: Girder = PAPER_GIRDER
    vehicle: Vehicle = field(default_factory=Vehicle)
    spacing_m: float = 1.0
    every_s: float | None = None
    gnss: bool = True

    def __post_init__(self) -> None:
        require_between("the number of drones", self.drones, 1, MAX_DRONES)
        require_between("the first system id", self.first_id, 1, 255 - self.drones)
        require_between("the time to stream", self.seconds, 0.01, math.inf, "s")
        require_between("the spacing", self.spacing_m, 0.001, math.inf, "m")
        require_between("the time of a crossing", self._crossing_s, 0, MAX_CROSSING_S, "s")
        shortest_s = math.ceil(2 + 1.2 * self._crossing_s)
        require_between("the time between crossings", self.period_s, shortest_s, _LONGEST_S, "s")
        for crack in self.cracks:
            crack.require_on(self.girder.span_m)

    @property
    def period_s(self) -> float:
        settled_s = 3 + 1.2 * self._crossing_s + _SETTLING_CYCLES / self.girder.first_frequency_hz
        return min(math.ceil(settled_s), _LONGEST_S) if self.every_s is None else self.every_s

    @property
    def _crossing_s(self) -> float:
        return self.vehicle.crossing_s(self.girder.span_m)


class Traffic(Protocol):
    """What shakes the bridge, a `period` of samples at a time."""

    period: int

    def perches(self, drones: int) -> Sequence[Location]:
        """Where the drones start."""

    def vertical_m_s2(self, cycle: int, perch: Location) -> Floats: ...


class _BeamTraffic:
    """One bridge, road and vehicle, drawn from the field conditions. Each period has a crossing."""

    def __init__(self, settings: FleetSettings) -> None:
        rng = np.random.default_rng(settings.seed)
        girder, vehicle = settings.girder, settings.vehicle
        structure = replace(FIELD.draw_structure(girder, rng), cracks=tuple(settings.cracks))
        damping_ratios = draw_damping(FIELD, rng)
        (crossing,) = draw_crossings(structure, damping_ratios, 1, vehicle, FIELD, rng)
        self.period = round(settings.period_s * SAMPLE_RATE_HZ)
        self._settings = settings
        self._crossing = replace(
            crossing, speed_m_s=vehicle.speed_m_s, duration_s=settings.period_s + 0.01
        )
        self._latest: tuple[int, Floats] = (-1, np.empty(0))

    def perches(self, drones: int) -> list[Location]:
        """`spacing_m` apart, or closer if they would not all fit."""
        spacing_m = min(self._settings.spacing_m, self._settings.girder.span_m / (drones + 1))
        return [Location(round(spacing_m * (index + 1), 9)) for index in range(drones)]

    def vertical_m_s2(self, cycle: int, perch: Location) -> Floats:
        position_m = perch.along_m or 0.0
        if self._latest[0] != cycle:
            rng = np.random.default_rng([self._settings.seed, 0, cycle])
            speed_m_s = self._crossing.speed_m_s * (1 + FIELD.speed_spread * rng.uniform(-1, 1))
            crossing = replace(self._crossing, speed_m_s=speed_m_s, entry_s=rng.uniform(1, 1.3))
            self._latest = (cycle, modal_responses([crossing])[0][:, : self.period])
        if not 0 <= position_m <= self._settings.girder.span_m:
            return np.zeros(self.period)
        return np.asarray(self._crossing.modes.at(np.array(position_m)) @ self._latest[1])


class _Sensor(SampleSource):
    """Until the drone is moved, its samples depend on the seed alone."""

    simulated = True
    scale_m_s2 = _GRADE.scale_m_s2
    sensor_rate_hz = SAMPLE_RATE_HZ
    sampling_sd_s = 0.0

    def __init__(
        self, traffic: Traffic, clock: SimulatedClock, settings: FleetSettings, drone: int
    ) -> None:
        self.ended = False
        self._traffic = traffic
        self._clock = clock
        self._rng = np.random.default_rng([settings.seed, drone])
        self._device = Accelerometer.draw(_GRADE, self._rng)
        self._perch: Location | None = None
        self._total = np.ceil(settings.seconds * SAMPLE_RATE_HZ / BLOCK_SAMPLES) * BLOCK_SAMPLES
        self._origin = self._given = 0
        self._cycle: tuple[int, Counts] | None = None

    def start(self, counter_ns: int) -> None:
        self._origin = self._clock.reading_at(counter_ns) // BLOCK_NS * BLOCK_SAMPLES

    def move(self, perch: Location | None) -> None:
        self._perch = perch
        if perch is not None:
            along_m = self._rng.normal(perch.along_m or 0, FIELD.position_sd_m)
            self._perch = replace(perch, along_m=along_m)
            self._device = self._device.perched_again(self._rng)
        self._cycle = None

    def read(self) -> list[Run]:
        due = int(min(self._clock.now_ns() // SAMPLE_NS - self._origin, self._total))
        runs = []
        while self._given < due:
            cycle, at = divmod(self._given, self._traffic.period)
            counts = self.counts(cycle)[at : at + due - self._given]
            runs.append(Run(self._origin + self._given, counts))
            self._given += len(counts)
        self.ended = bool(self._given >= self._total)
        return runs

    def counts(self, cycle: int) -> Counts:
        if self._cycle is None or self._cycle[0] != cycle:
            if self._perch is None:
                vertical: Floats = self._rng.normal(0, _ROTOR_SHAKE_M_S2, self._traffic.period)
            else:
                vertical = self._traffic.vertical_m_s2(cycle, self._perch)
            self._cycle = (cycle, self._device.measure(vertical, self._rng))
        return self._cycle[1]


class Fleet:
    """With no `traffic`, they are under the settings' girder."""

    def __init__(
        self, endpoint: Endpoint, settings: FleetSettings, traffic: Traffic | None = None
    ) -> None:
        self.agents: list[Agent] = []
        self._endpoint = endpoint
        self._sensors: list[_Sensor] = []
        traffic = traffic or _BeamTraffic(settings)
        rng = np.random.default_rng(settings.seed)
        for index, perch in enumerate(traffic.perches(settings.drones)):
            clock = SimulatedClock(_GRADE.clock_sd_s)
            if not settings.gnss:
                offset_ns = int(rng.integers(10**5)) * BLOCK_NS
                clock = SimulatedClock(offset_ns=offset_ns, drift=rng.normal(0, 20e-6))
            drone = settings.first_id + index
            sensor = _Sensor(traffic, clock, settings, drone)
            craft = SimulatedCraft(_FLIGHT_S, sensor.move)
            agent = Agent(endpoint, drone, sensor, craft, clock, sharing=settings.drones)
            sensor.move(perch)
            sensor.counts(0)
            agent.note_perch(perch)
            self.agents.append(agent)
            self._sensors.append(sensor)

    def run(self, stop: threading.Event) -> None:
        started_ns = time.perf_counter_ns()
        for sensor in self._sensors:
            sensor.start(started_ns)
        run_agents(self._endpoint, self.agents, stop)
