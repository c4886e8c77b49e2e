"""Where a visit has got to, as plain values for a view."""

from dataclasses import dataclass, field
from typing import Literal

from spanperch.station.drone_assignment import Step
from spanperch.station.status import DroneStatus
from spanperch_core.finding import PassFault
from spanperch_core.location import Location

type Stage = Literal[
    "move", "ready", "repeat", "recording", "downloading", "checking", "done", "failed"
]
_LOW_BATTERY_PCT = 35
_PERCH_WARNING_S = 60.0


@dataclass(frozen=True)
class VisitState:
    """`instruction` says what to do next, in one or two sentences.

    In "move", `steps[0]` is the one to do now. In "ready" and "repeat" a crossing starts a pass by
    itself, as does `start_pass`. `faults` are of the last pass, which is to be repeated unless the
    operator calls `keep_pass`. In "done" the file is finished, and `steps` bring the drones down.
    `configuration` indexes the plan's. `fraction` is of the pass being recorded or downloaded.
    `assignment` maps the plan's drone numbers to sensors. `can_repeat` offers `repeat_pass`.
    `perches` has where each of those sensors really is, if it is perched.
    """

    stage: Stage
    instruction: str
    configuration: int
    passes_kept: int
    fraction: float
    steps: tuple[Step, ...]
    faults: tuple[PassFault, ...]
    warnings: tuple[str, ...]
    assignment: dict[int, str]
    can_repeat: bool = False
    perches: dict[str, Location] = field(default_factory=dict)


def drone_warnings(drone: DroneStatus) -> list[str]:
    name = f"Drone {drone.sensor}"
    warnings = []
    if drone.lost:
        return [f"{name} has not been heard for {drone.heartbeat_age_s:.0f} s."]
    if drone.perch_left_s is not None and drone.perch_left_s < 0:
        warnings.append(f"{name} has been perched too long. Release it, and perch it again.")
    elif drone.perch_left_s is not None and drone.perch_left_s < _PERCH_WARNING_S:
        warnings.append(f"{name} has under a minute left on its perch.")
    if drone.hazards:
        warnings.append(f"{name} is not safe to perch: {'; '.join(drone.hazards)}.")
    if drone.battery_pct is not None and drone.battery_pct < _LOW_BATTERY_PCT:
        warnings.append(f"{name}'s battery is at {drone.battery_pct}%. Swap it at its next move.")
    if drone.perch_quality not in ("good", "unknown"):
        warnings.append(f"{name}'s sensor is {drone.perch_quality}. Perch it again, or swap it.")
    return warnings
