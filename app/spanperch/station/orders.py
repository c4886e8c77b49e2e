"""An order to a drone, repeated until the drone's status gives its outcome."""

import threading
import time

from spanperch.station.stream import Stream
from spanperch_core.location import Location
from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.wire import Order, Outcome

_REPEAT_S = 0.1
_UNANSWERED_S = 10.0
_REFUSALS = {
    Outcome.NOT_READY_TO_FLY: "it is not ready to fly; arm it, let its motors take its weight, "
    "and check its battery and sensors",
    Outcome.AUTOPILOT_REFUSED: "its autopilot refused; the pilot must take over",
    Outcome.AUTOPILOT_SILENT: "its autopilot did not answer; the pilot must take over",
    Outcome.UNSUPPORTED: "it has no autopilot that can do so",
    Outcome.UNSAFE: "its autopilot's parameters are unsafe; land it, and run the bench check",
    Outcome.FLOWN_BY_HAND: "its pilot is flying it, and must stop it",
    Outcome.ON_FAILSAFE: "it is landing or on a failsafe, and was left to it; watch it",
    Outcome.NOT_ON_THE_BENCH: "it is armed or perched",
}
_VERBS = {Order.TRY_GRIPPER: "move its gripper"}


class Ticket:
    """Once `done` is set, `refusal` is None if the order was carried out."""

    def __init__(self, stream: Stream, number: int, order: Order, perch: Location) -> None:
        self.stream = stream
        self.sensor = stream.sensor
        self.order = order
        self.number = number
        self.done = threading.Event()
        self.refusal: str | None = None
        self._perch = wire.perch_fields(perch)
        self._given_at = time.monotonic()
        self._repeat_at = 0.0

    def fail(self, why: str) -> None:
        if not self.done.is_set():
            verb = _VERBS.get(self.order, self.order.name.lower())
            self.refusal = f"Drone {self.sensor} did not {verb}: {why}."
            self.done.set()

    def step(self) -> wire.Command | None:
        """The command, when it is time to send it again."""
        status, now = self.stream.status, time.monotonic()
        heard = status.command_number == self.number
        if self.done.is_set():
            return None
        if heard and status.outcome == Outcome.DONE:
            self.done.set()
        elif heard and status.outcome != Outcome.PENDING:
            self.fail(_REFUSALS[Outcome(status.outcome)])
        elif now > self._given_at + _UNANSWERED_S:
            self.fail("no answer came, so look at it; check its link, and that it is paired")
        elif not heard and now >= self._repeat_at:
            self._repeat_at = now + _REPEAT_S
            return wire.Command(status.stream, self.number, self.order, *self._perch)
        return None
