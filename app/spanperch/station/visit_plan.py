"""What a visit sets out to do, and how that is kept in its recording so that it can resume."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from spanperch.station.placement import placement_at
from spanperch.station.recorder import MAX_PASS_S
from spanperch_core.bridge import Bridge
from spanperch_core.errors import InputError, require_between
from spanperch_core.journal_recovery import SET_ASIDE
from spanperch_core.load_test_plan import REST_S
from spanperch_core.location import Layout, configurations_of, layouts_of
from spanperch_core.plan import MAX_DRONES, MAX_PERCH_S
from spanperch_core.recording import Attributes, Recording
from spanperch_core.structure import Excitation
from spanperch_core.vehicle import ExpectedCrossing, Vehicle

_PRE_TRIGGER_S = 0.5
CONFIGURATION = "configuration"  # a pass's attribute: its index in the plan
_PLAN = "visit_plan"
_SLOWEST_DRIVER = 1.25
_RING_DOWN_CYCLES = 20


@dataclass(frozen=True)
class VisitPlan:
    """Each layout maps the plan's drone numbers to locations, as `Plan.layouts` does.

    With `timed_s`, or with no girder and vehicle, passes are started by hand and last that long.
    `temperature_c` goes on the recording, and on each pass. `lanes_m` and `speeds_m_s` are as in
    a `Plan`.
    """

    layouts: Sequence[Layout]
    bridge: Bridge | None = None
    vehicle: Vehicle | None = None
    timed_s: float | None = None
    temperature_c: float | None = None
    lanes_m: Sequence[float] = ()
    max_perch_s: float = MAX_PERCH_S
    speeds_m_s: Sequence[float] = ()

    def __post_init__(self) -> None:
        if not self.layouts or not all(self.layouts):
            raise InputError("a visit needs at least one configuration, each with a drone")
        for configuration in self.layouts:
            for drone, place in configuration.items():
                require_between("a drone's number", drone, 1, MAX_DRONES)
                placement_at(place, self.bridge, "plan")
        if {len(self.lanes_m), len(self.speeds_m_s)} - {0, len(self.layouts)}:
            raise InputError("a visit needs a lane and a speed for each of its passes, or for none")
        require_between("the length of a pass", self.pass_s, 0.1, MAX_PASS_S, "s")

    @property
    def crossed(self) -> ExpectedCrossing | None:
        """None where passes are timed."""
        if self.timed_s is None and self.bridge:
            return self.bridge.expected_crossing(self.vehicle)
        return None

    @property
    def excitation(self) -> Excitation | None:
        """None where the plan does not tell."""
        is_ambient = self.bridge and self.bridge.excitation == "ambient"
        return "vehicle" if self.crossed else "ambient" if is_ambient else None

    @property
    def waits_for_traffic(self) -> bool:
        """Whether a pass ends once it holds enough, which may be before or after its time."""
        return bool(self.excitation == "ambient" and self.bridge and self.bridge.takes_vehicle)

    @property
    def pre_trigger_s(self) -> float:
        return REST_S if self.speeds_m_s else _PRE_TRIGGER_S

    @property
    def pass_s(self) -> float:
        if not self.crossed:
            return 60.0 if self.timed_s is None else self.timed_s
        ring_down_s = min(max(_RING_DOWN_CYCLES / self.crossed.first_frequency_hz, 1.0), 15.0)
        crossing_s = _SLOWEST_DRIVER * self.crossed.duration_s
        if self.vehicle and self.speeds_m_s:
            crossing_s *= self.vehicle.speed_m_s / min(self.speeds_m_s)
            ring_down_s = max(ring_down_s, REST_S)
        return self.pre_trigger_s + 0.2 + crossing_s + ring_down_s

    def about(self) -> Recording:
        stored: dict[str, object] = {
            "configurations": configurations_of(self.layouts),
            "timed_s": self.timed_s,
        }
        stored |= {"lanes_m": list(self.lanes_m), "max_perch_s": self.max_perch_s}
        stored |= {"speeds_m_s": list(self.speeds_m_s)}
        noted = {} if self.temperature_c is None else {"temperature_c": self.temperature_c}
        attributes: Attributes = {**noted, _PLAN: json.dumps(stored)}
        return Recording((), self.bridge, self.vehicle, attributes=attributes)


def stored_plan(recording: Recording) -> VisitPlan:
    try:
        stored = json.loads(str(recording.attributes[_PLAN]))
        configurations = [
            {int(drone): place for drone, place in each.items()}
            for each in stored["configurations"]
        ]
        return VisitPlan(
            layouts_of(configurations),
            recording.bridge,
            recording.vehicle,
            stored["timed_s"],
            lanes_m=tuple(map(float, stored.get("lanes_m", ()))),
            max_perch_s=float(stored.get("max_perch_s", MAX_PERCH_S)),
            speeds_m_s=tuple(map(float, stored.get("speeds_m_s", ()))),
        )
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{recording.label}: holds no visit that can be resumed") from error


def recorded_configurations(recording: Recording) -> set[int]:
    kept = (one.attributes for one in recording.passes if SET_ASIDE not in one.attributes)
    return {index for values in kept if isinstance(index := values.get(CONFIGURATION), int)}


def configurations_left(recording: Recording) -> int:
    """More than 0 if the recording is of an interrupted visit, which `Visit.resume` continues."""
    if _PLAN not in recording.attributes:
        return 0
    planned = range(len(stored_plan(recording).layouts))
    return len(set(planned) - recorded_configurations(recording))
