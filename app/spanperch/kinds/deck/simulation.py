"""A deck with planted zones and soft bearings."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from spanperch.kinds.deck.wording import deck_evidence
from spanperch.kinds.simulation import Simulation
from spanperch.units import Units
from spanperch_core.deck import Deck
from spanperch_core.deck_plan import TRAFFIC_RECORD_S
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS
from spanperch_core.finding import Damage, Finding
from spanperch_core.load_test_plan import Runs, plan_load_test
from spanperch_core.plan import AIRFRAME, Airframe, Plan
from spanperch_core.recording import SAMPLE_RATE_HZ, Recording
from spanperch_core.sections import DUMP_TRUCK
from spanperch_core.vehicle import Vehicle
from spanperch_models.deck.prediction import plan_visit
from spanperch_sim.deck import DeckStructure, SoftBearing, Zone
from spanperch_sim.deck_inspection import DECK_CONDITIONS, simulate_deck

_BASELINE_RATE_HZ = 500.0
_MOST_SAMPLES = 300_000_000


def demo_zone(deck: Deck, for_load_test: bool = False) -> Zone:
    """A load test shows a girder that has failed along its length, and not a short zone."""
    if for_load_test:
        return Zone(2, deck.length_m / 2, deck.length_m, 85)
    return Zone(2, round(0.375 * deck.spans_m[0], 1), min(2, round(deck.spans_m[0] / 6, 1)), 55)


def zone_text(deck: Deck, zone: Zone, units: Units) -> str:
    ends_m = (zone.location_m + side * zone.length_m / 2 for side in (-1, 1))
    where = f"{deck.line_word} {zone.line}, {units.length.range_text(*ends_m)}"
    return f"{zone.severity_pct:g}% in {where}"


def equivalent_pct(severity_pct: float, loss: Damage, deck: Deck, zone: Zone) -> float:
    """The loss over the zone's own length and width that would soften the deck as much."""
    ratio = (loss.length_m or zone.length_m) / zone.length_m
    ratio *= loss.width_m * len(deck.lines_m) / deck.width_m if loss.width_m else 1
    return 100 * severity_pct * ratio / (100 + severity_pct * (ratio - 1))


@dataclass(frozen=True)
class DeckSimulation(Simulation):
    """With no `vehicle`, it is under traffic. Its baseline is in the season before its own."""

    activity: ClassVar[str] = "The deck is crossed"
    pace: ClassVar[float] = 3.0
    has_baseline: ClassVar[bool] = True

    zones: tuple[Zone, ...] = ()
    soft_bearings: tuple[SoftBearing, ...] = ()
    conditions: str = "field"
    bridge: Deck = DECKS["prestressed"]
    vehicle: Vehicle | None = DUMP_TRUCK
    spacing_m: float | None = None
    drones: int = 6
    record_s: float = TRAFFIC_RECORD_S
    airframe: Airframe = AIRFRAME
    season: int = 1
    rate_hz: float = SAMPLE_RATE_HZ
    runs: Runs | None = None  # of a load test

    def __post_init__(self) -> None:
        if self.conditions not in DECK_CONDITIONS:
            raise InputError(f"a deck's conditions are {', '.join(DECK_CONDITIONS)}")
        DeckStructure(self.bridge, self.zones, self.soft_bearings)  # refuses what is off the deck

    @cached_property
    def plan(self) -> Plan:
        if self.runs:
            vehicle = self.vehicle or DUMP_TRUCK
            return plan_load_test(self.bridge, vehicle, self.runs, self.drones, self.airframe)
        settings = (self.spacing_m, self.drones, self.vehicle, self.record_s, self.airframe)
        return plan_visit(self.bridge, *settings)

    @property
    def errors(self) -> tuple[float, float]:
        conditions = DECK_CONDITIONS[self.conditions]
        return conditions.position_sd_m, conditions.sensor.clock_sd_s if conditions.sensor else 0.0

    def recording(self, seed: int) -> Recording:
        channels = sum(map(len, self.plan.layouts))
        if channels * (self.plan.record_s or 0) * self.rate_hz > _MOST_SAMPLES:
            raise InputError(
                f"that is over {_MOST_SAMPLES:,} samples to simulate; lower --rate or --seconds"
            )
        planted, conditions = (self.zones, self.soft_bearings), DECK_CONDITIONS[self.conditions]
        return simulate_deck(
            self.bridge,
            self.plan,
            *planted,
            self.vehicle,
            seed,
            self.season,
            self.rate_hz,
            conditions,
        )

    def baseline(self, seed: int) -> Recording:
        sound = replace(self, zones=(), soft_bearings=(), rate_hz=_BASELINE_RATE_HZ)
        return replace(sound, season=abs(self.season - 1)).recording(seed)

    def against(self, finding: Finding, units: Units) -> str:
        deck, lines = self.bridge, []
        for zone in self.zones:
            outcome = "It was not found."
            found = [x for x in finding.cracks if deck.line_of(x.offset_m or 0) == zone.line]
            if loss := min(found, key=lambda x: abs(x.location_m - zone.location_m), default=None):
                distance = units.length.text(abs(loss.location_m - zone.location_m))
                points = abs(
                    equivalent_pct(loss.severity_pct, loss, deck, zone) - zone.severity_pct
                )
                off = f"{distance} and {points:.0f} points off"
                outcome = f"The finding is {off}, taken over the same length."
            lines.append(f"Planted: {zone_text(deck, zone, units)}. {outcome}")
        named = {(b.support, deck.line_of(b.offset_m)) for b in deck_evidence(finding).bearings}
        lines += [
            f"Planted: a soft bearing at support {each.support}, {deck.line_word} {each.line}. "
            f"It was {'' if (each.support, each.line) in named else 'not '}found."
            for each in self.soft_bearings
        ]
        return "\n".join(lines) or "No damage was planted."
