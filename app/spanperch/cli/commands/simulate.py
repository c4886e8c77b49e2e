"""Write a simulated recording."""

import argparse

from spanperch.cli.frame_options import (
    add_frame_options,
    drones_from,
    frame_from,
    record_s_from,
    states_from,
)
from spanperch.cli.girder_options import add_girder_options, girder_from, vehicle_from
from spanperch.cli.options import add_cracks, add_output, add_seed
from spanperch_core.bridge import Frame
from spanperch_core.errors import InputError
from spanperch_core.frame_plan import plan_frame
from spanperch_core.piers import pier_points
from spanperch_core.plan import plan_leapfrog
from spanperch_core.recording import Recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cracks(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--conditions",
        choices=("ideal", "field", "asbuilt", "weathered", "paper"),
        default="field",
        help="how far the bridge, road and sensors are from perfect; default field. "
        "Only a girder has weathered, and only a frame has paper (100 Hz)",
    )
    choice.add_argument(
        "--ideal", dest="conditions", action="store_const", const="ideal", help="no noise at all"
    )
    parser.add_argument("--direction", type=int, choices=(1, -1), default=1, help="of the vehicle")
    add_girder_options(parser)
    add_seed(parser)
    add_output(parser)
    add_frame_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.opening import prepare_to_write
    from spanperch_core.hdf5_writer import write_recording

    prepare_to_write(arguments.output, arguments.force)
    frame = frame_from(arguments)
    recording = _of_frame(arguments, frame) if frame else _of_girder(arguments)
    write_recording(recording, arguments.output, arguments.force)
    print(arguments.output)


def _of_girder(arguments: argparse.Namespace) -> Recording:
    from spanperch_sim.conditions import CONDITIONS
    from spanperch_sim.inspection import simulate_inspection

    if arguments.conditions not in CONDITIONS:
        raise InputError(f"a girder's conditions are {', '.join(CONDITIONS)}")
    girder, vehicle = girder_from(arguments), vehicle_from(arguments)
    plan = plan_leapfrog(girder.span_m, arguments.spacing, drones_from(arguments), vehicle)
    return simulate_inspection(
        girder,
        arguments.crack or (),
        plan.configurations,
        vehicle,
        CONDITIONS[arguments.conditions],
        arguments.seed,
        arguments.direction,
    )


def _of_frame(arguments: argparse.Namespace, frame: Frame) -> Recording:
    from spanperch_sim.frame_inspection import FRAME_CONDITIONS, simulate_frame_inspection

    if arguments.conditions not in FRAME_CONDITIONS:
        raise InputError(f"a frame's conditions are {', '.join(FRAME_CONDITIONS)}")
    record_s = record_s_from(arguments)
    configurations = None
    if (drones := drones_from(arguments, frame)) < len(pier_points(frame)):
        configurations = plan_frame(frame, drones, record_s).configurations
    return simulate_frame_inspection(
        frame,
        states_from(arguments),
        configurations,
        record_s,
        FRAME_CONDITIONS[arguments.conditions],
        arguments.seed,
    )
