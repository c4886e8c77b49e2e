"""Choose a bridge folder's plan, compare spacings, and print the run sheet.

The choice is kept in the folder, for `spanperch acquire` and the window. With -o, the run sheet for
the pilots and the driver is written as a PDF.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from spanperch.cli import options, paper_options
from spanperch.kinds.load_test_options import add_load_test, runs_from
from spanperch.kinds.options import add_perch_limit
from spanperch_core.errors import InputError
from spanperch_core.files import require_writable

_SETTINGS = {
    "spacing": "spacing_m",
    "between": "between_m",
    "seconds": "record_s",
    "excitation": "test_truck",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    perches = parser.add_mutually_exclusive_group()
    perches.add_argument("--spacing", type=float, metavar="METRES", help="over the whole span")
    perches.add_argument(
        "--repeat", action="store_true", help="the last visit's perches, vehicle and speed"
    )
    perches.add_argument(
        "--closer", action="store_true", help="twice as dense around the last damage"
    )
    parser.add_argument(
        "--between", type=float, nargs=2, metavar="METRES", help="where the rest is out of reach"
    )
    parser.add_argument("--drones", type=int, metavar="N")
    parser.add_argument("--seconds", type=float, metavar="N", help="of each timed pass")
    parser.add_argument("--excitation", choices=("traffic", "truck"), help="on a deck")
    add_perch_limit(parser)
    parser.add_argument("--compare", action="store_true", help="also list other spacings")
    add_load_test(parser)
    paper_options.add_units_and_paper(parser)
    options.add_output(parser, required=False)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.cli.finding_text import print_table
    from spanperch.fieldwork import briefing
    from spanperch.fieldwork.load_test_forecast import forecast_table
    from spanperch.kinds.planner import plan_for, planner_of, repeat_last_visit
    from spanperch.records.case import Case
    from spanperch.records.folder import BridgeFolder
    from spanperch.wording import TextTable

    folder, units = BridgeFolder.open(arguments.folder), paper_options.units(arguments)
    if arguments.output:
        require_writable(arguments.output, arguments.force)
        if arguments.output.suffix.lower() != ".pdf":
            raise InputError(f"{arguments.output}: a run sheet's name must end in .pdf")
    if arguments.repeat:
        folder = repeat_last_visit(folder)
    choice = folder.description.plan
    if arguments.closer:
        if not folder.visits():
            raise InputError(f"{folder.path}: has no visit to look more closely at")
        choice = planner_of(folder).closer(Case(folder.visits()[-1]).current().finding)
    if arguments.spacing is not None:
        choice = replace(
            choice, spacing_m=arguments.spacing, between_m=None, closer_m=None, repeats=None
        )
    if arguments.between:
        choice = replace(choice, between_m=tuple(arguments.between), repeats=None)
    if arguments.drones is not None:
        choice = replace(choice, drones=arguments.drones, repeats=None)
    if arguments.seconds is not None:
        choice = replace(choice, record_s=arguments.seconds)
    if arguments.excitation:
        choice = replace(choice, test_truck=arguments.excitation == "truck")
    if arguments.perch_minutes is not None:
        choice = replace(choice, max_perch_s=60 * arguments.perch_minutes)
    choice = replace(choice, load_test=runs_from(arguments, choice.load_test))
    for option, setting in _SETTINGS.items():
        if getattr(arguments, option) is not None and setting not in planner_of(folder).settings:
            raise InputError(f"--{option} does not apply to a {folder.bridge.noun}")
    plan = plan_for(folder, choice)
    if choice != folder.description.plan:
        folder = folder.planned_as(choice, folder.vehicle)
    for warning in plan.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    for name, value in briefing.plan_facts(plan):
        print(f"{name}: {value}")
    for index in range(len(plan.configurations)):
        print(
            f"Pass {index + 1}: {' '.join(briefing.crew_orders(plan, index, units, folder.bridge))}"
        )
    if choice.load_test:
        print_table("Forecast", forecast_table(folder.bridge, folder.vehicle, plan, units))
    elif arguments.compare:
        rows = [
            briefing.option_cells(each, planner_of(folder).forecast(each), units)
            for each in planner_of(folder).options(choice)
        ]
        print_table("Other spacings", TextTable(briefing.OPTION_HEADINGS, rows))
    if arguments.output:
        from spanperch.views.pdf.run_sheet import write_run_sheet

        write_run_sheet(folder, plan, arguments.output, units, arguments.paper, arguments.force)
        print(f"Saved {arguments.output}", file=sys.stderr)
