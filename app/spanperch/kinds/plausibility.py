"""Possible but unlikely values, such as a slip of units. They are questioned, not refused."""

from spanperch.units import Unit, Units
from spanperch_core.vehicle import Vehicle

MODULUS_PA = (6e9, 220e9)  # timber to steel
DENSITY_KG_M3 = (350, 9000)


class Doubts(dict[str, str]):
    """A question under the name of each doubtful field."""

    def ask(
        self, field: str, name: str, unit: Unit, low: float, high: float, *values: float
    ) -> None:
        for value in values:
            if not low <= value <= high:
                least, most = (float(f"{unit.of(end):.2g}") for end in (low, high))
                usual = f"{least:g} to {most:g} {unit.symbol}"
                self[field] = f"Is {name} really {unit.text(value)}? Most are {usual}."

    def about_vehicle(self, vehicle: Vehicle, units: Units) -> None:
        self.ask(
            "axle_masses_kg", "an axle's mass", units.mass, 300, 15000, *vehicle.axle_masses_kg
        )
        self.ask("speed_m_s", "the speed", units.speed, 10 / 3.6, 100 / 3.6, vehicle.speed_m_s)
        self.ask("axle_offsets_m", "an axle's offset", units.length, 0, 25, *vehicle.axle_offsets_m)
        if min(vehicle.axle_offsets_m):
            self["axle_offsets_m"] = (
                "Offsets count back from the front axle. Should the first be 0?"
            )
