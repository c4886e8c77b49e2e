"""A deck's description."""

from typing import Any

from spanperch.kinds.deck.description import described_deck, girder_spacing_m
from spanperch.kinds.overview import Overview
from spanperch.kinds.plausibility import DENSITY_KG_M3, MODULUS_PA, Doubts
from spanperch.units import Units
from spanperch_core.deck import Deck
from spanperch_core.recording import Recording

_METHOD = (
    "Accelerometers under the deck record it ringing after each vehicle has left. Reference "
    "sensors stay in place while the others move on, and one set of modes is fitted to all the "
    "passes. A model of the slab and its girders is then fitted to those modes, and to the "
    "baseline's if there is one, with the concrete, barriers, diaphragms, surfacing, bearings and "
    "season as unknowns. A softened zone, a soft bearing, a parked vehicle and faults of the data "
    "are weighed by their evidence. Severity is the share of the composite girder's bending "
    "stiffness, or of the slab's, that is lost over the stated length."
)


class DeckOverview(Overview):
    bridge: Deck

    def summary(self, units: Units) -> str:
        deck, length = self.bridge, units.length
        count = len(deck.girder_offsets_m)
        spans = " + ".join(map(length.number, deck.spans_m))
        skew = f", skew {deck.skew_deg:g}°" * bool(deck.skew_deg)
        what = f"Deck on {count} girders" if count else "Slab deck"
        return f"{what}, {spans} {length.symbol} long, {length.text(deck.width_m)} wide{skew}"

    def capability(self) -> tuple[bool, str]:
        what = "girder" if self.bridge.girder_offsets_m else "strip of the slab"
        words = f"Damage can be located here: which {what} or bearing, where, and how much."
        if len(self.bridge.spans_m) > 1:
            words += " On continuous spans, expect to find only a severe loss or a soft bearing."
        return True, words

    def facts(self, units: Units) -> list[tuple[str, str]]:
        deck, section = self.bridge, units.section.text
        facts = [
            (
                "Slab",
                f"{section(deck.slab_depth_m)} deep, modulus "
                f"{units.modulus.text(deck.slab_modulus_pa)}",
            ),
            (
                "Finishes",
                f"Surfacing {units.mass_per_area.text(deck.surfacing_kg_m2)}, "
                f"each barrier {units.mass_per_length.text(deck.barrier_kg_m)}",
            ),
        ]
        if deck.girder_offsets_m:
            girders = (
                f"{units.length.text(girder_spacing_m(deck))} apart, "
                f"{section(deck.girder_depth_m)} deep, "
                f"area {units.area.text(deck.girder_area_m2)}, "
                f"second moment {units.inertia.text(deck.girder_inertia_m4)}, modulus "
                f"{units.modulus.text(deck.girder_modulus_pa)}. Girder 1 is on the left, seen from "
                f"{deck.first_abutment or 'the first abutment'}"
            )
            facts += [("Girders", girders), ("Diaphragms", str(len(deck.diaphragm_positions_m)))]
        return facts

    def method(self, recording: Recording) -> str:
        return _METHOD

    def question(self, doubts: Doubts, units: Units) -> None:
        deck, ask, span_m = self.bridge, doubts.ask, max(self.bridge.spans_m)
        ask(
            "slab_modulus_pa", "the slab's modulus", units.modulus, 15e9, 55e9, deck.slab_modulus_pa
        )
        density = deck.slab_density_kg_m3
        ask("slab_density_kg_m3", "the slab's density", units.density, 1600, 2800, density)
        ask("surfacing_kg_m2", "the surfacing", units.mass_per_area, 0, 600, deck.surfacing_kg_m2)
        ask("barrier_kg_m", "a barrier's mass", units.mass_per_length, 0, 1500, deck.barrier_kg_m)
        if not deck.girder_offsets_m:
            name = "the slab's depth, for this span,"
            ask("slab_depth_m", name, units.section, span_m / 35, span_m / 9, deck.slab_depth_m)
            return
        ask("slab_depth_m", "the slab's depth", units.section, 0.1, 0.4, deck.slab_depth_m)
        name = "the girders' depth, for this span,"
        ask("girder_depth_m", name, units.section, span_m / 38, span_m / 8, deck.girder_depth_m)
        modulus, density = deck.girder_modulus_pa, deck.girder_density_kg_m3
        ask("girder_modulus_pa", "the girders' modulus", units.modulus, *MODULUS_PA, modulus)
        ask("girder_density_kg_m3", "the girders' density", units.density, *DENSITY_KG_M3, density)
        overhangs_m = deck.lines_m[0], deck.width_m - deck.lines_m[-1]
        ask("width_m", "the slab's overhang", units.length, 0, 2.5, *overhangs_m)

    def changed(self, changes: dict[str, Any]) -> Deck:
        return described_deck(changes, self.bridge)
