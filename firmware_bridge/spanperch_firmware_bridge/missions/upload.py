"""Upload a mission, and read it back. Nothing here starts one: that is the pilot's to do."""

import contextlib
import math
from dataclasses import replace
from typing import Any

from spanperch_core.errors import InputError
from spanperch_firmware_bridge.firmware import MISSION_MODES, Control, control_of, mode_of
from spanperch_firmware_bridge.framing import mavlink
from spanperch_firmware_bridge.missions.conversation import ANSWER_S, TRIES, Conversation
from spanperch_firmware_bridge.missions.mission import Item, Mission
from spanperch_firmware_bridge.missions.site import Site

_ITEM_S = 0.25
_AT_LAUNCH_M, _SAME_ALTITUDE_M = 5.0, 10.0
_ABOVE_SEA = (mavlink.MAV_FRAME_GLOBAL_INT, mavlink.MAV_FRAME_GLOBAL)
_REQUESTS = ("MISSION_REQUEST_INT", "MISSION_REQUEST")


def upload(autopilot: Conversation, mission: Mission) -> None:
    """Raises InputError unless the drone is safe to fly and now holds exactly this mission."""
    require_safe(autopilot)
    for system_id, heartbeat in autopilot.heartbeats.items():
        if (
            control_of(heartbeat) != Control.DISARMED
            and mode_of(heartbeat) in MISSION_MODES.values()
        ):
            raise InputError(
                f"drone {system_id} is flying a mission. One drone moves at a time, and only when "
                "its pilot says: take it out of mission mode first"
            )
    site = _as_it_reads(autopilot, mission.site)
    flown = [replace(item, height_m=site.altitude_m(item.height_m)) for item in mission.items]
    home = Item(mavlink.MAV_CMD_NAV_WAYPOINT, mission.site.launch, 0.0, 0.0)
    # ArduPilot keeps its home in item 0, and overwrites whatever is sent there.
    items = [home] * (autopilot.firmware == "ardupilot") + flown
    try:
        _send_items(autopilot, items)
        stored = read_back(autopilot)
        first = len(items) - len(flown)
        matches = map(_matches, stored[first:], flown, strict=True)
        if len(stored) != len(items) or not all(matches):
            raise InputError("what it holds differs from what was sent")
    except InputError as error:
        # ArduPilot would keep half a mission.
        with contextlib.suppress(InputError):
            _ask(
                autopilot,
                mavlink.MAVLink_mission_clear_all_message(*autopilot.target),
                "MISSION_ACK",
                tries=2,
            )
        raise InputError(f"{autopilot.name}: the upload failed: {error}. Do not fly it") from error


def require_safe(autopilot: Conversation) -> None:
    if hazards := autopilot.hazards():
        raise InputError(f"{autopilot.name} is not safe to perch: {'; '.join(hazards)}")


def _as_it_reads(autopilot: Conversation, site: Site) -> Site:
    """Each drone's altitude is off by metres, so its own reading of the launch point is best."""
    if not (origin := autopilot.origin()):
        return site
    place, altitude_m = origin
    if math.dist(site.local_m(place), site.local_m(site.launch)) > _AT_LAUNCH_M:
        return site
    if (
        site.launch_altitude_m is not None
        and abs(altitude_m - site.launch_altitude_m) > _SAME_ALTITUDE_M
    ):
        raise InputError(
            f"{autopilot.name} puts the launch point {altitude_m:.0f} m above sea level, and the "
            f"site says {site.launch_altitude_m:g} m"
        )
    return replace(site, launch_altitude_m=altitude_m)


def read_back(autopilot: Conversation) -> list[Any]:
    """Its MISSION_ITEM_INT messages."""
    target = autopilot.target
    count = _ask(autopilot, mavlink.MAVLink_mission_request_list_message(*target), "MISSION_COUNT")
    requests = (mavlink.MAVLink_mission_request_int_message(*target, k) for k in range(count.count))
    items = [_ask(autopilot, request, "MISSION_ITEM_INT") for request in requests]
    autopilot.send(mavlink.MAVLink_mission_ack_message(*target, mavlink.MAV_MISSION_ACCEPTED))
    return items


def _ask(autopilot: Conversation, request: Any, kind: str, tries: int | None = None) -> Any:
    for _ in range(tries or TRIES):
        autopilot.send(request)
        for answer in autopilot.listen([kind], ANSWER_S):
            same_item = getattr(answer, "seq", None) == getattr(request, "seq", None)
            if same_item and answer.mission_type == mavlink.MAV_MISSION_TYPE_MISSION:
                return answer
    raise InputError(f"it did not answer {request.get_type()}")


def _send_items(autopilot: Conversation, items: list[Item]) -> None:
    message = mavlink.MAVLink_mission_count_message(*autopilot.target, len(items))
    sent: set[int] = set()
    for _ in range(TRIES):
        autopilot.send(message)
        for answer in autopilot.listen(
            [*_REQUESTS, "MISSION_ACK"], ANSWER_S + _ITEM_S * len(items)
        ):
            if answer.mission_type != mavlink.MAV_MISSION_TYPE_MISSION:
                continue
            if answer.get_type() in _REQUESTS:
                if answer.seq < len(items):
                    sent.add(answer.seq)
                    message = _item_message(autopilot, answer.seq, items[answer.seq])
                    autopilot.send(message)
            elif answer.type == mavlink.MAV_MISSION_ACCEPTED:
                if len(sent) == len(items):
                    return
            elif answer.type != mavlink.MAV_MISSION_INVALID_SEQUENCE:  # a repeated item
                if len(sent) == len(items) and answer.type == mavlink.MAV_MISSION_ERROR:
                    return  # ArduPilot's answer to a last item repeated after a lost ACK
                result = mavlink.enums["MAV_MISSION_RESULT"].get(answer.type)
                raise InputError(f"it answered {result.name if result else answer.type}")
    if len(sent) < len(items):
        raise InputError("it stopped asking for items")


def _item_message(autopilot: Conversation, number: int, item: Item) -> Any:
    head = (number, _ABOVE_SEA[0], item.command, int(number == 0), 1)
    place = (round(degrees * 1e7) for degrees in item.place)
    return mavlink.MAVLink_mission_item_int_message(
        *autopilot.target, *head, *item.parameters, *place, item.height_m
    )


def _matches(stored: Any, item: Item) -> bool:
    """Autopilots store heights to the centimetre, and ArduPilot drops the heading."""
    degrees = (stored.x / 1e7, stored.y / 1e7)
    return bool(
        stored.command == item.command
        and stored.frame in _ABOVE_SEA
        and all(abs(got - sent) < 3e-7 for got, sent in zip(degrees, item.place, strict=True))
        and abs(stored.z - item.height_m) < 0.02
    )
