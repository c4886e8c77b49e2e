"""Check real drones on the bench, with their propellers off, and say what to change.

It covers the link, signing, the clock, the sensor, the autopilot's parameters and the gripper.
The exit status is 1 if anything must be changed.
"""

import argparse
import json
import sys
import time
from dataclasses import asdict

from spanperch.cli import options
from spanperch.cli.link_options import add_links

_GATHER_S = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_links(parser, "udpin:0.0.0.0:14550")
    parser.add_argument("--seconds", type=float, default=8.0, metavar="N", help="to listen (8)")
    parser.add_argument(
        "--wait", type=float, default=20.0, metavar="SECONDS", help="for the first drone (20)"
    )
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    from spanperch.cli.finding_text import print_table
    from spanperch.station import bench
    from spanperch.station.keys import station_key
    from spanperch.station.station import Station

    with Station(arguments.link, station_key()) as station:
        give_up_at = time.monotonic() + arguments.wait
        while not station.drones() and time.monotonic() < give_up_at:
            time.sleep(0.05)
        time.sleep(_GATHER_S)
        checks = bench.bench_check(station, arguments.seconds)
        for sensor in [drone.sensor for drone in station.drones() if drone.has_autopilot]:
            refusal = seen = None
            if _agrees(f"Try drone {sensor}'s gripper? {bench.GRIPPER_WARNING}"):
                refusal = bench.try_gripper(station, sensor, confirmed=True)
                seen = not refusal and _agrees("Did it open, and then close?")
            checks.append(bench.gripper_check(sensor, refusal, seen))
    if arguments.json:
        print(json.dumps([asdict(each) for each in checks], ensure_ascii=False))
    else:
        print_table(bench.bench_summary(checks), bench.bench_table(checks))
    return int(any(each.result == "change" for each in checks))


def _agrees(question: str) -> bool:
    print(f"{question} Type yes or no.", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() == "yes"
