"""The station: one thread that hears the drones, asks again for what was lost, and records."""

import threading
import time
from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np

from spanperch.station.clock import station_now_ns
from spanperch.station.live_feed import LiveFeed
from spanperch.station.orders import Ticket
from spanperch.station.recorder import PassOrder, PassRecorder, Recorder
from spanperch.station.roster import Roster
from spanperch.station.status import LOST_AFTER_S, DroneStatus
from spanperch.station.stream import Stream
from spanperch_core.errors import InputError
from spanperch_core.location import Location, Place
from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.endpoint import Endpoint, Received, Route
from spanperch_firmware_bridge.framing import Sender, heartbeat, mavlink, payload_of
from spanperch_firmware_bridge.links import UdpLink
from spanperch_firmware_bridge.tlog import Tlog
from spanperch_firmware_bridge.wire import Order

_STEP_S = 0.02
_ASK_S = 0.04
_ASK_WHEN_SLOW_S = 0.5
_TIMESYNC_S = 0.4
_RECEIPT_S = 1.0
_TIMESYNCS_KEPT = 16


class Station:
    """Listens from the moment it is made until `close`. A bad link raises InputError.

    `key` is the pairing key (see `keys.station_key`). Hold `lock` to touch `roster` or a stream.
    """

    def __init__(
        self,
        links: Sequence[str],
        key: bytes | None = None,
        roster: Roster | None = None,
    ) -> None:
        self.roster = roster or Roster()
        self.lock = self.roster.lock
        self._endpoint = Endpoint(links, key)
        self._sender = Sender(wire.STATION_SYSTEM, wire.STATION_COMPONENT)
        self._pass: PassRecorder | None = None
        self._tickets: dict[Stream, Ticket] = {}
        self._timesyncs: list[int] = []
        self._timesync_at = 0.0
        self._receipts_at = time.monotonic()
        self._delivered: Counter[tuple[Stream, Route]] = Counter()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="station", daemon=True)
        self._thread.start()
        threading.Thread(target=self._keep_awake, name="awake", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    @property
    def udp_port(self) -> int:
        """Of the first UDP link, which tells what `udpin:127.0.0.1:0` was given."""
        return next(link.port for link in self._endpoint.links if isinstance(link, UdpLink))

    def keep_log(self, tlog: Tlog) -> None:
        """Of every frame heard or sent from now on. It is closed with the station."""
        self._endpoint.tlog = tlog

    def drones(self) -> tuple[DroneStatus, ...]:
        return self.roster.drones()

    def notices(self) -> tuple[str, ...]:
        """Things that have happened, and links that are down now, in words for the operator."""
        faults = [
            f"{k.name} is down ({k.fault}); retrying." for k in self._endpoint.links if k.fault
        ]
        if (tlog := self._endpoint.tlog) and tlog.fault:
            faults.append(f"{tlog.path}: the telemetry log stopped: {tlog.fault}.")
        with self.lock:
            roster = self.roster
            return (*roster.notices, *roster.unsigned_notices(), *roster.sensor_notices(), *faults)

    def feed(self, usual_axis: tuple[float, ...] | None = None) -> LiveFeed:
        """A new `Feed` of what is arriving now."""
        return LiveFeed(self.roster, usual_axis)

    def stream(self, sensor: str) -> Stream | None:
        with self.lock:
            return next((s for s in self.roster.current() if s.sensor == sensor), None)

    def hold_all(self) -> list[Ticket]:
        """Tell every drone to stop where it is. It needs no confirmation, and opens no gripper."""
        with self.lock:
            return [self._order(stream, Order.HOLD, None) for stream in self.roster.current()]

    def perch(self, sensor: str, place: Place | None, *, confirmed: bool) -> Ticket:
        """Close the gripper, and have the drone remember where it is."""
        return self._confirmed_order(sensor, Order.PERCH, place, confirmed)

    def release(self, sensor: str, *, confirmed: bool) -> Ticket:
        """Open the gripper. The drone itself refuses unless it is ready to fly."""
        return self._confirmed_order(sensor, Order.RELEASE, None, confirmed)

    def try_gripper(self, sensor: str, *, confirmed: bool) -> Ticket:
        """Open and close it, on the bench. The drone refuses if it is armed or perched."""
        return self._confirmed_order(sensor, Order.TRY_GRIPPER, None, confirmed)

    def record(self, recorder: Recorder, order: PassOrder) -> PassRecorder:
        with self.lock:
            if self._pass and not self._pass.done.is_set():
                raise InputError("a pass is already being recorded")
            self._pass = pass_recorder = PassRecorder(recorder, order)
            if self._closing.is_set():
                pass_recorder.close("the station has stopped")
            return pass_recorder

    def abandon(self, pass_recorder: PassRecorder) -> None:
        """End a pass at once, keeping what has arrived."""
        with self.lock:
            pass_recorder.stop()
            if not pass_recorder.done.is_set():
                pass_recorder.step(self.roster.streams.values())
            pass_recorder.close()

    def _confirmed_order(
        self, sensor: str, order: Order, place: Place | None, confirmed: bool
    ) -> Ticket:
        if not confirmed:
            raise InputError(f"the operator has not confirmed the {order.name.lower()}")
        with self.lock:
            if (stream := self.stream(sensor)) is None:
                raise InputError(f"drone {sensor} has not been heard")
            return self._order(stream, order, place)

    def _order(self, stream: Stream, order: Order, place: Place | None) -> Ticket:
        number = stream.status.command_number
        if earlier := self._tickets.get(stream):
            earlier.fail("a later order replaced it")
            number = max(number, earlier.number)
        number = (number + 1) % wire.WRAP
        ticket = self._tickets[stream] = Ticket(stream, number, order, Location.of(place))
        if self._closing.is_set():
            ticket.fail("the station has stopped")
        return ticket

    def _keep_awake(self) -> None:
        """A laptop that sleeps loses the pass, and cannot tell the drones to hold."""
        from wakepy import keep

        with keep.running(on_fail="pass"):  # a machine with no desktop has nothing to ask
            self._closing.wait()

    def _run(self) -> None:
        step_at = 0.0
        try:
            while not self._closing.is_set():
                self._endpoint.wait(step_at - time.monotonic())
                heard = self._endpoint.receive()
                heard_ns = station_now_ns()
                with self.lock:
                    for received in heard:
                        self._handle(received, heard_ns)
                    if time.monotonic() >= step_at:
                        step_at = time.monotonic() + _STEP_S
                        self._step()
                self._endpoint.flush()
            for _ in range(5):
                self._send_heartbeat(mavlink.MAV_STATE_POWEROFF)
                self._endpoint.flush()
        finally:
            with self.lock:
                self._closing.set()
                if self._pass:
                    self._pass.close("the station stopped during the pass")
                for ticket in self._tickets.values():
                    ticket.fail("the station has stopped")
            self._endpoint.close()

    def _handle(self, received: Received, heard_ns: int) -> None:
        if received.frame.message_id == mavlink.MAVLINK_MSG_ID_TIMESYNC:
            self._note_timesync(received, heard_ns)
        message = wire.unpack(received.frame)
        if isinstance(message, wire.Status):
            self.roster.note_status(message, received)
        if message is None or isinstance(message, wire.Resend | wire.Command | wire.Receipt):
            return
        if (stream := self.roster.trusted(message.stream, received)) is None:
            return
        track = self._pass.tracks.get(stream) if self._pass else None
        stream.heard_at = time.monotonic()
        self._delivered[stream, received.route] += len(received.frame.raw)
        if isinstance(message, wire.Samples):
            block = stream.note_samples(message)
            if track and block is not None:
                track.offer(block, message.counts)
        elif isinstance(message, wire.Preview):
            stream.note_preview(message)
        elif isinstance(message, wire.Remark):
            stream.note_remark(message)
        elif isinstance(message, wire.Absent):
            blocks = stream.note_absent(message)
            if track:
                track.give_up(blocks)

    def _note_timesync(self, received: Received, heard_ns: int) -> None:
        frame = received.frame
        reply = frame.decode()
        # TIMESYNC names no target: a reply is ours only if it echoes a time that we sent.
        if not 0 < reply.tc1 < 2**62 or reply.ts1 not in self._timesyncs:
            return
        senders = [
            stream
            for stream in self.roster.streams.values()
            if (stream.system_id, wire.AGENT_COMPONENT) == (frame.system_id, frame.component_id)
            and stream.sensor
            and (received.verified or not stream.signed)
        ]
        if len(senders) > 1:
            senders = [stream for stream in senders if stream.route == received.route]
        # A drone that has just rebooted answers with a new clock before its status says so.
        if len(senders) == 1 and abs(reply.tc1 - senders[0].status.clock_ns) < 10**10:
            senders[0].clock.note_exchange(reply.ts1, reply.tc1, heard_ns)

    def _step(self) -> None:
        now = time.monotonic()
        if self._pass and not self._pass.done.is_set():
            self._pass.step(self.roster.streams.values())
        if self._pass and self._pass.done.is_set():
            self._pass = None
        for stream, ticket in self._tickets.items():
            if command := ticket.step():
                self._send(stream, command)
        for stream in self.roster.streams.values():
            owed = self._pass is not None and stream in self._pass.tracks
            if now >= stream.ask_at and (owed or stream.silent_s < LOST_AFTER_S):
                stream.ask_at = now + (_ASK_WHEN_SLOW_S if stream.previewing else _ASK_S)
                self._ask_again(stream)
        if (since_s := now - self._receipts_at) >= _RECEIPT_S:
            for (stream, route), size in self._delivered.items():
                receipt = wire.Receipt(stream.status.stream, round(size / since_s))
                self._endpoint.send(self._sender, route, wire.pack(receipt, stream.system_id))
            self._receipts_at, self._delivered = now, Counter()
        if now >= self._timesync_at:
            self._timesync_at = now + _TIMESYNC_S
            self._send_heartbeat(mavlink.MAV_STATE_ACTIVE)
            self._timesyncs = [*self._timesyncs[-_TIMESYNCS_KEPT:], station_now_ns()]
            request = mavlink.MAVLink_timesync_message(0, self._timesyncs[-1])
            self._endpoint.broadcast(self._sender, payload_of(request))

    def _ask_again(self, stream: Stream) -> None:
        """A block that was not yet due at the last round may only be late, and is left a round."""
        track = self._pass.tracks.get(stream) if self._pass else None
        wanted = list(track.missing if track else ())
        wanted += [] if stream.previewing else stream.recently_missing()
        blocks = np.array(wanted, np.int64)
        blocks = blocks[blocks < stream.ask_below_block]
        stream.ask_below_block = stream.next_block
        if len(blocks):
            first = int(blocks.min())
            asked = np.zeros(wire.RESEND_BLOCKS, np.bool_)
            asked[blocks[blocks < first + wire.RESEND_BLOCKS] - first] = True
            bits = np.packbits(asked, bitorder="little").tobytes()
            if downloading := bool(track and track.sampled):
                stream.note_pause()
            self._send(
                stream, wire.Resend(stream.status.stream, first % wire.WRAP, downloading, bits)
            )

    def _send(self, stream: Stream, message: wire.Message) -> None:
        self._endpoint.send(self._sender, stream.route, wire.pack(message, stream.system_id))

    def _send_heartbeat(self, state: int) -> None:
        self._endpoint.broadcast(self._sender, heartbeat(mavlink.MAV_TYPE_GCS, state))
