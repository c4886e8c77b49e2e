"""Create, change or show a bridge folder: its description, vehicle, visits and baseline.

A new folder needs --name, and either --like or a girder's --span, --depth and section. Values are
SI. With no options, it shows the folder.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from spanperch.cli import options
from spanperch.kinds.girder.overview import described_girder
from spanperch.kinds.overview import overview_of
from spanperch_core.vehicle import Vehicle

# Each option's field in `Girder`, `Frame` or `Vehicle`, and its help.
_NAMES = {
    "name": ("identity", "the owner's name or number for the bridge"),
    "from": ("first_abutment", "the abutment that positions start from"),
    "to": ("second_abutment", "the other abutment"),
}
_NUMBERS = {
    "span": ("span_m", "m"),
    "depth": ("depth_m", "m"),
    "width": ("width_m", "m, of a rectangular section"),
    "area": ("area_m2", "m², of another section"),
    "inertia": ("inertia_m4", "m⁴, its second moment of area"),
    "modulus": ("modulus_pa", "Pa (concrete's 30e9 if not given)"),
    "density": ("density_kg_m3", "kg/m³ (concrete's 2549 if not given)"),
    "skew": ("skew_deg", "degrees"),
}
_BRIDGE_FIELDS = [field for field, _ in (*_NAMES.values(), *_NUMBERS.values())]
_VEHICLE_FIELDS = ("axle_masses_kg", "axle_offsets_m", "speed_m_s")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    for table, kind, metavar in ((_NAMES, str, "TEXT"), (_NUMBERS, float, "N")):
        for option, (field, words) in table.items():
            parser.add_argument(f"--{option}", dest=field, type=kind, metavar=metavar, help=words)
    parser.add_argument(
        "--girders", dest="girder_count", type=int, metavar="N", help="side by side"
    )
    parser.add_argument(
        "--continuous", action=argparse.BooleanOptionalAction, help="over a support"
    )
    parser.add_argument("--axle-masses", dest="axle_masses_kg", type=float, nargs="+", metavar="KG")
    parser.add_argument("--axle-offsets", dest="axle_offsets_m", type=float, nargs="+", metavar="M")
    parser.add_argument("--speed", dest="speed_m_s", type=float, metavar="M/S")
    options.add_like(parser)
    parser.add_argument("--add", type=Path, metavar="FILE", help="copy a recording in as a visit")
    parser.add_argument(
        "--baseline", type=Path, metavar="VISIT", help="make this visit the baseline"
    )
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.kinds.overview import doubts
    from spanperch.records.folder import BridgeFolder, is_bridge_folder
    from spanperch.records.visits import add_visit
    from spanperch.units import SI
    from spanperch.wording import vehicle_summary

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    changes = {n: given[n] for n in (*_BRIDGE_FIELDS, "girder_count", "continuous") if n in given}
    driving = {n: given[n] for n in _VEHICLE_FIELDS if n in given}
    driving = {n: tuple(v) if isinstance(v, list) else v for n, v in driving.items()}
    folder = None
    if is_bridge_folder(arguments.folder) or not (changes or arguments.like):
        folder = BridgeFolder.open(arguments.folder)
    if changes or driving or arguments.like:
        source = options.like_from(arguments) if arguments.like else folder
        if folder and source:
            changes = {n: getattr(folder.bridge, n) for n, _ in _NAMES.values()} | changes
        before = source.bridge if source else None
        bridge = overview_of(before).changed(changes) if before else described_girder(changes)
        vehicle = replace((source.vehicle if source else None) or Vehicle(), **driving)
        if folder:
            folder = folder.described_as(bridge, vehicle)
        else:
            folder = BridgeFolder.create(arguments.folder, bridge, vehicle)
        for question in doubts(bridge, vehicle, SI).values():
            print(f"Check: {question}", file=sys.stderr)
    assert folder is not None
    if arguments.add:
        print(f"Added {add_visit(folder, arguments.add)}", file=sys.stderr)
    folder = (
        folder.with_baseline(arguments.baseline) if arguments.baseline else folder.open(folder.path)
    )
    visits = [visit.name for visit in folder.visits()]
    if arguments.json:
        print(json.dumps(folder.description.model_dump(mode="json") | {"visits": visits}))
        return
    print(f"{folder.bridge.identity}: {overview_of(folder.bridge).summary(SI)}")
    print(overview_of(folder.bridge).capability()[1])
    if folder.bridge.excitation != "ground":
        print(f"Vehicle: {vehicle_summary(folder.vehicle, SI)}")
    for name in visits:
        print(f"Visit {name}" + (" (the baseline)" if name == folder.description.baseline else ""))
    if unfinished := folder.unfinished_visit():
        print(f"Visit {unfinished.name} is unfinished; `spanperch acquire` resumes it")
