"""Stream a perching drone's accelerometer to the Spanperch station, from its companion computer."""

import argparse
import contextlib
import math
import signal
import sys
import threading
import uuid
import zlib
from collections.abc import Sequence
from pathlib import Path

from spanperch_core.errors import InputError, require_between
from spanperch_firmware_bridge.agent import Agent, run_agents
from spanperch_firmware_bridge.autopilot import AutopilotCraft
from spanperch_firmware_bridge.autopilot_key import give_key
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.gnss_clock import GnssClock
from spanperch_firmware_bridge.sensors.iio import IioSensor
from spanperch_firmware_bridge.sensors.resampled import ResampledSource, Sensor
from spanperch_firmware_bridge.sensors.serial_stream import SerialSensor
from spanperch_firmware_bridge.sensors.tone import ToneSensor
from spanperch_firmware_bridge.signing import fingerprint, parse_key, read_key, write_key

_KEY_FILE = Path("/etc/spanperch/pairing.key")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if not arguments.pair and not (arguments.link and arguments.sensor and arguments.id):
        parser.error("give --id, --sensor and --link, or else --pair")
    try:
        if arguments.pair:
            key = parse_key(sys.stdin.buffer.read(1024), "standard input")
            write_key(key, arguments.key, arguments.force)
            print(f"Paired with key {fingerprint(key)}")
            if arguments.autopilot:
                print(f"Autopilot {give_key(arguments.autopilot, key)} signs with it too")
        else:
            _serve(arguments)
    except InputError as error:
        print(f"spanperch-agent: {error}", file=sys.stderr)
        return 2
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="spanperch-agent", description=__doc__)
    add = parser.add_argument
    add("--id", type=int, help="the drone's MAVLink system id, the same as its autopilot's")
    add("--sensor", help="iio:deviceN, a serial port such as /dev/ttyACM0, or simulated")
    add("--link", action="append", help="to the station, such as udpout:HOST:14550; repeatable")
    add("--autopilot", metavar="LINK", help="the wire to the autopilot; none if placed by hand")
    add("--link-rate", type=float, default=math.inf, metavar="BYTES", help="a second, per link")
    add("--sharing", type=int, default=1, metavar="N", help="drones that share that rate")
    add("--gnss", action="store_true", help="use GNSS time while chrony follows a PPS source")
    add("--key", type=Path, default=_KEY_FILE, metavar="FILE", help=f"default {_KEY_FILE}")
    add(
        "--pair",
        action="store_true",
        help="store the key on standard input, give it to any --autopilot, and exit",
    )
    add("--force", action="store_true", help="with --pair, replace another key")
    return parser


def _serve(arguments: argparse.Namespace) -> None:
    require_between("the number of drones sharing a link", arguments.sharing, 1, 254)
    require_between("the link's rate", arguments.link_rate, 500, math.inf, "bytes a second")
    needs_key = arguments.key != _KEY_FILE or arguments.key.exists()
    key = read_key(arguments.key) if needs_key else None
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with contextlib.ExitStack() as opened:
        sensor = opened.enter_context(contextlib.closing(_open_sensor(arguments.sensor)))
        endpoint = opened.enter_context(Endpoint(arguments.link, key))
        for link in endpoint.links:
            link.bytes_per_s = min(link.bytes_per_s, arguments.link_rate) / arguments.sharing
        craft = None
        if arguments.autopilot:
            if not endpoint.has_key:
                raise InputError("an autopilot obeys only a paired agent; run `spanperch pair`")
            wire = opened.enter_context(Endpoint([arguments.autopilot], key, first_link_id=255))
            craft = AutopilotCraft(wire, arguments.id)
        clock = GnssClock()
        if arguments.gnss:
            threading.Thread(target=clock.follow_chrony, args=(stop,), daemon=True).start()
        device = zlib.crc32(f"{uuid.getnode()} {arguments.sensor}".encode())
        agent = Agent(endpoint, arguments.id, ResampledSource(sensor), craft, clock, device)
        signing = f"signed with key {fingerprint(key)}" if key else "unsigned"
        print(f"Drone {arguments.id} is streaming, {signing}", file=sys.stderr, flush=True)
        run_agents(endpoint, [agent], stop)


def _open_sensor(name: str) -> Sensor:
    if name == "simulated":
        return ToneSensor()
    if name.startswith("iio:"):
        return IioSensor(Path("/sys/bus/iio/devices", name), Path("/dev", name))
    return SerialSensor(name)
