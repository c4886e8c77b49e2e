"""Plan a visit: each drone's moves, the passes, perch times and batteries."""

import argparse
import json
import sys
from dataclasses import asdict

from spanperch.cli.frame_options import add_frame_options, drones_from, frame_from, record_s_from
from spanperch.cli.girder_options import add_girder_options, girder_from, vehicle_from
from spanperch.cli.options import add_json
from spanperch_core.finding import AlongSpan
from spanperch_core.frame_plan import FramePlan, plan_frame
from spanperch_core.plan import Airframe, Battery, Plan, plan_leapfrog


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_girder_options(parser)
    parser.add_argument(
        "--clearance",
        type=float,
        default=Airframe.clearance_m,
        help="the least distance between drones, in metres; default %(default)s",
    )
    parser.add_argument("--keep-apart", action="store_true", help="use the alternative plan")
    parser.add_argument("--limit", action="store_true", help="predict the detection limit")
    add_json(parser)
    add_frame_options(parser, damage=False)


def run(arguments: argparse.Namespace) -> None:
    if frame := frame_from(arguments):
        drones = drones_from(arguments, frame)
        _print_frame_plan(plan_frame(frame, drones, record_s_from(arguments)), arguments.json)
        return
    vehicle = vehicle_from(arguments)
    airframe = Airframe(clearance_m=arguments.clearance)
    plan = plan_leapfrog(
        arguments.span, arguments.spacing, drones_from(arguments), vehicle, airframe
    )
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
                girder_from(arguments), plan.configurations, vehicle, with_baseline=again
            )
    if arguments.json:
        extra = {name: asdict(limit) for name, limit in limits.items()}
        print(json.dumps({**asdict(plan), "crossings": plan.crossings, **extra}))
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
    def place(position_m: float | None) -> str:
        return "the ground" if position_m is None else f"{position_m:g} m"

    print(
        f"{len(plan.points_m)} points, {plan.crossings} crossings, about "
        f"{plan.duration_s / 60:.0f} min; the longest perch is "
        f"{max(perch.duration_s for perch in plan.perches):.0f} s."
    )
    for index, configuration in enumerate((*plan.configurations, None)):
        for move in (move for move in plan.moves if move.configuration == index):
            print(f"  drone {move.drone}: {place(move.from_m)} to {place(move.to_m)}")
        if configuration:
            perched = ", ".join(f"{drone} at {x:g} m" for drone, x in configuration.items())
            print(f"Crossing {index + 1}: {perched}")
    _print_batteries(plan.batteries)


def _print_frame_plan(plan: FramePlan, as_json: bool) -> None:
    for warning in plan.warnings:
        print(f"spanperch: {warning}", file=sys.stderr)
    if as_json:
        print(json.dumps(asdict(plan)))
        return
    print(
        f"{len(plan.configurations)} record(s) of {plan.record_s:g} s, about "
        f"{plan.duration_s / 60:.0f} min; the longest perch is {plan.longest_perch_s:.0f} s."
    )
    for index, configuration in enumerate((*plan.configurations, None)):
        for move in (move for move in plan.moves if move.configuration == index):
            start, end = move.from_point or "the ground", move.to_point or "the ground"
            print(f"  drone {move.drone}: {start} to {end}")
        if configuration:
            perched = ", ".join(f"{drone} at {point}" for drone, point in configuration.items())
            print(f"Record {index + 1}: {perched}")
    _print_batteries(plan.batteries)


def _print_batteries(batteries: tuple[Battery, ...]) -> None:
    for battery in batteries:
        print(f"Drone {battery.drone}: {battery.energy_wh:.0f} Wh, {battery.packs} pack(s)")
