"""Options that choose a deck, what crosses it, and what is planted in it."""

import argparse
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spanperch.kinds.options import Options
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS
from spanperch_core.plan import AIRFRAME, Plan
from spanperch_core.sections import DUMP_TRUCK
from spanperch_core.vehicle import Vehicle
from spanperch_sim.deck import SoftBearing, Zone

if TYPE_CHECKING:
    from spanperch.kinds.deck.simulation import DeckSimulation
    from spanperch.kinds.deck.traffic import DeckTraffic


class DeckOptions(Options):
    choosers = ("bridge", "zone", "bearing", "excitation")
    names = (*choosers, "season", "rate", "spacing", "seconds", "limit")

    @staticmethod
    def add_to(parser: argparse.ArgumentParser, command: str) -> None:
        add_deck_options(parser, command)

    def plan(self) -> Plan:
        return self._planned("traffic").plan

    def limit(self, plan: Plan) -> tuple[dict[str, Any], str]:
        from spanperch.kinds.deck.planner import usual_limit_pct
        from spanperch_models.deck.forecast import forecast_limit

        first, later = (forecast_limit(self._bridge()[0], plan, again) for again in (False, True))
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
        return replace(simulation, zones=(demo_zone(simulation.bridge),))

    def traffic(self) -> DeckTraffic:
        from spanperch.kinds.deck.traffic import DeckTraffic

        given = self.arguments
        planned = argparse.Namespace(**vars(given) | {"seconds": None})  # a fleet's is its own
        planned.drones = min(max(self.drones(6), 3), 32)
        simulation = replace(DeckOptions(planned)._planned("truck"), season=given.season)
        return DeckTraffic(simulation, given.seed, given.every)

    def _planned(self, usual_excitation: str) -> DeckSimulation:
        from spanperch.kinds.deck.simulation import DeckSimulation

        given, (deck, vehicle) = vars(self.arguments), self._bridge()
        has_truck = (given["excitation"] or usual_excitation) == "truck"
        if has_truck and given["seconds"] is not None:
            raise InputError("--seconds is for passes under traffic; add --excitation traffic")
        simulation = DeckSimulation(
            tuple(given.get("zone") or ()),
            tuple(given.get("bearing") or ()),
            bridge=deck,
            vehicle=vehicle if has_truck else None,
            spacing_m=given.get("spacing"),
            drones=self.drones(deck.usual_drones),
            airframe=self.airframe if "perch_minutes" in given else AIRFRAME,
        )
        return (
            simulation
            if given["seconds"] is None
            else replace(simulation, record_s=given["seconds"])
        )

    def _bridge(self) -> tuple[Deck, Vehicle]:
        name = self.arguments.bridge or next(iter(DECKS))
        if name.lower() in DECKS:
            return DECKS[name.lower()], DUMP_TRUCK
        from spanperch.records.folder import BridgeFolder, is_bridge_folder

        if not is_bridge_folder(Path(name)):
            raise InputError(f"--bridge {name}: is no bridge folder, nor one of {', '.join(DECKS)}")
        folder = BridgeFolder.open(Path(name))
        if not isinstance(folder.bridge, Deck):
            raise InputError(f"{name}: describes a {folder.bridge.kind}, and --bridge takes a deck")
        return folder.bridge, folder.vehicle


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
