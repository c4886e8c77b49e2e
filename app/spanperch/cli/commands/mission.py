"""Turn a plan into missions for ArduPilot or PX4: list, export or upload them.

SITE is a JSON file with the abutments' coordinates, a height, an approach side and keep-out zones.
Each move is one mission, which ends at a hold point outside the deck's edge. An upload first
checks the gripper and the failsafes, then reads the mission back. It never starts it.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from spanperch_core.errors import InputError, require_between
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.plan import Plan

if TYPE_CHECKING:
    from spanperch_firmware_bridge.missions.mission import Mission


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("site", type=Path, metavar="SITE")
    either = parser.add_mutually_exclusive_group(required=True)
    either.add_argument("--span", type=float, metavar="METRES", help="of one girder")
    either.add_argument("--folder", type=Path, help="follow this bridge folder's plan")
    add("--spacing", type=float, metavar="METRES", help="a tenth of the span by default")
    add("--drones", type=int, metavar="N", help="3 by default")
    add("--firmware", choices=("ardupilot", "px4"), help="for files, ArduPilot by default")
    add("-o", "--output", type=Path, metavar="FOLDER", help="write .plan and .waypoints files")
    add("--force", action="store_true", help="overwrite existing files")
    add("--upload", type=int, metavar="MOVE", help="send this move's mission to its drone")
    add("--check", action="store_true", help="only check each drone's parameters")
    add("--link", help="to the autopilots, such as udpin:127.0.0.1:14550")
    add("--signed", action="store_true", help="refuse to talk without the pairing key")


def run(arguments: argparse.Namespace) -> None:
    from spanperch_firmware_bridge.missions.mission import plan_missions
    from spanperch_firmware_bridge.missions.site import read_site

    talks = arguments.check or arguments.upload is not None
    if talks != bool(arguments.link):
        raise InputError("--link goes with --upload or --check, and they need it")
    site = read_site(arguments.site)
    plan, lean = _plan(arguments)
    for warning in plan.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if plan.alternative:
        print("These missions follow the alternative plan.", file=sys.stderr)
    try:
        missions = plan_missions(plan.alternative or plan, site, lean)
    except InputError as error:
        raise InputError(f"{arguments.site}: {error}") from error
    if arguments.upload is not None:
        require_between("the move to upload", arguments.upload, 1, len(missions))
    if arguments.output:
        from spanperch.fieldwork.mission_export import export_missions

        export_missions(
            missions, arguments.output, arguments.firmware or "ardupilot", arguments.force
        )
    if talks:
        _talk(missions, arguments)
    else:
        for mission in missions:
            print(f"{mission.number}: {mission.summary}")


def _plan(arguments: argparse.Namespace) -> tuple[Plan, float]:
    if arguments.folder is None:
        spacing_m = arguments.span / 10 if arguments.spacing is None else arguments.spacing
        drones = 3 if arguments.drones is None else arguments.drones
        return plan_leapfrog(arguments.span, spacing_m, drones), 0.0
    from spanperch.kinds.planner import plan_for, planner_of
    from spanperch.records.folder import BridgeFolder

    if (arguments.spacing, arguments.drones) != (None, None):
        raise InputError("choose a folder's spacing and drones with `spanperch prepare`")
    folder = BridgeFolder.open(arguments.folder)
    if not planner_of(folder).has_missions:
        raise InputError(f"{folder.path}: a {folder.bridge.noun} has no missions")
    return replace(plan_for(folder), alternative=None), folder.bridge.lean


def _talk(missions: list[Mission], arguments: argparse.Namespace) -> None:
    from spanperch.station.keys import required_key, station_key
    from spanperch_firmware_bridge.endpoint import Endpoint
    from spanperch_firmware_bridge.missions.conversation import Conversation
    from spanperch_firmware_bridge.missions.upload import require_safe, upload

    with Endpoint(
        [arguments.link], required_key() if arguments.signed else station_key()
    ) as endpoint:
        if arguments.check:
            for drone in sorted({mission.move.drone for mission in missions}):
                require_safe(Conversation(endpoint, drone, arguments.firmware))
                print(f"Drone {drone}: no failsafe opens the gripper or climbs")
        else:
            mission = missions[arguments.upload - 1]
            upload(Conversation(endpoint, mission.move.drone, arguments.firmware), mission)
            print(f"Move {mission.number}, {mission.summary}: uploaded and read back")
