"""Run a plan on a station: move the drones, catch each crossing, and check it at once."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Self

from spanperch.records.opening import open_recording
from spanperch.station.drone_assignment import DroneAssignment, Step
from spanperch.station.orders import Ticket
from spanperch.station.placement import NOSE_ALONG_THE_BRIDGE, placement_at
from spanperch.station.recorder import PassOrder, PassRecorder, Recorder
from spanperch.station.station import Station
from spanperch.station.stream import Stream
from spanperch.station.traffic_watch import LONGEST, TrafficWatch
from spanperch.station.trigger import find_crossing
from spanperch.station.visit_plan import (
    CONFIGURATION,
    VisitPlan,
    recorded_configurations,
    stored_plan,
)
from spanperch.station.visit_state import Stage, VisitState, drone_warnings
from spanperch.units import SI
from spanperch.wording import abutment_names, place_text
from spanperch_core.errors import InputError
from spanperch_core.finding import PassFault
from spanperch_core.journal_recovery import SET_ASIDE
from spanperch_core.leapfrog import CROSSING_OVERHEAD_S
from spanperch_core.location import Location
from spanperch_core.recording import SAMPLE_RATE_HZ, Attributes, Pass, Recording, pass_name
from spanperch_firmware_bridge.wire import BLOCK_SAMPLES

_POLL_S = 0.1
_RUN_UP_S = 10.0  # added to a crossing that is started by hand


class Visit:
    """Works in a thread of its own until `close`, which must come before the station's.

    No method waits for a drone: poll `state()`. One that cannot be done now raises InputError.
    `direction` is that of the next crossing. Turn `detect` off to start every pass by hand.
    A pass that was repeated or cut short is kept in the file, set aside from the analysis.
    """

    def __init__(
        self, station: Station, plan: VisitPlan, path: Path, earlier: Recording | None = None
    ) -> None:
        self.plan = plan
        self.path = path
        self.direction = 1
        self.detect = True
        self._station = station
        self._lock = station.lock
        self._assignment = DroneAssignment(station)
        self._drones = {drone for each in plan.layouts for drone in each}
        self._recorded = recorded_configurations(earlier) if earlier else set()
        names = [one.name for one in earlier.passes] if earlier else []
        self._passes = max((int(name) for name in names if name.isdecimal()), default=0)
        self._pass: PassRecorder | None = None
        self._traffic: TrafficWatch | None = None
        station.roster.max_perch_s = plan.max_perch_s
        self._rejected: tuple[Pass, tuple[PassFault, ...]] | None = None
        self._kept: Pass | None = None
        self._armed_at: dict[Stream, int] = {}
        self._holds: list[Ticket] = []
        self._error: str | None = None
        self._finished = False
        about = replace(plan.about(), recorded_at=earlier.recorded_at if earlier else None)
        self._recorder = Recorder(path, about, extend=earlier is not None)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="visit", daemon=True)
        self._thread.start()

    @classmethod
    def resume(cls, station: Station, path: Path, temperature_c: float | None = None) -> Self:
        """Continue after a close or a crash. `configurations_left` says if one can.

        A temperature noted now replaces the recording's. Each pass keeps its own.
        """
        earlier = open_recording(path)
        return cls(
            station, replace(stored_plan(earlier), temperature_c=temperature_c), path, earlier
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the file with all that has arrived. There is no file if no pass was begun."""
        self._closing.set()
        self._thread.join()

    def state(self) -> VisitState:
        with self._lock:
            steps = self._steps()
            stage = self._stage(steps)
            if stage == "checking":  # its instruction names no step, so none may be confirmed
                steps = ()
            assignment = {drone: self._assignment.sensor(drone) for drone in sorted(self._drones)}
            drones = [d for d in self._station.drones() if d.sensor in assignment.values()]
            refusals = [self._assignment.refusal, *(ticket.refusal for ticket in self._holds)]
            warnings = [*filter(None, refusals), *(w for d in drones for w in drone_warnings(d))]
            return VisitState(
                stage=stage,
                instruction=self._instruction(stage, steps),
                configuration=min(self._index, len(self.plan.layouts) - 1),
                passes_kept=len(self._recorded),
                fraction=self._pass.fraction if self._pass else 0.0,
                steps=steps,
                faults=self._rejected[1] if self._rejected else (),
                warnings=(*warnings, *self._station.notices()),
                assignment=assignment,
                can_repeat=self._kept is not None and stage in ("move", "ready"),
                perches=self._assignment.whereabouts(),
            )

    def hold_all(self) -> None:
        """Any drone that does not hold is named among the warnings."""
        self._holds = self._station.hold_all()

    def release(self, drone: int, *, confirmed: bool) -> None:
        """For the next step, or at any time between passes so that a drone can perch again."""
        with self._lock:
            self._require_no_pass()
            self._assignment.release(drone, drone in self._configuration, confirmed)
            self._holds = []

    def perch(
        self,
        drone: int,
        *,
        confirmed: bool,
        measured_m: float | None = None,
        source: str = "plan",
        axis: tuple[float, ...] = NOSE_ALONG_THE_BRIDGE,
    ) -> None:
        """At its planned place, or at `measured_m`. `source` is a key of `POSITION_SD_M`."""
        with self._lock:
            self._require_no_pass()
            if (planned := self._configuration.get(drone)) is None:
                raise InputError(f"drone {drone} has no perch in this configuration")
            if measured_m is not None and source == "plan":
                source = "operator"
            place = planned if measured_m is None else replace(planned, along_m=measured_m)
            placement = placement_at(place, self.plan.bridge, source, axis)
            self._assignment.perch(drone, planned, placement, confirmed)
            self._holds = []

    def swap(self, drone: int, sensor: str) -> None:
        """From now on `sensor` plays the part of the plan's `drone`."""
        with self._lock:
            self._require_no_pass()
            self._assignment.swap(drone, sensor, self._drones)

    def start_pass(self) -> None:
        """By hand. A crossing is given time for the run-up, and `stop_pass` ends it sooner."""
        with self._lock:
            steps = self._steps()
            if (stage := self._stage(steps)) not in ("ready", "repeat"):
                raise InputError(f"a pass cannot start now. {self._instruction(stage, steps)}")
            lead = next(iter(self._assignment.placements(self._configuration)))
            self._begin(lead, lead.next_block, _RUN_UP_S if self.plan.crossed else 0.0)

    def stop_pass(self) -> None:
        with self._lock:
            if self._pass:
                self._pass.stop()

    def keep_pass(self) -> None:
        """Accept the last pass in spite of its faults."""
        with self._lock:
            if self._pass or self._error or not self._rejected:
                raise InputError("there is no faulty pass to keep")
            self._settle(self._rejected[0], ())

    def repeat_pass(self) -> None:
        """Set the last kept pass aside, as when other traffic was on the bridge, and go back."""
        with self._lock:
            self._require_no_pass()
            if self._error or not self._kept or not self._configuration:
                raise InputError("there is no pass to repeat, or the visit is over")
            about, self._kept = self._kept, None
            self._recorded.discard(int(about.attributes[CONFIGURATION]))
            self._settle(
                about, (PassFault(about.name, None, "operator", "The operator rejected it."),)
            )

    @property
    def _index(self) -> int:
        count = len(self.plan.layouts)
        return next((index for index in range(count) if index not in self._recorded), count)

    @property
    def _configuration(self) -> dict[int, Location]:
        remaining = self.plan.layouts[self._index :]
        return dict(remaining[0]) if remaining else {}

    def _steps(self) -> tuple[Step, ...]:
        self._assignment.follow_orders()
        steps = () if self._pass else self._assignment.steps(self._configuration, self._drones)
        bridge = self.plan.bridge
        return tuple(replace(s, place=place_text(s.to, SI, bridge)) if s.to else s for s in steps)

    @property
    def _lane_m(self) -> float | None:
        return next(iter(self.plan.lanes_m[self._index :]), None)

    @property
    def _speed_m_s(self) -> float | None:
        return next(iter(self.plan.speeds_m_s[self._index :]), None)

    @property
    def _direction(self) -> int:
        """In a load test the truck keeps to its side, so `direction` says which side that is."""
        if self._speed_m_s and self._lane_m is not None and self.plan.bridge:
            return self.direction * self.plan.bridge.direction_in(self._lane_m)
        return self.direction

    def _stage(self, steps: tuple[Step, ...]) -> Stage:
        if self._error:
            return "failed"
        if self._pass and not self._pass.done.is_set():
            return "downloading" if self._pass.sampled else "recording"
        if self._pass or not self._configuration:
            return "done" if self._finished else "checking"
        return "move" if steps else "repeat" if self._rejected else "ready"

    def _instruction(self, stage: Stage, steps: tuple[Step, ...]) -> str:
        lane = f", {self._lane_m:g} m from the left edge" if self._lane_m is not None else ""
        if self._speed_m_s:
            start = abutment_names(self.plan.bridge)[self._direction < 0]
            lane += f", from {start} at {self._speed_m_s:.3g} m/s"
        go = f"Send the vehicle{lane}." if self.plan.crossed else "Start the pass."
        recording = "Recording."
        if self.plan.excitation != "ambient":
            recording += " Keep other traffic off the bridge."
        if self.plan.crossed and not self.detect:
            go = f"Start the pass, then send the vehicle{lane}."
        next_step = steps[0].instruction if steps else ""
        return {
            "move": next_step,
            "ready": go,
            "repeat": f"Repeat this pass. {go}",
            "recording": self._traffic.words if self._traffic else recording,
            "downloading": "Collecting the rest of the pass. Leave the drones perched.",
            "checking": "Checking the pass.",
            "done": f"Every pass is recorded. {next_step}".strip(),
            "failed": f"The visit stopped: {self._error}.",
        }[stage]

    def _require_no_pass(self) -> None:
        if self._pass:
            raise InputError("a pass is being recorded; wait for it, or stop it first")

    def _run(self) -> None:
        try:
            with self._recorder:
                try:
                    while self._configuration and not self._closing.wait(_POLL_S):
                        self._watch()
                finally:
                    if self._pass and not self._pass.done.is_set():
                        self._station.abandon(self._pass)
                        self._pass = None
                if self._pass:
                    self._check(self._pass)
            self._finished = not self._configuration
        except InputError as error:
            self._error = str(error)
        finally:
            with self._lock:
                self._pass = None
                if not self._finished:
                    self._error = self._error or "it was closed early, and can be resumed"

    def _watch(self) -> None:
        if self._pass and self._pass.done.is_set():
            self._check(self._pass)
        if self._pass and self._traffic:
            self._wait_for_traffic(self._pass, self._traffic)
        with self._lock:
            if self._pass or self._steps() or not self.detect or not self.plan.crossed:
                self._armed_at = {}
                return
            streams = self._assignment.placements(self._configuration)
            self._armed_at = {
                s: max(self._armed_at.get(s, s.next_block), s.perch_block) for s in streams
            }
            if found := find_crossing(self._armed_at, self.plan.crossed.first_frequency_hz):
                self._begin(*found, 0.0)

    def _wait_for_traffic(self, recording: PassRecorder, traffic: TrafficWatch) -> None:
        with self._lock:
            if recording.sampled or not traffic.collect(recording.tracks.values()):
                return
        ours = (d for d in self._station.drones() if d.sensor in recording.order.placements)
        if traffic.has_enough(min((d.perch_left_s or 0 for d in ours), default=0)):
            recording.stop()

    def _begin(self, lead: Stream, block: int, extra_s: float) -> None:
        first = block * BLOCK_SAMPLES
        if self.plan.crossed:
            first -= round(self.plan.pre_trigger_s * SAMPLE_RATE_HZ)
        first = max(first, lead.perch_block * BLOCK_SAMPLES)
        # Until it has been checked, a pass counts as cut short: a crash leaves it so.
        attributes: Attributes = {CONFIGURATION: self._index, SET_ASIDE: "cut short"}
        placements = self._assignment.placements(self._configuration)
        if self.plan.bridge and self.plan.waits_for_traffic:
            self._traffic = TrafficWatch(self.plan.bridge, self.plan.pass_s)
            extra_s = (LONGEST - 1) * self.plan.pass_s
        order = PassOrder(
            Pass(
                pass_name(self._passes),
                (),
                self._direction,
                attributes,
                self.plan.excitation,
                self.plan.temperature_c,
                self._lane_m,
                self._speed_m_s,
            ),
            self.plan.pass_s + extra_s,
            {stream.sensor: placement for stream, placement in placements.items()},
            start=(lead, first),
        )
        self._pass = self._station.record(self._recorder, order)
        self._passes += 1

    def _check(self, pass_recorder: PassRecorder) -> None:
        from spanperch_models.analysis import check_pass
        from spanperch_models.load_test.runs import check_run

        if pass_recorder.error:
            raise InputError(pass_recorder.error)
        name = pass_recorder.about.name
        faults = tuple(
            PassFault(name, sensor, "link", f"Drone {sensor} {shortfall}.")
            for sensor, shortfall in pass_recorder.shortfalls().items()
        )
        if (recorded := pass_recorder.load()).channels:
            vehicle = self.plan.vehicle if self.plan.crossed else None
            if vehicle and self.plan.speeds_m_s:
                faults += tuple(check_run(recorded, self.plan.bridge, vehicle))
            else:
                faults += check_pass(recorded, self.plan.bridge, vehicle)
        with self._lock:
            self._settle(pass_recorder.about, faults)
            self._pass = None

    def _settle(self, about: Pass, faults: tuple[PassFault, ...]) -> None:
        attributes = {key: value for key, value in about.attributes.items() if key != SET_ASIDE}
        if faults:
            attributes[SET_ASIDE] = " ".join(fault.message for fault in faults)
        self._recorder.journal.describe_pass(replace(about, attributes=attributes))
        self._recorder.journal.flush()
        self._rejected = (about, faults) if faults else None
        self._armed_at = {}
        if self.plan.speeds_m_s:  # no drone moves in a load test, so none would ever rest
            self._assignment.rest_those_with_under(self.plan.pass_s + CROSSING_OVERHEAD_S)
        if not faults:
            self._recorded.add(self._index)
            self._kept = about
