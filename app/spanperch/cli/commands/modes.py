"""Find a recording's modes: frequency, damping and shape, each with its uncertainty."""

import argparse
import json
import sys
from pathlib import Path

import numpy as np

from spanperch.cli.options import add_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--method",
        choices=("auto", "ssi", "fdd"),
        default="auto",
        help="auto fits all passes together where vehicles leave free decays, and is ssi elsewhere",
    )
    parser.add_argument(
        "--max-frequency", type=float, metavar="HZ", help="list no higher (default: 400)"
    )
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.opening import corrected_recording
    from spanperch_models.modal.identify import identify_modes
    from spanperch_models.modal.segments import MAX_FREQUENCY_HZ

    top_hz = MAX_FREQUENCY_HZ if arguments.max_frequency is None else arguments.max_frequency
    analysis = identify_modes(corrected_recording(arguments.file), arguments.method, top_hz)
    for note in analysis.notes:
        print(f"{arguments.file}: {note}", file=sys.stderr)
    if arguments.json:
        print(json.dumps({"file": str(arguments.file), **analysis.to_json()}))
        return
    if analysis.modes:
        names = ", ".join(point.name for point in analysis.points)
        print(f"Mode  {'Frequency (Hz)':>17}  {'Damping (%)':>13}  Shape at {names}")
    else:
        print("No modes found.")
    for number, mode in enumerate(analysis.modes, 1):
        shape = " ".join("    ?" if np.isnan(value) else f"{value:5.2f}" for value in mode.shape)
        print(
            f"{number:4}  {mode.frequency_hz:8.3f} ± {mode.frequency_sd_hz:6.3f}  "
            f"{100 * mode.damping_ratio:6.2f} ± {100 * mode.damping_sd:4.2f}  {shape}"
        )
    if doubtful := ", ".join(f"{mode.frequency_hz:.2f}" for mode in analysis.doubtful):
        print(f"Doubtful, and not used: {doubtful} Hz.")
    for harmonic in analysis.harmonics:
        print(f"Set aside {harmonic.frequency_hz:.2f} Hz: {harmonic.cause}.")
