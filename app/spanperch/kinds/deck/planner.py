"""A deck's leapfrog: choosing it, repeating it, and comparing spacings."""

from dataclasses import replace
from itertools import chain
from statistics import median
from typing import cast

from spanperch.kinds.planner import Planner, recorded_layouts
from spanperch.kinds.wording import extent_m
from spanperch.records.folder import PlanChoice
from spanperch_core.deck import Deck
from spanperch_core.deck_evidence import OverDeck
from spanperch_core.deck_plan import TRAFFIC_RECORD_S, usual_spacing_m
from spanperch_core.errors import InputError
from spanperch_core.finding import Finding
from spanperch_core.leapfrog import pass_duration_s
from spanperch_core.plan import Plan, schedule
from spanperch_core.recording import Recording

_DIVISIONS = (4, 6, 8, 12)


def usual_limit_pct(limit: OverDeck) -> float:
    return median(chain(*limit.values))


class DeckPlanner(Planner):
    settings = ("spacing_m", "record_s", "test_truck")
    has_missions = True
    limit_words = "the smallest loss over 2 m likely to be found, on half of the deck"

    @property
    def _deck(self) -> Deck:
        return cast(Deck, self.folder.bridge)

    def usual(self, choice: PlanChoice) -> tuple[float, float]:
        return choice.spacing_m or usual_spacing_m(self._deck), choice.record_s or TRAFFIC_RECORD_S

    def plan(self, choice: PlanChoice) -> Plan:
        from spanperch_models.deck.prediction import plan_visit  # loads the sparse solvers

        vehicle = self.folder.vehicle if choice.test_truck else None
        record_s = TRAFFIC_RECORD_S if choice.record_s is None else choice.record_s
        if choice.repeats is None:
            settings = (choice.spacing_m, choice.drones, vehicle, record_s, choice.airframe)
            return plan_visit(self._deck, *settings, choice.closer_m)
        deck, layouts = self._deck, recorded_layouts(self.folder, choice.repeats)
        for location in (at for layout in layouts for at in layout.values()):
            deck.require_perch(location)
        if not layouts:
            raise InputError(f"{self.folder.visit(choice.repeats)}: has no perches to repeat")
        lanes_m = deck.lanes_m if vehicle else ()
        passes = [layout for layout in layouts for _ in lanes_m or [None]]
        pass_s = pass_duration_s(deck.length_m, vehicle) if vehicle else record_s
        return replace(
            schedule(deck.length_m, passes, pass_s, choice.airframe),
            spacing_m=self.usual(choice)[0],
            record_s=None if vehicle else record_s,
            lanes_m=lanes_m * len(layouts),
        )

    def repeating(self, visit: Recording, choice: PlanChoice) -> PlanChoice:
        assert visit.path is not None
        before = self.folder.description.plan
        return replace(
            choice,
            spacing_m=before.spacing_m,
            record_s=before.record_s,
            repeats=visit.path.name,
            test_truck=not visit.is_ambient,
        )

    def closer(self, finding: Finding) -> PlanChoice:
        """The whole deck again, with another station between each two near the worst loss."""
        if not finding.cracks:
            return super().closer(finding)
        loss, choice = finding.cracks[0], self.folder.description.plan
        ends_m, reach_m = [*extent_m(loss), *chain(*loss.location_90_m)], self.usual(choice)[0]
        closer_m = max(min(ends_m) - reach_m, 0), min(max(ends_m) + reach_m, self._deck.length_m)
        return replace(choice, closer_m=closer_m, repeats=None, load_test=None)

    def options(self, choice: PlanChoice) -> list[Plan]:
        return self._among(choice, (max(self._deck.spans_m) / each for each in _DIVISIONS), 2)

    def forecast(self, plan: Plan) -> str:
        from spanperch_models.deck.forecast import forecast_limit

        again = self.folder.baseline is not None
        limit_pct = usual_limit_pct(forecast_limit(self._deck, plan, again))
        return f"{limit_pct:.0f}%, for {'new damage' if again else 'a first visit'}"
