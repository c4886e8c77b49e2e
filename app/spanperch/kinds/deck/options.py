"""Options that choose a deck, what crosses it, and what is planted in it."""

import argparse
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spanperch.kinds import load_test_options
from spanperch.kinds.options import Options, PlannedTest
from spanperch_core.deck import Deck
from spanperch_core.deck_plan import DRONES
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS
from spanperch_core.plan import Plan
from spanperch_core.sections import DUMP_TRUCK
from spanperch_core.vehicle import Vehicle
from spanperch_sim.deck import SoftBearing, Zone

if TYPE_CHECKING:
    from spanperch.kinds.deck.simulation import DeckSimulation
    from spanperch.kinds.deck.traffic import DeckTraffic
    from spanperch.records.folder import PlanChoice


class DeckOptions(Options):
    choosers = ("bridge", "zone", "bearing", "excitation")
    names = (
        *choosers,
        "season",
        "rate",
        "spacing",
        "seconds",
        "limit",
        "perch_minutes",
        *load_test_options.NAMES,
    )

    @staticmethod
    def add_to(parser: argparse.ArgumentParser, command: str) -> None:
        add_deck_options(parser, command)

    def plan(self) -> Plan:
        return self._planned("traffic").plan

    def limit(self, plan: Plan) -> tuple[dict[str, Any], str]:
        from spanperch.kinds.deck.planner import usual_limit_pct
        from spanperch_models.deck.forecast import forecast_limit

        first, later = (forecast_limit(self._described[0], plan, again) for again in (False, True))
        return {"detection_limit_pct": asdict(first), "new_damage_limit_pct": asdict(later)}, (
            f"Forecast detection limit for a loss over 2 m, on half of the deck: "
            f"{usual_limit_pct(first):.0f}% on a first visit, and {usual_limit_pct(later):.0f}% "
            "for new damage against a baseline."
        )

    def simulation(self) -> DeckSimulation:
        simulation, given = self._planned("truck"), self.arguments
        return replace(
            simulation, conditions=given.conditions, season=given.season, rate_hz=given.rate
        )

    def demo(self) -> DeckSimulation:
        from spanperch.kinds.deck.simulation import demo_zone

        simulation = self._planned("truck")
        if simulation.zones or simulation.soft_bearings:
            return simulation
        return replace(simulation, zones=(demo_zone(simulation.bridge, bool(simulation.runs)),))

    def load_test(self) -> PlannedTest:
        simulation = self._planned("truck")
        return PlannedTest(simulation.bridge, self._described[1], simulation.plan)

    @property
    def usual_drones(self) -> int:
        deck, _, choice = self._described
        return choice.drones if choice else deck.usual_drones

    def traffic(self) -> DeckTraffic:
        from spanperch.kinds.deck.traffic import DeckTraffic

        given, choice = self.arguments, self._described[2]
        planned = argparse.Namespace(**vars(given) | {"seconds": None})  # a fleet's is its own
        planned.drones = given.drones and min(max(given.drones, DRONES[0]), DRONES[1])
        usual = "traffic" if choice and not (choice.test_truck or choice.load_test) else "truck"
        simulation = replace(DeckOptions(planned)._planned(usual), season=given.season)
        if choice and simulation.vehicle:
            simulation = replace(simulation, runs=choice.load_test)
        return DeckTraffic(simulation, given.seed, given.every)

    def _planned(self, usual_excitation: str) -> DeckSimulation:
        """What the options leave open follows a folder's own plan."""
        from spanperch.kinds.deck.simulation import DeckSimulation

        given, (deck, vehicle, choice) = vars(self.arguments), self._described
        has_truck = bool(self.runs()) or (given["excitation"] or usual_excitation) == "truck"
        if has_truck and given["seconds"] is not None:
            raise InputError("--seconds is for passes under traffic; add --excitation traffic")
        simulation = DeckSimulation(
            tuple(given.get("zone") or ()),
            tuple(given.get("bearing") or ()),
            bridge=deck,
            vehicle=vehicle if has_truck else None,
            runs=self.runs(),
        )
        chosen: dict[str, Any] = {
            "spacing_m": (given.get("spacing"), choice and choice.spacing_m),
            "drones": (given["drones"], choice and choice.drones),
            "record_s": (given["seconds"], choice and choice.record_s),
            "airframe": (
                None if given.get("perch_minutes") is None else self.airframe,
                choice and choice.airframe,
            ),
        }
        for name, values in chosen.items():
            if (value := next((each for each in values if each is not None), None)) is not None:
                simulation = replace(simulation, **{name: value})
        return simulation

    @cached_property
    def _described(self) -> tuple[Deck, Vehicle, PlanChoice | None]:
        """A folder comes before the example of the same name."""
        name = self.arguments.bridge
        if not name:
            return next(iter(DECKS.values())), DUMP_TRUCK, None
        from spanperch.records.folder import BridgeFolder, is_bridge_folder

        if not is_bridge_folder(Path(name)):
            if name.lower() in DECKS:
                return DECKS[name.lower()], DUMP_TRUCK, None
            raise InputError(f"--bridge {name}: is no bridge folder, nor one of {', '.join(DECKS)}")
        folder = BridgeFolder.open(Path(name))
        if not isinstance(folder.bridge, Deck):
            raise InputError(f"{name}: describes a {folder.bridge.noun}, and --bridge takes a deck")
        return folder.bridge, folder.vehicle, folder.description.plan


def add_deck_options(parser: argparse.ArgumentParser, command: str) -> None:
    add = parser.add_argument_group("deck (--bridge, --zone or --bearing chooses one)").add_argument
    add("--bridge", metavar="NAME", help=f"{', '.join(DECKS)}, or a bridge folder")
    usual = "traffic" if command == "plan" else "truck"
    add("--excitation", choices=("traffic", "truck"), help=f"default {usual}")
    if command == "plan":
        return
    add(
        "--zone",
        type=_planted(Zone, "girder:metres:length:percent, such as 2:9:2:55", 1, (4,)),
        action="append",
        metavar="GIRDER:METRES:LENGTH:PERCENT",
        help="soften a girder, or a quarter of a slab's width (1 to 4); repeat for more",
    )
    add(
        "--bearing",
        type=_planted(SoftBearing, "support:girder[:percent left], such as 1:3", 2, (2, 3)),
        action="append",
        metavar="SUPPORT:GIRDER[:PERCENT]",
        help="leave a bearing with this much of its stiffness; default 5",
    )
    if command != "demo":
        add("--season", type=int, default=1, metavar="N", help="another visit to the seed's deck")
    if command == "simulate":
        add("--rate", type=float, default=5000.0, metavar="HZ", help="default %(default)g")


def _planted[Planted](
    make: Callable[..., Planted], form: str, counted: int, lengths: tuple[int, ...]
) -> Callable[[str], Planted]:
    """The first `counted` numbers are whole."""

    def parse(text: str) -> Planted:
        words = text.removesuffix("%").split(":")
        try:
            if len(words) in lengths:
                return make(*map(int, words[:counted]), *map(float, words[counted:]))
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from error
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not {form}")

    return parse
