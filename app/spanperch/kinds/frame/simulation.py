"""A frame with weakened piers."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from spanperch.kinds.simulation import Simulation
from spanperch.units import Units
from spanperch_core.errors import InputError
from spanperch_core.finding import Finding
from spanperch_core.frame import PAPER_FRAME, Frame
from spanperch_core.frame_evidence import PierState
from spanperch_core.frame_plan import plan_frame
from spanperch_core.piers import state_losses
from spanperch_core.plan import Plan
from spanperch_core.recording import Recording
from spanperch_sim.frame_inspection import FRAME_CONDITIONS, simulate_frame_inspection


@dataclass(frozen=True)
class FrameSimulation(Simulation):
    """With `all_at_once`, there is a sensor at every point, whatever the perch limit."""

    activity: ClassVar[str] = "The ground shakes the piers"

    states: tuple[PierState, ...]
    drones: int
    record_s: float
    bridge: Frame = PAPER_FRAME
    conditions: str = "field"
    all_at_once: bool = False

    def __post_init__(self) -> None:
        if self.conditions not in FRAME_CONDITIONS:
            raise InputError(f"a frame's conditions are {', '.join(FRAME_CONDITIONS)}")
        state_losses(self.bridge, self.states)  # refuses the wrong number of states

    @cached_property
    def plan(self) -> Plan:
        return plan_frame(self.bridge, self.drones, self.record_s)

    @property
    def errors(self) -> tuple[float, float]:
        sensor = FRAME_CONDITIONS[self.conditions].sensor
        return 0.0, sensor.clock_sd_s if sensor else 0.0

    def recording(self, seed: int) -> Recording:
        configurations = None if self.all_at_once else self.plan.configurations
        conditions = FRAME_CONDITIONS[self.conditions]
        return simulate_frame_inspection(
            self.bridge, self.states, configurations, self.record_s, conditions, seed
        )

    def against(self, finding: Finding, units: Units) -> str:
        return f"Planted: {', '.join(f'pier {k} {s}' for k, s in enumerate(self.states, 1))}."
