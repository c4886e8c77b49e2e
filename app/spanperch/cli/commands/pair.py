"""Give a drone this station's signing key, making the key if there is none.

    spanperch pair -o - | ssh DRONE sudo spanperch-agent --pair
    spanperch pair -o /media/card/etc/spanperch/pairing.key
    spanperch pair --autopilot /dev/ttyACM0

The key never goes over the radio. With no output, this shows the key's fingerprint.
"""

import argparse
import sys
from pathlib import Path

from spanperch.cli import options
from spanperch_core.errors import InputError
from spanperch_core.files import require_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    options.add_output(parser, required=False)
    parser.add_argument(
        "--autopilot", metavar="PORT", help="give it to the autopilot on this cable"
    )


def run(arguments: argparse.Namespace) -> None:
    from spanperch.station.keys import key_path, station_key
    from spanperch_firmware_bridge.autopilot_key import give_key
    from spanperch_firmware_bridge.signing import fingerprint, new_key, write_key

    to_pipe = arguments.output == Path("-")
    if to_pipe and sys.stdout.isatty():
        raise InputError("the key is not shown on a terminal; pipe it to `spanperch-agent --pair`")
    key = station_key() or new_key()
    write_key(key, key_path())
    if to_pipe:
        print(key.hex())
    elif arguments.output:
        if arguments.output.parent.is_dir():
            require_writable(arguments.output, force=True)
        write_key(key, arguments.output, arguments.force)
    if arguments.autopilot:
        print(f"Autopilot {give_key(arguments.autopilot, key)} signs with it", file=sys.stderr)
    print(f"This station's key is {fingerprint(key)}, kept in {key_path()}", file=sys.stderr)
