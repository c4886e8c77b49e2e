"""From weighed hypotheses to cracks with intervals."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
from scipy.special import ndtr, softmax

from spanperch_core.arrays import Floats
from spanperch_core.change import CrackHistory, OverallChange
from spanperch_core.crack import decay_length, severity_pct_of
from spanperch_core.finding import Damage, Interval
from spanperch_core.girder_evidence import AlongSpan
from spanperch_models.credible_set import highest_density_runs
from spanperch_models.girder.hypothesis import (
    COMPLIANCE,
    FIRST_CRACK,
    FREQUENCY_SCALE,
    GROWTH,
    LENGTH,
    LOCATION,
    Hypothesis,
    visit_map,
)
from spanperch_models.girder.search import MAX_CRACKS
from spanperch_models.girder.thresholds import THRESHOLDS

_EDGES = np.linspace(0, 1, 1001)
_CENTRES = (_EDGES[1:] + _EDGES[:-1]) / 2
_PLOTTED = 100
_LOG_COMPLIANCES = np.linspace(-6, 5, 2201)
_NEIGHBOURHOOD = 0.04  # of the span
_MIRROR_WORTH_NAMING = 0.05
# No real crack is exactly the model's: it is never placed or sized better than this.
_LOCATION_FLOOR, _COMPLIANCE_FLOOR = 0.001, 0.01
_ZONE_ERROR = 0.05
_SHIFT_FLOOR = 0.001  # the error of a shift within any one hypothesis


@dataclass(frozen=True, eq=False)
class CrackPosterior:
    hypotheses: Sequence[Hypothesis]
    span_m: float
    depth_m: float

    @property
    def weights(self) -> Floats:
        weights: Floats = softmax([hypothesis.log_evidence for hypothesis in self.hypotheses])
        return weights

    @property
    def at_least(self) -> Floats:
        """The probability of at least 0, 1, 2 and 3 cracks."""
        counts = np.array([len(hypothesis.cells) for hypothesis in self.hypotheses])
        return np.array([self.weights[counts >= least].sum() for least in range(MAX_CRACKS + 1)])

    def crack_probability(self) -> AlongSpan:
        mass = np.zeros(len(_CENTRES))
        for weight, hypothesis in zip(self.weights, self.hypotheses, strict=True):
            if weight > 1e-5:
                mass += weight * _masses(hypothesis.locations, hypothesis.sds[LOCATION]).sum(axis=0)
        positions_m = _CENTRES.reshape(_PLOTTED, -1).mean(axis=1) * self.span_m
        values = np.minimum(mass.reshape(_PLOTTED, -1).sum(axis=1), 1)
        return AlongSpan(tuple(positions_m.round(3).tolist()), tuple(values.round(5).tolist()))

    def overall_change(self) -> OverallChange:
        """Since the baseline: the shift of the uncracked beam's frequencies."""
        ours, theirs = (visit_map(0, is_baseline)[FREQUENCY_SCALE] for is_baseline in (False, True))
        logs = np.array([h.values[:FIRST_CRACK] for h in self.hypotheses]) @ (ours - theirs)
        mean = self.weights @ logs
        sd = np.sqrt(self.weights @ (logs - mean) ** 2 + _SHIFT_FLOOR**2)
        return OverallChange(round(100 * float(np.expm1(mean)), 2), round(100 * float(sd), 2))

    def damage(self, count: int, has_baseline: bool) -> list[Damage]:
        """The `count` cracks, worst first, over all the hypotheses that have at least so many."""
        enough = [h for h in self.hypotheses if len(h.cells) >= count]
        weights = replace(self, hypotheses=enough).weights
        likely = [h for h, weight in zip(enough, weights, strict=True) if weight > 1e-5]
        weights = weights[weights > 1e-5]
        anchor = next((h for h in likely if len(h.cells) == count), likely[0])
        matches = np.array([_matched(anchor, count, hypothesis) for hypothesis in likely])
        cracks = [self._crack(likely, slots, weights, has_baseline) for slots in matches.T]
        cracks.sort(key=lambda crack: -crack.severity_pct)
        # The faintest is the one in doubt.
        chances = self.at_least[1:].round(3).tolist()
        return [replace(c, probability=chance) for c, chance in zip(cracks, chances, strict=False)]

    def _crack(
        self,
        hypotheses: list[Hypothesis],
        slots: Sequence[int],
        weights: Floats,
        has_baseline: bool,
    ) -> Damage:
        pairs = list(zip(hypotheses, slots, strict=True))

        def column(part: slice) -> tuple[Floats, Floats]:
            values, sds = np.array([(h.values[part][k], h.sds[part][k]) for h, k in pairs]).T
            return values, sds

        mass = weights @ _masses(*column(LOCATION))
        location = _likeliest(mass)
        far_side = abs(1 - 2 * location) > 2 * _NEIGHBOURHOOD
        near_mirror = mass * (np.abs(_CENTRES - 1 + location) < _NEIGHBOURHOOD)
        mirrored = far_side and near_mirror.sum() > _MIRROR_WORTH_NAMING
        logs, sds = column(COMPLIANCE)
        shares = weights @ ndtr(
            (_LOG_COMPLIANCES - logs[:, None]) / np.hypot(sds, _COMPLIANCE_FLOOR)[:, None]
        )
        quantiles = np.interp([0.05, 0.5, 0.95], shares, _LOG_COMPLIANCES)
        zones, length_m = weights * [h.is_zone[slot] for h, slot in pairs], None
        if zones.sum() > THRESHOLDS.zone:
            length_m = self.span_m * float(np.exp(np.average(column(LENGTH)[0], weights=zones)))
            quantiles += np.log(2 * decay_length(self.depth_m) / length_m)
            # A real zone is not quite even, nor its ends sharp.
            quantiles += _ZONE_ERROR * np.array([-1, 0, 1])
        low, middle, high = severity_pct_of(np.exp(quantiles)).round(1).tolist()
        votes: Counter[CrackHistory] = Counter()
        for (hypothesis, slot), weight in zip(pairs, weights, strict=True):
            votes[hypothesis.histories[slot]] += weight
        history = votes.most_common(1)[0][0]
        alike = weights * [hypothesis.histories[slot] == history for hypothesis, slot in pairs]
        before = np.exp(quantiles[1] - np.average(column(GROWTH)[0], weights=alike))
        return Damage(
            round(location * self.span_m, 2),
            self._intervals(mass),
            middle,
            (low, high),
            round(_likeliest(near_mirror) * self.span_m, 2) if mirrored else None,
            history if has_baseline else None,
            round(float(severity_pct_of(before)), 1) if has_baseline else None,
            length_m=length_m and round(length_m, 2),
            mirror_probability=round(float(near_mirror.sum()), 2) if mirrored else None,
        )

    def _intervals(self, mass: Floats) -> tuple[Interval, ...]:
        """The shortest set that holds 90%, rounded outwards to centimetres."""
        intervals: list[Interval] = []
        for low, high in 100 * self.span_m * _EDGES[highest_density_runs(mass)]:
            low_m, high_m = math.floor(low + 1e-6) / 100, math.ceil(high - 1e-6) / 100
            if intervals and low_m - intervals[-1][1] < 0.015 * self.span_m:
                low_m = intervals.pop()[0]
            intervals.append((low_m, min(high_m, self.span_m)))
        return tuple(intervals)


