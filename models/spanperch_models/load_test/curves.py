"""Each perch's static deflection as the truck moves along a lane, linear in the unknowns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.deck import Deck
from spanperch_core.girder import Girder
from spanperch_core.location import Location
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_core.vehicle import Vehicle
from spanperch_models.load_test.influence import Influence, influence_of

# Standard deviations: shares of the deflection, but for the lane's in metres.
_AXLE_SD, _WAVE_SD, _GAIN_SD, _PERCH_SD, _LANE_SD_M = 0.08, 0.015, 0.01, 0.008, 0.1
_WAVES_A_SPAN, _STEPS_A_SPAN = 4, 100
_SOFT_GIRDER_SD, _LOOSE_GIRDER_SD = 0.7, 0.25
_ODD_CHANCE = 0.1  # that some girder is unlike its drawings
_SIDESTEP_M = 0.2


@dataclass(frozen=True, eq=False)
class Curves:
    """In metres, against `travel_m` since the first wheel came on.

    `terms` is [unknown, perch, travel], and `gains` is what the sensors' errors add to it. The
    drawn deflection is split `by_axle`, and `sway` is its change for a metre to the right.
    """

    travel_m: Floats
    terms: Floats
    gains: Floats
    by_axle: Floats
    sway: Floats

    @cached_property
    def sensed(self) -> Floats:
        return self.terms + self.gains


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """The prior of the unknowns, as shares of the first. `girder` is the odd one, from 1."""

    chance: float
    sds: Floats
    girder: int | None = None


class Loading:
    """The unknowns are: the influence lines' terms, each axle's weight, waves along the travel,
    and each sensor's gain; then for each lane its offset, and each perch's own departure."""

    def __init__(
        self,
        bridge: Girder | Deck,
        vehicle: Vehicle,
        perches: tuple[Location, ...],
        lanes_m: Sequence[float | None],
    ) -> None:
        self.bridge, self.vehicle, self.perches, self.lanes_m = bridge, vehicle, perches, lanes_m
        self.influence: Influence = influence_of(bridge, perches)
        self.spans_m = bridge.spans_m if isinstance(bridge, Deck) else (bridge.span_m,)
        self._waves = np.arange(1, _WAVES_A_SPAN * len(self.spans_m) + 2)
        sizes = {
            "model": self.influence.sds,
            "axles": np.full(len(vehicle.axle_masses_kg), _AXLE_SD),
            "waves": np.full(len(self._waves), _WAVE_SD / len(self.spans_m) ** 0.5),
            "gains": np.full(len(perches), _GAIN_SD),
            "lanes": np.full(len(lanes_m), _LANE_SD_M),
            "perches": np.full(len(lanes_m) * len(perches), _PERCH_SD),
        }
        self._sds = np.concatenate([*sizes.values()])
        ends = np.cumsum([len(each) for each in sizes.values()])
        self._at = dict(zip(sizes, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))
        self._curves: dict[tuple[float | None, int], Curves] = {}

    @property
    def count(self) -> int:
        return len(self._sds)

    def curves(self, lane_m: float | None, direction: int) -> Curves:
        if (lane_m, direction) not in self._curves:
            self._curves[lane_m, direction] = self._made(lane_m, direction)
        return self._curves[lane_m, direction]

    def hypotheses(self) -> Iterator[Hypothesis]:
        """As drawn; or one girder is softer; or it has parted from its neighbours."""
        yield Hypothesis(1 - _ODD_CHANCE, self._sds)
        if not isinstance(deck := self.bridge, Deck):
            return
        lines = np.array([deck.line_of(at.across_m or 0) for at in self.perches])
        own = self._at["perches"].reshape(len(self.lanes_m), -1)
        odd = [(line, own[:, lines == line], _LOOSE_GIRDER_SD) for line in set(lines.tolist())]
        odd += [
            (k, np.array(at), _SOFT_GIRDER_SD)
            for k, at in enumerate(self.influence.girder_terms, 1)
        ]
        for line, at, sd in odd:
            sds = self._sds.copy()
            sds[at] = sd
            yield Hypothesis(_ODD_CHANCE / len(odd), sds, line)

    def _made(self, lane_m: float | None, direction: int) -> Curves:
        length_m = self.bridge.length_m + abs(self.bridge.lean) * self.vehicle.track_m
        distance_m = length_m + max(self.vehicle.axle_offsets_m)
        travel_m = np.linspace(0, distance_m, round(_STEPS_A_SPAN * distance_m / min(self.spans_m)))
        middle_m = lane_m or 0.0
        axles = self._under_axles(middle_m, direction, travel_m)
        left, right = (
            self._under_axles(middle_m + side * _SIDESTEP_M, direction, travel_m, 1)[:, 0].sum(
                axis=0
            )
            for side in (-1, 1)
        )
        sway, drawn = (right - left) / (2 * _SIDESTEP_M), axles[:, 0].sum(axis=0)
        terms, gains = np.zeros((2, self.count, *drawn.shape))
        lane, each = self.lanes_m.index(lane_m), np.arange(len(drawn))
        terms[self._at["model"]] = axles.sum(axis=0)
        terms[self._at["axles"]] = axles[:, 0]
        turns = np.pi * np.outer(self._waves, travel_m if direction == 1 else travel_m[::-1])
        terms[self._at["waves"]] = np.cos(turns / distance_m)[:, None] * drawn
        terms[self._at["lanes"][lane]] = sway
        # A perch departs with the motion of the girder that moves most beside it.
        along_m = np.array([at.along_m for at in self.perches], float)
        apart_m = along_m[:, None] - along_m
        beside = np.abs(apart_m) < min(self.spans_m) / 20
        greatest = drawn[(beside * drawn.max(axis=1)).argmax(axis=1)]
        terms[self._at["perches"].reshape(-1, len(each))[lane], each] = greatest
        gains[self._at["gains"], each] = drawn
        return Curves(travel_m, terms, gains, axles[:, 0], sway)

    def _under_axles(
        self, lane_m: float, direction: int, travel_m: Floats, terms: int | None = None
    ) -> Floats:
        """[axle, term, perch, travel]"""
        vehicle, along_m = self.vehicle, self.influence.along_m
        tracks: list[Floats] = []
        for side_m in np.array([-0.5, 0.5]) * vehicle.track_m:
            lag_m = abs(self.bridge.lean * side_m) + direction * self.bridge.lean * side_m
            on_m = travel_m - lag_m - np.array(vehicle.axle_offsets_m)[:, None]
            steps = (on_m if direction == 1 else along_m[-1] - on_m) / along_m[1]
            nearness = np.maximum(1 - np.abs(steps[:, None] - np.arange(len(along_m))[:, None]), 0)
            tracks.append(self.influence.on_track(lane_m + side_m)[:terms] @ nearness[:, None])
        left, right = tracks
        wheels_n: Floats = GRAVITY_M_S2 * np.array(vehicle.axle_masses_kg) / 2
        return (left + right) * wheels_n[:, None, None, None]
