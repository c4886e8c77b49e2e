"""The onboard agent: streams a sensor, keeps what it sent, and obeys the station."""

import math
import secrets
import threading
import time
import zlib
from collections.abc import Sequence

from spanperch_core.errors import InputError, require_between
from spanperch_core.location import Location
from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.downlink import Downlink
from spanperch_firmware_bridge.endpoint import Endpoint, Received
from spanperch_firmware_bridge.framing import Sender, heartbeat, mavlink, payload_of
from spanperch_firmware_bridge.history import History
from spanperch_firmware_bridge.sources import AgentClock, Craft, PlacedByHand, SampleSource
from spanperch_firmware_bridge.wire import Flag, Order, Outcome, Topic

TICK_S = 0.04
_RESENDS_PER_TICK = 40  # eight times the rate of new samples
_STATUS_S = 0.2
_STATUS_WHEN_SLOW_S = 0.5
_REMARK_S = 0.25
_LINGER_S = 1.5
_OUTAGE_S = 12.0


class Agent:
    """`device` stays the same across reboots, which tells a reboot from a second drone."""

    def __init__(
        self,
        endpoint: Endpoint,
        system_id: int,
        source: SampleSource,
        craft: Craft | None = None,
        clock: AgentClock | None = None,
        device: int | None = None,
        sharing: int = 1,
    ) -> None:
        require_between("the system id", system_id, 1, 254)
        if not endpoint.has_key and not (source.simulated and all(k.local for k in endpoint.links)):
            raise InputError(
                "only simulated drones on loopback run unsigned; pair first with `spanperch pair`"
            )
        self.sender = Sender(system_id, wire.AGENT_COMPONENT)
        self.stream = secrets.randbits(32)
        self.history = History()
        self._endpoint = endpoint
        self._source = source
        self._craft = craft or PlacedByHand()
        self._clock = clock or AgentClock()
        self._device = secrets.randbits(32) if device is None else device
        self._downlinks = {
            link: Downlink(endpoint, link, self.sender, self.stream, self.history, sharing)
            for link in endpoint.links
        }
        self._status_due = dict.fromkeys(self._downlinks.values(), 0.0)
        self._heartbeat_due = self._remark_due = 0.0
        self._remarks_sent = 0
        self._command = wire.Command(self.stream, 0, 0, math.nan)
        self._outcome = Outcome.DONE
        self._perched_at_ns: int | None = None
        self._perch = Location()
        self._station_heard_at = -math.inf
        self._ended_at = math.inf

    def note_perch(self, location: Location) -> None:
        self._perched_at_ns, self._perch = self._clock.now_ns(), location

    @property
    def finished(self) -> bool:
        """The source has ended, and no station seems to want more of it, or to be cut off."""
        now = time.monotonic()
        busy_at = max(self._ended_at, *(each.requested_at for each in self._downlinks.values()))
        cut_off = _LINGER_S / 2 < now - self._station_heard_at < _OUTAGE_S
        return now > busy_at + _LINGER_S and not cut_off

    def handle(self, received: Received) -> None:
        frame, route, verified = received
        if self._endpoint.has_key and not verified:
            return
        if frame.message_id == mavlink.MAVLINK_MSG_ID_TIMESYNC:
            if (request := frame.decode()).tc1 == 0:
                reply = mavlink.MAVLink_timesync_message(self._clock.now_ns(), request.ts1)
                self._endpoint.send(self.sender, route, payload_of(reply))
        elif frame.message_id == mavlink.MAVLINK_MSG_ID_HEARTBEAT:
            if frame.system_id == wire.STATION_SYSTEM:
                leaving = frame.decode().system_status == mavlink.MAV_STATE_POWEROFF
                self._station_heard_at = -math.inf if leaving else time.monotonic()
        elif (message := wire.unpack(frame)) and message.stream == self.stream:
            if isinstance(message, wire.Resend):
                self._downlinks[route.link].request(message, route)
            elif isinstance(message, wire.Receipt):
                self._downlinks[route.link].pace.note_receipt(message.bytes_per_s)
            elif isinstance(message, wire.Command) and message.number > self._command.number:
                self._obey(message)

    def tick(self) -> None:
        now = time.monotonic()
        expected = self.history.next_block
        runs = [blocks for run in self._source.read() if (blocks := self.history.add(run))]
        if (runs and not expected) or (self._source.ended and math.isinf(self._ended_at)):
            self._report_now()
        if self._source.ended:
            self._ended_at = min(self._ended_at, now)
        self._follow_order()
        self._send_status(now)
        for blocks in runs:
            for downlink in self._downlinks.values():
                if 0 < expected < blocks.start:
                    skipped = min(blocks.start - expected, wire.HISTORY_BLOCKS)
                    downlink.send(
                        wire.Absent(self.stream, (blocks.start - skipped) % wire.WRAP, skipped)
                    )
                downlink.send_new(blocks)
            expected = blocks.stop

    def sign_off(self) -> None:
        """Tell the station that no more will come, so that it does not wait out an outage."""
        self._source.ended = True
        self._report_now()
        self._send_status(time.monotonic())

    def resend_one(self) -> bool:
        return any([downlink.resend_one() for downlink in self._downlinks.values()])  # noqa: C419

    def _obey(self, command: wire.Command) -> None:
        if self._outcome == Outcome.PENDING:
            self._note_outcome(Outcome.AUTOPILOT_SILENT)
        self._command = command
        state = self._craft.state()
        if not min(Order) <= command.order <= max(Order) or abs(command.position_m) >= 1e5:
            self._outcome = Outcome.UNSUPPORTED
        elif command.order == Order.RELEASE and state.has_autopilot and not state.ready_to_fly:
            self._outcome = Outcome.NOT_READY_TO_FLY
        elif command.order == Order.TRY_GRIPPER and self._perched_at_ns is not None:
            self._outcome = Outcome.NOT_ON_THE_BENCH
        else:
            self._outcome = Outcome.PENDING
            self._craft.begin(Order(command.order), wire.perch_of(command))
        self._report_now()

    def _follow_order(self) -> None:
        if self._outcome == Outcome.PENDING and (now := self._craft.outcome()) != Outcome.PENDING:
            self._note_outcome(now)

    def _note_outcome(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._report_now()
        if outcome == Outcome.DONE and self._command.order == Order.PERCH:
            self.note_perch(wire.perch_of(self._command))
        elif (
            outcome in (Outcome.DONE, Outcome.AUTOPILOT_SILENT)
            and self._command.order != Order.HOLD
        ):
            # With no answer the gripper may have moved, so the perch must be confirmed again.
            self._perched_at_ns, self._perch = None, Location()

    def _report_now(self) -> None:
        self._status_due = dict.fromkeys(self._status_due, 0.0)

    def _send_status(self, now: float) -> None:
        state = self._craft.state()
        if now >= self._heartbeat_due:
            self._heartbeat_due = now + 1
            self._endpoint.broadcast(self.sender, heartbeat(mavlink.MAV_TYPE_ONBOARD_CONTROLLER))
        edition = self._send_remark(state.hazards or (), now)
        for downlink, due in self._status_due.items():
            if now < due:
                continue
            interval_s = _STATUS_WHEN_SLOW_S if downlink.previewing else _STATUS_S
            self._status_due[downlink] = now + interval_s - TICK_S / 2
            flags = {
                Flag.SIMULATED: self._source.simulated,
                Flag.ENDED: self._source.ended,
                Flag.PREVIEW: downlink.previewing,
                Flag.PERCHED: self._perched_at_ns is not None,
                Flag.READY_TO_FLY: state.ready_to_fly,
                Flag.HAS_AUTOPILOT: state.has_autopilot,
                Flag.CHECKED: state.hazards == (),
                Flag.AUTOPILOT_SIGNS: state.autopilot_signs,
            }
            position_m, offset = wire.perch_fields(self._perch)
            status = wire.Status(
                stream=self.stream,
                device=self._device,
                clock_ns=self._clock.now_ns(),
                utc_offset_ns=self._clock.utc_offset_ns(),
                first_block=self.history.first_block,
                next_block=self.history.next_block,
                perched_at_ns=self._perched_at_ns or 0,
                scale_m_s2=self._source.scale_m_s2,
                position_m=position_m,
                offset=offset,
                gnss_sd_s=self._clock.gnss_sd_s,
                sampling_sd_s=self._source.sampling_sd_s,
                sensor_rate_hz=self._source.sensor_rate_hz,
                command_number=self._command.number,
                outcome=self._outcome,
                flags=sum(flag for flag, is_set in flags.items() if is_set),
                battery_pct=-1 if state.battery_pct is None else state.battery_pct,
                remarks=edition,
                interpolated=self._source.interpolated % wire.WRAP,
            )
            downlink.send(status)

    def _send_remark(self, hazards: Sequence[str], now: float) -> int:
        """They take turns. Gives their edition, which changes when any of them does."""
        remarks = [(Topic.AUTOPILOT, each) for each in hazards]
        remarks += [(Topic.SENSOR, self._source.fault)] * bool(self._source.fault)
        if not remarks:
            return 0
        edition = zlib.crc32(repr(remarks).encode()) | 1
        if now >= self._remark_due:
            self._remark_due, self._remarks_sent = now + _REMARK_S, self._remarks_sent + 1
            topic, text = remarks[self._remarks_sent % len(remarks)]
            for downlink in self._downlinks.values():
                downlink.send(wire.Remark(self.stream, edition, topic, text.encode()))
        return edition


def run_agents(endpoint: Endpoint, agents: Sequence[Agent], stop: threading.Event) -> None:
    """Until told to stop, or until every source has ended and been collected."""
    tick_at = time.monotonic()
    turn = 0
    while not stop.is_set() and not all(agent.finished for agent in agents):
        for received in endpoint.receive():
            # Agents that share a radio hear each other, and have nothing to say to each other.
            if received.frame.component_id != wire.AGENT_COMPONENT:
                for agent in agents:
                    agent.handle(received)
        if time.monotonic() >= tick_at:
            tick_at = max(tick_at + TICK_S, time.monotonic())
            for agent in agents:
                agent.tick()
                endpoint.flush()
            # Turns carry over between ticks, so that a slow link is shared fairly.
            for _ in range(_RESENDS_PER_TICK):
                order = [(turn + k) % len(agents) for k in range(len(agents))]
                if not (served := [index for index in order if agents[index].resend_one()]):
                    break
                turn = served[-1] + 1
        endpoint.flush()
        endpoint.wait(tick_at - time.monotonic())
    for agent in 3 * list(agents):
        agent.sign_off()
        endpoint.flush()
