"""An autopilot in pymavlink that answers as ArduCopter's source does."""

import contextlib
import random
import select
import socket
import time

from link_rig import in_thread
from spanperch_firmware_bridge.framing import mavlink

HOME = (470000000, 80000000)


class ArduCopter:
    """Listens on `link`, and speaks to whoever spoke last."""

    def __init__(self, loss=0.0):
        self.parameters = {"FS_OPTIONS": 16, "FLIGHT_OPTIONS": 0, "GRIP_ENABLE": 1}
        self.parameters |= {"GRIP_TYPE": 1, "GRIP_GRAB": 1900, "GRIP_NEUTRAL": 1900}
        self.armed, self.mode, self.battery_pct, self.healthy = False, 0, 80, True
        self.mission, self.commands = [], []
        self.refuses = self.shifts_items = self.idling = False
        self._loss, self._rng = loss, random.Random(1)
        self._expected = 0
        self._peer = None
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._mav = mavlink.MAVLink(self, 1, 1)
        self.link = f"udpout:127.0.0.1:{self._socket.getsockname()[1]}"

    @contextlib.contextmanager
    def running(self):
        with self._socket, in_thread(self._serve):
            yield self

    def write(self, data):
        if self._peer and self._rng.random() >= self._loss:
            self._socket.sendto(data, self._peer)

    def _serve(self, stop):
        report_at = 0.0
        while not stop.is_set():
            if time.monotonic() > report_at:
                report_at = time.monotonic() + 0.05
                self._mav.heartbeat_send(2, 3, 128 * self.armed | 1, self.mode, 3 + self.armed)
                self._mav.extended_sys_state_send(0, 2 - self.idling)
                self._mav.sys_status_send(
                    3, 3, 1 + 2 * self.healthy, 0, 0, 0, self.battery_pct, *[0] * 6
                )
            if select.select([self._socket], [], [], 0.01)[0]:
                data, self._peer = self._socket.recvfrom(2048)
                for message in self._mav.parse_buffer(data) or ():
                    if self._rng.random() >= self._loss:
                        self._answer(message, (message.get_srcSystem(), message.get_srcComponent()))

    def _answer(self, message, asker):
        match message.get_type():
            case "PARAM_REQUEST_READ" if self.parameters.get(message.param_id) is not None:
                value = self.parameters[message.param_id]
                self._mav.param_value_send(message.param_id.encode(), value, 6, 2, 0)
            case "COMMAND_LONG":
                self.commands.append((message.command, message.param2))
                self._mav.command_ack_send(message.command, 4 * self.refuses)
            case "MISSION_COUNT":
                self.mission, self._expected = [], message.count
                self._mav.mission_request_send(*asker, 0)
            case "MISSION_ITEM_INT":
                self._store(message, asker)
            case "MISSION_CLEAR_ALL":
                self.mission = []
                self._mav.mission_ack_send(*asker, 0)
            case "MISSION_REQUEST_LIST":
                self._mav.mission_count_send(*asker, len(self.mission))
            case "MISSION_REQUEST_INT":
                item = self.mission[message.seq]
                item.target_system, item.target_component = asker
                self._mav.send(item)

    def _store(self, item, asker):
        if len(self.mission) == self._expected:
            return self._mav.mission_ack_send(*asker, mavlink.MAV_MISSION_ERROR)
        if item.seq == len(self.mission):
            item.frame, item.param4, item.x = 3, 0, item.x + 100 * self.shifts_items
            if item.seq == 0:
                item.frame, item.command, item.x, item.y, item.z = 0, 16, *HOME, 400.0
            self.mission.append(item)
        else:
            self._mav.mission_ack_send(*asker, mavlink.MAV_MISSION_INVALID_SEQUENCE)
        if len(self.mission) < self._expected:
            return self._mav.mission_request_send(*asker, len(self.mission))
        return self._mav.mission_ack_send(*asker, 0)
