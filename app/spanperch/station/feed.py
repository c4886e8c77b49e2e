"""The one interface through which live, simulated and replayed samples reach the views."""

from dataclasses import dataclass, field
from typing import Protocol

from spanperch_core.arrays import Floats
from spanperch_core.location import Location


@dataclass(frozen=True, eq=False)
class Chunk:
    """One sensor's next samples, along the measured direction and about their resting level.

    NaN marks a gap. A chunk follows straight on from the sensor's last one, so it can go to a
    `LiveTla`, unless `restart` is set: then the view drops that sensor's history and filter state.
    A sensor's first chunk is a restart, as is the first after a move, a seek or a change of rate.
    """

    sensor: str
    start_s: float
    rate_hz: float
    acceleration_m_s2: Floats
    restart: bool = False
    location: Location = field(default_factory=Location)

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.acceleration_m_s2) / self.rate_hz


class Feed(Protocol):
    """A source of samples for one reader. All its sensors share a clock."""

    @property
    def simulated(self) -> bool:
        """Whether any of the samples come from a simulation."""

    def sensors(self) -> tuple[str, ...]:
        """The sensors that a view should be showing now."""

    def read(self) -> list[Chunk]:
        """What is new since the last call. Never blocks; a slow reader is skipped forward."""
