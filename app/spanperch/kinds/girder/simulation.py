"""A beam with planted cracks."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from spanperch.kinds.simulation import Simulation
from spanperch.units import Units
from spanperch_core.crack import Crack
from spanperch_core.errors import InputError
from spanperch_core.finding import Finding
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.load_test_plan import Runs, plan_load_test
from spanperch_core.plan import Plan
from spanperch_core.recording import Recording
from spanperch_core.vehicle import Vehicle
from spanperch_sim.conditions import CONDITIONS
from spanperch_sim.inspection import simulate_inspection, simulate_load_test

DEMO_CRACKS = (Crack(5.0, 15.0),)


@dataclass(frozen=True)
class GirderSimulation(Simulation):
    """`conditions` is a key of the simulator's `CONDITIONS`."""

    activity: ClassVar[str] = "The vehicle crosses"

    cracks: tuple[Crack, ...] = DEMO_CRACKS
    conditions: str = "field"
    bridge: Girder = PAPER_GIRDER
    vehicle: Vehicle = field(default_factory=Vehicle)
    spacing_m: float = 1.0
    drones: int = 3
    direction: int = 1
    runs: Runs | None = None  # of a load test

    def __post_init__(self) -> None:
        if self.conditions not in CONDITIONS:
            raise InputError(f"a girder's conditions are {', '.join(CONDITIONS)}")
        for crack in self.cracks:
            crack.require_on(self.bridge.span_m)

    @cached_property
    def plan(self) -> Plan:
        if self.runs:
            return plan_load_test(self.bridge, self.vehicle, self.runs, self.drones)
        return plan_leapfrog(self.bridge.span_m, self.spacing_m, self.drones, self.vehicle)

    @property
    def errors(self) -> tuple[float, float]:
        conditions = CONDITIONS[self.conditions]
        return conditions.position_sd_m, conditions.sensor.clock_sd_s if conditions.sensor else 0.0

    def recording(self, seed: int) -> Recording:
        configurations, conditions = self.plan.configurations, CONDITIONS[self.conditions]
        if self.runs:
            return simulate_load_test(
                self.bridge, self.cracks, self.plan, self.vehicle, conditions, seed
            )
        return simulate_inspection(
            self.bridge, self.cracks, configurations, self.vehicle, conditions, seed, self.direction
        )

    def against(self, finding: Finding, units: Units) -> str:
        lines = []
        for crack in self.cracks:
            line = f"Planted: {crack.severity_pct:g}% at {units.length.text(crack.location_m)}."
            misses = [
                (abs(f.location_m - crack.location_m), abs(f.severity_pct - crack.severity_pct))
                for f in finding.cracks
            ]
            if misses:
                distance, points = units.length.text(min(misses)[0]), min(misses)[1]
                line += f" The nearest finding is {distance} and {points:.1f} points off."
            lines.append(line if misses else f"{line} It was not found.")
        return "\n".join(lines) or "No crack was planted."
