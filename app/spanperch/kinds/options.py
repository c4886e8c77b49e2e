"""The command-line options that choose a kind of bridge, and describe one."""

import argparse
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from spanperch.kinds.load_test_options import add_load_test, runs_from
from spanperch.kinds.simulation import Simulation
from spanperch_core.bridge import MODELLED_KINDS, Bridge, implementation
from spanperch_core.errors import InputError
from spanperch_core.load_test_plan import Runs
from spanperch_core.plan import MAX_PERCH_S, Airframe, Plan
from spanperch_core.vehicle import Vehicle


class PlannedTest(NamedTuple):
    bridge: Bridge
    vehicle: Vehicle
    plan: Plan


class Options(ABC):
    """`names` are the options that it reads. Any of `choosers` chooses this kind."""

    names: ClassVar[tuple[str, ...]]
    choosers: ClassVar[tuple[str, ...]] = ()

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments

    @staticmethod
    @abstractmethod
    def add_to(parser: argparse.ArgumentParser, command: str) -> None: ...

    @abstractmethod
    def plan(self) -> Plan: ...

    @abstractmethod
    def simulation(self) -> Simulation: ...

    @abstractmethod
    def demo(self) -> Simulation:
        """It has damage, unless the options say what to plant."""

    def limit(self, plan: Plan) -> tuple[dict[str, Any], str]:
        """The plan's forecast detection limits, as JSON and in words."""
        raise InputError("--limit is for a girder or a deck")

    def load_test(self) -> PlannedTest:
        raise InputError("a load test needs a deck or a beam")

    def runs(self) -> Runs | None:
        """None unless the options ask for a load test."""
        return runs_from(self.arguments) if "load_test" in self.arguments else None

    @property
    def airframe(self) -> Airframe:
        given = vars(self.arguments)
        clearance_m, minutes = given.get("clearance", Airframe.clearance_m), given["perch_minutes"]
        return Airframe(clearance_m, max_perch_s=MAX_PERCH_S if minutes is None else 60 * minutes)

    def drones(self, usual: int) -> int:
        return usual if self.arguments.drones is None else int(self.arguments.drones)


def add_kind_options(parser: argparse.ArgumentParser, command: str) -> None:
    """`command` is plan, simulate or demo. Add these last: they note the others' defaults."""
    parser.add_argument("--drones", type=int, help="default 3 on a girder, and 6 on a deck")
    add_perch_limit(parser)
    add_load_test(parser)
    for options in _of_every_kind().values():
        options.add_to(parser, command)
    names = (name for options in _of_every_kind().values() for name in options.names)
    usual = {name: parser.get_default(name) for name in names}
    if command == "plan":
        del usual["perch_minutes"]  # every kind's plan takes it
    parser.set_defaults(usual=usual)


def add_perch_limit(parser: argparse.ArgumentParser) -> None:
    words = f"how long the fleet's drones can hold a perch; {MAX_PERCH_S / 60:g} unless it is set"
    parser.add_argument("--perch-minutes", type=float, metavar="N", help=words)


def options_from(arguments: argparse.Namespace) -> Options:
    """Of the kind that they choose, or else the first."""
    every = _of_every_kind()
    given = [name for name, usual in arguments.usual.items() if vars(arguments).get(name) != usual]
    chosen = [kind for kind in every if set(given) & set(every[kind].choosers)]
    kind = chosen[-1] if chosen else next(iter(every))
    for name in given:
        if name not in every[kind].names:
            other = next(k for k in every if name in every[k].names)
            raise InputError(f"--{name.replace('_', '-')} is for a {other}, not a {kind}")
    return every[kind](arguments)


def _of_every_kind() -> dict[str, type[Options]]:
    return {kind: implementation(Options, kind) for kind in MODELLED_KINDS}
