"""Create, change or show a bridge folder: its description, vehicle, visits and baseline.

A new folder needs --inventory, or --name with --deck, --like, --point, or a girder's dimensions.
Values are SI, but a length may also be typed as 78'-9". With no options, it shows the folder.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spanperch.cli import options
from spanperch.kinds.deck.description import as_deck, section_named
from spanperch.kinds.girder.overview import described_girder
from spanperch.kinds.overview import overview_of
from spanperch.kinds.points.overview import typed_points
from spanperch.records.register import CAPTIONS, Register, typed_coordinates
from spanperch.units import parse_measure, parse_measures
from spanperch_core.bridge import Bridge
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.points import Points
from spanperch_core.sections import DUMP_TRUCK, TRUCKS
from spanperch_core.vehicle import Vehicle

if TYPE_CHECKING:
    from spanperch.records.folder import BridgeFolder

# Each option's field in the bridge's description, and its help.
_NAMES = {
    "name": ("identity", "the owner's name or number for the bridge"),
    "from": ("first_abutment", "the abutment that positions start from"),
    "to": ("second_abutment", "the other abutment"),
}
_NUMBERS = {
    "area": ("area_m2", "m², of another section"),
    "inertia": ("inertia_m4", "m⁴, its second moment of area"),
    "modulus": ("modulus_pa", "Pa (concrete's 30e9 if not given)"),
    "density": ("density_kg_m3", "kg/m³ (concrete's 2549 if not given)"),
    "skew": ("skew_deg", "degrees"),
}
_LENGTHS = {
    "depth": ("depth_m", "m, of one beam"),
    "width": ("width_m", "m, of a deck, or of a beam's rectangular section"),
    "girder-spacing": ("girder_spacing_m", "m, on a deck"),
    "slab-depth": ("slab_depth_m", "m, of a deck"),
}
_OF_A_DECK = {
    "slab-modulus": ("slab_modulus_pa", "Pa"),
    "slab-density": ("slab_density_kg_m3", "kg/m³"),
    "girder-modulus": ("girder_modulus_pa", "Pa, if not the section's usual one"),
    "surfacing": ("surfacing_kg_m2", "kg/m²"),
    "barrier": ("barrier_kg_m", "kg/m, on each edge"),
    "diaphragm-rigidity": ("diaphragm_rigidity_n_m2", "N·m², of one diaphragm"),
}
_OPTIONS = {
    field: option
    for table in (_NAMES, _NUMBERS, _LENGTHS, _OF_A_DECK)
    for option, (field, _) in table.items()
} | {
    "spans_m": "span",
    "girder_count": "girders",
    "continuous": "continuous",
    "section": "section",
    "footbridge": "footbridge",
    "diaphragm_bays": "diaphragm-bays",
}
_VEHICLE_FIELDS = ("axle_masses_kg", "axle_offsets_m", "speed_m_s")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--deck",
        nargs="?",
        const="",
        choices=("", *DECKS),
        metavar="FAMILY",
        help=f"start from the example of {', '.join(DECKS)}; alone, turn a stored beam into a deck",
    )
    parser.add_argument(
        "--span", "--spans", dest="spans_m", metavar="M", help="on a deck, such as 20+26+20"
    )
    for table, kind in ((_NAMES | _LENGTHS, str), (_NUMBERS | _OF_A_DECK, float)):
        for option, (field, words) in table.items():
            metavar = "TEXT" if option in _NAMES else "N"
            parser.add_argument(f"--{option}", dest=field, type=kind, metavar=metavar, help=words)
    parser.add_argument(
        "--section",
        metavar="NAME",
        help='of a deck\'s girders: such as "AASHTO IV", BT-72, W36x150, tee:DEPTH+WIDTH, '
        "box:DEPTH+WIDTH+WALL or plate:WEB_DEPTH+WEB+FLANGE_WIDTH+FLANGE",
    )
    parser.add_argument(
        "--diaphragm-bays", type=int, metavar="N", help="in each span; 1 is at the supports only"
    )
    parser.add_argument(
        "--point",
        action="append",
        metavar="NAME:M",
        help='of any other structure, with its length as --span: "Middle:20", "Side:20 lateral"',
    )
    parser.add_argument(
        "--footbridge",
        action=argparse.BooleanOptionalAction,
        help="with --point: give comfort classes",
    )
    parser.add_argument("--truck", choices=TRUCKS, help="in place of --axle-masses and offsets")
    parser.add_argument(
        "--correct-visits",
        action="store_true",
        help="the earlier description was wrong: analyse its visits with this one",
    )
    parser.add_argument(
        "--girders", dest="girder_count", type=int, metavar="N", help="side by side; 0 for a slab"
    )
    parser.add_argument(
        "--continuous", action=argparse.BooleanOptionalAction, help="over a support"
    )
    parser.add_argument("--axle-masses", dest="axle_masses_kg", type=float, nargs="+", metavar="KG")
    parser.add_argument("--axle-offsets", dest="axle_offsets_m", type=float, nargs="+", metavar="M")
    parser.add_argument("--speed", dest="speed_m_s", type=float, metavar="M/S")
    options.add_like(parser)
    parser.add_argument(
        "--inventory", type=Path, metavar="FILE", help="a National Bridge Inventory, to start from"
    )
    for name, words in CAPTIONS.items():
        aliases = ["--structure"] * (name == "structure_number")
        parser.add_argument(
            f"--{name.replace('_', '-')}", *aliases, metavar="TEXT", help=words.lower()
        )
    parser.add_argument("--coordinates", metavar="LAT,LON", help="in WGS 84 degrees")
    parser.add_argument("--add", type=Path, metavar="FILE", help="copy a recording in as a visit")
    parser.add_argument(
        "--baseline", type=Path, metavar="VISIT", help="make this visit the baseline"
    )
    parser.add_argument(
        "--repaired", type=Path, metavar="VISIT", help="mark this as the first visit since a repair"
    )
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.kinds.overview import doubts
    from spanperch.records.folder import BridgeFolder, is_bridge_folder
    from spanperch.records.visits import add_visit, correct_descriptions, misdescribed_visits
    from spanperch.units import SI

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    changes = {name: given[name] for name in _OPTIONS if name in given}
    driving = {n: given[n] for n in _VEHICLE_FIELDS if n in given}
    driving = {n: tuple(v) if isinstance(v, list) else v for n, v in driving.items()}
    entered = {name: given[name] for name in CAPTIONS if name in given}
    if arguments.coordinates:
        entered["coordinates"] = typed_coordinates(arguments.coordinates)
    Register(**entered)  # refused before any folder is made
    if arguments.inventory:
        listed = vars(_from_inventory(arguments, changes))
        entered.pop("structure_number")
        entered = {name: value for name, value in listed.items() if value} | entered
    is_described = changes or arguments.point or arguments.like or arguments.deck is not None
    folder = None
    if is_bridge_folder(arguments.folder) or not is_described:
        folder = BridgeFolder.open(arguments.folder)
    if is_described or driving or arguments.truck:
        source = options.like_from(arguments) if arguments.like else folder
        if folder and source:
            changes = {n: getattr(folder.bridge, n) for n, _ in _NAMES.values()} | changes
        before = source.bridge if source else None
        if arguments.point:
            before = _with_points(arguments.point, changes, before)
        bridge = _described(changes, before, arguments.deck)
        vehicle = TRUCKS.get(arguments.truck) or (source.vehicle if source else None)
        vehicle = replace(vehicle or (DUMP_TRUCK if bridge.has_width else Vehicle()), **driving)
        if folder:
            folder = folder.described_as(bridge, vehicle)
        else:
            folder = BridgeFolder.create(arguments.folder, bridge, vehicle)
        for question in doubts(bridge, vehicle, SI).values():
            print(f"Check: {question}", file=sys.stderr)
    assert folder is not None
    if entered:
        folder = folder.registered_as(replace(folder.register, **entered))
    for path in correct_descriptions(folder) if arguments.correct_visits else ():
        print(f"Corrected the description of {path.name}", file=sys.stderr)
    if stale := ", ".join(path.name for path in misdescribed_visits(folder)):
        words = "If that was wrong, add --correct-visits."
        print(f"Check: {stale}: still analysed as first described. {words}", file=sys.stderr)
    if arguments.add:
        print(f"Added {add_visit(folder, arguments.add)}", file=sys.stderr)
    if arguments.repaired:
        folder.repaired_before(arguments.repaired)
    folder = (
        folder.with_baseline(arguments.baseline) if arguments.baseline else folder.open(folder.path)
    )
    _print_folder(folder, arguments.json)


def _print_folder(folder: BridgeFolder, as_json: bool) -> None:
    from spanperch.units import SI
    from spanperch.wording import vehicle_summary

    visits = [visit.name for visit in folder.visits()]
    if as_json:
        print(json.dumps(folder.description.model_dump(mode="json") | {"visits": visits}))
        return
    print(f"{folder.bridge.identity}: {overview_of(folder.bridge).summary(SI)}")
    print(overview_of(folder.bridge).capability()[1])
    if overview_of(folder.bridge).better_described():
        print("To locate damage, describe it as a deck: add --deck.")
    if folder.bridge.takes_vehicle:
        print(f"Vehicle: {vehicle_summary(folder.vehicle, SI)}")
    for name in visits:
        print(f"Visit {name}" + (" (the baseline)" if name == folder.description.baseline else ""))
    for path in folder.load_tests():
        print(f"Load test {path.name}")
    if unfinished := folder.unfinished_visit():
        print(f"Visit {unfinished.name} is unfinished; `spanperch acquire` resumes it")


def _from_inventory(arguments: argparse.Namespace, changes: dict[str, Any]) -> Register:
    """Adds what the inventory knows to `changes`, and asks for the rest."""
    from spanperch.importers.inventory import structure_in

    if not arguments.structure_number:
        raise InputError("give the --structure number; `spanperch inventory FILE` lists them")
    listed = structure_in(arguments.inventory, arguments.structure_number)
    lacking = [f"--{_OPTIONS[name]}" for name in listed.unknown if name not in changes]
    if not arguments.point and (lacking or not listed.family):
        wanted = f"{', '.join(lacking)}, from the drawings" if listed.family else "each --point"
        raise InputError(" ".join((f"{listed.name}: give {wanted}.", *listed.cautions)))
    known = listed.known_as_points if arguments.point else listed.known
    if not arguments.point:
        arguments.deck = arguments.deck or listed.family
        rest = (
            "Materials, surfacing, barriers and diaphragms are usual values, unless you gave them."
        )
        for caution in (*listed.cautions, rest):
            print(f"Check: {caution}", file=sys.stderr)
    for name, value in known.items():
        is_length = name in ("spans_m", "width_m")
        changes.setdefault(name, str(np.ravel(value)[0]) if is_length else value)
    return listed.register


def _with_points(lines: list[str], changes: dict[str, Any], before: Bridge | None) -> Bridge:
    """Takes the length out of `changes`."""
    if "spans_m" in changes:
        length_m = sum(parse_measures("--span", changes.pop("spans_m")))
    elif before:
        length_m = before.length_m
    else:
        raise InputError("give the structure's length as --span")
    return replace(typed_points(length_m, lines), footbridge=getattr(before, "footbridge", False))


def _described(changes: dict[str, Any], before: Bridge | None, family: str | None) -> Bridge:
    if family:
        before = DECKS[family]
    elif family is not None and not (before and before.has_width):
        if not isinstance(before, Girder):
            raise InputError(f"a new deck starts from an example: --deck {', '.join(DECKS)}")
        before = as_deck(before)
    changes = dict(changes)
    for option, (field, _) in _LENGTHS.items():
        if field in changes:
            changes[field] = parse_measure(f"--{option}", changes[field])
    if "spans_m" in changes:
        changes["spans_m"] = parse_measures("--span", changes["spans_m"])
    if "section" in changes:
        changes["section"] = section_named(changes["section"])
    is_deck = bool(before and before.has_width)
    if not is_deck and len(changes.get("spans_m", ())) == 1:
        (changes["span_m"],) = changes.pop("spans_m")
    of_a_beam = {*vars(PAPER_GIRDER), "width_m"}
    of_a_deck = {
        *vars(DECKS["slab"]),
        "girder_count",
        "girder_spacing_m",
        "section",
        "diaphragm_bays",
    }
    if "footbridge" in changes:
        if not isinstance(before, Points):
            raise InputError("--footbridge is for a structure of named points; add --point")
        before = replace(before, footbridge=changes.pop("footbridge"))
    if strays := changes.keys() - (of_a_deck if is_deck else of_a_beam):
        which = "one beam, not a deck" if is_deck else "a deck; add --deck"
        several = " with several spans" * (min(strays) == "spans_m")
        raise InputError(f"--{_OPTIONS[min(strays)]}{several} is for {which}")
    return overview_of(before).changed(changes) if before else described_girder(changes)
