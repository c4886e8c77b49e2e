"""What a visit sets out to do, and how that is kept in its recording so that it can resume."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spanperch.station.placement import Place, placement_at
from spanperch.station.take import MAX_PASS_S
from spanperch_core.bridge import Bridge, Girder, Vehicle
from spanperch_core.errors import InputError, require_between
from spanperch_core.journal_recovery import SET_ASIDE
from spanperch_core.plan import MAX_DRONES
from spanperch_core.recording import Attributes, Recording

PRE_TRIGGER_S = 0.5
CONFIGURATION = "configuration"  # a pass's attribute: its index in the plan
_PLAN = "visit_plan"
_SLOWEST_DRIVER = 1.25
_RING_DOWN_CYCLES = 20


@dataclass(frozen=True)
class VisitPlan:
    """Each configuration maps the plan's drone numbers to places: `Plan.configurations` will do.

    With `timed_s`, or with no girder and vehicle, passes are started by hand and last that long.
    `attributes` go on the recording, and on each pass.
    """

    configurations: Sequence[Mapping[int, Place]]
    bridge: Bridge | None = None
    vehicle: Vehicle | None = None
    timed_s: float | None = None
    attributes: Attributes = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.configurations or not all(self.configurations):
            raise InputError("a visit needs at least one configuration, each with a drone")
        for configuration in self.configurations:
            for drone, place in configuration.items():
                require_between("a drone's number", drone, 1, MAX_DRONES)
                placement_at(place, self.bridge, "plan")
        require_between("the length of a pass", self.pass_s, 0.1, MAX_PASS_S, "s")

    @property
    def crossed(self) -> tuple[Girder, Vehicle] | None:
        """None where passes are timed."""
        if self.timed_s is None and isinstance(self.bridge, Girder) and self.vehicle:
            return self.bridge, self.vehicle
        return None

    @property
    def pass_s(self) -> float:
        if not self.crossed:
            return 60.0 if self.timed_s is None else self.timed_s
        girder, vehicle = self.crossed
        ring_down_s = min(max(_RING_DOWN_CYCLES / girder.first_frequency_hz, 1.0), 15.0)
        crossing_s = _SLOWEST_DRIVER * vehicle.crossing_s(girder.span_m)
        return PRE_TRIGGER_S + 0.2 + crossing_s + ring_down_s

    def about(self) -> Recording:
        stored = {"configurations": list(map(dict, self.configurations)), "timed_s": self.timed_s}
        attributes = {**self.attributes, _PLAN: json.dumps(stored)}
        return Recording((), self.bridge, self.vehicle, attributes=attributes)


def stored_plan(recording: Recording) -> VisitPlan:
    try:
        stored = json.loads(str(recording.attributes[_PLAN]))
        configurations = [
            {int(drone): place for drone, place in each.items()}
            for each in stored["configurations"]
        ]
        return VisitPlan(configurations, recording.bridge, recording.vehicle, stored["timed_s"])
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{recording.label}: holds no visit that can be resumed") from error


def recorded_configurations(recording: Recording) -> set[int]:
    kept = (one.attributes for one in recording.passes if SET_ASIDE not in one.attributes)
    return {index for values in kept if isinstance(index := values.get(CONFIGURATION), int)}


def configurations_left(recording: Recording) -> int:
    """More than 0 if the recording is of an interrupted visit, which `Visit.resume` continues."""
    if _PLAN not in recording.attributes:
        return 0
    planned = range(len(stored_plan(recording).configurations))
    return len(set(planned) - recorded_configurations(recording))
