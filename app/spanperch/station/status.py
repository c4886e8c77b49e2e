"""What the station knows of each drone, as plain values for a card or a line of text."""

from dataclasses import dataclass
from typing import Literal

type ClockSource = Literal["gnss", "timesync", "arrival"]
type PerchQuality = Literal["good", "clipping", "dead", "not at rest", "unknown"]
LOST_AFTER_S = 3.0


@dataclass(frozen=True)
class DroneStatus:
    """`sensor` names its chunks and channel: the system id, or "3-2" for a second drone 3.

    `loss` is the share of frames lately lost on the link, before resending. `rate_hz` is the rate
    at which samples are arriving. `preview` means that the link is too slow for every sample, so
    passes are downloaded afterwards. `perch_left_s` counts down, and goes negative when overdue.
    """

    sensor: str
    system_id: int
    link: str
    heartbeat_age_s: float
    loss: float
    rate_hz: float
    battery_pct: int | None
    clock: ClockSource
    clock_sd_s: float
    signed: bool
    simulated: bool
    preview: bool
    perched: bool
    ready_to_fly: bool
    position_m: float | None
    perch_left_s: float | None
    perch_quality: PerchQuality
    offset_m: float | None = None
    has_autopilot: bool = False
    hazards: tuple[str, ...] = ()

    @property
    def lost(self) -> bool:
        return self.heartbeat_age_s > LOST_AFTER_S

    @property
    def summary(self) -> str:
        battery = "unknown" if self.battery_pct is None else f"{self.battery_pct}%"
        remarks = {"preview only": self.preview, "unsigned": not self.signed, "LOST": self.lost}
        return (
            f"drone {self.sensor}: {self.rate_hz:.0f} Hz, loss {self.loss:.0%}, battery {battery}, "
            f"heard {self.heartbeat_age_s:.1f} s ago, "
            f"clock {self.clock} ±{self.clock_sd_s * 1e3:.2f} ms"
            + "".join(f", {remark}" for remark, applies in remarks.items() if applies)
        )
