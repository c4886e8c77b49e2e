"""Run a bridge folder's plan with the drones, from a terminal.

It says what to do next. Type a word and Enter: `yes` confirms the perch or release just asked for,
`hold` holds all drones, `start` and `stop` time a pass by hand, `keep` accepts a faulty pass,
`repeat` sets the last pass aside, `release N` lets drone N perch again, `swap N M` gives its part
to drone M, and `quit` stops.
"""

import argparse
import queue
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from spanperch.cli.link_options import add_links, stop_on_signal
from spanperch.wording import counted
from spanperch_core.errors import InputError

if TYPE_CHECKING:
    from spanperch.station.drone_assignment import Step
    from spanperch.station.visit import Visit

_POLL_S = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    add_links(parser, "udpin:127.0.0.1:14550")
    parser.add_argument("--temperature", type=float, metavar="CELSIUS", help="of the deck")
    parser.add_argument("--new", action="store_true", help="do not resume an interrupted visit")
    parser.add_argument("--by-hand", action="store_true", help="do not detect crossings")
    parser.add_argument("--reverse", action="store_true", help="enter at the second abutment")


def run(arguments: argparse.Namespace) -> None:
    from spanperch.fieldwork.acquisition import begin_visit, interrupted_visit, load_pass_checks
    from spanperch.records.folder import BridgeFolder
    from spanperch.records.visits import adopt_visit
    from spanperch.station.keys import station_key
    from spanperch.station.station import Station

    folder = BridgeFolder.open(arguments.folder)
    stopped = None if arguments.new else interrupted_visit(folder)
    if stopped:
        _say(f"Resuming {stopped.path}, with {counted(stopped.passes_left, 'pass')} to go")
    load_pass_checks()
    with (
        stop_on_signal() as stop,
        Station(arguments.link, station_key()) as station,
        begin_visit(
            station, folder, stopped.path if stopped else None, arguments.temperature
        ) as visit,
    ):
        visit.detect, visit.direction = not arguments.by_hand, -1 if arguments.reverse else 1
        _converse(visit, stop)
    if visit.state().stage == "done":
        adopt_visit(folder, visit.path)
    else:
        _say(visit.state().instruction)
    if visit.path.exists():
        print(visit.path)


def _converse(visit: Visit, stop: threading.Event) -> None:
    lines: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in iter(sys.stdin.readline, ""):
            lines.put(line)
        lines.put("quit")

    threading.Thread(target=listen, daemon=True).start()
    said: list[str] = []
    while not stop.is_set():
        state = visit.state()
        if state.stage == "failed":
            raise InputError(f"{visit.path}: {state.instruction}")
        asked = next((s for s in state.steps[:1] if s.action in ("perch", "release")), None)
        prompt = state.instruction + (" Type yes to confirm." if asked else "")
        # What was typed ahead is dealt with first: a "yes" must not answer an unseen question.
        if prompt in said or lines.empty():
            now = [*(fault.message for fault in state.faults), *state.warnings, prompt]
            for words in now:
                if words not in said:
                    _say(words)
            said = now
        if state.stage == "done" and not state.steps:
            return
        try:
            if (typed := lines.get(timeout=_POLL_S).lower().split()) == ["quit"]:
                return
            _obey(visit, typed, asked if prompt in said else None)
        except queue.Empty:
            continue
        except InputError as error:
            _say(f"Not done: {error}")


def _obey(visit: Visit, typed: list[str], asked: Step | None) -> None:
    simple = {
        "hold": visit.hold_all,
        "start": visit.start_pass,
        "stop": visit.stop_pass,
        "keep": visit.keep_pass,
        "repeat": visit.repeat_pass,
    }
    parts = {sensor: drone for drone, sensor in visit.state().assignment.items()}
    match typed:
        case ["yes"] if asked:
            order = visit.perch if asked.action == "perch" else visit.release
            order(asked.drone, confirmed=True)
        case [word] if word in simple:
            simple[word]()
        case ["release", sensor] if sensor in parts:
            visit.release(parts[sensor], confirmed=True)
        case ["swap", sensor, spare] if sensor in parts:
            visit.swap(parts[sensor], spare)
        case _:
            raise InputError("type hold, start, stop, keep, repeat, release N, swap N M or quit")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
