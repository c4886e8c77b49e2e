"""The bench check: is a drone, at rest with its propellers off, fit to go to a bridge?"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from spanperch.station.station import Station
from spanperch.station.status import DroneStatus
from spanperch.station.stream import Stream
from spanperch.wording import TextTable, capitalised
from spanperch_core.errors import InputError, require_between
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_firmware_bridge.wire import BLOCKS_PER_S, Flag, Topic

SECONDS = 8.0
GRIPPER_WARNING = (
    "Its gripper will open, and then close. It must stand on the bench, holding nothing, with its "
    "propellers off."
)
_MOST_LOSS, _MOST_CLOCK_SD_S, _LEAST_RATE_HZ, _MOST_MISSING = 0.1, 0.005, 1000.0, 0.01
_MOST_NOISE_UG_RT_HZ, _GRAVITY_TOLERANCE = 100.0, 0.15
_SURVEY_S = 8.0


@dataclass(frozen=True)
class Check:
    drone: str
    name: str
    result: Literal["pass", "change", "not tried"]
    found: str
    advice: str = ""


def bench_check(
    station: Station, seconds: float = SECONDS, progress: Callable[[float], None] = lambda _: None
) -> list[Check]:
    """Of every drone that is heard, but for its gripper, which `try_gripper` moves."""
    require_between("the time to listen", seconds, 1, 15, "s")
    began = time.monotonic()
    with station.lock:
        before = {s: (s.next_block, s.status.interpolated) for s in station.roster.current()}
    if not before:
        raise InputError("no drone is heard; check that its agent runs, and its link")
    while (waited_s := time.monotonic() - began) < seconds or (
        waited_s < _SURVEY_S and any(stream.awaits_parameters for stream in before)
    ):
        progress(min(waited_s / seconds, 1))
        time.sleep(0.05)
    with station.lock:
        drones = {drone.sensor: drone for drone in station.drones()}
        return [
            Check(stream.sensor, name, "change" if advice else "pass", found, advice)
            for stream, start in before.items()
            if stream.sensor
            for name, found, advice in _checks(stream, drones[stream.sensor], *start)
        ]


def try_gripper(station: Station, sensor: str, *, confirmed: bool) -> str | None:
    """Why it was not moved, if it was not."""
    ticket = station.try_gripper(sensor, confirmed=confirmed)
    ticket.done.wait()
    return ticket.refusal


def gripper_check(sensor: str, refusal: str | None, was_seen: bool | None) -> Check:
    """Only the crew can tell that it moved. `was_seen` is None if it was not tried."""
    if refusal:
        return Check(sensor, "Gripper", "change", "Not moved", refusal)
    if was_seen is None:
        return Check(sensor, "Gripper", "not tried", "")
    if was_seen:
        return Check(sensor, "Gripper", "pass", "Seen to open and close")
    advice = "Check its power, its output, and the values that open and close it."
    return Check(sensor, "Gripper", "change", "Accepted the order, and did not move", advice)


def bench_table(checks: list[Check]) -> TextTable:
    rows = [(c.drone, c.name, c.result.capitalize(), c.found, c.advice) for c in checks]
    rows.sort(key=lambda row: (row[2] == "Pass", row[0]))
    return TextTable(("Drone", "Check", "Result", "Found", "What to change"), [*rows])


def bench_summary(checks: list[Check]) -> str:
    if failed := sorted({each.drone for each in checks if each.result == "change"}):
        return f"Not fit to go: drone {', '.join(failed)}."
    if any(each.result == "not tried" for each in checks):
        return "Every check that was made passed. A gripper was not tried."
    return "Every check passed."


def _checks(
    stream: Stream, drone: DroneStatus, first_block: int, interpolated: int
) -> Iterator[tuple[str, str, str]]:
    """Each one's name, what was found, and what to change if anything."""
    if drone.lost:
        yield "Link", "Lost", "Check its power and its radio."
        return
    if drone.preview:
        yield "Link", "Preview only", "Use Wi-Fi. Each pass would take minutes to download."
    else:
        found = f"{drone.rate_hz:.0f} Hz, {drone.loss:.0%} of frames lost"
        yield "Link", found, "Check its aerials and the channel." * (drone.loss > _MOST_LOSS)
    also = ", and by its autopilot" * stream.has(Flag.AUTOPILOT_SIGNS)
    if drone.signed:
        yield "Signing", f"Signed with this station's key{also}", ""
    else:
        yield "Signing", "Unsigned", "Pair it with this station."
    is_timed = drone.clock_sd_s <= _MOST_CLOCK_SD_S
    advice = "Give it GNSS with a pulse per second, or a quicker two-way link." * (not is_timed)
    yield "Clock", f"±{1e3 * drone.clock_sd_s:.2g} ms, by {drone.clock}", advice
    yield from _sensor_checks(stream, first_block, interpolated)
    if not stream.has(Flag.HAS_AUTOPILOT):
        yield "Parameters", "No autopilot: it is placed by hand", ""
    elif stream.has(Flag.CHECKED):
        yield "Parameters", "No failsafe opens the gripper or climbs", ""
    elif hazards := stream.remarks(Topic.AUTOPILOT):
        yield from (("Parameters", "Unsafe", _sentence(each)) for each in hazards)
    else:
        yield "Parameters", "Not read", "Check the agent's wire to the autopilot, and its --id."


