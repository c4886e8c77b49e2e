"""A whole inspection by simulated drones, over real MAVLink on loopback."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from spanperch.opening import open_recording, prepare_to_write
from spanperch.station.feed import Feed
from spanperch.station.live_feed import LiveFeed
from spanperch.station.orders import Ticket
from spanperch.station.placement import Placement
from spanperch.station.roster import Roster
from spanperch.station.scripted_sensor import ScriptedSensor
from spanperch.station.simulated_drone import SimulatedClock, SimulatedCraft
from spanperch.station.station import Station
from spanperch.station.status import DroneStatus
from spanperch.station.take import PassOrder, Recorder
from spanperch_core.bridge import PAPER_GIRDER, Bridge, Girder, Vehicle
from spanperch_core.crack import Crack
from spanperch_core.errors import InputError, require_between
from spanperch_core.finding import Finding
from spanperch_core.frame_plan import FramePlan, PointMove
from spanperch_core.piers import point_words
from spanperch_core.plan import Move, Plan, plan_leapfrog
from spanperch_core.recording import SAMPLE_RATE_HZ, Pass, Recording
from spanperch_firmware_bridge.agent import Agent, run_agents
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.faults import LinkFaults
from spanperch_firmware_bridge.wire import BLOCK_NS, BLOCK_SAMPLES
from spanperch_sim.conditions import CONDITIONS
from spanperch_sim.inspection import simulate_inspection

_FLIGHT_S = 0.3
_TRIES = 5


@dataclass(frozen=True)
class DemoSettings:
    """`conditions` is a key of the simulator's `CONDITIONS`. `speed` is a multiple of real time.

    `loss`, `duplicates` and `reordering` are shares of frames. `outage_s` cuts the link for that
    long during the second pass.
    """

    cracks: tuple[Crack, ...] = (Crack(5.0, 15.0),)
    seed: int = 0
    conditions: str = "field"
    girder: Girder = PAPER_GIRDER
    vehicle: Vehicle = field(default_factory=Vehicle)
    spacing_m: float = 1.0
    drones: int = 3
    loss: float = 0.0
    duplicates: float = 0.0
    reordering: float = 0.0
    outage_s: float = 0.0
    speed: float = 1.0

    def __post_init__(self) -> None:
        if self.conditions not in CONDITIONS:
            raise InputError(f"the conditions must be one of {', '.join(CONDITIONS)}")
        require_between("the outage", self.outage_s, 0, 10, "s")
        require_between("the speed", self.speed, 0.1, 20)
        for crack in self.cracks:
            crack.require_on(self.girder.span_m)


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
    finding: Finding


class _Cancelled(Exception):
    pass


class Demo:
    """Making one checks the settings and the path (InputError), and opens nothing."""

    _RECORDING = "The vehicle crosses"
    _ANALYSING = "Analysing the recording"

    def __init__(self, settings: DemoSettings, path: Path, force: bool = False) -> None:
        prepare_to_write(path, force)
        self.settings = settings
        self.path = path
        self.plan = self._planned()
        self.result: DemoResult | None = None
        self._force = force
        self._conditions = CONDITIONS[settings.conditions]
        self._faults = LinkFaults(
            settings.loss, settings.duplicates, settings.reordering, settings.seed
        )
        self._roster = Roster()
        self.feed: Feed = LiveFeed(self._roster)
        self._clock = SimulatedClock(getattr(self._conditions.sensor, "clock_sd_s", 0.0))
        self._sensors: dict[str, ScriptedSensor] = {}
        self._cancelled = threading.Event()
        self._progress = DemoProgress("starting", 0, 0.0, "Starting the simulated drones")

    @property
    def bridge(self) -> Bridge:
        return self.settings.girder

    def run(self) -> DemoResult | None:
        """Blocks until the finding is ready, and keeps it in `result`. None if cancelled."""
        script = self._script()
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
        self._progress = DemoProgress("analysing", last, 0.9, self._ANALYSING)
        from spanperch_models.analysis import analyze

        recording = open_recording(self.path)
        self.result = DemoResult(recording, analyze(recording))
        self._progress = DemoProgress("done", last, 1.0, "Finished")
        return self.result

    def cancel(self) -> None:
        """Makes `run` return soon. The passes recorded so far are kept."""
        self._cancelled.set()

    def progress(self) -> DemoProgress:
        return self._progress

    def drones(self) -> tuple[DroneStatus, ...]:
        return self._roster.drones()

    def _planned(self) -> Plan | FramePlan:
        settings = self.settings
        return plan_leapfrog(
            settings.girder.span_m, settings.spacing_m, settings.drones, settings.vehicle
        )

    def _script(self) -> Recording:
        """What the simulated sensors will play."""
        settings = self.settings
        assert isinstance(self.plan, Plan)
        return simulate_inspection(
            settings.girder,
            settings.cracks,
            self.plan.configurations,
            settings.vehicle,
            self._conditions,
            settings.seed,
        )

    @contextlib.contextmanager
    def _flying(self, script: Recording, station: Station) -> Iterator[None]:
        speed = self.settings.speed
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
            self._report("moving", index, 0.0, f"Drone {drone} flies to {_destination(move)}")
            # Running the demo is the operator's confirmation: these drones are simulated.
            if (move.from_m if isinstance(move, Move) else move.from_point) is not None:
                self._insist(partial(station.release, drone, confirmed=True))
            if placement:
                to_m = move.to_m if isinstance(move, Move) else None
                stream = self._insist(partial(station.perch, drone, to_m, confirmed=True)).stream
                with station.lock:
                    stream.place(placement)

    def _placements(self, one_pass: Pass) -> dict[str, Placement]:
        sd_m = self._conditions.position_sd_m
        return {
            c.name: Placement(c.position_m, c.point, c.axis, None if c.point else sd_m)
            for c in one_pass.channels
        }

    def _record(self, station: Station, recorder: Recorder, index: int, one_pass: Pass) -> None:
        channels = one_pass.channels
        now = (self._clock.now_ns() // BLOCK_NS + 1) * BLOCK_SAMPLES
        first = max(now, *(sensor.next_sample for sensor in self._sensors.values()))
        lead = station.stream(channels[0].name)
        assert lead is not None
        order = PassOrder(
            Pass(one_pass.name, (), one_pass.direction),
            len(channels[0].samples) / SAMPLE_RATE_HZ,
            self._placements(one_pass),
            start=(lead, first),
            insistent=True,
        )
        take = station.record(recorder, order)
        for channel in channels:
            self._sensors[channel.name].play(first, channel)
        if index == 1:
            self._faults.cut(self.settings.outage_s)
        message = f"{self._RECORDING}: pass {index + 1} of {self.plan.crossings}"

        def recorded() -> bool:
            self._report("crossing", index, take.fraction, message)
            return take.done.is_set()

        try:
            self._wait(recorded)
        finally:
            station.abandon(take)
        if take.error:
            raise InputError(take.error)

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


def _destination(move: Move | PointMove) -> str:
    if isinstance(move, PointMove):
        return point_words(move.to_point or "the ground")
    return "the ground" if move.to_m is None else f"{move.to_m:g} m"
