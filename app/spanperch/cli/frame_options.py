"""Options that describe a frame, its piers' states and its records."""

import argparse
from dataclasses import replace

from spanperch_core.bridge import Frame
from spanperch_core.errors import InputError
from spanperch_core.finding import PierState
from spanperch_core.frame_plan import RECORD_S
from spanperch_core.piers import PAPER_FRAME, PIER_STATES, SCENARIOS, state_names

_ONLY_FOR_FRAMES = ("spans", "pier_heights", "seconds", "piers", "scenario")
_ONLY_FOR_GIRDERS = (
    *("crack", "span", "depth", "width", "modulus_gpa", "axles", "axle_mass_kg", "speed"),
    *("area", "inertia", "density", "spacing", "direction", "clearance", "keep_apart", "limit"),
)


def add_frame_options(parser: argparse.ArgumentParser, damage: bool = True) -> None:
    """Add these last: they note the defaults of the girder's options."""
    group = parser.add_argument_group("rigid frame (any of these options chooses a frame)")
    group.add_argument(
        "--frame", action="store_true", help="a frame, by default with two drones to a pier"
    )
    group.add_argument("--spans", type=_lengths, metavar="M,M,...", help="default 45,80,80,80,45")
    group.add_argument("--pier-heights", type=_lengths, metavar="M,...", help="default 28,42,46,32")
    group.add_argument("--seconds", type=float, help=f"of each record; default {RECORD_S:g}")
    if damage:
        choice = group.add_mutually_exclusive_group()
        choice.add_argument(
            "--piers", type=_states, metavar="STATE,...", help=f"each of {', '.join(PIER_STATES)}"
        )
        choice.add_argument(
            "--scenario", type=int, choices=range(1, 7), help="the pier paper's states"
        )
    parser.set_defaults(girder_drones=parser.get_default("drones"), drones=None)
    parser.set_defaults(girder_defaults={n: parser.get_default(n) for n in _ONLY_FOR_GIRDERS})


def frame_from(arguments: argparse.Namespace) -> Frame | None:
    """None if no frame was asked for."""
    given = vars(arguments)
    if not arguments.frame and all(given.get(name) is None for name in _ONLY_FOR_FRAMES):
        return None
    for name, default in arguments.girder_defaults.items():
        if given.get(name) != default:
            raise InputError(f"--{name.replace('_', '-')} is for a girder, not a frame")
    return replace(
        PAPER_FRAME,
        spans_m=arguments.spans or PAPER_FRAME.spans_m,
        pier_heights_m=arguments.pier_heights or PAPER_FRAME.pier_heights_m,
    )


def drones_from(arguments: argparse.Namespace, frame: Frame | None = None) -> int:
    if arguments.drones is None:
        return 2 * len(frame.pier_heights_m) if frame else int(arguments.girder_drones)
    return int(arguments.drones)


def states_from(arguments: argparse.Namespace) -> tuple[PierState, ...]:
    if arguments.scenario:
        return state_names(SCENARIOS[arguments.scenario - 1])
    return arguments.piers or ()


def demo_states(frame: Frame) -> tuple[PierState, ...]:
    """What the demo plants unless told: scenario 3, cut or padded to the number of piers."""
    count = len(frame.pier_heights_m)
    return state_names((*SCENARIOS[2], *[0] * count)[:count])


def record_s_from(arguments: argparse.Namespace) -> float:
    return RECORD_S if arguments.seconds is None else float(arguments.seconds)


def _lengths(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(",")))
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not metres, such as 45,80,45") from error


def _states(text: str) -> tuple[PierState, ...]:
    words = [word.strip().lower() for word in text.split(",")]
    if strays := [word for word in words if word not in PIER_STATES]:
        raise argparse.ArgumentTypeError(f"{strays[0]!r} is not one of {', '.join(PIER_STATES)}")
    return state_names([PIER_STATES.index(word) for word in words])