def _sensor_checks(
    stream: Stream, first_block: int, interpolated: int
) -> Iterator[tuple[str, str, str]]:
    status, faults = stream.status, " ".join(map(_sentence, stream.remarks(Topic.SENSOR)))
    stop = stream.next_block - BLOCKS_PER_S // 4
    blocks = np.arange(max(first_block, status.first_block, stop - 15 * BLOCKS_PER_S), stop)
    means = stream.means(stop - len(blocks), stop)[:, 0] * status.scale_m_s2
    means = means[~np.isnan(means[:, 0])]
    if len(means) < BLOCKS_PER_S / 2:
        yield "Sensor", "No samples", faults or "Check its cable and its trigger."
        return
    taken = len(blocks) / BLOCKS_PER_S * status.sensor_rate_hz
    missing = stream.absent.has(blocks).mean() + (status.interpolated - interpolated) / taken
    if status.sensor_rate_hz < _LEAST_RATE_HZ:
        faults = faults or f"Set it to {_LEAST_RATE_HZ:g} Hz or more."
    elif missing > _MOST_MISSING:
        faults = faults or "Lower its rate, or speed up its bus."
    yield "Sensor's rate", f"{status.sensor_rate_hz:.0f} Hz, {missing:.1%} missing", faults
    gravity = np.linalg.norm(means.mean(axis=0)) / GRAVITY_M_S2
    is_wrong = bool(abs(gravity - 1) > _GRAVITY_TOLERANCE)
    yield "Gravity", f"{gravity:.3f} g", "Check its scale and its range." * is_wrong
    # The median ignores a tone, such as a fan's. White noise has it at ln 2 of the mean.
    upward, window = means[:, np.abs(means.mean(axis=0)).argmax()], np.hanning(len(means))
    powers = np.abs(np.fft.rfft((upward - upward.mean()) * window)[1:]) ** 2
    density = 2 * np.median(powers) / np.log(2) / (window @ window) / BLOCKS_PER_S
    noise = 1e6 * density**0.5 / GRAVITY_M_S2
    advice = "" if noise else "It gives one value. Check its wiring."
    if noise > _MOST_NOISE_UG_RT_HZ * (1 + 2 / len(powers) ** 0.5):
        advice = "Keep the bench still. If it was, fit a quieter sensor or power supply."
    yield "Noise", f"{noise:.0f} µg/√Hz", advice


def _sentence(remark: str) -> str:
    return f"{capitalised(remark)}."
