"""A simulated inspection: the bridge, what is planted in it, and the plan."""

from typing import TYPE_CHECKING, ClassVar, Protocol

from spanperch.units import Units
from spanperch_core.bridge import Bridge
from spanperch_core.finding import Finding
from spanperch_core.plan import Plan
from spanperch_core.recording import Recording


class Simulation(Protocol):
    """`activity` says what happens during a pass. The analysis never sees one of these.

    `pace` speeds up a demo whose passes would take minutes.
    """

    activity: ClassVar[str]
    pace: ClassVar[float] = 1.0
    has_baseline: ClassVar[bool] = False

    if TYPE_CHECKING:  # so that a dataclass can have it as a field

        @property
        def bridge(self) -> Bridge: ...

    @property
    def plan(self) -> Plan: ...

    @property
    def errors(self) -> tuple[float, float]:
        """The standard deviations of each drone's position in metres, and its clock in seconds."""

    def recording(self, seed: int) -> Recording: ...

    def baseline(self, seed: int) -> Recording:
        """If it `has_baseline`: an earlier visit to the same bridge, when it was sound."""
        raise TypeError("this simulation has no baseline")

    def against(self, finding: Finding, units: Units) -> str:
        """What was planted, beside what was found."""
