"""Record every drone that is heard, as one pass, with no window.

Ctrl-C ends the pass and finishes the file. If the program or the computer dies, `spanperch
recover` finishes it.
"""

import argparse
import contextlib
import math
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from spanperch.cli import options
from spanperch.cli.link_options import add_links, stop_on_signal
from spanperch_core.errors import InputError, require_between
from spanperch_core.files import require_writable

if TYPE_CHECKING:
    from spanperch.station.recorder import PassRecorder
    from spanperch.station.station import Station

_REPORT_S = 5.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_links(parser, "udpin:127.0.0.1:14550")
    parser.add_argument("--seconds", type=float, metavar="N", help="counted from the first sample")
    parser.add_argument(
        "--wait", type=float, default=60.0, metavar="SECONDS", help="for the first drone (60)"
    )
    parser.add_argument(
        "--at",
        action="append",
        default=[],
        metavar="DRONE=PLACE",
        help="where a drone is: 1=2.5 in metres, or 1=pier1-top with its x axis along the bridge",
    )
    options.add_like(parser)
    parser.add_argument("--tlog", type=Path, metavar="FILE", help="also keep a telemetry log")
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.opening import prepare_to_write
    from spanperch.station.keys import station_key
    from spanperch.station.placement import parse_placements
    from spanperch.station.recorder import MAX_PASS_S, PassOrder, Recorder
    from spanperch.station.station import Station
    from spanperch_core.recording import Pass, pass_name
    from spanperch_firmware_bridge.tlog import Tlog

    seconds = MAX_PASS_S if arguments.seconds is None else arguments.seconds
    require_between("the time to record", seconds, 0.01, MAX_PASS_S, "s")
    require_between("the time to wait", arguments.wait, 0.1, math.inf, "s")
    about = options.like_from(arguments)
    placements = parse_placements(arguments.at, about.bridge)
    order = PassOrder(Pass(pass_name(0), ()), seconds, placements, everyone=True)
    prepare_to_write(arguments.output, arguments.force)
    if arguments.tlog:
        require_writable(arguments.tlog, arguments.force)
        if arguments.tlog.resolve() == arguments.output.resolve():
            raise InputError(f"{arguments.tlog}: the log and the recording need different names")
    with (
        stop_on_signal() as stop,
        Recorder(arguments.output, about, arguments.force) as recorder,
        Station(arguments.link, station_key()) as station,
    ):
        if log := arguments.tlog and Tlog(arguments.tlog, arguments.force):
            station.keep_log(log)
        pass_recorder = station.record(recorder, order)
        _say(f"Listening on {', '.join(arguments.link)}")
        with contextlib.suppress(KeyboardInterrupt):
            _watch(station, pass_recorder, stop, arguments.wait)
        station.abandon(pass_recorder)
        if pass_recorder.error:
            _say(f"spanperch: {pass_recorder.error}")
    if pass_recorder.error:
        raise InputError(f"{arguments.output}: holds only what came before the recording stopped")
    if not recorder.has_samples:
        raise InputError(
            f"{arguments.output}: not written, as no drone was heard on {', '.join(arguments.link)}"
        )
    for sensor, shortfall in pass_recorder.shortfalls().items():
        _say(f"Warning: drone {sensor} {shortfall}")
    print(arguments.output)
    if log and log.fault:
        raise InputError(f"{log.path}: cannot be written: {log.fault}. The recording is whole")


def _watch(
    station: Station, pass_recorder: PassRecorder, stop: threading.Event, wait_s: float
) -> None:
    give_up_at = time.monotonic() + wait_s
    report_at = 0.0
    said: tuple[str, ...] = ()
    while not pass_recorder.done.wait(0.1):
        now = time.monotonic()
        if stop.is_set() or (not pass_recorder.started and now > give_up_at):
            pass_recorder.stop()
        notices = station.notices()
        for notice in notices:
            if notice not in said:
                _say(notice)
        said = notices
        if pass_recorder.started and not report_at:
            _say("Recording")
            report_at = now + _REPORT_S
        elif pass_recorder.started and now >= report_at:
            report_at = now + _REPORT_S
            for drone in station.drones():
                _say(drone.summary)
            if pass_recorder.sampled:
                _say(f"Collecting the rest of the pass: {pass_recorder.fraction:.0%}")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
