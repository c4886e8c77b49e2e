"""The test vehicle, as the driver's orders describe it."""

from dataclasses import dataclass

from spanperch_core.errors import InputError, require_between


@dataclass(frozen=True)
class Vehicle:
    """Offsets are measured back from the front axle."""

    axle_masses_kg: tuple[float, ...] = (5000.0,)
    axle_offsets_m: tuple[float, ...] = (0.0,)
    speed_m_s: float = 10.0
    track_m: float = 1.8  # between the left and right wheels

    def __post_init__(self) -> None:
        require_between("the number of axles", len(self.axle_masses_kg), 1, 16)
        if len(self.axle_offsets_m) != len(self.axle_masses_kg):
            raise InputError(
                f"the vehicle has {len(self.axle_masses_kg)} axle masses "
                f"but {len(self.axle_offsets_m)} axle offsets"
            )
        for mass_kg, offset_m in zip(self.axle_masses_kg, self.axle_offsets_m, strict=True):
            require_between("an axle's mass", mass_kg, 1, 1e5, "kg")
            require_between("an axle's offset", offset_m, 0, 60, "m")
        require_between("the vehicle's speed", self.speed_m_s, 0.5, 100, "m/s")
        require_between("the vehicle's track", self.track_m, 0.5, 4, "m")

    def crossing_s(self, span_m: float) -> float:
        """From the first axle entering to the last one leaving."""
        return (span_m + max(self.axle_offsets_m)) / self.speed_m_s


@dataclass(frozen=True)
class ExpectedCrossing:
    """How long the test vehicle should take, and the frequency at which the span should ring."""

    duration_s: float
    first_frequency_hz: float
