"""Plan a visit: each drone's moves, the passes, perch times and batteries."""

import argparse
import json
import sys

from spanperch.cli.options import add_json
from spanperch.kinds.options import add_kind_options, options_from
from spanperch_core.plan import Airframe, Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clearance",
        type=float,
        default=Airframe.clearance_m,
        help="the least distance between drones, in metres; default %(default)s",
    )
    parser.add_argument("--keep-apart", action="store_true", help="use the alternative plan")
    parser.add_argument("--limit", action="store_true", help="predict the detection limit")
    add_json(parser)
    add_kind_options(parser, "plan")


def run(arguments: argparse.Namespace) -> None:
    options = options_from(arguments)
    test = options.load_test() if options.runs() else None
    plan = test.plan if test else options.plan()
    if arguments.keep_apart and plan.alternative:
        plan = plan.alternative
    for warning in plan.warnings:
        print(f"spanperch: {warning}", file=sys.stderr)
    if plan.alternative:
        print("spanperch: Add --keep-apart to use it.", file=sys.stderr)
    limits, words = options.limit(plan) if arguments.limit and not test else ({}, "")
    if arguments.json:
        print(json.dumps(plan.to_json() | limits))
        return
    _print_plan(plan)
    if words:
        print(words)
    if test:
        from spanperch.cli.finding_text import print_table
        from spanperch.fieldwork.load_test_forecast import forecast_table
        from spanperch.units import SI

        print_table("Forecast", forecast_table(*test, SI))


def _print_plan(plan: Plan) -> None:
    passes, word = f"{len(plan.locations)} points, {plan.crossings} crossings", "Crossing"
    if plan.record_s:
        passes, word = f"{plan.crossings} record(s) of {plan.record_s:g} s", "Record"
    print(
        f"{passes}, about {plan.duration_s / 60:.0f} min; "
        f"the longest perch is {plan.longest_perch_s:.0f} s."
    )
    for index, layout in enumerate((*plan.layouts, None)):
        for move in (move for move in plan.moves if move.configuration == index):
            start, end = move.origin or "the ground", move.destination or "the ground"
            print(f"  drone {move.drone}: {start} to {end}")
        if layout:
            joiner = "; " if any(at.across_m is not None for at in layout.values()) else ", "
            lanes = (f"the truck {lane_m:g} m across" for lane_m in plan.lanes_m[index : index + 1])
            parts = (*(f"{drone} at {at}" for drone, at in layout.items()), *lanes)
            parts += tuple(f"{each:.3g} m/s" for each in plan.speeds_m_s[index : index + 1])
            print(f"{word} {index + 1}: {joiner.join(parts)}")
    for battery in plan.batteries:
        print(f"Drone {battery.drone}: {battery.energy_wh:.0f} Wh, {battery.packs} pack(s)")
