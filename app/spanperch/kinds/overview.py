"""A bridge's description: put into words, questioned, and changed."""

from dataclasses import dataclass, replace
from typing import Any, cast

from spanperch.kinds.plausibility import Doubts
from spanperch.units import Units
from spanperch_core.bridge import Bridge, implementation
from spanperch_core.errors import InputError
from spanperch_core.recording import Recording
from spanperch_core.vehicle import Vehicle

TRACKED = "Its modes can still be tracked from visit to visit."
_MODES_METHOD = (
    "Accelerometers record the bridge's vibration. Damage is not located, because the bridge is "
    "not described or is not one that the method models, or no test vehicle crossed. Where there "
    "is a baseline, the natural frequencies and mode shapes are compared with it."
)


@dataclass(frozen=True)
class Overview:
    """This one serves where the bridge is not described."""

    bridge: Any

    def summary(self, units: Units) -> str:
        return "Not described"

    def capability(self) -> tuple[bool, str]:
        """Whether damage can be located on this bridge, and a sentence that says so."""
        return False, ""

    def facts(self, units: Units) -> list[tuple[str, str]]:
        return []

    def method(self, recording: Recording) -> str:
        return _MODES_METHOD

    def question(self, doubts: Doubts, units: Units) -> None:
        """Add each value that is possible but unlikely, such as a slip of units."""

    def better_described(self) -> Bridge | None:
        """A first draft of it as another kind, on which damage could be located."""
        return None

    def changed(self, changes: dict[str, Any]) -> Bridge:
        """With these fields, as `spanperch bridge` gives them."""
        if changes.keys() - vars(self.bridge).keys():
            raise InputError(
                f"a {self.bridge.noun}'s dimensions come from --like, the window, or bridge.json"
            )
        return cast(Bridge, replace(self.bridge, **changes))


def overview_of(bridge: Bridge | None) -> Overview:
    return implementation(Overview, bridge.kind)(bridge) if bridge else Overview(None)


def doubts(bridge: Bridge, vehicle: Vehicle, units: Units) -> dict[str, str]:
    """A question for each doubtful value, under the name of its field."""
    found = Doubts()
    overview_of(bridge).question(found, units)
    if bridge.takes_vehicle:
        found.about_vehicle(vehicle, units)
    return found
