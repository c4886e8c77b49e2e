"""A simulated inspection: the bridge, what is planted in it, and the plan."""

from typing import ClassVar, Protocol

from spanperch.units import Units
from spanperch_core.bridge import Bridge
from spanperch_core.finding import Finding
from spanperch_core.plan import Plan
from spanperch_core.recording import Recording


class Simulation(Protocol):
    """`activity` says what happens during a pass. The analysis never sees one of these."""

    activity: ClassVar[str]

    @property
    def bridge(self) -> Bridge: ...

    @property
    def plan(self) -> Plan: ...

    @property
    def errors(self) -> tuple[float, float]:
        """The standard deviations of each drone's position in metres, and its clock in seconds."""

    def recording(self, seed: int) -> Recording: ...

    def against(self, finding: Finding, units: Units) -> str:
        """What was planted, beside what was found."""
