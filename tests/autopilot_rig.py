"""An autopilot in pymavlink that answers as ArduCopter's source does."""

import contextlib
import os
import random
import select
import socket
import time

from link_rig import in_thread
from spanperch_firmware_bridge.framing import mavlink

HOME = (470000000, 80000000)
ALT_HOLD, AUTO, LOITER, RTL, LAND = 2, 3, 5, 6, 9
DEFAULT_FAILSAFES = {"FS_THR_ENABLE": 1, "FS_GCS_ENABLE": 0, "FS_EKF_ACTION": 1, "FS_DR_ENABLE": 2}
DEFAULT_FAILSAFES |= {"BATT_FS_LOW_ACT": 0, "BATT_FS_CRT_ACT": 0}
SAFE = DEFAULT_FAILSAFES | {"FS_THR_ENABLE": 3, "FS_EKF_ACTION": 2, "FS_DR_ENABLE": 0}
SAFE |= {"FS_OPTIONS": 16, "FLIGHT_OPTIONS": 0, "GRIP_ENABLE": 1, "GRIP_TYPE": 1}
SAFE |= {"GRIP_GRAB": 1900, "GRIP_NEUTRAL": 1900}
SAFE |= {"FENCE_ENABLE": 0, "FENCE_TYPE": 7, "FENCE_ACTION": 1}
SAFE |= {f"SERVO{k}_FUNCTION": 28 * (k == 9) for k in range(1, 17)}


class ArduCopter:
    """Listens on `link`, and speaks to whoever spoke last. With `usb`, that is a terminal."""

    def __init__(self, loss=0.0, key=None, usb=False):
        self.parameters = dict(SAFE)
        self.armed, self.mode, self.battery_pct, self.healthy = False, 0, 80, True
        self.has_position, self.home_m = True, 400.0
        self.origin = (*HOME, 400_000)
        self.mission, self.commands = [], []
        self.refuses = self.shifts_items = self.idling = self.failsafe = False
        self._loss, self._rng = loss, random.Random(1)
        self._expected = 0
        self._peer = None
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._mav = mavlink.MAVLink(self, 1, 1)
        self._mav.robust_parsing = True
        self.link = f"udpout:127.0.0.1:{self._socket.getsockname()[1]}"
        self._usb = os.openpty() if usb else ()
        if usb:
            self.link = os.ttyname(self._usb[1])
        if key:
            self._sign(key, int((time.time() - 1420070400) * 1e5))

    @property
    def key(self):
        return self._mav.signing.secret_key

    def flown_altitudes_m(self):
        return [item.z + self.home_m * (item.frame == 3) for item in self.mission[1:]]

    @contextlib.contextmanager
    def running(self):
        with self._socket, in_thread(self._serve):
            yield self
        for end in self._usb:
            os.close(end)

    def write(self, data):
        if self._peer and self._usb:
            os.write(self._usb[0], data)
        elif self._peer and self._rng.random() >= self._loss:
            self._socket.sendto(data, self._peer)

    def _sign(self, key, timestamp):
        signing = self._mav.signing
        signing.secret_key, signing.sign_outgoing = bytes(key), True
        signing.timestamp = timestamp + 6_000_000
        signing.allow_unsigned_callback = lambda *_: bool(self._usb)

    def _serve(self, stop):
        report_at = 0.0
        while not stop.is_set():
            if time.monotonic() > report_at:
                report_at = time.monotonic() + 0.05
                critical = self.failsafe or (self.armed and not self.has_position)
                state = 5 if critical else 3 + self.armed
                self._mav.heartbeat_send(2, 3, 128 * self.armed | 1, self.mode, state)
                self._mav.extended_sys_state_send(0, 2 - self.idling)
                self._mav.sys_status_send(
                    3, 3, 1 + 2 * self.healthy, 0, 0, 0, self.battery_pct, *[0] * 6
                )
            if select.select([*self._usb[:1], self._socket], [], [], 0.01)[0]:
                data, self._peer = (
                    (os.read(self._usb[0], 2048), "usb")
                    if self._usb
                    else self._socket.recvfrom(2048)
                )
                for message in self._mav.parse_buffer(data) or ():
                    if self._rng.random() >= self._loss and message.get_type() != "BAD_DATA":
                        self._answer(message, (message.get_srcSystem(), message.get_srcComponent()))

    def _answer(self, message, asker):
        match message.get_type():
            case "PARAM_REQUEST_READ" if self.parameters.get(message.param_id) is not None:
                value = self.parameters[message.param_id]
                self._mav.param_value_send(message.param_id.encode(), value, 6, 2, 0)
            case "SETUP_SIGNING" if not self.armed:
                self._sign(message.secret_key, message.initial_timestamp)
            case "COMMAND_LONG" if message.command == mavlink.MAV_CMD_REQUEST_MESSAGE:
                self._mav.gps_global_origin_send(*self.origin)
            case "COMMAND_LONG":
                self.commands.append((message.command, message.param2))
                refuses = self.refuses
                if message.command == mavlink.MAV_CMD_DO_SET_MODE:
                    refuses |= not self.has_position
                    self.mode = self.mode if refuses else int(message.param2)
                self._mav.command_ack_send(message.command, 4 * refuses)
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
            item.frame = 3 if item.frame in (3, 6) else 0
            item.param4, item.x = 0, item.x + 100 * self.shifts_items
            if item.seq == 0:
                item.frame, item.command, item.x, item.y, item.z = 0, 16, *HOME, 400.0
            self.mission.append(item)
        else:
            self._mav.mission_ack_send(*asker, mavlink.MAV_MISSION_INVALID_SEQUENCE)
        if len(self.mission) < self._expected:
            return self._mav.mission_request_send(*asker, len(self.mission))
        return self._mav.mission_ack_send(*asker, 0)
