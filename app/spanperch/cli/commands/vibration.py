"""Give each place's peak and rms acceleration, and a footbridge's comfort class."""

import argparse
import json
from pathlib import Path

from spanperch.cli.options import add_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    words = "give comfort classes though it is not described as one; sensors count as vertical"
    parser.add_argument("--footbridge", action="store_true", help=words)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.cli.finding_text import print_table
    from spanperch.records.opening import corrected_recording
    from spanperch.report.tables import vibration_table
    from spanperch.units import SI
    from spanperch_models.vibration import vibration_of

    for path in arguments.files:
        recording = corrected_recording(path)
        places = vibration_of(recording, arguments.footbridge)
        if arguments.json:
            print(json.dumps({"file": str(path), "places": list(map(vars, places))}), flush=True)
        else:
            print_table(str(path), vibration_table(places, SI, recording.bridge))
