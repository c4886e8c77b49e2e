"""Write a simulated recording."""

import argparse

from spanperch.cli.girder_options import add_girder_options, girder_from, vehicle_from
from spanperch.cli.options import add_cracks, add_output, add_seed
from spanperch_core.files import require_writable
from spanperch_core.plan import plan_leapfrog


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cracks(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--conditions",
        choices=("ideal", "field", "asbuilt", "weathered"),
        default="field",
        help="how far the bridge, road and sensors are from perfect; default field",
    )
    choice.add_argument(
        "--ideal", dest="conditions", action="store_const", const="ideal", help="no noise at all"
    )
    parser.add_argument("--direction", type=int, choices=(1, -1), default=1, help="of the vehicle")
    add_girder_options(parser)
    add_seed(parser)
    add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch_core.hdf5_writer import write_recording
    from spanperch_sim.conditions import CONDITIONS
    from spanperch_sim.inspection import simulate_inspection

    require_writable(arguments.output, arguments.force)
    girder, vehicle = girder_from(arguments), vehicle_from(arguments)
    plan = plan_leapfrog(girder.span_m, arguments.spacing, arguments.drones, vehicle)
    recording = simulate_inspection(
        girder,
        arguments.crack or (),
        plan.configurations,
        vehicle,
        CONDITIONS[arguments.conditions],
        arguments.seed,
        arguments.direction,
    )
    write_recording(recording, arguments.output, arguments.force)
    print(arguments.output)
