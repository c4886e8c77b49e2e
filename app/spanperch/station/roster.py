"""Which drones are there, what each is called, and what the operator should know about them."""

import threading
from collections import deque

from spanperch.station.recorder import free_name
from spanperch.station.status import LOST_AFTER_S, DroneStatus
from spanperch.station.stream import RING_BLOCKS, Stream
from spanperch.station.timebase import Timebase
from spanperch_core.plan import MAX_PERCH_S
from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.endpoint import Received
from spanperch_firmware_bridge.history import BlockRing

MAX_STREAMS = 300
_MAX_NOTICES = 200


class Roster:
    """Streams are known by their random number, so a system id may be shared or may change.

    Hold `lock` to touch the roster or any of its streams.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.max_perch_s = MAX_PERCH_S  # a visit sets its own fleet's
        self.streams: dict[int, Stream] = {}
        self.notices: deque[str] = deque(maxlen=_MAX_NOTICES)

    def current(self) -> list[Stream]:
        named = (stream for stream in self.streams.values() if stream.sensor)
        return sorted(named, key=lambda stream: (stream.system_id, stream.sensor))

    def drones(self) -> tuple[DroneStatus, ...]:
        with self.lock:
            streams = self.current()
            clocks = Timebase(streams)
            return tuple(
                s.describe(
                    clocks.source(s),
                    clocks.sd_s(s, s.status.clock_ns // wire.SAMPLE_NS),
                    self.max_perch_s,
                )
                for s in streams
            )

    def notify(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def trusted(self, number: int, received: Received) -> Stream | None:
        """Once a stream has been signed, only signed frames speak for it."""
        stream = self.streams.get(number)
        return stream if stream and (received.verified or not stream.signed) else None

    def note_status(self, status: wire.Status, received: Received) -> None:
        if not status.is_sound:
            return
        if status.stream not in self.streams:
            if len(self.streams) >= MAX_STREAMS and not self._forget_one():
                return
            self.streams[status.stream] = Stream(status, received)
        stream = self.trusted(status.stream, received)
        if stream is None or status.clock_ns < stream.status.clock_ns:
            return
        if stream.rebooted:
            # Still talking, so it did not reboot: two drones were cloned from one card.
            stream.rebooted, stream.cloned = False, True
        if received.verified and not stream.signed:
            stream.signed = True
            stream.samples = BlockRing(RING_BLOCKS)
        if stream.sensor and received.frame.system_id != stream.system_id:
            self.notify(
                f"Drone {stream.sensor} changed its system id to {received.frame.system_id}. "
                "It keeps its old name here."
            )
        stream.note_status(status, received)
        if not stream.sensor:
            self._name(stream)

    def unsigned_notices(self) -> list[str]:
        return [
            f"Drone {stream.sensor} is not signed with this station's key. Its data is marked "
            "unsigned, and it will neither obey nor resend. Pair it with `spanperch pair`."
            for stream in self.current()
            if stream.claims_signature and not stream.signed and not stream.may_yet_verify
        ]

    def sensor_notices(self) -> list[str]:
        faults = ((s.sensor, each) for s in self.current() for each in s.remarks(wire.Topic.SENSOR))
        return [f"Drone {sensor}: {fault}." for sensor, fault in faults]

    def _name(self, stream: Stream) -> None:
        for other in self.current():
            if other.signed and not stream.signed:
                continue
            if other.status.device == stream.status.device and not (stream.cloned or other.cloned):
                self.notify(f"Drone {other.sensor} restarted. Confirm its perch again.")
                other.sensor, other.rebooted = "", True
            elif other.system_id == stream.system_id and other.silent_s > LOST_AFTER_S:
                other.sensor = ""
        stream.sensor = free_name(stream, {other.sensor for other in self.current()})
        if stream.sensor != str(stream.system_id):
            self.notify(
                f"Two drones have system id {stream.system_id}; the second is called "
                f"{stream.sensor}. Give each drone an id of its own."
            )

    def _forget_one(self) -> bool:
        number, oldest = max(self.streams.items(), key=lambda item: item[1].silent_s)
        if oldest.silent_s < 20 * LOST_AFTER_S:
            return False
        oldest.sensor = ""
        del self.streams[number]
        return True