def _masses(locations: Floats, sds: Floats) -> Floats:
    below: Floats = ndtr((_EDGES - locations[:, None]) / np.hypot(sds, _LOCATION_FLOOR)[:, None])
    return np.diff(below)


def _likeliest(mass: Floats) -> float:
    """The mean within the neighbourhood that holds the most."""
    window = np.abs(_CENTRES - _CENTRES[len(mass) // 2]) < _NEIGHBOURHOOD
    middle = _CENTRES[np.convolve(mass, np.trim_zeros(window), "same").argmax()]
    return float(np.average(_CENTRES, weights=mass * (np.abs(_CENTRES - middle) < _NEIGHBOURHOOD)))


def _matched(anchor: Hypothesis, count: int, other: Hypothesis) -> tuple[int, ...]:
    """Which of `other`'s cracks are the anchor's worst `count`, mirror images included."""
    worst = np.argsort(-anchor.compliances)[:count]

    def distance(slots: tuple[int, ...]) -> float:
        here, there = anchor.locations[worst], other.locations[list(slots)]
        apart = np.minimum(np.abs(here - there), np.abs(here + there - 1) + 0.03)
        sizes = np.abs(np.log(anchor.compliances[worst] / other.compliances[list(slots)]))
        return float((apart + 0.05 * sizes).sum())

    return min(permutations(range(len(other.cells)), count), key=distance)
