"""A card for each drone: its link, battery, clock, perch quality and perch countdown."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QScrollArea

from spanperch.station.status import DroneStatus
from spanperch.units import minutes_text
from spanperch.views.quantities import current_units
from spanperch.views.theme import Tone
from spanperch.views.widgets import button, column, label, panel, row, set_tone
from spanperch.wording import place_text
from spanperch_core.bridge import Bridge
from spanperch_core.location import Location

_LINES = ("Link", "Battery", "Clock", "Perch")
_LOW_BATTERY_PCT, _FLAT_BATTERY_PCT = 35, 20
_HIGH_LOSS = 0.1
_LITTLE_TIME_S = 60


class DroneCard(QFrame):
    def __init__(self, sensor: str, with_actions: bool) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.countdown, self._place = label(role="heading"), label(role="muted")
        self.lines = {name: label(role="small") for name in _LINES}
        self.actions_button = button("⋯", role="compact")
        self.actions_button.setAccessibleName(f"Actions of drone {sensor}")
        for name, value in self.lines.items():
            value.setToolTip(name)
        heading = row(label(f"Drone {sensor}", "heading"), (self._place, 1), self.countdown)
        self._place.setMinimumWidth(40)
        # Two lines, so that eight fit on a field laptop.
        words = column(heading, row(*self.lines.values(), None, spacing=9), spacing=0)
        self.setLayout(box := row((words, 1), *[self.actions_button] * with_actions))
        box.setContentsMargins(8, 2, 3, 2)

    def show_status(self, status: DroneStatus, bridge: Bridge | None) -> None:
        placed = status.perched and status.position_m is not None
        perch = Location(status.position_m, status.offset_m)
        self._place.setText(f"at {place_text(perch, current_units(), bridge)}" if placed else "")
        left_s = status.perch_left_s
        overdue = left_s is not None and left_s < 0
        clock = (
            "" if left_s is None else f"{minutes_text(abs(left_s))} {'over' if overdue else 'left'}"
        )
        self.countdown.setText(clock)
        hurry = left_s is not None and left_s < _LITTLE_TIME_S
        set_tone(self.countdown, "danger" if overdue else "warning" if hurry else None)
        lines = (_link(status), _battery(status), _clock(status), _perch(status))
        for value, (words, tone) in zip(self.lines.values(), lines, strict=True):
            value.setText(f"⚠ {words}" if tone in ("warning", "danger") else words)
            set_tone(value, tone)
        set_tone(self, "danger" if status.lost or overdue else None)


class DroneCards(QScrollArea):
    """`added` lets the owner give a new card its menu."""

    added = Signal(str)

    def __init__(self, with_actions: bool = False) -> None:
        super().__init__(widgetResizable=True)
        self.cards: dict[str, DroneCard] = {}
        self.bridge: Bridge | None = None
        self._with_actions = with_actions
        self._nobody = label("No drone has been heard yet.", "muted", wrap=True)
        self._column = column(self._nobody, None, spacing=3)
        self.setWidget(panel(self._column))

    def show_drones(self, drones: Sequence[DroneStatus]) -> None:
        for gone in self.cards.keys() - {drone.sensor for drone in drones}:
            self.cards[gone].hide()
            self.cards.pop(gone).deleteLater()
        for index, drone in enumerate(drones):
            if drone.sensor not in self.cards:
                self.cards[drone.sensor] = DroneCard(drone.sensor, self._with_actions)
                self._column.insertWidget(index, self.cards[drone.sensor])
                self.added.emit(drone.sensor)
            self.cards[drone.sensor].show_status(drone, self.bridge)
        self._nobody.setVisible(not drones)


def _link(status: DroneStatus) -> tuple[str, Tone | None]:
    if status.lost:
        return f"Lost {status.heartbeat_age_s:.0f} s ago", "danger"
    if not (status.signed or status.simulated):
        return f"Unsigned, {status.loss:.0%} lost", "warning"
    rate = "Preview only" if status.preview else f"{status.rate_hz / 1000:.1f} kHz"
    lost = f", {status.loss:.0%} lost" if status.loss >= 0.005 else ""
    return rate + lost, "warning" if status.loss > _HIGH_LOSS else None


def _battery(status: DroneStatus) -> tuple[str, Tone | None]:
    if (left := status.battery_pct) is None:
        return "Battery unknown", None
    low: Tone | None = "warning" if left < _LOW_BATTERY_PCT else None
    return f"Battery {left}%", "danger" if left < _FLAT_BATTERY_PCT else low


def _clock(status: DroneStatus) -> tuple[str, Tone | None]:
    if status.clock == "arrival":
        return "Not synced", "warning"
    return f"±{1000 * status.clock_sd_s:.1f} ms", None


def _perch(status: DroneStatus) -> tuple[str, Tone | None]:
    if status.lost:
        return "Unknown", None
    if not status.perched:
        return "Not perched", None
    tones: dict[str, Tone | None] = {"good": "good", "unknown": None}
    return status.perch_quality.capitalize(), tones.get(status.perch_quality, "danger")
