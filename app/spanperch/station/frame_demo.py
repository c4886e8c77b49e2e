"""The demo on a rigid frame: the same agents, link and station, with timed passes at the piers."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from spanperch.station.demo import Demo, DemoSettings
from spanperch.station.placement import Placement
from spanperch.station.station import Station
from spanperch.station.take import PassOrder, Recorder
from spanperch_core.bridge import Frame, Girder
from spanperch_core.errors import InputError
from spanperch_core.finding import PierState
from spanperch_core.frame_plan import plan_frame
from spanperch_core.piers import point_words, state_losses
from spanperch_core.plan import Plan
from spanperch_core.recording import Pass, Recording
from spanperch_firmware_bridge.wire import BLOCK_NS, BLOCK_SAMPLES
from spanperch_sim.frame_inspection import FRAME_CONDITIONS, simulate_frame_inspection


class FrameDemo(Demo):
    """Of `settings`, the drones, the seed, the link's faults and the speed count."""

    _ANALYSING = "Grading the piers"

    def __init__(
        self,
        settings: DemoSettings,
        frame: Frame,
        states: tuple[PierState, ...],
        record_s: float,
        path: Path,
        force: bool = False,
    ) -> None:
        super().__init__(replace(settings, cracks=()), path, force)
        state_losses(frame, states)  # refuses the wrong number of states before anything starts
        self.frame, self.states = frame, states
        self.frame_plan = plan_frame(frame, settings.drones, record_s)
        # The window draws a demo's bridge and perches from these two, whatever their kind.
        self.settings = replace(self.settings, girder=cast(Girder, frame))
        self.plan = cast(Plan, self.frame_plan)

    def _script(self) -> Recording:
        plan = self.frame_plan
        return simulate_frame_inspection(
            self.frame,
            self.states,
            plan.configurations,
            plan.record_s,
            FRAME_CONDITIONS["field"],
            self.settings.seed,
        )

    def _play(self, station: Station, recorder: Recorder, index: int, script: Pass) -> None:
        self._fly_to_piers(station, index)
        self._listen(station, recorder, index, script)

    def _fly_to_piers(self, station: Station, index: int) -> None:
        for move in (move for move in self.frame_plan.moves if move.configuration == index):
            drone, place = str(move.drone), point_words(move.to_point or "the ground")
            self._report("moving", index, 0.0, f"Drone {drone} flies to {place}")
            # Running the demo is the operator's confirmation: these drones are simulated.
            if move.from_point:
                self._insist(partial(station.release, drone, confirmed=True))
            if move.to_point:
                self._insist(partial(station.perch, drone, None, confirmed=True))

    def _listen(self, station: Station, recorder: Recorder, index: int, script: Pass) -> None:
        now = (self._clock.now_ns() // BLOCK_NS + 1) * BLOCK_SAMPLES
        first = max(now, *(sensor.next_sample for sensor in self._sensors.values()))
        lead = station.stream(script.channels[0].name)
        assert lead is not None
        placements = {c.name: Placement(point=c.point, axis=c.axis) for c in script.channels}
        about, seconds = Pass(script.name, ()), self.frame_plan.record_s
        take = station.record(
            recorder, PassOrder(about, seconds, placements, start=(lead, first), insistent=True)
        )
        for channel in script.channels:
            self._sensors[channel.name].play(first, channel)
        message = f"The ground shakes the piers: pass {index + 1} of {self.frame_plan.crossings}"
        try:
            while not take.done.wait(0.01):
                self._report("crossing", index, take.fraction, message)
                self._wait(lambda: True)  # raises if the demo was cancelled
        finally:
            station.abandon(take)
        if take.error:
            raise InputError(take.error)
