"""A whole inspection by simulated drones, over real MAVLink on loopback."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from spanperch.station.feed import Feed
from spanperch.station.status import DroneStatus
from spanperch_core.bridge import PAPER_GIRDER, Girder, Vehicle
from spanperch_core.crack import Crack
from spanperch_core.finding import Finding
from spanperch_core.plan import Plan, plan_leapfrog
from spanperch_core.recording import Recording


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


class Demo:
    """Making one checks the settings and the path (InputError), and opens nothing."""

    feed: Feed
    result: DemoResult | None = None

    def __init__(self, settings: DemoSettings, path: Path, force: bool = False) -> None:
        self.settings = settings
        self.path = path
        self.plan: Plan = plan_leapfrog(settings.girder.span_m, settings.spacing_m, settings.drones)

    def run(self) -> DemoResult | None:
        """Blocks until the finding is ready, and keeps it in `result`. None if cancelled."""
        raise NotImplementedError

    def cancel(self) -> None:
        """Makes `run` return soon. The passes recorded so far are kept."""
        raise NotImplementedError

    def progress(self) -> DemoProgress:
        raise NotImplementedError

    def drones(self) -> tuple[DroneStatus, ...]:
        raise NotImplementedError
