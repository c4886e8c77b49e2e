"""What the commands that talk to drones share."""

import argparse
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def add_links(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument(
        "--link",
        action="append",
        required=True,
        help=f"such as {example}, tcp:HOST:PORT or /dev/ttyUSB0,57600; repeat for more",
    )


def add_link_faults(parser: argparse.ArgumentParser) -> None:
    for name, verb in (("loss", "drop"), ("duplicates", "repeat"), ("reordering", "delay")):
        parser.add_argument(
            f"--{name}",
            type=float,
            default=0.0,
            metavar="SHARE",
            help=f"{verb} this share of frames",
        )


@contextmanager
def stop_on_signal() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM sets the event. A second raises KeyboardInterrupt."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    earlier = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
