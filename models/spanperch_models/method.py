"""What a method of diagnosis offers. Each kind of bridge has one, in `<kind>.method`."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from spanperch_core.bridge import Bridge, implementation
from spanperch_core.finding import Finding, PassFault
from spanperch_core.recording import Pass, Recording
from spanperch_core.vehicle import Vehicle

type Trained = tuple[Any, str] | None  # a network for this very bridge, and its version
type Progress = Callable[[float], None]  # it may raise, to cancel


class Method(Protocol):
    def __init__(self, bridge: Any) -> None: ...

    def objection(self, recording: Recording) -> str | None:
        """Why it does not apply to this recording, if it does not."""

    def check_pass(self, one_pass: Pass, vehicle: Vehicle | None) -> Sequence[PassFault]:
        """What is wrong with one pass, as far as it shows without the others."""

    def heavy_vehicles(self, so_far: Pass) -> int | None:
        """How many a pass under traffic has caught. None where passes do not wait for any."""
        return None

    def get_ready(self, baseline: Recording | None) -> None:
        """Do and keep whatever a finding needs that does not depend on its own visit."""
        return None

    def diagnose(
        self,
        blank: Finding,
        recording: Recording,
        baseline: Recording | None,
        trained: Trained,
        progress: Progress,
    ) -> Finding:
        """Fill in `blank`, which is inconclusive until shown otherwise."""


def method_for(bridge: Bridge) -> Method:
    return implementation(Method, bridge.kind)(bridge)
