"""Run simulated drones that stream in real time.

They start perched on a simulated girder or deck, and perch wherever a station tells them. A vehicle
crosses every few seconds. On any link that leaves this machine they sign with the pairing key.
"""

import argparse
import math
import sys

from spanperch.cli import options
from spanperch.cli.link_options import add_link_faults, add_links, stop_on_signal
from spanperch.kinds.deck.options import DeckOptions, add_deck_options
from spanperch.kinds.girder.options import (
    add_girder_options,
    girder_from,
    spacing_from,
    vehicle_from,
)
from spanperch_core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_links(parser, "udpout:127.0.0.1:14550")
    parser.add_argument("--first-id", type=int, default=1, metavar="ID", help="of the first drone")
    parser.add_argument(
        "--seconds", type=float, default=math.inf, metavar="N", help="stream for this long"
    )
    parser.add_argument("--every", type=float, metavar="SECONDS", help="between crossings")
    parser.add_argument("--no-gnss", action="store_true", help="give each drone a drifting clock")
    parser.add_argument("--signed", action="store_true", help="sign even on loopback")
    add_link_faults(parser)
    add_girder_options(parser)
    parser.add_argument("--drones", type=int, help="default 3; on a deck, its folder's or 6")
    add_deck_options(parser, "fleet")
    options.add_cracks(parser)
    options.add_seed(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.station.fleet import Fleet, FleetSettings
    from spanperch.station.keys import required_key
    from spanperch_firmware_bridge.endpoint import Endpoint
    from spanperch_firmware_bridge.faults import LinkFaults

    deck = DeckOptions(arguments) if any(vars(arguments)[n] for n in DeckOptions.choosers) else None
    if deck and arguments.crack:
        raise InputError("--crack is for a girder, not a deck")
    settings = FleetSettings(
        drones=(deck.usual_drones if deck else 3) if arguments.drones is None else arguments.drones,
        first_id=arguments.first_id,
        seconds=arguments.seconds,
        seed=arguments.seed,
        cracks=arguments.crack or (),
        girder=girder_from(arguments),
        vehicle=vehicle_from(arguments),
        spacing_m=spacing_from(arguments),
        every_s=None if deck else arguments.every,
        gnss=not arguments.no_gnss,
    )
    faults = LinkFaults(arguments.loss, arguments.duplicates, arguments.reordering, arguments.seed)
    with stop_on_signal() as stop, Endpoint(arguments.link, faults=faults) as endpoint:
        if arguments.signed or not all(link.local for link in endpoint.links):
            endpoint.use_key(required_key())
        fleet = Fleet(endpoint, settings, deck.traffic() if deck else None)
        print(f"Streaming from {settings.drones} simulated drones", file=sys.stderr, flush=True)
        fleet.run(stop)
