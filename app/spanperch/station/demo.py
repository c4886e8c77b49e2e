"""A whole inspection by simulated drones, over real MAVLink on loopback."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from spanperch.kinds.simulation import Simulation
from spanperch.records.baselines import named_baseline
from spanperch.records.opening import open_recording, prepare_to_write
from spanperch.station.feed import Feed
from spanperch.station.live_feed import LiveFeed
from spanperch.station.orders import Ticket
from spanperch.station.placement import Placement, usual_axis
from spanperch.station.recorder import PassOrder, Recorder
from spanperch.station.roster import Roster
from spanperch.station.scripted_sensor import ScriptedSensor
from spanperch.station.simulated_drone import SimulatedClock, SimulatedCraft
from spanperch.station.station import Station
from spanperch.station.status import DroneStatus
from spanperch.units import SI
from spanperch.wording import place_text
from spanperch_core.errors import InputError, require_between
from spanperch_core.finding import Finding
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.load_test import LoadTest
from spanperch_core.recording import SAMPLE_RATE_HZ, Pass, Recording
from spanperch_core.vehicle import Vehicle
from spanperch_firmware_bridge.agent import Agent, run_agents
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.faults import LinkFaults
from spanperch_firmware_bridge.wire import BLOCK_NS, BLOCK_SAMPLES

_FLIGHT_S = 0.3
_TRIES = 5
_FASTEST = 20.0


@dataclass(frozen=True)
class DemoSettings:
    """`loss`, `duplicates` and `reordering` are shares of frames. `outage_s` cuts the link for that
    long during the second pass. `speed` is a multiple of real time.
    """

    seed: int = 0
    loss: float = 0.0
    duplicates: float = 0.0
    reordering: float = 0.0
    outage_s: float = 0.0
    speed: float = 1.0

    def __post_init__(self) -> None:
        require_between("the outage", self.outage_s, 0, 10, "s")
        require_between("the speed", self.speed, 0.1, _FASTEST)


@dataclass(frozen=True)
class DemoProgress:
    """`configuration` indexes `plan.configurations`. `fraction` is of the whole demo."""

    stage: Literal["starting", "moving", "crossing", "analysing", "done"]
    configuration: int
    fraction: float
    message: str


@dataclass(frozen=True)
class DemoResult:
    recording: Recording
    finding: Finding | LoadTest


class _Cancelled(Exception):
    pass


class Demo:
    """Making one checks the settings and the path (InputError), and opens nothing."""

    def __init__(
        self, simulation: Simulation, settings: DemoSettings, path: Path, force: bool = False
    ) -> None:
        prepare_to_write(path, force)
        if simulation.has_baseline:
            prepare_to_write(named_baseline(path), force)
        self.settings = settings
        self.speed = min(settings.speed * simulation.pace, _FASTEST)
        self.path = path
        self.simulation, self.plan = simulation, simulation.plan
        self.vehicle: Vehicle | None = None  # known once it runs
        self.result: DemoResult | None = None
        self._force = force
        self._position_sd_m, clock_sd_s = simulation.errors
        self._faults = LinkFaults(
            settings.loss, settings.duplicates, settings.reordering, settings.seed
        )
        self._roster = Roster()
        self._roster.max_perch_s = self.plan.max_perch_s
        self.feed: Feed = LiveFeed(self._roster, usual_axis(simulation.bridge))
        self._clock = SimulatedClock(clock_sd_s)
        self._sensors: dict[str, ScriptedSensor] = {}
        self._cancelled = threading.Event()
        self._progress = DemoProgress("starting", 0, 0.0, "Starting the simulated drones")

    def run(self) -> DemoResult | None:
        """Blocks until the finding is ready, and keeps it in `result`. None if cancelled."""
        script = self.simulation.recording(self.settings.seed)
        self.vehicle = script.vehicle
        about = Recording((), script.bridge, script.vehicle, simulated=True)
        with (
            contextlib.suppress(_Cancelled),
            Recorder(self.path, about, self._force) as recorder,
            Station(["udpin:127.0.0.1:0"], roster=self._roster) as station,
            self._flying(script, station),
        ):
            for index, one_pass in enumerate(script.passes):
                self._move(station, index, one_pass)
                self._record(station, recorder, index, one_pass)
        if self._cancelled.is_set():
            return None
        last = self.plan.crossings - 1
        self._progress = DemoProgress("analysing", last, 0.9, "Analysing the recording")
        from spanperch_models.analysis import analyze
        from spanperch_models.load_test.analysis import load_test

        recording = open_recording(self.path)
        baseline = None
        if self.simulation.has_baseline:
            earlier = self.simulation.baseline(self.settings.seed)
            write_recording(earlier, named_baseline(self.path), self._force)
            baseline = open_recording(named_baseline(self.path))
        try:
            finding: Finding | LoadTest = (
                load_test(recording, baseline)
                if recording.is_load_test
                else analyze(recording, baseline, progress=self._analysing)
            )
        except _Cancelled:
            return None
        self.result = DemoResult(recording, finding)
        self._progress = DemoProgress("done", last, 1.0, "Finished")
        return self.result

    def _analysing(self, share: float) -> None:
        self._wait(lambda: True)
        self._progress = replace(self._progress, fraction=0.9 + share / 10)

    def cancel(self) -> None:
        """Makes `run` return soon. The passes recorded so far are kept."""
        self._cancelled.set()

    def progress(self) -> DemoProgress:
        return self._progress

    def drones(self) -> tuple[DroneStatus, ...]:
        return self._roster.drones()

    @contextlib.contextmanager
    def _flying(self, script: Recording, station: Station) -> Iterator[None]:
        speed = self.speed
        channels = {channel.name: channel for one in script.passes for channel in one.channels}
        self._sensors = {name: ScriptedSensor(channel, speed) for name, channel in channels.items()}
        with Endpoint([f"udpout:127.0.0.1:{station.udp_port}"], faults=self._faults) as endpoint:
            agents = [
                Agent(endpoint, int(name), sensor, SimulatedCraft(_FLIGHT_S / speed), self._clock)
                for name, sensor in self._sensors.items()
            ]
            stop = threading.Event()
            thread = threading.Thread(
                target=run_agents, args=(endpoint, agents, stop), name="drones", daemon=True
            )
            thread.start()
            try:
                self._wait(lambda: all(map(station.stream, self._sensors)))
                yield
            finally:
                stop.set()
                thread.join()

    def _move(self, station: Station, index: int, one_pass: Pass) -> None:
        placements = self._placements(one_pass)
        for move in self.plan.moves:
            if move.configuration != index:
                continue
            drone, placement = str(move.drone), placements.get(str(move.drone))
            bridge = self.simulation.bridge
            to = place_text(move.destination, SI, bridge) if move.destination else "the ground"
            self._report("moving", index, 0.0, f"Drone {drone} flies to {to}")
            # Running the demo is the operator's confirmation: these drones are simulated.
            if move.origin:
                self._insist(partial(station.release, drone, confirmed=True))
            if placement:
                stream = self._insist(
                    partial(station.perch, drone, placement.location.place, confirmed=True)
                ).stream
                with station.lock:
                    stream.place(placement)

    def _placements(self, one_pass: Pass) -> dict[str, Placement]:
        return {
            c.name: Placement(c.location, c.axis, self._position_sd_m) for c in one_pass.channels
        }

    def _record(self, station: Station, recorder: Recorder, index: int, one_pass: Pass) -> None:
        channels = one_pass.channels
        now = (self._clock.now_ns() // BLOCK_NS + 1) * BLOCK_SAMPLES
        first = max(now, *(sensor.next_sample for sensor in self._sensors.values()))
        lead = station.stream(channels[0].name)
        assert lead is not None
        order = PassOrder(
            replace(one_pass, channels=()),
            len(channels[0].samples) / SAMPLE_RATE_HZ,
            self._placements(one_pass),
            start=(lead, first),
            insistent=True,
        )
        pass_recorder = station.record(recorder, order)
        for channel in channels:
            self._sensors[channel.name].play(first, channel)
        if index == 1:
            self._faults.cut(self.settings.outage_s)
        message = f"{self.simulation.activity}: pass {index + 1} of {self.plan.crossings}"

        def recorded() -> bool:
            self._report("crossing", index, pass_recorder.fraction, message)
            return pass_recorder.done.is_set()

        try:
            self._wait(recorded)
        finally:
            station.abandon(pass_recorder)
        if pass_recorder.error:
            raise InputError(pass_recorder.error)

    def _insist(self, order: Callable[[], Ticket]) -> Ticket:
        """On a very lossy link, an order can go unanswered."""
        for _ in range(_TRIES):
            ticket = order()
            self._wait(ticket.done.is_set)
            if not ticket.refusal:
                return ticket
        raise InputError(f"the simulated link is too poor for the demo. {ticket.refusal}")

    def _wait(self, finished: Callable[[], bool]) -> None:
        while not self._cancelled.is_set():
            if finished():
                return
            time.sleep(0.01)
        raise _Cancelled

    def _report(
        self, stage: Literal["moving", "crossing"], index: int, share: float, message: str
    ) -> None:
        fraction = 0.9 * (index + share) / self.plan.crossings
        self._progress = DemoProgress(stage, index, fraction, message)
