"""How a bridge folder's plan is made from the choices kept in it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar

from spanperch.records.folder import BridgeFolder, PlanChoice
from spanperch.records.opening import corrected_recording
from spanperch_core.bridge import implementation
from spanperch_core.errors import InputError, Phrase
from spanperch_core.finding import Finding
from spanperch_core.frame_plan import RECORD_S
from spanperch_core.load_test_plan import plan_load_test
from spanperch_core.location import Layout
from spanperch_core.plan import Plan
from spanperch_core.recording import Recording
from spanperch_models.finetune.subject import Subject


@dataclass(frozen=True)
class Planner(ABC):
    """`settings` names the choices that it reads, besides the drones."""

    folder: BridgeFolder

    settings: ClassVar[tuple[str, ...]]
    has_missions: ClassVar[bool] = False
    limit_words: ClassVar[str] = ""  # what `forecast` gives

    @abstractmethod
    def plan(self, choice: PlanChoice) -> Plan: ...

    def repeating(self, visit: Recording, choice: PlanChoice) -> PlanChoice:
        """`choice`, changed so that it repeats one of the folder's visits.

        Where the perches have names, only the length of a pass can differ.
        """
        longest_s = max(channel.duration_s for one in visit.passes for channel in one.channels)
        return replace(choice, record_s=round(longest_s))

    def training_subject(self, plan: Plan) -> Subject:
        words = f"there is nothing to train: a {self.folder.bridge.noun}'s fit needs no network."
        raise InputError(Phrase(f"{self.folder.path}: {words}", words))

    def usual(self, choice: PlanChoice) -> tuple[float, float]:
        """The spacing and the length of a pass, where the choice leaves them open."""
        return choice.spacing_m or self.folder.bridge.length_m / 10, choice.record_s or RECORD_S

    def closer(self, finding: Finding) -> PlanChoice:
        raise InputError(f"{finding.file}: found no damage to look at more closely")

    def options(self, choice: PlanChoice) -> list[Plan]:
        """The chosen plan among those of some usual spacings, widest first."""
        return []

    def _among(self, choice: PlanChoice, spacings_m: Iterable[float], digits: int) -> list[Plan]:
        chosen, plans = self.plan(choice), {}
        for spacing_m in (round(each, digits) for each in spacings_m):
            with suppress(InputError):  # too many points, or too wide for the stretch looked at
                plans[spacing_m] = self.plan(replace(choice, spacing_m=spacing_m, repeats=None))
        plans[round(chosen.spacing_m or 0, digits)] = chosen
        return [plans[spacing_m] for spacing_m in sorted(plans, reverse=True)]

    def forecast(self, plan: Plan) -> str:
        """The detection limit to expect: of new damage, if there is a baseline. Takes seconds."""
        return "Modes only: damage cannot be located"


def planner_of(folder: BridgeFolder) -> Planner:
    return implementation(Planner, folder.bridge.kind)(folder)


def plan_for(folder: BridgeFolder, choice: PlanChoice | None = None) -> Plan:
    """The folder's own plan, unless another choice is given."""
    choice = choice or folder.description.plan
    if choice.load_test:
        bridge, vehicle = folder.bridge, folder.vehicle
        return plan_load_test(bridge, vehicle, choice.load_test, choice.drones, choice.airframe)
    return planner_of(folder).plan(choice)


def repeat_last_visit(folder: BridgeFolder) -> BridgeFolder:
    """Restores its perches, vehicle and speed."""
    if not (visits := folder.visits()):
        raise InputError(f"{folder.path}: has no visit to repeat")
    last = corrected_recording(visits[-1], every_pass=True)
    drones = max(2, *(len(one.channels) for one in last.passes))
    choice = planner_of(folder).repeating(
        last, PlanChoice(drones=drones, max_perch_s=folder.description.plan.max_perch_s)
    )
    plan_for(folder, choice)
    return folder.planned_as(choice, last.vehicle or folder.vehicle)


def recorded_layouts(folder: BridgeFolder, name: str) -> list[Layout]:
    """Where one of its visits had its sensors. A pass that was repeated counts once."""
    layouts: list[Layout] = []
    for one in corrected_recording(folder.visit(name), every_pass=True).passes:
        placed = {c.name: c.location for c in one.channels if c.position_m is not None}
        numbered = all(sensor.isdecimal() for sensor in placed)
        layout = {int(s) if numbered else k: at for k, (s, at) in enumerate(placed.items(), 1)}
        if layout and [layout] != layouts[-1:]:
            layouts.append(layout)
    return layouts
