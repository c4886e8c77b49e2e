"""Possible but unlikely values, such as a slip of units. They are questioned, not refused."""

from spanperch.units import Unit, Units
from spanperch_core.bridge import Bridge, Girder, Vehicle

_MODULUS_PA = (6e9, 220e9)  # timber to steel
_DENSITY_KG_M3 = (350, 9000)
# Sound travels at 3 to 5.5 km/s in timber, concrete and steel alike; surfacing lowers it.
_SOUND_M_S = (2000, 6000)


def doubts(bridge: Bridge, vehicle: Vehicle, units: Units) -> dict[str, str]:
    """A question for each doubtful value, under the name of its field."""
    found: dict[str, str] = {}

    def question(
        field: str, name: str, unit: Unit, low: float, high: float, *values: float
    ) -> None:
        for value in values:
            if not low <= value <= high:
                least, most = (float(f"{unit.of(end):.2g}") for end in (low, high))
                usual = f"{least:g} to {most:g} {unit.symbol}"
                found[field] = f"Is {name} really {unit.text(value)}? Most are {usual}."

    question("density_kg_m3", "the density", units.density, *_DENSITY_KG_M3, bridge.density_kg_m3)
    if not isinstance(bridge, Girder):
        question("spans_m", "a span", units.length, 8, 330, *bridge.spans_m)
        question("pier_heights_m", "a pier's height", units.length, 2, 200, *bridge.pier_heights_m)
        for part in ("girder", "pier"):
            field = f"{part}_modulus_pa"
            question(
                field, f"the {part}'s modulus", units.modulus, *_MODULUS_PA, getattr(bridge, field)
            )
        return found
    span_m, depth_m = bridge.span_m, bridge.depth_m
    question("span_m", "the span", units.length, 3, 80, span_m)
    question(
        "depth_m", "the depth, for this span,", units.section, span_m / 40, span_m / 7, depth_m
    )
    question("modulus_pa", "the modulus", units.modulus, *_MODULUS_PA, bridge.modulus_pa)
    if bridge.width_m:
        question("width_m", "the width", units.section, 0.1, 20, bridge.width_m)
    else:
        # No section has a radius of gyration above half its depth.
        most_m4 = bridge.area_m2 * depth_m**2 / 4
        name = "the second moment, for this area and depth,"
        question("inertia_m4", name, units.inertia, most_m4 / 8, most_m4, bridge.inertia_m4)
    sound_m_s = (bridge.modulus_pa / bridge.density_kg_m3) ** 0.5
    if not _SOUND_M_S[0] <= sound_m_s <= _SOUND_M_S[1] and "modulus_pa" not in found:
        found.setdefault("density_kg_m3", "Do the modulus and the density belong to one material?")
    question("axle_masses_kg", "an axle's mass", units.mass, 300, 15000, *vehicle.axle_masses_kg)
    question("speed_m_s", "the speed", units.speed, 10 / 3.6, 100 / 3.6, vehicle.speed_m_s)
    question("axle_offsets_m", "an axle's offset", units.length, 0, 25, *vehicle.axle_offsets_m)
    if min(vehicle.axle_offsets_m):
        found["axle_offsets_m"] = "Offsets count back from the front axle. Should the first be 0?"
    return found
