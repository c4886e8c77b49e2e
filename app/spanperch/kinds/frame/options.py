"""Options that describe a frame, its piers' states and its records."""

import argparse
from dataclasses import replace

from spanperch.kinds.options import Options
from spanperch.kinds.simulation import Simulation
from spanperch_core.frame import PAPER_FRAME, Frame
from spanperch_core.frame_evidence import PierState
from spanperch_core.frame_plan import RECORD_S, plan_frame
from spanperch_core.piers import PIER_STATES, SCENARIOS, state_names
from spanperch_core.plan import Plan


class FrameOptions(Options):
    names = choosers = ("frame", "spans", "pier_heights", "seconds", "piers", "scenario")

    @staticmethod
    def add_to(parser: argparse.ArgumentParser, command: str) -> None:
        group = parser.add_argument_group("rigid frame (any of these options chooses a frame)")
        group.add_argument(
            "--frame", action="store_true", help="a frame, by default with two drones to a pier"
        )
        group.add_argument(
            "--spans", type=_lengths, metavar="M,M,...", help="default 45,80,80,80,45"
        )
        group.add_argument(
            "--pier-heights", type=_lengths, metavar="M,...", help="default 28,42,46,32"
        )
        group.add_argument("--seconds", type=float, help=f"of each record; default {RECORD_S:g}")
        if command != "plan":
            choice = group.add_mutually_exclusive_group()
            choice.add_argument(
                "--piers",
                type=_states,
                metavar="STATE,...",
                help=f"each of {', '.join(PIER_STATES)}",
            )
            choice.add_argument(
                "--scenario", type=int, choices=range(1, 7), help="the pier paper's states"
            )

    def plan(self) -> Plan:
        return plan_frame(self._frame, self._drones, self._record_s, self.airframe)

    def simulation(self) -> Simulation:
        enough = self._drones >= len(self._frame.named_perches)
        return self._simulation((), self.arguments.conditions, enough)

    def demo(self) -> Simulation:
        """Scenario 3, cut or padded to the number of piers."""
        count = len(self._frame.pier_heights_m)
        return self._simulation(state_names((*SCENARIOS[2], *[0] * count)[:count]), "field", False)

    def _simulation(
        self, usual: tuple[PierState, ...], conditions: str, all_at_once: bool
    ) -> Simulation:
        from spanperch.kinds.frame.simulation import FrameSimulation

        number = self.arguments.scenario
        states = state_names(SCENARIOS[number - 1]) if number else self.arguments.piers or usual
        return FrameSimulation(
            states, self._drones, self._record_s, self._frame, conditions, all_at_once
        )

    @property
    def _frame(self) -> Frame:
        return replace(
            PAPER_FRAME,
            spans_m=self.arguments.spans or PAPER_FRAME.spans_m,
            pier_heights_m=self.arguments.pier_heights or PAPER_FRAME.pier_heights_m,
        )

    @property
    def _drones(self) -> int:
        return self.drones(len(self._frame.named_perches))

    @property
    def _record_s(self) -> float:
        return RECORD_S if self.arguments.seconds is None else float(self.arguments.seconds)


def _lengths(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(",")))
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not metres, such as 45,80,45") from error


def _states(text: str) -> tuple[PierState, ...]:
    words = [word.strip().lower() for word in text.split(",")]
    if strays := [word for word in words if word not in PIER_STATES]:
        raise argparse.ArgumentTypeError(f"{strays[0]!r} is not one of {', '.join(PIER_STATES)}")
    return state_names([PIER_STATES.index(word) for word in words])
