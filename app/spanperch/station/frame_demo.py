"""The demo on a rigid frame: the same agents, link and station, with timed passes at the piers."""

from dataclasses import replace
from pathlib import Path

from spanperch.station.demo import Demo, DemoSettings
from spanperch.station.live_feed import LiveFeed
from spanperch.station.placement import NOSE_ALONG_THE_BRIDGE
from spanperch_core.bridge import Frame
from spanperch_core.finding import PierState
from spanperch_core.frame_plan import FramePlan, plan_frame
from spanperch_core.piers import state_losses
from spanperch_core.recording import Recording
from spanperch_sim.frame_inspection import FRAME_CONDITIONS, simulate_frame_inspection


class FrameDemo(Demo):
    """Of `settings`, the drones, the seed, the link's faults and the speed count."""

    _RECORDING = "The ground shakes the piers"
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
        state_losses(frame, states)  # refuses the wrong number of states before anything starts
        self.frame, self.states = frame, states
        self.frame_plan = plan_frame(frame, settings.drones, record_s)
        super().__init__(replace(settings, cracks=()), path, force)
        self.feed = LiveFeed(self._roster, NOSE_ALONG_THE_BRIDGE)

    @property
    def bridge(self) -> Frame:
        return self.frame

    def _planned(self) -> FramePlan:
        return self.frame_plan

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
