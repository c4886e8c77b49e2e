"""Options that describe a girder, a test vehicle and a leapfrog."""

import argparse
from dataclasses import asdict
from typing import Any

from spanperch.kinds import load_test_options
from spanperch.kinds.options import Options, PlannedTest
from spanperch.kinds.simulation import Simulation
from spanperch.progress import show_progress
from spanperch_core.errors import InputError, require_between
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.load_test_plan import Runs, plan_load_test
from spanperch_core.plan import Plan
from spanperch_core.vehicle import Vehicle

_SPAN_OVER_DEPTH = 10 / 0.9  # the girder paper's beam, scaled to any span


class GirderOptions(Options):
    names = (
        *("crack", "span", "depth", "width", "modulus_gpa", "axles", "axle_mass_kg", "speed"),
        *("area", "inertia", "density", "spacing", "direction", "clearance", "keep_apart", "limit"),
        *load_test_options.NAMES,
    )

    @staticmethod
    def add_to(parser: argparse.ArgumentParser, command: str) -> None:
        if command != "demo":
            add_girder_options(parser)

    def plan(self) -> Plan:
        given, airframe = self.arguments, self.airframe
        if self.runs():
            return self.load_test().plan
        return plan_leapfrog(
            given.span, spacing_from(given), self.drones(3), vehicle_from(given), airframe
        )

    def limit(self, plan: Plan) -> tuple[dict[str, Any], str]:
        from spanperch_models.girder.forecast import MOST_PERCHES, forecast_limits
        from spanperch_models.girder.limit import worst_limit_pct

        girder, vehicle = girder_from(self.arguments), vehicle_from(self.arguments)
        drawn, built = forecast_limits(girder, plan, vehicle, show_progress("Rehearsing"))
        limits = {
            "detection_limit_pct": built.first_visit,
            "new_damage_limit_pct": built.new_damage,
            "as_drawn_limit_pct": drawn.first_visit,
        }
        first, later, best = map(worst_limit_pct, limits.values())
        fewer = f" Only {MOST_PERCHES} perches were rehearsed, so expect better."
        return {name: asdict(limit) for name, limit in limits.items()}, (
            f"Simulated detection limit in the middle 70% of the span: {best:.0f}% if it behaves "
            f"as drawn. With shear and flexible bearings, it is {first:.0f}% on a first visit, and "
            f"{later:.0f}% for new damage against a baseline."
            + fewer
            * (len(plan.points_m) > MOST_PERCHES)
        )

    def simulation(self) -> Simulation:
        from spanperch.kinds.girder.simulation import GirderSimulation

        given = self.arguments
        return GirderSimulation(
            tuple(given.crack or ()),
            given.conditions,
            girder_from(given),
            vehicle_from(given),
            spacing_from(given),
            self.drones(3),
            given.direction,
            self.runs(),
        )

    def demo(self) -> Simulation:
        from spanperch.kinds.girder.simulation import DEMO_CRACKS, GirderSimulation

        cracks = tuple(self.arguments.crack or DEMO_CRACKS)
        return GirderSimulation(cracks, drones=self.drones(3), runs=self.runs())

    def load_test(self) -> PlannedTest:
        girder, vehicle = girder_from(self.arguments), vehicle_from(self.arguments)
        plan = plan_load_test(girder, vehicle, self.runs() or Runs(), self.drones(3), self.airframe)
        return PlannedTest(girder, vehicle, plan)


def add_girder_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("girder, vehicle and plan (lengths in metres)")
    group.add_argument("--span", type=float, default=10.0, help="default 10")
    group.add_argument("--depth", type=float, help="default 0.09 of the span")
    group.add_argument("--width", type=float, help="default a third of the depth")
    group.add_argument("--area", type=float, help="m², of a section that is not a rectangle")
    group.add_argument("--inertia", type=float, help="m⁴, its second moment of area")
    group.add_argument("--modulus-gpa", type=float, default=30.0, help="default 30")
    group.add_argument(
        "--density",
        type=float,
        default=PAPER_GIRDER.density_kg_m3,
        help="kg/m³; default %(default)g",
    )
    group.add_argument("--axles", type=int, default=1, help="4 m apart; default 1")
    group.add_argument("--axle-mass-kg", type=float, default=5000.0, help="default 5000")
    group.add_argument("--speed", type=float, default=10.0, help="m/s; default 10")
    group.add_argument("--spacing", type=float, help="between perches; default 1 on a girder")


def girder_from(arguments: argparse.Namespace) -> Girder:
    require_between("the span", arguments.span, 0.5, 2000, "m")
    material = (arguments.modulus_gpa * 1e9, arguments.density)
    if (arguments.area, arguments.inertia) != (None, None):
        section = (arguments.depth, arguments.area, arguments.inertia)
        if None in section or arguments.width is not None:
            raise InputError("give --depth, --area and --inertia together, and then no --width")
        return Girder(arguments.span, *section, *material)
    depth_m = (
        round(arguments.span / _SPAN_OVER_DEPTH, 6) if arguments.depth is None else arguments.depth
    )
    width_m = round(depth_m / 3, 6) if arguments.width is None else arguments.width
    return Girder.rectangular(arguments.span, width_m, depth_m, *material)


def spacing_from(arguments: argparse.Namespace) -> float:
    return 1.0 if arguments.spacing is None else float(arguments.spacing)


def vehicle_from(arguments: argparse.Namespace) -> Vehicle:
    require_between("the number of axles", arguments.axles, 1, 16)
    offsets_m = tuple(4.0 * axle for axle in range(arguments.axles))
    return Vehicle((arguments.axle_mass_kg,) * arguments.axles, offsets_m, arguments.speed)
