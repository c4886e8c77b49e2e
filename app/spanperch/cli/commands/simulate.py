"""Write a simulated recording."""

import argparse

from spanperch.cli.options import add_cracks, add_output, add_seed
from spanperch.kinds.options import add_kind_options, options_from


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
    add_seed(parser)
    add_output(parser)
    add_kind_options(parser, "simulate")


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.opening import prepare_to_write
    from spanperch_core.hdf5_writer import write_recording

    prepare_to_write(arguments.output, arguments.force)
    recording = options_from(arguments).simulation().recording(arguments.seed)
    write_recording(recording, arguments.output, arguments.force)
    print(arguments.output)
