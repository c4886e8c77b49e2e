"""A frame's description."""

from spanperch.kinds.overview import TRACKED, Overview
from spanperch.kinds.plausibility import DENSITY_KG_M3, MODULUS_PA, Doubts
from spanperch.units import Units
from spanperch.wording import counted
from spanperch_core.frame import Frame
from spanperch_core.piers import MAX_PIERS
from spanperch_core.recording import Recording

_METHOD = (
    "Accelerometers at the tops and bases of the piers record their sway along the bridge. A "
    "model of the frame is fitted to how the tops answer the bases, to find the likeliest state "
    "of each pier. Minor, moderate and severe mean that the lowest tenth of a pier is 20, 50 and "
    "80% less stiff."
)


class FrameOverview(Overview):
    bridge: Frame

    def summary(self, units: Units) -> str:
        spans = " + ".join(map(units.length.number, self.bridge.spans_m))
        piers = counted(len(self.bridge.pier_heights_m), "pier")
        return f"Rigid frame, spans {spans} {units.length.symbol}, {piers}"

    def capability(self) -> tuple[bool, str]:
        if len(self.bridge.pier_heights_m) > MAX_PIERS:
            return False, f"No more than {MAX_PIERS} piers can be graded on one frame. {TRACKED}"
        return True, "Each pier's base can be graded, if the ground shakes during the recording."

    def facts(self, units: Units) -> list[tuple[str, str]]:
        return [("Pier heights", ", ".join(map(units.length.text, self.bridge.pier_heights_m)))]

    def method(self, recording: Recording) -> str:
        return _METHOD

    def question(self, doubts: Doubts, units: Units) -> None:
        frame, ask = self.bridge, doubts.ask
        ask("density_kg_m3", "the density", units.density, *DENSITY_KG_M3, frame.density_kg_m3)
        ask("spans_m", "a span", units.length, 8, 330, *frame.spans_m)
        ask("pier_heights_m", "a pier's height", units.length, 2, 200, *frame.pier_heights_m)
        for part in ("girder", "pier"):
            field = f"{part}_modulus_pa"
            ask(field, f"the {part}'s modulus", units.modulus, *MODULUS_PA, getattr(frame, field))
