"""Plan a visit: each drone's moves, the passes, perch times and batteries."""

import argparse
import json
import sys
from dataclasses import asdict

from spanperch.cli.options import add_json
from spanperch.kinds.girder.options import girder_from, vehicle_from
from spanperch.kinds.options import add_kind_options, options_from
from spanperch_core.girder_evidence import AlongSpan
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
    plan = options_from(arguments).plan()
    if arguments.keep_apart and plan.alternative:
        plan = plan.alternative
    for warning in plan.warnings:
        print(f"spanperch: {warning}", file=sys.stderr)
    if plan.alternative:
        print("spanperch: Add --keep-apart to use it.", file=sys.stderr)
    limits: dict[str, AlongSpan] = {}
    if arguments.limit:
        from spanperch_models.girder.forecast import forecast_limit

        for name, again in (("detection_limit_pct", False), ("new_damage_limit_pct", True)):
            limits[name] = forecast_limit(
                girder_from(arguments),
                plan.configurations,
                vehicle_from(arguments),
                with_baseline=again,
            )
    if arguments.json:
        extra = {name: asdict(limit) for name, limit in limits.items()}
        print(json.dumps(plan.to_json() | extra))
        return
    _print_plan(plan)
    if limits:
        from spanperch_models.girder.limit import worst_limit_pct

        first, later = (worst_limit_pct(limit) for limit in limits.values())
        print(
            f"Simulated detection limit in the middle 70% of the span: {first:.0f}% on a first "
            f"visit, and {later:.0f}% for new damage against a baseline. This allows for shear "
            "and flexible bearings; a span that behaves as drawn shows much fainter cracks."
        )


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
            print(f"{word} {index + 1}: {', '.join(f'{d} at {at}' for d, at in layout.items())}")
    for battery in plan.batteries:
        print(f"Drone {battery.drone}: {battery.energy_wh:.0f} Wh, {battery.packs} pack(s)")
