"""A beam's description."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from spanperch.kinds.deck.description import as_deck
from spanperch.kinds.overview import TRACKED, Overview
from spanperch.kinds.plausibility import DENSITY_KG_M3, MODULUS_PA, Doubts
from spanperch.units import Units
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.recording import Recording

# Sound travels at 3 to 5.5 km/s in timber, concrete and steel alike; surfacing lowers it.
_SOUND_M_S = (2000, 6000)
_METHOD = (
    "Accelerometers under the girder record its vibration as a test vehicle crosses. Between "
    "crossings one sensor stays in place while the others move on, which ties the crossings "
    "together. Neural networks give a first estimate of any crack. A beam model is then fitted to "
    "the measured modes, with the material, supports and sensors as unknowns; the verdict, the "
    "intervals and the detection limit come from that fit. Severity is the loss of bending "
    "stiffness at the cracked section, not a crack's width or depth."
)


class GirderOverview(Overview):
    bridge: Girder

    def summary(self, units: Units) -> str:
        depth = units.section.text(self.bridge.depth_m)
        return f"Girder, span {units.length.text(self.bridge.span_m)}, depth {depth}"

    def capability(self) -> tuple[bool, str]:
        if features := " and ".join(self.bridge.outside_beam_model):
            return False, f"Damage cannot be located here: the deck {features}. {TRACKED}"
        return True, "Damage can be located here: the deck is one simply supported beam."

    def facts(self, units: Units) -> list[tuple[str, str]]:
        girder = self.bridge
        section = (
            f"Rectangle, {units.section.text(girder.width_m)} wide"
            if girder.width_m
            else f"Area {units.area.text(girder.area_m2)}, "
            f"second moment {units.inertia.text(girder.inertia_m4)}"
        )
        modulus = units.modulus.text(girder.modulus_pa)
        return [
            ("Section", section),
            ("Material", f"Modulus {modulus}, density {units.density.text(girder.density_kg_m3)}"),
        ]

    def method(self, recording: Recording) -> str:
        locates = self.capability()[0] and not recording.is_ambient
        return _METHOD if locates else super().method(recording)

    def question(self, doubts: Doubts, units: Units) -> None:
        girder, ask = self.bridge, doubts.ask
        span_m, depth_m = girder.span_m, girder.depth_m
        ask("density_kg_m3", "the density", units.density, *DENSITY_KG_M3, girder.density_kg_m3)
        ask("span_m", "the span", units.length, 3, 80, span_m)
        ask("depth_m", "the depth, for this span,", units.section, span_m / 40, span_m / 7, depth_m)
        ask("modulus_pa", "the modulus", units.modulus, *MODULUS_PA, girder.modulus_pa)
        if girder.width_m:
            ask("width_m", "the width", units.section, 0.1, 20, girder.width_m)
        else:
            # No section has a radius of gyration above half its depth.
            most_m4 = girder.area_m2 * depth_m**2 / 4
            name = "the second moment, for this area and depth,"
            ask("inertia_m4", name, units.inertia, most_m4 / 8, most_m4, girder.inertia_m4)
        sound_m_s = (girder.modulus_pa / girder.density_kg_m3) ** 0.5
        if not _SOUND_M_S[0] <= sound_m_s <= _SOUND_M_S[1] and "modulus_pa" not in doubts:
            doubts.setdefault(
                "density_kg_m3", "Do the modulus and the density belong to one material?"
            )

    def better_described(self) -> Deck | None:
        girder = self.bridge
        if girder.girder_count > 1 or girder.is_skewed or girder.continuous:
            with suppress(InputError):  # it is outside a deck's limits too
                return as_deck(girder)
        return None

    def changed(self, changes: dict[str, Any]) -> Girder:
        return described_girder(changes, self.bridge)


def described_girder(changes: dict[str, Any], before: Girder | None = None) -> Girder:
    section = {"area_m2", "inertia_m4"}
    if "width_m" in changes and section & changes.keys():
        raise InputError("give --width, or --area and --inertia, but not both")
    values: dict[str, Any] = {n: getattr(PAPER_GIRDER, n) for n in ("modulus_pa", "density_kg_m3")}
    values |= (asdict(before) if before else {}) | changes
    kept_m = before.width_m if before and not section & changes.keys() else None
    width_m = values.pop("width_m", kept_m)
    if not {"span_m", "depth_m", *(section if width_m is None else ())} <= values.keys():
        raise InputError("a new bridge needs --span, --depth, and --width or --area and --inertia")
    if width_m is not None:
        rectangle = asdict(Girder.rectangular(values["span_m"], width_m, values["depth_m"]))
        values |= {name: rectangle[name] for name in section}
    return Girder(**values)
